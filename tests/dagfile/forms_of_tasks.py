"""Ways to write tasks. `edges` lists each task with those upstream of it."""

from textwrap import dedent, indent

from tests.dagfile.sources import UNSET, Form, Rejected

IMPORTS = """\
from datetime import time
from airflow.decorators import task_group
from airflow.models.baseoperator import BaseOperator, chain, chain_linear, cross_downstream
from airflow.operators.bash import BashOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator, PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.base import BaseSensorOperator
from airflow.sensors.date_time import DateTimeSensor, DateTimeSensorAsync
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.time_delta import TimeDeltaSensor
from airflow.sensors.time_sensor import TimeSensor
from airflow.utils.edgemodifier import Label
from airflow.utils.task_group import TaskGroup
from airflow.utils.trigger_rule import TriggerRule
def T(name, **options): return BashOperator(task_id=name, bash_command="true", **options)
@task
def f(*inputs, **named): pass
"""


def tasks(body, arguments=""):
    header = f'with DAG("job", schedule=None, start_date=JAN, {arguments}) as job:'
    return f"{IMPORTS}{header}\n{indent(dedent(body).strip(), '    ')}"


def edges(*lines):
    """`edges("a", "b: a")` has a task `a`, and a task `b` that comes after it."""
    pairs = (line.partition(":") for line in lines)
    return {"edges": {name: sorted(before.split()) for name, _, before in pairs}, "unmodelled": []}


def settings(**by_task):
    return {"settings": by_task, "unmodelled": []}


def unmodelled(*whats):
    return {"unmodelled": list(whats)}


def waits(arguments, before=""):
    sensor = f'ExternalTaskSensor(task_id="a", external_dag_id="other", {arguments})'
    return tasks(f"{dedent(before)}\n{sensor}")


def triggers(arguments):
    return tasks(f'TriggerDagRunOperator(task_id="a", trigger_dag_id="other", {arguments})')


ABCD = 'a, b, c, d = (T(name) for name in "abcd")\n'
DIAMOND = edges("a", "b: a", "c: a", "d: b c")
GROUP = 'with TaskGroup("g") as g:\n    x = T("x"); y = T("y"); x >> y; T("z")\n'
GROUPED = ("g.x: a", "g.y: g.x", "g.z: a")

EDGES = {
    "shifts": Form(tasks(ABCD + "a >> [b, c] >> d"), DIAMOND),
    "backwards": Form(tasks(ABCD + "d << (b, c) << a"), DIAMOND),
    "methods": Form(tasks(ABCD + "a.set_downstream([b, c]); d.set_upstream([b, c])"), DIAMOND),
    "chain": Form(tasks(ABCD + "chain(a, [b, c], d)"), DIAMOND),
    "chain pairs": Form(tasks(ABCD + "chain([a, b], [c, d])"), edges("a", "b", "c: a", "d: b")),
    "chain_linear": Form(
        tasks(ABCD + "chain_linear([a, b], [c, d])"), edges("a", "b", "c: a b", "d: a b")
    ),
    "cross_downstream": Form(
        tasks(ABCD + "cross_downstream([a, b], to_tasks=[c, d])"),
        edges("a", "b", "c: a b", "d: a b"),
    ),
    "labels": Form(tasks(ABCD + 'a >> Label("x") >> [b, c] >> Label("y") >> d'), DIAMOND),
    "a label out of a group": Form(
        tasks(GROUP + 'x >> Label("on") >> T("b")'), edges("g.x", "g.y: g.x", "g.z", "b: g.y g.z")
    ),
    "get_task": Form(tasks('T("a"); job.get_task(task_id="a") >> T("b")'), edges("a", "b: a")),
    "joined by an edge": Form(
        f'{IMPORTS}job = DAG("job", schedule=None)\nT("a", dag=job) >> T("b")', edges("a", "b: a")
    ),
    "a group": Form(tasks(GROUP + 'T("a") >> g >> T("b")'), edges("a", *GROUPED, "b: g.y g.z")),
    "nested groups": Form(
        tasks("""
            with TaskGroup("out"):
                with TaskGroup("plain", prefix_group_id=False): T("a")
                inner = TaskGroup(group_id="in")
            T("b", task_group=inner)
        """),
        edges("a", "out.in.b"),
    ),
    "an empty group": Form(
        tasks('T("a") >> TaskGroup("g") >> T("b")'),
        unmodelled("a dependency on an empty task group"),
    ),
    "a group function": Form(
        tasks("""
            @task_group
            def g(x): f(f(x))
            g(f()) >> g(1) >> g.override(group_id="h")(2)
        """),
        edges(
            *("f", "g.f: f", "g.f__1: g.f", "g__1.f: g.f__1", "g__1.f__1: g__1.f"),
            *("h.f: g__1.f__1", "h.f__1: h.f"),
        ),
    ),
    "a subclass of TaskGroup": Form(
        tasks("""
            class Pair(TaskGroup):
                def __init__(self, name):
                    super().__init__(group_id=name)
                    T("a", task_group=self) >> T("b", task_group=self)
            Pair("one") >> Pair("two")
        """),
        edges("one.a", "one.b: one.a", "two.a: one.b", "two.b: two.a"),
    ),
    "calls are numbered": Form(
        tasks('f(f(), x={"y": [f()["key"]]}); f.override(task_id="f__7")(); f()'),
        edges("f", "f__1", "f__2: f f__1", "f__7", "f__8"),
    ),
    "an operator's output": Form(
        tasks('PythonOperator(task_id="b", python_callable=print, op_args=[T("a").output])'),
        edges("a", "b: a"),
    ),
    "a result in text": Form(tasks('f(f"{f()}")'), edges("f", "f__1")),
    "a task_id that makes no task": Form(
        tasks("""
            from airflow.models.taskinstancekey import TaskInstanceKey
            TaskInstanceKey(dag_id="job", task_id="a", run_id="x"); T("a")
        """),
        edges("a"),
    ),
    "a cycle": Form(tasks(ABCD + "a >> b >> c >> a"), Rejected("cycle")),
    "an id twice": Form(tasks('T("a"); T("a")'), Rejected("'a' is used twice")),
    "an id twice, caught": Form(
        tasks('T("a")\ntry: T("a")\nexcept Exception: pass'),
        unmodelled("a second task with the id 'a'"),
    ),
    "a bad id": Form(tasks('T("a b")'), Rejected("not a task_id")),
    "list to list": Form(tasks(ABCD + "[a, b] >> [c, d]"), Rejected("a list to a list")),
    "uneven chain": Form(tasks(ABCD + "chain([a], [b, c])"), Rejected("cannot pair")),
    "to nothing": Form(tasks('T("a") >> (lambda: None)()'), Rejected("not to None")),
}

SETTINGS = {
    "of the DAG": Form(
        tasks('T("a")', "dagrun_timeout=timedelta(hours=1), max_active_tasks=3"),
        {"dagrun_timeout": 3600, "max_active_tasks": 3},
    ),
    "layers of defaults": Form(
        tasks(
            """
            T("a")
            with TaskGroup("g", prefix_group_id=False, default_args={"retries": 2}):
                with TaskGroup("h", prefix_group_id=False): T("b")
                T("c", default_args={"retries": 3}); T("d", retries=None, pool=None)
            """,
            'default_args={"retries": "1", "pool": "db"}',
        ),
        settings(
            a={"retries": 1, "pool": "db"},
            b={"retries": 2, "pool": "db"},
            c={"retries": 3, "pool": "db"},
            d={"retries": 0, "pool": "default_pool"},
        ),
    ),
    "waiting": Form(
        tasks('T("a", wait_for_downstream=True, trigger_rule=TriggerRule.ALL_DONE)'),
        settings(a={"depends_on_past": True, "trigger_rule": "all_done"}),
    ),
    "delays": Form(
        tasks("""
            T("a", retry_delay=30, retry_exponential_backoff=True, max_retry_delay=timedelta(1),
              execution_timeout=timedelta(minutes=1))
        """),
        settings(a={"retry_delay": 30, "retry_backoff": 2, "execution_timeout": 60}),
    ),
    "a factor for the backoff": Form(
        tasks('T("a", retry_exponential_backoff=3.0)'),
        Rejected("retry_exponential_backoff"),
        settings(a={"retry_backoff": 3}),
    ),
    "slots": Form(
        tasks("""
            T("a", pool_slots=2, priority_weight=-4, weight_rule="absolute",
              max_active_tis_per_dag=1, max_active_tis_per_dagrun=2)
        """),
        settings(a={"pool_slots": 2, "priority_weight": -4, "weight_rule": "absolute"}),
    ),
    "set later": Form(tasks('T("a").retries = 4'), settings(a={"retries": 4})),
    "an old trigger rule": Form(
        tasks('T("a", trigger_rule="dummy")'),
        settings(a={"trigger_rule": "always"}),
        Rejected("not a trigger rule"),
    ),
    "a bad trigger rule": Form(tasks('T("a", trigger_rule="done")'), Rejected("trigger rule")),
    "a timeout as a number": Form(tasks('T("a", execution_timeout=60)'), Rejected("timedelta")),
    "an operator's own parameters": Form(
        tasks(
            """
            class Report(BaseOperator):
                def __init__(self, *, name, end_date, tries=0, **options):
                    super().__init__(task_id=f"report_{name}", retries=tries, **options)
                    self.until = end_date
            Report(name="a", end_date=datetime(2020, 2, 1))
            """,
            'default_args={"tries": 5}',
        ),
        settings(report_a={"retries": 5}) | {"latest": None},
    ),
}

OPERATORS = {
    "empty and latest only": Form(
        tasks('EmptyOperator(task_id="a"); LatestOnlyOperator(task_id="b")'),
        settings(a={"operator": "Empty"}, b={"operator": "LatestOnly"}),
    ),
    "a sensor's defaults": Form(
        tasks(
            """
            class Ready(BaseSensorOperator):
                def poke(self, context): return True
            Ready(task_id="a", poke_interval=timedelta(minutes=5))
            task.sensor(task_id="b", soft_fail=True)(lambda: True)()
            """,
            'default_args={"mode": "reschedule", "timeout": 90}',
        ),
        settings(
            a={"mode": "reschedule", "timeout": 90, "poke_interval": 300},
            b={"mode": "reschedule", "soft_fail": True},
        ),
    ),
    "another DAG's task": Form(
        waits('external_task_id="x", execution_delta=timedelta(hours=1), failed_states=["failed"]'),
        settings(a={"task_ids": ["x"], "execution_delta": 3600, "failed_states": ["failed"]}),
    ),
    "a deferred wait for another DAG": Form(
        waits("deferrable=True, poke_interval=30"),
        settings(a={"poke_interval": 2}),
        settings(a={"poke_interval": 30}),
        dict.fromkeys(("3.0", "3.1", "3.2"), settings(a={"poke_interval": 2})),
    ),
    "a date function": Form(
        waits("execution_date_fn=lambda date: date - timedelta(hours=2)"),
        settings(a={"execution_delta": 7200}),
    ),
    "a date function that is run later": Form(
        waits("execution_date_fn=at); N = (3", "N = 1\ndef at(d, **_): return d.add(hours=N)"),
        settings(a={"execution_delta": -10800}),
    ),
    "times": Form(
        tasks("""
            TimeSensor(task_id="a", target_time=time(9))
            TimeDeltaSensor(task_id="b", delta=timedelta(hours=1))
            DateTimeSensorAsync(task_id="c", target_time="2025-03-01T09:00:00+01:00")
            DateTimeSensor(task_id="d", target_time="{{ data_interval_end.add(hours=1) }}")
        """),
        settings(
            a={"target": "09:00:00"},
            b={"delta": 3600},
            c={"target": "2025-03-01 08:00:00+00:00", "mode": "deferrable"},
            d={"target": "data_interval_end + 3600"},
        ),
    ),
    "a trigger": Form(
        triggers('wait_for_completion=True, failed_states=[], logical_date="{{ ds }}"'),
        settings(a={"dag_id": "other", "failed_states": [], "logical_date": "ds + 0"}),
    ),
    "a trigger's execution_date": Form(
        tasks(
            'TriggerDagRunOperator(task_id="a", trigger_dag_id="other")',
            'default_args={"execution_date": "{{ ds }}"}',
        ),
        settings(a={"logical_date": "ds + 0"}),
        settings(a={"logical_date": "now"}),
    ),
    "a trigger without a date": Form(
        triggers("logical_date=None"),
        settings(a={"logical_date": "now"}),
        settings(a={"logical_date": None}),
    ),
}

UNMODELLED = {
    "a branch": Form(
        tasks('BranchPythonOperator(task_id="a", python_callable=print)'), unmodelled("a branch")
    ),
    "a short circuit": Form(
        tasks('task.short_circuit(task_id="a")(lambda: 1)()'), unmodelled("a short circuit")
    ),
    "mapped": Form(
        tasks('BashOperator.partial(task_id="a").expand(bash_command=f())'),
        edges("f", "a: f") | unmodelled("a mapped task"),
    ),
    "a teardown": Form(
        tasks('T("a") >> T("b").as_teardown()'), unmodelled("a setup or teardown task")
    ),
    "backoff": Form(waits("exponential_backoff=True"), unmodelled("a task's exponential_backoff")),
    "a date function that rounds": Form(
        waits("execution_date_fn=lambda date: date.replace(hour=0)"),
        unmodelled("what this ExternalTaskSensor waits for"),
    ),
    "an unknown setting": Form(
        tasks(f'T("a", pool={UNSET})'), unmodelled(f"a task's pool that hangs on {UNSET}")
    ),
    "an unknown id": Form(tasks(f"T({UNSET})"), unmodelled(f"an id that hangs on {UNSET}")),
    "one id in two branches": Form(
        tasks(f'b = T("b")\nif {UNSET}: T("a") >> b\nelse: b >> T("a")'),
        edges("b", "a: b")
        | unmodelled(f"a task or a dependency that hangs on a branch on {UNSET}"),
    ),
}
