"""Slips in a call, a link or an attribute, each beside the look-alikes that import."""

from tests.dagfile.forms_of_errors import DAILY, JOB, attempt
from tests.dagfile.sources import UNSET, Form, Rejected, Unread, job

OPERATORS = """
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.time_sensor import TimeSensor
"""
EITHER_TRIGGER = """
try:
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
except ImportError:
    from airflow.operators.trigger_dagrun import TriggerDagRunOperator
"""
OLD_DATE = 'TriggerDagRunOperator(task_id="a", trigger_dag_id="x", execution_date="{{ ds }}")'
UNKNOWN = 'json.loads(os.fspath(\'{"task_id": "a"}\'))'
NO_RETRY = Rejected("has no argument retry; did you mean retries?")
NO_ID = Rejected("needs a task_id")


def tasks(body, before="", defaults=""):
    arguments = f"{DAILY}, default_args=dict({defaults})"
    return job(arguments, f"import json{OPERATORS}{before}", body.strip().replace("\n", "\n    "))


def sensor(arguments):
    return tasks(f'ExternalTaskSensor(task_id="a", external_dag_id="x", {arguments})')


def decorated(decorator, body="work()"):
    return tasks(body, f"@{decorator}\ndef work(x=1): pass")


def subclass(body):
    return tasks('Mine(task_id="a", retry=3)', f"class Mine(EmptyOperator):\n    {body}")


CALLS = {
    "a misspelt name": Form(tasks('EmptyOperator(task_id="a", retry=3)'), NO_RETRY),
    "a misspelt command": Form(
        tasks('BashOperator(task_id="a", bash_comand="x")'), Rejected("mean bash_command?")
    ),
    "a misspelt id": Form(
        tasks('BashOperator(taskid="a", bash_command="x")'), Rejected("mean task_id?")
    ),
    "from a dict": Form(tasks('EmptyOperator(task_id="a", **{"retry": 3})'), NO_RETRY),
    "outside any DAG": Form('EmptyOperator(task_id="b", retry=3)\n' + job(DAILY), NO_RETRY),
    "of a decorator": Form(decorated("task(retry=3)"), NO_RETRY),
    "of an override": Form(decorated("task.bash", "work.override(retry=3)()"), NO_RETRY),
    "of a decorator that is not called": Form(decorated("task(retry=3)", "pass"), JOB),
    "of a decorated function": Form(decorated("task", "work(x=2)"), JOB),
    "that a decorator takes out": Form(decorated("task(on_failure_fail_dagrun=False)"), JOB),
    "of a decorated sensor": Form(decorated('task.sensor(mode="reschedule", timeout=5)'), JOB),
    "of a mapped task": Form(
        tasks('BashOperator.partial(task_id="a").expand(bash_command=["x"])'), JOB
    ),
    "in default_args": Form(tasks('EmptyOperator(task_id="a")', defaults="retry=3"), JOB),
    "in a task's default_args": Form(
        tasks('EmptyOperator(task_id="a", default_args={"retry": 3})'), JOB
    ),
    "that a subclass takes": Form(
        subclass("def __init__(self, retry, **kwargs): super().__init__(**kwargs)"), JOB
    ),
    "that a subclass takes out": Form(
        subclass('def __init__(self, **k): k.pop("retry"); EmptyOperator.__init__(self, **k)'), JOB
    ),
    "of a provider's operator": Form(
        tasks(
            'SQLExecuteQueryOperator(task_id="a", sql="x", autocommit=True)',
            "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator",
        ),
        JOB,
    ),
    "dropped, on a provider's operator": Form(
        tasks(
            'SQLExecuteQueryOperator(task_id="a", sql="x", task_concurrency=1)',
            "from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator",
        ),
        JOB,
        Rejected("write max_active_tis_per_dag"),
    ),
    "of the old empty operator": Form(
        tasks(
            'DummyOperator(task_id="a", retry=3)',
            "from airflow.operators.dummy import DummyOperator",
        ),
        NO_RETRY,
        Rejected("has no airflow.operators.dummy"),
    ),
    "caught": Form(attempt('EmptyOperator(task_id="b", retry=3)', "Exception") + job(DAILY), JOB),
    "in a branch": Form(tasks(f'if {UNSET} == "y": EmptyOperator(task_id="a", retry=3)'), JOB),
    "the old date of a trigger": Form(tasks(OLD_DATE), JOB, Rejected("write logical_date")),
    "the old date of either trigger": Form(
        tasks(OLD_DATE, EITHER_TRIGGER), JOB, Rejected("write logical_date")
    ),
    "new in the standard provider": Form(
        tasks('TimeSensor(task_id="a", target_time=JAN.time(), deferrable=False)'),
        Rejected("in Airflow 2 TimeSensor has no argument deferrable"),
        JOB,
    ),
    "new in 3.3": Form(
        tasks('EmptyOperator(task_id="a", retry_policy=None)'),
        Rejected("no argument retry_policy"),
        JOB,
        dict.fromkeys(("3.0", "3.1", "3.2"), Rejected("no argument retry_policy")),
    ),
    "no id": Form(tasks("EmptyOperator()"), NO_ID),
    "an id by position": Form(tasks('BashOperator("a", bash_command="x")'), Rejected("by name")),
    "an id in default_args": Form(tasks("EmptyOperator()", defaults='task_id="a"'), JOB),
    "an id among unknown arguments": Form(tasks(f"EmptyOperator(**{UNKNOWN})"), JOB),
    "an id among unknown defaults": Form(
        tasks(f"EmptyOperator(default_args={UNKNOWN})"), Unread("json.loads")
    ),
    "an id that a subclass gives": Form(
        tasks(
            "Mine()",
            "class Mine(EmptyOperator):\n"
            '    def __init__(self, **k): super().__init__(task_id="a")',
        ),
        JOB,
    ),
    "no such mode": Form(sensor('mode="rescheduled"'), Rejected("not 'rescheduled'")),
    "no such mode, for a function": Form(decorated('task.sensor(mode="Poke")'), Rejected("mode")),
    "a mode": Form(sensor('mode="reschedule"'), JOB),
    "a delta and a function": Form(
        sensor("execution_delta=timedelta(0), execution_date_fn=lambda d: d"), Rejected("not both")
    ),
    "a function and no delta": Form(
        sensor("execution_delta=None, execution_date_fn=lambda d: d"), JOB
    ),
}

A_TASK = 'EmptyOperator(task_id="a")'
UNCALLED = Rejected("call a @task function first")
LINKS = {
    "to a task function": Form(decorated("task", f"{A_TASK} >> work"), UNCALLED),
    "from a task function": Form(decorated("task", f"work >> {A_TASK}"), UNCALLED),
    "in a list": Form(decorated("task", "work() >> [work(), work]"), UNCALLED),
    "between two": Form(decorated("task", "work >> work"), UNCALLED),
    "to a plain function": Form(tasks(f"{A_TASK} >> work", "def work(): pass"), UNCALLED),
    "to a group's function": Form(
        tasks(
            f"{A_TASK} >> work",
            "from airflow.decorators import task_group\n@task_group\ndef work(): pass",
        ),
        UNCALLED,
    ),
    "called": Form(decorated("task", f"{A_TASK} >> work()"), JOB),
    "called, with its function by name": Form(
        tasks(f"{A_TASK} >> task(python_callable=work)(work)", "def work(x): pass"), JOB
    ),
    "caught": Form(decorated("task", attempt(f"{A_TASK} >> work", "Exception")), JOB),
}


def before(code):
    return job(DAILY, code)


def after(code):
    return f"{job(DAILY)}\n{code}"


STATE = "from airflow.utils.state import State\n"
RUN_TYPE = "from airflow.utils.types import DagRunType\n"
ATTRIBUTES = {
    "of the module datetime": Form(before("datetime.datetime(2025, 1, 1)"), Rejected("the class")),
    "of the class datetime": Form(before("import datetime\ndatetime.now()"), Rejected("module")),
    "of pendulum": Form(before("pendulum.datetme(2025, 1, 1)"), Rejected("mean datetime?")),
    "of pendulum's function": Form(before("pendulum.datetime.now()"), Rejected("has no now")),
    "imported": Form(before("from datetime import timedelt"), Rejected("mean timedelta?")),
    "imported from a module of pendulum": Form(
        before("from pendulum.datetime import DateTime"), JOB
    ),
    "that is not modelled": Form(before("datetime.fromordinal(9), pendulum.local_timezone"), JOB),
    "that the file gives": Form(before("pendulum.mine = 1\npendulum.mine"), JOB),
    "in an annotation that is not run": Form(
        before("def f():\n    x: datetime.datetime = 1\nf()"), JOB
    ),
    "after a star": Form(before("from airflow.utils.sqlalchemy import *\ndatetime.datetime"), JOB),
    "caught": Form(before(attempt("datetime.datetime", "AttributeError")), JOB),
    "an old state": Form(before(f"{STATE}State.SHUTDOWN"), JOB, Rejected("no State.SHUTDOWN")),
    "no such state": Form(before(f"{STATE}State.FAILURE"), Rejected("no State.FAILURE")),
    "some states": Form(before(f"{STATE}State.NONE, State.finished"), JOB),
    "an old type of run": Form(
        before(f"{RUN_TYPE}DagRunType.DATASET_TRIGGERED"), JOB, Rejected("DATASET_TRIGGERED")
    ),
    "an old state, caught": Form(before(attempt("State.SHUTDOWN", "AttributeError", STATE)), JOB),
    "of a DAG in 2": Form(after("job.schedule_interval"), JOB, Rejected("DAG.schedule_interval")),
    "of a DAG in 3": Form(after("job.schedule"), Rejected("no DAG.schedule"), JOB),
    "of a DAG, with a default": Form(after('getattr(job, "schedule_interval", None)'), JOB),
    "of a DAG, if it has it": Form(
        after('if hasattr(job, "schedule_interval"): job.schedule_interval'), JOB
    ),
}
