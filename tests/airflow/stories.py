"""Random scenarios that mix every kind of event. One seed always gives the same story.

Events fall on odd seconds, away from ticks and from each other, since at one instant real Airflow
has races and the simulator promises nothing.
"""

from datetime import UTC, datetime, timedelta
from random import Random

from dagclock import Airflow
from dagclock.instants import offset_changes, zone
from dagclock.recording import recording
from tests.airflow.strategies import ZONES

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# By the time from one run to the next, roughly.
SCHEDULES = {
    HOUR / 2: ("*/30 * * * *", "15,45 * * * *", "*/25 * * * *", "0,30 0-5,22,23 * * *"),
    HOUR: ("@hourly", "30 * * * *", "0 * * * 1-5", "0 0-4,21-23 * * *", "0 */2 * * *"),
    6 * HOUR: ("0 */6 * * *", "30 1,2,14 * * *", "0 2,3,9,17 * * *", "0 */5 * * *"),
    DAY: ("@daily", "0 2 * * *", "30 2 * * *", "30 1 * * *", "30 23 * * *", "0 6 * * 1-5"),
    7 * DAY: ("@weekly", "30 2 * * sun", "0 9 1,15 * 5", "0 13 * * 5#2,1#4"),
    30 * DAY: ("@monthly", "0 0 L * *", "0 8 31 * *"),
}
# Each costs a process of its own.
CONFIGS = (
    {"catchup_by_default": True, "create_cron_data_intervals": True, "max_active_runs_per_dag": 2},
    {
        "catchup_by_default": False,
        "create_cron_data_intervals": False,
        "dags_are_paused_at_creation": False,
        "default_timezone": "America/New_York",
    },
)
URIS = ("s3://shop/a", "s3://shop/b", "s3://shop/c")
CONDITIONS = ("[a]", "[a, b]", "a | b", "a & (b | c)", "(a & b) | c")
IMPORTS = {
    2: """
from airflow import DAG, Dataset as Asset
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.timetables.datasets import DatasetOrTimeSchedule
""",
    3: """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset
from airflow.timetables.assets import AssetOrTimeSchedule
from airflow.timetables.trigger import MultipleCronTriggerTimetable
""",
}
PREAMBLE = f"""
from datetime import datetime, timedelta
import pendulum
from dateutil.relativedelta import relativedelta
from airflow.timetables.events import EventsTimetable
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable, DeltaTriggerTimetable
a, b, c = {", ".join(f"Asset({uri!r})" for uri in URIS)}
"""


def random_simulation(major: int, seed: int, configs: tuple[dict, ...] = CONFIGS) -> dict:
    with recording() as simulations:
        Story(major, Random(f"{major} {seed}"), configs).tell()
    return simulations[0].as_json()


class Story:
    def __init__(self, major: int, random: Random, configs: tuple[dict, ...]) -> None:
        self.major, self.random = major, random
        self.period = self.pick(*SCHEDULES, HOUR, DAY, DAY)
        self.zone = self.pick("UTC", "America/New_York", random.choice(ZONES))
        year = datetime(random.randint(2024, 2028), 1, 1, tzinfo=UTC)
        changes = offset_changes(zone(self.zone), year, year + 364 * DAY)
        self.landmark = self.pick(*changes, *changes, year + random.randrange(365) * DAY)
        start = self.landmark - random.randint(1, 5) * self.period
        self.airflow = Airflow(
            major, start + timedelta(seconds=67), config=self.pick({}, {}, {}, *configs)
        )
        self.dag_ids = self.pick(
            ["job"], ["job"], ["job", "consumer"], ["job", "other", "consumer"]
        )

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def tell(self) -> None:
        airflow = self.airflow
        for dag_id in self.dag_ids:
            airflow.deploy(self.source(dag_id))
            if self.needs_time(dag_id) or self.chance(0.4):
                self.runs_take(dag_id)
        for dag_id in self.dag_ids:
            self.wait(0.1)
            if self.chance(0.9):
                airflow.unpause(dag_id)
        actions = [
            self.switch,
            self.trigger,
            self.clear,
            self.runs_take,
            self.redeploy,
            self.outage,
        ]
        actions += [self.backfill] * (self.major == 3)
        actions = self.random.sample(actions, self.random.randint(1, 4))
        actions += [self.asset_event] * ("consumer" in self.dag_ids)
        for _ in range(self.random.randint(1, 8)):
            self.wait(self.pick(0.2, 1, 2.5))
            self.pick(*actions)(self.pick(*self.dag_ids))
        self.wait(4)

    def wait(self, periods: float) -> None:
        self.airflow.run_until(self.airflow.now + self.odd_time(periods))

    def odd_time(self, periods: float) -> timedelta:
        """Up to this many periods. The even seconds keep the clock's own seconds odd."""
        return 2 * timedelta(
            seconds=self.random.randint(1, int(periods * self.period.total_seconds() / 2))
        )

    def round_date(self, first: int, last: int) -> datetime:
        """Some periods from now, and most often on a tick."""
        at = self.airflow.now + self.random.randint(first, last) * self.period
        ticks = self.airflow.dag("job").timetable.ticks if self.airflow.events else ()
        if ticks and hasattr(ticks[0], "expression") and self.chance(0.7):
            return ticks[0].after(at)
        local = at.astimezone(zone(self.zone)).replace(minute=0, second=0)
        return (local.replace(hour=0) if self.period >= DAY else local).astimezone(UTC)

    # Events

    def switch(self, dag_id: str) -> None:
        (self.airflow.unpause if self.airflow.is_paused(dag_id) else self.airflow.pause)(dag_id)

    def outage(self, _dag_id: str) -> None:
        airflow = self.airflow
        (airflow.scheduler_down if airflow.scheduler.is_up else airflow.scheduler_up)()

    def trigger(self, dag_id: str) -> None:
        self.airflow.trigger(
            dag_id, self.pick(None, self.round_date(-6, 0), self.round_date(-1, 2))
        )

    def clear(self, dag_id: str) -> None:
        dates = [run.logical_date for run in self.airflow.runs if run.dag_id == dag_id]
        self.airflow.clear(dag_id, self.pick(*filter(None, dates[-4:]), self.round_date(-3, 0)))

    def backfill(self, dag_id: str) -> None:
        first = self.round_date(-self.pick(3, 3, 14), -1)
        self.airflow.backfill(dag_id, first, self.round_date(-3, 1))

    def asset_event(self, _dag_id: str) -> None:
        self.airflow.asset_event(self.pick(*URIS))

    def runs_take(self, dag_id: str) -> None:
        duration = self.odd_time(self.pick(0.3, 1.5, 3.5)) + timedelta(
            milliseconds=self.random.randint(1, 999)
        )
        self.airflow.runs_take(dag_id, duration, state=self.pick("success", "success", "failed"))

    def redeploy(self, dag_id: str) -> None:
        self.airflow.deploy(self.source(dag_id, again=True))

    def needs_time(self, dag_id: str) -> bool:
        """Runs of these would all happen at one instant if they took no time."""
        dag = self.airflow.dag(dag_id)
        return bool(dag.outlets) or dag.timetable.name == "ContinuousTimetable"

    # DAG files

    def source(self, dag_id: str, again: bool = False) -> str:
        schedule = self.asset_schedule() if dag_id == "consumer" else self.schedule(again)
        arguments = {"schedule": schedule}
        if self.major == 2 or self.chance(0.85):
            arguments["start_date"] = self.date(self.pick(-6, -3, -3), self.pick(-1, -1, 2))
        if self.chance(0.2):
            arguments["end_date"] = self.date(3, 6)
        if "start_date" not in arguments or self.chance(0.75):
            arguments["catchup"] = "start_date" in arguments and self.chance(0.5)
        if schedule == "'@continuous'":
            arguments["max_active_runs"] = 1
        elif self.chance(0.4):
            arguments["max_active_runs"] = self.pick(1, 1, 2, 3)
        if self.chance(0.25):
            arguments["max_consecutive_failed_dag_runs"] = self.pick(1, 2, 3)
        outlets = {"job": "a", "other": "b, c"}.get(dag_id, "") * ("consumer" in self.dag_ids)
        task = self.pick("EmptyOperator(", "BashOperator(bash_command='true', ")
        listed = "".join(f", {name}={value}" for name, value in arguments.items())
        return (
            f"{IMPORTS[self.major]}{PREAMBLE}\nwith DAG({dag_id!r}{listed}):\n"
            f"    {task}task_id='work', outlets=[{outlets}])\n"
        )

    def date(self, first: int, last: int) -> str:
        local = self.round_date(first, last).astimezone(zone(self.zone))
        numbers = ", ".join(map(str, local.timetuple()[:5]))
        naive = self.zone == "UTC" and self.chance(0.5)
        return (
            f"datetime({numbers})" if naive else f"pendulum.datetime({numbers}, tz={self.zone!r})"
        )

    def cron(self) -> str:
        return repr(self.pick(*SCHEDULES[self.period]))

    def delta(self) -> str:
        if self.period == 30 * DAY:
            return "relativedelta(months=1)"
        return f"timedelta(minutes={int(self.pick(1, 1, 0.7, 1.5) * self.period / HOUR * 60)})"

    def timetable(self) -> str:
        zoned = f"timezone={self.zone!r}"
        interval = self.pick("", "", f", interval={self.delta()}")
        options = [
            f"CronDataIntervalTimetable({self.cron()}, {zoned})",
            f"CronTriggerTimetable({self.cron()}, {zoned}{interval})",
            f"DeltaDataIntervalTimetable({self.delta()})",
            f"DeltaTriggerTimetable({self.delta()}{interval})",
            f"EventsTimetable([{', '.join(self.zoned_date() for _ in range(5))}], "
            f"restrict_to_events={self.chance(0.5)})",
        ]
        if self.major == 3:
            soon = self.pick(
                True, False, self.delta().replace("relativedelta(months", "timedelta(days")
            )
            options += [
                f"CronTriggerTimetable({self.cron()}, {zoned}, run_immediately={soon})",
                f"MultipleCronTriggerTimetable({self.cron()}, {self.cron()}, {zoned}{interval})",
            ]
        return self.pick(*options[:2], *options)

    def zoned_date(self) -> str:
        return f"pendulum.datetime({', '.join(map(str, self.round_date(-3, 8).timetuple()[:5]))})"

    def schedule(self, again: bool) -> str:
        # Runs that take no time would never stop, so this one must begin paused.
        waits = not again and self.airflow.version.settings.dags_are_paused_at_creation
        special = self.pick("None", "'@once'", "'@continuous'" if waits else "'@once'")
        return self.pick(*[self.cron(), self.timetable()] * 3, self.delta(), self.delta(), special)

    def asset_schedule(self) -> str:
        condition = self.pick(*CONDITIONS)
        if self.chance(0.7):
            return condition
        kind = "Dataset" if self.major == 2 else "Asset"
        return f"{kind}OrTimeSchedule(timetable={self.timetable()}, {kind.lower()}s={condition})"
