"""How Airflow's two cron timetables date the runs of the same cron."""

from datetime import datetime, tzinfo
from functools import lru_cache

from dagclock.diagnosis.simulation import advance, installed, plain_dag
from dagclock.errors import TimetableError
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import Cron, IntervalTimetable, Timetable, TriggerTimetable

RUNS_COMPARED = 3


@lru_cache(maxsize=1024)
def on_both_timetables(
    expression: str, zone: tzinfo, release: Release, now: datetime
) -> dict[str, list[Run]]:
    """By timetable class, the next runs of a DAG that has been running for a while."""
    cron = Cron(expression, zone, release)
    try:
        following = cron.after(now)
        previous = cron.before(following)
    except TimetableError:
        return {}
    starts = {
        TriggerTimetable(cron, release): following,
        IntervalTimetable(cron, release): previous,
    }
    runs = {table.name: _first_runs(table, start, release, now) for table, start in starts.items()}
    return runs if all(runs.values()) else {}


def _first_runs(
    timetable: Timetable, start: datetime, release: Release, now: datetime
) -> list[Run]:
    simulation = installed([plain_dag(timetable, start, catchup=True)], release, now)
    simulation.apply(SchedulerUp())
    advance(simulation, lambda: len(simulation.runs) >= RUNS_COMPARED)
    return list(simulation.runs)
