"""`make fuzz`: the random comparisons with real Airflow that the tests run, but many more."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import click

from dagclock.errors import DagclockError
from dagclock.model.release import Release
from tests.airflow import races, real
from tests.airflow.asset_stories import asset_story
from tests.airflow.environments import ROOT, python_for
from tests.airflow.features import releases_named
from tests.airflow.pinned import pinned_stories
from tests.airflow.replay import SHOWN, simulate
from tests.airflow.stories import run_story
from tests.airflow.task_stories import task_story
from tests.scheduler.release_examples import stories_on

FAMILIES = {"runs": run_story, "tasks": task_story, "assets": asset_story}
SAVED = ROOT / ".airflow" / "stories"


def fuzz_timetables(release: Release, steps: int, seed: int) -> int:
    """How many steps were compared. Raises with the smallest example if any differs."""
    return int(real.run_inside(python_for(release), "fuzz_timetables", steps, seed).split()[-1])


def fuzz_stories(releases: Sequence[Release], families: Sequence[str], seeds: range) -> Counter:
    """Counts the stories by outcome. One that does not agree is saved, for `make replay ONLY=`."""
    scenarios = {
        f"{family}-{release.name}-{seed}": FAMILIES[family](release, seed)
        for family in families
        if family in FAMILIES
        for release in releases
        for seed in seeds
    }
    if "runs" in families:
        scenarios |= stories_on({release.name for release in releases})
    for release in releases if "pinned" in families else ():
        scenarios |= {f"{n}-{release.name}": one for n, one in pinned_stories(release).items()}
    outcomes: Counter[str] = Counter()

    def note(name: str, outcome: str, details: Sequence[str]) -> None:
        outcomes[outcome] += 1
        SAVED.mkdir(parents=True, exist_ok=True)
        (file := SAVED / f"{name}.json").write_text(json.dumps(scenarios[name], indent=1))
        click.echo("\n    ".join([f"{file.relative_to(ROOT)}: {outcome}", *details[: SHOWN + 1]]))

    played = {}
    for name, scenario in scenarios.items():
        try:
            played[name] = simulate(scenario)
        except DagclockError as problem:
            note(name, "not simulated", [str(problem)])
    answers = real.replay(list(played.values()))
    for (name, simulation), answer in zip(played.items(), answers, strict=True):
        found, met = real.differences(simulation, answer), races.met_by(simulation)
        if found and ("error" in answer or races.UPDATES_AT_ONCE not in met):
            note(name, "driver broke" if "error" in answer else "different", found)
        elif found or races.DATABASE in met:
            note(name, "in a named race", [*met, *found])
        else:
            outcomes["the same"] += 1
    return outcomes


@click.command()
@click.option("--airflow", default="all", help='Releases, such as "3.1 3.4".')
@click.option("--steps", default=100_000, help="Timetable steps for each release.")
@click.option("--stories", default=50, help="Stories of each family for each release.")
@click.option("--family", "families", multiple=True, type=click.Choice([*FAMILIES, "pinned"]))
@click.option("--seed", default=1_000, help="The first one.")
def main(airflow: str, steps: int, stories: int, families: tuple[str, ...], seed: int) -> None:
    try:
        releases = releases_named(airflow)
    except DagclockError as problem:
        raise click.BadParameter(str(problem), param_hint="--airflow") from None
    if steps:
        with ThreadPoolExecutor(real.PROCESSES) as pool:
            done = pool.map(lambda release: fuzz_timetables(release, steps, seed), releases)
            try:
                click.echo(f"The timetables agree with Airflow's on {sum(done):,} steps.")
            except real.InsideFailed as problem:
                raise click.ClickException(str(problem)) from None
    outcomes = fuzz_stories(
        releases, families or [*FAMILIES, "pinned"], range(seed, seed + stories)
    )
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    click.echo(f"Stories: {counts or 'none'}.")
    sys.exit(outcomes.total() != outcomes["the same"] + outcomes["in a named race"])


if __name__ == "__main__":
    main()
