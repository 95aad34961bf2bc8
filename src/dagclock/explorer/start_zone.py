"""A DAG takes its zone from its start_date, so a new start_date must be in the same zone."""

from datetime import tzinfo

from dagclock.dagfile import read_source
from dagclock.dagfile.imported_defaults import without_imported_defaults
from dagclock.explorer.options import Options
from dagclock.explorer.state import FormState, Problem, blaming
from dagclock.model import instants
from dagclock.views.typed_times import zone_in

Zones = set[tzinfo | None]  # None stands for any that is not known.
_HOW_TO_GIVE = "type it after the start_date, as in 2025-01-31 Europe/Berlin"


def zone_for_new_start(state: FormState, options: Options) -> tzinfo:
    """The file's. One that the file does not tell is noted among the assumptions, or asked for."""
    zones = _zones_in(state.source, options)
    if None in zones:
        zones = zones - {None} | {_untold_zone(state, options)}
    return _the_only(zones)


def _untold_zone(state: FormState, options: Options) -> tzinfo:
    with blaming("start"):
        zone = given = zone_in(state.start)
    if not zone:
        # As for the rest of the answer, imported `default_args` are taken to say nothing.
        bare, _ = without_imported_defaults(state.source)
        default = instants.zone(options.releases[0].settings.default_timezone)
        zone = _the_only(_zones_in(bare, options, default))
    rest = ", as typed" if given else f". For another, {_HOW_TO_GIVE}"
    options.times.notes.append(
        f"The file does not tell the DAG's zone, so it is taken to be {instants.zone_name(zone)}"
        f"{rest}."
    )
    return zone


def _zones_in(source: str, options: Options, if_invalid: tzinfo | None = None) -> Zones:
    """`if_invalid` is for a DAG whose start_date Airflow refuses, and so has no zone to lose."""
    dags = read_source(source, options.releases, options.unpaused, options.outside).dags
    zones: Zones = set() if dags else {None}
    for dag in dags:
        readings = dag.by_release.values()
        is_invalid = any(it.rejection and it.rejection.cause == "start_date" for it in readings)
        told = [it.timezone for it in readings if it.timezone]
        zones.update(told or [if_invalid if is_invalid else None])
    return zones


def _the_only(zones: Zones) -> tzinfo:
    zone, *others = zones
    if zone is None or None in others:
        raise Problem(f"the file does not tell the DAG's zone; {_HOW_TO_GIVE}", "start")
    if others:
        raise Problem("these DAGs are in several zones; edit their start_date in the file", "start")
    return zone
