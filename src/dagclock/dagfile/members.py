"""The attributes that Airflow's DAG and its enums lack on some release."""

from functools import lru_cache

from dagclock.dagfile.declared.dags import COSMETIC, DagObject
from dagclock.dagfile.declared.record import reject
from dagclock.dagfile.importable import airflow_key, who_lacks
from dagclock.dagfile.results import Cause, Rejection
from dagclock.interpreter.machine.state import State
from dagclock.model.classes import attributes_of
from dagclock.model.release import RELEASES


def require_member(state: State, owner: str, name: str) -> None:
    """As in `State.FAILED`, where `owner` is the dotted name of `State`."""
    if not name.isupper() or name.startswith("_") or not (key := airflow_key(owner)):
        return
    if key != "airflow.DAG" and not state.modules.is_patched(f"{owner}.{name}"):
        _refuse(state, _failures(key.removeprefix("airflow."), name))


def require_of_dag(state: State, dag: DagObject, name: str) -> None:
    """A file may give a DAG attributes of its own, so only those of another release count."""
    may_be_given = name in COSMETIC or any(
        each.endswith(f".{name}") for each in state.modules.patched
    )
    if not (dag.altered or dag.arguments.rest or may_be_given):
        failures = _failures("DAG", name)
        _refuse(state, failures if len(failures) < len(RELEASES) else {})


def _refuse(state: State, failures: dict[str, Rejection]) -> None:
    if failures:
        reject(state, AttributeError, failures)


@lru_cache(maxsize=1024)
def _failures(owner: str, name: str) -> dict[str, Rejection]:
    listed = {each.name: attributes_of(owner, each) for each in RELEASES.values()}
    lacking = {release for release, names in listed.items() if names and name not in names}
    cause: Cause = "spelling" if len(lacking) < len(RELEASES) else "other"
    return {
        each: Rejection(0, f"{who_lacks(RELEASES[each], lacking)} has no {owner}.{name}", cause)
        for each in lacking
    }
