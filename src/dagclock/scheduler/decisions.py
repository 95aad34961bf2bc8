"""What the scheduler decided, kept so that it can say why there was no run."""

from datetime import datetime
from typing import Literal, NamedTuple

from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.run import Run
from dagclock.timetables import DagRunInfo, DataInterval

Blocker = Literal["scheduler-down", "paused", "draining", "max-active-runs", "awaits-assets"]
Hold = Literal["scheduler-down", "queued-paused", "queued-at-limit", "queued-future"]
PauseCause = Literal["new", "by hand", "failures", "drained"]


class Plan(NamedTuple):
    """The timetable's answer at one instant."""

    run: DagRunInfo | None
    # Runs that were due, each with the run that already held its logical date.
    taken: tuple[tuple[DagRunInfo, Run], ...] = ()
    # Stepping past those leads in a circle.
    stalled: bool = False
    # What the timetable raised.
    error: str | None = None
    # The error is that this run has the id of the next one.
    id_holder: Run | None = None


class Decision(NamedTuple):
    """Where the scheduler left a DAG at `since`. It holds until that DAG's next decision."""

    since: datetime
    dag: Dag
    last: DataInterval | None
    plan: Plan
    blocker: Blocker | None
    paused: PauseCause | None
    # Why the first run in the queue did not start.
    hold: tuple[Hold, Run] | None
    # The awaited assets that have been updated since the last asset-triggered run.
    updated: tuple[Asset, ...]

    def __deepcopy__(self, memo: object) -> "Decision":
        return self


class Note(NamedTuple):
    """Something that could have led to a run at `at`, and did not."""

    at: datetime
    code: Literal[
        "plan-lost",
        "backfill-empty",
        "producer-failed",
        "producer-skipped",
        "update-during-pause",
        "update-merged",
        "update-has-key",  # So a DAG that is not partitioned does not hear it.
        "update-lacks-key",  # So a partitioned DAG does not.
        "key-not-mapped",
        "partition-incomplete",
        "database-decides",  # Whether a failure pauses the DAG: SQLite and Postgres disagree.
    ]
    asset: Asset | None = None
    producer: Run | None = None
    key: str | None = None  # Of the update, or of the run that is incomplete.
    missing: int = 0  # How many more keys of this asset that run waits for.
