"""The first runs of one DAG on one version of Airflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property

from dagclock.diagnosis.changes import HORIZON
from dagclock.diagnosis.cron_crossing import DAY, CronCrossing, stalls
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.reasons.schedule import fault
from dagclock.diagnosis.simulation import installed, run_to_next
from dagclock.errors import LimitExceeded, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.model.release import Release
from dagclock.scheduler import Run
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import ContinuousTimetable, EventsTimetable, NullTimetable, crons_of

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
    fault: str | None  # Why the scheduler stopped making runs, if something went wrong.
    tick: datetime | None  # When its first scheduled run is due.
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
    def backlog_words(self) -> str:
        is_bound = not self.backlog_is_exact
        return f"{'at least ' * is_bound}{counted(self.backlog, 'run')}"

    @property
    def at_unpause(self) -> str:
        """What happens at the moment of unpausing, in a sentence or two."""
        dag, timetable = self.dag, self.dag.timetable
        if not self.runs:
            if dag.condition:
                return f"Nothing runs until there is an update of {dag.condition}."
            if isinstance(timetable, NullTimetable):
                return "Nothing runs until someone triggers it."
            return "Nothing runs, now or later."
        due = spell(self.runs[0].run_after, self.zone)
        if self.runs[0].created_at > self.now:
            return f"Nothing runs yet. The first run comes at {due}."
        if isinstance(timetable, ContinuousTimetable):
            return "One run starts at once, and each later one when the one before has ended."
        if self.backlog > 1:
            return (
                f"{'Catchup' if dag.catchup else 'Airflow'} makes {self.backlog_words}, beginning "
                f"with the one due at {due}, and at most {dag.max_active_runs} at a time."
            )
        if self.runs[0].run_after == self.now:
            return "One run starts at once."
        skips = (
            timetable.periodic and not dag.catchup and not isinstance(timetable, EventsTimetable)
        )
        return f"One run starts at once: the one that was due at {due}." + (
            " Catchup is off, so none before it is made." * skips
        )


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
    tick, trouble = first and first.run_after, problem and problem.sentence
    return Forecast(dag, release, now, runs, backlog, trouble, tick, tuple(producers), is_exact)
