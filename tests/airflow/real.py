"""Plays simulations on real Airflow, in its own environment, and keeps its answers."""

import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from dagclock.model.release import STORED, Release, release_named
from tests.airflow.comparison import differences as differences
from tests.airflow.environments import ROOT, airflow_env, python_for, requirements

INSIDE = Path(__file__).with_name("inside")
# Costs are counted in runs and events, which each take Airflow about as long.
LEAST_FOR_A_PROCESS = 700
PROCESSES = int(os.environ.get("REPLAY_PROCESSES") or os.cpu_count() or 1)
# The ideal scheduler: it looks at everything in every pass, sees a changed file at once, and has
# workers to spare.
IDEAL = {
    "AIRFLOW__SCHEDULER__MAX_DAGRUNS_PER_LOOP_TO_SCHEDULE": "100000",
    "AIRFLOW__SCHEDULER__MAX_DAGRUNS_TO_CREATE_PER_LOOP": "100000",
    "AIRFLOW__SCHEDULER__MAX_TIS_PER_QUERY": "100000",
    "AIRFLOW__CORE__PARALLELISM": "100000",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    "AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname",
    "AIRFLOW__LOGGING__LOGGING_LEVEL": "CRITICAL",
    "PYTHONHASHSEED": "0",
}


class InsideFailed(Exception):
    """A module of `inside/` ended with an error."""


@dataclass(frozen=True)
class Job:
    """What Airflow is told: the scenario and where to stop, and none of the results."""

    release: Release
    config: str
    text: str
    cost: int

    @property
    def answer(self) -> Path:
        """Named by all that it depends on, so checkouts with different drivers can share them."""
        name = sha256(_driver(self.release.version) + self.text.encode()).hexdigest()
        return python_for(self.release).parents[1] / "replays" / f"{name}.json"


def release_of(simulation: dict) -> Release:
    return release_named(simulation["scenario"]["airflow"], STORED)


def run_inside(python: Path, module: str, *arguments: object, config: Mapping = {}) -> str:
    """Run a module of `inside/` on a fresh Airflow, and return its output."""
    with TemporaryDirectory() as home:
        done = subprocess.run(
            [python, "-m", f"tests.airflow.inside.{module}", *map(str, arguments)],
            env=airflow_env(Path(home), config) | IDEAL | {"PYTHONPATH": str(ROOT / "src")},
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise InsideFailed(f"{module} failed in {python}:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def replay(simulations: Sequence[dict], on: Release | None = None) -> list[dict]:
    """For each `Simulation.as_json()`, Airflow's {"checkpoints": ...}.

    Or else {"endless": ...} if Airflow never came to rest, or {"error": ...} if our driver broke.
    Each is played on the release that its scenario names, unless `on` is given.
    """
    jobs = [_job(simulation, on or release_of(simulation)) for simulation in simulations]
    batches: dict[tuple[Release, str], list[Job]] = defaultdict(list)
    for job in dict.fromkeys(jobs):
        if not job.answer.exists():
            batches[job.release, job.config].append(job)
    errors: dict[Job, dict] = {}
    with ThreadPoolExecutor(PROCESSES) as pool:
        for failed in pool.map(_play, _shares(list(batches.values()))):
            errors |= failed
    return [errors.get(job) or json.loads(job.answer.read_text()) for job in jobs]


def ask(scenarios: Sequence[dict], on: Release | None = None) -> list[dict]:
    """Airflow's answer at the end of each scenario, whether or not the simulator can play it."""
    ends = ({"events": len(each["events"]), "now": each["until"]} for each in scenarios)
    return replay(
        [
            {"scenario": scenario, "plugins": {}, "checkpoints": [end | {"runs": []}]}
            for scenario, end in zip(scenarios, ends, strict=True)
        ],
        on,
    )


def _job(simulation: dict, release: Release) -> Job:
    scenario, checkpoints = simulation["scenario"], simulation["checkpoints"]
    config = json.dumps(scenario.get("config") or {}, sort_keys=True)
    told = {
        "config": config,
        "events": scenario["events"],
        "variables": scenario.get("variables") or {},
        "env": scenario.get("env") or {},
        "plugins": simulation["plugins"],
        "stops": [{key: at[key] for key in ("events", "now")} for at in checkpoints],
    }
    cost = max((len(at["runs"]) + at["events"] for at in checkpoints), default=0)
    return Job(release, config, json.dumps(told, sort_keys=True), cost)


def _cost(jobs: Sequence[Job]) -> int:
    return sum(job.cost for job in jobs)


def _shares(batches: list[list[Job]]) -> list[list[Job]]:
    """One for each process, dearest first. A batch is split only to keep every core at work."""
    most = max(LEAST_FOR_A_PROCESS, sum(map(_cost, batches)) // PROCESSES)
    shares = []
    for batch in batches:
        ordered = sorted(batch, key=lambda job: job.cost)
        parts = min(len(batch), max(1, round(_cost(batch) / most)))
        shares += [ordered[part::parts] for part in range(parts)]
    return sorted(shares, key=_cost, reverse=True)


def _play(jobs: list[Job]) -> dict[Job, dict]:
    """Play jobs of one release and one config. Returns the failures, which are not kept."""
    kept = jobs[0].answer.parent
    kept.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=kept) as folder:
        files = {job: Path(folder, job.answer.name) for job in jobs}
        for job, file in files.items():
            file.write_text(job.text)
        crash = ""
        try:
            config = json.loads(jobs[0].config)
            run_inside(python_for(jobs[0].release), "serve", folder, kept, config=config)
        except InsideFailed as problem:
            crash = str(problem)
        failed = {job: file.with_suffix(".error") for job, file in files.items()}
        return {
            job: {"error": error.read_text() if error.exists() else crash}
            for job, error in failed.items()
            if not job.answer.exists()
        }


@cache
def _driver(airflow: str) -> bytes:
    others = {INSIDE / "fuzz_timetables.py", INSIDE / "bag_facts.py"}
    code = b"".join(map(Path.read_bytes, sorted(set(INSIDE.glob("*.py")) - others)))
    return sha256(code + repr([IDEAL, requirements(airflow)]).encode()).digest()
