"""The first runs of one DAG on one release of Airflow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import islice, takewhile

from dagclock.diagnosis.changes import HORIZON
from dagclock.diagnosis.cron_crossing import DAY, CronCrossing, stalls
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.instant_tasks import with_instant_tasks
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.reasons.reason import Cause
from dagclock.diagnosis.reasons.schedule import fault
from dagclock.diagnosis.simulation import Routine, advance, installed, run_to_next
from dagclock.errors import LimitExceeded, TimetableError, Unknowable
from dagclock.model.dag import Dag, with_producers
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import DagRunInfo, crons_of

MOST_PRODUCER_RUNS = 20_000
YEAR = 365 * DAY

ProducersOf = Callable[[str], Sequence[Dag]]  # Takes an asset's URI.


def zone_of(dag: Dag) -> tzinfo:
    """The zone whose clocks the schedule follows."""
    return next((cron.timezone for cron in crons_of(dag.timetable)), dag.timezone)


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """What follows when `dag` is unpaused at `now`."""

    dag: Dag
    release: Release
    now: datetime
    runs: tuple[Run, ...]
    backlog: int  # How many runs are due at once. They are counted, not made.
    backlog_is_exact: bool
    fault: Cause | None  # Why the scheduler stopped making runs, if something went wrong.
    first: DagRunInfo | None  # The first run that its timetable asks for.
    producers_of: ProducersOf

    @property
    def producers(self) -> list[Dag]:
        """The DAGs whose updates reach it."""
        return with_producers(self.dag, self.producers_of)[1:]

    @property
    def zone(self) -> tzinfo:
        return zone_of(self.dag)

    @cached_property
    def stall(self) -> CronCrossing | None:
        """The clock change, past or coming, at which catchup gets stuck."""
        start = self.dag.restriction.earliest or self.now
        return next(stalls(self.dag, self.release, start - DAY, self.now + HORIZON), None)

    @property
    def backlog_facts(self) -> Facts:
        return Facts("exactly" if self.backlog_is_exact else "at-least", {"runs": self.backlog})

    @property
    def next_due(self) -> datetime | None:
        """When a run is next due, once those that are due already have been made."""
        times = (info.run_after for info in islice(self.runs_from(self.now), 2))
        return next((due for due in times if due > self.now), None)

    @cached_property
    def _under_way(self) -> DagRunInfo | None:
        """The last run that is due already, or else the first."""
        dag, first = self.dag, self.first
        return first and (dag.timetable.skip(first, dag.restriction, self.now).last or first)

    def runs_from(self, at: datetime) -> Iterator[DagRunInfo]:
        """The last run due by `at` (or else the first) and those after it, if none is missed."""
        timetable, restriction = self.dag.timetable, self.dag.restriction._replace(catchup=True)
        info = self.first if at < self.now else self._under_way
        if info and at != self.now:
            info = timetable.skip(info, restriction, at).last or info
        with suppress(TimetableError, OverflowError):
            while info:
                yield info
                following = timetable.next_run(info.data_interval, restriction, at)
                info = following if timetable.periodic and following != info else None


def forecast(dag: Dag, producers_of: ProducersOf, release: Release, question: Question) -> Forecast:
    """May raise `Unknowable` or `TimetableError`."""
    dags = with_producers(dag, producers_of)
    try:
        found = forecast_together(dags, producers_of, release, question, only=dag)
    except LimitExceeded:
        raise Unknowable(
            "how fast its cycle of assets turns, since each run starts another"
        ) from None
    if not found:
        raise Unknowable(
            f"when it runs, as its producers make over {MOST_PRODUCER_RUNS:,} runs on the way"
        )
    return found[0]


def forecast_together(
    dags: Sequence[Dag],
    producers_of: ProducersOf,
    release: Release,
    question: Question,
    only: Dag | None = None,
) -> list[Forecast]:
    """From one simulation, for all the DAGs or `only` one. Leaves out any not reached."""
    now, asked = question.now, [only] if only else dags
    wanted = max(question.count, 1)  # The findings look at the first run, even if none is listed.
    # One more than wanted, because the run at which the scheduler stops never ends.
    most = wanted * len(asked) + 1 + (MOST_PRODUCER_RUNS if len(dags) > 1 else 0)
    played = dags if question.runs_take else [with_instant_tasks(dag) for dag in dags]
    simulation = installed(played, release, now, question.runs_take, most)
    records = [simulation.record(dag.dag_id) for dag in asked]
    backlogs = [simulation.backlog(dag.dag_id) for dag in asked]
    firsts = [record.decisions[-1].plan.run for record in records]
    simulation.apply(SchedulerUp())
    if only:
        run_to_next(simulation, only.dag_id, wanted, most, Routine(now + YEAR, wanted))
    else:
        advance(
            simulation,
            lambda: simulation.has_stopped or all(len(each.runs) >= wanted for each in records),
        )
    found = []
    for dag, record, backlog, first in zip(asked, records, backlogs, firsts, strict=True):
        runs = tuple(record.runs[:wanted])
        if len(runs) < wanted and simulation.has_stopped:
            continue
        if not dag.catchup:  # Usually the one that was counted, but a clock change can add another.
            at_once = takewhile(lambda run: run.created_at == now, record.runs)
            backlog = backlog._replace(runs=sum(run.run_type == "scheduled" for run in at_once))
        found.append(
            Forecast(
                dag=dag,
                release=release,
                now=now,
                runs=runs,
                backlog=backlog.runs,
                backlog_is_exact=backlog.is_exact,
                fault=fault(record.decisions[-1]) if len(runs) < wanted else None,
                first=first,
                producers_of=producers_of,
            )
        )
    return found
