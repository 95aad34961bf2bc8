"""Forecasts for DAGs that update each other's assets, in time that is in step with their number."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from dagclock.dagfile import ParsedDag
from dagclock.diagnosis.forecast import Forecast, forecast, forecast_together
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.simulation import installed
from dagclock.errors import DagclockError, Unknowable
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag, with_producers
from dagclock.model.plurals import counted
from dagclock.model.release import Release

T = TypeVar("T")
# A DAG with more producers than this is forecast along with all that are linked to it.
FEW_PRODUCERS = 20


def awaited_uris(dag: Dag) -> list[str]:
    return [asset.uri for asset in dag.condition.assets] if dag.condition else []


def reaching(dag: Dag, by_uri: Mapping[str, T]) -> T | None:
    """What is said of the first of the DAG's awaited assets of which anything is."""
    return next((by_uri[uri] for uri in awaited_uris(dag) if uri in by_uri), None)


class AssetGraph:
    """The DAGs of a deployment on one release, each with the assets that it is seen to update."""

    def __init__(
        self,
        dags: Iterable[tuple[ParsedDag, Iterable[Asset]]],
        release: Release,
        question: Question,
    ) -> None:
        self._release, self._question = release, question
        self._producers: dict[str, list[Dag]] = {}
        self._consumers: dict[str, list[Dag]] = {}
        self._shared: dict[int, Forecast | None] = {}  # By the id() of the DAG.
        unknown: dict[str, str] = {}
        for parsed, outlets in dags:
            uris = [asset.uri for asset in outlets]
            if dag := parsed.dag:
                for uri in uris:
                    self._producers.setdefault(uri, []).append(dag)
                for uri in awaited_uris(dag):
                    self._consumers.setdefault(uri, []).append(dag)
            elif not parsed.rejection:
                unknown |= {
                    uri: f"when {uri} is updated, since its producer's runs are unknown"
                    for uri in uris
                }
        # By URI, why it cannot be told when an asset is updated.
        self._unknown = self.spread(unknown)
        self._unknown_when_new = self.spread(self._backlogs()) | self._unknown

    def producers_of(self, uri: str) -> list[Dag]:
        return self._producers.get(uri, [])

    def consumers_of(self, dag: Dag) -> list[Dag]:
        return [each for asset in dag.outlets for each in self._consumers.get(asset.uri, ())]

    def spread(self, by_uri: Mapping[str, T]) -> dict[str, T]:
        """What is said of some assets, said also of each asset whose updates follow from theirs."""
        reached, waiting = dict(by_uri), list(by_uri)
        for uri in waiting:
            for consumer in self._consumers.get(uri, ()):
                fresh = [each.uri for each in consumer.outlets if each.uri not in reached]
                reached |= dict.fromkeys(fresh, reached[uri])
                waiting += fresh
        return reached

    def unknown_producer(self, dag: Dag) -> str | None:
        """What cannot be told about the updates that reach the DAG, even once all is running."""
        return reaching(dag, self._unknown)

    def forecast(self, dag: Dag) -> Forecast:
        """May raise `Unknowable` or `TimetableError`."""
        if obstacle := self._obstacle(dag):
            raise Unknowable(obstacle)
        if id(dag) not in self._shared and self._has_many_producers(dag):
            self._forecast_all_linked_to(dag)
        shared = self._shared.get(id(dag))
        return shared or forecast(dag, self.producers_of, self._release, self._question)

    def _has_many_producers(self, dag: Dag) -> bool:
        return len(with_producers(dag, self.producers_of)) > FEW_PRODUCERS

    def _obstacle(self, dag: Dag) -> str | None:
        return reaching(dag, self._unknown_when_new)

    def _backlogs(self) -> dict[str, str]:
        found = {}
        for uri in self._consumers:
            for producer in self.producers_of(uri):
                if not (producer.catchup and producer.timetable.can_be_scheduled):
                    continue
                alone = installed([producer], self._release, self._question.now)
                if (behind := alone.backlog(producer.dag_id).runs) > 1:
                    found[uri] = (
                        f"how many runs follow from the backlog of {producer.dag_id} "
                        f"({counted(behind, 'run')}), which depends on how long those take"
                    )
        return found

    def _forecast_all_linked_to(self, first: Dag) -> None:
        linked, waiting = {first.dag_id: first}, [first]
        for dag in waiting:
            producers = (each for uri in awaited_uris(dag) for each in self.producers_of(uri))
            for other in (*producers, *self.consumers_of(dag)):
                if other.dag_id not in linked and not self._obstacle(other):
                    linked[other.dag_id] = other
                    waiting.append(other)
        self._shared |= dict.fromkeys(map(id, waiting))
        # Whatever goes wrong here may not bear on them all, so each is then forecast on its own.
        with suppress(DagclockError):
            together = forecast_together(waiting, self.producers_of, self._release, self._question)
            self._shared |= {id(each.dag): each for each in together}
