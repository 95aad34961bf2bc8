"""What the reader found in one file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Literal

from dagclock.errors import InvalidCron, InvalidSchedule, Unknowable
from dagclock.interpreter.machine.values import Need
from dagclock.model.assets import Asset, Condition
from dagclock.model.dag import Dag
from dagclock.timetables import Timetable

# "spelling" is an import path or an argument name that this version does not have.
Cause = Literal["spelling", "schedule", "start_date", "other"]


@dataclass(frozen=True, order=True)
class Unknown:
    """Something that only running the file would tell. `what` is a phrase without a full stop."""

    line: int
    what: str
    source: str = field(default="", compare=False, repr=False)  # What `what` says it depends on.
    needs: tuple[Need, ...] = field(default=(), compare=False)  # Outside values that go into it.


class NotReadable(Unknowable):
    """The runs of a file's DAGs depend on `unknown`."""

    def __init__(self, unknown: Unknown, advice: str) -> None:
        super().__init__(f"line {unknown.line}: {unknown.what}{advice}")
        self.unknown = unknown


@dataclass(frozen=True)
class Rejection:
    """Why a release fails to import a file, or one DAG in it. `reason` is only for showing."""

    line: int
    reason: str
    cause: Cause = "other"
    cron: str | None = None  # The expression that is not valid,
    cron_fault: str | None = None  # and what is wrong with it.
    missing_import: str | None = None  # A dotted name that the release lacks,
    import_instead: str | None = None  # and the one that it has for the same thing.
    missing_argument: str | None = None  # An argument that its `DAG` does not take.
    # The exception, where a file that tries to catch it can be followed.
    raises: type[Exception] | None = field(default=None, compare=False, repr=False)
    # The DAGs that are lost with it, as far as their ids are known.
    dag_ids: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, problem: InvalidSchedule, line: int, cause: Cause = "other") -> "Rejection":
        if isinstance(problem, InvalidCron):
            return cls(line, str(problem), cause, cron=problem.expression, cron_fault=problem.fault)
        return cls(line, str(problem), cause)

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


class ImportFailed(InvalidSchedule):
    """Airflow would show an import error for the file, unless safe mode has it skipped."""

    def __init__(self, rejection: Rejection, *, is_skipped: bool = False) -> None:
        super().__init__(str(rejection) if rejection.line else rejection.reason)
        self.rejection, self.is_skipped = rejection, is_skipped


@dataclass(frozen=True)
class Argument:
    """One scheduling argument as the file spells it, such as `schedule_interval` and `"@daily"`."""

    name: str
    source: str
    line: int


@dataclass(frozen=True, kw_only=True)
class ContextUse:
    """A task uses a template variable, or takes the same name from its context in Python."""

    name: str  # Such as "ds", "macros" or "dag_run".
    attribute: str | None = None  # What it takes from that, such as "ds_add".
    task_id: str
    via: Literal["template", "function"]
    # It gets by without the name: `context.get`, a parameter's default, Jinja's `default`.
    has_fallback: bool = False
    line: int  # In the DAG file.
    # Where it is written, if that is in a SQL or shell file or a neighbouring module.
    file: str | None = None
    file_line: int | None = None


@dataclass(frozen=True)
class Mention:
    """An asset or an alias, by the name or URI that the file gives it. None if that is unknown."""

    line: int
    name: str | None


@dataclass(frozen=True, kw_only=True)
class Uses:
    """What a DAG's source is seen to use. Unseen code and unknown values may use more."""

    context: tuple[ContextUse, ...] = ()
    text_outlets: tuple[Mention, ...] = ()  # Plain strings, which update no asset.
    alias_outlets: tuple[Mention, ...] = ()
    awaited_aliases: tuple[Mention, ...] = ()
    watched_assets: tuple[Mention, ...] = ()  # Those in its schedule that have watchers.


@dataclass(frozen=True, kw_only=True)
class ParsedDag:
    """One DAG on one release. `dag` is None if there is a `rejection` or any of `unknowns`."""

    dag: Dag | None = None
    rejection: Rejection | None = None
    unknowns: tuple[Unknown, ...] = ()
    # After a rejection for its spelling: the DAG as it would be with the names brought up to date.
    respelled: Dag | None = None
    # Why it would be refused, where it is not known whether the file makes it like this at all.
    rejection_if_made: Rejection | None = None

    # What is known even without `dag`. Each is None if it is unknown, invalid or not set.
    timetable: Timetable | None = None  # A plain cron is read in UTC if `timezone` is unknown.
    condition: Condition | None = None
    timezone: tzinfo | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    catchup: bool | None = None


@dataclass(frozen=True, kw_only=True)
class FoundDag:
    """One DAG that the file makes, or may make."""

    dag_id: str | None
    line: int
    # By the release's name, for every release asked for.
    by_release: Mapping[str, ParsedDag]
    # By Airflow 3's name: schedule, start_date, end_date, catchup, max_active_runs,
    # max_consecutive_failed_dag_runs, is_paused_upon_creation, dagrun_timeout. Only those given.
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    # The schedule's value if that is text, valid or not, wherever the file got it from.
    schedule_text: str | None = None
    # The schedule is a timetable object, so a cron in it has its own zone and not the DAG's.
    schedule_is_timetable: bool = False
    # DAG arguments that sit in default_args, and so do nothing.
    misplaced: tuple[Argument, ...] = ()
    # Which of "start_date" and "end_date" are taken from the clock.
    moving: tuple[str, ...] = ()
    outlets: tuple[Asset, ...] = ()
    # Places where its tasks may update assets beyond `outlets`.
    unknown_outlets: tuple[Unknown, ...] = ()
    # Unknowns that do not bear on when its own runs are due: its id (its `Dag` is named "?"), an
    # outlet, whether it starts paused, how many failures pause it. Its `Dag` has the defaults.
    side_unknowns: tuple[Unknown, ...] = ()
    uses: Uses = Uses()
    # The releases on which its file needs the standard provider, and that do not come with it.
    needs_standard_provider_on: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class DagFile:
    """Every DAG in a file, in the order in which the file makes them."""

    dags: tuple[FoundDag, ...] = ()
    # By the release's name: why the whole file fails to import. Each `ParsedDag` repeats it.
    rejections: Mapping[str, Rejection] = field(default_factory=dict)
    # Places where the file may make DAGs beyond `dags`, such as a call into another package.
    unknowns: tuple[Unknown, ...] = ()
    # DAGs that are written down but that Airflow never sees, such as an uncalled `@dag` function.
    unseen: tuple[Rejection, ...] = ()
