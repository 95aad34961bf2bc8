"""A DAG as plain data, in the same form for ours and for real Airflow's."""

from datetime import UTC, datetime, time, timedelta
from itertools import combinations, islice


def text(at):
    """Dates at or beyond the ends of those that the simulator counts in are no bound at all."""
    if at is None or not 1900 < at.year < 9000:
        return None
    return datetime.fromtimestamp(at.timestamp(), UTC).isoformat()[:19].removesuffix(":00")


def least_sets(assets, is_met):
    """The smallest sets of URIs whose updates meet a condition."""
    found = []
    for size in range(1, len(assets) + 1):
        for some in combinations(assets, size):
            uris = {asset.uri for asset in some}
            if is_met(some) and not any(smaller <= uris for smaller in found):
                found.append(uris)
    return sorted(map(sorted, found))


def plain(value):
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime | time):
        return str(value)
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if hasattr(value, "plus"):
        return f"{value.name} + {value.plus.total_seconds():g}"
    return getattr(value, "value", value)


def settings_of(task):
    """The fields of a task, of its operator, and of what that waits for."""
    awaited = getattr(task.operator, "awaits", None)
    fields = {}
    for part in filter(None, (task, task.operator, awaited)):
        fields |= {name: plain(value) for name, value in vars(part).items()}
    for name in ("task_id", "upstream", "start_date", "end_date", "outlets", "line", "awaits"):
        fields.pop(name, None)
    return fields | {"operator": task.operator and type(task.operator).__name__}


def facts_of(dag):
    earliest, latest, catchup = dag.restriction
    counts = text(earliest) and dag.timetable.periodic
    runs = islice(dag.timetable.runs_between(earliest, latest), 2) if counts else ()
    condition = dag.condition
    return {
        "dag_id": dag.dag_id,
        "timetable": "PartitionedAssetTimetable" if dag.partitioning else dag.timetable.name,
        "zone": dag.timezone.name,
        "earliest": text(earliest),
        "latest": text(latest),
        "catchup": catchup,
        "max_active_runs": dag.max_active_runs,
        "paused": dag.is_paused_upon_creation,
        "first": [text(run.run_after) for run in runs],
        "needs": least_sets(condition.assets, condition.met_by) if condition else [],
        "outlets": sorted({asset.uri for asset in dag.outlets}),
        "dagrun_timeout": plain(dag.dagrun_timeout),
        "max_active_tasks": dag.max_active_tasks,
        "edges": {task.task_id: sorted(task.upstream) for task in dag.tasks},
        "settings": {task.task_id: settings_of(task) for task in dag.tasks},
        "unmodelled": [each.what for each in dag.unmodelled],
    }
