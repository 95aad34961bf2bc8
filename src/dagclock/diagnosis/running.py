"""A forecast's DAG as seen from another instant than that of its unpausing."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from dagclock.diagnosis.forecast import MOST_PRODUCER_RUNS, YEAR, Forecast
from dagclock.diagnosis.instant_tasks import with_instant_tasks
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.simulation import Routine, advance, check_within, deployed, run_to_next
from dagclock.diagnosis.surroundings import RECENT_RUNS
from dagclock.diagnosis.why import Answers, look_around
from dagclock.errors import TimetableError
from dagclock.model.limits import MAX_RUNS
from dagclock.scheduler import Run, Simulation
from dagclock.scheduler.events import SchedulerDown, SchedulerUp, Unpause
from dagclock.timetables import Cron, Timetable

MOST_ACTIVE = 1_000
LONGEST_GAP = timedelta(days=8 * 366)  # From one February 29 to the next.


class RunsAround(NamedTuple):
    """The runs on either side of the present. The simulation stands at the end of the last."""

    simulation: Simulation
    past: list[Run] | None  # None if some were leapt over.
    coming: list[Run]


def runs_around(forecast: Forecast, question: Question, present: datetime) -> RunsAround:
    """Raises `LimitExceeded` if the way to `present` takes more runs than the question allows."""
    dag, count = forecast.dag, question.count
    # The scheduler stops for good at `most`, so that a long backlog is not played to its end.
    most = count + 1
    if forecast.producers:
        most += MOST_PRODUCER_RUNS
    if question.runs_take:  # They need room to end before that.
        most += count + min(dag.max_active_runs, MOST_ACTIVE)
    has_past = forecast.now < present
    if has_past:
        most += question.max_runs or MAX_RUNS
    simulation, has_leapt = _played(forecast, question, present, present, most)
    if has_past:
        check_within(simulation, question.max_runs, present)
    runs = simulation.record(dag.dag_id).runs
    past = [run for run in runs if run.created_at < present]
    listed = slice(len(past), len(past) + count)
    routine = Routine(present + YEAR, listed.stop)
    run_to_next(simulation, dag.dag_id, listed.stop, MOST_PRODUCER_RUNS, routine)
    advance(simulation, lambda: all(run.ended_at for run in runs[listed]))
    return RunsAround(simulation, None if has_leapt else past, list(runs[listed]))


def why_in_forecast(
    forecast: Forecast, question: Question, present: datetime, at: datetime
) -> Answers:
    """The run at `at`, or why there is none, if the DAG is paused up to the forecast's start."""
    simulation, _ = _played(forecast, question, min(at, present), at, question.max_runs)
    check_within(simulation, question.max_runs, at)
    answers = Answers(at)
    answers.reasons += look_around(simulation, [forecast.dag.dag_id], answers)
    answers.assume("as-set")
    return answers


def start_well_before(at: datetime, timetable: Timetable | None, in_step: datetime) -> datetime:
    """A start_date that has no bearing on `at`. A timedelta's runs from it also hit `in_step`."""
    ticks = timetable.ticks[0] if timetable and timetable.ticks else None
    step = timedelta(days=1)
    start = at - (LONGEST_GAP if ticks else step)
    with suppress(TimetableError, OverflowError):
        if ticks and not isinstance(ticks, Cron):
            step = in_step - ticks.before(in_step)
        start = max(start, ticks.run_up(at, RECENT_RUNS)) if ticks else start
    return in_step + (start - in_step) // step * step


def _played(
    forecast: Forecast, question: Question, since: datetime, until: datetime, most: int | None
) -> tuple[Simulation, bool]:
    """Deployed by `since`, unpaused, and run on to `until`; and whether runs were leapt over."""
    dags, unpaused = [forecast.dag, *forecast.producers], forecast.now
    if not question.runs_take:
        dags = [with_instant_tasks(dag) for dag in dags]
    simulation = deployed(dags, forecast.release, min(since, unpaused), question.runs_take, most)
    simulation.apply(SchedulerUp())
    simulation.run_until(unpaused)
    switches = [Unpause(dag.dag_id) for dag in dags]
    leaps = simulation.fast_forward(max(until, unpaused), SchedulerDown(), *switches, SchedulerUp())
    return simulation, bool(leaps)
