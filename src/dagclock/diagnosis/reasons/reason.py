"""The answer to "why was there no run?"."""

from dataclasses import dataclass
from datetime import datetime
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from dagclock.scheduler import Run

# Every code, with the chapter that teaches it.
CHAPTER_OF = {
    "ran": 2,
    "not-deployed": 14,
    "import-error": 14,
    "scheduler-down": 11,
    "paused": 3,
    "paused-after-failures": 11,
    "no-schedule": 1,
    "misplaced-argument": 14,
    "start-date-future": 1,
    "start-date-moves": 12,
    "interval-open": 2,
    "not-due": 5,
    "wrong-zone": 7,
    "clock-change": 7,
    "day-or-weekday": 5,
    "end-date-passed": 3,
    "once-spent": 3,
    "events-over": 9,
    "never-fires": 5,
    "timetable-error": 9,
    "catchup-off": 3,
    "hole": 3,
    "max-active-runs": 11,
    "logical-date-taken": 4,
    "stalled": 4,
    "backfill-empty": 4,
    "no-update": 8,
    "producer-failed": 8,
    "uri-differs": 8,
    "and-incomplete": 8,
    "update-during-pause": 8,
    "update-merged": 8,
    "queued-paused": 4,
    "queued-at-limit": 11,
    "queued-future": 4,
    "no-tasks": 4,
}


class Cause(NamedTuple):
    code: str
    sentence: str


@dataclass(frozen=True)
class Reason:
    """What happened to one DAG at one instant. The first of `causes` is the main one."""

    dag_id: str
    at: datetime
    causes: tuple[Cause, ...]
    # The run that was made, or was due, at that instant.
    run: Run | None = None
    # When the next run was or will be made. None if there is none, or it hangs on someone's action.
    next_at: datetime | None = None

    @property
    def code(self) -> str:
        return self.causes[0].code

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(cause.code for cause in self.causes)

    @property
    def message(self) -> str:
        return " ".join(cause.sentence for cause in self.causes)

    @property
    def chapter(self) -> int:
        return CHAPTER_OF[self.code]

    def as_json(self) -> dict[str, Any]:
        return {
            "dag_id": self.dag_id,
            "at": self.at.isoformat(),
            "code": self.code,
            "codes": list(self.codes),
            "message": self.message,
            "chapter": self.chapter,
            "run": self.run and self.run.as_json(),
            "next_at": self.next_at and self.next_at.isoformat(),
        }

    def __repr__(self) -> str:
        return f"{self.code}: {self.message}"

    def _repr_html_(self) -> str:
        return "".join(
            f'<p class="dagclock-reason"><code>{code}</code> '
            f"{escape(' '.join(cause.sentence for cause in causes))}</p>"
            for code, causes in groupby(self.causes, key=lambda cause: cause.code)
        )
