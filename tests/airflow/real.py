"""Plays simulations on real Airflow, in its own environment, and compares the two."""

import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from dagclock.model.release import STORED, release_named
from tests.airflow.environments import ROOT, airflow_env, python_for

INSIDE = Path(__file__).with_name("inside")
# Costs are counted in runs and events, which each take Airflow about as long.
MOST_FOR_A_PROCESS = 700
# The ideal scheduler: it looks at everything in every pass, and sees a changed file at once.
IDEAL = {
    "AIRFLOW__SCHEDULER__MAX_DAGRUNS_PER_LOOP_TO_SCHEDULE": "100000",
    "AIRFLOW__SCHEDULER__MAX_DAGRUNS_TO_CREATE_PER_LOOP": "100000",
    "AIRFLOW__LOGGING__LOGGING_LEVEL": "CRITICAL",
    "PYTHONHASHSEED": "0",
}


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
        raise RuntimeError(f"{module} failed in {python}:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def replay(simulations: Sequence[dict], releases: Mapping[int, str] = {}) -> list[dict]:
    """For each `Simulation.as_json()`, Airflow's {"checkpoints": ...}, or else {"error": ...}.

    Airflow is told the scenario and where to stop, and nothing of what the simulator found. Its
    answers are kept in its environment, so only a new scenario takes time.
    """
    answers: list[Path] = []
    costs: dict[Path, int] = {}
    batches: dict[tuple[Path, str], dict[Path, str]] = defaultdict(dict)
    for simulation in simulations:
        scenario = simulation["scenario"]
        release = release_named(scenario["airflow"], STORED)
        python = python_for(replace(release, version=releases.get(release.major, release.version)))
        stops = [{key: at[key] for key in ("events", "now")} for at in simulation["checkpoints"]]
        job = json.dumps({"scenario": scenario, "plugins": simulation["plugins"], "stops": stops})
        name = sha256(_replay_code() + job.encode()).hexdigest()
        answers.append(python.parents[1] / "replays" / f"{name}.json")
        if not answers[-1].exists():
            config = json.dumps(scenario.get("config") or {}, sort_keys=True)
            batches[python, config][answers[-1]] = job
            last = simulation["checkpoints"][-1]
            costs[answers[-1]] = len(last["runs"]) + last["events"]
    shares = [(*key, share) for key, jobs in batches.items() for share in _split(jobs, costs)]
    shares.sort(key=lambda share: -sum(map(costs.get, share[-1])))
    errors: dict[Path, str] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for failed in pool.map(lambda share: _play(*share), shares):
            errors |= failed
    return [json.loads(errors.get(answer) or answer.read_text()) for answer in answers]


def _split(jobs: dict[Path, str], costs: Mapping[Path, int]) -> list[dict[Path, str]]:
    """Shares of about equal cost, each enough to repay the start of a process."""
    ordered = sorted(jobs.items(), key=lambda item: costs[item[0]])
    parts = min(len(jobs), 1 + sum(map(costs.get, jobs)) // MOST_FOR_A_PROCESS)
    return [dict(ordered[part::parts]) for part in range(parts)]


def _play(python: Path, config: str, jobs: dict[Path, str]) -> dict[Path, str]:
    """Keep each answer at its path. Returns the failures, which are not kept."""
    kept = next(iter(jobs)).parent
    kept.mkdir(exist_ok=True)
    errors = {}
    with TemporaryDirectory(dir=kept) as folder:
        files = {answer: Path(folder, answer.name) for answer in jobs}
        for answer, file in files.items():
            file.write_text(jobs[answer])
        run_inside(python, "serve", *files.values(), config=json.loads(config))
        for answer, file in files.items():
            result = file.with_suffix(".result")
            if "error" in json.loads(text := result.read_text()):
                errors[answer] = text
            else:
                result.replace(answer)
    return errors


@cache
def _replay_code() -> bytes:
    files = sorted(
        set(INSIDE.glob("*.py")) - {INSIDE / "fuzz_timetables.py", INSIDE / "bag_facts.py"}
    )
    return b"".join(map(Path.read_bytes, files)) + repr(IDEAL).encode()


def differences(simulation: dict, answer: dict) -> list[str]:
    """Where the two first part, in words. Empty if they agree on everything at every stop."""
    if "error" in answer:
        return ["in a way that stopped the replay:", *answer["error"].splitlines()[-8:]]
    for ours, real in zip(simulation["checkpoints"], answer["checkpoints"], strict=True):
        if found := list(_compare(ours, real)):
            return [f"at {ours['now']}, after {ours['events']} events:", *found]
    return []


def _compare(ours: dict, real: dict) -> Iterator[str]:
    yield from _compare_values(ours | {"runs": None}, real | {"runs": None}, "")
    our_runs, real_runs = _by_name(ours["runs"]), _by_name(real["runs"])
    for name in sorted(our_runs.keys() | real_runs.keys()):
        if name in our_runs and name in real_runs:
            yield from _compare_values(our_runs[name], real_runs[name], f"{name} ")
        else:
            maker, runs = ("dagclock", our_runs) if name in our_runs else ("Airflow", real_runs)
            yield f"{name}, made at {runs[name]['created_at']}, is only in {maker}"


def _compare_values(ours: dict, real: dict, subject: str) -> Iterator[str]:
    for key in sorted(ours.keys() | real.keys()):
        mine, theirs = ours.get(key, "nothing"), real.get(key, "nothing")
        if mine != theirs:
            yield f"{subject}{key}: dagclock has {mine}, Airflow has {theirs}"


def _by_name(runs: list[dict]) -> dict[str, dict]:
    named: dict[str, dict] = {}
    for run in runs:
        name = f"{run['dag_id']} {run['run_id']}"
        while name in named:  # Two ids can differ in their masked suffix alone.
            name += "'"
        named[name] = run
    return named
