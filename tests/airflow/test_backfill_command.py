"""The backfill commands that `why --runs` prints are ones that real Airflow's parser accepts."""

import json
import shlex
import subprocess

import pytest

from dagclock.diagnosis.reasons.reason import Gap, Reason
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST
from dagclock.views.gap_words import backfill_command
from tests.airflow.environments import airflow_env, python_for

FIRST, LAST = "2025-01-04T05:00:00+00:00", "2025-01-05T05:00:00+00:00"
PARSE = """
import json, sys
from airflow.cli.cli_parser import get_parser
names = "dag_id", "start_date", "from_date", "end_date", "to_date"
parsed = [vars(get_parser().parse_args(words)) for words in json.loads(sys.argv[1])]
found = [[each[name] for name in names if name in each] for each in parsed]
print(json.dumps(found, default=lambda date: date.isoformat()))
"""


@pytest.mark.parametrize("release", NEWEST.values(), ids=str)
def test_the_real_parser_reads_the_dag_and_the_dates(release, tmp_path):
    first, last = instant(FIRST), instant(LAST)
    dag_ids = {"stock": False, "-stock.eu": True}  # With whether it depends on its past.
    commands = [
        backfill_command(
            Reason(dag_id, release, last, ()), Gap((first,), 2, last, first, last, past)
        )
        for dag_id, past in dag_ids.items()
    ]
    words = json.dumps([shlex.split(command)[1:] for command in commands])
    output = subprocess.check_output(
        [python_for(release), "-c", PARSE, words], env=airflow_env(tmp_path)
    )
    assert json.loads(output.splitlines()[-1]) == [[dag_id, FIRST, LAST] for dag_id in dag_ids]
