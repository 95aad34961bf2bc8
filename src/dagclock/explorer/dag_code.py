"""The DAG file that matches the form. It is both what is explained and what the reader copies."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from difflib import get_close_matches

from dagclock.dagfile.rewrite import dag_calls
from dagclock.dagfile.variants import as_code, vary
from dagclock.explorer import typed
from dagclock.explorer.options import Options
from dagclock.explorer.start_zone import zone_for_new_start
from dagclock.explorer.state import FormState, Problem, blaming
from dagclock.interpreter.source import parse
from dagclock.timetables.cron_syntax import FIELD_NAMES
from dagclock.views.cron_words import CronField, fields_of
from dagclock.views.phrases import listed

_UNIT = r" *(?:weeks|days|hours|minutes|seconds) *= *(?:0|[1-9]\d{0,8})(?:\.\d{1,6})? *"
# Only these are written into the file as code. Any other text becomes a string.
_CODE = re.compile(rf"None|timedelta\({_UNIT}(?:,{_UNIT})*\)", re.ASCII)
# What comes along when a schedule is copied out of a DAG file.
_WRAPPED = re.compile(r"""(?:schedule(?:_interval)? *= *)?(?:datetime\.)?(["'`]?)(.*?)\1(?<=\S)""")
_CATCHUP = {"on": True, "off": False}
_IMPORTS_FOR_BOTH = "from airflow import DAG\nfrom airflow.operators.bash import BashOperator"
_IMPORTS_FOR_3 = (
    "from airflow.providers.standard.operators.bash import BashOperator\n"
    "from airflow.sdk import DAG"
)
CRON_FIELDS = 5
PRESETS = (
    "@hourly",
    "@daily",
    "@weekly",
    "@monthly",
    "@quarterly",
    "@yearly",
    "@once",
    "@continuous",
)
_SYNONYMS = {"annually": "@yearly", "midnight": "@daily", "nightly": "@daily"}


def schedule_in(text: str) -> str:
    """
    >>> schedule_in(' schedule="0 9 * * *", ')
    '0 9 * * *'
    """
    text = re.sub(r"""(?<=["')]),$""", "", text.strip())
    return found[2] if (found := _WRAPPED.fullmatch(text)) else text


def fields_so_far(text: str) -> list[CronField]:
    """The fields of a cron that may be half typed. Those still to come are not valid."""
    schedule = schedule_in(text)
    texts = schedule.split()
    if _preset_meant(schedule):
        return []
    if len(texts) >= CRON_FIELDS or schedule.startswith(("@", "None", "timedelta")):
        return fields_of(schedule)
    begun = fields_of(" ".join(texts + ["*"] * (CRON_FIELDS - len(texts))))[: len(texts)]
    return begun + [
        CronField(name, "", "is missing", False) for name in FIELD_NAMES[len(texts) : CRON_FIELDS]
    ]


def check_typed(text: str, fields: Sequence[CronField]) -> None:
    """Raises `Problem` unless the schedule is fit to be written into a file."""
    schedule = schedule_in(text)
    if meant := _preset_meant(schedule):
        raise Problem(f"did you mean {meant}?", "schedule")
    if faults := [f for f in fields if not f.valid and f.text]:
        words = (f"the {f.name} field is {f.text!r}, and {f.meaning}" for f in faults)
        raise Problem("; ".join(words), "schedule")
    if missing := [f.name for f in fields if not f.valid]:
        are = "field is" if len(missing) == 1 else "fields are"
        raise Problem(f"the {listed(missing)} {are} missing", "schedule")
    if schedule.startswith("timedelta") and not _CODE.fullmatch(schedule):
        raise Problem("write a timedelta like timedelta(days=1, hours=6)", "schedule")


def _preset_meant(schedule: str) -> str | None:
    """
    >>> _preset_meant("Daily"), _preset_meant("none"), _preset_meant("None")
    ('@daily', 'None', None)
    """
    if not schedule.isalpha() or schedule == "None":
        return None
    words = {each.lstrip("@").lower(): each for each in (*PRESETS, "None")} | _SYNONYMS
    return next((words[each] for each in get_close_matches(schedule.lower(), words, 1, 0.8)), None)


def for_schedule(state: FormState, options: Options, start: datetime | None = None) -> str:
    """`start` stands in for a blank start_date, which is otherwise the moment of deploying."""
    schedule = schedule_in(state.schedule)
    is_code = _CODE.fullmatch(schedule)
    with blaming("dag_zone"):
        zone = typed.zone(state.dag_zone)
    start = options.times.read("start", state.start, zone) or start or options.deployed
    arguments = {
        "schedule": schedule if is_code else _double_quoted(repr(schedule)),
        "start_date": _double_quoted(as_code(start.astimezone(zone))[0]),
        "catchup": None if state.catchup == "unset" else str(state.catchup == "on"),
        "max_active_runs": options.max_active_runs or (1 if schedule == "@continuous" else None),
    }
    lines = [
        *(["from datetime import timedelta\n"] if schedule.startswith("timedelta") else []),
        "import pendulum",
        _IMPORTS_FOR_3 if options.releases[0].operators_come_from_provider else _IMPORTS_FOR_BOTH,
        "\nwith DAG(",
        '    dag_id="my_dag",',
        *(f"    {name}={code}," for name, code in arguments.items() if code),
        "):",
        '    BashOperator(task_id="work", bash_command="echo {{ run_id }}")\n',
    ]
    return "\n".join(lines)


def _double_quoted(code: str) -> str:
    return code if '"' in code else code.replace("'", '"')


def for_file(state: FormState, options: Options) -> str:
    """The pasted file, with the arguments that the reader has overridden."""
    given = {"catchup": _CATCHUP.get(state.catchup), "max_active_runs": options.max_active_runs}
    arguments: dict[str, object] = {name: v for name, v in given.items() if v is not None}
    names = [*arguments, *(["start_date"] if state.start.strip() else [])]
    if not names:
        return state.source
    if not dag_calls(parse(state.source)):
        message = f"there is no DAG(...) or @dag(...) to put {names[0]} in; edit the file instead"
        raise Problem(message, names[0].removesuffix("_date"))
    if "start_date" in names:
        zone = zone_for_new_start(state, options)
        start = options.times.read("start", state.start, zone)
        arguments["start_date"] = start and start.astimezone(zone)
    return vary(state.source, arguments, everywhere=True)


def starting(source: str, start: datetime) -> str:
    return vary(source, {"start_date": start.astimezone(UTC)}, everywhere=True)
