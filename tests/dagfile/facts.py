"""A DAG as plain data, in the same form for ours and for real Airflow's."""

from datetime import UTC, datetime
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


def facts_of(dag):
    earliest, latest, catchup = dag.restriction
    counts = text(earliest) and dag.timetable.periodic
    runs = islice(dag.timetable.runs_between(earliest, latest), 2) if counts else ()
    condition = dag.condition
    return {
        "dag_id": dag.dag_id,
        "timetable": dag.timetable.name,
        "zone": dag.timezone.name,
        "earliest": text(earliest),
        "latest": text(latest),
        "catchup": catchup,
        "max_active_runs": dag.max_active_runs,
        "paused": dag.is_paused_upon_creation,
        "first": [text(run.run_after) for run in runs],
        "needs": least_sets(condition.assets, condition.met_by) if condition else [],
        "outlets": sorted({asset.uri for asset in dag.outlets}),
    }
