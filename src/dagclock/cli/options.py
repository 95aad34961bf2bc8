"""The options that `explain`, `why` and `diff` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar

import click
from pendulum.tz.local_timezone import get_local_timezone

from dagclock.cli.project import project_table
from dagclock.cli.settings import entries_from
from dagclock.dagfile import Outside
from dagclock.model.instants import zone, zone_names
from dagclock.model.release import NEWEST, RELEASES, Release, release_named
from dagclock.model.scenario_format import located
from dagclock.views.typed_settings import pairs, settings_from
from dagclock.views.typed_times import read_time, read_zone

Command = TypeVar("Command", bound=Callable[..., Any])
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_INSTALLATION_OPTIONS = (
    click.option(
        "--airflow",
        metavar="RELEASE",
        multiple=True,
        help=f"{', '.join(RELEASES)}; or 2 or 3, for the newest of that line. May be repeated.  "
        "[default: 2 and 3]",
    ),
    click.option(
        "--config",
        metavar="FILE|NAME=VALUE",
        multiple=True,
        help="An airflow.cfg, or one setting. May be repeated.",
    ),
    click.option(
        "--var", metavar="NAME=VALUE", multiple=True, help="An Airflow Variable. May be repeated."
    ),
    click.option(
        "--env",
        metavar="NAME=VALUE",
        multiple=True,
        help="An environment variable of Airflow's. May be repeated.",
    ),
)


@dataclass(frozen=True)
class UsersAirflow:
    """What the user says of their Airflow, in options and in `[tool.dagclock]`."""

    asked: dict[str, Release]  # By what was typed. Each has the `settings`.
    settings: dict[str, Any]  # Those that were given.
    outside: Outside
    ignored: tuple[str, ...]  # Finding codes.
    is_strict: bool

    @property
    def releases(self) -> tuple[Release, ...]:
        """Each once, oldest first."""
        by_name = {release.name: release for release in self.asked.values()}
        return tuple(by_name[name] for name in RELEASES if name in by_name)


def installation_options(command: Command) -> Command:
    """The command takes them as `**options`, and hands them to `installation`."""
    for option in reversed(_INSTALLATION_OPTIONS):
        command = option(command)
    return command


def installation(
    near: str,
    airflow: Sequence[str] = (),
    config: Sequence[str] = (),
    var: Sequence[str] = (),
    env: Sequence[str] = (),
) -> UsersAirflow:
    """The options, on top of the `[tool.dagclock]` table at or above the path `near`."""
    table = project_table(near)
    with located("--var"):
        variables = table.var | pairs(var)
    with located("--env"):
        environment = table.env | pairs(env)
    with located("--config"):
        entries = entries_from([*table.config, *config])
        settings = settings_from(entries, environment)
    with located("--airflow"):
        names = [name.strip() for name in airflow or table.airflow or map(str, NEWEST)]
        plain = {name: release_named(name) for name in names}
    with located("--config"):
        asked = {name: release.configured(settings) for name, release in plain.items()}
    for name, release in asked.items():
        if name not in (str(release.major), release.name, release.version):
            told = f"The answer for {name} is that for {release}, as checked on {release.version}."
            click.echo(told, err=True)
    outside = Outside(variables, environment, entries)
    return UsersAirflow(asked, settings, outside, table.ignore, table.strict)


def present(now: str | None, tz: tzinfo) -> datetime:
    """The instant given with `--now`, or else the real one."""
    with located("--now"):
        return read_time(
            "now" if now is None else now, tz, datetime.now(UTC).replace(microsecond=0)
        )


def reader_zone(name: str | None) -> tzinfo:
    """The zone given with `--tz`, or else the computer's."""
    if name is not None:
        with located("--tz"):
            return read_zone(name)
    own = get_local_timezone()
    if own.name in ("Etc/UTC", "UCT", "Universal", "Zulu"):
        return zone("UTC")
    return zone(own.name) if own.name in zone_names() else own
