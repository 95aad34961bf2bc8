"""Words that no cell checks: the `cite` and `exception` roles. The ledger lists them all."""

import re
from typing import Literal

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

from dagclock.book.elements import anchor, marked, spans
from dagclock.book.page import current_page
from dagclock.book.report import Statement
from dagclock.book.source import split_role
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
        content = spans(words)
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
        return [anchor(self.inliner.document, name), node], []


def setup(app: Sphinx) -> None:
    app.add_role("cite", StatementRole("cite"))
    app.add_role("exception", StatementRole("exception"))
