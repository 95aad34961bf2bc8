"""book/replayed.json: which of the book's simulations each release has reproduced."""

import json
from collections.abc import Collection, Iterable

from dagclock.book import Report
from dagclock.model.release import RELEASES, Release
from tests.airflow.environments import ROOT, deciding_versions

RECORD = ROOT / "book" / "replayed.json"


def entry(report: Report, release: Release, differing: Collection[str] = ()) -> dict:
    """What the record holds for a release that reproduces all but the `differing` fingerprints."""
    played = {each.fingerprint for each in report.simulations if each.release == release.name}
    return deciding_versions(release) | {"simulations": sorted(played.difference(differing))}


def recorded() -> dict[str, dict]:
    return json.loads(RECORD.read_text()).get("releases", {})


def update(report: Report, releases: Iterable[Release], differing: Collection[str]) -> None:
    entries = recorded() | {each.name: entry(report, each, differing) for each in releases}
    in_order = {name: entries[name] for name in RELEASES if name in entries}
    RECORD.write_text(json.dumps({"releases": in_order}, indent=1) + "\n")
