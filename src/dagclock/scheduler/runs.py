"""Makes, starts and ends runs: Airflow's pass over each DAG for which something has changed."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from heapq import heappop

from dagclock.model.assets import Asset
from dagclock.model.instants import MOMENT, earliest
from dagclock.model.release import Release
from dagclock.model.run import Run, RunFailure
from dagclock.model.task import Task
from dagclock.scheduler import guards, requests
from dagclock.scheduler.clock import Clock
from dagclock.scheduler.decisions import Blocker, Decision, Hold, Note, Plan
from dagclock.scheduler.leaps import FastForward
from dagclock.scheduler.planning import next_look, plan
from dagclock.scheduler.rows import NO_GRAPH, Chain, RunRow
from dagclock.scheduler.state import DagState, RunQueue
from dagclock.scheduler.updates import Update, UpdateBoard

BACKFILL_RUNS_AT_ONCE = 10
BUILT_IN_LIMIT = 16
UNCHAINED = Chain()


class RunMaker:
    def __init__(self, release: Release, clock: Clock) -> None:
        self.release, self._clock = release, clock
        self.states: dict[str, DagState] = {}
        self.rows: list[RunRow] = []  # In order of creation.
        self.board = UpdateBoard()
        self.is_up = True
        self.fast_forward: FastForward | None = None
        self.to_attend: dict[DagState, None] = {}
        self._plans: dict[DagState, Plan] = {}  # Of the DAGs that were noticed at this instant.
        self._unannounced: list[tuple[Update, Chain]] = []

    @property
    def now(self) -> datetime:
        return self._clock.now

    def notice(self, state: DagState, *, on_time: bool = False) -> None:
        """Have the next pass look at a DAG. It is `on_time` if its own alarm woke it."""
        self.to_attend[state] = None
        if state in self._plans:
            return
        now = self._clock.now
        state.dag = state.dag.parsed_at(now - MOMENT if on_time else now)
        self._plans[state] = self._plan_on_time(state) if on_time else self._plan_now(state)

    def attend(self) -> Iterable[RunRow]:
        """One pass: at most one new run for each DAG. Returns the runs that it made or started."""
        states, self.to_attend, changed = self.to_attend, {}, dict[RunRow, None]()
        for state in states:
            if self.fast_forward:
                self._leap(state)
            if run := self._new_run(state):
                is_chained = run.run_type == "asset_triggered"
                changed[self.store(state, run, state.chain if is_chained else UNCHAINED)] = None
            for row in self._start_runs(state):
                changed[row] = None
            if not self._may_have_more(state):
                self.to_attend.pop(state, None)
            if state.is_draining and not state.active_runs:
                state.pause("drained")
        return changed

    def store(self, state: DagState, run: Run, chain: Chain = UNCHAINED) -> RunRow:
        row = RunRow(run, state.dag.graph, chain)
        state.add(row)
        self.rows.append(row)
        self._plans.pop(state, None)
        self.notice(state)
        return row

    def adopt(self, state: DagState, runs: Iterable[Run]) -> None:
        for run in runs:
            row = RunRow(replace(run, number=len(state.rows)), NO_GRAPH, UNCHAINED)
            row.state, row.started_at, row.ended_at = run.state, run.started_at, run.ended_at
            state.add(row)
            self.rows.append(row)
        if state.has_failed_too_often(self._clock.now):
            state.pause("failures")

    def end(self, row: RunRow, failed_by: RunFailure | None) -> None:
        state = self.states[row.run.dag_id]
        row.state = "failed" if failed_by else "success"
        row.failed_by, row.ended_at = failed_by, self._clock.now
        del state.lane_of(row.run).running[row]
        # A run that times out or deadlocks counts in a streak, but does not set off the count.
        if failed_by == "tasks" and state.has_failed_too_often(self._clock.now):
            state.pause("failures")
        if self.fast_forward or self._waits_for_an_end(state):
            self.notice(state)

    def reopen(self, row: RunRow) -> None:
        """Call when some tasks of a run have been cleared."""
        state = self.states[row.run.dag_id]
        row.work = state.work
        if row.ended_at:
            row.state, row.failed_by, row.started_at, row.ended_at = "queued", None, None, None
            state.enqueue(row)
        self.notice(state)

    def update(self, task: Task, producer: RunRow) -> None:
        for asset in task.outlets:
            now, run = self._clock.now, producer.run
            chain = guards.lengthened(producer, now, len(self.states))
            update = Update(now, asset, run, run.partition_key)
            if task.is_plain and producer.started_at == now:
                self._unannounced.append((update, chain))
            else:
                self.announce(update, chain)

    def withhold(self, assets: Iterable[Asset], producer: RunRow, task_state: str) -> None:
        for asset in assets:
            note = Note(self._clock.now, "producer-failed", asset, producer.run)
            is_skipped = task_state == "skipped"
            self.board.withhold(note._replace(code="producer-skipped") if is_skipped else note)

    def announce(self, update: Update, chain: Chain = UNCHAINED) -> None:
        for state in self.board.announce(update):
            state.chain = chain
            self.notice(state)

    def announce_the_rest(self) -> bool:
        """Runs that take no time race with each other. Here their updates arrive together."""
        updates, self._unannounced = self._unannounced, []
        for update, chain in updates:
            self.announce(update, chain)
        return bool(updates)

    def leave(self) -> None:
        """Write down where each DAG that was noticed stands, and set its alarm."""
        now = self._clock.now
        for state, planned in self._plans.items():
            blocker = self._blocker(state)
            lane = state.own_lane if state.own_lane.queue else state.backfill_lane
            hold = self._hold(state, lane) if lane.queue else None
            held = hold and (hold, lane.queue[0].row.run)
            updated = tuple(state.updated)
            state.record(
                Decision(now, state.dag, state.last, planned, blocker, state.paused, held, updated)
            )
            look = None if blocker else next_look(state, planned, now)
            first_queued = state.own_lane.queue[0].at if state.own_lane.queue else None
            wake = earliest(_if_after(look, now), _if_after(first_queued, now))
            self._clock.set(state, wake if self.is_up else None)
            if not state.backfill_lane.active and self.is_up:
                state.backfill_is_open = False
        self._plans.clear()
        self.to_attend.clear()

    def clear_failed_backfill(self, state: DagState) -> None:
        """It bars the next one until the scheduler, and nothing else, finds it old enough."""
        if self.is_up and (until := state.backfills_barred_until) and until < self.now:
            state.backfills_barred_until = None

    def _waits_for_an_end(self, state: DagState) -> bool:
        """Whether the end of a run can change anything for its DAG. Mostly it cannot."""
        has_queue = state.own_lane.queue or state.backfill_lane.queue
        if has_queue or state.backfill_is_open or state.paused or state.is_draining:
            return True
        if state in self._plans:
            return self._may_have_more(state)
        last = state.decisions[-1]
        return bool(last.blocker or last.plan.taken or state.updated or state.dag.reparse)

    def _may_have_more(self, state: DagState) -> bool:
        planned = self._plans[state].run
        is_due = planned and planned.run_after <= self._clock.now
        return bool(is_due or state.updated or state.pending.ready)

    def _leap(self, state: DagState) -> None:
        planned, now = self._plans[state].run, self._clock.now
        is_busy = state.own_lane.queue or any(row.unfinished for row in state.running)
        if not (self.fast_forward and planned) or state.paused or is_busy:
            return
        if self.fast_forward.leap(state, planned, now):
            self._plans[state] = plan(state, now)

    def _plan_now(self, state: DagState) -> Plan:
        """Several things are often done at one instant, and few of them change the plan."""
        given = self._clock.now, len(state.rows), state.leapt_to, state.dag
        if not state.last_plan or state.last_plan[0] != given:
            state.last_plan = given, plan(state, self._clock.now)
        return state.last_plan[1]

    def _plan_on_time(self, state: DagState) -> Plan:
        # Airflow has a race between the parser and the scheduler here. Take the lucky order: the
        # plan that falls due now stands, if the last parse before now still gave it.
        awaited, now = state.decisions[-1], self._clock.now
        info = awaited.plan.run
        if info and info.run_after == now and not awaited.blocker:
            if state.holder_of(info):
                return plan(state, now)
            is_sure = state.dag.timetable.keeps_its_word and not state.dag.reparse
            if (is_sure and not awaited.plan.taken) or plan(state, now - MOMENT).run == info:
                return Plan(info)
            state.notes.append(Note(now, "plan-lost"))
            state.times_put_off += 1
            guards.check_not_put_off(state)
        return plan(state, now)

    def _blocker(self, state: DagState) -> Blocker | None:
        if not self.is_up:
            return "scheduler-down"
        if state.paused:
            return "paused"
        dag = state.dag
        if state.is_draining:
            return "draining"
        if state.own_lane.active >= dag.max_active_runs:
            return "max-active-runs"
        return "awaits-assets" if dag.needs_assets_and_time and not _is_met(state) else None

    def _new_run(self, state: DagState) -> Run | None:
        dag, planned, now = state.dag, self._plans[state].run, self._clock.now
        blocker = self._blocker(state)
        # A partition's run is made whatever max_active_runs says, and then waits in the queue.
        if state.pending.ready and blocker in (None, "max-active-runs"):
            return self.board.make_run(state, now)
        if blocker:
            return None
        # Only here do the runs of a backfill count towards max_active_runs, and only for the
        # first of the runs that queued events make together.
        has_room = state.active_runs < dag.max_active_runs or _is_taking_events(state, now)
        if has_room and not dag.needs_assets_and_time and _is_met(state):
            return self.board.make_run(state, now)
        if not planned or planned.run_after > now:
            return None
        guards.check_takes_time(state)
        run = requests.timetabled_run(state, planned, "scheduled", now)
        return replace(run, updates=self.board.use_up(state)) if dag.needs_assets_and_time else run

    def _hold(self, state: DagState, lane: RunQueue, *, is_starting: bool = False) -> Hold | None:
        """What keeps the first run of a queue from starting."""
        if not self.is_up:
            return "scheduler-down"
        if state.paused:
            return "queued-paused"
        if lane.queue[0].at > self._clock.now:
            return "queued-future"
        limit = state.dag.max_active_runs if lane is state.own_lane else BACKFILL_RUNS_AT_ONCE
        if lane is state.own_lane and self._has_two_limits(state):
            limit = BUILT_IN_LIMIT if is_starting else min(limit, BUILT_IN_LIMIT)
        return "queued-at-limit" if len(lane.running) >= limit else None

    def _has_two_limits(self, state: DagState) -> bool:
        return self.release.starts_runs_past_the_setting and state.dag.limit_is_from_setting

    def _start_runs(self, state: DagState) -> list[RunRow]:
        started = []
        for lane in (state.own_lane, state.backfill_lane):
            is_starting = False
            while lane.queue and not self._hold(state, lane, is_starting=is_starting):
                row, is_starting = heappop(lane.queue).row, True
                row.state, row.started_at = "running", self._clock.now
                row.work, row.has_begun = state.work, False
                lane.running[row] = None
                started.append(row)
        return started


def _is_taking_events(state: DagState, now: datetime) -> bool:
    latest = state.rows[-1].run if state.rows else None
    return bool(latest and latest.run_type == "asset_triggered" and latest.created_at == now)


def _if_after(at: datetime | None, now: datetime) -> datetime | None:
    return at if at and at > now else None


def _is_met(state: DagState) -> bool:
    condition = state.dag.condition
    return bool(state.updated and condition and condition.met_by(state.updated))
