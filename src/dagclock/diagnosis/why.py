"""The run made at an instant, or the reason that there is none: for a story, or for DAG files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from dagclock.dagfile import Rejection, Unknown
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.deployment import Deployment
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.forecast import MOST_PRODUCER_RUNS
from dagclock.diagnosis.reasons import FailedImport, Reason, reason_at
from dagclock.diagnosis.reasons.blind_spots import with_blind_spots
from dagclock.diagnosis.reasons.reason import BlindSpot, Certainty, cause
from dagclock.diagnosis.simulation import run_to_next, since_their_start
from dagclock.diagnosis.surroundings import Surroundings, started_lately, without_loops
from dagclock.errors import LimitExceeded
from dagclock.model.dag import Dag
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.model.task import DEFAULT_POOL, Sensor
from dagclock.scheduler import DagRecord, Simulation
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import crons_of

HELD_UP_BY = ("paused", "scheduler-down", "import-error", "runs-in-the-way")


@dataclass
class Answers:
    """A reason for each DAG and release, and what they rest on."""

    at: datetime
    reasons: list[Reason] = field(default_factory=list)
    assumptions: list[Facts] = field(default_factory=list)
    live_only: list[Facts] = field(default_factory=list)  # What only the installation can tell.

    def assume(self, case: str, **values: object) -> None:
        if (facts := Facts(case, values)) not in self.assumptions:
            self.assumptions.append(facts)

    def ask_live(self, case: str, **values: object) -> None:
        if (facts := Facts(case, values)) not in self.live_only:
            self.live_only.append(facts)

    def add(self, other: "Answers") -> None:
        self.reasons += other.reasons
        for case, values in other.assumptions:
            self.assume(case, **values)
        for case, values in other.live_only:
            self.ask_live(case, **values)


def why_in_story(
    simulation: Simulation,
    at: datetime,
    failed: Sequence[FailedImport] = (),
    *,
    in_place: bool = False,
) -> Answers:
    """For each DAG of a simulation. It looks ahead on a copy, unless `in_place`.

    A copy costs more than the simulation did, so a caller that is done with it can save that.
    """
    answers = Answers(at)
    if at > simulation.now:
        answers.assume("story-over", end=simulation.now)
    records = simulation.dags.values()
    if not (in_place or (at <= simulation.now and all(_is_settled(each, at) for each in records))):
        simulation = simulation.copy()
    answers.reasons += look_around(simulation, list(simulation.dags), answers, failed)
    for when, rejection in failed:
        if at >= when or not simulation.dags:
            lost = [each for each in rejection.dag_ids if each not in simulation.dags]
            ids: Sequence[str | None] = lost if rejection.dag_ids else [None]
            answers.reasons += (_rejected(i, simulation.release, at, rejection) for i in ids)
    return answers


def why_in_files(deployment: Deployment, present: datetime, dag_id: str | None = None) -> Answers:
    """For one DAG or all, at the instant for which the files were read, if nobody stepped in."""
    question = deployment.question
    answers = Answers(question.now, live_only=[Facts(case) for case in HELD_UP_BY])
    answers.assume("deployed-long-ago")
    if question.runs_take:
        answers.assume("all-took-time", span=question.runs_take)
    else:
        answers.assume("all-went-well")
    runs_are: Certainty = "forecast" if question.now > present else "expected"
    for release in question.releases:
        asked = deployment.by_id.get(dag_id, []) if dag_id else deployment.dags
        reasons = {dag: unreadable(dag, release) for dag in asked}
        around = Surroundings(deployment, release)
        for group, related in around.groups([dag for dag in asked if not reasons[dag]]):
            reasons.update(zip(group, _left_alone(group, related, release, answers), strict=True))
        for dag, reason in reasons.items():
            assert reason
            answers.reasons.append(
                replace(reason, dag_id=dag.dag_id, file=dag.file, runs_are=runs_are)
            )
        if dag_id not in deployment.by_id:
            answers.reasons += _about_hidden_dags(deployment, release)
    return answers


def unreadable(dag: DeployedDag, release: Release) -> Reason | None:
    """The answer for a DAG that fails to import, or whose runs the file does not tell."""
    parsed, at = dag.on(release), dag.question.now
    if parsed.rejection:
        return _rejected(dag.dag_id, release, at, parsed.rejection)
    return None if parsed.dag else _unknown(dag.dag_id, release, at, _spots(parsed.unknowns))


def look_around(
    simulation: Simulation,
    dag_ids: Sequence[str],
    answers: Answers,
    failed: Sequence[FailedImport] = (),
) -> list[Reason]:
    """Moves the clock to the instant, and on to the next run that the scheduler really makes."""
    at = answers.at
    if at > simulation.now:
        if simulation.fast_forward(at):
            answers.assume("leapt")
        if simulation.has_stopped:
            raise LimitExceeded(f"there are over {len(simulation.runs):,} runs before {spell(at)}")
    # Take the reasons first: looking for one DAG's next run moves the clock for all.
    reasons = {dag_id: reason_at(simulation, dag_id, at, failed) for dag_id in dag_ids}
    return [_with_next_run(simulation, dag_id, reason) for dag_id, reason in reasons.items()]


def _is_settled(record: DagRecord, at: datetime) -> bool:
    """Whether the run that follows `at` is known without moving the clock."""
    return bool(record.paused or (record.runs and record.runs[-1].created_at > at))


def _with_next_run(simulation: Simulation, dag_id: str, reason: Reason) -> Reason:
    record, at, is_found = simulation.record(dag_id), reason.at, True
    if not _is_settled(record, at):
        is_found = run_to_next(simulation, dag_id, len(record.runs) + 1, MOST_PRODUCER_RUNS)
    following = min((run.created_at for run in record.runs if run.created_at > at), default=None)
    if not (is_found or record.dag.condition) and (planned := record.decisions[-1].plan.run):
        following, is_found = planned.run_after, True
    *causes, last = reason.causes
    due = last.facts.get("due")
    if due and at < due and not (following and following <= due):
        last = last._replace(facts={**last.facts, "is_lost": True})
    is_known = is_found and reason.next_is_known
    return replace(reason, causes=(*causes, last), next_at=following, next_is_known=is_known)


def _left_alone(
    group: Sequence[DeployedDag], related: Sequence[DeployedDag], release: Release, answers: Answers
) -> list[Reason]:
    """For each of the `group`, from one simulation of the `related` DAGs since their start."""
    at = answers.at
    if unknown := [s for d in related for s in _spots(d.on(release).unknowns, d.file, group[0])]:
        return [_unknown(None, release, at, tuple(dict.fromkeys(unknown)))] * len(group)
    written = {each: dag for each in related if (dag := each.on(release).dag)}
    freed = without_loops(list(written.values()))
    dags = started_lately(freed, at)
    question = group[0].question
    simulation = since_their_start(dags, release, at, question.max_runs, question.runs_take)
    try:
        simulation.apply(SchedulerUp())
        reasons = look_around(simulation, [written[each].dag_id for each in group], answers)
    except LimitExceeded as limit:
        causes = (cause("unknown", "too-long", limit=limit),)
        return [Reason(None, release, at, causes, next_is_known=False)] * len(group)
    if freed != list(written.values()):
        answers.assume("loops-succeed")
    if any(release.name in each.found.needs_standard_provider_on for each in group):
        answers.assume("standard-provider")
    if dags != freed:
        answers.assume("recent-only")
    for task in (task for each in dags for task in each.tasks):
        if task.pool != DEFAULT_POOL:
            answers.assume("pools-exist")
        if isinstance(task.operator, Sensor) and not task.operator.awaits:
            answers.assume("sensors-succeed")
        if task.other_dag_id and task.other_dag_id not in simulation.dags:
            answers.assume("others-succeed")
    return [
        _hedged(reason, each, written[each], answers)
        for each, reason in zip(group, reasons, strict=True)
    ]


def _hedged(reason: Reason, deployed: DeployedDag, dag: Dag, answers: Answers) -> Reason:
    """Without what a file alone cannot tell."""
    if dag.condition:
        answers.assume("no-other-producers")
        deployment, named = deployed.deployment, {spot.line for spot in reason.blind_spots}
        hidden = [
            BlindSpot(each.line, each.what, None if each.file == deployed.file else each.file)
            for each in deployment.unmodelled(reason.release).reaching(dag)
        ]
        for other in deployment.dags if deployment.has_gaps else ():
            hidden += _spots(other.found.unknown_outlets, other.file, deployed)
        fresh = {(each.line, each.place): each for each in reversed(hidden)}.values()
        reason = with_blind_spots(reason, [s for s in reversed(fresh) if s.line not in named])
    if dag.timetable.ticks and not (dag.catchup or crons_of(dag.timetable)):
        answers.assume("never-held-up")
    if dag.timetable.is_always_due and reason.previous_at and not deployed.question.runs_take:
        answers.assume("continuous")
        # When that run began and when it ends, only the installation can tell.
        causes = [c._replace(facts={**c.facts, "in_the_way": None}) for c in reason.causes]
        reason = replace(reason, causes=tuple(causes), previous_at=None, next_is_known=False)
    return reason


def _about_hidden_dags(deployment: Deployment, release: Release) -> Iterator[Reason]:
    at = deployment.question.now
    for each in deployment.files:
        name, file = each.name, each.content
        rejection = file.rejections.get(release.name)
        for unseen in () if rejection else file.unseen:
            causes = (cause("not-deployed", "unseen", rejection=unseen),)
            yield Reason(None, release, at, causes, file=name)
        if rejection and not file.dags:
            yield replace(_rejected(None, release, at, rejection), file=name)
        elif file.unknowns and not file.dags:
            yield replace(_unknown(None, release, at, _spots(file.unknowns)), file=name)


def _spots(
    unknowns: Iterable[Unknown], file: str | None = None, asked: DeployedDag | None = None
) -> tuple[BlindSpot, ...]:
    place = file if asked and file != asked.file else None
    return tuple(BlindSpot(each.line, each.what, place, each.needs) for each in unknowns)


def _rejected(dag_id: str | None, release: Release, at: datetime, rejection: Rejection) -> Reason:
    return Reason(dag_id, release, at, (cause("import-error", rejection=rejection),))


def _unknown(
    dag_id: str | None, release: Release, at: datetime, spots: tuple[BlindSpot, ...]
) -> Reason:
    causes = (cause("unknown", spots=spots),)
    return Reason(dag_id, release, at, causes, next_is_known=False, blind_spots=spots)
