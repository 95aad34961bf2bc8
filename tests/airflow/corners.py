"""Stories about corners that the book may not cover. Each begins at noon on 3 January 2025."""

from datetime import datetime, timedelta

from tests.airflow import features
from tests.airflow.random_dags import ASSETS
from tests.scheduler.installations import deploy_subclasses, write_folder

HOUR = timedelta(hours=1)
PLUGIN = """
from airflow.plugins_manager import AirflowPlugin
from airflow.timetables.base import DagRunInfo, DataInterval, Timetable
import pendulum

class Mornings(Timetable):
    def infer_manual_data_interval(self, *, run_after):
        return DataInterval(run_after.subtract(hours=3), run_after)

    def next_dagrun_info(self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        start = last.start.add(days=1) if last else restriction.earliest.add(hours=6)
        if not restriction.catchup:
            start = max(start, pendulum.now("UTC").subtract(hours=10).start_of("day").add(hours=6))
        if start.year > 2025:  # It ignores `latest`, so a backfill would ask on until 9999.
            return None
        return DagRunInfo(start.add(hours=4), DataInterval(start, start.add(hours=3)))

class Plugin(AirflowPlugin):
    name = "mornings"
    timetables = [Mornings]
"""


def deploy(airflow, dag_id, schedule, more="", *, outlets="", imports="", **options):
    body = (
        f"{imports}\n{ASSETS}"
        f"with DAG({dag_id!r}, schedule={schedule}, start_date=datetime(2025, 1, 1), {more}):\n"
        f"    EmptyOperator(task_id='work', outlets=[{outlets}])\n"
    )
    airflow.deploy(features.imports(airflow.release, body) + body, **{"unpause": True} | options)


def clearing(airflow, folder):
    deploy(airflow, "job", "'@daily'", "catchup=True, max_active_runs=1")
    airflow.runs_take("job", 5 * HOUR, state="failed")
    airflow.run_until("2025-01-04T01:00")
    airflow.clear("job", "2025-01-01")  # It waits behind the run in progress.
    airflow.clear("job", "2025-01-01")
    airflow.run_until("2025-01-04T07:00")
    airflow.runs_take("job", 2 * HOUR)
    airflow.clear("job", "2025-01-01")  # Now it is running, and its tasks begin again.
    airflow.run_until("2025-01-04T08:00")
    airflow.pause("job")
    airflow.clear("job", "2025-01-01")
    airflow.run_until("2025-01-04T12:00")
    airflow.unpause("job")
    airflow.run_until("2025-01-04T15:00")
    airflow.trigger("job", "2024-06-01")  # It has no tasks, so there is nothing to clear.
    airflow.run_until("2025-01-04T16:00")
    airflow.clear("job", "2024-06-01")


def refusals(airflow, folder):
    deploy(airflow, "job", "'@daily'", "catchup=True")
    deploy(airflow, "by_hand", "None")
    deploy(airflow, "bad", "'61 * * * *'", broken=True)
    airflow.trigger("job", "2025-01-01")
    airflow.trigger("job")
    airflow.trigger("job")
    airflow.clear("job", "2030-01-01")
    airflow.asset_event("s3://shop/unknown")
    airflow.backfill("by_hand", "2025-01-01", "2025-01-02")
    airflow.backfill("job", "2025-01-02", "2025-01-01")
    airflow.backfill("job", "2026-01-01", "2026-01-05")
    airflow.backfill("job", "2025-01-01T01:00", "2025-01-01T02:00")
    assert len(airflow.refused) == 8


def backfills(airflow, folder):
    deploy(airflow, "job", "'@daily'", "catchup=True, max_active_runs=1", unpause=False)
    airflow.runs_take("job", HOUR)
    airflow.backfill("job", "2024-12-22", "2025-01-02")
    airflow.backfill("job", "2024-11-01", "2024-11-02")  # The first has not finished.
    airflow.unpause("job")
    airflow.run_until("2025-01-03T15:30")
    airflow.backfill("job", "2024-12-21", "2024-12-23")
    airflow.run_until("2025-01-04T02:00")


def backfills_outside_utc(airflow, folder):
    local = "start.add(hours=4).in_timezone('Asia/Tokyo')"
    (folder / "mornings.py").write_text(PLUGIN.replace("start.add(hours=4)", local))
    airflow.install_plugin(folder / "mornings.py")
    deploy(airflow, "own", "Mornings()", "catchup=False", imports="from mornings import Mornings")
    dates = "[pendulum.datetime(2025, 1, day, 9, tz='Asia/Kolkata') for day in (2, 4)]"
    deploy(airflow, "events", f"EventsTimetable({dates})", "catchup=False")
    for dag_id in ("own", "events"):
        airflow.backfill(dag_id, "2025-01-01", "2025-01-03")
    airflow.run_until("2025-01-05")


def assets(airflow, folder):
    deploy(airflow, "producer", "'0 6 * * *'", "catchup=False", outlets="a", unpause=False)
    deploy(airflow, "both", "a & b", "catchup=False", outlets="c")
    deploy(airflow, "slow", "a | c", "catchup=False, max_active_runs=1")
    for dag_id, hours in ("producer", 0.5), ("both", 0.25), ("slow", 30):
        airflow.runs_take(dag_id, hours * HOUR)
    airflow.unpause("producer")
    airflow.run_until("2025-01-04T09:00")
    airflow.asset_event("s3://shop/b")
    airflow.run_until("2025-01-04T10:00")
    airflow.pause("both")
    airflow.asset_event("s3://shop/b")
    airflow.run_until("2025-01-04T11:00")
    airflow.unpause("both")
    airflow.run_until("2025-01-07")


def plugin(airflow, folder):
    (folder / "mornings.py").write_text(PLUGIN)
    airflow.install_plugin(folder / "mornings.py")
    deploy(airflow, "job", "Mornings()", "catchup=True", imports="from mornings import Mornings")
    airflow.trigger("job", "2025-01-03T11:00")
    airflow.run_until("2025-01-05")


def plugin_on_built_in_timetables(airflow, folder):
    deploy_subclasses(airflow, folder, catchup=False)
    airflow.trigger("two_days", "2025-01-02T11:00")
    airflow.run_until("2025-01-06")


def whole_folder(airflow, folder):
    airflow.deploy(write_folder(folder), unpause=True)
    airflow.run_until("2025-01-04T12:00")


def plugin_held_up_by_a_manual_run(airflow, folder):
    (folder / "mornings.py").write_text(PLUGIN.replace("hours=3), run", "days=1), run"))
    airflow.install_plugin(folder / "mornings.py")
    deploy(airflow, "job", "Mornings()", "catchup=False", imports="from mornings import Mornings")
    airflow.trigger("job", "2025-01-04T06:00")
    airflow.run_until("2025-01-07")
    assert airflow.runs[-1].ds == "2025-01-06"


def spring_in_new_york(airflow, folder):
    airflow.run_until("2025-03-08")
    for hour, minute in (2, 0), (2, 30):
        timetable = f"CronDataIntervalTimetable('{minute} {hour} * * *', 'America/New_York')"
        deploy(airflow, f"at_{hour}_{minute}", timetable, "catchup=False")
    airflow.run_until("2025-03-11")


def autumn_in_new_york(airflow, folder):
    airflow.run_until("2025-11-02T12:00")
    timetable = "CronDataIntervalTimetable('0 * * * 1-5', 'America/New_York')"
    deploy(airflow, "job", timetable, "catchup=False")
    airflow.run_until("2025-11-03T08:00")


def plan_taken_back_after_spring(airflow, folder):
    airflow.run_until("2025-03-08T04:50")
    timetable = "CronDataIntervalTimetable('*/15 * * * 1-5', 'America/New_York')"
    deploy(airflow, "job", timetable, "catchup=False")
    airflow.run_until("2025-03-10T05:20")


def plan_taken_back_in_a_repeated_hour(airflow, folder):
    airflow.run_until("2025-11-02T05:50")
    timetable = "CronTriggerTimetable('30 1 * * *', timezone='America/New_York')"
    deploy(airflow, "job", timetable, "catchup=False")
    airflow.run_until("2025-11-02T08:00")


def plan_taken_back_after_an_empty_interval(airflow, folder):
    deploy(airflow, "job", "CronTriggerTimetable('30 9 * * *', timezone='UTC')", "catchup=False")
    deploy(airflow, "job", "DeltaDataIntervalTimetable(timedelta(days=1))", "catchup=False")
    airflow.run_until("2025-01-06T12:00")


def parse_after_stepping_past_a_date(airflow, folder):
    deploy(airflow, "job", "CronTriggerTimetable('45 * * * *', timezone='UTC')", "catchup=False")
    deploy(airflow, "job", "DeltaDataIntervalTimetable(timedelta(minutes=30))", "catchup=False")
    airflow.run_until("2025-01-03T13:20")


def cron_with_a_year(airflow, folder):
    for kind in ("Trigger", "DataInterval"):
        timetable = f"Cron{kind}Timetable('0 0 1 2,3 * 0 2025', timezone='UTC')"
        deploy(airflow, kind, timetable, "catchup=False")
    airflow.run_until("2025-03-02")


def outlets_edited_during_a_run(airflow, folder):
    deploy(airflow, "consumer", "a | b")
    deploy(airflow, "job", "None", outlets="a")
    airflow.runs_take("job", 2 * HOUR)
    airflow.trigger("job")
    deploy(airflow, "job", "None", outlets="b")
    airflow.run_until("2025-01-04")


def cleared_after_the_start_date_has_moved(airflow, folder):
    deploy(airflow, "consumer", "a | b")
    deploy(airflow, "job", "None", outlets="a")
    airflow.runs_take("job", HOUR)
    airflow.trigger("job", "2025-01-02")
    airflow.run_until("2025-01-04")
    deploy(airflow, "job", "None", outlets="a", start_date=datetime(2025, 1, 3))
    airflow.clear("job", "2025-01-02")
    airflow.run_until("2025-01-05")
    assert len(airflow.runs.where(dag_id="consumer")) == 2


def continuous_from_a_future_date(airflow, folder):
    deploy(airflow, "job", "'@continuous'", "max_active_runs=1", start_date=datetime(2025, 1, 4))
    airflow.runs_take("job", HOUR)
    airflow.run_until("2025-01-04T03:30")


def duration_changed_before_a_future_run(airflow, folder):
    deploy(airflow, "job", "None")
    airflow.trigger("job", "2025-01-04")
    airflow.runs_take("job", HOUR, state="failed")
    airflow.run_until("2025-01-05")


def producer_ends_in_an_outage(airflow, folder):
    kind = "Dataset" if airflow.release.major == 2 else "Asset"
    daily = "CronTriggerTimetable('@daily', timezone='UTC')"
    either = f"{kind}OrTimeSchedule(timetable={daily}, {kind.lower()}s=[a])"
    deploy(airflow, "consumer", either, "catchup=False, max_active_runs=1")
    deploy(airflow, "job", "None", outlets="a")
    for dag_id in ("consumer", "job"):
        airflow.runs_take(dag_id, HOUR)
    airflow.trigger("job")
    airflow.scheduler_down()
    airflow.run_until("2025-01-04T09:00")
    airflow.scheduler_up()
    airflow.run_until("2025-01-04T12:00")


def failure_in_an_outage(airflow, folder):
    airflow.scheduler_down()
    for dag_id, slots in ("full", 1), ("roomy", 2):
        limits = f"catchup=False, max_active_runs={slots}, max_consecutive_failed_dag_runs=1"
        deploy(airflow, dag_id, "'@daily'", limits)
        airflow.runs_take(dag_id, HOUR, state="failed")
    airflow.scheduler_up()
    airflow.scheduler_down()
    airflow.run_until("2025-01-04T09:00")
    airflow.scheduler_up()
    assert (airflow.is_paused("full"), airflow.is_paused("roomy")) == (True, False)
    airflow.run_until("2025-01-04T12:00")


def future_run_without_tasks_in_a_pause(airflow, folder):
    deploy(airflow, "job", "None", "end_date=datetime(2025, 1, 2)")
    airflow.trigger("job", "2025-01-04")
    airflow.pause("job")
    airflow.run_until("2025-01-05")
    airflow.unpause("job")


def future_run_gains_its_tasks(airflow, folder):
    deploy(airflow, "job", "None", "end_date=datetime(2025, 1, 2)")
    airflow.runs_take("job", HOUR)
    airflow.trigger("job", "2025-01-04")
    airflow.run_until("2025-01-03T18:00")
    deploy(airflow, "job", "None")
    airflow.run_until("2025-01-05")
    assert airflow.runs[0].has_tasks


def events_without_a_zone(airflow, _folder):
    imports = "from airflow.timetables.events import EventsTimetable"
    schedule = "EventsTimetable([datetime(2025, 1, 4)])"
    deploy(airflow, "job", schedule, "catchup=True", imports=imports)
    airflow.run_until("2025-01-05")
    airflow.trigger("job")
    assert airflow.runs.each("run_type") == ["manual"]


STORIES = (
    events_without_a_zone,
    clearing,
    refusals,
    backfills,
    backfills_outside_utc,
    assets,
    plugin,
    plugin_on_built_in_timetables,
    whole_folder,
    plugin_held_up_by_a_manual_run,
    spring_in_new_york,
    autumn_in_new_york,
    plan_taken_back_after_spring,
    plan_taken_back_in_a_repeated_hour,
    plan_taken_back_after_an_empty_interval,
    parse_after_stepping_past_a_date,
    cron_with_a_year,
    outlets_edited_during_a_run,
    cleared_after_the_start_date_has_moved,
    continuous_from_a_future_date,
    duration_changed_before_a_future_run,
    producer_ends_in_an_outage,
    failure_in_an_outage,
    future_run_gains_its_tasks,
    future_run_without_tasks_in_a_pause,
)
