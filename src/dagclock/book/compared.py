"""What a claim's code compares, in a reader's words."""

import ast
import builtins

from dagclock.book.context.evidence import Evidence
from dagclock.book.dataflow import Provenance, parts_of
from dagclock.book.session import expression_tree

_OF_A_RUN = {
    "started_at": "start",
    "ended_at": "end",
    "created_at": "time of creation",
    "run_after": "due time",
    "logical_date": "logical date",
    "data_interval": "data interval",
    "data_interval_start": "start of the data interval",
    "data_interval_end": "end of the data interval",
    "ds": "ds",
    "state": "state",
    "run_id": "id",
    "run_type": "type",
    "partition_key": "partition key",
}
_SETTINGS = ("start_date", "end_date", "catchup", "max_active_runs", "timetable", "timezone")
# What a claim's code looks at, by a name in it. Only the first group that has any is told, since
# it takes the later ones to reach the earlier: a run's start is in `runs`, and a step in `events`.
_TOPICS = (
    {"output": "what a command prints"},
    {
        "started_at": "when runs start",
        "ended_at": "when work ends",
        "created_at": "when runs are created",
        "run_after": "when runs are due",
        "logical_date": "logical dates",
        "data_interval": "data intervals",
        "data_interval_start": "where data intervals start",
        "data_interval_end": "where data intervals end",
        "ds": "the ds of runs",
        "run_id": "the ids of runs",
        "run_type": "the types of runs",
        "partition_key": "partition keys",
        "has_tasks": "whether runs have tasks",
        "updates": "the asset updates that runs are given",
        "state": "the states of runs or tasks",
        "tries": "the tries of tasks",
        "operator": "a task's arguments",
        "upstream": "the order of tasks",
        "outlets": "a task's outlets",
        "condition": "the assets in the DAG's schedule",
        **{setting: f"the DAG's {setting}" for setting in _SETTINGS},
        "is_paused": "whether the DAG is paused",
        "import_errors": "the DAG file's import errors",
        "refused": "which requests Airflow refuses",
        "why": "the simulator's reason for a missing run",
        "backlog": "the runs that catchup has still to make",
        "exit_code": "a command's exit code",
        "source": "the text of the DAG file",
        "at": "the times of this page's steps",
        "now": "the time on the clock",
    },
    {"tasks": "the tasks", "runs": "which runs there are", "config": "Airflow's settings"},
    {
        "events": "the steps that this page takes",
        "release": "the release of Airflow",
        "dag": "the DAG's arguments",
        "read_text": "the text of a file",
    },
    {"croniter_differences": "the known differences between croniter's releases"},
    dict.fromkeys(("BOUNDS", "NAMES", "read_fields"), "how the simulator reads a cron's fields"),
    dict.fromkeys(("BARS", "MARKS"), "the legend of the timelines"),
)
# In a cell, these mostly set a simulation up, and are not what is read from it.
_SETUP = {"now", "at", "source", *_SETTINGS}
_NO_HELPERS = {*vars(builtins), "date", "datetime", "time", "timedelta"}


def _names_in(code: ast.expr) -> set[object]:
    """Its attributes, the keywords of its calls, and its constants, as in `each("ds")`."""
    parts = parts_of(code)
    attributes = {one.attr for one in parts if isinstance(one, ast.Attribute)}
    keywords = {one.arg for one in parts if isinstance(one, ast.keyword)}
    return attributes | keywords | {one.value for one in parts if isinstance(one, ast.Constant)}


def _looked_at(code: ast.expr, origin: Provenance) -> str:
    """From the code itself or, if it leaves that to variables or helpers, from the cells."""
    own, in_cells = _names_in(code), origin.mentions - _SETUP
    called = (one.func for one in parts_of(code) if isinstance(one, ast.Call))
    if any(isinstance(one, ast.Name) and one.id not in _NO_HELPERS for one in called):
        own |= in_cells
    for names in (own, in_cells, origin.mentions):
        for topics in _TOPICS:
            if found := list(dict.fromkeys(topics[name] for name in topics if name in names)):
                return ", ".join([*found[:-2], " and ".join(found[-2:])])
    return ""


def _test_of(condition: ast.expr, origin: Provenance) -> str:
    match condition:
        case ast.Compare(ast.Constant(str(text)), [ast.In() | ast.NotIn()], [whole]):
            if place := _looked_at(whole, origin):
                return f"by looking for “{text}” in {place}"
    if topics := _looked_at(condition, origin):
        return f"by a test that looks at {topics}"
    return f"by the test “{ast.unparse(condition)}”"


def subject_in_code(expression: str, is_boolean: bool, origin: Provenance) -> str:
    match code := expression_tree(expression):
        # These give only the claim's own words, or a bare yes. What was compared is in the test.
        case ast.IfExp(condition):
            return _test_of(condition, origin)
        case _ if is_boolean:
            return _test_of(code, origin)
        case ast.Attribute(ast.Call(ast.Attribute(_, "task"), [ast.Constant(str(task))]), "state"):
            return f"where the state of the task {task} is {{value}}"
        case ast.Attribute(_, setting) if setting in _SETTINGS:
            return f"where the DAG's {setting} is {{value}}"
    if topics := _looked_at(code, origin):
        return f"by looking at {topics}, which gives {{value}}"
    return f"by working out “{expression}”, which gives {{value}}"


def subject_of(evidence: Evidence | None) -> str:
    """What was compared, in a reader's words: the end of a sentence, with `{value}` to fill in."""
    if evidence is None:
        return ""
    is_boolean = isinstance(evidence.value, bool)
    is_count = evidence.expression.startswith("len(") and type(evidence.value) is int
    if evidence.runs and evidence.attribute in _OF_A_RUN and not (is_boolean or is_count):
        runs = "the run" if len(evidence.runs) == 1 else "each run"
        return f"where the {_OF_A_RUN[evidence.attribute]} of {runs} is {{value}}"
    if is_count and evidence.runs and not evidence.attribute:
        return "where the number of runs is {value}"
    return subject_in_code(evidence.expression, is_boolean, evidence.origin)
