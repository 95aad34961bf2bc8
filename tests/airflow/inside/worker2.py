"""What an Airflow 2 worker and triggerer do with one task instance."""

from contextlib import nullcontext

from airflow.exceptions import AirflowTaskTimeout
from airflow.models import taskinstance
from airflow.sensors.base import BaseSensorOperator as BaseSensorOperator
from airflow.triggers.temporal import DateTimeTrigger as DateTimeTrigger
from airflow.utils.context import OutletEventAccessors
from airflow.utils.session import create_session

CLAIMED = {"job_id": 1}  # What a worker writes on a task instance that it takes up.
aside = triggerer = nullcontext
# It refuses a second task in one process. Only mapped tasks use the session that it keeps.
taskinstance.set_current_task_instance_session = lambda session: nullcontext()


def run_operator(instance, task) -> BaseException | None:
    """Run the operator's own code, from `queued` to the next state. Returns what it raised."""
    instance.task = task
    if instance.check_and_change_state_before_execution(verbose=False, job_id="1"):
        try:
            instance._run_raw_task(job_id="1")
        except (Exception, AirflowTaskTimeout) as recorded:
            return recorded
    return None


def end(instance, task, state, installation) -> None:
    """End a running try whose work was not run."""
    instance.task = task
    with create_session() as session:
        if state == "failed":
            instance.handle_failure("the scenario says so", session=session)
            return
        instance.set_state(state, session=session)
        if state == "success":
            instance._register_dataset_changes(events=OutletEventAccessors(), session=session)


def report_terminated(instance, task, installation) -> None:
    """A running try was cleared. Its process takes the signal to stop as a failure."""
    end(instance, task, "failed", installation)


def trigger_arguments(row) -> dict:
    return row.kwargs
