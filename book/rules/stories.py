"""The stories that rules share. Each is played on every release."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from dagclock import Airflow
from dagclock.book.rules import stories
from hypothesis import strategies as st

MONDAY = datetime(2025, 1, 6, tzinfo=UTC)
HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)


@dataclass(frozen=True)
class Cron:
    """A cron whose ticks, in UTC, are worked out without the simulator."""

    text: str
    hours: tuple[int, ...]
    minute: int = 0
    weekdays: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7)

    def ticks(self, first, last):
        """From `first` to `last`, both included."""
        days = (first + n * DAY for n in range((last - first).days + 2))
        ticks = (
            day.replace(hour=hour, minute=self.minute, second=0)
            for day in days
            if day.isoweekday() in self.weekdays
            for hour in self.hours
        )
        return [tick for tick in ticks if first <= tick <= last]

    def tick_before(self, instant):
        return self.ticks(instant - WEEK, instant - timedelta.resolution)[-1]

    def __str__(self):
        return repr(self.text)


CRONS = [
    Cron("@daily", (0,)),
    Cron("0 6 * * *", (6,)),
    Cron("30 9,17 * * *", (9, 17), minute=30),
    Cron("0 18 * * 1-5", (18,), weekdays=(1, 2, 3, 4, 5)),
    Cron("0 9 * * 1,4", (9,), weekdays=(1, 4)),
]
TIMETABLES = {
    "plain": "{cron}",
    "interval": "CronDataIntervalTimetable({cron}, timezone={zone!r})",
    "trigger": "CronTriggerTimetable({cron}, timezone={zone!r})",
}
# Some end on a tick, and some between two.
WAITS = [n * HOUR for n in (0, 1, 6, 18, 24, 31, 48, 77, 120)]


def dag_file(schedule, start=MONDAY, zone="UTC", **arguments):
    """The DAG "job". `schedule` is code. None leaves an argument out."""
    arguments["start_date"] = start
    given = "".join(
        f", {name}={_code(value, zone)}"
        for name, value in arguments.items()
        if value is not None
    )
    return f"""
import datetime
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.interval import CronDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

with DAG("job", schedule={schedule}{given}):
    BashOperator(task_id="work", bash_command="true")
"""


def _code(value, zone):
    if isinstance(value, datetime):
        parts = f"{value:%Y, %-m, %-d, %-H, %-M}"
        return f"pendulum.datetime({parts}, tz={zone!r})"
    return repr(value)


def schedule_of(cron, timetable, zone="UTC"):
    return TIMETABLES[timetable].format(cron=cron, zone=zone)


def wait(airflow, length):
    airflow.run_until(airflow.now + length)


def has_intervals(story):
    return "Interval" in story.airflow.dag("job").timetable.name


@stories(
    count=14,
    cron=CRONS,
    timetable=["plain", "plain", "interval", "trigger"],
    catchup=[None, False, True],
    start=[MONDAY + n * HOUR for n in (0, 6, 8, 42)],
    lasts=[None, None, 2 * DAY, 3 * DAY + 6 * HOUR],
    late=[0 * HOUR, 0 * HOUR, *WAITS],
    on_for=WAITS,
    paused_for=WAITS,
)
def one_pause(
    version, cron, timetable, catchup, start, lasts, late, on_for, paused_for
):
    """A new DAG is switched on, maybe late, and is later paused a while."""
    airflow = Airflow(version, now=MONDAY - HOUR)
    end = lasts and start + lasts
    schedule = schedule_of(cron, timetable)
    airflow.deploy(dag_file(schedule, start, catchup=catchup, end_date=end))
    wait(airflow, late)
    airflow.unpause("job")
    wait(airflow, on_for)
    airflow.pause("job")
    wait(airflow, paused_for)
    airflow.unpause("job")
    wait(airflow, 4 * DAY)
    return {"end": end}


ACTIONS = ["pause", "outage", "catchup on", "catchup off", "backfill"]


@stories(
    cron=CRONS,
    timetable=list(TIMETABLES),
    zone=["UTC", "Australia/Sydney", "America/New_York"],
    catchup=[False, True],
    actions=st.lists(
        st.tuples(st.sampled_from(ACTIONS), st.sampled_from([6, 31, 77])),
        min_size=1,
        max_size=4,
    ),
)
def mishaps(version, cron, timetable, zone, catchup, actions):
    """A live DAG meets pauses, outages, edits of catchup and backfills."""
    airflow = Airflow(version, now=MONDAY + 2 * DAY)
    schedule = schedule_of(cron, timetable, zone)
    source = dag_file(schedule, zone=zone, catchup=catchup)
    airflow.deploy(source, unpause=True)
    for action, hours in actions:
        if action == "pause":
            airflow.pause("job")
            wait(airflow, hours * HOUR)
            airflow.unpause("job")
        elif action == "outage":
            airflow.scheduler_down()
            wait(airflow, hours * HOUR)
            airflow.scheduler_up()
        elif action.startswith("catchup"):
            is_on = action == "catchup on"
            airflow.deploy(dag_file(schedule, zone=zone, catchup=is_on))
        elif airflow.release.major == 3:  # Airflow 2's is not simulated.
            airflow.backfill("job", airflow.now - hours * HOUR, airflow.now)
        wait(airflow, 7 * HOUR)


@stories(
    count=3,
    cron=CRONS[:3],
    timetable=list(TIMETABLES),
    limit=[1, 2, 3],
    late=[3 * DAY, 4 * DAY + 7 * HOUR],
    takes=[HOUR / 6, HOUR / 2],
)
def backlog(version, cron, timetable, limit, late, takes):
    """A DAG with catchup on is switched on late, and its runs take time."""
    airflow = Airflow(version, now=MONDAY + late)
    schedule = schedule_of(cron, timetable)
    airflow.deploy(dag_file(schedule, catchup=True, max_active_runs=limit))
    airflow.runs_take("job", takes)
    airflow.unpause("job")
    wait(airflow, 7 * HOUR)
    return {"start": MONDAY, "end": None}


@stories(count=2, start=[None, MONDAY], catchup=[None, False], late=WAITS)
def no_schedule(version, start, catchup, late):
    """A DAG with `schedule=None` is switched on, and left alone."""
    airflow = Airflow(version, now=MONDAY - HOUR + late)
    airflow.deploy(dag_file("None", start, catchup=catchup), unpause=True)
    wait(airflow, 60 * DAY)
