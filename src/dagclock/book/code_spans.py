"""Code in running text must exist: in Airflow, or in what the page has played or shown so far."""

import re
from collections.abc import Iterator

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.application import Sphinx

from dagclock.airflow import Airflow
from dagclock.book.backing import is_backing, is_teaching
from dagclock.book.context.arguments import named_schedules
from dagclock.book.context.setting import Reach, Setting
from dagclock.book.context.surroundings import frames_of
from dagclock.book.context.versions import single_versions
from dagclock.book.elements import ancestors, marked
from dagclock.book.names import OPTION, lines_with
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.prose import blocks
from dagclock.book.words import MARK, figures

_FENCE = re.compile(r"^```(?:\{(?:code-cell|literalinclude)\}|\w).*\n(?:.*\n)*?```$", re.MULTILINE)
_FILE = re.compile(r"\b(?:dags|plugins|tests)/(\{name\}|\w+)\.py")
# Plain lower-case words are left alone, since they may be anything.
_NAME = re.compile(r"\bairflow(?:\.\w+)+|\b(?:[a-z]+_\w+|[A-Z][a-z]+[A-Z]\w+)")
_PATH = re.compile(r"\S*(?:/\S*|\.(?:cfg|generated|json|py|toml|txt|yaml))")
_VALUE = re.compile(r"(?:\w+=)?((?:timedelta|datetime)\(.*\d.*\))|(\w+=-?\d+)")


def _tight(code: str) -> str:
    """So that `retries=2` is found in `{"retries": 2}`."""
    return re.sub(r"[\s\"']", "", re.sub(r'"(\w+)":', r"\1=", code))


class _Code:
    """The cells and listings of one `##` section, and the files that the page has named by then."""

    def __init__(self, page: Page, section: str, earlier: "_Code | None") -> None:
        own = "\n".join(_FENCE.findall(section))
        self.has_cells = "{code-cell}" in own
        self._fences: str = (earlier._fences if earlier else "") + own
        stems = set(_FILE.findall(self._fences))
        stems |= set(re.findall(r'"(\w+)"', self._fences)) if "{name}" in stems else set()
        files = [file for file in page.python_files if file.stem in stems]
        shown = "\n".join(file.read_text(encoding="utf-8-sig") for file in files)
        self.names = {*dir(Airflow), *re.findall(r"[\w-]+", self._fences + shown)}
        self._spelt = _tight(self._fences + shown)

    def spells(self, value: str) -> bool:
        return bool(re.search(rf"(?<![\d*]){re.escape(_tight(value))}(?![\d*])", self._spelt))


def _sections(page: Page) -> list[tuple[int, _Code]]:
    """Each with its first line."""
    found: list[tuple[int, _Code]] = []
    line = 1
    for section in re.split(r"^(?=## )", page.source.text, flags=re.MULTILINE):
        found.append((line, _Code(page, section, found[-1][1] if found else None)))
        line += section.count("\n")
    return found


def _unknown(span: nodes.literal, code: _Code) -> Iterator[str]:
    text = " ".join(span.astext().split())
    if text.startswith("airflow ") or OPTION.fullmatch(text):
        if not lines_with(text) and text not in code.names:
            yield f"Airflow has no `{text}`"
        return
    for name in _NAME.findall(text) if not _PATH.fullmatch(text) else ():
        if name not in code.names and not lines_with(name):
            yield f"`{name}` is no name of Airflow's, and is not in the code of this page so far"
    crons = [said.meaning for said in named_schedules(f"`{text}`") if " " in said.meaning]
    values = [*crons, *filter(None, found.groups() if (found := _VALUE.fullmatch(text)) else ())]
    # The term of a common mistake names what not to write.
    for value in values if code.has_cells and not isinstance(span.parent, nodes.term) else ():
        if not code.spells(value):
            yield f"the page has not played `{value}` so far: do, or mark it as {{advice}}"


def _check_spans(page: Page, doctree: nodes.document) -> None:
    sections = _sections(page)
    for block in blocks(doctree):
        near = get_source_line(block)[1] or 1
        code = next(code for line, code in reversed(sections) if line <= near)
        for span in block.findall(nodes.literal):
            if not any(is_backing(one) or isinstance(one, marked) for one in ancestors(span)):
                for problem in _unknown(span, code):
                    page.fail(page.source.line_of(span.astext(), near), problem)


def _is_shell(node: nodes.Node) -> bool:
    return isinstance(node, nodes.literal_block) and node.get("language") in ("bash", "console")


def _check_commands(page: Page, doctree: nodes.document) -> None:
    """Those in blocks, each against the version of its tab."""
    for block in filter(_is_shell, doctree.findall(nodes.literal_block)):
        named = Setting(MARK, 0, tuple(frames_of(block))).governing(single_versions, Reach.LABEL)
        wanted = {line for said in named for line in said.meaning.lines}
        text = block.astext().replace("\\\n", " ")
        for command in re.findall(r"^(?:\$ )?(airflow .*)", text, re.MULTILINE):
            if not (lines := lines_with(command)) or not wanted <= lines:
                airflow = named[0].words if named else "Airflow"
                page.fail(block.line, f"{airflow} has no `{' '.join(command.split())}`")


def _check_diagrams(page: Page, doctree: nodes.document) -> None:
    """The lab's blocks of text are output, which its test compares with real Airflow's."""
    for block in doctree.findall(nodes.literal_block):
        if block.get("language") == "text" and page.path.stem != "lab":
            for kind, words, _ in figures(block.astext()):
                how = "draw it in a {parsed-literal}, with a {claim}"
                page.fail(block.line, f'the {kind} "{words}" in a diagram is not checked: {how}')


def _check(app: Sphinx, doctree: nodes.document) -> None:
    if is_teaching(page := current_page(app.env)):
        _check_spans(page, doctree)
        _check_commands(page, doctree)
        _check_diagrams(page, doctree)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
