"""A real task's settings, in the form of `tests.dagfile.facts.settings_of`."""

from datetime import timedelta

import pendulum

from tests.dagfile.facts import plain

SAME_NAMES = """trigger_rule depends_on_past wait_for_downstream retries retry_delay max_retry_delay
    execution_timeout pool pool_slots priority_weight max_active_tis_per_dag
    max_active_tis_per_dagrun"""
ANY_DATE = pendulum.datetime(2025, 3, 5, 7)


def _copied(task, names):
    return {name: plain(getattr(task, name)) for name in names.split()}


def settings_of(task):
    kinds = {kind.__name__ for kind in type(task).__mro__}
    weight_rule = plain(task.weight_rule)
    if not isinstance(weight_rule, str):
        weight_rule = type(weight_rule).__name__.strip("_").partition("Priority")[0].lower()
    backoff = task.retry_exponential_backoff
    facts = _copied(task, SAME_NAMES) | {
        "weight_rule": weight_rule,
        "retry_backoff": 2 if backoff is True else backoff or 0,
        "operator": None,
    }
    if "EmptyOperator" in kinds:
        facts["operator"] = "Empty"
    if "LatestOnlyOperator" in kinds:
        facts["operator"] = "LatestOnly"
    if "TriggerDagRunOperator" in kinds:
        facts |= {"operator": "TriggerRun", "dag_id": task.trigger_dag_id}
        facts |= _copied(task, "reset_dag_run skip_when_already_exists wait_for_completion")
        facts |= _copied(task, "poke_interval allowed_states failed_states")
        defers = getattr(task, "deferrable", None) or getattr(task, "_defer", False)
        facts["mode"] = "deferrable" if defers else "poke"
    if "BaseSensorOperator" in kinds:
        facts |= {"operator": "Sensor"} | _copied(task, "mode poke_interval timeout soft_fail")
        if getattr(task, "deferrable", False) or type(task).__name__.endswith("Async"):
            facts["mode"] = "deferrable"
    if "ExternalTaskSensor" in kinds:
        facts |= _external(task)
    return facts


def _external(task):
    delta = task.execution_delta or timedelta()
    if task.execution_date_fn:
        delta = ANY_DATE - task.execution_date_fn(ANY_DATE)
    facts = _copied(task, "allowed_states skipped_states failed_states check_existence")
    if task.deferrable:
        facts["poke_interval"] = vars(task).get("poll_interval", task.poke_interval)
    return facts | {
        "dag_id": task.external_dag_id,
        "task_ids": plain(task.external_task_ids or []),
        "execution_delta": plain(delta),
    }
