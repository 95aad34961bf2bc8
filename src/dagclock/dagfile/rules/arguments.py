"""The arguments that `DAG(...)` refuses, apart from its schedule and its dates."""

from urllib.parse import urlsplit

from dagclock.dagfile.declared.dags import SCHEDULE_NAMES, DagObject
from dagclock.dagfile.results import Rejection, Unknown
from dagclock.dagfile.rules.notes import Notes, spelled
from dagclock.interpreter.machine.values import Dict, List, Model, Opaque, Perhaps, Set, Value
from dagclock.model.dag_rules import COUNTS
from dagclock.model.release import RELEASES

LONGEST_TAG = 100
CHOICES = {
    "default_view": ("grid", "graph", "duration", "gantt", "landing_times", "tree"),
    "orientation": ("LR", "TB", "RL", "BT"),
}


def check_arguments(dag: DagObject, notes: Notes) -> None:
    _check_call(dag, notes)
    rules = notes.rules
    for name, value in dag.arguments.named().items():
        if isinstance(value, Perhaps):
            continue
        if name not in rules.dag_arguments:
            notes.fatal.append(_unknown_argument(name, dag.line_of(name)))
        elif isinstance(value, Opaque | Model) or (name in rules.may_be_empty and not value):
            continue
        elif not _fits(value, rules.argument_types.get(name, (object,))):
            notes.fatal.append(Rejection(dag.line_of(name), f"{name} cannot be {spelled(value)}"))
        elif name in COUNTS and isinstance(value, bool):
            notes.invalid.append(Rejection(dag.line_of(name), f"{name} cannot be {value}"))
        elif fault := _fault(name, value, notes):
            notes.fatal.append(Rejection(dag.line_of(name), fault, raises=notes.own_error))


def _check_call(dag: DagObject, notes: Notes) -> None:
    rules, airflow = notes.rules, f"Airflow {notes.release.major}"
    extra = dag.positional - rules.positional_dag_arguments
    if 0 < extra <= rules.misread_positions:
        what = f"{notes.release} misreads or refuses the arguments that are given by position"
        notes.unknowns.append(Unknown(dag.line, what))
    elif extra > 0:
        reason = f"{airflow} takes only dag_id by position"
        notes.fatal.append(Rejection(dag.line, reason, "spelling", raises=TypeError))
    if dag.bare_decorator and not rules.bare_dag_decorator:
        notes.fatal.append(Rejection(dag.line, f"{airflow} needs brackets after @dag", "spelling"))


def _unknown_argument(name: str, line: int) -> Rejection:
    is_elsewhere = any(name in each.dag_rules.dag_arguments for each in RELEASES.values())
    advice = "; write schedule" if name in SCHEDULE_NAMES else ""
    return Rejection(
        line,
        f"a DAG has no argument {name}{advice}",
        "spelling" if is_elsewhere else "other",
        missing_argument=name,
        raises=TypeError,
    )


def _fits(value: Value, kinds: tuple[type, ...]) -> bool:
    return isinstance(set() if isinstance(value, Set) else value, kinds)


def _fault(name: str, value: Value, notes: Notes) -> str | None:
    match name, value:
        case "tags", List() | tuple():
            return next(filter(None, map(_tag_fault, value)), None)
        case "owner_links", Dict():
            bad = (link for link in value.values() if isinstance(link, str) and not _is_link(link))
            return next((f"{spelled(link)} in owner_links is not a link" for link in bad), None)
        case "max_consecutive_failed_dag_runs", int() if notes.rules.refuses_negative_failures:
            return f"{name} cannot be below 0" if value < 0 else None
    if name in CHOICES and value not in CHOICES[name]:
        return f"{name} must be one of {', '.join(CHOICES[name])}"
    return None


def _tag_fault(tag: Value) -> str | None:
    if isinstance(tag, int | float | None):
        return f"a tag must be text, not {tag}"
    is_long = isinstance(tag, str) and len(tag) > LONGEST_TAG
    return f"a tag cannot have over {LONGEST_TAG} characters" if is_long else None


def _is_link(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return bool(parts.path if parts.scheme == "mailto" else parts.scheme and parts.netloc)
