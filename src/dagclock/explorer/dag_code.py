"""The DAG file that matches the form. It is both what is explained and what the reader copies."""

import re
from datetime import UTC

from dagclock.dagfile import read_source
from dagclock.dagfile.variants import as_code, vary
from dagclock.explorer import typed
from dagclock.explorer.options import Options
from dagclock.explorer.state import Problem, State, blaming
from dagclock.timetables.cron_syntax import FIELD_NAMES
from dagclock.views.cron_words import CronField, fields_of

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
    if len(texts) >= CRON_FIELDS or schedule.startswith(("@", "None", "timedelta")):
        return fields_of(schedule)
    begun = fields_of(" ".join(texts + ["*"] * (CRON_FIELDS - len(texts))))[: len(texts)]
    return begun + [
        CronField(name, "", "is missing", False) for name in FIELD_NAMES[len(texts) : CRON_FIELDS]
    ]


def for_schedule(state: State, options: Options) -> str:
    schedule = schedule_in(state.schedule)
    is_code = _CODE.fullmatch(schedule)
    if schedule.startswith("timedelta") and not is_code:
        raise Problem("write a timedelta like timedelta(days=1, hours=6)", "schedule")
    with blaming("dag_zone"):
        zone = typed.zone(state.dag_zone)
    with blaming("start"):
        start = typed.time(state.start, zone, options.now) or options.deployed
    arguments = {
        "schedule": schedule if is_code else _double_quoted(repr(schedule)),
        "start_date": _double_quoted(as_code(start.astimezone(zone))[0]),
        "catchup": None if state.catchup == "unset" else str(state.catchup == "on"),
        "max_active_runs": options.max_active_runs or (1 if schedule == "@continuous" else None),
    }
    lines = [
        *["from datetime import timedelta\n"] * schedule.startswith("timedelta"),
        "import pendulum",
        _IMPORTS_FOR_3 if state.version == "3" else _IMPORTS_FOR_BOTH,
        "\nwith DAG(",
        '    dag_id="my_dag",',
        *(f"    {name}={code}," for name, code in arguments.items() if code),
        "):",
        '    BashOperator(task_id="work", bash_command="echo {{ run_id }}")\n',
    ]
    return "\n".join(lines)


def _double_quoted(code: str) -> str:
    return code if '"' in code else code.replace("'", '"')


def for_file(state: State, options: Options) -> str:
    """The pasted file, with the arguments that the reader has overridden."""
    given = {"catchup": _CATCHUP.get(state.catchup), "max_active_runs": options.max_active_runs}
    arguments: dict[str, object] = {name: v for name, v in given.items() if v is not None}
    if state.start.strip():
        # A DAG takes its zone from its start_date, so the new one must be in the same zone.
        with blaming("source"):
            dags = read_source(state.source, options.releases, options.unpaused).dags
        zones = {r.timezone for dag in dags for r in dag.by_release.values() if r.timezone}
        if len(zones) > 1:
            raise Problem(
                "these DAGs are in several zones; edit their start_date in the file", "start"
            )
        zone = next(iter(zones), UTC)
        with blaming("start"):
            start = typed.time(state.start, zone, options.now)
        arguments["start_date"] = start and start.astimezone(zone)
    with blaming("source"):
        return vary(state.source, arguments, everywhere=True) if arguments else state.source
