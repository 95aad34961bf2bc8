"""DAGs that read the clock, and so differ from one parse to the next."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dagclock.dagfile.dagbag import Bag, Job
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.timetables import CustomTimetable, NullTimetable

# Far enough ahead that every field of the date and the time is different.
MUCH_LATER = timedelta(days=410, hours=5, minutes=17, seconds=23, microseconds=1)
ANY_TIMETABLE = NullTimetable()
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def bag_over_time(job: Job, release: Release, now: datetime) -> Bag:
    """With `reparse` on each DAG that needs it, and each one's moving dates noted."""
    first = job.bag(release, now)
    state = first.walk.state
    if not (step := state.clock.step):
        return first

    @lru_cache(maxsize=4)
    def parse(at: datetime) -> Bag:
        return job.bag(release, at)

    def follower(index: int, dag: Dag) -> Callable[[datetime], Dag]:
        def reparse(at: datetime) -> Dag:
            outcomes = parse(at - (at - EPOCH) % step).outcomes
            parsed = outcomes[index].parsed if index < len(outcomes) else None
            again = parsed and (parsed.dag or parsed.respelled)
            kept = again if again and again.dag_id == dag.dag_id else dag
            return replace(kept, reparse=reparse)

        return reparse

    later = parse(now + MUCH_LATER)
    for index, outcome in enumerate(first.outcomes):
        parsed = outcome.parsed
        other = later.outcomes[index].parsed if index < len(later.outcomes) else parsed
        names = ("start_date", "end_date")
        outcome.moving = tuple(n for n in names if getattr(parsed, n) != getattr(other, n))
        dag = parsed.dag or parsed.respelled
        if dag and (state.clock.branched_since or _summary(first, index) != _summary(later, index)):
            following = replace(dag, reparse=follower(index, dag))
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
