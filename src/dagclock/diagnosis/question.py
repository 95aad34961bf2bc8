"""What is asked about a DAG."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo

from dagclock.dagfile import Outside
from dagclock.errors import LimitExceeded
from dagclock.model.release import NEWEST, Release

MAX_COUNT = 10_000


@dataclass(frozen=True)
class Question:
    """What happens if the DAG is deployed and unpaused at `now`, which is in UTC?"""

    now: datetime
    releases: tuple[Release, ...] = tuple(NEWEST.values())  # Oldest first.
    reader_zone: tzinfo = UTC
    count: int = 8  # How many runs to list.
    runs_take: timedelta = timedelta()
    ignored: frozenset[str] = frozenset()  # The codes of findings to leave out.
    outside: Outside = field(default_factory=Outside)
    max_runs: int | None = None  # How many may be simulated on the way to a distant instant.

    def __post_init__(self) -> None:
        if not 0 <= self.count <= MAX_COUNT:
            raise LimitExceeded(f"0 to {MAX_COUNT:,} runs can be listed, not {self.count:,}")
