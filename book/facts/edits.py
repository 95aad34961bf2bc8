"""What becomes of a live DAG when its file is edited, or a run deleted."""

from datetime import timedelta

from tests.airflow.inside.facts.bench import fact, instant


def _file(cron, kind, start, catchup, zone="UTC", dag_id="job"):
    timetable = {
        "interval": "interval.CronDataIntervalTimetable",
        "trigger": "trigger.CronTriggerTimetable",
    }[kind]
    return f"""
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables import interval, trigger

with DAG(
    {dag_id!r},
    schedule={timetable}({cron!r}, timezone={zone!r}),
    start_date=pendulum.parse({start!r}, tz={zone!r}),
    catchup={catchup},
):
    BashOperator(task_id="work", bash_command="true")
"""


def _dates(real, dag_id="job"):
    dates = (instant(run.logical_date) for run in real.runs(dag_id))
    return [f"{date:%b %-d %H:%M}" for date in dates]


@fact()
def files_are_parsed_twice_a_minute(real):
    """every 30 seconds or so"""
    from airflow.configuration import conf

    section = "scheduler" if real.major == 2 else "dag_processor"
    yield conf.getint(section, "min_file_process_interval") == 30


def _from_hourly_to_daily(real, edit_at):
    """The first interval is the last hour of Dec 31."""
    start = "2024-12-31 23:00"
    real.deploy(_file("@hourly", "interval", start, True), unpause=True)
    real.run_until(edit_at)
    real.deploy(_file("@daily", "interval", start, True))
    real.run_until("2025-01-02 00:30")


@fact()
def edit_on_a_shared_tick_loses_nothing(real):
    """where the two schedules share a tick: just after the run for the day's
    last hour has started, and before the next one does
    """
    _from_hourly_to_daily(real, "2025-01-01 00:30")
    hourly, daily = real.runs("job")
    yield daily.data_interval_start == hourly.data_interval_end
    yield daily.data_interval_end == "2025-01-02T00:00:00+00:00"


@fact(on="on 3.2")
def taken_date_stays_the_next_run(real):
    """asks for that same run again and again"""
    _from_hourly_to_daily(real, "2025-01-01 01:30")
    for day in "2025-01-03", "2025-01-05":
        real.run_until(day)
        ((planned,),) = real.sql("SELECT next_run FROM plan")
        yield instant(planned) == instant("2025-01-01")
        yield _dates(real) == ["Dec 31 23:00", "Jan 1 00:00"]


@fact()
def start_date_from_the_clock_moves(real):
    """a date worked out from the clock is a new edit each time

    `datetime.now()`, or its twin in pendulum

    `start_date=pendulum.now()` or `datetime.now()`
    """
    from airflow.models.serialized_dag import SerializedDagModel

    source = real.source("dags/basket_reminder.py")
    for now in 'pendulum.now("UTC")', "datetime.now()":
        written = source.replace('pendulum.now("UTC")', now)
        real.deploy("from datetime import datetime\n" + written)
        real.run_until((real.now + timedelta(seconds=30)).isoformat())
        stored = SerializedDagModel.get("basket_reminder").dag
        yield stored.start_date == real.now


@fact(on=2)
def days_ago_passes_the_open_interval(real):
    """`airflow.utils.dates.days_ago`

    Long before it can end, `start_date` has moved past its beginning
    """
    begins = instant("2025-01-06 06:00")
    real.run_until("2025-01-06 07:00")
    real.deploy("dags/slow_sellers.py")
    yield real.dag("slow_sellers").start_date < begins
    real.run_until("2025-01-08")
    yield real.dag("slow_sellers").start_date > begins


@fact()
def parse_after_the_tick_loses_the_run(real):
    """a parse came first, and moved `start_date` past the tick

    a parse can fall between the tick and the scheduler's next pass

    A `start_date` taken from the clock loses runs
    """
    airflow = real.story.airflow
    real.run_until("2025-01-01 05:59")
    source = _file("0 6 * * *", "trigger", "now", False)
    real.deploy(source, unpause=True)
    for day, is_parsed_first in (1, True), (2, False):
        airflow.now = instant(f"2025-01-0{day} 06:00:01")
        airflow.clock.move_to(airflow.now)
        if is_parsed_first:
            airflow.parser.parse(["job"])
        airflow.scheduler.take_turn()
        airflow.settle()
    yield _dates(real) == ["Jan 2 06:00"]


@fact()
def moved_file_is_the_same_dag(real):
    """You can rename or move the *file* freely"""
    source, places = _file("@daily", "trigger", "2024-12-31", True), set()
    real.deploy(source, unpause=True)
    for path in "shop/job.py", "moved/renamed.py":
        real.do("deploy", source=source, path=path)
        places |= {place for (place,) in real.sql("SELECT fileloc FROM dag")}
    real.run_until("2025-01-01")
    yield len(places) == 2
    yield _dates(real) == ["Dec 31 00:00", "Jan 1 00:00"]


WATCHER = """
    from airflow.sensors.external_task import ExternalTaskSensor

    ExternalTaskSensor(
        task_id="wait", external_dag_id="job", mode="reschedule"
    )
"""


@fact()
def sensor_does_not_follow_a_rename(real):
    """So does anything that names it, such as an `ExternalTaskSensor` in
    another DAG
    """

    def source(dag_id):
        return _file("@daily", "trigger", "2024-12-31", True, dag_id=dag_id)

    real.deploy(source("job"))
    real.deploy(source("renamed"), unpause=True)
    real.deploy(source("watcher") + WATCHER, unpause=True)
    yield real.runs("renamed")[0].state == "success"
    yield real.runs("watcher")[0].state == "running"
    real.do("unpause", "job")
    real.run_until("2024-12-31 00:01")
    yield real.runs("watcher")[0].state == "success"


@fact()
def next_execution_prints_the_logical_date(real):
    """**Check the next run** with `airflow dags next-execution DAG_ID`

    prints the logical date, in UTC
    """
    for kind in "interval", "trigger":
        start, zone = "2025-01-04 08:00", "Europe/Berlin"
        real.deploy(_file("0 8 * * *", kind, start, False, zone, kind))
        printed = real.command(f"airflow dags next-execution {kind}")
        yield printed.splitlines()[-1] == "2025-01-04T07:00:00+00:00"


@fact()
def only_a_coming_tick_can_be_chosen(real):
    """With a trigger timetable, choose a tick that is still to come"""
    for dag_id, day in ("past", "2024-12-29"), ("coming", "2024-12-31"):
        start = f"{day} 08:00"
        source = _file("0 8 * * *", "trigger", start, False, dag_id=dag_id)
        real.deploy(source, unpause=True)
    real.run_until("2024-12-31 08:00")
    yield _dates(real, "past")[0] != "Dec 29 08:00"
    yield _dates(real, "coming") == ["Dec 31 08:00"]


@fact()
def old_start_date_can_be_put_back(real):
    """**Once the new schedule has run, and is not behind,** put back
    `catchup` and the old date

    a run that you trigger for an older date gets its tasks again
    """
    real.deploy(_file("@daily", "trigger", "2024-12-31", False), unpause=True)
    real.do("trigger", "job", logical_date="2024-12-20")
    real.run_until("2024-12-31 09:00")
    real.deploy(_file("@daily", "trigger", "2024-12-01", True))
    real.do("trigger", "job", logical_date="2024-12-21")
    has_tasks = {run.ds: run.has_tasks for run in real.runs("job")}
    yield not has_tasks.pop("2024-12-20", False)  # Some releases refuse it.
    yield has_tasks == {"2024-12-21": True, "2024-12-31": True}


@fact()
def deleted_latest_run_is_made_again(real):
    """Delete it, and Airflow goes on from the one before, so it usually makes
    the deleted run again, at once
    """
    from airflow.models import DagRun
    from airflow.utils.session import create_session

    real.deploy(_file("@daily", "trigger", "2024-12-31", False), unpause=True)
    real.run_until("2025-01-01 10:00")
    latest = real.runs("job")[-1]
    with create_session() as session:
        run = session.query(DagRun).filter_by(run_id=latest.run_id).one()
        session.delete(run)
    real.story.airflow.settle()
    yield _dates(real) == ["Dec 31 00:00", "Jan 1 00:00"]
    yield instant(latest.started_at) < real.now
    yield instant(real.runs("job")[-1].started_at) == real.now
