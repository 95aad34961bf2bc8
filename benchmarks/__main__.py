"""`make bench`: every benchmark in one run, or those that are named."""

import subprocess
import sys

import click

NAMES = ("book", "library", "command_line", "explorer")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    for name in names or NAMES:
        click.echo(f"## {name}\n")
        # In a new process, since a child reports its parent's peak memory if that is higher.
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


main()
