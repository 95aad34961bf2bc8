"""The scheduler's loop. It owns the clock, which jumps to the next instant that matters."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from heapq import heappop, heappush

from dagclock.errors import DagclockError, Refused
from dagclock.model.assets import Asset
from dagclock.model.instants import MOMENT, spell
from dagclock.model.limits import MAX_RUNS
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.model.timetable import Skipped
from dagclock.scheduler import events, guards, requests
from dagclock.scheduler.decisions import Blocker, Decision, Hold, Note, Plan
from dagclock.scheduler.leaps import FastForward, Leap
from dagclock.scheduler.planning import next_look, plan
from dagclock.scheduler.results import DagRecord, RunList, RunRow
from dagclock.scheduler.state import DagState, Lane, Work
from dagclock.scheduler.updates import Update, UpdateBoard

BACKFILL_RUNS_AT_ONCE = 10
# After this many runs, and each time that they double, the size of the whole job is estimated.
FIRST_ESTIMATE = 2_000


class Snapshot:
    """A simulation as it stood at one instant."""

    def __init__(self, simulation: "Simulation") -> None:
        self._kept = deepcopy(simulation)

    def restore(self) -> "Simulation":
        """A simulation that goes on from that instant, apart from any other."""
        return deepcopy(self._kept)


class Simulation:
    """One Airflow installation: events go in, and results that cannot be changed come out.

    Instants are in UTC. With `max_runs`, it stops for good once it has made that many runs.
    """

    def __init__(self, release: Release, now: datetime, *, max_runs: int | None = None) -> None:
        self._release = release
        self._now = now
        self._states: dict[str, DagState] = {}
        self._rows: list[RunRow] = []
        self._board = UpdateBoard()
        self._is_up = True
        self._max_runs = max_runs
        self._heading_for = now
        self._fast_forward: FastForward | None = None
        self._next_estimate = FIRST_ESTIMATE
        self._wakes: list[tuple[datetime, int, DagState]] = []
        self._order = 0
        self._unannounced: list[Update] = []

    # Results

    @property
    def release(self) -> Release:
        return self._release

    @property
    def now(self) -> datetime:
        return self._now

    @property
    def is_up(self) -> bool:
        return self._is_up

    @property
    def has_stopped(self) -> bool:
        return self._max_runs is not None and len(self._rows) >= self._max_runs

    @property
    def runs(self) -> Sequence[Run]:
        return RunList(self._rows)

    @property
    def dags(self) -> Mapping[str, DagRecord]:
        return self._states

    def record(self, dag_id: str) -> DagRecord:
        """Raises `DagclockError` if no such DAG has been deployed."""
        return self._state(dag_id)

    def updates(self, asset: Asset) -> Sequence[Update]:
        return self._board.history.get(asset, ())

    def backlog(self, dag_id: str) -> Skipped:
        """The scheduled runs that are due now, and will be made once nothing holds the DAG back."""
        state = self._state(dag_id)
        dag, first = state.dag.parsed_at(self._now), plan(state, self._now).run
        if not first or first.run_after > self._now:
            return Skipped(0, None)
        if not dag.catchup:
            return Skipped(1, first)
        return dag.timetable.skip(first, dag.restriction, self._now)

    def snapshot(self) -> Snapshot:
        return Snapshot(self)

    # Events and time

    def apply(self, event: events.Event) -> None:
        """Returns once the scheduler has reacted. Raises `Refused` where Airflow's API would."""
        match event:
            case events.Deploy(dags):
                for dag in dags:
                    state = self._states.setdefault(dag.dag_id, DagState(dag, self._release))
                    state.dag = dag
                    self._board.register(state, self._now)
                self._settle(self._states[dag.dag_id] for dag in dags)
            case events.SchedulerDown():
                self._is_up = False
                self._settle(self._states.values())
            case events.SchedulerUp():
                self._is_up = True
                # Runs whose time is up end first, so that the first pass sees their updates.
                for state in self._states.values():
                    self._outrun_pausing(state)
                    self._end_runs(state)
                self._announce()
                self._settle(self._states.values())
            case events.AssetEvent(uri):
                asset = next((asset for asset in self._board.history if asset.uri == uri), None)
                if not asset:
                    raise Refused(f"no deployed DAG names the asset {uri!r}")
                self._settle(self._board.announce(Update(self._now, asset, None)))
            case events.RunsTake(dag_id, duration, outcome):
                self._state(dag_id).work = Work(duration, outcome)
            case _:
                state = self._state(event.dag_id)
                self._apply_to(state, event)
                self._settle([state])

    def _apply_to(self, state: DagState, event: events.Event) -> None:
        match event:
            case events.Pause():
                state.paused = state.paused or "by hand"
            case events.Unpause():
                state.paused = None
            case events.Trigger(_, logical_date):
                self._store(state, requests.trigger(state, logical_date, self._now))
            case events.Clear(_, logical_date):
                requests.clear(state, logical_date, self._now)
            case events.Backfill(_, first, last):
                for info in requests.backfill(state, first, last, self._now):
                    self._store(state, requests.timetabled_run(state, info, "backfill", self._now))

    def run_until(self, until: datetime) -> None:
        """Move the clock to `until`, and do all that is due up to and at that instant."""
        if until < self._now:
            raise DagclockError(f"the clock is at {spell(self._now)} and cannot go back")
        self._heading_for = until
        wakes = self._wakes
        while wakes and wakes[0][0] <= until and not self.has_stopped:
            self._now, woken = wakes[0][0], []
            while wakes and wakes[0][0] == self._now:
                state = heappop(wakes)[2]
                if state.wake == self._now:
                    state.wake = None
                    woken.append(state)
            self._settle(woken, on_time=True)
        self._now = until

    def fast_forward(self, until: datetime, *first: events.Event) -> list[Leap]:
        """Apply the `first` events and run until `until`, leaping over routine runs on the way.

        The runs near `until` are those that `run_until` makes. The ones leapt over never exist.
        """
        self._fast_forward = journey = FastForward(self._states.values(), until)
        try:
            for event in first:
                self.apply(event)
            self.run_until(until)
        finally:
            self._fast_forward = None
        return journey.leaps

    def _state(self, dag_id: str) -> DagState:
        if dag_id not in self._states:
            known = ", ".join(list(self._states)[:10]) or "none"
            raise DagclockError(f"no DAG {dag_id!r} has been deployed; deployed: {known}")
        return self._states[dag_id]

    def _outrun_pausing(self, state: DagState) -> None:
        """A pass makes a run before it marks any as failed, and that run breaks the streak."""
        is_failing = any(e.at <= self._now and e.work.state == "failed" for e in state.working)
        if is_failing and state.dag.max_consecutive_failed_dag_runs:
            state.dag = state.dag.parsed_at(self._now)
            if run := self._new_run(state, plan(state, self._now)):
                self._store(state, run)

    def _settle(self, states: Iterable[DagState], *, on_time: bool = False) -> None:
        """Do all that is possible at this instant. Updates wait until their producers are done."""
        for state in states:
            self._attend(state, on_time)
        while self._unannounced:
            for state in self._announce():
                self._attend(state, on_time=False)

    def _announce(self) -> Iterable[DagState]:
        """Pass the waiting updates on. Returns the DAGs that heard any."""
        updates, self._unannounced = self._unannounced, []
        return dict.fromkeys(state for update in updates for state in self._board.announce(update))

    def _attend(self, state: DagState, on_time: bool) -> None:
        """Repeat Airflow's pass over one DAG until it has nothing more to do."""
        if state.dag.reparse:
            state.dag = state.dag.reparse(self._now - MOMENT if on_time else self._now)
        planned = self._plan_on_time(state) if on_time else plan(state, self._now)
        while self._is_up and not self.has_stopped:
            self._end_runs(state)
            if self._leaps(state, planned):
                planned = plan(state, self._now)
            run = self._new_run(state, planned)
            if run:
                self._store(state, run)
                planned = plan(state, self._now)
            if not self._start_runs(state) and not run:
                break
        self._leave(state, planned)

    def _leaps(self, state: DagState, planned: Plan) -> bool:
        if not (self._fast_forward and planned.run) or state.paused:
            return False
        is_idle = not (state.own_lane.active or state.backfill_lane.active)
        return is_idle and self._fast_forward.leap(state, planned.run, self._now)

    def _plan_on_time(self, state: DagState) -> Plan:
        # Airflow has a race between the parser and the scheduler here. Take the lucky order: the
        # plan that falls due now stands, if the last parse before now still gave it.
        awaited = state.decisions[-1]
        info = awaited.plan.run
        if info and info.run_after == self._now and not awaited.blocker:
            if info.logical_date in state.by_logical_date:
                return plan(state, self._now)
            if plan(state, self._now - MOMENT).run == info:
                return Plan(info)
            state.notes.append(Note(self._now, "plan-lost"))
            state.times_put_off += 1
            guards.check_not_put_off(state)
        return plan(state, self._now)

    def _blocker(self, state: DagState) -> Blocker | None:
        if not self._is_up:
            return "scheduler-down"
        if state.paused:
            return "paused"
        return "max-active-runs" if state.own_lane.active >= state.dag.max_active_runs else None

    def _new_run(self, state: DagState, planned: Plan) -> Run | None:
        if self._blocker(state):
            return None
        dag = state.dag
        ready = state.updated and dag.condition and dag.condition.met_by(state.updated)
        # Only here do the runs of a backfill count towards max_active_runs.
        if ready and state.own_lane.active + state.backfill_lane.active < dag.max_active_runs:
            return self._board.make_run(state, self._now)
        if planned.run and planned.run.run_after <= self._now:
            run = requests.timetabled_run(state, planned.run, "scheduled", self._now)
            guards.check_takes_time(state, run)
            return run
        return None

    def _store(self, state: DagState, run: Run) -> None:
        row = RunRow(run)
        state.add(row)
        self._rows.append(row)
        if len(self._rows) > self._next_estimate and not self._max_runs:
            self._next_estimate = min(2 * self._next_estimate, MAX_RUNS)
            states = self._states.values() if self._is_up and not self._fast_forward else ()
            coming = sum(guards.fewest_runs(s, self._now, self._heading_for) for s in states)
            guards.check_run_count(len(self._rows) + coming)

    def _hold(self, state: DagState, lane: Lane) -> Hold | None:
        """What keeps the first run of a queue from starting."""
        if not self._is_up:
            return "scheduler-down"
        if state.paused:
            return "queued-paused"
        if lane.queue[0].at > self._now:
            return "queued-future"
        limit = state.dag.max_active_runs if lane is state.own_lane else BACKFILL_RUNS_AT_ONCE
        return "queued-at-limit" if lane.running >= limit else None

    def _start_runs(self, state: DagState) -> bool:
        now, started = self._now, False
        for lane in (state.own_lane, state.backfill_lane):
            while lane.queue and not self._hold(state, lane):
                row, started = heappop(lane.queue).row, True
                row.state, row.started_at = "running", now
                lane.running += 1
                # No task starts before its run's logical date.
                date = max(now, row.run.logical_date or now)
                state.push(state.awaiting_date, date, row, state.work)
        while state.awaiting_date and state.awaiting_date[0].at <= now and not state.paused:
            entry, started = heappop(state.awaiting_date), True
            row = entry.row
            # It gains the tasks that an edit has since given its date.
            row.has_tasks = row.has_tasks or bool(state.tasks_for(row.run))
            state.begin_work(row, entry.work if row.has_tasks else Work(), now)
        return started

    def _end_runs(self, state: DagState) -> None:
        while state.working and state.working[0].at <= self._now:
            _, _, row, work, outlets = heappop(state.working)
            row.state, row.ended_at = work.state, self._now
            state.lane_of(row.run).running -= 1
            for asset in outlets:
                self._update(asset, state, row.run, work)
            if row.state == "failed" and state.has_failed_too_often(self._now):
                state.paused = state.paused or "failures"
        if state.backfill_is_open and not state.backfill_lane.active:
            state.backfill_is_open = False

    def _update(self, asset: Asset, state: DagState, run: Run, work: Work) -> None:
        if work.state == "failed":
            self._board.withhold(asset, run, self._now)
            return
        hops = state.hops + 1 if run.run_type == "asset_triggered" and not work.duration else 0
        guards.check_no_cycle(asset, hops, len(self._states))
        self._unannounced.append(Update(self._now, asset, run, hops))

    def _leave(self, state: DagState, planned: Plan) -> None:
        """Write down where the DAG stands, and set the clock to come back to it."""
        now, blocker = self._now, self._blocker(state)
        lane = state.own_lane if state.own_lane.queue else state.backfill_lane
        hold = self._hold(state, lane) if lane.queue else None
        held = hold and (hold, lane.queue[0].row.run)
        facts = state.dag, state.last, planned, blocker, state.paused, held, tuple(state.updated)
        state.record(Decision(now, *facts))
        heaps = state.working, state.awaiting_date, state.own_lane.queue
        times = [heap[0].at for heap in heaps if heap and heap[0].at > now]
        if not blocker and (look := next_look(state, planned, now)) and look > now:
            times.append(look)
        wake = min(times) if times and self._is_up else None
        if wake and wake != state.wake:
            self._order += 1
            heappush(self._wakes, (wake, self._order, state))
        state.wake = wake
