"""Errors that a file catches or may never reach, and those that only some releases raise."""

from tests.dagfile.forms_of_arguments import DATASET
from tests.dagfile.sources import UNSET, Form, Rejected, Unread, job, schedule

DAILY = 'schedule="@daily", start_date=JAN'
SOUND = f'x = DAG("job", {DAILY})'
JOB = ["job"]
PARAM = "from airflow.models.param import Param"
NO_SUCH = Rejected("has no argument")
NO_ACCESS_CONTROL = Rejected("argument access_control")
NO_OWNER = Rejected("owner must be text")
TOO_LATE = Rejected("too late")
LAST_SECOND = "9999, 12, 31, 23, 59, 59"
NEEDS_DEFAULT = Rejected("needs a valid default")


def attempt(code, catching, before="", otherwise="pass"):
    return f"{before}\ntry:\n    {code}\nexcept {catching}:\n    {otherwise}\n"


def param(code, arguments=DAILY):
    return job(f'{arguments}, params={{"shop": {code}}}', PARAM)


def python_task(arguments="", defaults=""):
    return job(
        f"{DAILY}, default_args=dict({defaults})",
        "from airflow.operators.python import PythonOperator",
        f'PythonOperator(task_id="work", python_callable=print, {arguments})',
    )


def mapped_task(arguments):
    return job(DAILY, f"@task({arguments})\ndef work(x): pass", "work.expand(x=[1])")


WRONG_VALUES = {
    'depends_on_past="True"': "True or False",
    "wait_for_downstream=1": "True or False",
    'priority_weight="2"': "whole number",
    "max_active_tis_per_dag=1.5": "whole number",
    'retries="three"': "whole number",
    'retry_delay="5m"': "timedelta",
    'retry_exponential_backoff="yes"': "a factor",
    "pool_slots=0": "below 1",
}
OLD_LIMIT = {"settings": {"work": {"max_active_tis_per_dag": 1}}}
TASK_ARGUMENTS = {
    **{code: Form(python_task(code), Rejected(why)) for code, why in WRONG_VALUES.items()},
    "several owners": Form(python_task(defaults='owner=["ann", "bo"]'), NO_OWNER),
    "a number for an owner": Form(python_task("owner=7"), NO_OWNER),
    "no owner": Form(python_task(defaults="owner=None"), NO_OWNER, JOB),
    "an empty list of owners": Form(python_task("owner=[]"), NO_OWNER, JOB),
    "several owners, replaced": Form(python_task('owner="ann"', 'owner=["ann", "bo"]'), JOB),
    "in default_args": Form(python_task(defaults='retry_delay="5m"'), Rejected("timedelta")),
    "replaced": Form(python_task('depends_on_past="True", wait_for_downstream=True'), JOB),
    "of a mapped task": Form(mapped_task('execution_timeout=60, trigger_rule="no"'), JOB),
    "of a DAG": Form(python_task("catchup=False"), Rejected("argument of a DAG")),
    "of a DAG, for a function": Form(
        job(DAILY, '@task(schedule="@daily")\ndef work(): pass', "work()"), Rejected("of a DAG")
    ),
    "provide_context": Form(python_task("provide_context=True"), JOB, Rejected("remove it")),
    "provide_context by default": Form(python_task(defaults="provide_context=True"), JOB),
    "the old limit": Form(python_task("task_concurrency=1"), OLD_LIMIT, Rejected("write max_")),
    "the old limit by default": Form(
        python_task(defaults="task_concurrency=1"),
        OLD_LIMIT,
        {"settings": {"work": {"max_active_tis_per_dag": None}}},
    ),
    "a start_date as text": Form(python_task('start_date="2025-01-01"'), JOB, Rejected("datetime")),
}

CAUGHT = {
    "a bad id among good ones": Form(
        'for name in ("a", "b c", "d"):\n    try:\n'
        "        globals()[name] = DAG(name, schedule=None)\n"
        "    except Exception:\n        continue",
        ["a", "d"],
    ),
    "an old argument, then the new": Form(
        attempt(SOUND.replace("schedule", "schedule_interval"), "TypeError", otherwise=SOUND), JOB
    ),
    "by the wrong handler": Form(attempt('x = DAG("job", foo=1)', "KeyError"), Rejected("foo")),
    "by one release's handler": Form(
        attempt('DAG("a b", schedule=None)', "ValueError") + SOUND, Rejected("not a dag_id"), JOB
    ),
    "and raised again": Form(
        attempt('DAG("a b", schedule=None)', "Exception", otherwise="raise") + SOUND,
        Rejected("not a dag_id"),
    ),
    "too early for a bad cron": Form(
        attempt('x = DAG("job", schedule="daily", start_date=JAN)', "Exception"),
        Rejected("not a valid cron"),
    ),
    "in a @dag function's call": Form(
        attempt("bad()", "Exception", '@dag("a b", schedule=None)\ndef bad(): pass') + SOUND, JOB
    ),
    "by suppress": Form(
        f'import contextlib\nwith contextlib.suppress(Exception):\n    y = DAG("a b")\n{SOUND}', JOB
    ),
    "by a generator": Form(
        "import contextlib\n@contextlib.contextmanager\ndef quiet():\n"
        "    try:\n        yield\n    except Exception:\n        pass\n"
        f'with quiet():\n    y = DAG("a b")\n{SOUND}',
        JOB,
    ),
    "of an asset": Form(attempt('Dataset("airflow://a")', "ValueError", DATASET) + SOUND, JOB),
    "of a timetable": Form(
        attempt(
            'when = Cron("0 6 * * *", timezone="UTC", run_immediately=True)',
            "TypeError",
            "from airflow.timetables.trigger import CronTriggerTimetable as Cron",
            'when = Cron("0 6 * * *", timezone="UTC")',
        )
        + schedule("when"),
        {"timetable": "CronTriggerTimetable"},
    ),
    "of a zone": Form(attempt('pendulum.timezone("No/Where")', "ValueError") + SOUND, JOB),
    "by a library's exception": Form(
        attempt('json.loads("{")', "json.JSONDecodeError", "import json") + SOUND, JOB
    ),
}

UNCERTAIN = {
    "in a branch": Form(
        f'if {UNSET} == "y":\n    x = DAG("job", schedule="daily", start_date=JAN)',
        Unread("whether this DAG is made"),
    ),
    "mended later": Form(
        'from airflow.timetables.simple import NullTimetable\nx = DAG("job", schedule="daily", '
        "start_date=JAN)\nx.timetable, x.schedule_interval = NullTimetable(), None",
        Unread("a later change"),
    ),
    "an id that a subclass mends": Form(
        "class Mine(DAG):\n    def __init__(self, name):\n"
        '        super().__init__(name.replace(" ", "_"), schedule=None)\nx = Mine("a b")',
        Unread("what Mine does"),
    ),
    "a module that the file adds": Form(
        'import sys\nsys.modules["airflow.old"] = os\nfrom airflow.old import path\n' + SOUND, JOB
    ),
    "an operator's own end_date": Form(
        job(
            DAILY,
            "class Report(EmptyOperator):\n    def __init__(self, *, end_date, **kwargs):\n"
            "        super().__init__(**kwargs)\n        self.until = end_date",
            'Report(task_id="work", end_date=datetime(2020, 1, 1))',
        ),
        {"latest": None},
    ),
    "a SubDAG": Form(
        job(
            DAILY,
            f'from airflow.operators.subdag import SubDagOperator\ninner = DAG("job.in", {DAILY})',
            'SubDagOperator(task_id="in", subdag=inner)',
        ),
        JOB,
        Rejected("has no airflow.operators.subdag"),
    ),
}

REFUSED = {
    "a param without a default": Form(param('Param(type="string")'), NEEDS_DEFAULT),
    "a param, and no schedule": Form(param('Param(type="string")', "schedule=None"), JOB),
    "a param, and the default schedule": Form(
        param("Param()", "start_date=JAN"), NEEDS_DEFAULT, JOB
    ),
    "a param of None": Form(param('Param(None, type="string")'), NEEDS_DEFAULT),
    "a param that may be None": Form(param('Param(None, type=["null", "string"])'), JOB),
    "a param outside its enum": Form(param('Param("a", enum=["b"])'), NEEDS_DEFAULT),
    "a param over its maximum": Form(param("Param(5, maximum=3)"), NEEDS_DEFAULT),
    "a date param that is a template": Form(
        param('Param("{{ ds }}", type="string", format="date")'), NEEDS_DEFAULT
    ),
    "a date param": Form(param('Param("2025-01-31", type="string", format="date")'), JOB),
    "an argument of 3.2": Form(
        job(f"{DAILY}, allowed_run_types=None"),
        NO_SUCH,
        JOB,
        dict.fromkeys(("3.0", "3.1"), NO_SUCH),
    ),
    "an argument of 3.3": Form(
        job(f"{DAILY}, rerun_with_latest_version=None"),
        NO_SUCH,
        JOB,
        dict.fromkeys(("3.0", "3.1", "3.2"), NO_SUCH),
    ),
    "a fraction over its maximum": Form(param("Param(1.5, maximum=1)"), NEEDS_DEFAULT),
    "a set of assets": Form(
        schedule('{Dataset("a")}', DATASET),
        JOB,
        on=dict.fromkeys(("3.0", "3.1"), Rejected("in a set")),
    ),
    "a param at its maximum": Form(param('Param(3, type="number", maximum=3)'), JOB),
    "a param in default_args": Form(
        job(f'{DAILY}, default_args={{"params": {{"a": Param()}}}}', PARAM), NEEDS_DEFAULT
    ),
    "a param that is a date": Form(param("JAN", "schedule=None"), JOB, Rejected("JSON")),
    "a @dag function's date": Form(
        "@dag(schedule=None)\ndef job(day=JAN): pass\njob()", JOB, Rejected("JSON")
    ),
    "a @dag function's missing argument": Form(
        "@dag(schedule=None)\ndef job(day): pass\njob()", Rejected("'day'")
    ),
    "a long tag": Form(job(f'{DAILY}, tags=["a" * 101]'), Rejected("100 characters")),
    "an owner's link": Form(job(f'{DAILY}, owner_links={{"a": "b"}}'), Rejected("not a link")),
    "a DAG that is thrown away": Form(f'DAG("a b", schedule=None)\n{SOUND}', Rejected("dag_id")),
    "an asset that is not used": Form(job(DAILY, f'{DATASET}\nDataset("")'), Rejected("URI")),
    "an asset's group": Form(
        schedule('[Dataset("a", group="b")]', DATASET), Rejected("argument group"), JOB
    ),
    "a module for a decorator": Form(
        job(DAILY, "from airflow import task", "task(print)"), Rejected("is a module")
    ),
    "a deadline": Form(
        job(f"{DAILY}, deadline=None"), Rejected("deadline"), JOB, {"3.0": Rejected("deadline")}
    ),
    "no limit on tasks": Form(
        job(f"{DAILY}, max_active_tasks=None"), Rejected("None"), JOB, {"3.0": Rejected("None")}
    ),
    "a negative number of failures": Form(
        job(f"{DAILY}, max_consecutive_failed_dag_runs=-1"),
        Rejected("below 0"),
        JOB,
        {"3.0": Rejected("below 0")},
    ),
    "@quarterly": Form(schedule('"@quarterly"'), JOB, on={"3.2": Rejected("@quarterly")}),
    "an unused asset that is not ASCII": Form(
        job(DAILY, f'{DATASET}\nDataset("é")'), Rejected("ASCII"), JOB, {"3.0": Rejected("ASCII")}
    ),
    "an asset named self": Form(schedule('[Dataset("self")]', DATASET), JOB, Rejected("'self'")),
    "an asset's access_control": Form(
        schedule('[Dataset("a", access_control=None)]', DATASET),
        NO_ACCESS_CONTROL,
        JOB,
        dict.fromkeys(("3.0", "3.1", "3.2"), NO_ACCESS_CONTROL),
    ),
    "a pendulum duration": Form(schedule("pendulum.duration(days=1)"), Rejected("duration"), JOB),
    "the last date as an end": Form(job(f"{DAILY}, end_date=datetime.max"), TOO_LATE),
    "the last date as a default end": Form(python_task(defaults="end_date=datetime.max"), TOO_LATE),
    "the last date as a task's end": Form(python_task("end_date=datetime.max"), TOO_LATE),
    "the last date, cut by the DAG's end": Form(
        job(f"{DAILY}, end_date=JAN", body='EmptyOperator(task_id="a", end_date=datetime.max)'), JOB
    ),
    "the last second as an end": Form(job(f"{DAILY}, end_date=datetime({LAST_SECOND})"), JOB),
    "the last second in the west": Form(
        job(f'{DAILY}, end_date=pendulum.datetime({LAST_SECOND}, tz="America/Lima")'), TOO_LATE
    ),
    "catchup=0": Form(job(f"{DAILY}, catchup=0"), Rejected("catchup"), on={"3.1": JOB}),
    "a spare start_date as text": Form(
        job(
            'schedule="@daily", start_date=pendulum.datetime(2025, 1, 1), '
            'default_args={"start_date": "2025-02-01"}'
        ),
        Rejected("must be a datetime"),
        JOB,
        {"3.0": Rejected("must be a datetime")},
    ),
    "a trigger rule of 3.1": Form(
        python_task('trigger_rule="all_done_min_one_success"'),
        Rejected("trigger"),
        JOB,
        {"3.0": Rejected("trigger")},
    ),
    "an operator that waits for a person": Form(
        job(DAILY, "from airflow.providers.standard.operators.hitl import ApprovalOperator"),
        Rejected("3.1 or later"),
        JOB,
        {"3.0": Rejected("3.1 or later")},
    ),
}
