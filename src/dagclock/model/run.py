"""One run of one DAG."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any, Literal

import pendulum

from dagclock.model.instants import zone_or_offset
from dagclock.model.timetable import DataInterval

RunType = Literal["scheduled", "manual", "asset_triggered", "backfill"]
RunState = Literal["queued", "running", "success", "failed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A run as Airflow stores it. A date that the run does not have, or not yet, is None."""

    # Its place among its DAG's runs, which identifies it even where it has no date or known id.
    number: int
    dag_id: str
    run_id: str
    run_type: RunType
    logical_date: datetime | None
    data_interval_start: datetime | None
    data_interval_end: datetime | None
    # When it was due. Airflow 2 does not store this; there it is the time that the timetable
    # asked for, or the logical date of a run that no timetable made.
    run_after: datetime
    created_at: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    state: RunState = "queued"
    has_tasks: bool = True
    # The URI of each asset update that this run answers.
    updates: tuple[str, ...] = ()

    @property
    def ds(self) -> str | None:
        """The template variable: the logical date's day in UTC, whatever the DAG's zone."""
        return self.logical_date.astimezone(UTC).date().isoformat() if self.logical_date else None

    @property
    def data_interval(self) -> DataInterval | None:
        start, end = self.data_interval_start, self.data_interval_end
        return DataInterval(start, end) if start and end else None

    def in_zone(self, name: str) -> "Run":
        """A copy with the same instants, read on the clocks of the named zone."""
        # Pendulum's datetimes subtract to the time that passed, also across a clock change.
        local: dict[str, Any] = {
            key: pendulum.instance(value).in_timezone(zone_or_offset(name))
            for key in KEYS
            if isinstance(value := getattr(self, key), datetime)
        }
        return replace(self, **local)

    def __deepcopy__(self, memo: object) -> "Run":
        return self

    def as_json(self) -> dict[str, Any]:
        values = {key: getattr(self, key) for key in KEYS} | {"updates": list(self.updates)}
        return {k: v.isoformat() if isinstance(v, datetime) else v for k, v in values.items()}


KEYS = (*(field.name for field in fields(Run) if field.name != "number"), "ds")
