"""Plays the story in the form, and blames the row or the control that is wrong."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from dagclock.airflow import Airflow
from dagclock.dagfile import ImportFailed, NotReadable, Outside, Unknown
from dagclock.diagnosis.simulation import check_within
from dagclock.errors import DagclockError, Unknowable
from dagclock.explorer import typed
from dagclock.explorer.advice import advising, to_settle
from dagclock.explorer.events import CONTROLS, TIMES, Row, read_events
from dagclock.explorer.options import MOST_SIMULATED, Options, read_installation
from dagclock.explorer.state import FormState, Problem, blaming
from dagclock.model.release import SETTING_VARIABLES, Release
from dagclock.model.scenario_format import ACTIONS, JsonEvent, check_event


def play_story(state: FormState) -> dict[str, Airflow | Problem]:
    """By release, the installation at the end. Raises if no release can play the story."""
    with blaming("until"):
        rows = read_events(state.events)
        if not (until := typed.utc_time(state.until)):
            raise DagclockError("say when the story ends")
    events = [(index, _event(row, index, until)) for index, row in enumerate(rows)]
    events.sort(key=lambda pair: datetime.fromisoformat(pair[1]["at"]))
    config, outside = read_installation(state)
    outcomes: dict[str, Airflow | Problem] = {}
    for release in typed.releases(state.version):
        try:
            outcomes[release.name] = _play(release, config, outside, events, until)
        except Problem as problem:
            outcomes[release.name] = problem
    problems = [outcome for outcome in outcomes.values() if isinstance(outcome, Problem)]
    if len(problems) == len(outcomes):
        raise problems[-1]
    return outcomes


def _event(row: Row, index: int, until: datetime) -> JsonEvent:
    event: JsonEvent = {}
    for name, text in row.items():
        with blaming(name, index):
            if text.strip():
                event[name] = _value(name, text)
    needed, optional = ACTIONS[row["do"]]
    for name in ("at", *needed):
        if name not in event:
            raise Problem("fill this in", name, index)
    if "run_id" in optional and ("run_id" in event) == ("logical_date" in event):
        raise Problem("fill in either the run's logical date or its id", "logical_date", index)
    if datetime.fromisoformat(event["at"]) > until:
        raise Problem("this is after the end of the story; move the end too", "at", index)
    with blaming("do", index):
        check_event(event)
    return event


def _value(name: str, text: str) -> object:
    if name in TIMES and (time := typed.utc_time(text)):
        return time.isoformat()
    if name == "seconds":
        return typed.duration(text).total_seconds()
    if name == "modules":
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as problem:
            raise DagclockError(f"this is not valid JSON: {problem}") from None
    if name == "slots":
        if not re.fullmatch(r"-1|\d{1,9}", text.strip()):
            raise DagclockError(f"{text!r:.40} is not a whole number, or -1 for no limit")
        return int(text)
    return text if name == "source" else text.strip()


def _play(
    release: Release,
    config: dict[str, Any],
    outside: Outside,
    events: Sequence[tuple[int, JsonEvent]],
    until: datetime,
) -> Airflow:
    with blaming("config"):
        env = {k: v for k, v in outside.environment.items() if k not in SETTING_VARIABLES}
        start = events[0][1]["at"] if events else until
        airflow = Airflow(
            release.name,
            start,
            config=config,
            variables=outside.variables,
            env=env,
            max_runs=MOST_SIMULATED,
        )
    unimported: Problem | None = None
    for index, event in events:
        with blaming("at", index):
            airflow.run_until(event["at"])
        with blaming("dag_id", index):
            if "dag_id" in event and event["dag_id"] not in airflow.simulation.dags:
                if unimported:
                    raise unimported
                airflow.simulation.record(event["dag_id"])
        with blaming("task_id" if "task_id" in event else CONTROLS[event["do"]][:3][-1], index):
            try:
                airflow.apply(event)
            except NotReadable as error:
                raise Unknowable(_unreadable(error.unknown)) from None
            except ImportFailed as error:
                cause = error.rejection
                unimported = Problem(f"the file fails to import: {cause}", "source", index)
                if any(dag_id in airflow.simulation.dags for dag_id in cause.dag_ids):
                    raise unimported from None
                airflow.apply(event | {"broken": True})
    with blaming("until"):
        airflow.run_until(until)
        with advising("end the story sooner"):
            check_within(airflow.simulation, MOST_SIMULATED, until)
    return airflow


def _unreadable(unknown: Unknown) -> str:
    way_out = to_settle(unknown.needs)
    return f"only running the file would tell (line {unknown.line}: {unknown.what}); {way_out}"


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
