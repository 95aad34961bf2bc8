"""`make replay`: play the book's simulations on real Airflow, and say where the two differ."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from dagclock.book import Report, check_book
from dagclock.book.recording import recording
from dagclock.book.report import PageSimulation
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.plurals import counted
from dagclock.model.release import RELEASES, Release
from dagclock.scenario import play, read_scenario
from tests.airflow import canary, environments, races, real, record
from tests.airflow.features import releases_named

DRIVER_BROKE, AIRFLOW_DIFFERS = 3, 4  # Exit statuses. A crash gives 1, and bad usage 2.
SHOWN = 8  # Differences, for each simulation.


class Verdict(NamedTuple):
    """By fingerprint: how Airflow differs, or why our driver could not ask it."""

    differing: dict[str, list[str]]
    broken: dict[str, list[str]]


def simulate(scenario: dict) -> dict:
    """What the simulator makes of a scenario, in the form that the replay takes."""
    with recording() as simulations:
        play(scenario)
    return simulations[0].as_json()


def judge(simulations: Sequence[PageSimulation], on: Release | None = None) -> Verdict:
    verdict = Verdict({}, {})
    answers = real.replay([simulation.data for simulation in simulations], on)
    for simulation, answer in zip(simulations, answers, strict=True):
        if found := real.differences(simulation.data, answer):
            kind = verdict.broken if "error" in answer else verdict.differing
            kind[simulation.fingerprint] = found
    return verdict


def describe(report: Report, verdict: Verdict, on: Release | None = None) -> Iterator[str]:
    """Each simulation that differs, with the claims that rest on it; then each unplayed one."""
    for simulation in report.simulations:
        if found := verdict.differing.get(simulation.fingerprint):
            yield f"{_place(simulation)}: {on or RELEASES[simulation.release]} differs {found[0]}"
            yield from (f"    {line}" for line in found[1 : SHOWN + 1])
            if len(found) > SHOWN + 1:
                yield f"    and {len(found) - SHOWN - 1} more"
            for claim in report.claims:
                if simulation.fingerprint in claim.fingerprints:
                    yield f'  {_place(claim)}: revisit "{claim.words}"'
    for simulation in report.simulations:
        if found := verdict.broken.get(simulation.fingerprint):
            release = on or RELEASES[simulation.release]
            yield f"{_place(simulation)}: our driver broke on {release}, so this is unchecked:"
            yield from (f"    {line}" for line in found[1:])


def _place(item) -> str:
    return item.page if item.page.endswith(".json") else f"{item.page}.md:{item.line}"


def nearest_known(version: str) -> Release:
    """Whose simulations a version is held to: its own minor's, or else the latest before it."""

    def minor(text: str) -> tuple[int, ...]:
        return tuple(map(int, text.split(".")[:2]))

    earlier = [each for each in RELEASES.values() if minor(each.version) <= minor(version)]
    if not earlier:
        raise DagclockError(f"Airflow {version} is older than any release that we model")
    return earlier[-1]


def choose(asked: str) -> tuple[list[Release], Release | None]:
    """The releases whose simulations to play, and any other version to play them on."""
    if asked == "latest":
        asked = environments.newest_version()
    if not re.fullmatch(r"\d+\.\d+\.\d+\w*", asked):
        return releases_named(asked), None
    known = nearest_known(asked)
    return [known], None if known.version == asked else replace(known, version=asked)


def _gather(what: Sequence[str], releases: Sequence[Release]) -> Report:
    files = [name for name in what if name.endswith(".json")]
    chapters = [name for name in what if name not in files]
    report = check_book(environments.ROOT, chapters) if chapters or not files else Report()
    if releases:
        report.simulations = [s for s in report.simulations if RELEASES[s.release] in releases]
    for name in files:
        try:
            scenario = read_scenario(read_limited(Path(name)))
            for asked in [release.name for release in releases] or [scenario["airflow"]]:
                data = simulate(scenario | {"airflow": asked})
                report.simulations.append(PageSimulation.of(name, 0, f"{name} {asked}", data))
        except DagclockError as problem:
            raise DagclockError(f"{name}: {problem}") from None
    return report


def _tally(report: Report, failed: Mapping, on: Release | None) -> Iterator[str]:
    for release in RELEASES.values():
        played = [s.fingerprint for s in report.simulations if s.release == release.name]
        if played:
            agreed = sum(fingerprint not in failed for fingerprint in played)
            total = counted(len(played), "simulation")
            whose = f" of {release}" if on else ""
            yield f"Airflow {(on or release).version} reproduced {agreed} of {total}{whose}."


@click.command()
@click.argument("what", nargs=-1)
@click.option("--airflow", default="", help='Releases such as "3.1 3.4", a version, or "latest".')
def main(what: tuple[str, ...], airflow: str) -> None:
    """Replay WHAT, which is chapters or scenario files, or else the whole book.

    Only a replay of the whole book, on releases that we know, updates book/replayed.json.
    """
    try:
        releases, on = choose(airflow) if airflow else ([], None)
        if on and (signs := canary.breakage(on)):
            click.echo(f"Our driver broke on Airflow {on.version}, so no sentence was checked:")
            click.echo("\n".join(f"    {line}" for line in signs))
            sys.exit(DRIVER_BROKE)
        report = _gather(what, releases)
    except DagclockError as problem:
        raise click.UsageError(str(problem)) from None
    verdict = judge(report.simulations, on)
    failed = verdict.differing | verdict.broken
    for line in (*report.failures, *describe(report, verdict, on), *_tally(report, failed, on)):
        click.echo(line)
    for simulation in report.simulations:
        for race in races.met_by(simulation.data):
            click.echo(f"{_place(simulation)}: a race on Airflow {simulation.release}: {race}.")
    if not (what or on):
        record.update(report, releases or RELEASES.values(), failed)
    if verdict.broken:
        sys.exit(DRIVER_BROKE)
    sys.exit(AIRFLOW_DIFFERS if verdict.differing else bool(report.failures))


if __name__ == "__main__":
    main()
