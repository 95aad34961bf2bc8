"""`Airflow`: a simulated installation, with one method for each thing that a person can do."""

import os
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from dagclock.dagfile import ImportFailed, load_dags
from dagclock.dagfile.deploys import folder_deploys
from dagclock.dagfile.outside import Outside, Values
from dagclock.dagfile.packing import PackedFile
from dagclock.dagfile.plugins import load_timetables
from dagclock.dagfile.variants import vary
from dagclock.diagnosis.reasons import FailedImport, faults, reason_at
from dagclock.errors import DagclockError, Refused, Unknowable
from dagclock.interpreter.source import read_text
from dagclock.model.dag import Dag, Unmodelled
from dagclock.model.instants import instant
from dagclock.model.release import Release, release_named
from dagclock.model.scenario_format import JsonEvent, Scenario, check_event, check_outside, located
from dagclock.scheduler import Simulation, events
from dagclock.views.table import Runs
from dagclock.views.why_words import WordedReason, fault_words

When = str | datetime


class FailedEvent(NamedTuple):
    """An event that Airflow turned down: its index in the scenario, and the cause."""

    event: int
    reason: str


class Observer(Protocol):
    """Follows each `Airflow` that is made while `observer` is set to it."""

    def release_for(self, version: int | str) -> Release:
        """The release that `version` is to stand for."""

    def stopped(self, airflow: "Airflow") -> None:
        """Called once it is made, and then after each action and each stop of its clock."""


observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


class Airflow:
    """A release of Airflow with its clock at `now`. A time written without an offset is in UTC.

    `version` is a minor such as "3.1", or 2 or 3 for the newest of that line.
    `variables` and `env` are for DAG files to read. In them, None says that a name is not set.
    Each action happens at the present instant, and the scheduler reacts before it returns. One
    that Airflow's API would turn down is added to `refused`. Bad input raises `DagclockError`.
    """

    def __init__(
        self,
        version: int | str,
        now: When,
        *,
        config: dict[str, Any] | None = None,
        variables: Values | None = None,
        env: Values | None = None,
        plugins: Iterable[type] = (),
        max_runs: int | None = None,
    ) -> None:
        self._observer = observer.get()
        named = self._observer.release_for if self._observer else release_named
        self.config = dict(config or {})
        self.release = named(version).configured(self.config)
        check_outside(variables or {}, env or {})
        self._outside = Outside(dict(variables or {}), dict(env or {}))
        self._simulation = Simulation(self.release, instant(now, UTC), max_runs=max_runs)
        self.events: list[JsonEvent] = []
        self.refused: list[FailedEvent] = []
        self.import_errors: list[FailedEvent] = []
        self.plugin_sources: dict[str, str] = {}
        self._plugins = {plugin.__name__: plugin for plugin in plugins}
        self._unmodelled: dict[tuple[str, Unmodelled], None] = {}
        self.failed_imports: list[FailedImport] = []
        self._stop_clock()

    # What there is to see

    @property
    def simulation(self) -> Simulation:
        return self._simulation

    @property
    def now(self) -> datetime:
        return self._simulation.now

    @property
    def runs(self) -> Runs:
        """Every run in order of creation, as it stands now. Later actions do not change these."""
        return Runs(self._simulation.runs, self.simulation.dags, str(self.release))

    @property
    def scenario(self) -> Scenario:
        """All that was done to this installation, as data that `play` accepts.

        Of `variables` and `env` it has only what a file has asked for.
        """
        setting = {
            "config": dict(self.config),
            "variables": self._outside.used_of("variable"),
            "env": self._outside.used_of("environment"),
        }
        given = {name: values for name, values in setting.items() if values}
        events = [dict(event) for event in self.events]
        until = self.now.isoformat()
        return {"airflow": self.release.name, **given, "until": until, "events": events}

    @property
    def warnings(self) -> list[str]:
        """The times at which a timetable failed, or the scheduler went round in circles."""
        return [fault_words(*each) for each in faults(self._simulation)]

    @property
    def unmodelled(self) -> list[tuple[str, Unmodelled]]:
        """With its DAG's id, each thing in a deployed DAG that could change the runs."""
        return list(self._unmodelled)

    def dag(self, dag_id: str) -> Dag:
        """The DAG as this installation sees it, with every default filled in."""
        return self._simulation.record(dag_id).dag

    def is_paused(self, dag_id: str) -> bool:
        return bool(self._simulation.record(dag_id).paused)

    def backlog(self, dag_id: str) -> int:
        """How many scheduled runs are due but not yet made. They are counted, not simulated."""
        return self._simulation.backlog(dag_id).runs

    def why(self, dag_id: str, at: When) -> WordedReason:
        """The run made at `at`, which the clock must have reached, or why there was none."""
        reason = reason_at(self._simulation, dag_id, instant(at, UTC), self.failed_imports)
        return WordedReason(**vars(reason))

    # What a person can do

    def install_plugin(self, path: str | Path) -> None:
        """Run a plugin file, and let DAGs use the timetables that it registers."""
        source = _read(Path(path))
        self._plugins |= {table.__name__: table for table in load_timetables(Path(path), source)}
        self.plugin_sources[Path(path).name] = source

    def deploy(
        self, file: str | Path, *, unpause: bool = False, broken: bool = False, **arguments: object
    ) -> None:
        """Put a DAG file, given by its path or as its text, or a whole folder, in the DAGs folder.

        Nothing is run. Other keywords replace arguments of a file's DAG. `unpause` switches the
        DAGs on at once. `broken` says that an import is meant to fail, which is otherwise an error.
        """
        is_text = isinstance(file, str) and ("\n" in file or "DAG(" in file)
        if not is_text and os.path.isdir(file):  # noqa: PTH112 - this one never raises
            if arguments:
                raise DagclockError(f"{file}: arguments can be replaced in a file, not in a folder")
            files = folder_deploys(
                Path(file), self.release, self.now, self._plugins, self._outside, broken=broken
            )
            deployed = [dag for fields, dags in files for dag in self._do("deploy", dags, **fields)]
        else:
            source = str(file) if is_text else _read(Path(file))
            with located("the DAG source" if is_text else str(file)):
                source = vary(source, arguments) if arguments else source
                deployed = self._do("deploy", source=source, broken=broken or None)
        for dag in deployed if unpause else ():
            self.unpause(dag.dag_id)

    def pause(self, dag_id: str) -> None:
        self._do("pause", dag_id=dag_id)

    def unpause(self, dag_id: str) -> None:
        self._do("unpause", dag_id=dag_id)

    def drain(self, dag_id: str) -> None:
        """From 3.4: make no new run, let the active ones finish, and then pause."""
        self._do("drain", dag_id=dag_id)

    def trigger(
        self, dag_id: str, logical_date: When | None = None, *, partition_key: str | None = None
    ) -> None:
        """A manual run. Without a date, Airflow 2 dates it now and Airflow 3 not at all."""
        date = logical_date and _text(logical_date)
        self._do("trigger", dag_id=dag_id, logical_date=date, partition_key=partition_key)

    def clear(
        self,
        dag_id: str,
        logical_date: When | None = None,
        task_id: str | None = None,
        *,
        run_id: str | None = None,
    ) -> None:
        """Run the tasks of an existing run again: all, or one and those downstream of it."""
        date = logical_date and _text(logical_date)
        self._do("clear", dag_id=dag_id, logical_date=date, run_id=run_id, task_id=task_id)

    def mark(
        self,
        dag_id: str,
        logical_date: When | None = None,
        task_id: str | None = None,
        state: Literal["success", "failed"] = "success",
        *,
        run_id: str | None = None,
    ) -> None:
        """Set a task's state by hand. Those downstream of it that failed are cleared."""
        run = {"logical_date": logical_date and _text(logical_date), "run_id": run_id}
        self._do("mark", dag_id=dag_id, **run, task_id=task_id, state=state)

    def backfill(self, dag_id: str, first: When, last: When) -> None:
        """Airflow 3 only: make the missing runs with logical dates from `first` to `last`."""
        self._do("backfill", dag_id=dag_id, **{"from": _text(first), "to": _text(last)})

    def asset_event(self, uri: str, *, partition_key: str | None = None) -> None:
        """Update an asset from outside Airflow."""
        self._do("asset_event", uri=uri, partition_key=partition_key)

    def runs_take(
        self,
        dag_id: str,
        duration: timedelta = timedelta(),
        *,
        state: Literal["success", "failed"] = "success",
    ) -> None:
        """In runs that start from now on, the first tasks last this long and end so."""
        self._do("runs_take", dag_id=dag_id, seconds=duration.total_seconds(), state=state)

    def task_takes(
        self,
        dag_id: str,
        task_id: str,
        duration: timedelta = timedelta(),
        *,
        state: Literal["success", "failed", "skipped"] = "success",
    ) -> None:
        """Tries that start from now on last this long and end so. Until then they take no time."""
        seconds = duration.total_seconds()
        self._do("task_takes", dag_id=dag_id, task_id=task_id, seconds=seconds, state=state)

    def pool(self, name: str, slots: int) -> None:
        """Make a pool, or resize it."""
        self._do("pool", name=name, slots=slots)

    def scheduler_down(self) -> None:
        self._do("scheduler_down")

    def scheduler_up(self) -> None:
        self._do("scheduler_up")

    def run_until(self, until: When) -> None:
        """Let time pass, up to and including `until`."""
        self._simulation.run_until(instant(until, UTC))
        self._stop_clock()

    # Events

    def _do(self, action: str, loaded: Sequence[Dag] = (), /, **fields: object) -> list[Dag]:
        given = {name: value for name, value in fields.items() if value is not None}
        event = {"at": self.now.isoformat(), "do": action, **given}
        check_event(event)
        return self.apply(event, loaded)

    def apply(self, event: JsonEvent, loaded: Sequence[Dag] = ()) -> list[Dag]:
        """Do a well-formed scenario event now. Returns the DAGs that it deployed.

        `loaded` are those of a deploy's file, if it has been read already.
        """
        if "dag_id" in event:
            with located("dag_id"):
                self._simulation.record(event["dag_id"])
        deployed = list(loaded or self._import(event)) if event["do"] == "deploy" else []
        self._unmodelled |= {(dag.dag_id, it): None for dag in deployed for it in dag.unmodelled}
        try:
            self._simulation.apply(_typed(event, deployed))
        except Refused as problem:
            self.refused.append(FailedEvent(len(self.events), str(problem)))
        self.events.append(event)
        self._stop_clock()
        return deployed

    def _import(self, event: JsonEvent) -> list[Dag]:
        try:
            with located("source"):
                packed = PackedFile(event["source"], event.get("path"), event.get("modules") or {})
                dags = load_dags(packed, self.release, self.now, self._plugins, self._outside)
        except ImportFailed as problem:
            if not event.get("broken"):
                raise
            if problem.is_skipped:
                return []
            rejection = problem.rejection
            if any(dag_id in self._simulation.dags for dag_id in rejection.dag_ids):
                raise Unknowable(
                    "broken: a failed import of a DAG that is already deployed is not simulated"
                ) from None
            reason = str(ImportFailed(rejection))
            self.import_errors.append(FailedEvent(len(self.events), reason))
            self.failed_imports.append(FailedImport(self.now, rejection))
            return []
        if event.get("broken"):
            raise DagclockError(f"broken: {self.release} imports this file")
        return dags

    def _stop_clock(self) -> None:
        if self._observer:
            self._observer.stopped(self)

    def __repr__(self) -> str:
        return f"<Airflow {self.release.version} at {self.now.isoformat()}>"


def _typed(event: JsonEvent, deployed: list[Dag]) -> events.Event:
    dag_id, task_id = event.get("dag_id", ""), event.get("task_id")
    date = instant(event["logical_date"]) if event.get("logical_date") else None
    duration = timedelta(seconds=event.get("seconds", 0))
    state: Any = event.get("state") or "success"
    match event["do"]:
        case "deploy":
            return events.Deploy(tuple(deployed))
        case "pause":
            return events.Pause(dag_id)
        case "unpause":
            return events.Unpause(dag_id)
        case "trigger":
            return events.Trigger(dag_id, date, event.get("partition_key"))
        case "drain":
            return events.Drain(dag_id)
        case "clear":
            return events.Clear(dag_id, date or event["run_id"], task_id)
        case "mark":
            return events.Mark(dag_id, date or event["run_id"], event["task_id"], state)
        case "backfill":
            return events.Backfill(dag_id, instant(event["from"]), instant(event["to"]))
        case "asset_event":
            return events.AssetEvent(event["uri"], event.get("partition_key"))
        case "runs_take":
            return events.RunsTake(dag_id, duration, state)
        case "task_takes":
            return events.TaskTakes(dag_id, event["task_id"], duration, state)
        case "pool":
            return events.Pool(event["name"], event["slots"])
        case "scheduler_down":
            return events.SchedulerDown()
    return events.SchedulerUp()


def _text(when: When) -> str:
    return instant(when, UTC).isoformat()


def _read(path: Path) -> str:
    with located(str(path)):
        return read_text(path)
