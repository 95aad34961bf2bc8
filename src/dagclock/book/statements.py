"""Words that no cell checks: the `cite` and `exception` roles. The ledger lists them all."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Literal

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

from dagclock.book.context.evidence import kept_evidence
from dagclock.book.context.setting import Reach, Setting
from dagclock.book.context.surroundings import setting_of
from dagclock.book.context.versions import single_versions
from dagclock.book.elements import anchor, marked, settled, spans
from dagclock.book.names import vocabulary
from dagclock.book.page import INSPECT, current_page
from dagclock.book.report import Statement
from dagclock.book.source import split_role
from dagclock.book.words import figures, matches
from dagclock.model.release import NEWEST

_SITES = {
    "docs": ("documentation", "https://airflow.apache.org/docs/apache-airflow/{release}/{path}"),
    "source": ("source", "https://github.com/apache/airflow/blob/{release}/{path}"),
}
_TARGET = re.compile(rf"({'|'.join(_SITES)})({'|'.join(map(str, NEWEST))})?:/?(\S+)")


def citation(target: str) -> tuple[str, str] | None:
    """What a target such as `docs2:faq.html` is called, and its address at the pinned release."""
    found = _TARGET.fullmatch(target)
    if not found:
        return None
    release = NEWEST[int(found[2] or max(NEWEST))].version
    name, address = _SITES[found[1]]
    return f"the {name} of Airflow {release}", address.format(release=release, path=found[3])


class StatementRole(SphinxRole):
    def __init__(self, kind: Literal["cite", "exception"]) -> None:
        self.kind = kind

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page = current_page(self.env)
        line = page.source.take(self.name, self.text, self.lineno).line
        words, source = split_role(self.text) or (self.text, "")
        content, target = spans(words), source
        note = f"Not checked: {source}."
        if self.kind == "exception":
            if not source:
                page.fail(line, f'the exception "{words}" needs a reason: write `words <reason>`')
        elif cited := citation(source):
            note, source = f"Cited from {cited[0]}. It is not simulated.", cited[1]
            content = [nodes.reference("", "", *content, refuri=source)]
        else:
            page.fail(
                line,
                f'the citation "{words}" needs a target in Airflow\'s documentation or source: '
                "write `words <docs:PATH>`, or docs2:, source: or source2:",
            )
        name = f"{self.kind}-{self.env.new_serialno(self.kind) + 1}"
        page.report.statements.append(Statement(page.name, line, name, self.kind, words, source))
        node = marked(self.rawtext, "", *content, classes=[self.kind], note=note)
        node.attributes |= {"cites": target} if self.kind == "cite" else {}
        node.line = line
        return [anchor(self.inliner.document, name), node], []


def _objections(words: str, target: re.Match[str], setting: Setting) -> Iterator[str]:
    """A citation is of the version that it stands under, and has a setting's real default."""
    line = int(target[2] or max(NEWEST))
    named = single_versions(words) or setting.governing(single_versions, Reach.SENTENCE)
    if named and not any(line in said.meaning.lines for said in named):
        yield f'stands under "{named[0].words}", but leads to Airflow {line}'
    page, _, name = target[3].replace("-", "_").partition("#")
    default = vocabulary(line).defaults.get(name)
    if page != "configurations_ref.html" or default is None:
        return
    for figure in figures(words):
        value = timedelta(seconds=default) if figure.kind == "duration" else default
        if not matches(figure.words, value):
            yield f'says "{figure.words}", but `{name}` defaults to {default:g}'


def _check_citations(app: Sphinx, doctree: nodes.document) -> None:
    for node in settled(doctree, marked):
        if target := _TARGET.fullmatch(node.get("cites", "")):
            setting = setting_of(node, kept_evidence(app.env))
            for objection in _objections(node.astext(), target, setting):
                current_page(app.env).fail(node.line, f'the citation "{node.astext()}" {objection}')


def setup(app: Sphinx) -> None:
    app.add_role("cite", StatementRole("cite"))
    app.add_role("exception", StatementRole("exception"))
    app.connect("doctree-read", _check_citations, priority=INSPECT)
