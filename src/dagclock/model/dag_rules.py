"""What each release accepts in a DAG file. It is found at `Release.dag_rules`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRIGGER_RULES = _words(
    """all_success all_failed all_done all_done_setup_success all_skipped one_success one_failed
    one_done none_failed none_failed_min_one_success none_skipped always"""
)
CONTEXT_OF_2 = _words(
    """conf execution_date next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash
    prev_execution_date prev_execution_date_success tomorrow_ds tomorrow_ds_nodash yesterday_ds
    yesterday_ds_nodash triggering_dataset_events dag_run.execution_date dag_run.external_trigger
    ti.execution_date task_instance.execution_date"""
)
CONTEXT_SINCE_3_0 = _words("triggering_asset_events task_reschedule_count dag_run.run_after")
CONTEXT_SINCE_3_3 = _words("partition_key partition_date task_state_store asset_state_store")


@dataclass(frozen=True)
class DagRules:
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
    # A plain schedule is stored beside its timetable, by code that takes fewer kinds of span.
    stores_plain_schedule: bool
    stores_weekdays: bool = True  # Of a relativedelta in a schedule.
    needs_task_owner: bool = True  # If not, the owner may be None or empty.
    # The dateutil that it is installed with tells a zone's name, and not just one offset.
    dateutil_names_zones: bool = False
    trigger_rules: frozenset[str] = TRIGGER_RULES
    # `retry_exponential_backoff` is the factor itself, and not a switch for a factor of two.
    backoff_is_a_factor: bool = False
    # Left without a `logical_date`, `TriggerDagRunOperator` takes the present. None is no date.
    triggers_without_date: bool = False
    # How often a deferred `ExternalTaskSensor` looks, if not at each `poke_interval`.
    deferred_poll_interval: timedelta | None = timedelta(seconds=2)
    has_execution_date: bool = True  # The old name of the logical date.
    # Safe mode passes over a file that lacks the word "airflow", or all of these.
    safe_mode_words: tuple[str, ...] = ("dag",)
    # What another release has in a task's context, and this one has not.
    missing_context: frozenset[str] = CONTEXT_SINCE_3_0 | CONTEXT_SINCE_3_3
    # An asset's URI that an installed provider objects to is an import error, and not a warning.
    providers_refuse_uris: bool = False
    # So many more arguments by position may be taken, but not for what they once were.
    misread_positions: int = 0
    # `DAG(...)` refuses a value with `ValueError`, and not with an exception of Airflow's own.
    raises_value_errors: bool = False
    refuses_negative_failures: bool = True  # As `max_consecutive_failed_dag_runs`.
    params_are_json: bool = False
    # The start_date in default_args may be text, even if the DAG has one of its own.
    parses_spare_start_date: bool = False
    asset_arguments: frozenset[str] = _words("uri extra")
    assets_are_ascii: bool = True  # If not, a name must be only on MySQL, and a URI only if used.
    uris_keep_user: bool = False  # If they have no password.
    # Presets that the DAG is refused for, because they are checked before they are spelt out.
    refused_presets: frozenset[str] = frozenset()
    # The parser plans runs with the file's own timetable, and the scheduler with the stored one.
    parser_uses_unstored_timetable: bool = True
    stores_sdk_events: bool = False  # The `EventsTimetable` of `airflow.sdk`.
    sets_hold_assets: bool = True
    has_old_task_arguments: bool = True  # Such as `task_concurrency`.
    checks_task_start_date: bool = False  # If not, one that is no datetime only gets a warning.
    waits_for_people: bool = False  # The standard provider's `hitl` operators can be imported.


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
    "owner_links": (dict,),
    "params": (dict,),
}

DAG_RULES_2_10 = DagRules(
    dag_arguments=SHARED_ARGUMENTS
    | _words(
        "schedule_interval timetable concurrency full_filepath default_view orientation fail_stop"
    ),
    positional_dag_arguments=len(POSITIONAL),
    argument_types=SHARED_TYPES
    | dict.fromkeys(COUNTS, (int,))
    | dict.fromkeys(("catchup", "render_template_as_native_obj"), (bool,))
    | {"default_args": (dict,), "tags": (list,), "concurrency": (int,)},
    may_be_empty=_words("default_args tags params concurrency owner_links"),
    default_schedule=timedelta(days=1),
    every_schedule_needs_start_date=True,
    dag_adopts_default_start_date=False,
    needs_pendulum_zone=False,
    lists_hold_conditions=False,
    bare_dag_decorator=False,
    has_run_immediately=False,
    assets_have_names=False,
    stores_plain_schedule=True,
    trigger_rules=TRIGGER_RULES | _words("dummy none_failed_or_skipped"),
)
DAG_RULES_3_0 = DagRules(
    dag_arguments=SHARED_ARGUMENTS | _words("fail_fast task_group disable_bundle_versioning"),
    positional_dag_arguments=1,
    argument_types=SHARED_TYPES
    | dict.fromkeys(COUNTS, (int,))
    | {"catchup": (bool, NONE), "default_args": (dict,), "dag_display_name": (str,)},
    may_be_empty=_words("params"),
    default_schedule=None,
    every_schedule_needs_start_date=False,
    dag_adopts_default_start_date=True,
    needs_pendulum_zone=True,
    lists_hold_conditions=True,
    bare_dag_decorator=True,
    has_run_immediately=True,
    assets_have_names=True,
    stores_plain_schedule=False,
    stores_weekdays=False,
    needs_task_owner=False,
    triggers_without_date=True,
    has_execution_date=False,
    safe_mode_words=("dag", "asset"),
    missing_context=CONTEXT_OF_2 | CONTEXT_SINCE_3_3,
    providers_refuse_uris=True,
    misread_positions=2,
    parser_uses_unstored_timetable=False,
    raises_value_errors=True,
    params_are_json=True,
    asset_arguments=_words("name uri group extra watchers"),
    sets_hold_assets=False,
    has_old_task_arguments=False,
    checks_task_start_date=True,
)
DAG_RULES_3_1 = replace(
    DAG_RULES_3_0,
    dag_arguments=DAG_RULES_3_0.dag_arguments | {"deadline"},
    may_be_empty=_words("params catchup").union(COUNTS),
    trigger_rules=TRIGGER_RULES | {"all_done_min_one_success"},
    misread_positions=0,
    refuses_negative_failures=False,
    parses_spare_start_date=True,
    assets_are_ascii=False,
    uris_keep_user=True,
    waits_for_people=True,
)
DAG_RULES_3_2 = replace(
    DAG_RULES_3_1,
    dag_arguments=DAG_RULES_3_1.dag_arguments | {"allowed_run_types"},
    may_be_empty=_words("params").union(COUNTS),
    backoff_is_a_factor=True,
    sets_hold_assets=True,
    stores_weekdays=True,
    refused_presets=_words("@quarterly"),
)
DAG_RULES_3_3 = replace(
    DAG_RULES_3_2,
    dag_arguments=DAG_RULES_3_2.dag_arguments | {"rerun_with_latest_version"},
    asset_arguments=DAG_RULES_3_2.asset_arguments | {"access_control"},
    refused_presets=frozenset(),
    dateutil_names_zones=True,
    missing_context=CONTEXT_OF_2,
    deferred_poll_interval=None,
)
DAG_RULES_3_4 = replace(DAG_RULES_3_3, stores_sdk_events=True)
