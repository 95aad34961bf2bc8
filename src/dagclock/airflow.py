"""`Airflow`: a simulated installation, with one method for each thing that a person can do."""

from collections.abc import Iterable
from copy import copy
from datetime import UTC, datetime, timedelta
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dagclock.dagfile import load_dags
from dagclock.dagfile.plugins import load_timetables
from dagclock.dagfile.variants import vary
from dagclock.diagnosis.reasons import Reason, faults, why_no_run
from dagclock.errors import DagclockError, InvalidSchedule, Refused, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.instants import instant
from dagclock.model.limits import read_limited
from dagclock.model.release import release_named
from dagclock.model.scenario_format import Event, Scenario, check_event, located
from dagclock.scheduler import Scheduler
from dagclock.scheduler.recording import enlist
from dagclock.views import Runs

When = str | datetime


class Failure(NamedTuple):
    """An event that Airflow turned down: its index in the scenario, and the cause."""

    event: int
    reason: str


class Airflow:
    """Airflow 2 or 3 with its clock at `now`. A time written without an offset is in UTC.

    Each action happens at the present instant, and the scheduler reacts before it returns. One
    that Airflow's API would turn down is added to `refused`. Bad input raises `DagclockError`.
    """

    def __init__(
        self,
        version: int | str,
        now: When,
        *,
        config: dict[str, Any] | None = None,
        plugins: Iterable[type] = (),
    ) -> None:
        self.config = dict(config or {})
        self.release = release_named(version).configured(self.config)
        self.scheduler = Scheduler(self.release, instant(now, UTC))
        self.events: list[Event] = []
        self.refused: list[Failure] = []
        self.import_errors: list[Failure] = []
        self.plugin_sources: dict[str, str] = {}
        self._plugins = {plugin.__name__: plugin for plugin in plugins}
        self._record = enlist(self)

    # What there is to see

    @property
    def now(self) -> datetime:
        return self.scheduler.now

    @property
    def runs(self) -> Runs:
        """Every run in order of creation, as it stands now. Later actions do not change these."""
        return Runs(map(copy, self.scheduler.runs))

    @property
    def scenario(self) -> Scenario:
        """All that was done to this installation, as data that `play` accepts."""
        config = {"config": dict(self.config)} if self.config else {}
        events = [dict(event) for event in self.events]
        until = self.now.isoformat()
        return {"airflow": self.release.major, **config, "until": until, "events": events}

    @property
    def warnings(self) -> list[str]:
        """The times at which a timetable failed, or the scheduler went round in circles."""
        return faults(self.scheduler)

    def dag(self, dag_id: str) -> Dag:
        """The DAG as this installation sees it, with every default filled in."""
        return self.scheduler.state(dag_id).dag

    def is_paused(self, dag_id: str) -> bool:
        return bool(self.scheduler.state(dag_id).paused)

    def backlog(self, dag_id: str) -> int:
        """How many scheduled runs are due but not yet made. They are counted, not simulated."""
        return self.scheduler.backlog(dag_id)

    def why(self, dag_id: str, at: When) -> Reason:
        """The run made at `at`, which the clock must have reached, or why there was none."""
        broken = [
            (instant(self.events[index]["at"]), reason)
            for index, reason in self.import_errors
            if dag_id in self.events[index]["source"]
        ]
        return why_no_run(self.scheduler, dag_id, instant(at, UTC), broken)

    # What a person can do

    def install_plugin(self, path: str | Path) -> None:
        """Run a plugin file, and let DAGs use the timetables that it registers."""
        source = _read(Path(path))
        self._plugins |= {table.__name__: table for table in load_timetables(Path(path), source)}
        self.plugin_sources[Path(path).name] = source

    def deploy(
        self, file: str | Path, *, unpause: bool = False, broken: bool = False, **arguments: object
    ) -> None:
        """Put a DAG file, given by its path or as its text, in the DAGs folder. It is not run.

        Other keywords replace arguments of its DAG. `unpause` switches its DAGs on at once.
        `broken` says that the file is meant to fail on import, which is otherwise an error here.
        """
        is_text = isinstance(file, str) and ("\n" in file or "DAG(" in file)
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

    def trigger(self, dag_id: str, logical_date: When | None = None) -> None:
        """A manual run. Without a date, Airflow 2 dates it now and Airflow 3 not at all."""
        self._do("trigger", dag_id=dag_id, logical_date=logical_date and _text(logical_date))

    def clear(self, dag_id: str, logical_date: When) -> None:
        """Run the tasks of an existing run again."""
        self._do("clear", dag_id=dag_id, logical_date=_text(logical_date))

    def backfill(self, dag_id: str, first: When, last: When) -> None:
        """Airflow 3 only: make the missing runs with logical dates from `first` to `last`."""
        self._do("backfill", dag_id=dag_id, **{"from": _text(first), "to": _text(last)})

    def asset_event(self, uri: str) -> None:
        """Update an asset from outside Airflow."""
        self._do("asset_event", uri=uri)

    def runs_take(
        self,
        dag_id: str,
        duration: timedelta = timedelta(),
        *,
        state: Literal["success", "failed"] = "success",
    ) -> None:
        """Runs that start from now on last this long and end so. Until then they take no time."""
        self._do("runs_take", dag_id=dag_id, seconds=duration.total_seconds(), state=state)

    def scheduler_down(self) -> None:
        self._do("scheduler_down")

    def scheduler_up(self) -> None:
        self._do("scheduler_up")

    def run_until(self, until: When) -> None:
        """Let time pass, up to and including `until`."""
        self.scheduler.run_until(instant(until, UTC))
        self._stop_clock()

    # Events

    def _do(self, action: str, **fields: object) -> list[Dag]:
        given = {name: value for name, value in fields.items() if value is not None}
        event = {"at": self.now.isoformat(), "do": action, **given}
        check_event(event)
        return self.apply(event)

    def apply(self, event: Event) -> list[Dag]:
        """Do a well-formed scenario event now. Returns the DAGs that it deployed."""
        if "dag_id" in event:
            with located("dag_id"):
                self.scheduler.state(event["dag_id"])
        deployed = self._import(event) if event["do"] == "deploy" else []
        try:
            self._dispatch(event, deployed)
        except Refused as problem:
            self.refused.append(Failure(len(self.events), str(problem)))
        self.events.append(event)
        self._stop_clock()
        return deployed

    def _dispatch(self, event: Event, deployed: list[Dag]) -> None:
        scheduler, dag_id = self.scheduler, event.get("dag_id", "")
        match event["do"]:
            case "deploy":
                scheduler.deploy(deployed)
            case "pause" | "unpause" as switch:
                scheduler.set_paused(dag_id, switch == "pause")
            case "scheduler_down" | "scheduler_up" as switch:
                scheduler.set_up(switch == "scheduler_up")
            case "trigger":
                date = event.get("logical_date")
                scheduler.trigger(dag_id, instant(date) if date else None)
            case "clear":
                scheduler.clear(dag_id, instant(event["logical_date"]))
            case "backfill":
                scheduler.backfill(dag_id, instant(event["from"]), instant(event["to"]))
            case "asset_event":
                scheduler.update_asset(event["uri"])
            case "runs_take":
                duration = timedelta(seconds=event["seconds"])
                scheduler.runs_take(dag_id, duration, event.get("state") or "success")

    def _import(self, event: Event) -> list[Dag]:
        try:
            with located("source"):
                dags = load_dags(event["source"], self.release, self.now, self._plugins)
        except InvalidSchedule as problem:
            if not event.get("broken"):
                raise
            if any(dag_id in event["source"] for dag_id in self.scheduler.dags):
                raise Unknowable(
                    "broken: a failed import of a DAG that is already deployed is not simulated"
                ) from None
            reason = str(problem).removeprefix("source: ")
            self.import_errors.append(Failure(len(self.events), reason))
            return []
        if event.get("broken"):
            raise DagclockError(f"broken: Airflow {self.release.major} imports this file")
        return dags

    def _stop_clock(self) -> None:
        if self._record:
            self._record.add_checkpoint()

    def __repr__(self) -> str:
        return f"<Airflow {self.release.version} at {self.now.isoformat()}>"


def _text(when: When) -> str:
    return instant(when, UTC).isoformat()


def _read(path: Path) -> str:
    with located(str(path)):
        try:
            return decode_source(read_limited(path))
        except (SyntaxError, UnicodeError) as problem:
            raise DagclockError(f"it is not Python source: {problem}") from None
