"""A cron whose runs have a partition key in place of a logical date and an interval."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from dagclock.errors import TimetableError
from dagclock.model.instants import to_utc
from dagclock.model.mappers import KEY_FORMAT
from dagclock.model.release import Release
from dagclock.model.timetable import DagRunInfo, Partition
from dagclock.timetables.cron import Cron
from dagclock.timetables.trigger import TriggerTimetable


class CronPartitionTimetable(TriggerTimetable):
    """Its runs are due on the ticks. Each is for the tick that lies `run_offset` from its own."""

    is_partitioned = True

    def __init__(
        self,
        cron: Cron,
        release: Release,
        *,
        run_offset: int = 0,
        run_immediately: bool | timedelta = False,
        key_format: str = KEY_FORMAT,
    ) -> None:
        super().__init__(cron, release, run_immediately=run_immediately)
        self._cron, self.run_offset, self.key_format = cron, run_offset, key_format
        self._key_zone = cron.timezone if release.partition_keys_are_local else UTC
        self._backfills_by_partition = release.backfill_range_is_of_partitions

    @property
    def name(self) -> str:
        return "CronPartitionTimetable"

    @property
    def summary(self) -> str:
        return f"{super().summary} {self.run_offset} {self.key_format}"

    def partition(self, due: datetime, *, of_backfill: bool = False) -> Partition:
        date, step = due, self._cron.after if self.run_offset > 0 else self._cron.before
        if not (of_backfill and self._backfills_by_partition):
            for _ in range(abs(self.run_offset)):
                date = step(date)
        return Partition(date, date.astimezone(self._key_zone).strftime(self.key_format))

    def check_key(self, key: str) -> None:
        try:
            datetime.strptime(key, self.key_format)
        except ValueError:
            raise TimetableError(f"the key {key!r} is not of the form {self.key_format}") from None

    def runs_between(self, earliest: datetime, latest: datetime | None) -> Iterator[DagRunInfo]:
        if self._backfills_by_partition:  # The range's times are then read on the cron's clocks.
            earliest = to_utc(earliest.replace(tzinfo=self._cron.timezone))
            latest = latest and to_utc(latest.replace(tzinfo=self._cron.timezone))
        return super().runs_between(earliest, latest)
