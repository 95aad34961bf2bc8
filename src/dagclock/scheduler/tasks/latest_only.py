"""Whether a `LatestOnlyOperator` lets the tasks after it run."""

from datetime import datetime

from dagclock.errors import TimetableError
from dagclock.model.run import Run
from dagclock.model.timetable import DataInterval, TimeRestriction
from dagclock.scheduler.state import DagState


def is_latest(run: Run, state: DagState, now: datetime) -> bool:
    """It does not look at other runs. It asks whether the next interval has closed yet."""
    if run.run_type == "manual":
        return True
    own = run.data_interval or DataInterval.exact(run.logical_date or run.run_after)
    from_provider = state.release.operators_come_from_provider
    restriction = TimeRestriction(own.end if from_provider else None, None, catchup=True)
    try:
        following = state.dag.timetable.next_run(own, restriction, now)
    except TimetableError:
        return True
    if not following:
        return True
    # Airflow 2 wants the present inside the next interval, which a trigger timetable leaves empty.
    opens = own.start if from_provider else following.data_interval.start
    return opens <= now < following.data_interval.end
