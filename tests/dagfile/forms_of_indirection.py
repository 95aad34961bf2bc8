"""Code that runs later or never, and operators that are wrapped or replaced."""

from textwrap import dedent

from tests.dagfile.forms_of_errors import DAILY, JOB
from tests.dagfile.forms_of_tasks import edges, settings, tasks, unmodelled, waits
from tests.dagfile.sources import Form, Rejected, job

SLIP = "datetime.timedelta(1)"
NO_DATE = unmodelled("what this ExternalTaskSensor waits for")
AN_HOUR = settings(a={"execution_delta": 3600})


def date_function(*lines, before=""):
    body = "".join(f"    {line}\n" for line in (*lines, "return day - timedelta(hours=1)"))
    return waits("execution_date_fn=at", f"{before}\ndef at(day):\n{body}")


DATE_FUNCTIONS = {
    "a slip": Form(date_function(SLIP), NO_DATE),
    "a slip on some days": Form(date_function(f"if day.hour: return day - {SLIP}"), NO_DATE),
    "a raise": Form(date_function("raise ValueError"), NO_DATE),
    "an undefined name": Form(date_function("print(missing)"), NO_DATE),
    "a caught slip": Form(date_function(f"try: {SLIP}", "except AttributeError: pass"), AN_HOUR),
    "an old import": Form(
        date_function("from airflow.utils.dates import days_ago"), AN_HOUR, NO_DATE
    ),
    "an old attribute": Form(date_function("job.schedule_interval"), AN_HOUR, NO_DATE),
    "a DAG is made": Form(date_function('with DAG("b c", schedule="never"): pass'), NO_DATE),
    "a timetable is made": Form(
        date_function(
            'CronTriggerTimetable("@daily", zone="UTC")',
            before="from airflow.timetables.trigger import CronTriggerTimetable",
        ),
        NO_DATE,
    ),
    "a task is made": Form(date_function('T("b", dag=job)'), edges("a")),
    "the DAG is changed": Form(date_function("job.max_active_runs = 1"), {"max_active_runs": 16}),
    "a task is changed": Form(
        date_function("b.retries = 5", 'b >> job.get_task("a")', before='b = T("b")'),
        settings(b={"retries": 0}) | edges("a", "b"),
    ),
    "the DAG's variable is changed": Form(
        f"{date_function('global other', 'other = None')}\nother = DAG('other', schedule=None)",
        ["job", "other"],
    ),
    "the clock is read": Form(date_function("datetime.now()"), NO_DATE),
    "after one that fails": Form(
        date_function(
            before='ExternalTaskSensor(task_id="b", external_dag_id="other", '
            f"execution_date_fn=lambda day: {SLIP})"
        ),
        AN_HOUR | NO_DATE,
    ),
}

WRAPPER = """
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **options): return function(*args, **options)
    return wrapper
"""
EITHER_APPLY = """
try:
    from airflow.utils.decorators import apply_defaults
except ImportError:
    def apply_defaults(function): return function
"""
SESSION = "from airflow.utils.session import provide_session"


def decorated_init(before, decorator, call, arguments=""):
    report = f"""
        class Report(BaseOperator):
            @{decorator}
            def __init__(self, start_date=None, retries=1, session=None, **options):
                super().__init__(retries=retries * 2, **options)
        Report(task_id="a", {call})
    """
    return tasks(before + dedent(report), arguments)


DECORATED = {
    "its own start_date": Form(
        decorated_init(WRAPPER, "logged", 'start_date="{{ ds }}"'), settings(a={"retries": 2})
    ),
    "with default_args": Form(
        decorated_init(WRAPPER, "logged", "", 'default_args={"retries": 3}'),
        settings(a={"retries": 6}),
    ),
    "by unseen code": Form(
        decorated_init(SESSION, "provide_session", "retries=2"),
        unmodelled(
            "a task's retries that hangs on what Report does with its retries",
            'any outlet of Report(task_id="a", retries=2)',
        ),
    ),
    "by apply_defaults, if there is one": Form(
        decorated_init(EITHER_APPLY, "apply_defaults", 'start_date="{{ ds }}"'),
        settings(a={"retries": 2}),
    ),
    "an __init__ that is not followed to its end": Form(
        tasks("""
            class Report(BaseOperator):
                def __init__(self, execution_timeout, **options):
                    getattr(super(), os.fspath("__init__"))(**options)
            Report(task_id="a", execution_timeout=5)
        """),
        JOB,
    ),
}

TEAM = """
import importlib, sys
from unittest import mock
import airflow.operators.empty as module
class Team(EmptyOperator):
    def __init__(self, team=None, execution_timeout=None, **options): super().__init__(**options)
"""
OWN = '(task_id="a", team="x", execution_timeout=None)'
IS_REPLACED = unmodelled(
    "an operator that the file replaces", f"any outlet of module.EmptyOperator{OWN}"
)
REPLACING = {
    "in its module": "module.EmptyOperator = Team",
    "under an unknown name": 'setattr(module, os.fspath("EmptyOperator"), Team)',
    "in the module's dict": 'module.__dict__["EmptyOperator"] = Team',
    "by an update of its variables": "vars(module).update(EmptyOperator=Team)",
    "through sys.modules": "sys.modules[module.__name__].EmptyOperator = Team",
    "through importlib": "importlib.import_module(module.__name__).EmptyOperator = Team",
    "by a patch": 'mock.patch("airflow.operators.empty.EmptyOperator", Team).start()',
    "by a patch of an object": 'mock.patch.object(module, "EmptyOperator", Team).start()',
    "by a patch of many": "mock.patch.multiple(module, EmptyOperator=Team).start()",
    "by a patch of a dict": "mock.patch.dict(module.__dict__, EmptyOperator=Team).start()",
}
ADDING = {
    "by default": 'sys.modules.setdefault("airflow.old", os)',
    "by an update": 'sys.modules.update({"airflow.old": os})',
    "by an unknown update": 'sys.modules.update(dict.fromkeys(["airflow.old"], os))',
    "by a patch": 'mock.patch.dict(sys.modules, {"airflow.old": os}).start()',
    "by a patch by name": 'mock.patch.dict("sys.modules", {"airflow.old": os}).start()',
}
OLD_IMPORT = "from airflow.old import path"
REPLACED = {
    **{
        how: Form(job(DAILY, TEAM + code, f"module.EmptyOperator{OWN}"), IS_REPLACED)
        for how, code in REPLACING.items()
    },
    **{
        f"a module is added {how}": Form(job(DAILY, f"{TEAM}{code}\n{OLD_IMPORT}"), JOB)
        for how, code in ADDING.items()
    },
    "another module is added": Form(
        job(DAILY, f'{TEAM}sys.modules.update({{"airflow.older": os}})\n{OLD_IMPORT}'),
        Rejected("airflow.old"),
    ),
    "another one is patched": Form(
        job(
            DAILY,
            f'{TEAM}mock.patch.object(module, "TeamOperator", Team, create=True).start()',
            f"module.EmptyOperator{OWN}",
        ),
        Rejected("has no argument team"),
    ),
    "and then imported": Form(
        job(
            DAILY,
            f"{TEAM}module.EmptyOperator = Team\nfrom airflow.operators.empty import EmptyOperator",
            'EmptyOperator(task_id="a", execution_timeout=5)',
        ),
        JOB,
    ),
    "another one": Form(
        job(DAILY, f"{TEAM}module.TeamOperator = Team", f"module.EmptyOperator{OWN}"),
        Rejected("has no argument team"),
    ),
    "a decorator": Form(
        job(
            DAILY,
            "import airflow.decorators as m\nm.task = lambda team: task\ndef work(): pass",
            'm.task(team="x")(work)()',
        ),
        JOB,
    ),
}

SLIPS = f"({SLIP} for _ in range(2))"
LATE_SLIP = f"(n or {SLIP} for n in (1, 0))"
NOT_REACHED = {
    "kept": f"later = {SLIPS}",
    "in a list": f"later = [{SLIPS}]",
    "wrapped": f"later = map(str, {SLIPS})",
    "returned": f"def later(): return {SLIPS}\nlater()",
    "any": f"any{LATE_SLIP}",
    "next": f"next{LATE_SLIP}",
    "a loop that breaks": f"for _ in {LATE_SLIP}: break",
}
REACHED = {
    "list": f"list{SLIPS}",
    "join": f'"".join{SLIPS}',
    "extend": f"[].extend{SLIPS}",
    "a star": f"print(*{SLIPS})",
    "unpacked": f"a, b = {SLIPS}",
    "a loop": f"for _ in {SLIPS}: pass",
    "a comprehension": f"[each for each in {SLIPS}]",
}
GENERATORS = {
    **{name: Form(job(DAILY, code), {"dag_id": "job"}) for name, code in NOT_REACHED.items()},
    **{
        name: Form(job(DAILY, code), Rejected("has no timedelta")) for name, code in REACHED.items()
    },
    "of faulty DAGs": Form('later = (DAG("b", retries=1) for _ in range(1))', []),
    "its values": Form(
        tasks('for n, name in enumerate(c * 2 for c in "ab"): T(f"{name}{n}")'), edges("aa0", "bb1")
    ),
    "its tasks": Form(tasks('chain(*(T(name) for name in "ab"))'), edges("a", "b: a")),
    "tasks that are never made": Form(
        tasks('T("a"); later = (T(name) for name in "a")'),
        unmodelled(
            "a second task with the id 'a'",
            "a task or a dependency that hangs on how far a generator is run",
        ),
    ),
}
