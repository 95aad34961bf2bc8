"""Short ways to write a DAG file, and to say what it should come to."""

from dataclasses import dataclass, field
from textwrap import dedent

NOW = "2025-06-15T10:20:30Z"
PRELUDE = """\
import copy, functools, os
from datetime import date, datetime, timedelta, timezone
import pendulum
from airflow import DAG
from airflow.decorators import dag, task
from airflow.models import Variable
from airflow.operators.empty import EmptyOperator
JAN = datetime(2025, 1, 1)
"""


@dataclass
class Rejected:
    words: str


@dataclass
class Unread:
    words: str


@dataclass
class Form:
    """`expected` is some facts of the one DAG, a list of DAG ids, `Rejected` or `Unread`."""

    code: str
    expected: object
    in_3: object = None
    on: dict = field(default_factory=dict)  # By name, the older releases that differ from these.

    @property
    def source(self):
        return PRELUDE + dedent(self.code).strip() + "\n"

    def expected_in(self, release):
        newest = self.expected if release.major == 2 or self.in_3 is None else self.in_3
        return self.on.get(release.name, newest)


def job(arguments, before="", body='EmptyOperator(task_id="work")'):
    return f'{dedent(before).strip()}\nwith DAG("job", {arguments}) as job:\n    {body}'


def start(code, before=""):
    return job(f'schedule="0 6 * * *", start_date={code}', before)


def schedule(code, before=""):
    return job(f"schedule={code}, start_date=JAN", before)


def defaults(before):
    return job('schedule="0 6 * * *", default_args=args', before)


def starts(earliest, zone="UTC"):
    return {"earliest": earliest, "zone": zone}


def first(*run_afters):
    return {"first": list(run_afters)}


SIX = '"0 6 * * *"'
SIX_IN_2 = first("2025-01-02T06:00", "2025-01-03T06:00")
SIX_IN_3 = first("2025-01-01T06:00", "2025-01-02T06:00")
UNSET = 'Variable.get("unset", "x")'
