"""The scheduler's loop. It owns the clock, which jumps to the next instant that matters."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from itertools import islice
from math import inf

from dagclock.errors import DagclockError, Refused
from dagclock.model.assets import Asset
from dagclock.model.instants import spell
from dagclock.model.limits import MAX_RUNS
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.model.timetable import Skipped
from dagclock.scheduler import events, guards, requests
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.leaps import FastForward, Leap
from dagclock.scheduler.planning import plan
from dagclock.scheduler.results import DagRecord, RunList
from dagclock.scheduler.routine import repeats
from dagclock.scheduler.rows import RunRow, TaskRow, Work
from dagclock.scheduler.runs import RunMaker
from dagclock.scheduler.state import DagState
from dagclock.scheduler.tasks import by_hand
from dagclock.scheduler.tasks.runner import TaskRunner
from dagclock.scheduler.tasks.slots import Slots
from dagclock.scheduler.tasks.workers import Workers
from dagclock.scheduler.updates import Update

# After this many runs, and each time that they double, the size of the whole job is estimated.
FIRST_ESTIMATE = 128


class Simulation:
    """One Airflow installation: events go in, and results that cannot be changed come out.

    Instants are in UTC. With `max_runs`, it stops for good once it has made that many runs. With
    `rest_is_well`, every pool exists, and a DAG that is not deployed here always succeeds.
    """

    def __init__(
        self,
        release: Release,
        now: datetime,
        *,
        max_runs: int | None = None,
        rest_is_well: bool = False,
    ) -> None:
        self._clock = clock = Clock(now)
        self._runs = runs = RunMaker(release, clock)
        self._slots = Slots(clock, runs.states, pools_exist=rest_is_well)
        self._tasks = TaskRunner(clock, runs, self._slots)
        self._workers = Workers(clock, runs, self._tasks, self._slots, rest_is_well)
        self._max_runs = max_runs
        self._events = 0
        self._next_estimate = FIRST_ESTIMATE

    # Results

    @property
    def release(self) -> Release:
        return self._runs.release

    @property
    def now(self) -> datetime:
        return self._clock.now

    @property
    def next_wake(self) -> datetime | None:
        """The next instant at which anything happens, if nobody steps in."""
        return self._clock.next_wake

    @property
    def is_up(self) -> bool:
        return self._runs.is_up

    @property
    def has_stopped(self) -> bool:
        return self._max_runs is not None and len(self._runs.rows) >= self._max_runs

    @property
    def runs(self) -> Sequence[Run]:
        return RunList(self._runs.rows)

    @property
    def dags(self) -> Mapping[str, DagRecord]:
        return self._runs.states

    def record(self, dag_id: str) -> DagRecord:
        """Raises `DagclockError` if no such DAG has been deployed."""
        return self._state(dag_id)

    def updates(self, asset: Asset) -> Sequence[Update]:
        return self._runs.board.history.get(asset, ())

    def backlog(self, dag_id: str) -> Skipped:
        """The scheduled runs that are due now, and will be made once nothing holds the DAG back."""
        state, now = self._state(dag_id), self.now
        dag, first = state.dag.parsed_at(now), plan(state, now).run
        if not first or first.run_after > now:
            return Skipped(0, None)
        if not dag.catchup:
            return Skipped(1, first)
        return dag.timetable.skip(first, dag.restriction, now)

    def copy(self) -> "Simulation":
        """One that goes on from here, apart from this one."""
        return deepcopy(self)

    # Events and time

    def apply(self, event: events.Event) -> None:
        """Returns once the scheduler has reacted. Raises `Refused` where Airflow's API would."""
        self._events += 1
        for state in self._carry_out(event):
            self._runs.notice(state)
            for row in state.running:
                self._tasks.take_up(row)
        self._slots.limits_changed()
        self._workers.rouse(after_now=True)
        self._settle(self.now)

    def run_until(self, until: datetime) -> None:
        """Move the clock to `until`, and do all that is due up to and at that instant."""
        clock = self._clock
        if until < clock.now:
            raise DagclockError(f"the clock is at {spell(clock.now)} and cannot go back")
        while (wake := clock.next_wake) and wake <= until and not self.has_stopped:
            clock.now = wake
            self._settle(until)
        clock.now = until

    def fast_forward(self, until: datetime, *first: events.Event) -> list[Leap]:
        """Apply the `first` events and run until `until`, leaping over routine runs on the way.

        The runs near `until` are those that `run_until` makes. The ones leapt over never exist.
        """
        self._runs.fast_forward = journey = FastForward(self._runs.states.values(), until)
        try:
            for event in first:
                self.apply(event)
            self.run_until(until)
        finally:
            self._runs.fast_forward = None
        return journey.leaps

    def run_routine(self, until: datetime, most: int) -> None:
        """A quick way through some of what `run_until` does, making up to `most` runs or none.

        It leaves out the decisions and the asset updates that go with them.
        """
        runs = self._runs
        if len(runs.states) != 1 or not runs.is_up:
            return
        (state,), made = runs.states.values(), len(runs.rows)
        most = min(most, (self._max_runs or MAX_RUNS) - made)
        for row in islice(repeats(state, self.now, until), max(most, 0)):
            state.add(row)
            runs.rows.append(row)
            self._clock.now = row.run.run_after
        if len(runs.rows) > made:
            runs.notice(state)
            self._settle(until)

    def _settle(self, heading_for: datetime) -> None:
        """Repeat the scheduler's pass until nothing more happens at this instant."""
        clock, runs, tasks, workers = self._clock, self._runs, self._tasks, self._workers
        while not self.has_stopped:
            for sleeper in clock.take_due():
                if isinstance(sleeper, TaskRow):
                    workers.wake(sleeper)
                elif isinstance(sleeper, RunRow):
                    tasks.take_up(sleeper)
                elif isinstance(sleeper, DagState):
                    runs.notice(sleeper, on_time=True)
            if runs.is_up:
                self._pass()
                self._check_size(heading_for)
            workers.rouse()
            is_busy = runs.to_attend or tasks.to_examine or self._slots.is_busy
            has_more = (is_busy and runs.is_up) or clock.next_wake == clock.now
            if not (has_more or runs.announce_the_rest()):
                break
        runs.leave()

    def _pass(self) -> None:
        """In Airflow's order: make and start runs, schedule tasks and end runs, give out slots."""
        if self._runs.to_attend:
            for row in self._runs.attend():
                self._tasks.started_or_made(row)
        self._tasks.examine()
        for ti in self._slots.hand_out() if self._slots.is_busy else ():
            self._workers.start(ti)

    def _check_size(self, until: datetime) -> None:
        runs = self._runs
        if len(runs.rows) > self._next_estimate and not self._max_runs:
            self._next_estimate = min(2 * self._next_estimate, MAX_RUNS)
            guards.check_run_count(len(runs.rows))
            if not runs.fast_forward:
                guards.check_what_is_coming(runs.states.values(), self.now, until)

    def _carry_out(self, event: events.Event) -> list[DagState]:
        """Returns the DAGs that the event bears on."""
        runs, now = self._runs, self.now
        match event:
            case events.Deploy(dags):
                for dag in dags:
                    state = runs.states.setdefault(dag.dag_id, DagState(dag, runs.release))
                    state.redeploy(dag)
                    runs.board.register(state, now)
                return [runs.states[dag.dag_id] for dag in dags]
            case events.SchedulerDown():
                for state in runs.states.values():
                    runs.clear_failed_backfill(state)
                runs.is_up = False
                return list(runs.states.values())
            case events.SchedulerUp():
                runs.is_up = True
                return list(runs.states.values())
            case events.AssetEvent(uri, key):
                requests.check_has_partitions(runs.release, key)
                asset = next((asset for asset in runs.board.history if asset.uri == uri), None)
                if not asset:
                    raise Refused(f"no deployed DAG names the asset {uri!r}")
                runs.announce(Update(now, asset, None, key))
                return []
            case events.Pool(name, slots):
                self._slots.pools[name] = inf if slots < 0 else slots
                return []
        state = self._state(event.dag_id)
        self._carry_out_on(state, event)
        return [state]

    def _carry_out_on(self, state: DagState, event: events.Event) -> None:
        runs, now = self._runs, self.now
        match event:
            case events.Adopt(_, adopted):
                runs.adopt(state, adopted)
            case events.Pause():
                state.pause("by hand")
            case events.Unpause():
                state.paused, state.is_draining = None, False
            case events.Drain():
                if not runs.release.can_drain:
                    raise Refused(f"{runs.release} cannot drain a DAG")
                state.paused, state.is_draining = None, True
            case events.RunsTake(_, duration, ending):
                state.work = Work(self._events, duration, ending)
            case events.TaskTakes(_, task_id, duration, ending):
                if task_id not in state.dag.graph.tasks:
                    known = ", ".join(list(state.dag.graph.tasks)[:10]) or "none"
                    raise DagclockError(f"{event.dag_id} has no task {task_id!r}; it has: {known}")
                state.task_work[task_id] = Work(self._events, duration, ending)
            case events.Trigger(_, logical_date, key):
                row = runs.store(state, requests.trigger(state, logical_date, now, key))
                self._tasks.started_or_made(row)
            case events.Backfill(_, first, last):
                runs.clear_failed_backfill(state)
                for info in requests.backfill(state, first, last, now):
                    row = runs.store(state, requests.timetabled_run(state, info, "backfill", now))
                    self._tasks.started_or_made(row)
            case events.Clear(_, run, only):
                by_hand.clear(runs, self._tasks, requests.find(state, run), only)
            case events.Mark(_, run, task_id, to):
                by_hand.mark(runs, self._tasks, requests.find(state, run), task_id, to)

    def _state(self, dag_id: str) -> DagState:
        states = self._runs.states
        if dag_id not in states:
            known = ", ".join(list(states)[:10]) or "none"
            raise DagclockError(f"no DAG {dag_id!r} has been deployed; deployed: {known}")
        return states[dag_id]
