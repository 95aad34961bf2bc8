"""Outages, and what each kind of alarm notices."""

import os
from copy import deepcopy
from datetime import timedelta
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant

PARCELS = "parcel_tracking"


def _parcels(real, arguments="catchup=False"):
    source = real.source("dags/parcel_tracking.py")
    return source.replace("catchup=False", arguments)


def _hours(real, dag_id=PARCELS):
    return [instant(run.run_after).hour for run in real.runs(dag_id)]


@fact()
def outage_makes_up_runs_as_a_pause_does(real):
    """To a cron, an outage is just like

    a pause
    """
    real.run_until("2025-01-06 09:59")
    expected = {False: [11, 13], True: [10, 11, 12, 13]}
    for catchup in expected:
        source = _parcels(real, f"catchup={catchup}")
        if real.major == 3:  # So that both versions begin at 10:00.
            source = source.replace("6, 9,", "6, 10,")
        real.deploy(source.replace(PARCELS, f"catchup_{catchup}"))
    real.run_until("2025-01-06 11:30")
    for catchup in expected:
        real.do("unpause", f"catchup_{catchup}")
    real.do("scheduler_down")
    real.run_until("2025-01-06 13:30")
    real.do("scheduler_up")
    for catchup, hours in expected.items():
        yield _hours(real, f"catchup_{catchup}") == hours


@fact()
def requests_need_no_scheduler(real):
    """you can still unpause and trigger"""
    real.run_until("2025-01-06 08:30")
    real.deploy("dags/parcel_tracking.py")
    real.do("scheduler_down")
    yield real.do("unpause", PARCELS)
    yield real.do("trigger", PARCELS)
    yield [run.state for run in real.runs(PARCELS)] == ["queued"]


def _start_and_stop_the_scheduler(real):
    runner = real.story.airflow.scheduler.runner
    with (
        patch.dict(os.environ),
        patch.object(runner, "register_signals"),
        patch.object(runner, "_run_scheduler_loop") as loop,
        patch("airflow.executors.base_executor.BaseExecutor.end"),
    ):
        runner._execute()
    assert loop.called


@fact(on=2)
def airflow_2_scheduler_starts_the_parser(real):
    """parses them inside the scheduler"""
    agent = "airflow.dag_processing.manager.DagFileProcessorAgent"
    with patch(agent) as parser:
        _start_and_stop_the_scheduler(real)
    yield parser.return_value.start.called


@fact(on=3)
def airflow_3_parser_is_started_apart(real):
    """separate DAG processor"""
    manager = "airflow.dag_processing.manager.DagFileProcessorManager"
    with patch(f"{manager}.run") as parse, patch.dict(os.environ):
        _start_and_stop_the_scheduler(real)
        yield not parse.called
        # On 3.0 it would load Airflow's settings anew, under later probes.
        command = "airflow.cli.commands.dag_processor_command"
        reload = f"{command}.reload_configuration_for_dag_processing"
        with patch("signal.signal"), patch(reload, create=True):
            real.command("airflow dag-processor")
        yield parse.called


@fact(on=2)
def stale_plan_makes_the_first_missed_run(real):
    """wakes with an old note of which run is next, and may make the *first*
    missed run as well as the latest
    """
    airflow = real.story.airflow
    real.run_until("2025-01-06 09:59")
    real.deploy("dags/parcel_tracking.py", unpause=True)
    airflow.now = instant("2025-01-06 13:25")  # No file is parsed meanwhile.
    airflow.clock.move_to(airflow.now)
    airflow.scheduler.take_turn()
    airflow.settle()
    hours = [
        instant(run.data_interval_end).hour for run in real.runs(PARCELS)
    ]
    yield hours == [10, 13]


@fact()
def pausing_after_failures_is_experimental(real):
    """marked as experimental"""
    from airflow.configuration import conf

    options = conf.configuration_description["core"]["options"]
    setting = options["max_consecutive_failed_dag_runs_per_dag"]
    yield setting["description"].startswith("(experimental)")


@fact()
def commands_pause_and_unpause_a_dag(real):
    """until you run `airflow dags unpause parcel_tracking`

    **Pause the DAG** with `airflow dags pause DAG_ID`
    """
    real.deploy("dags/parcel_tracking.py")
    for command, is_paused in ("unpause", False), ("pause", True):
        real.command(f"airflow dags {command} {PARCELS}")
        yield real.story.checkpoint()["paused"] == {PARCELS: is_paused}


@fact()
def continuous_needs_a_limit_of_one(real):
    """Give it `max_active_runs=1`, or the file fails to import"""

    def error(arguments):
        source = _parcels(real, arguments).replace("@hourly", "@continuous")
        return real.import_error(source)

    yield "max_active_runs" in error("catchup=False")
    yield "max_active_runs" in error("max_active_runs=2")
    yield not error("max_active_runs=1")


def _failure_callbacks(real):
    """Switches the DAG on. The list fills as callbacks are sent."""
    called = []

    def note(_dag, callback=None):
        if callback and callback.is_failure_callback:
            called.append(callback.run_id)

    runner = real.story.airflow.scheduler.runner
    sending = patch.object(runner, "_send_dag_callbacks_to_processor", note)
    real.until_the_end(sending)
    real.run_until("2025-01-06 08:59")
    source = _parcels(real, "catchup=False, on_failure_callback=print")
    real.deploy(source, unpause=True)
    return called


@fact()
def failure_callback_notices_a_failed_run(real):
    """A failure callback

    A run that fails
    """
    called = _failure_callbacks(real)
    real.do("runs_take", PARCELS, seconds=0, state="failed")
    real.run_until("2025-01-06 10:00")
    yield bool(called)
    yield called == [run.run_id for run in real.runs(PARCELS)]


@fact()
def failure_callback_misses_late_and_missing_runs(real):
    """A run that is late, or was never made"""
    called = _failure_callbacks(real)
    real.do("scheduler_down")
    real.run_until("2025-01-06 11:50")
    real.do("scheduler_up")
    yield _hours(real) == [11]
    yield not called


DEADLINE = """
from datetime import timedelta
from airflow.sdk.definitions.deadline import (
    AsyncCallback, DeadlineAlert, DeadlineReference
)
ALERT = DeadlineAlert(
    reference=DeadlineReference.DAGRUN_LOGICAL_DATE,
    interval=timedelta(minutes=30),
    callback=AsyncCallback("asyncio.wait"),
)
"""


def _deploy_with_a_deadline(real):
    installation = real.story.airflow.installation
    store = installation.store

    def store_copies(dags, session):  # 3.2 edits what the bench parses again.
        copies = [type(dag)(data=deepcopy(dag.data)) for dag in dags]
        return store(copies, session)

    real.until_the_end(patch.object(installation, "store", store_copies))
    real.run_until("2025-01-06 08:59")
    real.deploy(DEADLINE + _parcels(real, "catchup=False, deadline=ALERT"))


def _missed_deadlines(real):
    """Those for which one turn of the scheduler's loop raises an alert."""
    runner, missed = real.story.airflow.scheduler.runner, []

    def note(deadline, *_arguments, **_keywords):
        missed.append(f"{deadline.deadline_time:%H:%M}")

    loop = "airflow.jobs.scheduler_job_runner"
    with (
        patch("airflow.models.deadline.Deadline.handle_miss", note),
        patch(f"{loop}.perform_heartbeat"),
        patch(f"{loop}.time.sleep"),
        patch("airflow.executors.base_executor.BaseExecutor.heartbeat"),
        patch.object(runner, "adopt_or_reset_orphaned_tasks"),
        patch.object(runner, "num_runs", 1),
    ):
        runner._run_scheduler_loop()
    return missed


@fact()
def deadline_alert_notices_an_unfinished_run(real):
    """A run that has not ended by a set time

    A deadline alert, from Airflow 3.1
    """
    if real.minor < (3, 1):
        yield "deadline" in real.import_error(DEADLINE)
        return
    _deploy_with_a_deadline(real)
    real.do("unpause", PARCELS)
    real.run_until("2025-01-06 09:59")
    real.do("runs_take", PARCELS, seconds=3000)
    real.run_until("2025-01-06 10:31")
    yield [run.state for run in real.runs(PARCELS)] == ["success", "running"]
    yield _missed_deadlines(real) == ["10:30"]


@fact()
def deadline_comes_with_the_run(real):
    """No run: the deadline is created with the run"""
    if real.minor < (3, 1):
        yield "deadline" in real.import_error(DEADLINE)
        return
    _deploy_with_a_deadline(real)
    real.do("runs_take", PARCELS, seconds=3000)
    real.run_until("2025-01-06 09:31")
    yield not real.sql("SELECT 1 FROM deadline")
    real.do("unpause", PARCELS)
    yield len(real.sql("SELECT 1 FROM deadline")) == 1


def _health(real, silent_for):
    """The report, when the scheduler's last heartbeat is that old."""
    from airflow.api.common.airflow_health import get_airflow_health
    from airflow.jobs.job import Job
    from airflow.utils.session import create_session

    job = Job(job_type="SchedulerJob", state="running")
    job.latest_heartbeat = real.now - silent_for
    with create_session() as session:
        session.add(job)
    return get_airflow_health()


@fact()
def health_check_notices_a_silent_scheduler(real):
    """A health check

    A scheduler that is down
    """
    for minutes, status in (5, "unhealthy"), (0, "healthy"):
        report = _health(real, timedelta(minutes=minutes))
        yield report["scheduler"]["status"] == status


@fact()
def health_check_misses_a_stopped_dag(real):
    """A paused or broken DAG"""
    from airflow.api.common.airflow_health import get_airflow_health
    from airflow.models.errors import ParseImportError
    from airflow.utils.session import create_session

    real.deploy("dags/parcel_tracking.py", unpause=True)
    before = _health(real, timedelta(0))
    real.do("pause", PARCELS)
    with create_session() as session:
        session.add(ParseImportError(filename="a.py", stacktrace="NameError"))
    yield before["scheduler"]["status"] == "healthy"
    yield get_airflow_health() == before
