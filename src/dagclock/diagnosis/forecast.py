"""The first runs of one DAG on one version of Airflow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import islice

from dagclock.diagnosis.changes import HORIZON
from dagclock.diagnosis.cron_crossing import DAY, CronCrossing, stalls
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.reasons.reason import Cause
from dagclock.diagnosis.reasons.schedule import fault
from dagclock.diagnosis.simulation import installed, run_to_next
from dagclock.errors import LimitExceeded, TimetableError, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.plurals import counted
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import DagRunInfo, crons_of

MOST_PRODUCER_RUNS = 20_000


def zone_of(dag: Dag) -> tzinfo:
    """The zone whose clocks the schedule follows."""
    return next((cron.timezone for cron in crons_of(dag.timetable)), dag.timezone)


@dataclass(frozen=True)
class Forecast:
    """What follows when `dag` is unpaused at `now`."""

    dag: Dag
    release: Release
    now: datetime
    runs: tuple[Run, ...]
    backlog: int  # How many runs are due at once. They are counted, not made.
    fault: Cause | None  # Why the scheduler stopped making runs, if something went wrong.
    first: DagRunInfo | None  # The first run that its timetable asks for.
    producers: tuple[Dag, ...] = ()  # The DAGs whose updates reach it.
    backlog_is_exact: bool = True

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

    def runs_from(self, at: datetime) -> Iterator[DagRunInfo]:
        """The last run due by `at` (or else the first) and those after it, if none is missed."""
        timetable, restriction = self.dag.timetable, self.dag.restriction._replace(catchup=True)
        info = self.first and (timetable.skip(self.first, restriction, at).last or self.first)
        with suppress(TimetableError, OverflowError):
            while info:
                yield info
                following = timetable.next_run(info.data_interval, restriction, at)
                info = following if timetable.periodic and following != info else None


def forecast(dags: Sequence[Dag], release: Release, question: Question) -> Forecast:
    """For the first of `dags`; the others update its assets. May raise `Unknowable`."""
    (dag, *producers), now = dags, question.now
    wanted = max(question.count, 1)  # The findings look at the first run, even if none is listed.
    # One more than wanted, because the run at which the scheduler stops never ends.
    most = wanted + 1 + MOST_PRODUCER_RUNS * bool(producers)
    simulation = installed(dags, release, now, question.runs_take, most)
    for producer in producers:
        if (behind := simulation.backlog(producer.dag_id).runs) > 1:
            raise Unknowable(
                f"how many runs follow from the backlog of {producer.dag_id} "
                f"({counted(behind, 'run')}), which depends on how long those take"
            )
    record = simulation.record(dag.dag_id)
    backlog, _, is_exact = simulation.backlog(dag.dag_id)
    first = record.decisions[-1].plan.run
    try:
        simulation.apply(SchedulerUp())
        run_to_next(simulation, dag.dag_id, wanted, most)
    except LimitExceeded:
        raise Unknowable(
            "how fast its cycle of assets turns, since each run starts another"
        ) from None
    if len(record.runs) < wanted and len(simulation.runs) >= most:
        raise Unknowable(
            f"when it runs, as its producers make over {MOST_PRODUCER_RUNS:,} runs on the way"
        )
    if not dag.catchup:  # Usually the one that was counted, but a clock change can add another.
        backlog = sum(run.run_type == "scheduled" and run.created_at == now for run in record.runs)
    runs = tuple(record.runs[:wanted])
    problem = fault(record.decisions[-1]) if len(runs) < wanted else None
    return Forecast(dag, release, now, runs, backlog, problem, first, tuple(producers), is_exact)
