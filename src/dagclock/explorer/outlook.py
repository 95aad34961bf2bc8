"""What lies ahead for a schedule or a DAG file, given the reader's settings."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from dagclock.diagnosis import DeployedDag, Deployment, Question, explain_source
from dagclock.diagnosis.forecast import MOST_PRODUCER_RUNS, Forecast
from dagclock.diagnosis.simulation import (
    advance,
    deployed,
    run_to_next,
)
from dagclock.diagnosis.why import Answers, look_around, why_in_files
from dagclock.errors import LimitExceeded
from dagclock.explorer.options import Options
from dagclock.explorer.state import blaming
from dagclock.model.instants import zone_name
from dagclock.model.plurals import counted
from dagclock.model.release import Release
from dagclock.scheduler import Run, Simulation
from dagclock.scheduler.events import Event, SchedulerDown, SchedulerUp, Unpause
from dagclock.views.figure import Timeline, timeline
from dagclock.views.lanes import extent

# Far fewer than the library allows, since someone is waiting.
MOST_SIMULATED, MOST_ACTIVE = 10_000, 1_000
MOST_PAST_DRAWN, MOST_COMING_DRAWN = 40, 32
LONGEST_DRAWN = timedelta(days=200 * 365)


class Simulated(NamedTuple):
    """One version, taken as far as the end of the `coming` runs."""

    simulation: Simulation
    past: list[Run] | None  # None if there are too many to draw.
    coming: list[Run]


def name_of(dag: DeployedDag) -> str:
    return dag.dag_id or f"The DAG at line {dag.line}"


def check_within_limit(simulation: Simulation, at: datetime) -> None:
    """Raises if a scheduler that was given `MOST_SIMULATED` runs had used them up by `at`."""
    if len(simulation.runs) >= MOST_SIMULATED and simulation.runs[-1].created_at <= at:
        raise LimitExceeded(f"this needs more runs than the explorer's limit of {MOST_SIMULATED:,}")


@dataclass
class Outlook:
    """`chosen` names the DAG that is looked at; failing that, it is the first."""

    source: str
    options: Options
    chosen: str = ""

    @cached_property
    def report(self) -> Deployment:
        """What `dagclock explain` says at the moment of unpausing."""
        return explain_source(self.source, self.options.question(self.options.unpaused))

    @property
    def dag(self) -> DeployedDag:
        return self._pick(self.report)

    @cached_property
    def dag_at_present(self) -> DeployedDag:
        """For what does not depend on the unpausing, such as the clock changes ahead."""
        if self.options.unpaused == self.options.now:
            return self.dag
        return self._pick(explain_source(self.source, self.options.question(self.options.now)))

    def _pick(self, report: Deployment) -> DeployedDag:
        return next((dag for dag in report.dags if name_of(dag) == self.chosen), report.dags[0])

    @property
    def is_running(self) -> bool:
        return self.options.unpaused < self.options.now

    @property
    def runs(self) -> dict[str, tuple[Run, ...] | None]:
        """The next runs, by the release's name."""
        if not self.is_running:
            return self.dag.runs
        return {name: tuple(each.coming) for name, each in self._simulated.items()}

    @cached_property
    def timeline(self) -> Timeline | None:
        """Of the first of the same runs, and of those before them if they are few."""
        simulated = [
            each._replace(coming=each.coming[:MOST_COMING_DRAWN])
            for each in self._simulated.values()
        ]
        drawn = [[*(each.past or ()), *each.coming] for each in simulated]
        times = [
            time
            for each, runs in zip(simulated, drawn, strict=True)
            for run in runs
            for time in extent(run, each.simulation.now)
        ]
        if not times or max(times) - min(*times, self.options.deployed) > LONGEST_DRAWN:
            return None
        whole = all(each.past is not None for each in simulated)
        begin, end = self.options.deployed if whole else self.options.now, max(times)
        start = min(*times, begin)
        if end > begin:  # The dates of an old backlog would squeeze all that happens into a sliver.
            start = begin - min(end - begin, begin - start)
        figure = timeline(
            *(each.simulation for each in simulated),
            dags=[next(iter(self.dag.forecasts.values())).dag.dag_id],
            zone=zone_name(self.options.zone),
            start=start,
            end=end,
        )
        lanes = [
            replace(lane, runs=runs, title=_title(each))
            for lane, each, runs in zip(figure.lanes, simulated, drawn, strict=True)
        ]
        return replace(figure, lanes=lanes)

    def why(self, at: datetime) -> list[Answers]:
        return [self._why_on(release, at) for release in self.options.releases]

    def _why_on(self, release: Release, at: datetime) -> Answers:
        options, forecast = self.options, self.dag.forecasts.get(release.name)
        # With no word of its past, the DAG has been there all along, as for `dagclock why`.
        if not forecast or at < options.now == options.unpaused:
            dag_id = self.dag.dag_id
            files = explain_source(self.source, Question(at, (release,)))
            answers = why_in_files(files, options.now, dag_id)
            own = [reason for reason in answers.reasons if reason.dag_id == dag_id]
            return replace(answers, reasons=own) if forecast else Answers(at, own)
        simulation, _ = self._unpaused(forecast, min(at, options.deployed), at, MOST_SIMULATED)
        check_within_limit(simulation, at)
        answers = Answers(at)
        answers.reasons += look_around(simulation, [forecast.dag.dag_id], answers)
        answers.assume("as-set")
        return answers

    @cached_property
    def _simulated(self) -> dict[str, Simulated]:
        return {name: self._simulate(forecast) for name, forecast in self.dag.forecasts.items()}

    def _simulate(self, forecast: Forecast) -> Simulated:
        options, dag = self.options, forecast.dag
        count = options.count if self.is_running else min(options.count, MOST_COMING_DRAWN)
        # The scheduler stops for good at `most`. Runs that take time need room to end before that.
        most = count + 1 + MOST_PRODUCER_RUNS * bool(forecast.producers)
        most += (count + min(dag.max_active_runs, MOST_ACTIVE)) * bool(options.runs_take)
        most += MOST_SIMULATED * self.is_running
        simulation, leapt = self._unpaused(forecast, options.deployed, options.now, most)
        if self.is_running:
            with blaming("unpaused"):
                check_within_limit(simulation, options.now)
        runs = simulation.record(dag.dag_id).runs
        past = [run for run in runs if run.created_at < options.now]
        listed = slice(len(past), len(past) + count)
        run_to_next(simulation, dag.dag_id, listed.stop, MOST_PRODUCER_RUNS)
        advance(simulation, lambda: all(run.ended_at for run in runs[listed]))
        is_drawn = not leapt and len(past) <= MOST_PAST_DRAWN
        return Simulated(simulation, past if is_drawn else None, list(runs[listed]))

    def _unpaused(
        self, forecast: Forecast, since: datetime, until: datetime, most: int
    ) -> tuple[Simulation, bool]:
        """The DAG unpaused and run on to `until`, and whether any runs were leapt over."""
        options, dags = self.options, [forecast.dag, *forecast.producers]
        simulation = deployed(dags, forecast.release, since, options.runs_take, most)
        simulation.apply(SchedulerUp())
        simulation.run_until(options.unpaused)
        unpausing: list[Event] = [
            SchedulerDown(),
            *(Unpause(dag.dag_id) for dag in dags),
            SchedulerUp(),
        ]
        leaps = simulation.fast_forward(max(until, options.unpaused), *unpausing)
        return simulation, bool(leaps)


def _title(simulated: Simulated) -> str:
    simulation, past, coming = simulated
    name = f"Airflow {simulation.release.major}"
    if past:
        return f"{name} · {counted(len(past), 'run')} so far, {len(coming)} to come"
    return f"{name} · next {counted(len(coming), 'run')}" if len(coming) > 1 else name
