"""`make fuzz`: the random comparisons with real Airflow that the tests run, but many more."""

from concurrent.futures import ThreadPoolExecutor

import click

from dagclock.versions import VERSIONS
from tests.airflow.environments import python_for
from tests.airflow.real import run_inside


def fuzz_timetables(major: int, steps: int, seed: int) -> int:
    """How many steps were compared. Raises with the smallest example if any differs."""
    return int(run_inside(python_for(major), "fuzz_timetables", steps, seed).split()[-1])


@click.command()
@click.option("--steps", default=1_000_000, help="Timetable steps, shared between the versions.")
@click.option("--seed", default=1_000)
def main(steps: int, seed: int) -> None:
    with ThreadPoolExecutor() as pool:
        each = steps // len(VERSIONS)
        done = pool.map(lambda major: fuzz_timetables(major, each, seed), VERSIONS)
        click.echo(f"The timetables agree with Airflow's on {sum(done):,} steps.")


if __name__ == "__main__":
    main()
