"""Says where a simulation and real Airflow's answer part."""

from collections.abc import Iterator


def differences(simulation: dict, answer: dict) -> list[str]:
    """Where the two first part, in words. Empty if they agree on everything at every stop."""
    if "error" in answer:
        return ["our driver broke:", *answer["error"].splitlines()[-8:]]
    if "endless" in answer:
        return [f"by never coming to rest: {answer['endless']}"]
    for ours, real in zip(simulation["checkpoints"], answer["checkpoints"], strict=True):
        if found := list(_compare(ours, real)):
            return [f"at {ours['now']}, after {ours['events']} events:", *found]
    return []


def _compare(ours: dict, real: dict) -> Iterator[str]:
    yield from _compare_values(ours | {"runs": None}, real | {"runs": None}, "")
    our_runs, real_runs = _by_name(ours["runs"]), _by_name(real["runs"])
    for name in sorted(our_runs.keys() | real_runs.keys()):
        if name in our_runs and name in real_runs:
            yield from _compare_runs(our_runs[name], real_runs[name], name)
        else:
            maker, runs = ("dagclock", our_runs) if name in our_runs else ("Airflow", real_runs)
            yield f"{name}, made at {runs[name]['created_at']}, is only in {maker}"


def _compare_runs(ours: dict, real: dict, name: str) -> Iterator[str]:
    yield from _compare_values(ours | {"tasks": None}, real | {"tasks": None}, f"{name} ")
    our_tasks, real_tasks = (
        {task["task_id"]: task for task in run["tasks"]} for run in (ours, real)
    )
    for task_id in sorted(our_tasks.keys() | real_tasks.keys()):
        pair = our_tasks.get(task_id, {}), real_tasks.get(task_id, {})
        yield from _compare_values(*pair, f"{name} {task_id} ")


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
