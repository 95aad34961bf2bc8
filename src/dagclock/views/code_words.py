"""Code that a remedy suggests."""

from collections.abc import Iterable
from datetime import timedelta

INSTEAD = {
    "conf": "airflow.configuration.conf",
    "execution_date": "logical_date",
    "next_execution_date": "data_interval_end",
    "next_ds": "data_interval_end | ds",
    "next_ds_nodash": "data_interval_end | ds_nodash",
    "prev_execution_date_success": "prev_data_interval_start_success",
    "tomorrow_ds": "macros.ds_add(ds, 1)",
    "tomorrow_ds_nodash": "macros.ds_add(ds, 1) | replace('-', '')",
    "yesterday_ds": "macros.ds_add(ds, -1)",
    "yesterday_ds_nodash": "macros.ds_add(ds, -1) | replace('-', '')",
    "triggering_asset_events": "triggering_dataset_events",
    "triggering_dataset_events": "triggering_asset_events",
    "dag_run.execution_date": "dag_run.logical_date",
    "dag_run.external_trigger": "dag_run.run_type",
    "dag_run.run_after": "data_interval_end",
    "task_instance.execution_date": "logical_date",
    "ti.execution_date": "logical_date",
}


def instead_of(names: Iterable[str]) -> str:
    """
    >>> instead_of(["next_ds", "prev_ds"])
    'For next_ds, use `data_interval_end | ds`. Work out prev_ds in the task itself.'
    """
    return " ".join(
        f"For {name}, use `{INSTEAD[name]}`."
        if name in INSTEAD
        else f"Work out {name} in the task itself."
        for name in names
    )


def as_code(span: timedelta) -> str:
    """
    >>> as_code(timedelta(minutes=-90)), as_code(timedelta())
    ('-timedelta(hours=1, minutes=30)', 'timedelta()')
    """
    whole = abs(span)
    minutes, seconds = divmod(whole.seconds, 60)
    parts = {
        "days": whole.days,
        "hours": minutes // 60,
        "minutes": minutes % 60,
        "seconds": seconds,
    }
    arguments = ", ".join(f"{unit}={amount}" for unit, amount in parts.items() if amount)
    return f"{'-' if span < timedelta() else ''}timedelta({arguments})"
