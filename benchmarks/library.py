"""How fast the library lists runs, beside Airflow's own classes, and how a simulation scales.

Run it from the repository's root: `python -m benchmarks.library`. Times are CPU times.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.tables import print_table
from dagclock import Airflow
from dagclock.model.instants import zone
from dagclock.model.release import NEWEST
from dagclock.scenario import play
from dagclock.timetables import Cron, IntervalTimetable, TriggerTimetable, cron_days, wall_clock

START = datetime(2025, 1, 1, tzinfo=UTC)
# A cron, its zone, and how many runs make a small job and a large one.
SCHEDULES = (
    ("*/5 * * * *", "UTC", 50, 2_000),
    ("0 * * * *", "Australia/Sydney", 50, 2_000),
    ("30 2 * * *", "America/New_York", 50, 2_000),
    ("0 9 * * 1-5", "Europe/Berlin", 50, 2_000),
    ("0 13 * * 5#2", "America/Santiago", 50, 500),
    ("0 0 L * *", "Asia/Tokyo", 50, 500),
)
REPEATS = 3
SIMULATIONS = ((1, 10_000), (1, 100_000), (200, 10_000), (200, 100_000))
SHAPES = {"Chain": "chain(*tasks)", "Fan": "tasks[0] >> tasks[1:-1] >> tasks[-1]"}
# Each with how many DAGs, tasks in each, and runs of each.
TASK_SIMULATIONS = [
    ("Chain", 1, 10, 1_000),
    ("Chain", 1, 10, 10_000),
    ("Chain", 1, 1_000, 100),
    ("Fan", 1, 1_000, 10),
    ("Fan", 1, 1_000, 100),
    ("Fan", 200, 10, 5),
    ("Fan", 200, 10, 50),
]
COMMANDS = ((1, 10), (200, 100_000))


def cold_seconds(job: Callable[[], object]) -> float:
    """The best of a few tries, each of which starts with none of our cron caches."""
    times = []
    for _ in range(REPEATS):
        wall_clock.parse.cache_clear()
        cron_days.midnights.cache_clear()
        began = process_time()
        job()
        times.append(process_time() - began)
    return min(times)


def time_listing(major: int) -> list[list]:
    """Runs inside Airflow's environment, so that both are timed by one process."""
    import pendulum
    from airflow.timetables.base import TimeRestriction
    from airflow.timetables.interval import CronDataIntervalTimetable
    from airflow.timetables.trigger import CronTriggerTimetable

    restriction = TimeRestriction(pendulum.instance(START), None, catchup=True)

    def real_runs(timetable) -> Iterator:
        last = None
        while True:
            info = timetable.next_dagrun_info(
                last_automated_data_interval=last, restriction=restriction
            )
            yield info.run_after
            last = info.data_interval

    def compare(our_class, real_class, cron: str, tz: str, runs: int) -> list[float]:
        def ours() -> list:
            timetable = our_class(Cron(cron, zone(tz), NEWEST[major]), NEWEST[major])
            return [info.run_after for info in islice(timetable.runs_between(START, None), runs)]

        def real() -> list:
            return list(islice(real_runs(real_class(cron, timezone=tz)), runs))

        assert ours() == real(), f"{cron} in {tz} gives other runs than in Airflow"
        return [1e6 * cold_seconds(job) / runs for job in (real, ours)]

    kinds = (IntervalTimetable, CronDataIntervalTimetable), (TriggerTimetable, CronTriggerTimetable)
    return [
        [cron, tz, runs, *(compare(*kind, cron, tz, runs) for kind in kinds)]
        for cron, tz, *sizes in SCHEDULES
        for runs in sizes
    ]


def scenario(dags: int, runs: int) -> dict:
    """DAGs that run every five minutes, for a minute, until they have made `runs` in all."""
    source = (
        "from datetime import datetime\nfrom airflow.sdk import DAG, task\n"
        "with DAG('dag_{}', schedule='*/5 * * * *', start_date=datetime(2025, 1, 1)):\n"
        "    task(print)()\n"
    )
    airflow = Airflow(3, START)
    for number in range(dags):
        airflow.deploy(source.format(number))
        airflow.runs_take(f"dag_{number}", timedelta(minutes=1))
        airflow.unpause(f"dag_{number}")
    until = START + (runs // dags - 1) * timedelta(minutes=5)
    return airflow.scenario | {"until": until.isoformat()}


def time_simulation(dags: int, runs: int) -> list[float]:
    """Seconds, and the whole process's peak memory in MB."""
    story = scenario(dags, runs)
    began = process_time()
    assert len(play(story).runs) == runs
    return [process_time() - began, peak_mb(resource.RUSAGE_SELF)]


def task_scenario(shape: str, dags: int, tasks: int, runs: int) -> dict:
    """Hourly DAGs whose tasks each take a second. With several DAGs, they share a small pool."""
    pool = "shared" if dags > 1 else "default_pool"
    source = (
        "from datetime import datetime\nfrom airflow.sdk import DAG, chain\n"
        "from airflow.providers.standard.operators.bash import BashOperator\n"
        "with DAG('dag_{}', schedule='@hourly', start_date=datetime(2025, 1, 1)):\n"
        f"    tasks = [BashOperator(task_id='t' + str(n), bash_command='true', pool={pool!r})"
        f" for n in range({tasks})]\n    {SHAPES[shape]}\n"
    )
    airflow = Airflow(3, START - timedelta(minutes=1))
    airflow.pool("shared", 4)
    for number in range(dags):
        airflow.deploy(source.format(number), unpause=True)
        for task in range(tasks):
            airflow.task_takes(f"dag_{number}", f"t{task}", timedelta(seconds=1))
    return airflow.scenario | {"until": (START + timedelta(hours=runs - 0.1)).isoformat()}


def time_tasks(shape: str, dags: int, tasks: int, runs: int) -> list[float]:
    story = task_scenario(shape, dags, tasks, runs)
    began = process_time()
    assert sum(task.tries for run in play(story).runs for task in run.tasks) == dags * tasks * runs
    return [process_time() - began, peak_mb(resource.RUSAGE_SELF)]


def time_command(dags: int, runs: int, *options: str) -> list[float]:
    """The same for `dagclock simulate`, from its start to its last line of output."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "story.json")
        file.write_text(json.dumps(scenario(dags, runs)))
        command = [Path(sys.executable).with_name("dagclock"), "simulate", file, *options]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return [usage.ru_utime + usage.ru_stime, peak_mb(resource.RUSAGE_CHILDREN)]


def peak_mb(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def call(python: Path | str, function: Callable, *arguments: int | str) -> list:
    """What a function of this file returns in a new process."""
    from tests.airflow.environments import ROOT, airflow_env

    code = (
        "import json, benchmarks.library as here;"
        f"print(json.dumps(here.{function.__name__}(*{arguments})))"
    )
    with TemporaryDirectory() as home:
        env = airflow_env(Path(home)) | {"PYTHONPATH": str(ROOT / "src")}
        output = subprocess.check_output([python, "-c", code], cwd=ROOT, env=env)
    return json.loads(output.splitlines()[-1])


def main() -> None:
    from tests.airflow.environments import python_for

    def ratio(real: float, ours: float) -> str:
        return f"{real:.0f} / {ours:.1f} = **{real / ours:.1f}x**"

    for major, version in NEWEST.items():
        print(f"Listing runs: µs a run, Airflow {version.version} / dagclock\n")
        print_table(
            ["Cron", "Zone", "Runs", "`CronDataIntervalTimetable`", "`CronTriggerTimetable`"],
            [
                [f"`{cron}`", tz, f"{runs:,}", ratio(*interval), ratio(*trigger)]
                for cron, tz, runs, interval, trigger in call(
                    python_for(version), time_listing, major
                )
            ],
        )
    print("A full simulation\n")
    rows = []
    for dags, runs in SIMULATIONS:
        seconds, memory = call(sys.executable, time_simulation, dags, runs)
        figures = f"{seconds:.2f}", f"{1e6 * seconds / runs:.0f}", f"{memory:.0f}"
        rows.append([str(dags), f"{runs:,}", *figures])
    print_table(["DAGs", "Runs", "Seconds", "µs a run", "Peak MB"], rows)
    print("Tasks\n")
    rows = []
    for shape, dags, tasks, runs in TASK_SIMULATIONS:
        seconds, memory = call(sys.executable, time_tasks, shape, dags, tasks, runs)
        tries = dags * tasks * runs
        figures = f"{seconds:.2f}", f"{1e6 * seconds / tries:.0f}", f"{memory:.0f}"
        rows.append([shape, str(dags), f"{tasks:,}", f"{tries:,}", *figures])
    print_table(["Shape", "DAGs", "Tasks each", "Tries", "Seconds", "µs a try", "Peak MB"], rows)
    print("`dagclock simulate`\n")
    rows = []
    for (dags, runs), options in product(COMMANDS, [(), ("--json",)]):
        seconds, memory = call(sys.executable, time_command, dags, runs, *options)
        output = "JSON" if options else "Text"
        rows.append([str(dags), f"{runs:,}", output, f"{seconds:.2f}", f"{memory:.0f}"])
    print_table(["DAGs", "Runs", "Output", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
