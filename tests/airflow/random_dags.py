"""Random DAG files for one installation, whose schedules all repeat at about the same pace."""

from datetime import UTC, datetime, timedelta
from random import Random

from dagclock import Airflow
from dagclock.model.instants import zone
from tests.airflow.features import has, imports

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# By the time from one run to the next, roughly.
SCHEDULES = {
    HOUR / 2: (
        "*/30 * * * *",
        "15,45 * * * *",
        "*/25 * * * *",
        "0,30 0-5,22,23 * * *",
        "*/20 * * * * 30",
    ),
    HOUR: ("@hourly", "30 * * * *", "0 * * * 1-5", "0 0-4,21-23 * * *", "0 */2 * * *"),
    6 * HOUR: ("0 */6 * * *", "30 1,2,14 * * *", "0 2,3,9,17 * * *", "0 */5 * * *"),
    DAY: ("@daily", "0 2 * * *", "30 2 * * *", "30 1 * * *", "30 23 * * *", "0 6 * * 1-5"),
    7 * DAY: ("@weekly", "30 2 * * sun", "0 9 1,15 * 5", "0 13 * * 5#2,1#4"),
    30 * DAY: ("@monthly", "0 0 L * *", "0 8 31 * *"),
}
URIS = ("s3://shop/a", "s3://shop/b", "s3://shop/c")
# The conditions that the DAGs of these names may wait for.
AWAITS = {"consumer": ("[a]", "[a, b]", "a | b", "a & (b | c)", "(a & b) | c"), "relay": ("[a]",)}
ASSETS = f"a, b, c = {', '.join(f'Asset({uri!r})' for uri in URIS)}\n"


class RandomDags:
    def __init__(self, random: Random, airflow: Airflow, period: timedelta, zone: str) -> None:
        self.random, self.airflow, self.period, self.zone = random, airflow, period, zone
        self.major = airflow.release.major

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def round_date(self, first: int, last: int) -> datetime:
        """Some periods from now, and most often on a tick."""
        at = self.airflow.now + self.random.randint(first, last) * self.period
        ticks = self.airflow.dag("job").timetable.ticks if self.airflow.simulation.dags else ()
        if ticks and hasattr(ticks[0], "expression") and self.chance(0.7):
            return ticks[0].after(at)
        local = at.astimezone(zone(self.zone)).replace(minute=0, second=0)
        return (local.replace(hour=0) if self.period >= DAY else local).astimezone(UTC)

    def source(self, dag_id: str, outlets: str) -> str:
        listed = ", ".join(f"{name}={value}" for name, value in self.arguments(dag_id).items())
        work = f"task_id='work', outlets=[{outlets}]"
        if self.chance(0.1):
            work += f", start_date={self.date(-2, 2)}"
        body = self.pick(
            f"EmptyOperator({work})",
            f"BashOperator(bash_command='true', {work})",
            f"@task({work})\n    def work(): pass\n    work()",
        )
        text = ASSETS + self.pick(
            f"with DAG({dag_id!r}, {listed}):\n    {body}\n",
            f"@dag({listed})\ndef {dag_id}():\n    {body}\n{dag_id}()\n",
        )
        return imports(self.airflow.release, text) + text

    def has(self, feature: str) -> bool:
        return has(self.airflow.release, feature)

    def arguments(self, dag_id: str) -> dict[str, object]:
        settings, arguments = self.airflow.release.settings, {}
        begins_paused = settings.dags_are_paused_at_creation
        if self.chance(0.1):
            begins_paused = arguments["is_paused_upon_creation"] = self.chance(0.5)
        if dag_id in AWAITS:
            arguments["schedule"] = self.asset_schedule(*AWAITS[dag_id])
        elif self.period != DAY or self.chance(0.9):
            is_new = dag_id not in self.airflow.simulation.dags
            arguments["schedule"] = self.schedule(waits=is_new and begins_paused)
        arguments |= self.dates()
        if arguments.get("schedule") == "'@continuous'":
            arguments["max_active_runs"] = 1
        elif self.chance(0.4):
            arguments["max_active_runs"] = self.pick(1, 1, 2, 3)
        if self.chance(0.25):
            arguments["max_consecutive_failed_dag_runs"] = self.pick(1, 2, 3)
        return arguments

    def dates(self) -> dict[str, object]:
        """start_date, end_date and catchup, each given to the DAG or put in its default_args."""
        own, defaults = {}, {}
        starts = self.major == 2 or self.chance(0.85)
        for place in self.pick(*[[own]] * 5, [defaults], [own, defaults]) * starts:
            place["start_date"] = self.date(self.pick(-6, -3, -3), self.pick(-1, -1, 2))
        if self.chance(0.2):
            self.pick(own, own, defaults)["end_date"] = self.date(3, 6)
        if not starts:
            own["catchup"] = False
        elif self.chance(0.8):
            self.pick(*[own] * 9, defaults)["catchup"] = self.chance(0.5)
        if defaults:
            own["default_args"] = f"dict({', '.join(f'{k}={v}' for k, v in defaults.items())})"
        return own

    def numbers(self, first: int, last: int) -> str:
        local = self.round_date(first, last).astimezone(zone(self.zone))
        return ", ".join(map(str, local.timetuple()[:5]))

    def date(self, first: int, last: int) -> str:
        numbers = self.numbers(first, last)
        forms = [f"pendulum.datetime({numbers}, tz={self.zone!r})"]
        if self.zone == "UTC":
            forms += [f"datetime({numbers})", f"datetime({numbers}, tzinfo=timezone.utc)"]
        return self.pick(*forms)

    def cron(self) -> str:
        return repr(self.pick(*SCHEDULES[self.period]))

    def delta(self) -> str:
        if self.period == 30 * DAY:
            return "relativedelta(months=1)"
        if self.period == 7 * DAY and self.chance(0.5):
            return "relativedelta(weeks=1)"
        return f"timedelta(minutes={int(self.pick(1, 1, 0.7, 1.5) * self.period / HOUR * 60)})"

    def timetable(self) -> str:
        zoned = f"timezone={self.zone!r}"
        interval = self.pick("", "", f", interval={self.delta()}")
        options = [
            f"CronDataIntervalTimetable({self.cron()}, {zoned})",
            f"CronTriggerTimetable({self.cron()}, {zoned}{interval})",
            f"DeltaDataIntervalTimetable({self.delta()})",
            f"EventsTimetable([{', '.join(self.event_date() for _ in range(5))}], "
            f"restrict_to_events={self.chance(0.5)})",
        ]
        if self.has("DeltaTriggerTimetable"):
            options.append(f"DeltaTriggerTimetable({self.delta()}{interval})")
        if self.has("run_immediately"):
            soon = self.pick(True, False, f"timedelta(minutes={self.period / HOUR * 30})")
            options += [
                f"CronTriggerTimetable({self.cron()}, {zoned}, run_immediately={soon})",
                f"MultipleCronTriggerTimetable({self.cron()}, {self.cron()}, {zoned}{interval})",
            ]
        return self.pick(*options[:2], *options)

    def event_date(self) -> str:
        return f"pendulum.datetime({self.numbers(-3, 8)}, tz={self.zone!r})"

    def schedule(self, waits: bool) -> str:
        # Runs that take no time would never stop, so a continuous DAG must begin paused.
        special = self.pick("None", "'@once'", "'@continuous'" if waits else "'@once'")
        return self.pick(*[self.cron(), self.timetable()] * 3, self.delta(), self.delta(), special)

    def asset_schedule(self, *conditions: str) -> str:
        condition = self.pick(*conditions)
        if self.chance(0.7):
            return condition
        kind = "Dataset" if self.major == 2 else "Asset"
        arguments = f"timetable={self.timetable()}, {kind.lower()}s={condition}"
        if self.has("batch_asset_events") and self.chance(0.3):
            is_an_and = "&" in condition or "," in condition  # Which Airflow insists on batching.
            arguments += f", batch_asset_events={is_an_and or self.chance(0.5)}"
        return f"{kind}OrTimeSchedule({arguments})"
