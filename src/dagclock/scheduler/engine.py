"""The scheduler's loop. It owns the clock, which jumps to the next instant that matters."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from heapq import heappop, heappush
from itertools import count
from typing import Literal

from dagclock.errors import DagclockError, Refused
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT, spell
from dagclock.model.limits import MAX_RUNS
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.scheduler import guards, requests
from dagclock.scheduler.backlog import count_due
from dagclock.scheduler.decisions import Blocker, Decision, Hold, Note, Plan
from dagclock.scheduler.planning import next_look, parsed_at, plan
from dagclock.scheduler.state import DagState, Lane, Work
from dagclock.scheduler.updates import Update, UpdateBoard

BACKFILL_RUNS_AT_ONCE = 10
# After this many runs, and each time that they double, the size of the whole job is estimated.
FIRST_ESTIMATE = 2_000


class Scheduler:
    """One Airflow installation. Each action returns once the scheduler has reacted to it.

    Instants are in UTC. An action raises `Refused`, and changes nothing, where Airflow's API would.
    With `max_runs`, the scheduler stops for good once it has made that many runs.
    """

    def __init__(self, release: Release, now: datetime, *, max_runs: int | None = None) -> None:
        self.release = release
        self.now = now
        self.dags: dict[str, DagState] = {}
        self.runs: list[Run] = []  # In order of creation.
        self.board = UpdateBoard()
        self.is_up = True
        self._max_runs = max_runs
        self._heading_for = now
        self._next_estimate = FIRST_ESTIMATE
        self._wakes: list[tuple[datetime, int, DagState]] = []
        self._order = count()
        self._unannounced: list[Update] = []

    def state(self, dag_id: str) -> DagState:
        if dag_id not in self.dags:
            known = ", ".join(list(self.dags)[:10]) or "none"
            raise DagclockError(f"no DAG {dag_id!r} has been deployed; deployed: {known}")
        return self.dags[dag_id]

    def deploy(self, dags: list[Dag]) -> None:
        for dag in dags:
            state = self.dags.setdefault(dag.dag_id, DagState(dag, self.release))
            state.dag = dag
            self.board.register(state, self.now)
        self._settle(self.dags[dag.dag_id] for dag in dags)

    def set_paused(self, dag_id: str, paused: bool) -> None:
        state = self.state(dag_id)
        state.paused = (state.paused or "by hand") if paused else None
        self._settle([state])

    def set_up(self, is_up: bool) -> None:
        self.is_up = is_up
        # Runs whose time is up end first, so that the first pass sees their updates.
        for state in self.dags.values() if is_up else ():
            self._outrun_pausing(state)
            self._end_runs(state)
        self._announce()
        self._settle(self.dags.values())

    def runs_take(
        self, dag_id: str, duration: timedelta, outcome: Literal["success", "failed"] = "success"
    ) -> None:
        self.state(dag_id).work = Work(duration, outcome)

    def trigger(self, dag_id: str, logical_date: datetime | None = None) -> None:
        state = self.state(dag_id)
        self._store(state, requests.trigger(state, logical_date, self.now))
        self._settle([state])

    def clear(self, dag_id: str, logical_date: datetime) -> None:
        state = self.state(dag_id)
        requests.clear(state, logical_date, self.now)
        self._settle([state])

    def backfill(self, dag_id: str, first: datetime, last: datetime) -> None:
        state = self.state(dag_id)
        for run in requests.backfill(state, first, last, self.now):
            self._store(state, run)
        self._settle([state])

    def update_asset(self, uri: str) -> None:
        asset = next((asset for asset in self.board.history if asset.uri == uri), None)
        if not asset:
            raise Refused(f"no deployed DAG names the asset {uri!r}")
        self._settle(self.board.announce(Update(self.now, asset, None)))

    def run_until(self, until: datetime) -> None:
        """Move the clock to `until`, and do all that is due up to and at that instant."""
        if until < self.now:
            raise DagclockError(f"the clock is at {spell(self.now)} and cannot go back")
        self._heading_for = until
        wakes = self._wakes
        while wakes and wakes[0][0] <= until and not self._has_stopped():
            self.now, woken = wakes[0][0], []
            while wakes and wakes[0][0] == self.now:
                state = heappop(wakes)[2]
                if state.wake == self.now:
                    state.wake = None
                    woken.append(state)
            self._settle(woken, on_time=True)
        self.now = until

    def backlog(self, dag_id: str) -> int:
        """How many scheduled runs are due now, and will be made once nothing holds the DAG back."""
        state = self.state(dag_id)
        first = plan(state, self.now).run
        if not first or first.run_after > self.now:
            return 0
        return (
            count_due(parsed_at(state.dag, self.now), first, self.now) if state.dag.catchup else 1
        )

    def _outrun_pausing(self, state: DagState) -> None:
        """A pass makes a run before it marks any as failed, and that run breaks the streak."""
        is_failing = any(e.at <= self.now and e.work.state == "failed" for e in state.working)
        if is_failing and state.dag.max_consecutive_failed_dag_runs:
            state.dag = parsed_at(state.dag, self.now)
            if run := self._new_run(state, plan(state, self.now)):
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
        return dict.fromkeys(state for update in updates for state in self.board.announce(update))

    def _attend(self, state: DagState, on_time: bool) -> None:
        """Repeat Airflow's pass over one DAG until it has nothing more to do."""
        if state.dag.reparse:
            state.dag = state.dag.reparse(self.now - MOMENT if on_time else self.now)
        planned = self._plan_on_time(state) if on_time else plan(state, self.now)
        while self.is_up and not self._has_stopped():
            self._end_runs(state)
            run = self._new_run(state, planned)
            if run:
                self._store(state, run)
                planned = plan(state, self.now)
            if not self._start_runs(state) and not run:
                break
        self._leave(state, planned)

    def _plan_on_time(self, state: DagState) -> Plan:
        # Airflow has a race between the parser and the scheduler here. Take the lucky order: the
        # plan that falls due now stands, if the last parse before now still gave it.
        awaited = state.decisions[-1]
        info = awaited.plan.run
        if info and info.run_after == self.now and not awaited.blocker:
            if info.logical_date in state.by_logical_date:
                return plan(state, self.now)
            if plan(state, self.now - MOMENT).run == info:
                return Plan(info)
            state.notes.append(Note(self.now, "plan-lost"))
            state.times_put_off += 1
            guards.check_not_put_off(state)
        return plan(state, self.now)

    def _blocker(self, state: DagState) -> Blocker | None:
        if not self.is_up:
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
            return self.board.make_run(state, self.now)
        if planned.run and planned.run.run_after <= self.now:
            run = requests.timetabled_run(state, planned.run, "scheduled", self.now)
            guards.check_takes_time(state, run)
            return run
        return None

    def _store(self, state: DagState, run: Run) -> None:
        state.add(run)
        self.runs.append(run)
        if len(self.runs) > self._next_estimate and not self._max_runs:
            self._next_estimate = min(2 * self._next_estimate, MAX_RUNS)
            states = self.dags.values() if self.is_up else ()
            coming = sum(guards.fewest_runs(s, self.now, self._heading_for) for s in states)
            guards.check_run_count(len(self.runs) + coming)

    def _hold(self, state: DagState, lane: Lane) -> Hold | None:
        """What keeps the first run of a queue from starting."""
        if not self.is_up:
            return "scheduler-down"
        if state.paused:
            return "queued-paused"
        if self.release.future_runs_stay_queued and lane.queue[0].at > self.now:
            return "queued-future"
        limit = state.dag.max_active_runs if lane is state.own_lane else BACKFILL_RUNS_AT_ONCE
        return "queued-at-limit" if lane.running >= limit else None

    def _start_runs(self, state: DagState) -> bool:
        now, started = self.now, False
        for lane in (state.own_lane, state.backfill_lane):
            while lane.queue and not self._hold(state, lane):
                run, started = heappop(lane.queue).run, True
                run.state, run.started_at = "running", now
                lane.running += 1
                # No task starts before its run's logical date.
                date = max(now, run.logical_date or now)
                state.push(state.awaiting_date, date, run, state.work)
        while state.awaiting_date and state.awaiting_date[0].at <= now and not state.paused:
            entry, started = heappop(state.awaiting_date), True
            run = entry.run
            # It gains the tasks that an edit has since given its date.
            run.has_tasks = run.has_tasks or bool(state.tasks_for(run))
            state.begin_work(run, entry.work if run.has_tasks else Work(), now)
        return started

    def _end_runs(self, state: DagState) -> None:
        while state.working and state.working[0].at <= self.now:
            _, _, run, work, outlets = heappop(state.working)
            run.state, run.ended_at = work.state, self.now
            state.lane_of(run).running -= 1
            for asset in outlets:
                self._update(asset, state, run, work)
            if run.state == "failed" and state.has_failed_too_often():
                state.paused = state.paused or "failures"
        if state.backfill_is_open and not state.backfill_lane.active:
            state.backfill_is_open = False

    def _update(self, asset: Asset, state: DagState, run: Run, work: Work) -> None:
        if run.state == "failed":
            self.board.withhold(asset, run, self.now)
            return
        hops = state.hops + 1 if run.run_type == "asset_triggered" and not work.duration else 0
        guards.check_no_cycle(asset, hops, len(self.dags))
        self._unannounced.append(Update(self.now, asset, run, hops))

    def _leave(self, state: DagState, planned: Plan) -> None:
        """Write down where the DAG stands, and set the clock to come back to it."""
        now, blocker = self.now, self._blocker(state)
        lane = state.own_lane if state.own_lane.queue else state.backfill_lane
        hold = self._hold(state, lane) if lane.queue else None
        held = hold and (hold, lane.queue[0].run)
        facts = state.dag, state.last, planned, blocker, state.paused, held, tuple(state.updated)
        state.record(Decision(now, *facts))
        heaps = state.working, state.awaiting_date, state.own_lane.queue
        times = [heap[0].at for heap in heaps if heap and heap[0].at > now]
        if not blocker and (look := next_look(state, planned, now)) and look > now:
            times.append(look)
        wake = min(times) if times and self.is_up else None
        if wake and wake != state.wake:
            heappush(self._wakes, (wake, next(self._order), state))
        state.wake = wake

    def _has_stopped(self) -> bool:
        return self._max_runs is not None and len(self.runs) >= self._max_runs
