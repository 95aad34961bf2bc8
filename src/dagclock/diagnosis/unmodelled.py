"""What DAGs say that the simulator does not play, and which other DAGs that could reach."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from dagclock.diagnosis.asset_graph import AssetGraph, awaited_uris
from dagclock.model.dag import Dag
from dagclock.model.release import Release

if TYPE_CHECKING:
    from dagclock.diagnosis.deployed_dag import DeployedDag

MOST_NAMED = 10


class NotSimulated(NamedTuple):
    """`what` is a noun phrase, such as "a branch"."""

    file: str | None
    line: int
    what: str


class UnmodelledUpdates:
    """On one release, all that could change which assets are updated, and when."""

    def __init__(self, dags: Iterable["DeployedDag"], graph: AssetGraph, release: Release) -> None:
        by_uri: dict[str, list[NotSimulated]] = {}
        self._to_any_asset = []
        for deployed in dags:
            dag = deployed.on(release).dag
            for each in dag.unmodelled if dag else ():
                placed = NotSimulated(deployed.file, each.line, each.what)
                if each.reach == "assets":
                    self._to_any_asset.append(placed)
                for asset in deployed.found.outlets:
                    by_uri.setdefault(asset.uri, []).append(placed)
        self._by_uri = graph.spread(by_uri)

    def reaching(self, dag: Dag) -> list[NotSimulated]:
        """The first few that could change the updates that the DAG waits for."""
        feeding = (each for uri in awaited_uris(dag) for each in self._by_uri.get(uri, ()))
        return list(islice(chain(feeding, self._to_any_asset), MOST_NAMED))
