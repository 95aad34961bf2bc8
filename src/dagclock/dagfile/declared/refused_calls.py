"""The calls that Airflow's own operators refuse, whatever DAG the task is for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, lru_cache

from dagclock.dagfile.declared.record import record, reject
from dagclock.dagfile.declared.tasks import Place
from dagclock.dagfile.importable import who_lacks
from dagclock.dagfile.results import Rejection
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Call, Need, Opaque, Perhaps, Value
from dagclock.model.classes import arguments_of
from dagclock.model.release import BOOLEANS, NEWEST, RELEASES, Release

OF_STANDARD = re.compile(r"airflow\.providers\.(standard|common\.compat\.standard)\.")
OF_CORE = re.compile(r"airflow\.(?!providers\.)|@task")
SAME_AS = {"DummyOperator": "EmptyOperator"}  # An old name, which the table does not have.
ADVICE = {
    "provide_context": "remove it",
    "task_concurrency": "write max_active_tis_per_dag",
    "execution_date": "write logical_date",
}
SENSOR_MODES = ("poke", "reschedule")
ALLOWS_ANY = Need("setting", "operators.allow_illegal_arguments")  # Only Airflow 2 has it.


def check_operator_call(state: State, path: str, call: Call) -> None:
    """`path` is the dotted name of an operator under `airflow`, or a form such as `@task.bash`."""
    if not _is_as_written(state, path, call):
        return
    for name, value in call.keywords.named().items():
        if not isinstance(value, Perhaps) and (refusals := _refusals(path, name)):
            _refuse_name(state, refusals, _line_of(state, call, name))
    if not any(_taken(path, release) for release in NEWEST.values()):
        return
    for line, reason in _faults(state, _operator_at(path), call):
        reject(state, TypeError, dict.fromkeys(RELEASES, Rejection(line, reason)))


def _is_as_written(state: State, path: str, call: Call) -> bool:
    """Which class Airflow raises differs by release, so any handler may catch it."""
    modules = state.modules
    is_patched = modules.is_patched(path) or any(p.endswith(".__init__") for p in modules.patched)
    return state.path.is_certain and not (state.path.caught or call.keywords.rest or is_patched)


def _line_of(state: State, call: Call, name: str) -> int:
    origin = call.keywords.origins.get(name)
    return origin.line if origin else state.line


def _refuse_name(state: State, refusals: dict[str, Rejection], line: int) -> None:
    setting = record(state).outside.find(ALLOWS_ANY)
    is_allowed_in_2 = isinstance(setting, str) and BOOLEANS.get(setting.strip().lower())
    for name, rejection in refusals.items():
        if not (is_allowed_in_2 and RELEASES[name].major == 2):
            reject(state, TypeError, {name: replace(rejection, line=line)})


def _operator_at(path: str) -> str:
    return path if path.startswith("@") else path.rpartition(".")[2]


@lru_cache(maxsize=1024)
def _taken(path: str, release: Release) -> set[str] | None:
    """None for another provider's operator, even if one of Airflow's own has its name."""
    is_standard, operator = bool(OF_STANDARD.match(path)), _operator_at(path)
    if not (is_standard or OF_CORE.match(path)):
        return None
    return arguments_of(SAME_AS.get(operator, operator), release, is_standard=is_standard)


@cache
def _dropped(release: Release) -> set[str]:
    """What Airflow 2 took for the plainest of tasks, and `release` no longer does."""
    before, now = (_taken("@task.python", each) or set() for each in (NEWEST[2], release))
    return before - now if release.major > 2 else set()


def _refuses(release: Release, path: str, name: str) -> bool:
    taken = _taken(path, release)
    return name in _dropped(release) if taken is None else name not in taken


@lru_cache(maxsize=4096)
def _refusals(path: str, name: str) -> dict[str, Rejection]:
    """By the name of each release on which the operator takes no such argument."""
    refusing = [each for each in RELEASES.values() if _refuses(each, path, name)]
    if not refusing or name.startswith("_"):
        return {}
    reason = f"{_operator_at(path)} has no argument {name:.80}"
    is_real = name in _dropped(refusing[-1]) or any(
        name in (_taken(path, each) or ()) for each in RELEASES.values()
    )
    if not is_real:
        reason += _hint(name, _taken(path, refusing[-1]) or set())
        return {each.name: Rejection(0, reason) for each in refusing}
    reason += f"; {ADVICE[name]}" if name in ADVICE else ""
    lacking = {each.name for each in refusing}
    if len(lacking) == len(RELEASES):
        return dict.fromkeys(lacking, Rejection(0, reason))
    return {
        each.name: Rejection(0, f"in {who_lacks(each, lacking)} {reason}", "spelling")
        for each in refusing
    }


def _hint(name: str, taken: set[str]) -> str:
    if any(name in each.dag_rules.dag_arguments for each in RELEASES.values()):
        return "; that is an argument of a DAG"
    close = get_close_matches(name[:100], sorted(taken), n=1, cutoff=0.65)
    return f"; did you mean {close[0]}?" if close else ""


def _faults(state: State, operator: str, call: Call) -> Iterator[tuple[int, str]]:
    given = call.keywords
    if call.args:
        yield state.line, f"{operator} takes its arguments only by name"
    elif "task_id" not in given and not _may_have_default_id(state, call):
        yield state.line, f"{operator} needs a task_id"
    is_sensor = "sensor" in operator.lower()
    if is_sensor and isinstance(mode := given.get("mode"), str) and mode not in SENSOR_MODES:
        reason = f"a sensor's mode is 'poke' or 'reschedule', not {mode!r:.80}"
        yield _line_of(state, call, "mode"), reason
    ways = given.get("execution_delta"), given.get("execution_date_fn")
    if operator == "ExternalTaskSensor" and all(map(_is_surely_set, ways)):
        reason = f"{operator} takes execution_delta or execution_date_fn, not both"
        yield _line_of(state, call, "execution_date_fn"), reason


def _may_have_default_id(state: State, call: Call) -> bool:
    place = Place(state, call.keywords, "task_group")
    if not (place.dag and place.is_certain) or place.dag.altered:
        return True
    defaults = place.defaults(state, call.keywords)
    return "task_id" in defaults or bool(defaults.rest)


def _is_surely_set(value: Value) -> bool:
    return value is not None and not isinstance(value, Opaque)
