"""What the reader has filled in, as text, and what is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields

from dagclock.errors import DagclockError
from dagclock.model.limits import MAX_BYTES

_SHARED = ("version", "config", "zone", "why")
_FORECAST = ("start", "catchup", "max_active_runs", "now", "unpaused", "runs_take", "count")
# The fields that each mode has.
MODES = {
    "schedule": ("mode", "schedule", "dag_zone", *_FORECAST, *_SHARED),
    "file": ("mode", "source", "dag", "variables", *_FORECAST, *_SHARED),
    "story": ("mode", "events", "until", "tasks", "variables", *_SHARED),
}
BULKY = ("source", "events", "config", "variables")
LONGEST_LINE = 2_000


@dataclass(frozen=True)
class FormState:
    """Each field is a control of the form and a key of the link. Blank means its default."""

    mode: str = "schedule"
    schedule: str = ""
    dag_zone: str = ""
    source: str = ""
    dag: str = ""  # Which of the file's DAGs is shown.
    events: str = ""  # JSON: for each event, the texts of its controls.
    until: str = ""
    tasks: str = ""  # Whether the timeline opens runs into their tasks.
    config: str = ""
    variables: str = ""
    version: str = ""  # The names of releases, with commas between them.
    start: str = ""
    catchup: str = ""
    max_active_runs: str = ""
    now: str = ""
    unpaused: str = ""
    runs_take: str = ""
    zone: str = ""  # The reader's.
    count: str = ""
    why: str = ""


FIELDS = tuple(field.name for field in fields(FormState))
# What the page shows before Python has loaded.
EXAMPLE = FormState(schedule="0 9 * * 1-5", now="2025-01-01 06:00")


class Problem(DagclockError):
    """What is wrong, with the control at fault. `event` counts the story's rows from 0."""

    def __init__(self, message: str, field: str | None, event: int | None = None) -> None:
        super().__init__(message)
        self.field, self.event = field, event


@contextmanager
def blaming(field: str, event: int | None = None) -> Iterator[None]:
    """Turns a `DagclockError` into a `Problem` with this control, unless it has one."""
    try:
        yield
    except Problem:
        raise
    except DagclockError as problem:
        raise Problem(str(problem), field, event) from None


def check_sizes(state: FormState) -> None:
    for field in MODES[state.mode]:
        most = MAX_BYTES if field in BULKY else LONGEST_LINE
        if len(getattr(state, field)) > most:
            raise Problem(f"this is over the limit of {most:,} characters", field)
