"""The run made at an instant, or the reason that there is none: for a scenario or a DAG file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

from dagclock.airflow import Airflow
from dagclock.dagfile import DagFile, FoundDag, Rejection, Unknown
from dagclock.diagnosis.forecast import MOST_PRODUCER_RUNS, zone_of
from dagclock.diagnosis.reasons import Reason, why_no_run
from dagclock.diagnosis.reasons.reason import Cause
from dagclock.diagnosis.simulation import installed, run_to_next
from dagclock.errors import DagclockError
from dagclock.model.dag import producers_among, with_producers
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.scheduler import DagRecord, Simulation
from dagclock.scheduler.events import SchedulerUp
from dagclock.timetables import Delta, Timetable
from dagclock.views.sentences import rejection_words

LONG_BEFORE = timedelta(days=365)
TIMEDELTA_CHAPTER, TIMETABLES_CHAPTER, UNKNOWN_CHAPTER = 6, 9, 14
ASSUMED_OF_A_FILE = (
    "The file was deployed and unpaused before its start_date (a year earlier, if it has no "
    "fixed one), with Airflow's default settings, and has not changed since.",
    "The scheduler was up, every run succeeded at once, and nobody stepped in.",
)
LIVE_ONLY = (
    "Was the DAG paused? New DAGs are. (airflow dags list)",
    "Was the scheduler down? (airflow jobs check --job-type SchedulerJob)",
    "Did the file import there? (airflow dags list-import-errors)",
    "Had max_active_runs been reached, or did a manual run hold the logical date? "
    "(airflow dags list-runs)",
)


@dataclass(frozen=True)
class Answer:
    """About one DAG on one version. Without a `reason`, `unknown` says what is in the way."""

    major: int
    dag_id: str | None
    reason: Reason | None
    zone: tzinfo = UTC
    unknown: tuple[Unknown, ...] = ()
    previous_at: datetime | None = None  # When the last run before the instant was made.
    next_is_known: bool = True  # False if the simulation cannot reach the next run.
    plan_is_lost: bool = False
    schedule_chapter: int | None = None  # Where its kind of schedule is taught, if not a cron.

    @property
    def message(self) -> str:
        if self.reason:
            return self.reason.message + " But no run is made then." * self.plan_is_lost
        hidden = "; ".join(f"line {each.line}: {each.what}" for each in self.unknown)
        return f"It depends on what only running the file would tell ({hidden})."

    @property
    def chapter(self) -> int:
        if not self.reason:
            return UNKNOWN_CHAPTER
        return (self.reason.code == "not-due" and self.schedule_chapter) or self.reason.chapter

    def as_json(self) -> dict[str, Any]:
        lacking = {"code": "unknown", "codes": ["unknown"], "run": None, "next_at": None}
        return {
            "airflow": self.major,
            **(self.reason.as_json() if self.reason else lacking),
            "dag_id": self.dag_id,
            "previous_at": self.previous_at and self.previous_at.isoformat(),
            "next_is_known": bool(self.reason) and self.next_is_known,
            "message": self.message,
            "chapter": self.chapter,
            "unknown": [{"line": each.line, "what": each.what} for each in self.unknown],
        }


@dataclass
class Answers:
    at: datetime
    answers: list[Answer] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    live_only: list[str] = field(default_factory=list)  # What only the installation can tell.

    def as_json(self) -> dict[str, Any]:
        return {
            "at": self.at.isoformat(),
            "answers": [answer.as_json() for answer in self.answers],
            "assumptions": self.assumptions,
            "live_only": self.live_only,
        }

    def assume(self, sentence: str) -> None:
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)


def why_in_scenario(airflow: Airflow, at: datetime) -> Answers:
    """For each DAG of an installation. This may move its clock on, as far as the next run."""
    result, simulation = Answers(at), airflow.simulation
    major = airflow.release.major
    if at > airflow.now:
        result.assume(f"The scenario ends at {spell(airflow.now)}; nobody stepped in after that.")
        _travel(simulation, at, result)
    result.answers += _answers(simulation, simulation.dags, at, airflow.why)
    for index, error in airflow.import_errors:
        if not simulation.dags or at >= datetime.fromisoformat(airflow.events[index]["at"]):
            result.answers.append(_not_imported(major, None, at, error))
    if not result.answers:
        raise DagclockError("the scenario deploys no DAG")
    return result


def why_in_simulation(simulation: Simulation, dag_id: str, at: datetime) -> Answers:
    """For one DAG. This may move the scheduler's clock on, as far as the next run."""
    result = Answers(at)
    if at > simulation.now:
        _travel(simulation, at, result)
    result.answers += _answers(simulation, [dag_id], at, partial(why_no_run, simulation))
    return result


def why_in_file(
    file: DagFile, releases: Iterable[Release], at: datetime, only: str | None = None
) -> Answers:
    """For each DAG, or `only` one, of a file that was read with `at` as the present."""
    result = Answers(at, [], list(ASSUMED_OF_A_FILE), list(LIVE_ONLY))
    asked = [found for found in file.dags if only and found.dag_id == only] or file.dags
    for release in releases:
        major = release.major
        result.answers += (_about(found, file, release, result) for found in asked)
        for unseen in () if release.name in file.rejections else file.unseen:
            cause = Cause("not-deployed", f"Airflow does not see the DAG ({unseen}).")
            result.answers.append(Answer(major, None, Reason("", at, (cause,))))
        if not file.dags and release.name in file.rejections:
            result.answers.append(_not_imported(major, None, at, file.rejections[release.name]))
        elif file.unknowns and not file.dags:
            result.answers.append(Answer(major, None, None, unknown=file.unknowns))
    if not result.answers:
        raise DagclockError("there is no DAG in it")
    return result


def _about(found: FoundDag, file: DagFile, release: Release, result: Answers) -> Answer:
    reading, at = found.by_release[release.name], result.at
    if reading.rejection:
        return _not_imported(release.major, found.dag_id, at, reading.rejection)
    if not (dag := reading.dag):
        return Answer(release.major, found.dag_id, None, unknown=reading.unknowns)
    others = [other for each in file.dags if (other := each.by_release[release.name].dag)]
    dags = with_producers(dag, producers_among(others))
    awaited = {asset.uri for each in dags if each.condition for asset in each.condition.assets}
    for producer in file.dags:
        unknown = producer.by_release[release.name].unknowns
        if unknown and any(asset.uri in awaited for asset in producer.outlets):
            return Answer(release.major, found.dag_id, None, unknown=unknown)
    starts = [(None if d.reparse else d.restriction.earliest) or at - LONG_BEFORE for d in dags]
    simulation = installed(dags, release, min(at, *starts) - timedelta(seconds=1))
    simulation.apply(SchedulerUp())
    _travel(simulation, at, result)
    if dag.condition:
        result.assume("Only the DAGs in this file updated assets.")
    if not dag.catchup and any(isinstance(ticks, Delta) for ticks in dag.timetable.ticks):
        result.assume("It was never paused or held up, which would shift a timedelta's run times.")
    (answer,) = _answers(simulation, [dag.dag_id], at, partial(why_no_run, simulation))
    if dag.timetable.is_always_due and answer.previous_at:
        result.assume("A run of the @continuous DAG was still going, as one nearly always is.")
        # When it began and when it ends, only the installation can tell.
        answer = replace(answer, previous_at=None, next_is_known=False)
    return replace(answer, dag_id=found.dag_id)


def _travel(simulation: Simulation, to: datetime, result: Answers) -> None:
    for leap in simulation.fast_forward(to):
        result.assume(f"Earlier runs of {leap.dag_id} came on time; only the last are simulated.")


def _answers(
    simulation: Simulation,
    dag_ids: Iterable[str],
    at: datetime,
    why: Callable[[str, datetime], Reason],
) -> list[Answer]:
    # Take the reasons first: looking for one DAG's next run moves the clock for all.
    reasons = [why(dag_id, at) for dag_id in dag_ids]
    return [_with_neighbouring_runs(simulation, reason) for reason in reasons]


def _with_neighbouring_runs(simulation: Simulation, reason: Reason) -> Answer:
    """The next run is the one that the scheduler does make, not always the one it now plans."""
    record, at, is_found = simulation.record(reason.dag_id), reason.at, True
    if not any(run.created_at > at for run in record.runs) and not record.paused:
        is_found = run_to_next(simulation, reason.dag_id, len(record.runs) + 1, MOST_PRODUCER_RUNS)
    made = [run.created_at for run in record.runs]
    following = min((each for each in made if each > at), default=None)
    if not (is_found or record.dag.condition) and (planned := record.decisions[-1].plan.run):
        following, is_found = planned.run_after, True
    return Answer(
        simulation.release.major,
        reason.dag_id,
        replace(reason, next_at=following),
        zone_of(record.dag),
        previous_at=max((each for each in made if each < at), default=None),
        next_is_known=is_found,
        plan_is_lost=_plan_is_lost(reason, record, following),
        schedule_chapter=_schedule_chapter(record.dag.timetable),
    )


def _plan_is_lost(reason: Reason, record: DagRecord, following: datetime | None) -> bool:
    """Whether the reason ends by naming a planned run that the scheduler goes on to lose."""
    plans = [each.plan.run for each in record.decisions if each.since <= reason.at]
    if reason.codes[-1] not in ("interval-open", "not-due") or not (plans and plans[-1]):
        return False
    due = plans[-1].run_after
    return reason.at < due and (not following or due < following)


def _schedule_chapter(timetable: Timetable) -> int | None:
    if not timetable.ticks:
        return TIMETABLES_CHAPTER
    return TIMEDELTA_CHAPTER if isinstance(timetable.ticks[0], Delta) else None


def _not_imported(major: int, dag_id: str | None, at: datetime, error: Rejection | str) -> Answer:
    if isinstance(error, Rejection):
        error = replace(error, reason=rejection_words(error))
    cause = Cause("import-error", f"The file fails to import ({error}).")
    return Answer(major, dag_id, Reason(dag_id or "", at, (cause,)))
