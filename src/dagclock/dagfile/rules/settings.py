"""A task's settings, such as its retries and its pool, from the values that the file gave."""

from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar, get_args

from pendulum import Duration

from dagclock.dagfile.declared.graph import TaskObject
from dagclock.dagfile.results import Cause, Rejection
from dagclock.dagfile.rules.notes import Notes, NotKnown, known, spelled
from dagclock.interpreter.machine.values import List, Value
from dagclock.model.dag import Unmodelled
from dagclock.model.release import Settings
from dagclock.model.task import DEFAULT_POOL, TriggerRule

T = TypeVar("T")
OLD_TRIGGER_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
PLAYED_TRIGGER_RULES = get_args(TriggerRule)
LONGEST = timedelta(days=100 * 365)


class NotPlayable(Exception):
    """A value is not of a kind that the simulator can play."""


def text(value: Value) -> str:
    if not isinstance(value, str) or "{{" in value:
        raise NotPlayable
    return value


def texts(value: Value) -> tuple[str, ...]:
    if not isinstance(value, List | tuple):
        raise NotPlayable
    return tuple(map(text, value))


def span(value: Value) -> timedelta:
    """A timedelta of either sign. The months of a pendulum duration differ in length."""
    has_months = isinstance(value, Duration) and (value.months or value.years)
    if has_months or not isinstance(value, timedelta):
        raise NotPlayable
    return timedelta(seconds=_within(value.total_seconds(), -LONGEST.total_seconds()))


def seconds(value: Value) -> timedelta:
    """A length of time, given as a timedelta or as a number."""
    number = value.total_seconds() if isinstance(value, timedelta) else value
    return timedelta(seconds=_within(number, 0))


def _within(number: Value, least: float) -> float:
    if not (isinstance(number, int | float) and least <= number <= LONGEST.total_seconds()):
        raise NotPlayable
    return number


def whole(value: Value, least: float = float("-inf")) -> int:
    if not (isinstance(value, int) and value >= least):
        raise NotPlayable
    return int(value)


def one_of(*choices: str) -> Callable[[Value], Any]:
    def chosen(value: Value) -> Value:
        if text(value) not in choices:
            raise NotPlayable
        return value

    return chosen


def _retries(value: Value) -> int:
    is_digits = isinstance(value, str) and value.isdecimal() and len(value) < 10
    return whole(int(str(value)) if is_digits else value, 0)


PLAIN: dict[str, Callable[[Value], object]] = {
    "depends_on_past": bool,
    "wait_for_downstream": bool,
    "retries": _retries,
    "retry_delay": seconds,
    "max_retry_delay": seconds,
    "execution_timeout": seconds,
    "pool": text,
    "pool_slots": lambda value: whole(value, 1),
    "priority_weight": whole,
    "weight_rule": one_of("downstream", "upstream", "absolute"),
    "max_active_tis_per_dag": whole,
    "max_active_tis_per_dagrun": whole,
}
# What None means, where that is not the default that a setting of Airflow's gives.
WHEN_NONE = {"retries": 0, "execution_timeout": None, "pool": DEFAULT_POOL}
NOT_PLAYED = ("wait_for_past_depends_before_skipping", "retry_policy", "pre_execute")


class TaskArguments:
    """One task's arguments. Each that is unknown, or cannot be played, is noted as it is read."""

    def __init__(self, task: TaskObject, notes: Notes) -> None:
        self.task, self._notes, self.given = task, notes, task.arguments
        # Nothing that has been read so far differs by release, or has left a note.
        self.is_plain = True

    @property
    def notes(self) -> Notes:
        self.is_plain = False
        return self._notes

    def read(self, name: str, convert: Callable[[Value], T], default: T) -> T:
        if (value := self.given.get(name)) is None:
            return default
        try:
            return convert(known(value, self.task.line_of(name)))
        except NotKnown as unknown:
            what = f"a task's {name} that hangs on {unknown.cause.what}"
            self.not_played(what, unknown.cause.line)
        except NotPlayable:
            self.not_played(f"a task's {name} of {spelled(value)}", self.task.line_of(name))
        return default

    def not_played(self, what: str, line: int | None = None) -> None:
        self.notes.unmodelled.append(Unmodelled(line or self.task.line, what, "tasks"))

    def note_any_of(self, *names: str) -> None:
        for name in names:
            if self.given.get(name) not in (None, False):
                self.not_played(f"a task's {name}", self.task.line_of(name))

    def refuse(self, name: str, reason: str, cause: Cause = "other") -> None:
        """Airflow raises on this argument, if it is given as it is written here."""
        if self.task.is_certain and name in self.given.origins:
            self.notes.fatal.append(Rejection(self.task.line_of(name), reason, cause))


def task_settings(arguments: TaskArguments, defaults: dict[str, Any]) -> dict[str, Any]:
    """Keywords for `Task`."""
    given, settings = arguments.given, dict(defaults)
    for name in filter(given.__contains__, PLAIN):
        if (value := arguments.read(name, PLAIN[name], None)) is not None:
            settings[name] = value
        elif given[name] is None and name in WHEN_NONE:
            settings[name] = WHEN_NONE[name]
    if settings.get("wait_for_downstream"):
        settings["depends_on_past"] = True
    if settings.get("depends_on_past") and "ignore_first_depends_on_past" in given:
        arguments.not_played("a task's ignore_first_depends_on_past")
    has_old_limit = "task_concurrency" in given and not settings.get("max_active_tis_per_dag")
    # Airflow 3 ignores it in default_args. As a task's own, it is an old spelling.
    if has_old_limit and (
        "task_concurrency" in arguments.task.own_arguments
        or arguments.notes.rules.has_old_task_arguments
    ):
        settings["max_active_tis_per_dag"] = arguments.read("task_concurrency", whole, None)
    name = "retry_exponential_backoff"
    if backoff := arguments.read(name, lambda value: _within(value, 0), 0.0):
        if backoff is not True and not arguments.notes.rules.backoff_is_a_factor:
            arguments.refuse(name, f"{name} is {backoff}, not True or False")
        settings["retry_backoff"] = 2 if backoff is True else backoff
    if "trigger_rule" in given:
        settings["trigger_rule"] = _trigger_rule(arguments)
    arguments.note_any_of(*NOT_PLAYED)
    return settings


def _trigger_rule(arguments: TaskArguments) -> str:
    rule = arguments.read("trigger_rule", text, "all_success")
    if rule not in arguments.notes.rules.trigger_rules:
        arguments.refuse("trigger_rule", f"{rule!r:.80} is not a trigger rule")
    if (rule := OLD_TRIGGER_RULES.get(rule, rule)) in PLAYED_TRIGGER_RULES:
        return rule
    arguments.not_played(f"the trigger rule {rule!r:.80}", arguments.task.line_of("trigger_rule"))
    return "all_success"


@lru_cache(maxsize=16)
def task_defaults(settings: Settings) -> dict[str, Any]:
    return {
        "retries": settings.default_task_retries,
        "retry_delay": timedelta(seconds=settings.default_task_retry_delay),
        "execution_timeout": timedelta(seconds=settings.default_task_execution_timeout) or None,
        "weight_rule": settings.default_task_weight_rule,
    }
