"""`make fuzz`: the random comparisons with real Airflow that the tests run, but many more."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import click

from dagclock.model.release import NEWEST
from tests.airflow.environments import ROOT, python_for
from tests.airflow.real import differences, replay, run_inside
from tests.airflow.stories import random_simulation


def fuzz_timetables(major: int, steps: int, seed: int) -> int:
    """How many steps were compared. Raises with the smallest example if any differs."""
    return int(run_inside(python_for(NEWEST[major]), "fuzz_timetables", steps, seed).split()[-1])


def fuzz_stories(seeds: range) -> int:
    """How many stories differ. Each is written to a file that `make replay ONLY=...` takes."""
    played = {(major, seed): random_simulation(major, seed) for major in NEWEST for seed in seeds}
    answers, differing = replay(list(played.values())), 0
    for ((major, seed), simulation), answer in zip(played.items(), answers, strict=True):
        if found := differences(simulation, answer):
            differing += 1
            file = ROOT / ".airflow" / f"story-{major}-{seed}.json"
            file.write_text(json.dumps(simulation["scenario"], indent=1))
            click.echo("\n    ".join([f"{file} differs", *found]))
    return differing


@click.command()
@click.option("--steps", default=1_000_000, help="Timetable steps, shared between the versions.")
@click.option("--stories", default=200, help="Whole scenarios for each version.")
@click.option("--seed", default=1_000)
def main(steps: int, stories: int, seed: int) -> None:
    with ThreadPoolExecutor() as pool:
        each = steps // len(NEWEST)
        done = pool.map(lambda major: fuzz_timetables(major, each, seed), NEWEST)
        click.echo(f"The timetables agree with Airflow's on {sum(done):,} steps.")
    differing = fuzz_stories(range(seed, seed + stories))
    click.echo(f"{differing} of {stories * len(NEWEST):,} stories differ.")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
