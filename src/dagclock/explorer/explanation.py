"""What `dagclock.diagnosis` says of the schedule or the file in the form."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial

from dagclock.dagfile.imported_defaults import LeftOut, without_imported_defaults
from dagclock.diagnosis import (
    DeployedDag,
    Deployment,
    Finding,
    explain_source,
    findings_about,
    findings_about_files,
)
from dagclock.diagnosis.running import RunsAround, runs_around, start_well_before, why_in_forecast
from dagclock.diagnosis.why import Answers, why_in_files
from dagclock.errors import DagclockError, TimetableError
from dagclock.explorer import dag_code
from dagclock.explorer.advice import advising, fewer_runs
from dagclock.explorer.options import Options
from dagclock.explorer.state import blaming
from dagclock.scheduler import Run

MOST_DRAWN = 32
_START_OF_PLAY = '"Unpaused at" (and, with catchup, the start_date)'
_HANGS_ON_THE_START = (
    "runs that take so long hold one another up, so their times depend on when the first began; "
    'fill in the start_date or "Unpaused at"'
)


def _gist(answers: Answers) -> list[object]:
    return [(each.codes, each.previous_at, each.next_at) for each in answers.reasons]


def name_of(dag: DeployedDag) -> str:
    return dag.dag_id or f"The DAG at line {dag.line}"


@dataclass
class Explanation:
    """`chosen` names the DAG that is looked at; failing that, it is the first."""

    source: str
    options: Options
    chosen: str = ""
    left_out: tuple[LeftOut, ...] = ()  # What the reader's file imports, and `source` does without.
    # If nobody gave a start_date, `source` has the moment of deploying. This writes another.
    starting_at: Callable[[datetime], str] | None = None

    @cached_property
    def deployment(self) -> Deployment:
        """What `dagclock explain` says at the moment of unpausing."""
        return explain_source(self.source, self.options.question(self.options.unpaused))

    @property
    def dag(self) -> DeployedDag:
        return self._pick(self.deployment)

    @cached_property
    def dag_at_present(self) -> DeployedDag:
        """For what does not depend on the unpausing, such as the clock changes ahead."""
        if self.options.unpaused == self.options.now:
            return self.dag
        return self._pick(explain_source(self.source, self.options.question(self.options.now)))

    def _pick(self, deployment: Deployment) -> DeployedDag:
        dags = deployment.dags
        return next((dag for dag in dags if name_of(dag) == self.chosen), dags[0])

    @cached_property
    def findings(self) -> list[Finding]:
        """Those of the chosen DAG, and of the file as a whole."""
        own = findings_about(self.dag) if self.deployment.dags else []
        return [*own, *findings_about_files(self.deployment)]

    @cached_property
    def around(self) -> dict[str, RunsAround]:
        """By the release's name."""
        question = self.deployment.question
        if not self.options.is_running:  # The forecast has the list, so this is only for drawing.
            question = replace(question, count=min(question.count, MOST_DRAWN))
        way_out = fewer_runs(self.options, _START_OF_PLAY, "the present")
        with blaming("unpaused"), advising(way_out):
            forecasts = self.dag.forecasts.items()
            return {name: runs_around(each, question, self.options.now) for name, each in forecasts}

    @property
    def runs(self) -> dict[str, tuple[Run, ...]]:
        """The next runs, by the name of each release on which they are known."""
        if self.options.is_running:
            return {name: tuple(each.coming) for name, each in self.around.items()}
        return {name: runs for name, runs in self.dag.runs.items() if runs is not None}

    def why(self, at: datetime) -> Answers:
        """A start_date that nobody gave is never the reason."""
        options, timetable = self.options, self.dag.timetable
        if not self.starting_at or at >= options.deployed:
            return self._why_as_written(at)
        if timetable and timetable.is_always_due:  # Its runs' times would hang on our choice.
            options = replace(options, runs_take=timedelta())
        write = self.starting_at

        def since(start: datetime) -> Answers:
            return replace(self, source=write(start), options=options)._why_as_written(at)

        answers = since(start := start_well_before(at, timetable, options.deployed))
        if options.runs_take and timetable and timetable.ticks:
            with suppress(TimetableError):  # A cron that never ticks.
                if _gist(since(timetable.ticks[0].before(start))) != _gist(answers):
                    raise DagclockError(_HANGS_ON_THE_START)
        answers.assume("no-start-date", start=start, zone=options.zone)
        return answers

    def starts_at_once_on(self, day: tuple[datetime, datetime]) -> bool:
        """Whether unpausing it at the present makes a run on this day, and after its midnight."""
        now = self.options.now
        made = (run.created_at for runs in self.runs.values() for run in runs)
        return day[0] < now == self.options.unpaused < day[1] and now in made

    def _why_as_written(self, at: datetime) -> Answers:
        options, dag, answers = self.options, self.dag, Answers(at)
        # With no word of its past, the DAG has been there all along, as for `dagclock why`.
        forecasts = {} if at < options.now == options.unpaused else dag.forecasts
        with advising(fewer_runs(options, _START_OF_PLAY, "that time")):
            for forecast in forecasts.values():
                answers.add(why_in_forecast(forecast, dag.question, options.now, at))
        if others := tuple(each for each in options.releases if each.name not in forecasts):
            files = explain_source(self.source, replace(dag.question, now=at, releases=others))
            told = why_in_files(files, options.now, dag.dag_id)
            own = [reason for reason in told.reasons if reason.dag_id == dag.dag_id]
            is_simulated = any(each.name in dag.forecasts for each in others)
            answers.add(replace(told, reasons=own) if is_simulated else Answers(at, own))
        return answers


def without_imports(whole: Explanation) -> Explanation:
    """If the runs cannot be known, the same without imported `default_args`, should that help."""
    if not whole.deployment.dags or whole.dag.forecasts or not whole.dag.unknowns:
        return whole
    source, left_out = without_imported_defaults(whole.source)
    if not left_out:
        return whole
    bare = replace(whole, source=source, left_out=tuple(left_out))
    dags = bare.deployment.dags
    if dags and not any("start_date" in dag.found.arguments for dag in dags):
        starting_at = partial(dag_code.starting, source)
        bare = replace(bare, source=starting_at(whole.options.deployed), starting_at=starting_at)
    elif any(map(_fails_for_no_start, dags)):  # That would be our doing, and not the file's.
        return whole
    return bare if bare.deployment.dags and bare.dag.unknowns != whole.dag.unknowns else whole


def _fails_for_no_start(dag: DeployedDag) -> bool:
    rejections = (each.rejection for each in dag.found.by_release.values())
    return "start_date" not in dag.found.arguments and any(
        each and each.cause == "start_date" for each in rejections
    )
