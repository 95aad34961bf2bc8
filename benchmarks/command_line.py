"""How soon `dagclock explain` answers, beside Airflow's own commands.

Run it from the repository's root: `python -m benchmarks.command_line`. Times are wall-clock
times of whole processes, taken in turns so that a busy machine slows all of them alike.
"""

import compileall
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import dagclock
from benchmarks.tables import print_table
from dagclock.model.release import NEWEST
from tests.airflow.environments import airflow_env, python_for

ROUNDS = 5
FILES = 1_000
MAJOR = 3
ZONES = ("UTC", "UTC", "UTC", "Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Tokyo")
HEAD = '''"""Loads table {number}."""
from datetime import datetime, timedelta

import pendulum
from airflow import DAG
from airflow.decorators import dag, task
from airflow.operators.bash import BashOperator
{imports}
TABLE = "table_{number}"
default_args = {{"owner": "data", "retries": 2, "retry_delay": timedelta(minutes=5)}}
'''
# No one spelling imports on both lines.
DATASET = """
try:
    from airflow.sdk import Asset as Dataset
except ImportError:
    from airflow import Dataset
"""
BODIES = (
    """
with DAG(f"load_{{TABLE}}", default_args=default_args, {arguments}):
    extract = BashOperator(task_id="extract", bash_command="extract {{{{ ds }}}}")
    load = BashOperator(task_id="load", bash_command="load", outlets=[Dataset(f"s3://lake/{{TABLE}}")])
    extract >> load
""",
    """
pipeline = DAG(dag_id="copy_" + TABLE, default_args=default_args, {arguments})
for step in ("extract", "clean", "load"):
    BashOperator(task_id=step, bash_command=step, dag=pipeline)
""",
    """
@dag(default_args=default_args, {arguments})
def report_{number}():
    @task
    def extract():
        return [1, 2, 3]

    @task
    def total(rows):
        return sum(rows)

    total(extract())

report_{number}()
""",
)


def dag_file(number: int, pick: random.Random) -> str:
    """One of many ways to write a DAG, on one of many schedules."""
    minute, hour = pick.randrange(0, 60, 5), pick.randrange(24)
    schedules = (
        f'"{minute} {hour} * * *"',
        f'"{minute} {hour} * * *"',
        f'"{minute} {hour} * * 1-5"',
        f'"{minute} {hour} {pick.randint(1, 28)} * *"',
        f'"{minute} * * * *"',
        f'"*/{pick.choice((5, 10, 15, 30))} * * * *"',
        repr(pick.choice(("@daily", "@hourly", "@weekly", "@monthly", "@once"))),
        f"timedelta(hours={pick.choice((1, 6, 12, 24))})",
        f'[Dataset("s3://lake/table_{pick.randrange(FILES)}")]',
        "None",
    )
    date = f"{pick.randint(2021, 2025)}, {pick.randint(1, 12)}, 1"
    start = f'pendulum.datetime({date}, tz="{pick.choice(ZONES)}")'
    if pick.random() < 0.05:
        start = 'pendulum.today("UTC") - timedelta(days=2)'
    catchup = pick.choice(("catchup=False", "catchup=False", "catchup=False", ""))
    arguments = f"schedule={pick.choice(schedules)}, start_date={start}, {catchup}"
    return written(number, pick.choice(BODIES), arguments)


def written(number: int, body: str, arguments: str) -> str:
    imports = DATASET if "Dataset" in body + arguments else ""
    return (HEAD + body).format(number=number, arguments=arguments, imports=imports)


def write_folder(folder: Path) -> None:
    pick = random.Random(1)
    folder.mkdir()
    for number in range(FILES):
        (folder / f"dag_{number}.py").write_text(dag_file(number, pick))


def seconds(command: list[str | Path], env: dict[str, str]) -> float:
    began = perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return perf_counter() - began


def main() -> None:
    # An installed package has its bytecode, as the Airflow beside it does.
    compileall.compile_dir(Path(dagclock.__file__).parent, quiet=1)
    ours, airflow = (
        Path(sys.executable).with_name("dagclock"),
        python_for(NEWEST[MAJOR]).with_name("airflow"),
    )
    with TemporaryDirectory() as scratch:
        home, many = Path(scratch), Path(scratch, "many")
        one = home / "dags" / "one.py"
        one.parent.mkdir()
        arguments = 'schedule="30 6 * * 1-5", start_date=pendulum.datetime(2025, 1, 1, tz="CET")'
        one.write_text(written(0, BODIES[2], arguments))
        edited = home / "edited.py"
        edited.write_text(one.read_text().replace("30 6", "30 8"))
        write_folder(many)
        env = airflow_env(home)
        for setup in (["db", "migrate"], ["dags", "reserialize"]):
            seconds([airflow, *setup], env)
        version = NEWEST[MAJOR].version
        next_run = f"`airflow dags next-execution` ({version}), one DAG"
        listing = f"`airflow dags list --local` ({version}), {FILES:,} DAG files"
        folder = f"{FILES:,} DAG files"
        # Each of ours comes after its peer.
        commands = {
            next_run: [airflow, "dags", "next-execution", "report_0"],
            "`dagclock explain`, one cron": [ours, "explain", "30 6 * * 1-5", "--tz", "CET"],
            "`dagclock explain`, one DAG file": [ours, "explain", one],
            "`dagclock why`, one DAG file": [ours, "why", one, "--at", "2040-01-01T00:00Z"],
            "`dagclock diff`, one DAG file": [ours, "diff", one, edited],
            listing: [airflow, "dags", "list", "--local"],
            f"`dagclock explain --airflow 3`, {folder}": [ours, "explain", many, "--airflow", "3"],
            f"`dagclock explain`, {folder}": [ours, "explain", many],
            f"`dagclock explain --json`, {folder}": [ours, "explain", many, "--json"],
        }
        envs = dict.fromkeys(commands, env) | {
            listing: env | {"AIRFLOW__CORE__DAGS_FOLDER": str(many)}
        }
        # The first round only warms the caches.
        _, *rounds = (
            {name: seconds(command, envs[name]) for name, command in commands.items()}
            for _ in range(ROUNDS + 1)
        )
    rows = []
    for name in commands:
        time = median(each[name] for each in rounds)
        if name in (next_run, listing):
            theirs = time
        rows.append([name, f"{time:.2f}", f"{theirs / time:.1f}"])
    print_table(["Command", "Seconds", "Times as fast as Airflow"], rows)


if __name__ == "__main__":
    main()
