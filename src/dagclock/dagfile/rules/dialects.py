"""What Airflow 2 and 3 each accept in a DAG file. No other part of the reader knows a version."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache


def _words(text: str, prefix: str = "") -> frozenset[str]:
    return frozenset(prefix + word for word in text.split())


@dataclass(frozen=True)
class Dialect:
    # Modules and names under `airflow` that cannot be imported.
    missing: frozenset[str]
    # Packages that hold these modules and nothing else.
    only: Mapping[str, frozenset[str]]
    dag_arguments: frozenset[str]
    positional_dag_arguments: int
    # Arguments that must have one of these types.
    argument_types: Mapping[str, tuple[type, ...]]
    # Arguments that may also be anything false, whatever its type.
    may_be_empty: frozenset[str]
    default_schedule: timedelta | None
    every_schedule_needs_start_date: bool
    dag_adopts_default_start_date: bool
    # A cron has no default zone to fall back on if a pendulum start_date names none.
    needs_pendulum_zone: bool
    # A list of assets may hold an expression with `&` or `|`.
    lists_hold_conditions: bool
    bare_dag_decorator: bool
    has_run_immediately: bool
    assets_have_names: bool
    # The schedule may be of a subclass of timedelta, as a pendulum duration is.
    stores_durations: bool


POSITIONAL = (
    *("dag_id", "description", "schedule", "schedule_interval", "timetable"),
    *("start_date", "end_date"),
)
SHARED_ARGUMENTS = _words(
    """dag_id description schedule start_date end_date template_searchpath template_undefined
    user_defined_macros user_defined_filters default_args max_active_tasks max_active_runs
    max_consecutive_failed_dag_runs dagrun_timeout sla_miss_callback catchup on_success_callback
    on_failure_callback doc_md params access_control is_paused_upon_creation
    jinja_environment_kwargs render_template_as_native_obj tags owner_links auto_register
    dag_display_name"""
)
NONE = type(None)
COUNTS = ("max_active_runs", "max_active_tasks", "max_consecutive_failed_dag_runs")
SHARED_TYPES: dict[str, tuple[type, ...]] = {
    "description": (str, NONE),
    "doc_md": (str, NONE),
    "dagrun_timeout": (timedelta, NONE),
    "is_paused_upon_creation": (bool, NONE),
}

DIALECTS = {
    2: Dialect(
        missing=_words(
            """sdk Asset assets models.asset timetables.assets
            timetables.simple.AssetTriggeredTimetable timetables.trigger.CronPartitionTimetable
            timetables.trigger.MultipleCronTriggerTimetable""",
            "airflow.",
        ),
        only={},
        dag_arguments=SHARED_ARGUMENTS
        | _words(
            "schedule_interval timetable concurrency full_filepath default_view orientation "
            "fail_stop"
        ),
        positional_dag_arguments=len(POSITIONAL),
        argument_types=SHARED_TYPES
        | dict.fromkeys(COUNTS, (int,))
        | {"catchup": (bool,), "default_args": (dict,), "tags": (list,)},
        may_be_empty=_words("default_args tags"),
        default_schedule=timedelta(days=1),
        every_schedule_needs_start_date=True,
        dag_adopts_default_start_date=False,
        needs_pendulum_zone=False,
        lists_hold_conditions=False,
        bare_dag_decorator=False,
        has_run_immediately=False,
        assets_have_names=False,
        stores_durations=False,
    ),
    3: Dialect(
        missing=_words(
            """contrib datasets kubernetes www templates sdk.Dataset models.dataset models.slamiss
            models.taskfail timetables.datasets timetables.simple.DatasetTriggeredTimetable
            operators.python.task hooks.dbapi hooks.dbapi_hook hooks.S3_hook hooks.http_hook
            hooks.mysql_hook hooks.postgres_hook utils.dates.days_ago utils.dates.date_range
            utils.decorators.apply_defaults utils.helpers.chain utils.helpers.cross_downstream
            utils.dag_parsing_context utils.timezone.make_aware sdk.timezone.make_aware
            utils.weekday""",
            "airflow.",
        ),
        only={
            "airflow.operators": _words(
                """bash branch datetime email empty generic_transfer latest_only python smooth
                trigger_dagrun weekday"""
            ),
            "airflow.sensors": _words(
                "base bash date_time external_task filesystem python time_delta time_sensor weekday"
            ),
        },
        dag_arguments=SHARED_ARGUMENTS
        | _words(
            """deadline fail_fast allowed_run_types task_group disable_bundle_versioning
            rerun_with_latest_version"""
        ),
        positional_dag_arguments=1,
        argument_types=SHARED_TYPES
        | dict.fromkeys(COUNTS, (int, NONE))
        | {"catchup": (bool, NONE), "default_args": (dict,)},
        may_be_empty=frozenset(),
        default_schedule=None,
        every_schedule_needs_start_date=False,
        dag_adopts_default_start_date=True,
        needs_pendulum_zone=True,
        lists_hold_conditions=True,
        bare_dag_decorator=True,
        has_run_immediately=True,
        assets_have_names=True,
        stores_durations=True,
    ),
}

# Where each thing that the reader knows can be imported from, in one version or the other.
HOMES = {
    "DAG": "airflow airflow.models airflow.models.dag airflow.sdk",
    "dag": "airflow.decorators airflow.models.dag airflow.sdk",
    "task": "airflow.decorators airflow.operators.python airflow.sdk",
    "setup": "airflow.decorators airflow.sdk",
    "teardown": "airflow.decorators airflow.sdk",
    "task_group": "airflow.decorators airflow.sdk",
    "TaskGroup": "airflow.utils.task_group airflow.sdk",
    "asset": "airflow.sdk",
    "Asset": "airflow airflow.sdk",
    "AssetAlias": "airflow.sdk",
    "AssetAll": "airflow.sdk",
    "AssetAny": "airflow.sdk",
    "Dataset": "airflow airflow.datasets airflow.models.dataset",
    "DatasetAlias": "airflow.datasets",
    "DatasetAll": "airflow.datasets",
    "DatasetAny": "airflow.datasets",
    "AssetOrTimeSchedule": "airflow.timetables.assets airflow.sdk",
    "DatasetOrTimeSchedule": "airflow.timetables.datasets",
    "CronDataIntervalTimetable": "airflow.timetables.interval airflow.sdk",
    "DeltaDataIntervalTimetable": "airflow.timetables.interval airflow.sdk",
    "CronTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "DeltaTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "MultipleCronTriggerTimetable": "airflow.timetables.trigger airflow.sdk",
    "EventsTimetable": "airflow.timetables.events airflow.sdk",
    "ContinuousTimetable": "airflow.timetables.simple",
    "NullTimetable": "airflow.timetables.simple",
    "OnceTimetable": "airflow.timetables.simple",
    "days_ago": "airflow.utils.dates",
    "timezone": "airflow.utils airflow.sdk",
}
# Packages that pass those names on. The reader does not know their layout.
PASSING_ON = ("airflow.sdk.definitions.", "airflow.providers.common.compat.")
# Modules that are known to hold none of those names but their own.
CLOSED = _words(
    """airflow airflow.sdk airflow.timetables airflow.timetables.trigger airflow.timetables.events
    airflow.timetables.interval"""
)


def airflow_key(name: str) -> str | None:
    """The reader's name for something under `airflow`, whichever module it was imported from.

    >>> airflow_key("airflow.models.dag.DAG"), airflow_key("airflow.sdk.Asset.ref")
    ('airflow.DAG', 'airflow.Asset.ref')
    """
    parts = name.split(".")
    for index in range(len(parts) - 1, 0, -1):
        module, homes = ".".join(parts[:index]), HOMES.get(parts[index], "").split()
        if homes and (module in homes or f"{module}.".startswith(PASSING_ON)):
            return ".".join(["airflow", *parts[index:]])
    return None


@lru_cache(maxsize=4096)
def versions_without(name: str) -> tuple[int, ...]:
    """The major versions on which the dotted `name` cannot be imported."""
    parts = name.split(".")
    steps = [(".".join(parts[:index]), parts[index]) for index in range(1, len(parts))]
    misplaced = any(
        module in CLOSED and part[:1].isupper() and module not in HOMES.get(part, module).split()
        for module, part in steps
    )
    return tuple(
        major
        for major, dialect in DIALECTS.items()
        if misplaced
        or any(
            f"{module}.{part}" in dialect.missing or part not in dialect.only.get(module, (part,))
            for module, part in steps
        )
    )
