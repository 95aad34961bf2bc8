"""Leaps over the routine runs of a DAG, on the way to a distant instant."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from dagclock.errors import TimetableError
from dagclock.model.dag import producers_among, with_producers
from dagclock.model.task import DEFAULT_POOL
from dagclock.model.timetable import DagRunInfo
from dagclock.scheduler.state import DagState

# This many runs must go by as routine before a leap, and as many are made after it.
RUN_UP = 12
# Fewer runs than this are simply made.
SHORTEST_LEAP = 100


class Leap(NamedTuple):
    """Between these instants, the DAG is taken to have made its runs as it did before."""

    dag_id: str
    start: datetime
    end: datetime


class FastForward:
    """One journey to `goal`, on which nobody steps in."""

    def __init__(self, states: Collection[DagState], goal: datetime) -> None:
        self.goal = goal
        self.leaps: list[Leap] = []
        self._needed_in_full = _needed_in_full(states)
        self._rests = Counter[str]()

    def leap(self, state: DagState, planned: DagRunInfo, now: datetime) -> bool:
        """Call when a DAG has no task left to run. True if it has moved the DAG's schedule on."""
        dag_id = state.dag.dag_id
        self._rests[dag_id] += 1
        rounds, spare = divmod(self._rests[dag_id], RUN_UP)
        # A try costs more than a run, so wait twice as long after each that fails.
        if spare or rounds.bit_count() != 1 or dag_id in self._needed_in_full:
            return False
        if now >= self.goal or not _is_routine(state, planned, now):
            return False
        try:
            landing = self._landing(state, planned)
        except (TimetableError, OverflowError):
            return False
        if not landing:
            return False
        state.leapt_to = landing.run_after
        # One that has never run is being put off by a start_date that follows the clock.
        if state.last:
            state.go_on_from(landing)
        self._rests[dag_id] = 0
        self.leaps.append(Leap(dag_id, now, landing.run_after))
        return True

    def _landing(self, state: DagState, planned: DagRunInfo) -> DagRunInfo | None:
        """A run shortly before the goal, or before a clock change at which catchup gets stuck."""
        timetable, restriction = state.dag.timetable, state.dag.restriction
        if not timetable.ticks:
            return None
        whole = timetable.skip(planned, restriction, self.goal)
        if not whole.last or whole.runs < SHORTEST_LEAP:
            return None
        until = max(ticks.run_up(whole.last.run_after, RUN_UP) for ticks in timetable.ticks)
        return timetable.skip(planned, restriction, until).last


def _is_routine(state: DagState, planned: DagRunInfo, now: datetime) -> bool:
    """Whether its last runs succeeded one at a time, and those to come will too."""
    recent = [row for row in state.rows[-RUN_UP:] if row.ended_at]
    if planned.run_after <= now:
        return bool(recent) and all(
            row.state == "success" and row.ended_at == row.run.created_at for row in recent
        )
    return all(row.state == "success" for row in recent) and all(
        before.ended_at and before.ended_at <= after.run.created_at == after.run.run_after
        for before, after in pairwise(recent)
    )


def _needed_in_full(states: Collection[DagState]) -> set[str]:
    """The DAGs whose every run may bear on another DAG, or hang on one."""
    producers_of = producers_among(state.dag for state in states)
    needed: set[str] = set()
    users = defaultdict[tuple[str, str], set[str]](set)
    for state in states:
        dag, condition = state.dag, state.dag.condition
        is_slow = state.work.duration or state.work.state != "success" or state.task_work
        # An "and", a partition or a slow consumer remembers past updates.
        remembers = is_slow or dag.partitioning or (condition and condition.needs_several)
        if condition and (remembers or dag.needs_assets_and_time) and dag.dag_id not in needed:
            needed.update(feeder.dag_id for feeder in with_producers(dag, producers_of))
        users["DAG", dag.dag_id].add(dag.dag_id)
        for task in dag.tasks:
            if task.other_dag_id:
                users["DAG", task.other_dag_id].add(dag.dag_id)
            if task.pool != DEFAULT_POOL:
                users["pool", task.pool].add(dag.dag_id)
    return needed.union(*(dag_ids for dag_ids in users.values() if len(dag_ids) > 1))
