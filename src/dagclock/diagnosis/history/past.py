"""One DAG's listed runs as the simulator has them, and as they stood at an earlier instant."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from dagclock.diagnosis.history.listing import ListedRun
from dagclock.errors import TimetableError
from dagclock.model.instants import MOMENT
from dagclock.model.run import Run
from dagclock.timetables import DagRunInfo, DataInterval, Timetable

# A real scheduler starts a run this soon after it is due, if nothing is in the way.
AT_ONCE = timedelta(seconds=10)
TIMETABLED = ("scheduled", "backfill")


class Past:
    """A list does not say when a run was made, so that is taken to be when it was last queued."""

    def __init__(
        self, listed: Iterable[ListedRun], timetable: Timetable, is_one_page: bool
    ) -> None:
        self._timetable, self.is_one_page = timetable, is_one_page
        runs = [_as_run(each, timetable) for each in listed]
        # The list was saved no earlier than this. A queued run may be dated ahead.
        self.latest = max(filter(None, (r.ended_at or r.started_at for r in runs)), default=None)
        self.cleared: set[str] = set()  # By id. When they first ran is no longer in the list.
        # Scheduled runs are made in order, so one that seems younger than a later one was cleared.
        runs.sort(key=lambda run: run.run_after, reverse=True)
        made_by = None
        for place, run in enumerate(runs):
            if run.run_type != "scheduled":
                continue
            if made_by and (run.created_at > made_by + AT_ONCE or run.state == "queued"):
                self.cleared.add(run.run_id)
                runs[place] = replace(run, created_at=min(run.run_after, made_by))
            elif run.started_at:
                made_by = run.created_at
        runs.sort(key=lambda run: (run.created_at, run.run_after))
        self.runs = [replace(run, number=number) for number, run in enumerate(runs)]

    def covers(self, at: datetime) -> bool:
        dates = [run.run_after for run in self.runs]
        return min(dates, default=at) <= at <= max(dates, default=at - MOMENT)

    def as_of(self, run: Run, at: datetime) -> Run:
        """A run that had been made by `at`, in the state that it had then."""
        run = replace(run, created_at=min(run.created_at, at - MOMENT))
        if run.ended_at and run.ended_at <= at:
            return run
        if run.started_at and run.started_at <= at:
            return replace(run, state="running", ended_at=None)
        if run.run_id in self.cleared and at < (run.started_at or self.latest or at):
            return replace(run, state="success", started_at=None, ended_at=run.created_at)
        return replace(run, state="queued", started_at=None, ended_at=None)

    def on_schedule(self, run: Run) -> DagRunInfo | None:
        """What the timetable has for that run's date, if it has such a run at all."""
        info = self._timetable.run_dated(run.logical_date or run.run_after)
        is_other = info and run.run_type == "scheduled" and info.run_after != run.run_after
        return None if is_other else info


def _as_run(listed: ListedRun, timetable: Timetable) -> Run:
    date, due = listed.logical_date, listed.run_after or listed.logical_date
    start, end = listed.data_interval_start, listed.data_interval_end
    interval = DataInterval(start, end) if start and end else None
    if date and listed.run_type in TIMETABLED:
        # The command gives no interval, and Airflow 2 does not keep when a run was due.
        if not interval and (info := timetable.run_dated(date)):
            interval = info.data_interval
        interval = interval or DataInterval.exact(date)
        due = listed.run_after or interval.end
    elif date and not interval:
        with suppress(TimetableError):
            interval = timetable.manual_interval(date)
    assert due
    made = listed.queued_at or listed.start_date or due
    has_ended = listed.state in ("success", "failed")
    return Run(
        number=0,
        dag_id=listed.dag_id,
        run_id=listed.run_id,
        run_type=listed.run_type,
        logical_date=date,
        data_interval_start=interval.start if interval else None,
        data_interval_end=interval.end if interval else None,
        run_after=due,
        created_at=min(made, due) if made <= due + AT_ONCE else made,
        started_at=None if listed.state == "queued" else listed.start_date,
        ended_at=(listed.end_date or listed.start_date or made) if has_ended else None,
        state=listed.state,
        partition_key=listed.partition_key,
    )
