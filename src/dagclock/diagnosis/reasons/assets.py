"""Reasons that lie in the assets that a DAG waits for."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from difflib import get_close_matches

from dagclock.diagnosis.reasons.reason import Cause, cause
from dagclock.model.instants import MOMENT
from dagclock.scheduler import DagRecord, Run, Simulation
from dagclock.scheduler.decisions import Decision


def asset_notes(
    simulation: Simulation, record: DagRecord, since: datetime, until: datetime
) -> Iterator[Cause]:
    """The latest update of each kind, from `since` to `until`, that made no run of its own."""
    notes = (note for note in record.notes if since <= note.at <= until)
    latest = {note.code: note for note in notes if note.asset}
    comes_back = simulation.release.queues_each_asset_update and record.dag.catchup
    for note in sorted(latest.values(), key=lambda note: note.at, reverse=True):
        case = "comes-back" if comes_back and note.code == "update-during-pause" else ""
        producer = note.producer and note.producer.dag_id
        facts = {"key": note.key, "missing": note.missing or None, "needs_others": not note.missing}
        yield cause(note.code, case, asset=note.asset, at=note.at, producer=producer, **facts)


def asset_causes(
    simulation: Simulation, runs: Sequence[Run], decision: Decision, at: datetime
) -> Iterator[Cause]:
    """Why the DAG's condition was not met at `at`."""
    record, condition = simulation.record(decision.dag.dag_id), decision.dag.condition
    missing = [a for a in (condition.assets if condition else ()) if a not in decision.updated]
    produced = {asset.uri: asset for s in simulation.dags.values() for asset in s.dag.outlets}
    awaited = record.dag.condition.assets if record.dag.condition else ()
    strays = [uri for uri, asset in produced.items() if asset not in awaited]
    for asset in missing:
        if asset not in produced.values():
            for other in get_close_matches(asset.uri, strays, 1, 0.8):
                yield cause("uri-differs", awaited=asset.uri, updated=other)
    answered = (run.created_at for run in runs if run.run_type == "asset_triggered")
    since = max((t + MOMENT for t in answered if t <= at), default=record.decisions[0].since)
    # Those of that very instant have been told already, as the main cause.
    yield from (c for c in asset_notes(simulation, record, since, at) if c.facts["at"] < at)
    if decision.updated:
        yield cause("and-incomplete", heard=decision.updated, missing=missing)
    else:
        yield cause("no-update", condition=condition)
