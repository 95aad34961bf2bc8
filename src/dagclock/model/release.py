"""The releases of Airflow, each as a list of changes from the one before.

Other code asks a `Release` for a rule by its name, and never compares release numbers.
"""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from dagclock.errors import DagclockError
from dagclock.model.dag_rules import (
    DAG_RULES_2_10,
    DAG_RULES_3_0,
    DAG_RULES_3_1,
    DAG_RULES_3_2,
    DAG_RULES_3_3,
    DAG_RULES_3_4,
    DagRules,
)
from dagclock.model.importable import Importable, importable_on
from dagclock.model.instants import zone


@dataclass(frozen=True)
class Settings:
    """The Airflow settings that bear on scheduling, under their own names."""

    catchup_by_default: bool = True
    create_cron_data_intervals: bool = True
    create_delta_data_intervals: bool = True  # Airflow accepts it and never reads it.
    dags_are_paused_at_creation: bool = True
    max_active_runs_per_dag: int = 16
    default_timezone: str = "UTC"
    max_active_tasks_per_dag: int = 16
    default_task_retries: int = 0
    default_task_retry_delay: int = 300  # In seconds, like the two timeouts.
    default_task_execution_timeout: int = 0  # None at all.
    default_task_weight_rule: str = "downstream"
    default_timeout: int = 7 * 24 * 3600  # Of sensors.
    default_deferrable: bool = False
    batch_asset_events: bool = False  # Read only by a release that `queues_each_asset_update`.
    # These two decide only which files of a folder are read.
    dag_ignore_file_syntax: str = "regexp"
    dag_discovery_safe_mode: bool = True


# Airflow ignores a setting that stands in another section.
SECTIONS = dict.fromkeys(vars(Settings()), "core") | {
    "batch_asset_events": "scheduler",
    "catchup_by_default": "scheduler",
    "create_cron_data_intervals": "scheduler",
    "create_delta_data_intervals": "scheduler",
    "default_deferrable": "operators",
    "default_timeout": "sensors",
}
SETTING_VARIABLES = {
    f"AIRFLOW__{section}__{name}".upper(): name for name, section in SECTIONS.items()
}
BOOLEANS = dict.fromkeys(("t", "true", "1"), True) | dict.fromkeys(("f", "false", "0"), False)


@dataclass(frozen=True)
class Release:
    """One release of Airflow, as the rules that set it apart. The defaults are those of 2.10."""

    version: str  # The patch that the replay runs, such as "3.1.8".
    settings: Settings = Settings()
    dag_rules: DagRules = field(default=DAG_RULES_2_10, compare=False, repr=False)

    # Timetables
    # A plain timedelta gets an interval timetable, whatever the settings say.
    timedelta_always_has_intervals: bool = True
    # With catchup off, a relativedelta of months is rounded to a grid of 30 days from 1970.
    months_round_as_30_days: bool = True
    # After a run that covers no time, an interval timetable does not offer that date again.
    steps_past_empty_interval: bool = False
    # Nor does it ever offer a date at or before the latest run's.
    interval_must_advance: bool = False
    # Without a start_date, these start from the present instead of never.
    trigger_starts_without_start_date: bool = False
    once_starts_without_start_date: bool = False
    continuous_starts_without_start_date: bool = False
    # After a run that ends in the future, @continuous goes back to start_date.
    continuous_never_runs_backwards: bool = False
    # A cron for every hour moves by the distance on the clock face, even across a clock change.
    hourly_cron_steps_by_clock_face: bool = True
    # Just after a clock change, the "previous" tick of any other cron can be one still to come.
    previous_tick_can_lie_ahead: bool = True

    # Runs
    # Queued runs start in the order of this date, and none before it.
    dated_by: Literal["logical_date", "run_after"] = "logical_date"
    # A run triggered without a logical date is given the present.
    every_run_has_logical_date: bool = True
    # A manual run with a logical date is due at the end of its interval, not when it is triggered.
    manual_run_due_when_interval_ends: bool = False
    # The id of a manual run without a logical date ends in random letters.
    undated_manual_id_ends_at_random: bool = False
    # A scheduled run is named for its logical date, not for when it was due.
    scheduled_id_has_logical_date: bool = True
    # Where another run has the next logical date, the schedule goes on from that run's interval.
    resumes_from_run_in_the_way: bool = False
    # "In a row" means by logical date, not by when the runs were due.
    failures_counted_by_logical_date: bool = True

    # A DAG that leaves max_active_runs to the setting has its queued runs started up to 16 at a
    # time, once it is below the setting.
    starts_runs_past_the_setting: bool = False

    # Backfills
    # A backfill is a request to the scheduler, not a command that runs the tasks itself.
    scheduler_runs_backfills: bool = False
    # It is refused for @once, @continuous and assets too, not only for `schedule=None`.
    backfill_needs_repeats: bool = False
    # Of a range that holds no ended interval. One that "fails" bars the next for two minutes.
    empty_backfill: Literal["accepted", "fails", "refused"] = "accepted"

    # Assets
    # How the id of an asset-triggered run begins.
    asset_run_prefix: str = "dataset_triggered"
    # Such a run has a logical date, and an interval that spans those of its producers.
    asset_runs_have_dates: bool = True
    # The first one also takes updates from before the DAG listened. With catchup it always does.
    first_asset_run_takes_older_updates: bool = True
    # Each update is a queued event, and makes its own run unless the DAG batches them.
    queues_each_asset_update: bool = False

    # Partitions and draining
    has_partitions: bool = False
    partition_keys_are_local: bool = False  # A cron's keys are on its own clocks, not in UTC.
    # A backfill's range picks partitions by their dates, not by when their runs were due.
    backfill_range_is_of_partitions: bool = False
    checks_triggered_key: bool = False  # A trigger is refused if its key does not fit the DAG.
    can_drain: bool = False

    # Tasks
    max_active_tasks_is_per_run: bool = False  # Or else one limit serves all runs of the DAG.
    # Of a run's scheduled tasks, only the first max_active_tasks are tried for a slot.
    stuck_tasks_hold_up_their_run: bool = False
    # With depends_on_past, a task that no earlier run has is not held up by the run before.
    new_task_ignores_the_past: bool = True
    # dagrun_timeout also marks as skipped the tasks that have no state yet.
    run_timeout_skips_unscheduled_tasks: bool = False
    # The sensors, LatestOnlyOperator and TriggerDagRunOperator are the standard provider's.
    operators_come_from_provider: bool = False
    # In reschedule mode, a sensor's timeout counts from its first try, not from the present one.
    sensor_timeout_spans_retries: bool = True
    deferred_external_sensor_times_out: bool = False
    # Any other sensor that times out is not retried, and is skipped if it has soft_fail.
    deferred_timeout: Literal["is retried", "ignores soft_fail", "is as any other"] = "is retried"
    # A LatestOnlyOperator skips even a task after it that did not wait, and is running or done.
    latest_only_skips_started_tasks: bool = True
    deferred_task_counts_as_active: bool = False  # Towards max_active_tis_per_dag.
    # That is, while a task is deferred, or waits for a run that it has triggered.
    execution_timeout_covers_waiting: bool = True
    retries_when_triggered_run_fails: bool = True
    # What becomes of a task that is cleared while it runs.
    cleared_running_task: Literal["awaits its retry", "sticks", "restarts"] = "awaits its retry"
    marking_again_is_refused: bool = False  # As what the task already is.
    marking_brings_a_run_up_to_date: bool = True  # With the tasks added since it ended.
    retry_has_its_own_record: bool = False  # So marking it does not find the failed try's end.
    # Tried again, a TriggerDagRunOperator takes up the run that it made, and makes no other.
    trigger_operator_remembers_its_run: bool = False
    triggered_run_type: Literal["manual", "operator_triggered"] = "manual"

    def __hash__(self) -> int:
        return hash(self.version)  # It is in the key of many a cache, and has many fields.

    @cached_property
    def name(self) -> str:
        """The minor, such as "3.1", by which a release is known."""
        return self.version.rpartition(".")[0]

    @cached_property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def importable(self) -> Importable:
        return importable_on(self.name)

    def configured(self, config: dict[str, Any]) -> "Release":
        """This release with some settings changed. Raises on an unknown name or a wrong type."""
        if not config:
            return self
        defaults = vars(self.settings)
        for name, value in config.items():
            if name not in defaults:
                raise DagclockError(f"unknown setting {name!r}; known: {', '.join(defaults)}")
            if type(value) is not type(defaults[name]):
                raise DagclockError(f"{name} must be like {defaults[name]!r}, not {value!r}")
        settings = replace(self.settings, **config)
        zone(settings.default_timezone)
        return replace(self, settings=settings)

    def __str__(self) -> str:
        return f"Airflow {self.name}"


AIRFLOW_2_10 = Release("2.10.5")
AIRFLOW_2_11 = replace(AIRFLOW_2_10, version="2.11.2")
AIRFLOW_3_0 = replace(
    AIRFLOW_2_11,
    version="3.0.6",
    max_active_tasks_is_per_run=True,
    cleared_running_task="sticks",
    execution_timeout_covers_waiting=False,
    retries_when_triggered_run_fails=False,
    deferred_timeout="ignores soft_fail",
    marking_again_is_refused=True,
    marking_brings_a_run_up_to_date=False,
    new_task_ignores_the_past=False,
    operators_come_from_provider=True,
    sensor_timeout_spans_retries=False,
    dag_rules=DAG_RULES_3_0,
    settings=Settings(
        catchup_by_default=False,
        create_cron_data_intervals=False,
        create_delta_data_intervals=False,
        dag_ignore_file_syntax="glob",
    ),
    timedelta_always_has_intervals=False,
    trigger_starts_without_start_date=True,
    continuous_never_runs_backwards=True,
    dated_by="run_after",
    every_run_has_logical_date=False,
    manual_run_due_when_interval_ends=True,
    starts_runs_past_the_setting=True,
    undated_manual_id_ends_at_random=True,
    scheduler_runs_backfills=True,
    asset_run_prefix="asset_triggered",
    asset_runs_have_dates=False,
)
AIRFLOW_3_1 = replace(
    AIRFLOW_3_0,
    version="3.1.8",
    cleared_running_task="restarts",
    deferred_timeout="is as any other",
    dag_rules=DAG_RULES_3_1,
    once_starts_without_start_date=True,
    manual_run_due_when_interval_ends=False,
    starts_runs_past_the_setting=False,
    undated_manual_id_ends_at_random=False,
)
AIRFLOW_3_2 = replace(
    AIRFLOW_3_1,
    version="3.2.2",
    has_partitions=True,
    run_timeout_skips_unscheduled_tasks=True,
    deferred_external_sensor_times_out=True,
    deferred_task_counts_as_active=True,
    stuck_tasks_hold_up_their_run=True,
    latest_only_skips_started_tasks=False,
    dag_rules=DAG_RULES_3_2,
    steps_past_empty_interval=True,
    continuous_starts_without_start_date=True,
    scheduled_id_has_logical_date=False,
    resumes_from_run_in_the_way=True,
    failures_counted_by_logical_date=False,
    empty_backfill="fails",
)
AIRFLOW_3_3 = replace(
    AIRFLOW_3_2,
    version="3.3.2",
    partition_keys_are_local=True,
    backfill_range_is_of_partitions=True,
    checks_triggered_key=True,
    triggered_run_type="operator_triggered",
    retries_when_triggered_run_fails=True,
    dag_rules=DAG_RULES_3_3,
    months_round_as_30_days=False,
    interval_must_advance=True,
    backfill_needs_repeats=True,
    empty_backfill="refused",
    first_asset_run_takes_older_updates=False,
)
AIRFLOW_3_4 = replace(
    AIRFLOW_3_3,
    version="3.4.1",
    dag_rules=DAG_RULES_3_4,
    can_drain=True,
    trigger_operator_remembers_its_run=True,
    retry_has_its_own_record=True,
    hourly_cron_steps_by_clock_face=False,
    previous_tick_can_lie_ahead=False,
    queues_each_asset_update=True,
)

# By name, oldest first.
RELEASES = {
    release.name: release
    for release in (
        AIRFLOW_2_10,
        AIRFLOW_2_11,
        AIRFLOW_3_0,
        AIRFLOW_3_1,
        AIRFLOW_3_2,
        AIRFLOW_3_3,
        AIRFLOW_3_4,
    )
}
# What `2` and `3` mean in Python and on the command line.
NEWEST = {2: AIRFLOW_2_11, 3: AIRFLOW_3_4}
# What they mean for ever in scenario files and explorer links.
STORED = {2: AIRFLOW_2_11, 3: AIRFLOW_3_3}


def release_named(asked: object, lines: dict[int, Release] = NEWEST) -> Release:
    """The release for a line (`3`), a minor (`"3.1"`) or any of its patches (`"3.1.3"`).

    >>> release_named("3.1.3").version
    '3.1.8'
    """
    text = str(asked).strip() if type(asked) is int or isinstance(asked, str) else ""
    by_name = RELEASES | {str(major): release for major, release in lines.items()}
    patch = re.fullmatch(r"(\d+\.\d+)\.\d+", text)
    if release := by_name.get(patch[1] if patch else text):
        return release
    names = ", ".join(f'"{name}"' for name in RELEASES)
    choices = f"{names}, or " + " or ".join(f"{n} (for {r.name})" for n, r in lines.items())
    if isinstance(asked, float):
        raise DagclockError(
            f"write the release as text, since the numbers 2.1 and 2.10 are the same: {choices}"
        )
    raise DagclockError(f"there is no Airflow release {asked!r:.40}; choose {choices}")
