"""The options that `explain` and `why` share."""

from datetime import tzinfo

import click
from pendulum.tz.local_timezone import get_local_timezone

from dagclock.model.instants import zone, zone_names
from dagclock.model.release import NEWEST, Release
from dagclock.model.scenario_format import located
from dagclock.views.typed_times import read_zone

airflow_option = click.option(
    "--airflow",
    type=click.Choice([str(major) for major in NEWEST]),
    help="Only this version of Airflow.  [default: both]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def versions_named(airflow: str | None) -> tuple[Release, ...]:
    return (NEWEST[int(airflow)],) if airflow else tuple(NEWEST.values())


def reader_zone(name: str | None) -> tzinfo:
    """The zone given with `--tz`, or else the computer's."""
    if name is not None:
        with located("--tz"):
            return read_zone(name)
    own = get_local_timezone()
    if own.name in ("Etc/UTC", "UCT", "Universal", "Zulu"):
        return zone("UTC")
    return zone(own.name) if own.name in zone_names() else own
