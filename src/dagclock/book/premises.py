"""Figures that the story gives. They are checked against what the cells and DAG files spell out."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

from dagclock.book.elements import anchor, marked, spans
from dagclock.book.page import Page, current_page
from dagclock.book.report import Statement
from dagclock.book.words import Unreadable, matches
from dagclock.errors import InvalidCron
from dagclock.timetables.cron_syntax import DAY_OF_WEEK, HOUR, MINUTE, read_fields

_CELL = re.compile(r"^```\{code-cell\}.*\n(?::\w+:.*\n)*((?:.*\n)*?)```$", re.MULTILINE)
_CRON = re.compile(r"[\d*]\S*(?: \S+){4}")
_A_SUNDAY = date(2025, 1, 5)


@dataclass(frozen=True)
class Given:
    value: object
    argument: str = ""  # The keyword that it is given for, if any.


def _values(node: ast.AST) -> Iterator[object]:
    """What this piece of code spells out."""
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            yield number
        case ast.Constant(str(text)) if _CRON.fullmatch(text):
            yield from _in_cron(text)
        case ast.Constant(str(text)) if re.match(r"\d{4}-\d\d-\d\d", text):
            moment = datetime.fromisoformat(text)
            yield moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        case ast.Call(ast.Name("datetime") | ast.Attribute(attr="datetime"), parts):
            yield datetime(*map(ast.literal_eval, parts))
        case ast.Call(ast.Name("timedelta") | ast.Attribute(attr="timedelta" | "duration")):
            named = {str(word.arg): ast.literal_eval(word.value) for word in node.keywords}
            yield timedelta(*map(ast.literal_eval, node.args), **named)


def _in_cron(expression: str) -> Iterator[object]:
    fields = [
        [n for n in field if isinstance(n, int)] for field in read_fields(expression).expanded
    ]
    clocks = [time(hour, minute) for hour in fields[HOUR] for minute in fields[MINUTE]]
    yield from (clocks, *clocks) if clocks else ()
    yield from map(_Weekday, fields[DAY_OF_WEEK])


@dataclass(frozen=True)
class _Weekday:
    after_sunday: int

    def matches(self, words: str) -> bool:
        return words.isalpha() and matches(words, _A_SUNDAY + timedelta(self.after_sunday))


def givens(page: Page, line: int) -> list[Given]:
    """What the cells of the section at this line spell out, and the files that the page names."""
    own = page.source.section_at(line)
    section = "".join(page.source.text.splitlines(keepends=True)[own.start - 1 : own.stop - 1])
    codes = [*_CELL.findall(section), *page.dag_files]
    return [given for code in codes for given in givens_of(code)]


@lru_cache(64)
def givens_of(code: str | bytes) -> list[Given]:
    try:
        return _givens_in(ast.parse(code))
    except SyntaxError:  # Its own check reports that.
        return []


def _givens_in(node: ast.AST, argument: str = "") -> list[Given]:
    with suppress(ValueError, TypeError, InvalidCron):  # It is no literal after all.
        if values := list(_values(node)):
            return [Given(value, argument) for value in values]
    if isinstance(node, ast.keyword):
        return _givens_in(node.value, node.arg or "")
    if isinstance(node, ast.Dict):
        keys = [str(getattr(key, "value", "")) for key in node.keys]
        return [one for pair in zip(node.values, keys, strict=True) for one in _givens_in(*pair)]
    return [one for child in ast.iter_child_nodes(node) for one in _givens_in(child)]


def is_given(words: str, given: list[Given]) -> bool:
    for one in given:
        with suppress(Unreadable):
            value = one.value
            if value.matches(words) if isinstance(value, _Weekday) else matches(words, value):
                return True
    return False


class PremiseRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page, words = current_page(self.env), " ".join(self.text.split())
        line = page.source.take(self.name, self.text, self.lineno).line
        if not is_given(words, givens(page, line)):
            page.fail(
                line,
                f'the premise "{words}" is spelt out in no cell of its section, and in no DAG '
                "file of this page; a premise holds one figure and no other words",
            )
        name = f"premise-{self.env.new_serialno('premise') + 1}"
        source = "the cells of this section, or its DAG file"
        page.report.statements.append(Statement(page.name, line, name, "premise", words, source))
        node = marked(
            "",
            "",
            *spans(words),
            classes=["claim"],
            note=f"Given by the story, and found in {source}.",
        )
        return [anchor(self.inliner.document, name), node], []


def setup(app: Sphinx) -> None:
    app.add_role("premise", PremiseRole())
