"""Code in running text must exist: in Airflow, or in what the page has played or shown so far."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from docutils import nodes
from docutils.utils import get_source_line
from sphinx.application import Sphinx

from dagclock.airflow import Airflow
from dagclock.book.backing import is_backing, is_teaching
from dagclock.book.context.arguments import named_schedules
from dagclock.book.context.setting import Reach, Setting
from dagclock.book.context.surroundings import frames_of
from dagclock.book.context.versions import single_versions
from dagclock.book.elements import ancestors, marked, settled
from dagclock.book.names import OPTION, lines_with
from dagclock.book.page import INSPECT, Page, current_page
from dagclock.book.prose import blocks
from dagclock.book.source import ROLE
from dagclock.book.words import MARK, figures
from dagclock.book.words.moments import is_place
from dagclock.model.release import SECTIONS

_FENCE = re.compile(r"^```(\S+)(.*\n(?:.*\n)*?)```$", re.MULTILINE)
_PLAYED = ("{code-cell}", "{literalinclude}", "python")
_FILE = re.compile(r"\b(?:dags|plugins|tests)/(\{name\}|\w+)\.py")
_WORD = re.compile(r"--[\w-]+|\w+")
_DAG_ID = re.compile(r'(?:DAG\(\s*|\bdag_id=)"(\w+)"')
# Plain lower-case words are left alone, since they may be anything.
_NAME = re.compile(r"\bairflow(?:\.\w+)+|\b(?:[a-z]+_\w+|[A-Z][a-z]+[A-Z]\w+)")
_PATH = re.compile(r"\S*(?:/\S*|\.(?:cfg|generated|json|py|toml|txt|yaml)\b)")
_VALUE = re.compile(r"(?:\w+=)?((?:timedelta|datetime)\(.*\d.*\))|(\w+=-?\d+)")
_SWITCH = re.compile(r"(?!catchup\b)(\w+) ?= ?(?:True|False)")  # Catchup has checks of its own.
_PLACE = re.compile(r"\b(?:[Ii]n|[Tt]he|to)\s((?:New\s|Los\s)?[A-Z][a-z]+)\b")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?")
_INI_SECTION = re.compile(r"^\[(\w+)\]$([^\[]*)", re.MULTILINE)
# The lab's test runs its commands on real Airflow, and compares the output.
_LAB = re.compile(r"lab(-\d+)?")


def _tight(code: str) -> str:
    """So that `retries=2` is found in `{"retries": 2}`."""
    return re.sub(r"[\s\"']|(?<=\d)T(?=\d)", "", re.sub(r'"(\w+)":', r"\1=", code))


class _Code:
    """The cells and listings of one `##` section, and the files that the page has named by then."""

    def __init__(
        self, page: Page, section: str, paths: dict[str, Path], earlier: "_Code | None"
    ) -> None:
        fences = [fence for fence in _FENCE.findall(section) if fence[0] in _PLAYED]
        claims = [role["text"] or "" for role in ROLE.finditer(section) if "claim" in role["name"]]
        own = "\n".join([*(code for _, code in fences), *claims])
        self.has_cells = any(kind == "{code-cell}" for kind, _ in fences)
        self._files: dict[str, str] = dict(earlier._files) if earlier else {}
        stems = set(_FILE.findall(own))
        if "/{name}.py" in page.source.text:  # A function of the page takes a file by its name.
            stems |= set(re.findall(r'"(\w+)"', own))
        for stem in (stems & paths.keys()) - self._files.keys():
            self._files[stem] = paths[stem].read_text(encoding="utf-8-sig")
        files = "".join(self._files.values())
        here = {*_WORD.findall(own + "".join(self._files.get(stem, "") for stem in stems))}
        self.names: set[str] = here | (earlier.names if earlier else set(dir(Airflow)))
        # A section that deploys nothing goes on with the DAGs that it finds.
        self.dags_elsewhere = set(_DAG_ID.findall(files)) if stems and self.has_cells else set()
        self.dags_elsewhere -= here
        self._code = own + files

    @cached_property
    def _spelt(self) -> str:
        return _tight(self._code)

    def spells(self, value: str) -> bool:
        return bool(re.search(rf"(?<![\d*]){re.escape(_tight(value))}(?![\d*])", self._spelt))

    def has_place(self, city: str) -> bool:
        return city.replace(" ", "_") in self._code

    def has_date(self, date: str) -> bool:
        return _tight(date) in self._spelt


def _sections(page: Page) -> list[tuple[int, _Code]]:
    """Each with its first line."""
    found: list[tuple[int, _Code]] = []
    line, paths = 1, {file.stem: file for file in page.python_files}
    for section in re.split(r"^(?=## )", page.source.text, flags=re.MULTILINE):
        found.append((line, _Code(page, section, paths, found[-1][1] if found else None)))
        line += section.count("\n")
    return found


def _unknown_names(text: str, code: _Code) -> Iterator[str]:
    for name in _NAME.findall(_PATH.sub("", text)):
        if name not in code.names and not lines_with(name):
            yield f"`{name}` is no name of Airflow's, and is not in the code of this page so far"


def _unplayed(text: str, code: _Code) -> Iterator[str]:
    values = [said.meaning for said in named_schedules(f"`{text}`") if " " in said.meaning]
    values += filter(None, found.groups()) if (found := _VALUE.fullmatch(text)) else ()
    if (switch := _SWITCH.fullmatch(text)) and code.spells(f"{switch[1]}=True"):
        values.append(text)
    unplayed = [value for value in values if not code.spells(value)]
    unplayed += [text] if text in code.dags_elsewhere else []
    for value in unplayed if code.has_cells else ():
        yield f"this section does not play `{value}`: play it, or mark it as {{advice}}"


def _span_problems(span: nodes.literal, code: _Code) -> Iterator[str]:
    text = " ".join(span.astext().split())
    is_command = text.startswith("airflow ") or OPTION.fullmatch(text)
    if is_command and not lines_with(text) and text not in code.names:
        yield f"Airflow has no `{text}`"
    yield from _unknown_names(text, code)
    if not isinstance(span.parent, nodes.term):  # A common mistake's names what not to write.
        yield from _unplayed(text, code)


def _place_problems(block: nodes.Element, code: _Code) -> Iterator[tuple[str, str]]:
    prose = "".join(part for part in block.children if isinstance(part, nodes.Text))
    for city in _PLACE.findall(prose) if code.has_cells else ():
        if is_place(city := " ".join(city.split())) and not code.has_place(city):
            yield city, f"this section plays nothing in the zone of {city}"


def _command_problems(block: nodes.literal_block, code: _Code, is_lab: bool) -> Iterator[str]:
    named = Setting(MARK, 0, tuple(frames_of(block))).governing(single_versions, Reach.LABEL)
    wanted = {line for said in named for line in said.meaning.lines}
    text = block.astext().replace("\\\n", " ")
    for command in re.findall(r"^(?:\$ )?(airflow .*)", text, re.MULTILINE):
        if not (lines := lines_with(command)) or not wanted <= lines:
            yield f"{named[0].words if named else 'Airflow'} has no `{' '.join(command.split())}`"
        if code.has_cells and not is_lab:
            yield from _unknown_names(command, code)
            for date in _DATE.findall(command):
                if not code.has_date(date):
                    yield f"the command has the date {date}, and no cell of its section does"


def _misplaced_settings(ini: str) -> Iterator[str]:
    for section, lines in _INI_SECTION.findall(ini):
        for name in re.findall(r"^\w+", lines, re.MULTILINE):
            if SECTIONS.get(name, section) != section:
                yield f"`{name}` belongs under [{SECTIONS[name]}], not [{section}]"


def _block_problems(block: nodes.literal_block, code: _Code, is_lab: bool) -> Iterator[str]:
    language, text = block.get("language"), block.astext()
    if language in ("bash", "console"):
        yield from _command_problems(block, code, is_lab)
    elif language in ("ini", "jinja"):
        yield from _misplaced_settings(text)
        yield from _unknown_names(text, code)
        for line in text.splitlines():
            yield from _unplayed(line, code)
    elif language == "text" and not is_lab:
        how = "draw it in a {parsed-literal}, with a {claim}"
        for kind, words, _ in figures(text):
            yield f'the {kind} "{words}" in a diagram is not checked: {how}'


def _check(app: Sphinx, doctree: nodes.document) -> None:
    if not is_teaching(page := current_page(app.env)):
        return
    sections = _sections(page)

    def code_at(line: int) -> _Code:
        return next(code for first, code in reversed(sections) if first <= line)

    for block in blocks(doctree):
        near = get_source_line(block)[1] or 1
        for city, problem in _place_problems(block, code_at(near)):
            page.fail(page.source.line_of(city, near), problem)
        for span in block.findall(nodes.literal):
            if not any(is_backing(one) or isinstance(one, marked) for one in ancestors(span)):
                for problem in _span_problems(span, code_at(near)):
                    page.fail(page.source.line_of(span.astext(), near), problem)
    is_lab = bool(_LAB.fullmatch(page.path.stem))
    for listing in settled(doctree, nodes.literal_block):
        for problem in _block_problems(listing, code_at(listing.line or 1), is_lab):
            page.fail(listing.line, problem)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
