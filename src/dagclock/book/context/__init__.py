"""Checks the words around each claim, since a true figure can stand in a false sentence."""

from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.checks import LineFault
from dagclock.book.context import (
    arguments,
    conditions,
    outputs,
    subjects,
    turns,
    versions,
    which_run,
    zones,
)
from dagclock.book.context.evidence import Evidence, kept_evidence
from dagclock.book.context.surroundings import setting_of
from dagclock.book.elements import marked, settled
from dagclock.book.page import INSPECT, current_page

_CHECKS = (versions, zones, turns, subjects, which_run, arguments, conditions)


def problems(part: nodes.Element, kept: list[Evidence]) -> Iterator[LineFault]:
    """What is wrong around the claims in this part of a page."""
    for claim in settled(part, marked):
        if "evidence" not in claim:
            continue
        evidence, setting = kept[claim["evidence"]], setting_of(claim, kept)
        if evidence.releases and claim.get("releases"):
            evidence = replace(evidence, releases=frozenset(claim["releases"]))
        for check in _CHECKS:
            for objection in check.objections(setting, evidence):
                yield LineFault(evidence.line, f'the claim "{evidence.words}" {objection}')


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    for problem in problems(doctree, kept_evidence(app.env)):
        page.fail(*problem)


def setup(app: Sphinx) -> None:
    outputs.setup(app)
    app.connect("doctree-read", _check, priority=INSPECT)
