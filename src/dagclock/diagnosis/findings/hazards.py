"""Ways to lose runs that do not show in a forecast, because they need bad luck or a person."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from dagclock.diagnosis.findings.finding import Finding, on_each_version
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.simulation import advance, installed
from dagclock.diagnosis.subject import Subject
from dagclock.errors import Refused
from dagclock.model.instants import spell
from dagclock.scheduler.events import SchedulerUp, Trigger
from dagclock.timetables import EventsTimetable, IntervalTimetable


@on_each_version
def events_race(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    dag = forecast.dag
    if not isinstance(dag.timetable, EventsTimetable) or dag.catchup or not forecast.runs:
        return
    due = forecast.runs[0].run_after
    simulation = installed([dag], forecast.release, due + timedelta(seconds=1))
    simulation.apply(SchedulerUp())
    if not simulation.runs:
        yield Finding(
            "events-race",
            "warning",
            subject.line_of("schedule"),
            "With catchup off, an event's run is lost if the file is parsed between the event and "
            f"the scheduler's next pass. The next at risk is {spell(due, forecast.zone)}.",
            "Pass catchup=True, with a start_date after the events that should not run.",
        )


@on_each_version
def manual_run_stalls(subject: Subject, forecast: Forecast) -> Iterator[Finding]:
    dag, release = forecast.dag, forecast.release
    if not (dag.catchup and isinstance(dag.timetable, IntervalTimetable)) or dag.reparse:
        return
    if not release.resumes_from_run_in_the_way or not forecast.runs:
        return
    date = forecast.runs[0].data_interval_end  # That of the second run.
    simulation = installed([dag], release, forecast.now, max_runs=4)
    with suppress(Refused):
        simulation.apply(Trigger(dag.dag_id, date))
    simulation.apply(SchedulerUp())
    record = simulation.record(dag.dag_id)
    advance(simulation, lambda: len(simulation.runs) > 2)
    if date and record.decisions[-1].plan.stalled:
        yield Finding(
            "manual-run-stalls",
            "note",
            subject.line_of("catchup"),
            "A manual run that takes the logical date of a scheduled run still to come, such as "
            f"{spell(date, forecast.zone)}, stops the schedule there for good.",
            "Trigger without a logical date, or use a backfill. If it happens, delete that run.",
        )


CHECKS = (events_race, manual_run_stalls)
