"""`make bench`: every benchmark in one run, or those that are named."""

from importlib import import_module

import click

NAMES = ("book", "library", "command_line", "explorer")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    for name in names or NAMES:
        click.echo(f"## {name}\n")
        import_module(f"benchmarks.{name}").main()


main()
