"""The answer to "why was there no run?"."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, NamedTuple

from dagclock.dagfile import Need
from dagclock.model.release import Release
from dagclock.model.run import Run

# Every code, with the chapter that teaches it.
CHAPTER_OF = {
    "ran": 2,
    "unknown": 14,
    "not-deployed": 14,
    "import-error": 14,
    "scheduler-down": 11,
    "paused": 3,
    "paused-after-failures": 11,
    "database-decides": 11,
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
    "producer-skipped": 15,
    "upstream": 15,
    "depends-on-past": 15,
    "wait-for-downstream": 15,
    "retry-delay": 15,
    "task-paused": 15,
    "run-timed-out": 15,
    "deadlock": 15,
    "pool-full": 16,
    "pool-missing": 16,
    "pool-too-small": 16,
    "max-active-tasks": 16,
    "max-active-tis": 16,
    "behind-stuck-tasks": 16,
    "sensor-waiting": 16,
    "sensor-never-matches": 16,
    "sensor-failed": 16,
    "triggered-run": 16,
    "draining": 15,
    "awaits-assets": 17,
    "update-has-key": 17,
    "update-lacks-key": 17,
    "key-not-mapped": 17,
    "partition-incomplete": 17,
}


# A story or a history tells of runs. From a DAG file they only follow, in the past or the future.
Certainty = Literal["known", "expected", "forecast"]


class Cause(NamedTuple):
    """`case` tells apart the ways in which a code can come about."""

    code: str
    case: str
    facts: Mapping[str, Any]


def cause(code: str, case: str = "", **facts: object) -> Cause:
    return Cause(code, case, facts)


class BlindSpot(NamedTuple):
    """Something in a DAG file that could change the answer, and is unknown or not simulated."""

    line: int
    what: str
    place: str | None = None  # The file or the DAG that it is in, if that is another.
    needs: tuple[Need, ...] = ()  # The outside values that would settle it.


class Gap(NamedTuple):
    """Runs in a row that a history lacks. `dates` are the logical dates of the first of them."""

    dates: tuple[datetime, ...]
    runs: int
    last: datetime
    backfill_from: datetime
    backfill_to: datetime
    depends_on_past: bool  # Some task does, so a backfill must be told to run old dates again.
    is_coming: bool = False  # Catchup has yet to reach them.


@dataclass(frozen=True)
class Reason:
    """What happened to one DAG on one release at one instant. The first cause is the main one."""

    dag_id: str | None  # None if a file does not tell it.
    release: Release
    at: datetime
    causes: tuple[Cause, ...]
    run: Run | None = None  # The one that was made, or was due, at that instant.
    previous_at: datetime | None = None  # When the run before it was made.
    next_at: datetime | None = None
    next_is_known: bool = True  # If not, a run may be coming although `next_at` is None.
    zone: tzinfo = UTC  # Of the DAG's schedule.
    file: str | None = None
    blind_spots: tuple[BlindSpot, ...] = ()
    gaps: tuple[Gap, ...] = ()
    runs_are: Certainty = "known"

    @property
    def code(self) -> str:
        return self.causes[0].code

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(each.code for each in self.causes)

    @property
    def chapter(self) -> int:
        chapter: int = self.causes[0].facts.get("chapter", CHAPTER_OF[self.code])
        return chapter
