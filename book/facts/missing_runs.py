"""The rarer reasons why a run is missing, or stuck."""

from contextlib import suppress
from datetime import timedelta
from unittest.mock import Mock, patch

from tests.airflow.inside.facts.bench import fact, instant
from tests.airflow.inside.files import install_plugins

HEAD = """
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.interval import CronDataIntervalTimetable

def intervals(cron):
    return CronDataIntervalTimetable(cron, timezone="UTC")

def job(dag_id, schedule, outlets=(), **arguments):
    start = pendulum.datetime(2025, 1, 6)
    with DAG(dag_id, schedule=schedule, start_date=start, **arguments):
        BashOperator(task_id="work", bash_command=":", outlets=list(outlets))
"""
DAILY = HEAD + "job('job', intervals('0 6 * * *'), catchup=True)"


def _days(real, run_type):
    runs = [run for run in real.runs("job") if run_type in run.run_type]
    return [instant(run.logical_date).day for run in runs]


def _as_scheduled(real):
    """The scheduler's copy of the only DAG, which must have a run."""
    from airflow.models import DagRun
    from airflow.utils.session import create_session

    with create_session() as session:
        run = session.query(DagRun).first()
        return real.story.airflow.installation.scheduled_dag(run, session)


def _backfill(real, first, last):
    if real.major == 3:
        return real.do("backfill", "job", **{"from": first, "to": last})
    # Airflow 2's command needs an executor. These are the runs that it makes.
    dag = real.dag("job")
    for info in dag.iter_dagrun_infos_between(instant(first), instant(last)):
        dag.create_dagrun(
            state="success",
            run_type="backfill",
            execution_date=info.logical_date,
            data_interval=info.data_interval,
        )
    return real.story.airflow.settle()


@fact()
def backfill_can_leave_gaps(real):
    """ends where the backfill begins

    A backfill got ahead of catchup

    made no run, or left out its last day

    Its range held no tick for that day
    """
    real.run_until("2025-01-10 09:00")
    real.deploy(DAILY)
    _backfill(real, "2025-01-08", "2025-01-09")
    yield _days(real, "backfill") == [8]
    real.do("unpause", "job")
    yield _days(real, "scheduled") == [9]
    _backfill(real, "2025-01-07", "2025-01-07")
    yield _days(real, "backfill") == [8]


def _trigger_on_a_tick(real):
    real.run_until("2025-01-09 09:00")
    real.deploy(DAILY)
    real.do("trigger", "job", logical_date="2025-01-07 06:00")
    real.do("unpause", "job")


@fact()
def manual_run_on_a_tick_costs_a_run(real):
    """A manual run has the missing run's date

    dated on a tick can

    cost you a scheduled run
    """
    _trigger_on_a_tick(real)
    yield _days(real, "manual") == [7]
    yield _days(real, "scheduled") in ([6], [6, 8])


@fact(on="from 3.2")
def stalled_catchup_fills_the_log(real):
    """the scheduler's log repeats "run already exists"

    a manual run can stall it
    """
    log, runner = Mock(), real.story.airflow.scheduler.runner
    real.until_the_end(patch.object(type(runner), "log", log))
    _trigger_on_a_tick(real)
    yield _days(real, "scheduled") == [6]
    for _ in range(2):
        log.reset_mock()
        real.story.airflow.scheduler.take_turn()
        yield "run already exists" in str(log.warning.call_args_list)


@fact()
def edit_to_a_taken_date_leaves_a_gap(real):
    """The schedule was edited

    on the day of a deployment

    stopped when you changed `schedule`

    its date is taken
    """
    real.run_until("2025-01-06 01:30")
    hourly = HEAD + "job('job', intervals('@hourly'), catchup=True)"
    real.deploy(hourly, unpause=True)
    real.deploy(hourly.replace("@hourly", "@daily"))
    real.run_until("2025-01-07 09:00")
    (run,) = real.runs("job")  # Nothing covers the rest of the day.
    yield instant(run.logical_date) == instant("2025-01-06")
    yield instant(run.data_interval_end) == instant("2025-01-06 01:00")


def _weekday_ticks(friday):
    """When an hourly cron's runs fall due, from late on this Friday."""
    import pendulum
    from airflow.timetables.base import TimeRestriction
    from airflow.timetables.interval import CronDataIntervalTimetable

    zone = "America/New_York"
    timetable = CronDataIntervalTimetable("0 * * * 1-5", timezone=zone)
    start = pendulum.parse(f"2025-{friday} 22:00", tz=zone).in_timezone("UTC")
    limits, last, due = TimeRestriction(start, None, True), None, set()
    with suppress(Exception):  # 3.3 raises where it cannot advance.
        for _ in range(5):
            last = timetable.next_dagrun_info(
                last_automated_data_interval=last, restriction=limits
            ).data_interval
            due.add(last.end.in_timezone(zone))
    return [f"{at:%a %H}" for at in sorted(due)]


@fact(on="before 3.4")
def weekday_cron_meets_a_clock_change(real):
    """an hourly cron skips the weekend, and the clocks went forward in it

    An hourly cron on weekdays, with intervals, met the autumn change
    """
    usual, spring, autumn = map(_weekday_ticks, ["02-28", "03-07", "10-31"])
    yield usual == ["Fri 23", "Mon 00", "Mon 01", "Mon 02", "Mon 03"]
    yield spring[:2] == ["Fri 23", "Mon 01"]
    yield autumn[-1] == "Mon 00"


@fact()
def date_out_of_bounds_gives_no_tasks(real):
    """outside `start_date` to `end_date`"""
    ending = "job('job', None, end_date=pendulum.datetime(2025, 1, 8))"
    real.deploy(HEAD + ending, unpause=True)
    for day in (5, 7, 9):
        real.run_until(f"2025-02-0{day}")
        real.do("trigger", "job", logical_date=f"2025-01-0{day}")
    runs = real.runs("job")
    yield [run.has_tasks for run in runs] == [False, True, False]
    yield {run.state for run in runs} == {"success"}


@fact()
def failing_a_hung_run_frees_its_place(real):
    """mark its run as failed"""
    from airflow.api.common.mark_tasks import set_dag_run_state_to_failed

    real.run_until("2025-01-07")
    real.deploy(HEAD + "job('job', '@once', max_active_runs=1)")
    real.do("runs_take", "job", seconds=86400)
    real.do("unpause", "job")
    real.do("trigger", "job")
    hung, waiting = real.runs("job")
    yield (hung.state, waiting.state) == ("running", "queued")
    dag = _as_scheduled(real)
    set_dag_run_state_to_failed(dag=dag, run_id=hung.run_id, commit=True)
    real.story.airflow.settle()
    yield [run.state for run in real.runs("job")] == ["failed", "running"]


@fact()
def task_that_no_worker_takes_fails(real):
    """stays `queued`, and fails in the end

    No worker takes the task
    """
    scheduler = real.story.airflow.scheduler
    runner = scheduler.runner
    runner.job.prepare_for_execution()
    real.until_the_end(patch.object(scheduler.workers, "work"))
    executor = runner._try_to_load_executor()
    executor.revoke_task = Mock()
    real.run_until("2025-01-07")
    real.deploy(HEAD + "job('job', '@once')", unpause=True)
    states = []
    for _ in range(3):
        states.append(real.runs("job")[0].tasks[0]["state"])
        real.run_until((real.now + timedelta(minutes=11)).isoformat())
        runner._handle_tasks_stuck_in_queued()
        real.story.airflow.settle()
    yield states == ["queued"] * 3
    yield real.runs("job")[0].tasks[0]["state"] == "failed"


@fact()
def faulty_timetable_is_only_logged(real):
    """shows up as runs that are missing

    Airflow only logs it
    """
    plugin = real.source("plugins/alternating_weeks.py")
    fault = "bounds = 1 / 0 if last_automated_data_interval else []"
    faulty = plugin.replace("bounds = []", fault)
    install_plugins({"alternating_weeks.py": faulty})
    real.deploy("dags/growers_call.py", unpause=True)
    real.run_until("2025-01-03")
    log, kind = Mock(), type(_as_scheduled(real))
    if real.minor >= (3, 1):
        real.until_the_end(patch(f"{kind.__module__}.log", log))
    else:
        real.until_the_end(patch("airflow.models.dag.DAG.log", log))
    real.deploy("dags/growers_call.py")
    real.run_until("2025-01-17")
    yield len(real.runs("growers_call")) == 1
    yield log.exception.called
