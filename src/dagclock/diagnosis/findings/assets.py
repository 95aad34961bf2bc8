"""An asset that a DAG waits for and no task updates."""

from collections.abc import Iterator

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Finding, finding


def not_produced(dag: DeployedDag) -> Iterator[Finding]:
    deployment = dag.deployment
    has_watchers = any("watchers" in unknown.what for unknown in dag.found.unknown_outlets)
    for asset in dag.awaited:
        if asset.uri in deployment.producers:
            continue
        close = deployment.produced_like(asset.uri)
        yield finding(
            "asset-not-produced",
            "warning" if deployment.is_folder and not has_watchers else "note",
            dag.line_of("schedule"),
            "folder" if deployment.is_folder else "files",
            uri=asset.uri,
            close=close,
            producer=close and (deployment.producers[close][0].dag_id or "?"),
            has_watchers=has_watchers,
            has_gaps=deployment.has_gaps and not has_watchers,
        )


CHECKS = (not_produced,)
