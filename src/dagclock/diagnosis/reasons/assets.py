"""Reasons that lie in the assets that a DAG waits for."""

from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches

from dagclock.diagnosis.reasons.reason import Cause
from dagclock.model.instants import MOMENT, spell
from dagclock.scheduler import DagRecord, Simulation
from dagclock.scheduler.decisions import Decision

SENTENCES = {
    "producer-failed": "A run of {producer} failed at {at}, so {asset} was not updated.",
    "update-during-pause": "{asset} was updated at {at}, while the DAG was paused; that is lost.",
    "update-merged": "The update of {asset} at {at} merged with an earlier one that was waiting.",
}


def asset_notes(record: DagRecord, since: datetime, until: datetime) -> Iterator[Cause]:
    """The latest update of each kind, from `since` to `until`, that made no run of its own."""
    latest = {n.code: n for n in record.notes if n.code in SENTENCES and since <= n.at <= until}
    for note in sorted(latest.values(), key=lambda note: note.at, reverse=True):
        producer = note.producer and note.producer.dag_id
        words = {"asset": note.asset, "at": spell(note.at), "producer": producer}
        yield Cause(note.code, SENTENCES[note.code].format(**words))


def asset_causes(
    simulation: Simulation, record: DagRecord, decision: Decision, at: datetime
) -> Iterator[Cause]:
    """Why the DAG's condition was not met at `at`."""
    condition = decision.dag.condition
    missing = [a for a in (condition.assets if condition else ()) if a not in decision.updated]
    produced = {asset.uri: asset for s in simulation.dags.values() for asset in s.dag.outlets}
    awaited = record.dag.condition.assets if record.dag.condition else ()
    strays = [uri for uri, asset in produced.items() if asset not in awaited]
    for asset in missing:
        if asset not in produced.values() and (
            close := get_close_matches(asset.uri, strays, 1, 0.8)
        ):
            yield Cause(
                "uri-differs",
                f"No task updates {asset.uri}. One updates {close[0]}, which is another asset.",
            )
    answered = (r.created_at for r in record.runs if r.run_type == "asset_triggered")
    since = max((t + MOMENT for t in answered if t <= at), default=record.decisions[0].since)
    yield from asset_notes(record, since, at - MOMENT)
    names = ", ".join(map(str, missing))
    if decision.updated:
        heard = ", ".join(map(str, decision.updated))
        yield Cause(
            "and-incomplete", f"The DAG had an update of {heard}, and was waiting for {names}."
        )
    else:
        yield Cause("no-update", f"The DAG was waiting for an update of {condition}.")
