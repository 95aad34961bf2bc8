"""Assets that no task updates, that are only text, or that a provider refuses."""

from collections.abc import Iterator

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Finding, Severity, finding, on_each_release
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.simulation import has_keys
from dagclock.model.assets import Asset

# By scheme: the provider that checks such a URI, and what it wants after the "://".
URI_FORMS = {
    "postgres": ("postgres", "host/database/schema/table"),
    "postgresql": ("postgres", "host/database/schema/table"),
    "mysql": ("mysql", "host/database/table"),
    "mariadb": ("mysql", "host/database/table"),
    "trino": ("trino", "host/catalog/schema/table"),
    "snowflake": ("snowflake", "account/database/schema/table"),
    "redshift": ("amazon", "host/database/schema/table"),
    "bigquery": ("google", "project/dataset/table"),
}


def not_produced(dag: DeployedDag) -> Iterator[Finding]:
    for asset in dag.awaited:
        if asset.uri not in dag.deployment.producers:
            yield _without_producer(dag, asset)


def _without_producer(dag: DeployedDag, asset: Asset) -> Finding:
    deployment, names = dag.deployment, (asset.name, asset.uri)

    def about(severity: Severity, case: str, **facts: object) -> Finding:
        line = dag.line_of("schedule")
        return finding("asset-not-produced", severity, line, case, uri=asset.uri, **facts)

    if any(watched.name in (*names, None) for watched in dag.found.uses.watched_assets):
        return about("note", "watcher")
    for name in names:
        if writer := deployment.text_outlets.get(name):
            return about("warning", "text", producer=writer.dag_id or "?")
    if aliased := deployment.with_alias_outlets:
        return about("note", "alias", producer=aliased[0].dag_id or "?")
    close = deployment.produced_like(asset.uri)
    return about(
        # Where some outlets are unknown, only a near miss makes a mistake likely.
        "warning" if deployment.is_folder and (close or not deployment.has_gaps) else "note",
        "folder" if deployment.is_folder else "files",
        close=close,
        producer=close and (deployment.producers[close][0].dag_id or "?"),
        has_gaps=deployment.has_gaps,
    )


@on_each_release
def partitions_differ(dag: DeployedDag, forecast: Forecast) -> Iterator[Finding]:
    """An update with a partition key starts only a partitioned DAG, and the other way round."""
    wants_keys = bool(forecast.dag.partitioning)
    for asset in dag.awaited:
        producers = forecast.producers_of(asset.uri)
        # Whoever triggers a DAG that has no schedule may give its run a key, or not.
        are_scheduled = all(each.timetable.can_be_scheduled or each.condition for each in producers)
        if producers and are_scheduled and wants_keys not in map(has_keys, producers):
            case, line = "needs-key" if wants_keys else "has-key", dag.line_of("schedule")
            facts = {"uri": asset.uri, "producer": producers[0].dag_id}
            yield finding("partitions-differ", "warning", line, case, **facts)


def text_outlets(dag: DeployedDag) -> Iterator[Finding]:
    for outlet in dag.found.uses.text_outlets if dag.importing else ():
        # One that no DAG waits for may be there for lineage alone.
        is_awaited = outlet.name in dag.deployment.awaited_names
        severity: Severity = "warning" if is_awaited else "note"
        yield finding("outlet-not-asset", severity, outlet.line, text=outlet.name or "...")


def refused_uris(dag: DeployedDag) -> Iterator[Finding]:
    strict = [r.name for r in dag.question.releases if r.dag_rules.providers_refuse_uris]
    if not (strict and dag.importing):
        return
    lines = dict.fromkeys(dag.found.outlets, dag.line)
    if own := dag.on(dag.importing[-1]).dag:
        lines |= {asset: task.line for task in own.tasks for asset in task.outlets}
    lines |= dict.fromkeys(dag.awaited, dag.line_of("schedule"))
    for asset, line in lines.items():
        scheme, _, rest = asset.uri.partition("://")
        provider, form = URI_FORMS.get(scheme, (None, rest))
        if provider and (rest.startswith("/") or rest.split("?")[0].count("/") != form.count("/")):
            facts = {"uri": asset.uri, "provider": provider, "form": f"{scheme}://{form}"}
            yield finding("asset-uri-refused", "warning", line, releases=strict, **facts)


CHECKS = (not_produced, partitions_differ, text_outlets, refused_uris)
