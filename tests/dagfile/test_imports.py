"""Which imports fail on which release. Each answer here was seen on the real releases."""

import pytest

from dagclock.dagfile import Outside, read_source
from dagclock.model.instants import instant
from dagclock.model.release import RELEASES
from tests.dagfile.sources import NOW

TWO, THREE = "2.10 2.11", "3.0 3.1 3.2 3.3 3.4"
ALL = f"{TWO} {THREE}"
STANDARD = "airflow.providers.standard.operators"
FAILS_ON = {
    "from airflow.datasets import Dataset": "3.2 3.3 3.4",
    "from airflow import Dataset": "3.4",
    "from airflow import Asset": f"{TWO} 3.0",
    "from airflow.sdk import CronTriggerTimetable": f"{TWO} 3.0 3.1",
    "from airflow.timetables.trigger import DeltaTriggerTimetable": "2.10",
    "from airflow.operators.python import PythonOperator": "",
    "from airflow.operators.python import PythonOperater": ALL,
    "from airflow.operators.python_operator import PythonOperator": THREE,
    "from airflow.operators import python": "",
    "from airflow.utils.timezone import make_aware": "3.1 3.2 3.3 3.4",
    "from airflow.utils.dates import timedelta": THREE,
    "from airflow.operators.dummy import *": THREE,
    "import airflow.DAG": ALL,
    "from airflow.DAG import DAG": ALL,
    "import airflow\nairflow.utils.dates.days_ago(1)": THREE,
    "import airflow\ngetattr(airflow, 'Nothing', None)": "",
    "import airflow\nairflow.Old = 1\nairflow.Old": "",
    "from airflow import DAG\nDAG.anything": "",
    "from airflow.decorators import task_group\ntask_group.anything": "",
    # The kind of the exception decides whether it is caught.
    "try:\n    from airflow import Nothing\nexcept ModuleNotFoundError:\n    pass": ALL,
    "try:\n    from airflow.nothing import DAG\nexcept ModuleNotFoundError:\n    pass": "",
    "try:\n    from airflow import Nothing\nexcept ImportError:\n    pass": "",
    # These depend on what else is installed.
    "from airflow.providers.nobody.operators import Anything": "",
    "from airflow.operators.postgres_operator import PostgresOperator": THREE,
    "from airflow.macros.my_plugin import anything": "",
    "from airflow.settings import MY_LOCAL_SETTING": "",
    f"from {STANDARD}.empty import EmptyOperator": "",
    f"from {STANDARD}.novel import NovelOperator": "",
    f"from {STANDARD}.python import BashOperator": THREE,
    f"from {STANDARD}.dummy import DummyOperator": THREE,
    f"from {STANDARD}.hitl import HITLOperator": f"{TWO} 3.0",
    f"try:\n    import {STANDARD}.hitl\nexcept Exception:\n    pass": "",
    # Another version of Python or of pendulum has these.
    "import pendulum\npendulum.period": "",
    "import datetime\ndatetime.date.strptime": "",
    "from __future__ import annotations\nfrom datetime import date\nx: date.date = 1": "",
}


def rejections(source):
    return read_source(source, RELEASES.values(), instant(NOW)).rejections


@pytest.mark.parametrize("source", FAILS_ON)
def test_an_import_fails_only_where_it_must(source):
    assert list(rejections(source)) == FAILS_ON[source].split()


def test_airflow_2_can_be_set_to_take_any_argument():
    source = "from airflow.operators.empty import EmptyOperator as E\nE(task_id='a', retry=3)"
    outside = Outside(environment={"AIRFLOW__OPERATORS__ALLOW_ILLEGAL_ARGUMENTS": "True"})
    file = read_source(source, RELEASES.values(), instant(NOW), outside)
    assert list(file.rejections) == THREE.split()


def test_a_namesake_from_another_provider_has_its_own_arguments():
    module = "airflow.providers.smtp.operators.smtp"
    assert not rejections(f"import {module} as m\nm.EmailOperator(task_id='a', from_email='b')")


@pytest.mark.parametrize(
    ("code", "releases"),
    [
        (f"from {STANDARD}.bash import BashOperator", TWO),
        (f"try:\n    import {STANDARD}.bash\nexcept ImportError:\n    pass", ""),
        ("from airflow.operators.bash import BashOperator", ""),
    ],
)
def test_only_airflow_2_needs_the_standard_provider_installed(code, releases):
    source = f"from airflow import DAG\n{code}\njob = DAG('job', schedule=None)"
    (dag,) = read_source(source, RELEASES.values(), instant(NOW)).dags
    assert list(dag.needs_standard_provider_on) == releases.split()


@pytest.mark.parametrize(
    ("name", "release", "instead"),
    [
        ("airflow.sdk.DAG", "2.11", "airflow.DAG"),
        ("airflow.sdk.task", "2.11", "airflow.decorators.task"),
        ("airflow.sdk.Asset", "2.11", "airflow.Dataset"),
        ("airflow.Asset", "3.0", "airflow.sdk.Asset"),
        ("airflow.datasets.Dataset", "3.4", "airflow.sdk.Asset"),
        ("airflow.sdk.EventsTimetable", "3.1", "airflow.timetables.events.EventsTimetable"),
        ("airflow.operators.dummy.DummyOperator", "3.3", f"{STANDARD}.empty.EmptyOperator"),
        ("airflow.utils.helpers.chain", "3.3", "airflow.sdk.chain"),
        ("airflow.utils.dates.days_ago", "3.3", None),
    ],
)
def test_the_rejection_says_where_the_name_lives(name, release, instead):
    rejection = rejections("from {} import {}".format(*name.rsplit(".", 1)))[release]
    assert (rejection.missing_import, rejection.import_instead) == (name, instead)
    assert not instead or rejection.reason.endswith(f" from {instead.rpartition('.')[0]}")
