"""What `dagclock.diagnosis` says of the schedule or the file in the form."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from dagclock.dagfile.imported_defaults import LeftOut, without_imported_defaults
from dagclock.diagnosis import (
    DeployedDag,
    Deployment,
    Finding,
    explain_source,
    findings_about,
    findings_about_files,
)
from dagclock.diagnosis.running import RunsAround, runs_around, why_in_forecast
from dagclock.diagnosis.why import Answers, why_in_files
from dagclock.explorer import dag_code
from dagclock.explorer.options import Options
from dagclock.explorer.state import blaming
from dagclock.scheduler import Run

MOST_DRAWN = 32


def name_of(dag: DeployedDag) -> str:
    return dag.dag_id or f"The DAG at line {dag.line}"


@dataclass
class Explanation:
    """`chosen` names the DAG that is looked at; failing that, it is the first."""

    source: str
    options: Options
    chosen: str = ""
    left_out: tuple[LeftOut, ...] = ()  # What the reader's file imports, and `source` does without.
    assumed_start: datetime | None = None  # In place of a start_date that may have gone with it.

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
        with blaming("unpaused"):
            forecasts = self.dag.forecasts.items()
            return {name: runs_around(each, question, self.options.now) for name, each in forecasts}

    @property
    def runs(self) -> dict[str, tuple[Run, ...]]:
        """The next runs, by the name of each release on which they are known."""
        if self.options.is_running:
            return {name: tuple(each.coming) for name, each in self.around.items()}
        return {name: runs for name, runs in self.dag.runs.items() if runs is not None}

    def why(self, at: datetime) -> Answers:
        options, dag, answers = self.options, self.dag, Answers(at)
        # With no word of its past, the DAG has been there all along, as for `dagclock why`.
        forecasts = {} if at < options.now == options.unpaused else dag.forecasts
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
    if bare.deployment.dags and not any(
        "start_date" in d.found.arguments for d in bare.deployment.dags
    ):
        start = whole.options.deployed
        bare = replace(bare, source=dag_code.starting(source, start), assumed_start=start)
    return bare if bare.deployment.dags and bare.dag.unknowns != whole.dag.unknowns else whole
