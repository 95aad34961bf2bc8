"""Takes a scheduler to a distant instant without making the thousands of routine runs between."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

from dagclock.diagnosis.cron_crossing import stalls
from dagclock.diagnosis.simulation import producers_among, starting_at, upstream
from dagclock.errors import TimetableError
from dagclock.model.instants import offset_changes
from dagclock.scheduler import Scheduler
from dagclock.scheduler.state import DagState, Work
from dagclock.timetables import Cron, Delta, Ticks

# Up to this many runs are simply made. A DAG that reads the clock is parsed again for each.
MOST_MADE, MOST_MADE_IF_MOVING = 1_000, 100
# A leap lands this many runs, and at least this long, before what is to be seen.
RUN_UP, MARGIN = 10, timedelta(hours=2)
# No leap goes over a clock change that stops the schedule. The first may be too near to do so.
MOST_STALLS = 2


class Leap(NamedTuple):
    """Between these instants, the DAG is taken to have made its runs on time."""

    dag_id: str
    start: datetime
    end: datetime


def travel(scheduler: Scheduler, to: datetime) -> list[Leap]:
    """Like `scheduler.run_until(to)`. Returns the leaps that it took."""
    needed = _needed_in_full(scheduler)
    takeoffs = [
        (takeoff, goal, dag_id)
        for dag_id, state in scheduler.dags.items()
        if dag_id not in needed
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


def _needed_in_full(scheduler: Scheduler) -> set[str]:
    """The DAGs that feed an "and" or a slow consumer, whose state hangs on every past update."""
    dags = [state.dag for state in scheduler.dags.values()]
    return {
        feeder.dag_id
        for state in scheduler.dags.values()
        if (condition := state.dag.condition)
        if state.work != Work() or not all(condition.met_by([each]) for each in condition.assets)
        for feeder in upstream(state.dag, partial(producers_among, dags))
    }


def _stages(state: DagState, now: datetime, to: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Each instant from which to leap, with the instant that must be seen next."""
    to = min(to, state.dag.restriction.latest or to)
    for stall in islice(stalls(state.dag, state.release, now, to), MOST_STALLS):
        yield now, min(stall.change.at, to)
        if (now := stall.last) >= to:
            return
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
    except (TimetableError, OverflowError):
        return None
    busiest = max(recent, key=len)
    if len(busiest) < most or any(a - b <= duration for a, b in pairwise(busiest)):
        return None
    landing = busiest[RUN_UP]
    ticks = all_ticks[recent.index(busiest)]
    # A clock change disturbs a cron's next ticks, so land before it and not among them.
    if isinstance(ticks, Cron):
        for change in offset_changes(ticks.timezone, busiest[2 * RUN_UP] - MARGIN, goal + MARGIN):
            landing = min(landing, ticks.before(ticks.before(change - MARGIN)))
    covered = planned.run_after - planned.logical_date
    return landing if landing - covered > planned.run_after else None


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
        # Going back from a tick that a clock change has moved leads to that tick again.
        earlier = ticks.before(tick)
        tick = earlier if earlier < tick else ticks.before(tick - MARGIN)
    return found
