"""Ways to write the arguments of a DAG."""

from tests.dagfile.sources import (
    SIX_IN_2,
    SIX_IN_3,
    UNSET,
    Form,
    Rejected,
    Unread,
    defaults,
    first,
    job,
    schedule,
    start,
    starts,
)

JAN = starts("2025-01-01T00:00")
BERLIN = starts("2024-12-31T23:00", "Europe/Berlin")
NEVER = first()
TRIGGER = "from airflow.timetables.trigger import CronTriggerTimetable"
EVENTS = "from airflow.timetables.events import EventsTimetable"
# No one import gives a dataset on every release. This one is on a line, to be indented freely.
DATASET = (
    "import airflow; Dataset = airflow.Dataset if airflow.__version__ < '3' else airflow.sdk.Asset"
)
RELATIVE = "from dateutil.relativedelta import *"
NO_WEEKDAY = dict.fromkeys(("3.0", "3.1"), Rejected("with a weekday"))
NO_ZONE = Rejected("without a pendulum zone")
NO_SDK = Rejected("Airflow 2 has no airflow.sdk")

DATES = {
    "naive": Form(start("JAN"), JAN),
    "keywords": Form(start("datetime(year=2025, month=1, day=1)"), JAN),
    "module alias": Form(start("dt.datetime(2025, 1, 1)", "import datetime as dt"), JAN),
    "star import": Form(start("datetime(2025, 1, 1, tzinfo=UTC)", "from datetime import *"), JAN),
    "pendulum": Form(start('pendulum.datetime(2025, 1, 1, tz="Europe/Berlin")'), BERLIN),
    "pendulum zone": Form(
        start('datetime(2025, 1, 1, tzinfo=pendulum.timezone("Europe/Berlin"))'), BERLIN
    ),
    "pendulum parse": Form(start('pendulum.parse("2025-01-01", tz="Europe/Berlin")'), BERLIN),
    "pendulum methods": Form(
        start('pendulum.datetime(2025, 1, 9).in_tz("Europe/Berlin").start_of("month")'), BERLIN
    ),
    "pendulum hours": Form(
        start("pendulum.datetime(2025, 1, 1, tz=2)"), starts("2024-12-31T22:00", "+02:00")
    ),
    "zoneinfo": Form(
        start(
            'datetime(2025, 1, 1, tzinfo=ZoneInfo("Europe/Berlin"))',
            "from zoneinfo import ZoneInfo",
        ),
        BERLIN,
    ),
    "pytz keeps local mean time": Form(
        start('datetime(2025, 1, 1, tzinfo=pytz.timezone("Europe/Berlin"))', "import pytz"),
        starts("2024-12-31T23:07", "Europe/Berlin"),
    ),
    "pytz localize": Form(
        start('pytz.timezone("Europe/Berlin").localize(JAN)', "import pytz"), BERLIN
    ),
    "dateutil's releases differ": Form(
        start('datetime(2025, 7, 1, tzinfo=tz.gettz("Europe/Berlin"))', "from dateutil import tz"),
        starts("2025-06-30T22:00", "+02:00"),
        starts("2025-06-30T22:00", "Europe/Berlin"),
    ),
    "a dateutil zone through pendulum": Form(
        start('pendulum.datetime(2025, 7, 1, tz=tz.gettz("Asia/Baku"))', "from dateutil import tz"),
        Unread("the release of dateutil"),
    ),
    **{
        f"pendulum without a zone, by {name}": Form(start(code), JAN, NO_ZONE)
        for name, code in {
            "datetime": "pendulum.datetime(2025, 1, 1, tz=None)",
            "naive": "pendulum.naive(2025, 1, 1)",
            "the class": "pendulum.DateTime(2025, 1, 1)",
            "parse": 'pendulum.parse("2025-01-01", tz=None)',
            "from_format": 'pendulum.from_format("2025-01-01", "YYYY-MM-DD", tz=None)',
            "instance": "pendulum.instance(JAN, tz=None)",
            "replace": "pendulum.datetime(2025, 1, 1).replace(tzinfo=None)",
            "astimezone": "pendulum.datetime(2025, 1, 1).astimezone(timezone.utc)",
        }.items()
    },
    "pendulum without a zone, in default_args": Form(
        defaults('args = {"start_date": pendulum.naive(2025, 1, 1)}'), JAN, NO_ZONE
    ),
    "pendulum without a zone or a cron": Form(
        job("schedule=timedelta(1), start_date=pendulum.naive(2025, 1, 1)"), JAN
    ),
    "pendulum in another library's zone": Form(
        start("pendulum.DateTime(2025, 1, 1, tzinfo=timezone(timedelta(hours=9)))"),
        Unread("another library's zone"),
        NO_ZONE,
    ),
    "fixed offset": Form(
        start("datetime(2025, 1, 1, tzinfo=timezone(timedelta(hours=-5)))"),
        starts("2025-01-01T05:00", "-05:00"),
    ),
    "missing hour": Form(
        start('pendulum.datetime(2025, 3, 30, 2, 30, tz="Europe/Berlin")'),
        starts("2025-03-30T01:30", "Europe/Berlin"),
    ),
    "strptime": Form(start('datetime.strptime("01/01/25", "%d/%m/%y")'), JAN),
    "fromisoformat": Form(start('datetime.fromisoformat("2025-01-01T00:00+00:00")'), JAN),
    "airflow's timezone": Form(
        start("timezone.datetime(2025, 1, 1)", "from airflow.utils import timezone"), JAN
    ),
    "airflow's make_aware": Form(
        start(
            'timezone.make_aware(JAN, pendulum.timezone("Europe/Berlin"))',
            "from airflow.utils import timezone",
        ),
        BERLIN,
        Rejected("make_aware"),
    ),
    "dateutil's parser": Form(
        start('parse("2025-01-01")', "from dateutil.parser import parse"), JAN
    ),
    "a date that borrows from today": Form(start('pendulum.parse("06:00")'), Unread("is read")),
    "timestamp": Form(start("pendulum.from_timestamp(1735689600)"), JAN),
    "arithmetic": Form(start("datetime(2025, 1, 8) - timedelta(weeks=1)"), JAN),
    "days_ago": Form(
        start("days_ago(2)", "from airflow.utils.dates import days_ago"),
        starts("2025-06-13T00:00"),
        Rejected("days_ago"),
    ),
    "days_ago, by its full name": Form(
        start("airflow.utils.dates.days_ago(2)", "import airflow"),
        starts("2025-06-13T00:00"),
        Rejected("days_ago"),
    ),
    "now": Form(start("datetime.now()"), starts("2025-06-15T10:20:30")),
    "today": Form(
        start('pendulum.today("Asia/Tokyo").add(days=-1)'), starts("2025-06-13T15:00", "Asia/Tokyo")
    ),
    "combine": Form(
        start("datetime.combine(date.today() - timedelta(1), datetime.min.time())"),
        starts("2025-06-14T00:00"),
    ),
    "the dawn of time": Form(job("schedule=None, start_date=datetime.min"), NEVER),
    "the dawn of time, without catchup": Form(
        job('schedule="@daily", start_date=datetime.min, catchup=False'), {"earliest": None}
    ),
    "the dawn of time, before any tick": Form(
        start("datetime.min, catchup=False"), Unread("outside the years")
    ),
    "the dawn of time, with catchup": Form(
        job('schedule="@daily", start_date=datetime.min, catchup=True'), Unread("outside the years")
    ),
    "a date without a time": Form(start("date(2025, 1, 1)"), Rejected("must be a datetime")),
    "text": Form(start('"2025-01-01"'), Rejected("must be a datetime")),
    "no such day": Form(start("datetime(2025, 2, 30)"), Rejected("day is out of range")),
    "misspelt zone": Form(
        start('pendulum.datetime(2025, 1, 1, tz="Europe/Berlinn")'),
        Rejected("did you mean 'Europe/Berlin'"),
    ),
    "no start": Form(job('schedule="@daily"'), Rejected("needs a start_date"), {"earliest": None}),
    "no start, with catchup": Form(
        job('schedule="@daily", catchup=True'), Rejected("needs a start_date")
    ),
    "no start, no schedule": Form(job("schedule=None, catchup=True"), NEVER),
    "no start, with assets and catchup": Form(
        job('schedule=[Dataset("a")], catchup=True', DATASET), Rejected("needs a start_date")
    ),
    "end": Form(
        job('schedule="@daily", start_date=JAN, end_date=datetime(2025, 2, 1)'),
        {"latest": "2025-02-01T00:00"},
    ),
    "one task ends": Form(
        job(
            "schedule=None, start_date=JAN",
            body='EmptyOperator(task_id="a", end_date=JAN) >> EmptyOperator(task_id="b")',
        ),
        {"latest": None},
    ),
    "a task that may outlast the others": Form(
        job(
            "schedule=None, start_date=JAN",
            body=f'EmptyOperator(task_id="a", end_date=JAN); {UNSET} or EmptyOperator(task_id="b")',
        ),
        Unread("the span of its tasks' dates"),
    ),
    "every task ends": Form(
        job("schedule=None, start_date=JAN", body='EmptyOperator(task_id="a", end_date=JAN)'),
        {"latest": "2025-01-01T00:00"},
    ),
}

DEFAULT_ARGS = {
    "literal": Form(defaults('args = {"start_date": JAN, "owner": "ops"}'), JAN),
    "dict()": Form(defaults("args = dict(start_date=JAN)"), JAN),
    "text": Form(defaults('args = {"start_date": "2025-01-01"}'), JAN),
    "zone": Form(
        defaults('args = {"start_date": pendulum.datetime(2025, 1, 1, tz="Europe/Berlin")}'), BERLIN
    ),
    "zone, when the DAG's date has none": Form(
        job(
            'schedule="@daily", start_date=JAN, default_args=args',
            'args = {"start_date": pendulum.datetime(2024, 1, 1, tz="Asia/Tokyo")}',
        ),
        starts("2025-01-01T00:00", "Asia/Tokyo"),
        JAN,
    ),
    "end": Form(
        defaults('args = {"start_date": JAN, "end_date": "2025-02-01"}'),
        {"latest": "2025-02-01T00:00"},
    ),
    "merged": Form(defaults('args = {**{"start_date": None}, "start_date": JAN} | {"a": 1}'), JAN),
    "changed before": Form(defaults("args = {}\nalias = args\nalias.update(start_date=JAN)"), JAN),
    "changed after": Form(
        defaults('args = {"start_date": JAN}') + '\nargs["start_date"] = datetime(2020, 1, 1)', JAN
    ),
    "copied": Form(
        defaults('args = {"start_date": JAN}\ncopy.deepcopy(args)["start_date"] = None'), JAN
    ),
    "changed through the DAG": Form(
        job(
            'schedule="@daily", start_date=JAN',
            body='job.default_args["end_date"] = JAN; EmptyOperator(task_id="a")',
        ),
        {"latest": "2025-01-01T00:00"},
    ),
    "unknown owner": Form(defaults(f'args = {{"start_date": JAN, "owner": {UNSET}}}'), JAN),
    "owner set in a branch": Form(
        defaults(f'args = {{"start_date": JAN}}\nif {UNSET}:\n    args["owner"] = "ops"'), JAN
    ),
    "end set in a branch": Form(
        defaults(f'args = {{"start_date": JAN}}\nif {UNSET}:\n    args["end_date"] = JAN'),
        Unread("end_date depends on a branch on Variable.get"),
    ),
    "handed to unseen code": Form(
        defaults('import operator\nargs = {"start_date": JAN}\noperator.setitem(args, "a", 1)'),
        Unread("what setitem(...) does with it"),
    ),
    "changed through an unknown alias": Form(
        defaults(f'args = {{"start_date": JAN}}\n(args if {UNSET} else {{}})["end_date"] = JAN'),
        Unread("a later change"),
    ),
    "unknown, beside a start_date": Form(
        job(
            'schedule="@daily", start_date=JAN, default_args=json.loads(os.fspath("{}"))',
            "import json",
        ),
        Unread("depends on json.loads"),
    ),
    "a date without a time, beside a start_date": Form(
        job('schedule=None, start_date=JAN, default_args={"start_date": date(2025, 1, 1)}'),
        Rejected("must be a datetime"),
    ),
    "None": Form(job("schedule=None, default_args=None"), NEVER, Rejected("cannot be None")),
    "of a task group": Form(
        job(
            "schedule=None, start_date=JAN",
            "from airflow.utils.task_group import TaskGroup",
            'with TaskGroup("g", default_args={"end_date": JAN}): EmptyOperator(task_id="a")',
        ),
        {"latest": "2025-01-01T00:00"},
    ),
    "of a task group's function": Form(
        job(
            "schedule=None, start_date=JAN",
            """
            from airflow.decorators import task_group
            @task_group(default_args={"end_date": JAN})
            def group(): EmptyOperator(task_id="a")
            """,
            'group.override(group_id="g")()',
        ),
        {"latest": "2025-01-01T00:00"},
    ),
    "misplaced": Form(
        job('default_args={"start_date": JAN, "schedule": "@hourly", "catchup": False}'),
        {"timetable": "DeltaDataIntervalTimetable", "catchup": True},
        {"timetable": "NullTimetable"},
    ),
}

SCHEDULES = {
    "cron": Form(schedule('"0 6 * * *"'), SIX_IN_2, SIX_IN_3),
    "odd spacing": Form(schedule('" 0  6 * * * "'), SIX_IN_2, SIX_IN_3),
    "f-string": Form(schedule('f"{0:02d} {HOUR * 2} * * *"', "HOUR = 3"), SIX_IN_2, SIX_IN_3),
    "format": Form(schedule('"%d {} * * *".format(6) % 0'), SIX_IN_2, SIX_IN_3),
    "join": Form(schedule('" ".join(str(x) for x in [0, 6, *"***"])'), SIX_IN_2, SIX_IN_3),
    "duration": Form(
        schedule(
            "DeltaDataIntervalTimetable(pendulum.duration(months=1))",
            "from airflow.timetables.interval import DeltaDataIntervalTimetable",
        ),
        first("2025-01-31T00:00", "2025-03-02T00:00"),
    ),
    "relativedelta": Form(
        schedule("relativedelta(days=1, weekday=FR(1))", RELATIVE),
        first("2025-01-03T00:00", "2025-01-10T00:00"),
        first("2025-01-01T00:00", "2025-01-03T00:00"),
        NO_WEEKDAY,
    ),
    "a weekday in an interval": Form(
        schedule(
            'CronTriggerTimetable("0 6 * * *", timezone="UTC", interval=relativedelta(weekday=0))',
            f"{TRIGGER}; {RELATIVE}",
        ),
        {"timetable": "CronTriggerTimetable"},
        on=NO_WEEKDAY,
    ),
    "a weekday in a timetable": Form(
        schedule(
            "DeltaDataIntervalTimetable(relativedelta(days=1, weekday=FR))",
            f"from airflow.timetables.interval import DeltaDataIntervalTimetable; {RELATIVE}",
        ),
        first("2025-01-03T00:00", "2025-01-10T00:00"),
        on=NO_WEEKDAY,
    ),
    "a fraction in a relativedelta": Form(
        schedule("relativedelta(hours=1.5)", RELATIVE),
        Rejected("with a fraction"),
        first("2025-01-01T00:00", "2025-01-01T01:30"),
    ),
    "a whole float in a relativedelta": Form(schedule("relativedelta(hours=2.0)", RELATIVE), JAN),
    "schedule_interval": Form(
        job('schedule_interval="0 6 * * *", start_date=JAN'), SIX_IN_2, Rejected("write schedule")
    ),
    "by position": Form(job('None, "0 6 * * *", start_date=JAN'), SIX_IN_2, Rejected("position")),
    "schedule_interval=None wins": Form(
        job('schedule="@daily", schedule_interval=None, start_date=JAN'),
        NEVER,
        Rejected("write schedule"),
    ),
    "two schedules": Form(
        job('schedule="@daily", schedule_interval="@daily", start_date=JAN'), Rejected("schedule")
    ),
    "timetable=": Form(
        job('timetable=CronTriggerTimetable("0 6 * * *", timezone="UTC"), start_date=JAN', TRIGGER),
        SIX_IN_3,
        Rejected("write schedule"),
    ),
    "bad cron": Form(schedule('"61 * * * *"'), Rejected("not a valid cron")),
    "empty cron": Form(schedule('""'), Rejected("not a valid cron")),
    "a number": Form(schedule("5"), Rejected("not a schedule")),
    "zero": Form(schedule("timedelta(0)"), Rejected("longer than zero")),
    "continuous": Form(schedule('"@continuous"'), Rejected("max_active_runs=1")),
    "trigger without a zone": Form(
        schedule('CronTriggerTimetable("0 6 * * *")', TRIGGER), Rejected("timezone")
    ),
    "trigger with the wrong kind of zone": Form(
        schedule('CronTriggerTimetable("0 6 * * *", timezone=timezone.utc)', TRIGGER),
        Rejected("pendulum zone"),
    ),
    "trigger with zoneinfo": Form(
        schedule(
            'CronTriggerTimetable("0 6 * * *", timezone=ZoneInfo("Asia/Tokyo"))',
            f"{TRIGGER}\nfrom zoneinfo import ZoneInfo",
        ),
        Rejected("pendulum zone"),
    ),
    "trigger with a description": Form(
        schedule('CronTriggerTimetable("0 6 * * *", timezone="UTC", description="")', TRIGGER),
        Rejected("description"),
    ),
    "None as text": Form(schedule('"None"'), Rejected("not a valid cron")),
    "run_immediately": Form(
        schedule(
            'CronTriggerTimetable("0 6 * * *", timezone="UTC", run_immediately=True)', TRIGGER
        ),
        Rejected("run_immediately"),
        SIX_IN_3,
    ),
    "trigger from the sdk": Form(
        schedule(
            'CronTriggerTimetable("0 6 * * *", "UTC")',
            "from airflow.sdk import CronTriggerTimetable",
        ),
        NO_SDK,
        SIX_IN_3,
    ),
    "wrong module": Form(
        schedule("None", "from airflow.timetables.interval import CronTriggerTimetable"),
        Rejected("Airflow has no"),
    ),
    "several crons": Form(
        schedule(
            'MultipleCronTriggerTimetable(*["0 6 * * *", "0 9 * * *"], timezone="UTC")',
            "from airflow.timetables.trigger import MultipleCronTriggerTimetable",
        ),
        Rejected("Airflow 2 has no"),
        first("2025-01-01T06:00", "2025-01-01T09:00"),
    ),
    "events": Form(
        schedule("EventsTimetable([pendulum.datetime(2025, m, 1) for m in (9, 3)])", EVENTS),
        first("2025-03-01T00:00", "2025-09-01T00:00"),
    ),
    "events from the sdk": Form(
        schedule(
            "EventsTimetable([pendulum.datetime(2025, 3, 1)])",
            "from airflow.sdk import EventsTimetable",
        ),
        NO_SDK,
        first("2025-03-01T00:00"),
        dict.fromkeys(("3.2", "3.3"), Rejected("cannot store")),
    ),
    "custom": Form(
        schedule(
            "Mine()", "from airflow.timetables.base import Timetable\nclass Mine(Timetable): pass"
        ),
        Unread("the custom timetable Mine"),
    ),
    "variable": Form(
        schedule('Variable.get("unset", "@daily")'), Unread("schedule depends on Variable.get")
    ),
    "environment": Form(schedule('os.getenv("UNSET", "@daily")'), Unread("os.getenv")),
}

OPTIONS = {
    "defaults": Form(
        schedule('"@daily"'),
        {"catchup": True, "max_active_runs": 16, "paused": True},
        {"catchup": False, "max_active_runs": 16, "paused": True},
    ),
    "kwargs": Form(
        job("**common", 'common = dict(schedule=None, max_active_runs=2, catchup="a" > "b")'),
        {"catchup": False, "max_active_runs": 2},
    ),
    "unknown kwargs": Form(
        job('schedule=None, **json.loads(os.fspath("{}"))', "import json"), Unread("json.loads")
    ),
    "catchup as text": Form(job('schedule=None, catchup="False"'), Rejected("catchup cannot be")),
    "catchup=None": Form(
        job("schedule=None, catchup=None"), Rejected("catchup cannot be"), {"catchup": False}
    ),
    "max_active_runs=None": Form(
        job("schedule=None, max_active_runs=None"), Rejected("cannot be"), {"max_active_runs": 16}
    ),
    "paused as a number": Form(
        job("schedule=None, is_paused_upon_creation=0"), Rejected("cannot be 0")
    ),
    "tags as a set": Form(job('schedule=None, tags={"a"}'), Rejected("cannot be a set"), NEVER),
    "no tags": Form(job("schedule=None, tags=()"), NEVER),
    "tags as a tuple": Form(job('schedule=None, tags=("a",)'), Rejected("tags cannot be"), NEVER),
    "no such argument": Form(job("schedule=None, retries=1"), Rejected("no argument retries")),
    "a removed argument": Form(job("schedule=None, concurrency=1"), NEVER, Rejected("concurrency")),
    "a removed operator": Form(
        job("schedule=None", "from airflow.operators.dummy import DummyOperator"),
        NEVER,
        Rejected("airflow.operators.dummy"),
    ),
    "bad id": Form('x = DAG("my job", schedule=None)', Rejected("not a dag_id")),
    "undefined name": Form(schedule("DAILY"), Rejected("'DAILY' is not defined")),
    "changed later": Form(schedule('"@daily"') + "\njob.end_date = JAN", Unread("later change")),
    "catchup turned off later": Form(
        schedule('"@daily"') + '\nif hasattr(job, "catchup"): job.catchup = False',
        {"catchup": False},
    ),
    "catchup turned off in a branch": Form(
        schedule('"@daily"') + f"\nif {UNSET}: job.catchup = False", Unread("a branch on")
    ),
    "documented later": Form(schedule('"@daily"') + '\njob.doc_md = "text"', JAN),
}

ASSETS = {
    "list": Form(schedule('[Dataset("a"), Dataset("b")]', DATASET), {"needs": [["a", "b"]]}),
    "expression": Form(
        schedule('Dataset("a") | Dataset("b") & Dataset("c")', DATASET),
        {"needs": [["a"], ["b", "c"]]},
    ),
    "expression in a list": Form(
        schedule('[Dataset("a") | Dataset("b")]', DATASET),
        Rejected("cannot hold & or |"),
        {"needs": [["a"], ["b"]]},
    ),
    "reduce": Form(
        schedule('functools.reduce(lambda x, y: x | y, [Dataset(n) for n in "ab"])', DATASET),
        {"needs": [["a"], ["b"]]},
    ),
    "normal form": Form(
        schedule('[Dataset("X3://me@host/a/?z=1&b=2#top")]', DATASET),
        {"needs": [["x3://host/a?b=2&z=1"]]},
        {"needs": [["x3://me@host/a?b=2&z=1"]]},
    ),
    "not ASCII": Form(schedule('[Dataset("é")]', DATASET), Rejected("ASCII")),
    "not ASCII, as an outlet": Form(
        job("schedule=None", DATASET, 'EmptyOperator(task_id="a", outlets=[Dataset("é")])'),
        Rejected("ASCII"),
    ),
    "reserved": Form(schedule('[Dataset("airflow://a")]', DATASET), Rejected("keeps for itself")),
    "text": Form(schedule('["s3://a"]'), Rejected("not an asset")),
    "outlets": Form(
        job(
            "schedule=None",
            DATASET,
            'EmptyOperator(task_id="a", outlets=[Dataset(n) for n in "ab"])',
        ),
        {"outlets": ["a", "b"]},
    ),
    "outlets of task functions": Form(
        f"""
        {DATASET}
        @task.bash(outlets=[Dataset("a")])
        def used(): return "true"
        @task(outlets=[Dataset("b")])
        def unused(): pass
        with DAG("job", schedule=None):
            used()
            used.override(outlets=[Dataset("c")])()
        """,
        {"outlets": ["a", "c"]},
    ),
    "outlets of a task that joins by a link": Form(
        f"""
        {DATASET}
        job = DAG("job", schedule=None)
        EmptyOperator(task_id="a", dag=job).set_downstream(
            EmptyOperator(task_id="b", outlets=[Dataset("b")])
        )
        job.add_task(EmptyOperator(task_id="c", outlets=[Dataset("c")]))
        EmptyOperator(task_id="d", outlets=[Dataset("d")])
        """,
        {"outlets": ["b", "c"]},
    ),
    "@asset": Form(
        """
        from airflow.sdk import asset
        @asset(schedule="@daily", uri="x3://bucket/orders/")
        def orders(): pass
        """,
        NO_SDK,
        {"dag_id": "orders", "outlets": ["x3://bucket/orders"], "catchup": False},
    ),
    "or time, on either version": Form(
        schedule(
            'either(CronTriggerTimetable("0 6 * * *", timezone="UTC"), [Dataset("a")])',
            f"""
            {DATASET}
            {TRIGGER}
            try:
                from airflow.timetables.assets import AssetOrTimeSchedule
                either = lambda t, a: AssetOrTimeSchedule(timetable=t, assets=a)
            except ImportError:
                from airflow.timetables.datasets import DatasetOrTimeSchedule
                either = lambda t, a: DatasetOrTimeSchedule(timetable=t, datasets=a)
            """,
        ),
        SIX_IN_3 | {"needs": [["a"]]},
    ),
}
