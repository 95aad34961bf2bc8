"""DAGs that read the clock, and so differ from one parse to the next."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from dagclock.dagfile.dagbag import Bag, Job
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.timetables import CustomTimetable, NullTimetable

# Far enough ahead that every field of the date and the time is different.
MUCH_LATER = timedelta(days=410, hours=5, minutes=17, seconds=23, microseconds=1)
ANY_TIMETABLE = NullTimetable()
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
PARSES_KEPT = 4


class Parses:
    """A file's DAGs as parses at other instants see them. It reads the same throughout a `step`."""

    def __init__(self, job: Job, release: Release, step: timedelta) -> None:
        self._job, self._release, self._step = job, release, step
        # By the start of the step, and then by the DAG's place in the file.
        self._latest: dict[datetime, dict[int, Dag | None]] = {}

    def dag_at(self, index: int, first: Dag, at: datetime) -> Dag:
        """`first` is the DAG at `index` as first read. It stands in if that parse loses it."""
        start = self._start(at)
        dags = self._latest.pop(start, None) or {}
        if index not in dags:
            parsed = [each.parsed for each in self._job.bag(self._release, start).outcomes]
            dags = {index: None} | {n: each.dag or each.respelled for n, each in enumerate(parsed)}
        self._latest = dict([*self._latest.items(), (start, dags)][-PARSES_KEPT:])
        again = dags[index]
        dag = again if again and again.dag_id == first.dag_id else first
        if not dag.reparse:
            dag = dags[index] = replace(dag, reparse=partial(self.dag_at, index, first))
        return dag

    def keep(self, at: datetime, index: int, dag: Dag) -> None:
        self._latest.setdefault(self._start(at), {})[index] = dag

    def _start(self, at: datetime) -> datetime:
        return at - (at - EPOCH) % self._step


def bag_over_time(job: Job, release: Release, now: datetime) -> Bag:
    """With `reparse` on each DAG that needs it, and each one's moving dates noted."""
    first = job.bag(release, now)
    state = first.walk.state
    if not (step := state.clock.step):
        return first

    parses = Parses(job, release, step)
    later = job.bag(release, now + MUCH_LATER)
    for index, outcome in enumerate(first.outcomes):
        parsed = outcome.parsed
        other = later.outcomes[index].parsed if index < len(later.outcomes) else parsed
        names = ("start_date", "end_date")
        outcome.moving = tuple(n for n in names if getattr(parsed, n) != getattr(other, n))
        dag = parsed.dag or parsed.respelled
        if dag and (state.clock.branched_since or _summary(first, index) != _summary(later, index)):
            following = replace(dag, reparse=partial(parses.dag_at, index, dag))
            parses.keep(now, index, following)
            outcome.parsed = replace(
                parsed, dag=parsed.dag and following, respelled=parsed.respelled and following
            )
    return first


def _summary(bag: Bag, index: int) -> object:
    """Equal for two parses if the DAG is scheduled alike in both."""
    if index >= len(bag.outcomes):
        return None
    parsed = bag.outcomes[index].parsed
    if not (dag := parsed.dag or parsed.respelled):
        return None
    timetable = dag.timetable
    # Nothing is known of what a plugin makes of its arguments, so no two are alike.
    kind = timetable if isinstance(timetable, CustomTimetable) else timetable.name
    details = [getattr(timetable, name, None) for name in ("event_dates", "interval")]
    return replace(dag, timetable=ANY_TIMETABLE), kind, list(map(str, timetable.ticks)), details
