"""The `dagclock` command. Each subcommand is a module that exports `command`."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from dagclock.errors import DagclockError

COMMANDS = ("explain", "why", "diff", "simulate", "check", "build", "serve")
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class RefusedInput(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    """Imports only the subcommand that is asked for, so that the first answer comes quickly."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Most of what a command makes is kept to its end, so looking for garbage is wasted time.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DagclockError as problem:
            raise RefusedInput(str(problem)) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dagclock")
def main() -> None:
    """When does my DAG run? Ask about a schedule, play a scenario, or build the book.

    Exit status: 0 fine, 1 a check failed or a finding is an error, 2 the input was refused.
    """
