"""Plays the story in the form, and blames the row or the control that is wrong."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from dagclock.airflow import Airflow
from dagclock.dagfile import ImportFailed
from dagclock.errors import DagclockError, Unknowable
from dagclock.explorer import typed
from dagclock.explorer.events import CONTROLS, TIMES, Row, read_events
from dagclock.explorer.options import Options
from dagclock.explorer.outlook import MOST_SIMULATED, check_within_limit
from dagclock.explorer.state import Problem, State, blaming
from dagclock.model.release import Release
from dagclock.model.scenario_format import ACTIONS, JsonEvent, check_event


def play_story(state: State) -> dict[int, Airflow | Problem]:
    """By major version, the installation at the end. Raises if no version can play the story."""
    with blaming("until"):
        rows = read_events(state.events)
        if not (until := typed.time(state.until, UTC)):
            raise DagclockError("say when the story ends")
    events = [(index, _event(row, index, until)) for index, row in enumerate(rows)]
    events.sort(key=lambda pair: datetime.fromisoformat(pair[1]["at"]))
    outcomes: dict[int, Airflow | Problem] = {}
    for release in typed.releases(state.version):
        try:
            outcomes[release.major] = _play(release, _config(state.config), events, until)
        except Problem as problem:
            outcomes[release.major] = problem
    problems = [outcome for outcome in outcomes.values() if isinstance(outcome, Problem)]
    if len(problems) == len(outcomes):
        raise problems[-1]
    return outcomes


def _event(row: Row, index: int, until: datetime) -> JsonEvent:
    event: JsonEvent = {}
    for name, text in row.items():
        with blaming(name, index):
            if name in TIMES:
                event[name] = (time := typed.time(text, UTC)) and time.isoformat()
            elif name == "seconds":
                event[name] = typed.duration(text).total_seconds()
            else:
                event[name] = text if name == "source" else text.strip() or None
    names_a_run = row["do"] == "clear" and not event.get("run_id")
    for name in ("at", *ACTIONS[row["do"]][0], *(["logical_date"] if names_a_run else [])):
        if event.get(name) is None:
            raise Problem("fill this in", name, index)
    if datetime.fromisoformat(event["at"]) > until:
        raise Problem("this is after the end of the story; move the end too", "at", index)
    with blaming("do", index):
        check_event(event)
    return {name: value for name, value in event.items() if value is not None}


def _config(text: str) -> dict[str, Any]:
    """Lines of `name = value`, as in airflow.cfg."""
    config: dict[str, Any] = {}
    for line in filter(str.strip, text.splitlines()):
        name, _, value = (part.strip() for part in line.partition("="))
        words = {"true": True, "false": False}
        config[name] = int(value) if value.isdecimal() else words.get(value.lower(), value)
    return config


def _play(
    release: Release,
    config: dict[str, Any],
    events: Sequence[tuple[int, JsonEvent]],
    until: datetime,
) -> Airflow:
    with blaming("config"):
        start = events[0][1]["at"] if events else until
        airflow = Airflow(release.name, start, config=config, max_runs=MOST_SIMULATED)
    unimported: Problem | None = None
    for index, event in events:
        with blaming("at", index):
            airflow.run_until(event["at"])
        with blaming("dag_id", index):
            if "dag_id" in event and event["dag_id"] not in airflow.simulation.dags:
                if unimported:
                    raise unimported
                airflow.simulation.record(event["dag_id"])
        with blaming(CONTROLS[event["do"]][:3][-1], index):
            try:
                airflow.apply(event)
            except Unknowable as error:
                what = str(error).removeprefix("source: ")
                raise Unknowable(f"only running the file would tell ({what})") from None
            except ImportFailed as error:
                cause = error.rejection
                unimported = Problem(f"the file fails to import: {cause}", "source", index)
                if any(dag_id in airflow.simulation.dags for dag_id in cause.dag_ids):
                    raise unimported from None
                airflow.apply(event | {"broken": True})
    with blaming("until"):
        airflow.run_until(until)
        check_within_limit(airflow.simulation, until)
    return airflow


def opening(source: str, dag_ids: Sequence[str], options: Options) -> list[JsonEvent]:
    """The events that do to a file what the options say."""
    deployed, unpaused = options.deployed.isoformat(), options.unpaused.isoformat()
    seconds = options.runs_take.total_seconds()
    takes = {"at": deployed, "do": "runs_take", "seconds": seconds}
    return [
        {"at": deployed, "do": "deploy", "source": source},
        *(takes | {"dag_id": dag_id} for dag_id in dag_ids if seconds),
        *({"at": unpaused, "do": "unpause", "dag_id": dag_id} for dag_id in dag_ids),
    ]
