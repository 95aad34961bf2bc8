"""Which of a file's DAGs Airflow finds, and what each release makes of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import cast

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import DagObject, dags_made
from dagclock.dagfile.declared.run_dates import follow_run_dates
from dagclock.dagfile.host import AirflowHost
from dagclock.dagfile.outside import Outside
from dagclock.dagfile.results import Rejection, Unknown
from dagclock.dagfile.rules.caught import faults_of
from dagclock.dagfile.rules.notes import Notes
from dagclock.dagfile.rules.outcome import RuledDag, apply_rules
from dagclock.interpreter.language.statements import run
from dagclock.interpreter.machine.branches import same
from dagclock.interpreter.machine.state import ClockReads, Modules, State
from dagclock.interpreter.machine.values import Dict, Names, Opaque
from dagclock.interpreter.source import Source
from dagclock.model.release import Release, Settings

WALKS_KEPT = 4


@lru_cache(maxsize=64)
def _tops(home: Path, root: Path | None) -> list[Path]:
    """Of `home` and its parents, those that may be the DAGs folder. Paths are absolute."""
    parents = [home, *home.parents]
    named = next((folder for folder in parents if folder.name == "dags"), None)
    return [folder for folder in parents if folder in (named, root)]


@lru_cache(maxsize=64)
def _import_path(home: Path, root: Path | None) -> tuple[Path, ...]:
    """What may be on Python's path when Airflow imports a file in `home`."""
    parents, tops = [home, *home.parents], _tops(home, root)
    folders = parents[: max(map(parents.index, tops), default=0) + 1]
    above = [top.parent for top in tops if top.name == "dags"]
    return tuple(dict.fromkeys([*folders, *above, *(each / "plugins" for each in above)]))


@dataclass
class Job:
    """A file, and what may be used to read it."""

    source: Source
    plugins: Mapping[str, type] = field(default_factory=dict)
    root: Path | None = None  # The folder that is being read whole, as an absolute path.
    outside: Outside = field(default_factory=Outside)
    held: Mapping[Path, str] | None = None  # The files to use in place of those on the disk.
    # The latest walks that are good for every release. None has one that never read the clock.
    _shared: dict[datetime | None, "Walk"] = field(default_factory=dict)
    # If it never reads the clock: the release that last asked under this key, and what it got.
    _bags: dict[tuple[str, Settings], tuple[Release, "Bag"]] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_shared": {}, "_bags": {}}  # A walk cannot be pickled.

    @property
    def folders(self) -> tuple[Path, ...]:
        return _import_path(self.source.path.parent, self.root) if self.source.path else ()

    @property
    def dags_folder(self) -> Path | None:
        if not self.source.path or self.held is not None:
            return None
        home = self.source.path.parent
        return next(iter(_tops(home, self.root)), home)

    def bag(self, release: Release, now: datetime) -> "Bag":
        known = self._bags.get(key := (release.version, release.settings))
        if known and (known[0], known[0].dag_rules) == (release, release.dag_rules):
            return known[1]
        walked = self._shared.get(None) or self._shared.get(now) or _walk(self, release, now)
        if not walked.host.depends_on_release:
            when = now if walked.state.clock.step else None
            self._shared = dict([*self._shared.items(), (when, walked)][-WALKS_KEPT:])
        bag = _bag(walked, release)
        if not walked.state.clock.step:
            self._bags[key] = release, bag
        return bag


@dataclass
class Walk:
    """What running a file would leave behind."""

    state: State
    host: AirflowHost
    dags: list[DagObject]
    others: list[DagObject]  # Made, but never scheduled. A fault in one still fails the file.
    unseen: list[Rejection]


@dataclass
class Bag:
    """`outcomes` matches `walk.dags`."""

    walk: Walk
    outcomes: list[RuledDag]
    rejection: Rejection | None


def _start(job: Job, release: Release, now: datetime) -> State:
    host = AirflowHost(release, job.plugins, job.outside)
    return State(job.source, host, ClockReads(now), Modules(job.folders, job.held))


def _walk(job: Job, release: Release, now: datetime) -> Walk:
    state = _start(job, release, now)
    host = cast(AirflowHost, state.host)
    scope = run(state)
    dags = dags_made(state)
    follow_run_dates(state, later=_start(job, release, now))
    if not (dags or host.more_dags):
        for name, value in scope.names.items():
            if str(name).lower().endswith("dag") and type(value) is Opaque and not value.harmless:
                host.may_make_dags(value)
    found = []
    for dag, visible in zip(dags, _visibility(dags, scope.names), strict=True):
        dag.doubt = dag.doubt or (visible if isinstance(visible, Opaque) else None)
        found += [dag] if visible and not dag.is_subdag else []
    lost = set(dags).difference(found)
    unseen = [
        Rejection(dag.line, "no global variable holds this DAG, and it has no `with` block")
        for dag in dags
        if dag in lost and not (dag.imported or dag.doubt or dag.is_subdag)
    ] + [Rejection(line, "this @dag function is never called") for line in host.uncalled.values()]
    others = [dag for dag in dags if dag in lost]
    unseen += _swallowed(host, found)
    return Walk(state, host, _without_repeats(found), others, list(dict.fromkeys(unseen)))


def _swallowed(host: AirflowHost, found: list[DagObject]) -> Iterator[Rejection]:
    """The DAGs whose error the file catches, and that it does not make in another way."""
    ids = [dag.arguments.get("dag_id") for dag in found]
    for dag, fault in host.swallowed:
        if isinstance(dag, DagObject) and dag.arguments.get("dag_id") not in ids:
            reason = f"the file catches this DAG's error, and goes on without it: {fault.reason}"
            yield Rejection(dag.line, reason)


def _visibility(dags: list[DagObject], variables: Names) -> Iterator[bool | Opaque]:
    """Airflow finds a DAG that a global variable holds, or whose `with` block has ended."""
    held: dict[int, bool | Opaque] = {
        id(each): value
        for value in variables.values()
        if isinstance(value, Opaque)
        for each in value.holds
    }
    held |= {id(value): True for value in variables.values()}
    for dag in dags:
        ways = [dag.registered, held.get(id(dag), False)]
        if not dag.imported:
            ways += [dag.altered or False, variables.rest or False]
        yield True if True in ways else next(filter(None, ways), False)


def _without_repeats(dags: list[DagObject]) -> list[DagObject]:
    """Of several DAGs with one id in one file, Airflow keeps any one."""
    namesakes = defaultdict(list)
    for dag in dags:
        dag_id = dag.arguments.get("dag_id")
        namesakes[dag_id if isinstance(dag_id, str) else dag].append(dag)
    for dag_id, (first, *others) in namesakes.items():
        for other in others:
            if not _made_alike(first, other):
                what = f"which of the DAGs named {dag_id!r} Airflow keeps"
                first.altered = first.altered or first.doubt or Opaque(other.line, what)
    return [first for first, *_ in namesakes.values()]


def _made_alike(one: DagObject, other: DagObject) -> bool:
    """As when a `@dag` function is called twice."""
    alike = (one.line, one.doubt, one.altered) == (other.line, other.doubt, other.altered)
    pairs = (one.arguments, other.arguments), (one.first_defaults, other.first_defaults)
    return alike and all(_same_entries(*pair) for pair in pairs)


def _same_entries(one: Dict, other: Dict) -> bool:
    names = one.keys() - {"default_args"}
    return one.keys() == other.keys() and all(same(one[name], other[name]) for name in names)


def _bag(walked: Walk, release: Release) -> Bag:
    host, uncaught = walked.host, walked.state.uncaught
    outcomes = [apply_rules(dag, Notes(release, host.plugins)) for dag in walked.dags]
    fatal = list(host.rejections.get(release.name, {}).values())
    fatal += [Rejection(first.line, first.reason) for first in uncaught[:1]]
    failing_lines = {each.line for each in uncaught}
    others = [apply_rules(dag, Notes(release, host.plugins)) for dag in walked.others]
    for outcome in (*outcomes, *others):
        fatal += [] if outcome.declared.doubt or outcome.declared.guarded else outcome.notes.fatal
    schedules = {id(dag.arguments.get(dag.schedule_name)) for dag in walked.dags}
    for made in host.constructed:
        if not fatal and id(made) not in schedules:
            fatal += faults_of(cast(Constructed, made), Notes(release, host.plugins))
    rejection = min(fatal, key=lambda each: each.line, default=None)
    ids = [dag.arguments.get("dag_id") for dag in walked.dags]
    if rejection:
        rejection = replace(rejection, dag_ids=tuple(each for each in ids if isinstance(each, str)))
    only_spelling = all(each.cause == "spelling" for each in fatal)
    for dag_id, outcome in zip(ids, outcomes, strict=True):
        own = _own_rejection(outcome)
        if own and isinstance(dag_id, str):
            own = replace(own, dag_ids=(dag_id,))
        if rejection or own:
            parsed = outcome.parsed
            outcome.parsed = replace(
                parsed,
                dag=None,
                rejection=rejection or own,
                respelled=parsed.dag if only_spelling else None,
                unknowns=tuple(each for each in parsed.unknowns if each.line not in failing_lines),
            )
    return Bag(walked, outcomes, rejection)


def _own_rejection(outcome: RuledDag) -> Rejection | None:
    """An error must be certain. One that is not is kept in `outcome`, beside its unknowns."""
    dag, notes = outcome.declared, outcome.notes
    if not (fault := next(iter([*notes.fatal, *notes.invalid]), None)):
        return None
    if not (dag.doubt or (dag.guarded if notes.fatal else dag.altered)):
        return fault
    caught = Unknown(fault.line, "the DAG depends on whether the file catches its error")
    unknowns = outcome.parsed.unknowns or (caught,)
    outcome.parsed = replace(outcome.parsed, dag=None, rejection_if_made=fault, unknowns=unknowns)
    return None
