"""Neighbouring files, and what is said of a file as a whole."""

from datetime import timedelta

import pytest

from dagclock.dagfile import Argument, ImportFailed, Unknown, load_dags, read_file, read_source
from dagclock.errors import InvalidSchedule, LimitExceeded, Unknowable
from dagclock.model.dag import Unmodelled
from dagclock.model.instants import instant
from dagclock.model.release import AIRFLOW_3_3, NEWEST
from tests.dagfile.facts import facts_of
from tests.dagfile.sources import NOW, PRELUDE, SIX, SIX_IN_3, UNSET, job, schedule, start

FIRST_LINE = PRELUDE.count("\n") + 1
SETS_CRON = f"CRON = {SIX}"


@pytest.fixture
def read(tmp_path):
    def read(code, others={}, name="job.py"):  # noqa: B006
        for file, text in {name: PRELUDE + code, **others}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text)
        return read_file(tmp_path / name, NEWEST.values(), instant(NOW), tmp_path)

    return read


NEIGHBOURS = {
    "a name": ("from common import CRON", {"common.py": SETS_CRON}),
    "a module": ("import common as c\nCRON = c.CRON", {"common.py": SETS_CRON}),
    "a star": ("from common import *", {"common.py": SETS_CRON}),
    "a folder": ("from team import common\nCRON = common.CRON", {"team/common.py": SETS_CRON}),
    "a package": (
        "from team import CRON",
        {"team/__init__.py": "from .common import CRON", "team/common.py": SETS_CRON},
    ),
    "a function": (
        "from common import at\nCRON = at(6)",
        {"common.py": 'def at(hour): return f"0 {hour} * * *"'},
    ),
    "a circle": (
        "from a import CRON",
        {"a.py": "HOUR = 6\nfrom b import CRON", "b.py": 'import a\nCRON = f"0 {a.HOUR} * * *"'},
    ),
    "itself": ("from a import CRON", {"a.py": f"import a\n{SETS_CRON}"}),
    "changed by another": (
        "import a, b\nCRON = a.CRON",
        {"a.py": "CRON = None", "b.py": f"import a\na.{SETS_CRON}"},
    ),
}


@pytest.mark.parametrize("form", NEIGHBOURS)
@pytest.mark.parametrize("name", ["job.py", "sales/job.py"])
def test_a_constant_comes_from_a_neighbour(read, form, name):
    code, others = NEIGHBOURS[form]
    (dag,) = read(schedule("CRON", code), others, name).dags
    assert facts_of(dag.by_release[NEWEST[3].name].dag)["first"] == SIX_IN_3["first"]


UNREAD = {
    "no such file": ("from a import CRON", {}),
    "unknown there": ("from a import CRON", {"a.py": "import os\nCRON = os.getenv('A')"}),
    "a circle with no value": (
        "from a import CRON",
        {"a.py": "from b import CRON", "b.py": "from a import CRON"},
    ),
    "two candidates": ("from a import CRON", {"a.py": SETS_CRON, "sales/a.py": "CRON = None"}),
    "changed where it is first imported": (
        f"if {UNSET}: import a; a.CRON = None\nfrom a import CRON",
        {"a.py": SETS_CRON},
    ),
    "a star from elsewhere": (f"{SETS_CRON}\nfrom elsewhere import *", {}),
}


@pytest.mark.parametrize("form", UNREAD)
def test_what_a_neighbour_does_not_tell_is_unknown_at_the_import(read, form):
    code, others = UNREAD[form]
    (dag,) = read(schedule("CRON", code), others, "sales/job.py").dags
    assert dag.by_release[NEWEST[3].name].dag is None
    assert dag.by_release[NEWEST[3].name].unknowns[0].line in (FIRST_LINE, FIRST_LINE + 1)


def test_a_broken_neighbour_fails_the_file(read):
    file = read(schedule("None", "import common"), {"common.py": "def"})
    assert file.rejections[NEWEST[3].name].reason.startswith(
        "common cannot be imported: line 1: syntax error"
    )


def test_a_costly_neighbour_is_refused(read):
    with pytest.raises(LimitExceeded, match=f"line {FIRST_LINE}: too costly"):
        read("import common", {"common.py": "9**9**9"})


def test_text_has_no_neighbours(tmp_path, monkeypatch):
    (tmp_path / "common.py").write_text(SETS_CRON)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Unknowable, match=r"common\.CRON"):
        load_dags(PRELUDE + schedule("CRON", "from common import CRON"), AIRFLOW_3_3, instant(NOW))


@pytest.mark.parametrize(
    "code",
    [
        "import factory\nfactory.load_dags()",
        "import factory\nfactory.load(globals())",
        'import factory\nx = factory.make("job", schedule="@daily")',
        'import factory\nsales_dag = factory.make("job")',
        'y = copy.copy(DAG("job"))',
    ],
)
def test_unseen_code_may_make_dags(read, code):
    (unknown,) = read(code).unknowns
    assert unknown.what.startswith("whether there are more DAGs depends on")


def test_a_dag_in_a_branch_keeps_its_name(read):
    (dag,) = read(f'if {UNSET}:\n    x = DAG("job")').dags
    what = f"whether this DAG is made depends on a branch on {UNSET}"
    assert (dag.dag_id, dag.by_release[NEWEST[3].name].unknowns) == (
        "job",
        (Unknown(FIRST_LINE, what),),
    )


@pytest.mark.parametrize(
    ("code", "words"),
    [('DAG("job")', "no global variable"), ("@dag()\ndef job(): pass", "never called")],
)
def test_a_dag_that_airflow_never_sees_is_named(read, code, words):
    file = read(code)
    assert file.dags == ()
    assert [(each.line, words in each.reason) for each in file.unseen] == [(FIRST_LINE, True)]


@pytest.mark.parametrize(("comment", "missing"), [("dag", "airflow"), ("airflow", "dag")])
def test_airflow_skips_a_file_without_its_words(read, comment, missing):
    files = {
        "job.py": f"from common import x  # {comment}",
        "common.py": 'from airflow import DAG\nx = DAG("job")',
    }
    file = read("", files)
    assert file.dags == ()
    assert f'the word "{missing}"' in file.unseen[0].reason


def test_arguments_are_given_as_written(read):
    before = 'args = {"start_date": JAN, "catchup": False}'
    (dag,) = read(job("schedule_interval=timedelta( 1 ), default_args=args", before)).dags
    assert dag.arguments == {
        "schedule": Argument("schedule_interval", "timedelta( 1 )", FIRST_LINE + 1),
        "start_date": Argument("start_date", "JAN", FIRST_LINE),
    }
    assert dag.misplaced == (Argument("catchup", "False", FIRST_LINE),)
    assert dag.by_release[NEWEST[3].name].respelled.timetable.name == "DeltaTriggerTimetable"


def test_a_start_date_from_the_clock_moves_with_it():
    now, week = instant(NOW), timedelta(weeks=1)
    (found,) = read_source(PRELUDE + start("datetime.now()"), [NEWEST[3]], now).dags
    assert found.moving == ("start_date",)
    assert found.by_release[NEWEST[3].name].dag.reparse(now + week).start_date == now + week


def test_loading_raises_what_airflow_would_report():
    with pytest.raises(InvalidSchedule, match="not a valid cron"):
        load_dags(PRELUDE + schedule('"daily"'), AIRFLOW_3_3, instant(NOW))


def test_the_dawn_of_time_is_a_start_in_the_past():
    """With no start at all, Airflow 3 would not make the latest run that has been missed."""
    source = PRELUDE + job('schedule="@daily", start_date=datetime.min, catchup=False')
    (dag,) = load_dags(source, AIRFLOW_3_3, instant(NOW))
    assert dag.restriction.earliest < instant(NOW)


@pytest.mark.parametrize(
    ("code", "unmodelled"),
    [
        (
            "add_checks()",
            [("any outlet of add_checks()", "assets"), ("any task made by add_checks()", "tasks")],
        ),
        ("add_checks.lower()", []),
        (
            "EmptyOperator(task_id='a', outlets=[AssetAlias('x')])",
            [("an asset alias", "assets")],
        ),
    ],
)
def test_what_is_not_modelled_has_its_line_and_leaves_the_runs_known(code, unmodelled):
    before = "from elsewhere import add_checks\nfrom airflow.sdk import AssetAlias"
    (dag,) = load_dags(PRELUDE + job("schedule=None", before, code), NEWEST[3], instant(NOW))
    assert dag.unmodelled == tuple(Unmodelled(FIRST_LINE + 3, *each) for each in unmodelled)


@pytest.mark.parametrize("fault", ["oops", "def ("])
def test_a_failed_import_tells_which_dags_are_lost(fault):
    with pytest.raises(ImportFailed) as failure:
        load_dags(f"{PRELUDE}{schedule('None')}\n{fault}", NEWEST[3], instant(NOW))
    assert failure.value.rejection.dag_ids == ("job",)


def test_settings_give_the_defaults_of_tasks():
    config = {"default_task_retries": 2, "max_active_tasks_per_dag": 4}
    (dag,) = load_dags(PRELUDE + schedule("None"), NEWEST[3].configured(config), instant(NOW))
    assert (dag.tasks[0].retries, dag.max_active_tasks) == (2, 4)
