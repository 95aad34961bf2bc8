"""The dates that a DAG's schedule has, and its history lacks."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice, pairwise

from dagclock.diagnosis.history.past import TIMETABLED, Past
from dagclock.diagnosis.reasons.reason import Gap
from dagclock.errors import TimetableError
from dagclock.model.dag import Dag
from dagclock.model.instants import MOMENT
from dagclock.timetables import DagRunInfo, DataInterval

MOST_DATES = 100  # That are listed for one gap. The rest are counted.


def gaps_in(dag: Dag, past: Past, at: datetime, *, will_catch_up: bool) -> Iterator[Gap]:
    """In order. Beyond the first and the last run, only a whole list can show any."""
    if dag.timetable.is_partitioned or not dag.timetable.periodic:
        return
    finder = _GapFinder(dag, past)
    if not past.is_one_page:
        for gap in finder.before_runs(at):
            yield gap._replace(is_coming=will_catch_up and not finder.has_runs)
    yield from finder.between_runs()
    if not past.is_one_page:
        for gap in finder.after_runs(max(at, past.latest or at)):
            yield gap._replace(is_coming=will_catch_up)


class _GapFinder:
    def __init__(self, dag: Dag, past: Past) -> None:
        self._dag, self._timetable = dag, dag.timetable
        self._restriction = dag.restriction._replace(catchup=True)
        dated = sorted((r for r in past.runs if r.logical_date), key=lambda r: r.logical_date or 0)
        # None for a run of some other schedule, beside which nothing can be called missing.
        self._made = [past.on_schedule(run) for run in dated if run.run_type in TIMETABLED]
        self.has_runs = bool(self._made)
        by_hand = (past.on_schedule(run) for run in dated if run.run_type not in TIMETABLED)
        self._by_hand = [info for info in by_hand if info]

    def between_runs(self) -> Iterator[Gap]:
        for earlier, later in pairwise(self._made):
            first = earlier and later and self._after(earlier.data_interval, later.run_after)
            if first and later and first.run_after < later.run_after:
                # A timedelta may have set off anew, so only whole steps count as missing.
                reached = self._timetable.skip(first, self._restriction, later.run_after).last
                yield from self._gaps(first, (reached or first).run_after - MOMENT)

    def after_runs(self, until: datetime) -> Iterator[Gap]:
        if self._made and (last := self._made[-1]):
            yield from self._gaps(self._after(last.data_interval, until), until)

    def before_runs(self, at: datetime) -> Iterator[Gap]:
        """Older runs may never have been wanted, or been deleted, so only those from `at` on."""
        oldest = self._made[0] if self._made else None
        if not self._restriction.earliest or (self._made and not oldest):
            return
        until = oldest.run_after - MOMENT if oldest else at
        first = self._after(None, at)
        if first and (passed := self._timetable.skip(first, self._restriction, at - MOMENT).last):
            first = self._after(passed.data_interval, at)
        if at <= until:
            yield from self._gaps(first, until)

    def _after(self, last: DataInterval | None, now: datetime) -> DagRunInfo | None:
        with suppress(TimetableError):
            return self._timetable.next_run(last, self._restriction, now)
        return None

    def _gaps(self, first: DagRunInfo | None, until: datetime) -> Iterator[Gap]:
        """From `first` to the last run that is due by `until`, but for dates run by hand."""
        start = bisect_left(self._by_hand, first) if first else 0
        for held in islice(self._by_hand, start, None):
            if not first or held.run_after > until:
                break
            if self._timetable.skip(first, self._restriction, held.run_after).last == held:
                yield from self._gap(first, held.run_after - MOMENT)
                first = self._after(held.data_interval, until)
        if first:
            yield from self._gap(first, until)

    def _gap(self, first: DagRunInfo, until: datetime) -> Iterator[Gap]:
        count, last, _ = self._timetable.skip(first, self._restriction, until)
        if not last:
            return
        infos = [first]
        while len(infos) < min(count, MOST_DATES) and (
            following := self._after(infos[-1].data_interval, until)
        ):
            infos.append(following)
        yield Gap(
            dates=tuple(info.logical_date for info in infos),
            runs=count,
            last=last.logical_date,
            backfill_from=self._timetable.restricted_date(first.run_after),
            backfill_to=self._timetable.restricted_date(last.run_after),
            depends_on_past=any(task.depends_on_past for task in self._dag.tasks),
        )
