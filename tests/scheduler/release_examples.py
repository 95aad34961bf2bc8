"""The smallest story for each change in how a release makes runs. Times are UTC, in 2025.

test_releases.py holds the simulator to `before` and `after`, and `make fuzz` plays each story on
the real releases.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from dagclock import Airflow
from dagclock.model.release import RELEASES

HOUR = timedelta(hours=1)
JAN_1 = "start_date=pendulum.datetime(2025, 1, 1)"
ORDERS, ON_ORDERS = "s3://shop/orders", "[Asset('s3://shop/orders')]"
INTERVALS = "CronDataIntervalTimetable('@daily', 'UTC')"
IMPORTS = {
    2: "from airflow import DAG, Dataset as Asset\nfrom airflow.operators",
    3: "from airflow.timetables.assets import AssetOrTimeSchedule\n"
    "from airflow.timetables.trigger import MultipleCronTriggerTimetable\n"
    "from airflow.sdk import DAG, Asset\nfrom airflow.providers.standard.operators",
}


def deploy(airflow, schedule, arguments=JAN_1, *, dag_id="job", outlets="[]", unpause=True):
    airflow.deploy(
        f"""\
{IMPORTS[airflow.release.major]}.bash import BashOperator
from datetime import timedelta
import pendulum
from dateutil.relativedelta import relativedelta
from airflow.timetables.interval import CronDataIntervalTimetable, DeltaDataIntervalTimetable
from airflow.timetables.trigger import CronTriggerTimetable

with DAG({dag_id!r}, schedule={schedule}, {arguments}):
    BashOperator(task_id="work", bash_command="true", outlets={outlets})
""",
        unpause=unpause,
    )


def until(airflow, time):
    airflow.run_until(f"2025-{time}")


@dataclass(frozen=True)
class Example:
    rule: str  # The field of `Release`.
    changed_in: str
    now: str
    tell: Callable[[Airflow], None]
    shown: str  # An attribute of the runs, or "refused".
    before: list
    after: list
    config: dict = field(default_factory=dict)

    @property
    def previous(self) -> str:
        names = list(RELEASES)
        return names[names.index(self.changed_in) - 1]

    def play(self, release: str) -> Airflow:
        airflow = Airflow(release, f"2025-{self.now}", config=self.config)
        self.tell(airflow)
        return airflow

    def seen_on(self, release: str) -> list:
        airflow = self.play(release)
        if self.shown == "refused":
            return [airflow.events[refusal.event]["do"] for refusal in airflow.refused]
        values = [getattr(run, self.shown) for run in airflow.runs]
        return [f"{v:%m-%dT%H:%M}" if isinstance(v, datetime) else v for v in values]

    def __str__(self) -> str:
        return f"{self.rule}-{self.changed_in}-{self.tell.__name__}"


EXAMPLES: list[Example] = []


def shows(rule, changed_in, now, shown, before, after, **config):
    def register(tell):
        EXAMPLES.append(Example(rule, changed_in, now, tell, shown, before, after, config))
        return tell

    return register


def stories_on(releases: set[str]) -> dict[str, dict]:
    """By name, the scenarios that show a change from or to one of these releases."""
    return {
        f"change-{number}-{example.rule}-{release}": example.play(release).scenario
        for number, example in enumerate(EXAMPLES)
        for release in (example.previous, example.changed_in)
        if release in releases
    }


# Timetables


@shows("timedelta_always_has_intervals", "3.0", "01-01T09:00", "started_at", [], ["01-01T09:00"])
def a_plain_timedelta(airflow):
    deploy(airflow, "timedelta(days=1)", f"{JAN_1}, catchup=True")


@shows(
    "trigger_starts_without_start_date", "3.0", "01-01T09:00", "logical_date", [], ["01-02T00:00"]
)
def a_trigger_timetable_without_start_date(airflow):
    # The two lines check for a start_date in other ways, and both let this through.
    deploy(
        airflow,
        "CronTriggerTimetable('@daily', timezone='UTC')",
        "catchup=True, default_args={'start_date': None}",
    )
    until(airflow, "01-02T09:00")


@shows("once_starts_without_start_date", "3.1", "01-01T09:00", "logical_date", [], ["01-01T09:00"])
def once_without_start_date(airflow):
    deploy(airflow, "'@once'", "")


@shows(
    "continuous_starts_without_start_date", "3.2", "01-01T09:00", "started_at", [], ["01-01T09:00"]
)
def continuous_without_start_date(airflow):
    deploy(airflow, "'@continuous'", "max_active_runs=1", unpause=False)
    airflow.runs_take("job", HOUR)
    airflow.unpause("job")


@shows(
    "steps_past_empty_interval",
    "3.2",
    "01-01T09:00",
    "logical_date",
    ["01-01T00:00", "01-02T00:00"],
    ["01-01T00:00", "01-02T00:00"],
)
def from_a_trigger_timetable_to_intervals(airflow):
    # The runs stay the same: without this rule, `resumes_from_run_in_the_way` would stall them.
    deploy(airflow, "'@daily'", f"{JAN_1}, catchup=True")
    until(airflow, "01-01T10:00")
    deploy(airflow, INTERVALS, f"{JAN_1}, catchup=True")
    until(airflow, "01-03T09:00")


@shows(
    "interval_must_advance",
    "3.3",
    "01-01T02:30",
    "logical_date",
    ["01-01T00:00", "01-01T01:00"],
    ["01-01T00:00", "01-01T01:00", "01-02T00:00"],
)
def from_hourly_intervals_to_daily(airflow):
    deploy(airflow, "CronDataIntervalTimetable('@hourly', 'UTC')", f"{JAN_1}, catchup=True")
    until(airflow, "01-01T02:45")
    deploy(airflow, INTERVALS, f"{JAN_1}, catchup=True")
    until(airflow, "01-03T09:00")


@shows(
    "months_round_as_30_days",
    "3.3",
    "03-15T09:00",
    "logical_date",
    ["02-13T00:00"],
    ["02-01T00:00"],
)
def monthly_intervals_without_catchup(airflow):
    deploy(airflow, "DeltaDataIntervalTimetable(relativedelta(months=1))")


@shows(
    "hourly_cron_steps_by_clock_face",
    "3.4",
    "03-10T05:30",
    "logical_date",
    ["03-08T03:00", "03-08T04:00", "03-10T05:00"],
    ["03-08T03:00", "03-08T04:00", "03-10T04:00", "03-10T05:00"],
)
def every_hour_on_weekdays_across_a_clock_change(airflow):
    start = "start_date=pendulum.datetime(2025, 3, 7, 22, tz='America/New_York')"
    deploy(airflow, "'0 * * * 1-5'", f"{start}, catchup=True")


@shows("previous_tick_can_lie_ahead", "3.4", "03-09T07:10", "logical_date", [], ["03-08T07:30"])
def unpaused_just_after_the_clocks_skip_its_time(airflow):
    deploy(
        airflow, "'30 2 * * *'", "start_date=pendulum.datetime(2025, 1, 1, tz='America/New_York')"
    )


# Runs


@shows("dated_by", "3.0", "01-01T09:00", "started_at", ["01-01T12:00"], ["01-01T09:00"])
def triggered_for_later_today(airflow):
    deploy(airflow, INTERVALS)
    airflow.trigger("job", "2025-01-01T12:00")
    until(airflow, "01-01T13:00")


@shows("every_run_has_logical_date", "3.0", "01-01T09:00", "logical_date", ["01-01T09:00"], [None])
@shows(
    "undated_manual_id_ends_at_random",
    "3.1",
    "01-01T09:00",
    "run_id",
    ["manual__2025-01-01T09:00:00+00:00_…"],
    ["manual__2025-01-01T09:00:00+00:00"],
)
def triggered_without_a_date(airflow):
    deploy(airflow, "None")
    airflow.trigger("job")


@shows(
    "manual_run_due_when_interval_ends",
    "3.1",
    "01-01T09:00",
    "started_at",
    ["01-02T00:00"],
    ["01-01T09:00"],
)
def triggered_for_tomorrow(airflow):
    deploy(airflow, "None")
    airflow.trigger("job", "2025-01-02")
    until(airflow, "01-02T09:00")


@shows(
    "scheduled_id_has_logical_date",
    "3.2",
    "01-02T09:00",
    "run_id",
    ["scheduled__2025-01-01T00:00:00+00:00"],
    ["scheduled__2025-01-02T00:00:00+00:00"],
)
def the_id_of_an_interval(airflow):
    deploy(airflow, INTERVALS)


@shows(
    "resumes_from_run_in_the_way",
    "3.2",
    "01-01T09:00",
    "logical_date",
    ["01-01T00:00", "01-02T00:00"],
    ["01-01T00:00"],
)
def a_manual_run_on_the_next_logical_date(airflow):
    deploy(airflow, INTERVALS, f"{JAN_1}, catchup=True")
    airflow.trigger("job", "2025-01-01")
    until(airflow, "01-03T09:00")


@shows(
    "failures_counted_by_logical_date",
    "3.2",
    "01-03T09:00",
    "logical_date",
    ["01-03T00:00", "01-02T00:00", "01-04T00:00"],
    ["01-03T00:00", "01-02T00:00"],
)
def a_failed_run_for_an_earlier_date(airflow):
    deploy(airflow, "'@daily'", f"{JAN_1}, max_consecutive_failed_dag_runs=1")
    airflow.runs_take("job", HOUR, state="failed")
    airflow.trigger("job", "2025-01-02")
    until(airflow, "01-04T00:30")


@shows(
    "starts_runs_past_the_setting",
    "3.1",
    "01-05T09:00",
    "started_at",
    ["01-05T10:00", "01-05T10:00"],
    ["01-05T10:00", "01-05T11:00"],
    max_active_runs_per_dag=1,
)
def two_queued_runs_and_a_limit_from_the_setting(airflow):
    deploy(airflow, "None", unpause=False)
    airflow.runs_take("job", HOUR)
    for time in ("09:30", "10:00"):
        airflow.trigger("job")
        until(airflow, f"01-05T{time}")
    airflow.unpause("job")
    until(airflow, "01-05T12:30")


# Backfills


@shows("scheduler_runs_backfills", "3.0", "01-05T09:00", "refused", ["backfill"], [])
def a_backfill(airflow):
    deploy(airflow, "'@daily'", unpause=False)
    airflow.backfill("job", "2025-01-01", "2025-01-02")


@shows("empty_backfill", "3.2", "01-05T09:00", "refused", [], ["backfill", "backfill"])
@shows("empty_backfill", "3.3", "01-05T09:00", "refused", ["backfill", "backfill"], ["backfill"])
def a_backfill_between_two_ticks_and_then_a_good_one(airflow):
    deploy(airflow, "'@daily'", unpause=False)
    airflow.backfill("job", "2025-01-01T01:00", "2025-01-01T02:00")
    until(airflow, "01-05T09:01")
    airflow.backfill("job", "2025-01-01", "2025-01-02")


@shows("empty_backfill", "3.3", "01-05T09:00", "refused", ["backfill"] * 3, ["backfill"] * 2)
def empty_backfills_before_and_in_an_outage(airflow):
    deploy(airflow, "'@daily'", unpause=False)
    airflow.backfill("job", "2025-01-01T01:00", "2025-01-01T02:00")
    until(airflow, "01-05T09:10")
    airflow.scheduler_down()
    airflow.backfill("job", "2025-01-01T01:00", "2025-01-01T02:00")
    until(airflow, "01-05T09:20")
    airflow.backfill("job", "2025-01-01", "2025-01-02")
    airflow.scheduler_up()


@shows(
    "backfill_needs_repeats",
    "3.3",
    "01-05T09:00",
    "logical_date",
    ["01-01T00:00", "01-03T00:00"],
    ["01-01T00:00"],
)
def a_backfill_of_once(airflow):
    deploy(airflow, "'@once'")
    airflow.backfill("job", "2025-01-03", "2025-01-04")


@shows("scheduler_runs_backfills", "3.0", "01-05T09:00", "ds", [], ["2025-01-01", "2025-01-03"])
def a_backfill_leaves_out_a_run_whose_id_is_taken(airflow):
    later = "start_date=pendulum.datetime(2025, 2, 1)"
    deploy(airflow, INTERVALS, later)
    airflow.backfill("job", "2025-01-01", "2025-01-01")
    until(airflow, "01-05T10:00")
    deploy(airflow, "'@daily'", later)
    airflow.backfill("job", "2025-01-02", "2025-01-03")


# Assets


@shows(
    "asset_run_prefix",
    "3.0",
    "01-01T09:00",
    "run_id",
    ["dataset_triggered__2025-01-01T09:00:00+00:00"],
    ["asset_triggered__2025-01-01T09:00:00+00:00_…"],
)
@shows("asset_runs_have_dates", "3.0", "01-01T09:00", "logical_date", ["01-01T09:00"], [None])
def one_update(airflow):
    deploy(airflow, ON_ORDERS)
    airflow.asset_event(ORDERS)


@shows(
    "first_asset_run_takes_older_updates",
    "3.3",
    "01-01T09:00",
    "updates",
    [(ORDERS, ORDERS)],
    [(ORDERS,)],
)
def an_update_from_before_the_consumer_was_deployed(airflow):
    deploy(airflow, "None", dag_id="producer", outlets=ON_ORDERS)
    airflow.asset_event(ORDERS)
    until(airflow, "01-01T10:00")
    deploy(airflow, ON_ORDERS)
    until(airflow, "01-01T11:00")
    airflow.asset_event(ORDERS)


@shows(
    "queues_each_asset_update",
    "3.4",
    "01-01T09:00",
    "started_at",
    ["01-01T09:00", "01-01T10:00"],
    ["01-01T09:00", "01-01T10:00", "01-01T11:00"],
)
@shows(
    "queues_each_asset_update",
    "3.4",
    "01-01T09:00",
    "run_after",
    ["01-01T09:00", "01-01T09:10"],
    ["01-01T09:00", "01-01T09:20"],
    batch_asset_events=True,
)
def two_updates_while_the_consumer_is_busy(airflow):
    deploy(airflow, ON_ORDERS, f"{JAN_1}, max_active_runs=1")
    airflow.runs_take("job", HOUR)
    for time in ("09:10", "09:20", "12:00"):
        airflow.asset_event(ORDERS)
        until(airflow, f"01-01T{time}")


@shows(
    "queues_each_asset_update",
    "3.4",
    "01-05T09:00",
    "run_type",
    ["backfill", "asset_triggered"],
    ["backfill", "asset_triggered", "asset_triggered"],
)
def two_updates_in_an_outage_beside_a_backfill(airflow):
    both = f"AssetOrTimeSchedule(timetable={INTERVALS}, assets={ON_ORDERS})"
    deploy(airflow, both, "start_date=pendulum.datetime(2025, 2, 1), max_active_runs=2")
    airflow.runs_take("job", HOUR)
    airflow.backfill("job", "2025-01-01", "2025-01-01")
    airflow.scheduler_down()
    for time in ("09:10", "09:20"):
        airflow.asset_event(ORDERS)
        until(airflow, f"01-05T{time}")
    airflow.scheduler_up()


@shows(
    "queues_each_asset_update",
    "3.4",
    "01-01T09:00",
    "run_after",
    ["01-01T11:00"],
    ["01-01T09:00", "01-01T11:00"],
)
def an_update_missed_while_paused_with_catchup_on(airflow):
    deploy(airflow, ON_ORDERS, f"{JAN_1}, catchup=True", unpause=False)
    airflow.asset_event(ORDERS)
    until(airflow, "01-01T10:00")
    airflow.unpause("job")
    until(airflow, "01-01T11:00")
    airflow.asset_event(ORDERS)
