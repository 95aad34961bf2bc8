"""Takes a scheduler to a distant instant without making the thousands of routine runs between."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from dagclock.errors import TimetableError
from dagclock.explain.simulation import starting_at
from dagclock.instants import offset_changes
from dagclock.scheduler import Scheduler
from dagclock.scheduler.state import DagState
from dagclock.timetables import Cron, Delta, Ticks

# Up to this many runs are simply made. A DAG that reads the clock is parsed again for each.
MOST_MADE, MOST_MADE_IF_MOVING = 1_000, 100
# A leap lands this many runs, and at least this long, before what is to be seen.
RUN_UP, MARGIN = 10, timedelta(hours=2)
# A schedule can get stuck for good at a clock change, so the last ones are not leapt over.
CHANGES_WITHIN = timedelta(days=366)


class Leap(NamedTuple):
    """Between these instants, the DAG is taken to have made its runs on time."""

    dag_id: str
    start: datetime
    end: datetime


def travel(scheduler: Scheduler, to: datetime) -> list[Leap]:
    """Like `scheduler.run_until(to)`. Returns the leaps that it took."""
    takeoffs = [
        (takeoff, goal, dag_id)
        for dag_id, state in scheduler.dags.items()
        for takeoff, goal in _stages(state, scheduler.now, to)
    ]
    leaps = []
    for takeoff, goal, dag_id in sorted(takeoffs):
        scheduler.run_until(takeoff)
        state = scheduler.state(dag_id)
        if landing := _landing(state, goal):
            state.last = None
            scheduler.deploy([starting_at(state.dag, landing)])
            leaps.append(Leap(dag_id, takeoff, landing))
    scheduler.run_until(to)
    return leaps


def _stages(state: DagState, now: datetime, to: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Each instant from which to leap, with the instant that must be seen next."""
    to = min(to, state.dag.restriction.latest or to)
    for cron in state.dag.timetable.ticks[:1]:
        if not isinstance(cron, Cron):
            break
        for change in offset_changes(cron.timezone, max(now, to - CHANGES_WITHIN), to):
            with suppress(TimetableError):
                beyond = cron.after(cron.after(change + MARGIN) + MARGIN)
                if now < change and beyond < to:
                    yield now, change
                    now = beyond
    yield now, to


def _landing(state: DagState, goal: datetime) -> datetime | None:
    """A tick shortly before `goal`, if the DAG is running steadily and that is far off."""
    decision, (duration, outcome) = state.decisions[-1], state.work
    planned, all_ticks = decision.plan.run, state.dag.timetable.ticks
    if not (planned and all_ticks) or state.paused or decision.hold or outcome == "failed":
        return None
    if decision.blocker == "scheduler-down" or planned.run_after < decision.since:
        return None
    most = MOST_MADE_IF_MOVING if state.dag.reparse else MOST_MADE
    try:
        recent = [_ticks_before(t, planned.run_after, goal, most) for t in all_ticks]
    except TimetableError:
        return None
    busiest = max(recent, key=len)
    if len(busiest) < most or any(a - b <= duration for a, b in pairwise(busiest)):
        return None
    landing = busiest[RUN_UP]
    ticks = all_ticks[recent.index(busiest)]
    # Only a cron's ticks are disturbed by a clock change near the goal.
    if isinstance(ticks, Cron) and offset_changes(ticks.timezone, goal - MARGIN, goal + MARGIN):
        landing = min(landing, ticks.before(goal - 2 * MARGIN))
    return landing if landing > planned.run_after else None


def _ticks_before(ticks: Ticks, first: datetime, goal: datetime, most: int) -> list[datetime]:
    """The last ticks from `first` to `goal`, the latest first."""
    if not isinstance(ticks, Delta):
        tick = ticks.before(goal)
    elif isinstance(ticks.span, timedelta) or ticks.after(first) - first < timedelta(days=1):
        tick = goal - (goal - first) % max(ticks.after(first) - first, timedelta.resolution)
    else:
        return []  # Months are uneven, so only walking from the first finds their ticks.
    found: list[datetime] = []
    while tick > first and len(found) < most:
        found.append(tick)
        tick = ticks.before(tick)
    return found
