"""The `fact` role: `words <name>`, or `words <name docs:PATH>` for one that is cited as well."""

from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.elements import marked, settled
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.release_words import as_words
from dagclock.book.report import Fact, RuleUse, Statement
from dagclock.book.rules.facts import FOLDER, all_probes
from dagclock.book.rules.role import RuleRole, misfits, uses_in
from dagclock.book.statements import citation
from dagclock.errors import DagclockError


class FactRole(RuleRole):
    def complete(self, node: marked) -> None:
        page, line = current_page(self.env), node.line or 0
        node["classes"].append("fact")
        node["rule"], *source = node["rule"].split(maxsplit=1)
        if not source:
            return
        if not (cited := citation(source[0])):
            page.fail(line, f'the fact "{node["words"]}" cannot be cited from "{source[0]}"')
            return
        node[:] = [nodes.reference("", "", *node.children, refuri=cited[1])]
        node["classes"].append("cite")
        node["cites"] = source[0]
        statement = Statement(page.name, line, node["target"], "cite", node["words"], cited[1])
        page.report.statements.append(statement)


def _objections(page: Page, folder: Path, uses: list[RuleUse]) -> Iterator[tuple[int, str]]:
    facts: dict[str, Fact] = {}
    names = {use.name for use in uses}
    for file in (one for one in all_probes(folder) if one.names & names):
        facts |= {fact.name: fact for fact in file.facts}
        if not file.recorded():
            yield uses[0].line, f"{FOLDER / file.path.name} has changed: run `make facts`"
    for use in uses:
        if fact := facts.get(use.name):
            yield from ((use.line, misfit) for misfit in misfits(use, fact, "fact"))
        else:
            yield use.line, f"there is no fact named {use.name} in {FOLDER}/"
    page.report.facts += [fact for fact in facts.values() if fact.name in names]


def _check(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    written = [node for node in settled(doctree, marked) if "fact" in node["classes"]]
    if not written:
        return
    page.report.fact_uses += uses_in(app.env, written, "fact")
    try:
        for objection in _objections(page, app.srcdir / FOLDER, page.report.fact_uses):
            page.fail(*objection)
    except DagclockError as problem:
        page.fail(written[0].line, str(problem))
    releases = {fact.name: as_words(fact.releases) for fact in page.report.facts}
    for node in written:
        node["note"] = f"Tried on real Airflow {releases.get(node['rule'])}, and found to be so."


def setup(app: Sphinx) -> None:
    app.add_role("fact", FactRole())
    app.connect("doctree-read", _check, priority=INSPECT)
