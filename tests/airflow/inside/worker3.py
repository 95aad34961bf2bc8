"""What an Airflow 3 worker and triggerer do with one task instance.

The execution API is slow to import, so it is imported by the functions that need it.
"""

import os
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from uuid import UUID

import psutil
import structlog
from airflow.providers.standard.triggers.temporal import DateTimeTrigger as DateTimeTrigger
from airflow.sdk.api.datamodels._generated import TaskInstance
from airflow.sdk.bases.sensor import BaseSensorOperator as BaseSensorOperator
from airflow.sdk.execution_time import supervisor, task_runner
from airflow.sdk.execution_time.comms import TaskRescheduleStartDate
from airflow.serialization import serialized_objects
from airflow.utils.session import create_session

from .calls import around, call

CLAIMED = {"hostname": "replay"}  # What a worker writes on a task instance that it takes up.
Supervisor = supervisor.InProcessTestSupervisor
# A thread and a socket for each task, which only a virtualenv's process would use.
Supervisor._setup_subprocess_socket = lambda self: nullcontext()
# The older releases build the whole API anew for each task, which takes seconds.
supervisor.in_process_api_server = cache(supervisor.in_process_api_server)


@around(Supervisor, "send_msg")
def _(send, self, message, *arguments, **keywords):
    """A socket would have the message parsed. On 3.0, this one is built with its date as text."""
    if isinstance(message, TaskRescheduleStartDate):
        message = TaskRescheduleStartDate(start_date=message.start_date)
    send(self, message, *arguments, **keywords)


def aside():
    return supervisor.set_supervisor_comms(None)


def triggerer():
    """While this lasts, a trigger can ask the execution API about other DAGs."""
    served = Supervisor(
        id=UUID(int=0),
        pid=os.getpid(),
        process=psutil.Process(),
        process_log=structlog.get_logger(),
        client=Supervisor._api_client(),
    )
    served.comms = supervisor.InProcessSupervisorComms(supervisor=served)
    return supervisor.set_supervisor_comms(served.comms)


def run_operator(instance, task) -> BaseException | None:
    """Run the operator's own code, from `queued` to the next state. Returns what it raised."""
    known = {name: getattr(instance, name, None) for name in TaskInstance.model_fields}
    given = {name: value for name, value in known.items() if value is not None}
    return supervisor.run_task_in_process(TaskInstance(**given | {"map_index": -1}), task).error


def end(instance, task, state, installation) -> None:
    """End a running try whose work was not run."""
    routes = import_module("airflow.api_fastapi.execution_api.routes.task_instances")
    now = datetime.now(UTC)
    if state == "success":
        outlets = [each.model_dump() for each in task_runner._build_asset_profiles(task.outlets)]
        payload = routes.TISuccessStatePayload(state=state, end_date=now, task_outlets=outlets)
    elif state == "failed" and routes._is_eligible_to_retry(
        instance.state, instance.try_number, instance.max_tries
    ):
        payload = routes.TIRetryStatePayload(state="up_for_retry", end_date=now)
    else:
        payload = routes.TITerminalStatePayload(state=state, end_date=now)
    with create_session() as session:
        routes.ti_update_state(UUID(str(instance.id)), payload, session, installation.api_bag)


def report_terminated(instance, task, installation) -> None:
    """A running try was cleared. Its supervisor stops it, and the executor tells the scheduler."""
    scheduler = installation.scheduler
    (executor,) = scheduler.job.executors
    workloads = import_module("airflow.executors.base_executor")
    by_id = getattr(workloads, "TaskInstanceUuid", None)  # From 3.4.
    executor.success(by_id(instance.id) if by_id else instance.key)
    with create_session() as session:
        call(scheduler._process_executor_events, executor=executor, session=session)


def trigger_arguments(row) -> dict:
    decode = getattr(serialized_objects, "smart_decode_trigger_kwargs", None)
    decode = decode or import_module("airflow.serialization.decoders").smart_decode_trigger_kwargs
    return {name: decode(value) for name, value in row.kwargs.items()}
