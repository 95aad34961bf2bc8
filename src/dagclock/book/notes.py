"""The note that a reader gets from checked words: what was compared, and on which real releases."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.compared import subject_in_code
from dagclock.book.dataflow import Provenance
from dagclock.book.elements import marked
from dagclock.book.ledger import RECORD
from dagclock.book.page import OF_THE_RULES, page_reports
from dagclock.book.release_words import as_words
from dagclock.book.report import Basis, Claim, Report, Trial

_SECTIONS = {"fact": "facts", "cite": "cited-statements", "exception": "exceptions"}


def _claim_note(claim: Claim, subject: str, unreplayed: set[str]) -> str:
    # A claim about older releases alone has no evidence.
    subject = subject or subject_in_code(claim.expression, claim.is_boolean, Provenance())
    how = subject.replace("{value}", claim.value)
    if claim.basis is Basis.PREMISE:
        return f"Checked against the DAG file and the steps on this page, {how}."
    note = f"Checked against this page's simulation, {how}."
    if claim.basis is Basis.SIMULATOR:
        return f"{note} Real Airflow does not show this, so it rests on the simulator alone."
    if replayed := set(claim.releases) - unreplayed:
        note += f" Real Airflow {as_words(replayed)} made the same runs."
    if unreplayed:
        note += f" It has not yet been replayed on real Airflow {as_words(unreplayed)}."
    return note


def _rule_note(trial: Trial, replayed: set[str]) -> str:
    note = (
        f"A general rule. It held in all {trial.met:,} generated stories that it applies to, "
        f"simulated for Airflow {as_words(trial.releases)}."
    )
    if real := {one.release for one in trial.sample if one.fingerprint in replayed}:
        return f"{note} Real Airflow {as_words(real)} made the same runs in a sample of them."
    return f"{note} None has yet been replayed on real Airflow."


def _replayed(page: Path) -> set[str]:
    with suppress(OSError, ValueError):  # The ledger reports a record that cannot be read.
        return _fingerprints(page.with_name(RECORD).read_bytes())
    return set()


@lru_cache(1)
def _fingerprints(record: bytes) -> set[str]:
    releases = json.loads(record).get("releases", {})
    return {fingerprint for one in releases.values() for fingerprint in one["simulations"]}


def _write_notes(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.name == "dummy":
        return
    report = page_reports(app.env).get(page, Report())
    replayed = _replayed(Path(app.env.doc2path(page)))
    rules = page_reports(app.env).get(OF_THE_RULES, Report())
    claims = {claim.anchor: claim for claim in report.claims}
    release_of = {one.fingerprint: one.release for one in report.simulations}
    trials = {trial.name: trial for trial in rules.trials}
    for node in doctree.findall(marked):
        kinds = (_SECTIONS[kind] for kind in node["classes"] if kind in _SECTIONS)
        node["ledger"] = next(kinds, "")
        if claim := claims.get(node.get("claim")):
            unreplayed = {release_of[one] for one in claim.fingerprints if one not in replayed}
            node["note"] = _claim_note(claim, node["subject"], unreplayed)
            node["ledger"] = f"claims-{PurePosixPath(page).name}"
        elif not node["ledger"] and (trial := trials.get(node.get("rule"))):
            node["note"], node["ledger"] = _rule_note(trial, replayed), f"rule-{trial.name}"


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", _write_notes)
    app.add_css_file("note.css")
    app.add_js_file("note.js", loading_method="defer")
