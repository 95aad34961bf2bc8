"""An asset that a DAG waits for and no task updates."""

from collections.abc import Iterator

from dagclock.diagnosis.findings.finding import Finding
from dagclock.diagnosis.subject import Subject


def not_produced(subject: Subject) -> Iterator[Finding]:
    neighbours = subject.neighbours
    has_watchers = any("watchers" in unknown.what for unknown in subject.found.unknown_outlets)
    for asset in subject.awaited:
        if asset.uri in neighbours.producers:
            continue
        where = "in the folder" if neighbours.is_folder else "in what was read"
        message = (
            f"No task {where} has {asset.uri} among its outlets. Unless something else updates "
            "it, it starts no run."
        )
        if close := neighbours.produced_like(asset.uri):
            producer = neighbours.producers[close][0].found.dag_id or "One DAG"
            message += f" {producer} updates {close}, which is another asset."
        if has_watchers:
            message += " If it is an asset with watchers, all is well."
        elif neighbours.has_gaps:
            message += " Not every task's outlets could be read."
        remedy = "Add it to the producing task's outlets, spelt exactly the same."
        yield Finding(
            "asset-not-produced",
            "warning" if neighbours.is_folder and not has_watchers else "note",
            subject.line_of("schedule"),
            message,
            remedy if neighbours.is_folder else f"Explain the whole folder to check. {remedy}",
        )


CHECKS = (not_produced,)
