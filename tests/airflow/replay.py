"""`make replay`: play the book's simulations on real Airflow, and say where the two differ."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from dagclock.book import Report, check_book
from dagclock.book.recording import recording
from dagclock.book.report import Recording
from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.plurals import counted
from dagclock.model.release import NEWEST
from dagclock.scenario import play, read_scenario
from tests.airflow import environments, real

RECORD = environments.ROOT / "book" / "replayed.json"


def simulate(scenario: dict) -> dict:
    """What the simulator makes of a scenario, in the form that the replay takes."""
    with recording() as simulations:
        play(scenario)
    return simulations[0].as_json()


def find_differences(
    simulations: Sequence[Recording], releases: Mapping[int, str] = {}
) -> dict[str, list[str]]:
    """By fingerprint, what differs in each simulation that real Airflow does not reproduce."""
    answers = real.replay([simulation.data for simulation in simulations], releases)
    compared = zip(simulations, answers, strict=True)
    return {
        s.fingerprint: found
        for s, answer in compared
        if (found := real.differences(s.data, answer))
    }


def describe(report: Report, differing: Mapping[str, list[str]]) -> str:
    """Each simulation that differs, and the claims that rest on it."""
    lines = []
    for simulation in report.simulations:
        if found := differing.get(simulation.fingerprint):
            major = simulation.data["scenario"]["airflow"]
            lines.append(f"{_place(simulation)}: Airflow {major} differs {found[0]}")
            lines += [f"    {line}" for line in found[1:9]]
            lines += [f"    and {len(found) - 9} more"] * (len(found) > 9)
            lines += [
                f'  {_place(claim)}: revisit "{claim.words}"'
                for claim in report.claims
                if simulation.fingerprint in claim.fingerprints
            ]
    return "\n".join(lines)


def _place(item) -> str:
    return item.page if item.page.endswith(".json") else f"{item.page}.md:{item.line}"


def record(report: Report, differing: Mapping[str, list[str]]) -> dict:
    """What book/replayed.json should hold."""
    reproduced = {simulation.fingerprint for simulation in report.simulations} - set(differing)
    versions = {str(major): environments.installed(NEWEST[major]) for major in NEWEST}
    return versions | {"simulations": sorted(reproduced)}


def _gather(what: Sequence[str]) -> Report:
    files = [name for name in what if name.endswith(".json")]
    chapters = [name for name in what if name not in files]
    report = check_book(environments.ROOT, chapters) if chapters or not files else Report()
    for name in files:
        try:
            data = simulate(read_scenario(read_limited(Path(name))))
        except DagclockError as problem:
            raise DagclockError(f"{name}: {problem}") from None
        report.simulations.append(Recording(name, 0, name, data))
    return report


def _release(_context, _option, release: str | None) -> dict[int, str]:
    if not release:
        return {}
    release = environments.newest_version() if release == "latest" else release
    if release.partition(".")[0] not in map(str, NEWEST):
        raise click.BadParameter(f"{release} is not a release of Airflow 2 or 3")
    return {int(release[0]): release}


@click.command()
@click.argument("what", nargs=-1)
@click.option("--airflow", "releases", callback=_release, help='Another release, or "latest".')
def main(what: tuple[str, ...], releases: dict[int, str]) -> None:
    """Replay WHAT, which is chapters or scenario files, or else the whole book.

    Only a replay of the whole book, on its own releases, rewrites book/replayed.json.
    """
    try:
        report = _gather(what)
    except DagclockError as problem:
        raise click.UsageError(str(problem)) from None
    if releases:
        report.simulations = [
            s for s in report.simulations if s.data["scenario"]["airflow"] in releases
        ]
    differing = find_differences(report.simulations, releases)
    for text in filter(None, (*map(str, report.failures), describe(report, differing))):
        click.echo(text)
    if not (what or releases):
        RECORD.write_text(json.dumps(record(report, differing), indent=1) + "\n")
    total = len(report.simulations)
    agreed = sum(simulation.fingerprint not in differing for simulation in report.simulations)
    names = " and ".join(releases.values() or (release.version for release in NEWEST.values()))
    click.echo(f"Airflow {names} reproduced {agreed} of {counted(total, 'simulation')}.")
    sys.exit(bool(differing or report.failures))


if __name__ == "__main__":
    main()
