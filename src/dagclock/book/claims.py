"""The `claim` role: an author's words, compared with a value at that point of the chapter."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxRole

from dagclock.airflow import Airflow
from dagclock.book.checks import Check, LineFault, Result
from dagclock.book.compared import subject_of
from dagclock.book.context.evidence import Evidence, gather, kept_evidence
from dagclock.book.dataflow import Provenance
from dagclock.book.elements import anchor, marked, spans
from dagclock.book.page import ARRANGE, Page, current_page
from dagclock.book.release_words import in_order
from dagclock.book.report import Basis, Claim
from dagclock.book.reruns import FIRST_RUN, newest_of
from dagclock.book.session import CodeFailed, Session, Spoilt
from dagclock.book.source import WrittenRole, split_role
from dagclock.book.words import Unreadable, clock_zones, matches, show
from dagclock.book.words.relations import Relation, sides
from dagclock.model.release import RELEASES

_AT_ONCE = ("claim", "claim-code")


@dataclass
class Outcome:
    """One comparison. `holds` is None if it could not be made; `problem` then says why."""

    words: str
    expression: str
    line: int
    holds: bool | None = None
    problem: str = ""
    value: str = ""
    is_boolean: bool = False
    zones: list[list[str]] = field(default_factory=list)
    origin: Provenance = field(default_factory=Provenance)
    releases: frozenset[str] = frozenset()  # Those of the simulations that it rests on.
    reruns: dict[str, "Outcome"] = field(default_factory=dict)  # Filled in at the page's end.
    evidence: Evidence | None = None  # Of the first run alone.

    def on(self, run: str) -> "Outcome":
        return self.reruns.get(run, self)

    def as_result(self) -> Result:
        """Taking it for a claim, which must be true."""
        if self.holds is False:
            says = f'the page says "{self.words}", but `{self.expression}` is {self.value}'
            return Result([LineFault(self.line, f"false claim: {says}")], self.releases)
        if self.problem:
            return Result([LineFault(self.line, self.problem)], self.releases)
        return Result([], self.releases, spoilt=self.holds is None)


def compare(page: Page, text: str, line: int) -> Outcome:
    """Check `words <expression>` against the chapter as it now stands. Reports nothing."""
    before = page.session.recorder.stops
    with page.session.surroundings():
        outcome = compare_in(page.session, text, line, with_evidence=True)
    # It is judged only on the lines that it rests on. If it played anything, all must play along.
    lines = frozenset(RELEASES[name].major for name in outcome.releases)
    only_on = lines if lines and page.session.recorder.stops == before else None
    outcome.reruns = page.rerun(partial(compare_in, text=text, line=line), only_on)
    return outcome


def compare_in(session: Session, text: str, line: int, with_evidence: bool = False) -> Outcome:
    halves = split_role(text)
    if halves is None:
        return Outcome(text, "", line, problem=f'cannot read "{text}": write `words <expression>`')
    words, expression = halves
    outcome = Outcome(words, expression, line)
    try:
        value, outcome.origin = _evaluate(session, words, expression, line)
        airflows = [session.simulations[index].airflow for index in outcome.origin.simulations]
        outcome.releases = frozenset(airflow.release.name for airflow in airflows)
        outcome.value, outcome.is_boolean = show(value), isinstance(value, bool)
        if outcome.origin.basis is not Basis.PREMISE:
            _refuse_unmodelled(airflows)
        outcome.holds = matches(words, value)
        outcome.zones = clock_zones(words, value)
        if with_evidence:
            evidence = gather(session, words, expression, line, value, outcome.origin)
            outcome.evidence = replace(evidence, holds=outcome.holds)
    except Spoilt:
        pass
    except CodeFailed as failure:
        outcome.problem = f'cannot check "{words}" against `{expression}`: {failure}'
    except Unreadable as reason:
        outcome.problem = (
            f'cannot compare the words "{words}" with `{expression}`, '
            f"which is {outcome.value}: {reason}"
        )
    return outcome


def _refuse_unmodelled(airflows: list[Airflow]) -> None:
    for airflow in airflows:
        for dag_id, unmodelled in airflow.unmodelled:
            raise CodeFailed(
                f"it rests on a simulation of {dag_id}, which has {unmodelled.what} on line "
                f"{unmodelled.line}, and the simulator does not play that"
            )


def _evaluate(
    session: Session, words: str, expression: str, line: int
) -> tuple[object, Provenance]:
    if not (compared := sides(words, expression)):
        return session.evaluate(expression, line)
    sign, both = compared
    values, origin = session.evaluate(both, line)
    assert isinstance(values, tuple)
    return Relation(values[0], sign, values[1]), origin


def as_words(env: BuildEnvironment, outcome: Outcome, *, code: bool = False) -> marked:
    """The words as the page shows them."""
    node = marked("", "", *spans(f"`{outcome.words}`" if code else outcome.words), note="")
    _attach(env, node, outcome)
    return node


def _attach(env: BuildEnvironment, node: marked, outcome: Outcome) -> None:
    node.line, node["zones"] = outcome.line, outcome.zones
    if outcome.evidence:
        node["evidence"] = len(kept_evidence(env))
        kept_evidence(env).append(outcome.evidence)


def record(page: Page, outcome: Outcome, target: str, runs: list[str]) -> Claim:
    """Put a claim that holds in these runs on the ledger, with its value in the newest of them."""
    rests_on = [
        page.simulations[run if run in outcome.reruns else FIRST_RUN][index]
        for run in runs
        for index in sorted(outcome.on(run).origin.simulations)
    ]
    shown = outcome.on(newest_of(runs))
    played = [simulation for simulation in rests_on if not simulation.is_empty]
    is_unplayed = shown.origin.basis is Basis.RUNS and not played
    claim = Claim(
        page=page.name,
        line=shown.line,
        anchor=target,
        words=shown.words,
        expression=shown.expression,
        value=shown.value,
        is_boolean=shown.is_boolean,
        basis=Basis.SIMULATOR if is_unplayed else shown.origin.basis,
        releases=tuple(in_order(simulation.release for simulation in rests_on)),
        fingerprints=tuple(dict.fromkeys(simulation.fingerprint for simulation in played)),
    )
    page.report.claims.append(claim)
    return claim


@contextmanager
def on_trial(env: BuildEnvironment) -> Iterator[list[Outcome]]:
    """Claims rendered inside may be false, as a quiz's options are. They are only collected."""
    outcomes: list[Outcome] = []
    env.temp_data["dagclock_trial"] = outcomes
    yield outcomes
    del env.temp_data["dagclock_trial"]


class ClaimRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page = current_page(self.env)
        mention = page.source.take(self.name, self.text, self.lineno)
        early: dict[WrittenRole, Outcome] = self.env.temp_data["dagclock_footnotes"]
        outcome = early.get(mention) or compare(page, self.text, mention.line)
        node = as_words(self.env, outcome, code=self.name == "claim-code")
        if (trial := self.env.temp_data.get("dagclock_trial")) is not None:
            trial.append(outcome)
            return [node], []
        name = f"claim-{self.env.new_serialno('claim') + 1}"
        _enter(page, node, name, outcome)
        return [anchor(self.inliner.document, name), node], []


def _enter(page: Page, node: marked, name: str, outcome: Outcome) -> None:
    """Among the checks that are judged at the page's end."""
    node["classes"].append("claim")
    node["claim"], node["subject"] = name, subject_of(outcome.evidence)

    def accept(runs: list[str]) -> None:
        claim = record(page, outcome, name, runs)
        node["zones"], node["releases"] = outcome.on(newest_of(runs)).zones, claim.releases

    page.checks.append(
        Check("claim", node, outcome.line, lambda run: outcome.on(run).as_result(), accept)
    )


class ClaimBelowRole(SphinxRole):
    """For words that lead in to a cell. They are compared once their section's cells have run."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        env, text, page = self.env, self.text, current_page(self.env)
        mention = page.source.take(self.name, text, self.lineno)
        if (line := mention.line) != mention.read_at:
            page.fail(line, "a footnote cannot hold a {claim-below}: make it a {claim}")
        node = marked("", "", *spans((split_role(text) or [text])[0]), note="")
        name, end = f"claim-{env.new_serialno('claim') + 1}", page.source.section_at(line).stop

        def check_if_due(cell_line: int) -> None:
            if cell_line >= end and "claim" not in node:
                _attach(env, node, outcome := compare(page, text, line))
                _enter(page, node, name, outcome)

        page.before_cell.append(check_if_due)
        return [anchor(self.inliner.document, name), node], []


def _check_the_rest(app: Sphinx, doctree: nodes.document) -> None:
    for prepare in current_page(app.env).before_cell:
        prepare(sys.maxsize)


def _check_footnotes_in_place(app: Sphinx, docname: str, text: list[str]) -> None:
    """MyST renders footnotes last. Check their claims before the next cell changes the state."""
    page = current_page(app.env)
    early: dict[WrittenRole, Outcome] = app.env.temp_data.setdefault("dagclock_footnotes", {})
    waiting = [mention for mention in page.source.mentions if mention.name in _AT_ONCE]
    waiting.sort(key=lambda mention: -mention.read_at)

    def catch_up(cell_line: int) -> None:
        while waiting and waiting[-1].read_at < cell_line:
            mention = waiting.pop()
            if not mention.rendered:
                early[mention] = compare(page, mention.text, mention.line)

    page.before_cell.append(catch_up)


def setup(app: Sphinx) -> None:
    app.add_role("claim", ClaimRole())
    app.add_role("claim-code", ClaimRole())
    app.add_role("claim-below", ClaimBelowRole())
    app.connect("doctree-read", _check_the_rest, priority=ARRANGE - 10)
    app.connect("source-read", _check_footnotes_in_place, priority=950)
