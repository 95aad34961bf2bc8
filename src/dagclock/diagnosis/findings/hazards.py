"""Ways to lose runs that do not show in a forecast, because they need bad luck or a person."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Finding, finding, on_each_release
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.simulation import advance, installed
from dagclock.errors import Refused
from dagclock.scheduler.events import SchedulerUp, Trigger


@on_each_release
def events_race(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    if not (forecast.dag.timetable.event_dates and forecast.first) or forecast.dag.catchup:
        return
    due = forecast.first.run_after
    simulation = installed([forecast.dag], forecast.release, due + timedelta(seconds=1))
    simulation.apply(SchedulerUp())
    if not simulation.runs:
        yield finding("events-race", "warning", dag.line_of("schedule"), due=due)


@on_each_release
def manual_run_stalls(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    own, release = forecast.dag, forecast.release
    if not (own.catchup and own.timetable.can_stall) or own.reparse:
        return
    if not release.resumes_from_run_in_the_way or not forecast.runs:
        return
    date = forecast.runs[0].data_interval_end  # That of the second run.
    simulation = installed([own], release, forecast.now, max_runs=4)
    with suppress(Refused):
        simulation.apply(Trigger(own.dag_id, date))
    simulation.apply(SchedulerUp())
    advance(simulation, lambda: len(simulation.runs) > 2)
    if date and simulation.record(own.dag_id).decisions[-1].plan.stalled:
        yield finding("manual-run-stalls", "note", dag.line_of("catchup"), date=date)


CHECKS = (events_race, manual_run_stalls)
