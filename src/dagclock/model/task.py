"""A task, reduced to what decides when it runs, and what it does if that is about scheduling."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Literal

from dagclock.model.assets import Asset

DEFAULT_POOL = "default_pool"

TriggerRule = Literal[
    "all_success",
    "all_failed",
    "all_done",
    "all_done_min_one_success",
    "all_skipped",
    "one_success",
    "one_failed",
    "one_done",
    "none_failed",
    "none_failed_min_one_success",
    "none_skipped",
    "always",
]


@dataclass(frozen=True)
class RunDate:
    """A template that names one of the run's own dates, such as `{{ data_interval_end }}`."""

    name: Literal["logical_date", "data_interval_start", "data_interval_end", "ds"]
    plus: timedelta = timedelta()


@dataclass(frozen=True, kw_only=True)
class ExternalTask:
    """What an `ExternalTaskSensor` waits for. Without `task_ids`, that is the run itself."""

    dag_id: str
    task_ids: tuple[str, ...] = ()
    execution_delta: timedelta = timedelta()
    allowed_states: tuple[str, ...] = ("success",)
    skipped_states: tuple[str, ...] = ()
    failed_states: tuple[str, ...] = ()
    check_existence: bool = False


@dataclass(frozen=True)
class TimeOfDay:
    """What a `TimeSensor` waits for, on the clocks of the DAG's zone."""

    target: time


@dataclass(frozen=True)
class TimeAfterInterval:
    """What a `TimeDeltaSensor` waits for."""

    delta: timedelta


@dataclass(frozen=True)
class DateAndTime:
    """What a `DateTimeSensor` waits for."""

    target: datetime | RunDate


@dataclass(frozen=True, kw_only=True)
class Sensor:
    """Without `awaits`, it waits for something outside Airflow, for as long as the story says."""

    awaits: ExternalTask | TimeOfDay | TimeAfterInterval | DateAndTime | None = None
    mode: Literal["poke", "reschedule", "deferrable"] = "poke"
    poke_interval: timedelta = timedelta(seconds=60)
    timeout: timedelta = timedelta(days=7)
    soft_fail: bool = False


@dataclass(frozen=True, kw_only=True)
class TriggerRun:
    """A `TriggerDagRunOperator`. A `logical_date` of "now" is the argument left out."""

    dag_id: str
    logical_date: datetime | RunDate | Literal["now"] | None = "now"
    reset_dag_run: bool = False
    skip_when_already_exists: bool = False
    wait_for_completion: bool = False
    mode: Literal["poke", "deferrable"] = "poke"  # How it waits for completion.
    poke_interval: timedelta = timedelta(seconds=60)
    allowed_states: tuple[str, ...] = ("success",)
    failed_states: tuple[str, ...] = ("failed",)


@dataclass(frozen=True)
class LatestOnly:
    """A `LatestOnlyOperator`."""


@dataclass(frozen=True)
class Empty:
    """An `EmptyOperator`. Without outlets, the scheduler marks it done and no worker sees it."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """One task with every default filled in. Its dates are already narrowed to its DAG's."""

    task_id: str
    upstream: tuple[str, ...] = ()
    start_date: datetime | None = None
    end_date: datetime | None = None
    outlets: tuple[Asset, ...] = ()
    # None for any operator whose work has no bearing on scheduling.
    operator: Sensor | TriggerRun | LatestOnly | Empty | None = None

    trigger_rule: TriggerRule = "all_success"
    depends_on_past: bool = False
    wait_for_downstream: bool = False
    retries: int = 0
    retry_delay: timedelta = timedelta(minutes=5)
    retry_backoff: float = 0  # The factor by which each delay grows, or 0 if it does not.
    max_retry_delay: timedelta | None = None
    execution_timeout: timedelta | None = None

    pool: str = DEFAULT_POOL
    pool_slots: int = 1
    priority_weight: int = 1
    weight_rule: Literal["downstream", "upstream", "absolute"] = "downstream"
    max_active_tis_per_dag: int | None = None
    max_active_tis_per_dagrun: int | None = None

    line: int = field(default=0, compare=False)

    @property
    def other_dag_id(self) -> str | None:
        """The DAG that it triggers or waits for."""
        match self.operator:
            case TriggerRun(dag_id=dag_id) | Sensor(awaits=ExternalTask(dag_id=dag_id)):
                return dag_id
        return None

    def __deepcopy__(self, memo: object) -> "Task":
        return self

    @property
    def is_plain(self) -> bool:
        """Its operator neither waits for anything nor acts on other tasks or runs."""
        return self.operator is None or isinstance(self.operator, Empty)

    def covers(self, logical_date: datetime) -> bool:
        return (self.start_date or logical_date) <= logical_date <= (self.end_date or logical_date)
