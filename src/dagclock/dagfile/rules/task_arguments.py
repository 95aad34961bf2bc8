"""The values that Airflow's operators refuse, as far as they bear on when a task runs."""

from datetime import date, datetime

from dagclock.dagfile.rules.notes import spelled
from dagclock.dagfile.rules.settings import TaskArguments
from dagclock.interpreter.machine.values import List, Value

LITERAL = str | int | float | date
FLAG = bool, "True or False"
COUNT = int, "a whole number"
DELAY = int | float, "a timedelta"  # Or its seconds.
KINDS = {
    "depends_on_past": FLAG,
    "wait_for_downstream": FLAG,
    "priority_weight": COUNT,
    "pool_slots": COUNT,
    "max_active_tis_per_dag": COUNT,
    "max_active_tis_per_dagrun": COUNT,
    "retry_delay": DELAY,
    "max_retry_delay": DELAY,
    "retry_exponential_backoff": (int | float, "True, False or a factor"),
    "execution_timeout": ((), "a timedelta"),
}


def check_task_arguments(arguments: TaskArguments) -> None:
    for name, value in arguments.given.named().items():
        if isinstance(value, LITERAL):
            _check_value(arguments, name, value)
    if _is_refused_as_an_owner(arguments, owner := arguments.given.get("owner", "")):
        arguments.refuse("owner", f"a task's owner must be text, not {spelled(owner)}")
    # In default_args, a date may be text.
    start = arguments.given.get(name := "start_date")
    if name in arguments.task.own_arguments and _is_refused_as_a_date(arguments, start):
        arguments.refuse(name, f"a task's start_date must be a datetime, not {start!r:.80}")


def _check_value(arguments: TaskArguments, name: str, value: Value) -> None:
    if name == "depends_on_past" and arguments.given.find("wait_for_downstream"):
        return  # Airflow replaces it.
    if name in KINDS and not isinstance(value, KINDS[name][0]):
        arguments.refuse(name, f"{name} is {value!r:.80}, not {KINDS[name][1]}")
    elif name == "pool_slots" and isinstance(value, int) and value < 1:
        arguments.refuse(name, "pool_slots cannot be below 1")
    elif name == "retries" and isinstance(value, str) and not any(map(str.isdigit, value)):
        arguments.refuse(name, f"retries is {value!r:.80}, not a whole number")


def _is_refused_as_an_owner(arguments: TaskArguments, value: Value) -> bool:
    """The DAG loads, but is never stored: its tasks' owners cannot be joined into one text."""
    is_no_text = isinstance(value, List | tuple | int | float | None)
    return is_no_text and bool(value or arguments.notes.rules.needs_task_owner)


def _is_refused_as_a_date(arguments: TaskArguments, value: Value) -> bool:
    is_no_datetime = value and isinstance(value, LITERAL) and not isinstance(value, datetime)
    return bool(is_no_datetime and arguments.notes.rules.checks_task_start_date)
