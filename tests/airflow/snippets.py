"""Finds what a reader would paste from a page, and the releases for which the page offers it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from markdown_it.renderer import RendererHTML
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

from dagclock.book.release_words import read_releases
from dagclock.book.source import ROLE
from dagclock.book.words.versions import major, version_names
from dagclock.model.release import RELEASES

MARKDOWN = create_md_parser(
    MdParserConfig(enable_extensions={"colon_fence", "deflist"}), RendererHTML
)
EVERY = frozenset(RELEASES)
KINDS = {"python": "python", "jinja": "template", "ini": "settings"}
SHELLS = {"bash", "console"}
# Output, data, and code for dagclock, none of which Airflow is given.
OTHER_BLOCKS = {
    "text",
    "json",
    "yaml",
    "toml",
    "pycon",
    "{code-cell}",
    "{index}",
    "{ledger}",
    "{install}",
    "{parsed-literal}",
    "{whole-pdf}",
}
OTHER_PROGRAMS = {"cd", "curl", "dagclock", "git", "pip", "pre-commit", "pytest", "ruff"}
CLAUSE_END = re.compile(r"[.!?,;](?=\s)|\(|\{on\}")
SENTENCE_END = re.compile(r"[.!?](?=\s)")


@dataclass(frozen=True)
class Snippet:
    page: str
    line: int
    kind: str  # One of KINDS' values, or "command", "import" or "unrecognised".
    text: str
    releases: frozenset[str]
    file: str = ""  # For a listing.
    is_inline: bool = False

    def __str__(self) -> str:
        return f"{self.page}:{self.line}: {self.file or self.text}"


@dataclass(frozen=True)
class Scope:
    """The releases that marks and tabs allow, and those that the nearest words speak of."""

    marked: frozenset[str] = EVERY
    spoken_of: frozenset[str] = EVERY

    @property
    def releases(self) -> frozenset[str]:
        return self.marked & self.spoken_of or self.marked

    def under(self, words: str) -> "Scope":
        return replace(self, spoken_of=named_in(words) or self.spoken_of)

    def marked_for(self, releases: frozenset[str]) -> "Scope":
        return Scope(releases) if releases else self


def named_in(words: str) -> frozenset[str]:
    """In "Airflow 2.11 and 3", one line is named by a release, and the other as a whole."""
    named = set()
    for name in version_names(words):
        whole_lines = name.lines - set(map(major, name.releases))
        named |= name.releases | {each for each in EVERY if major(each) in whole_lines}
    return EVERY & named


def snippets_of(page: Path) -> list[Snippet]:
    text = ROLE.sub(_as_read, page.read_text(encoding="utf-8"))
    return list(Finder(page).in_text(text, 0, Scope()))


def _as_read(role: re.Match) -> str:
    """The code in a rule's words, or a fact's, is pasted like any other."""
    if role["name"] not in ("rule", "fact", "advice", "cite"):
        return role[0]
    return re.sub(r"\s<[^<>]*>\s*$", lambda end: "\n" * end[0].count("\n"), role["text"]).strip(" ")


class Finder:
    def __init__(self, page: Path) -> None:
        self.page = page

    def in_text(self, text: str, above: int, scope: Scope) -> Iterator[Snippet]:
        """`above` is the number of the page's lines that come before this text."""
        return self.in_blocks(SyntaxTreeNode(MARKDOWN.parse(text)), above, scope)

    def in_blocks(self, parent: SyntaxTreeNode, above: int, outer: Scope) -> Iterator[Snippet]:
        sections = {0: outer}  # By the level of the heading.
        for node in parent.children:
            if node.type == "heading":
                level = int(node.tag[1])
                sections = {key: scope for key, scope in sections.items() if key < level}
                sections[level] = sections[max(sections)].under(node.children[0].content)
            scope = sections[max(sections)]
            if node.type == "inline":
                yield from self.in_prose(node, above, scope)
            elif node.type == "table":
                yield from self.in_table(node, above, scope)
            elif node.type not in ("fence", "colon_fence", "code_block"):
                yield from self.in_blocks(node, above, scope)
            elif node.info.startswith("{section-on}"):
                releases = read_releases(node.info.partition(" ")[2])
                sections[max(sections)] = Scope(releases)
                yield from self.in_fence(node, above, Scope(EVERY - releases))
            else:
                yield from self.in_fence(node, above, _after_lead_in(node, scope))

    def in_table(self, table: SyntaxTreeNode, above: int, scope: Scope) -> Iterator[Snippet]:
        rows = [node for node in table.walk() if node.type == "tr"]
        for row in rows:
            cells = [cell.children[0] for cell in row.children]
            for cell, heading in zip(cells, rows[0].children, strict=True):
                own = scope.under(cells[0].content).under(heading.children[0].content)
                yield from self.in_prose(cell, above, own)

    def in_fence(self, node: SyntaxTreeNode, above: int, scope: Scope) -> Iterator[Snippet]:
        name, _, title = node.info.strip().partition(" ")
        line = above + node.map[0] + 1
        found = Snippet(self.page.name, line, "unrecognised", node.content, scope.releases)
        if name == "{literalinclude}":
            file = self.page.parent / title
            name = {".py": "python"}.get(file.suffix, file.suffix[1:])
            found = replace(found, text=file.read_text(encoding="utf-8"), file=title)
        elif name in ("{code-block}", "{code}"):
            name = title
            found = replace(found, text=re.sub(r"\A(:[\w-]+:.*\n)*", "", found.text))
        if name in OTHER_BLOCKS or re.search(r"^(from|import) dagclock", found.text, re.MULTILINE):
            return
        if name == "python":  # Its imports say which line it is for, whatever the prose is about.
            yield replace(found, kind="python", releases=scope.marked)
        elif name in KINDS:
            yield replace(found, kind=KINDS[name])
        elif name in SHELLS:
            yield from _commands(found, prompt="$ " if name == "console" else "")
        elif name == "{block-on}":
            yield from self.in_text(node.content, line, Scope(read_releases(title)))
        elif name == "{tab-item}":
            yield from self.in_text(node.content, line, scope.marked_for(named_in(title)))
        elif name.startswith("{"):
            yield from self.in_text(node.content, line, scope.under(title))
        else:
            yield found

    def in_prose(self, inline: SyntaxTreeNode, above: int, scope: Scope) -> Iterator[Snippet]:
        line = above + next(node.map for node in _lineage(inline) if node.map)[0] + 1
        for code in inline.walk():
            if code.type == "code_inline" and (kind := _kind_of_words(code.content)):
                own = _in_sentence(inline, code, scope)
                releases = own.marked if kind == "import" else own.releases
                yield Snippet(self.page.name, line, kind, code.content, releases, is_inline=True)


def _lineage(node: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    while not node.is_root:
        yield node
        node = node.parent


def _kind_of_words(code: str) -> str | None:
    if "{{" in code or "{%" in code:
        return "template"
    if re.match(r"(from|import) airflow\b", code):
        return "import"
    return "command" if re.match(r"airflow [a-z]", code) else None


def _words(node: SyntaxTreeNode) -> str:
    if node.type == "myst_role":
        return f"{{{node.meta['name']}}}`{node.content.partition(' <')[0]}`"
    return node.content if node.type == "text" else " "


def _in_sentence(inline: SyntaxTreeNode, code: SyntaxTreeNode | None, scope: Scope) -> Scope:
    """At this code, or else at the end. The nearest name before it counts, or the next one."""
    parts = list(inline.walk())
    before = "".join(map(_words, takewhile(lambda node: node is not code, parts)))
    after = "".join(map(_words, parts))[len(before) :]
    sentence = SENTENCE_END.split(before)[-1]
    if marks := re.findall(r"\{on\}`([^`]+)`", sentence):
        return Scope(read_releases(marks[-1]))
    if names := list(version_names(sentence)):
        return scope.under(sentence[names[-1].start :])
    return scope.under(CLAUSE_END.split(after)[0])


def _after_lead_in(fence: SyntaxTreeNode, scope: Scope) -> Scope:
    """A block of code goes with the sentence before it."""
    lead_in = fence.previous_sibling
    if fence.type != "fence" or not lead_in or lead_in.type != "paragraph":
        return scope
    return replace(scope, spoken_of=_in_sentence(lead_in.children[0], None, scope).releases)


def _commands(block: Snippet, prompt: str) -> Iterator[Snippet]:
    for line in block.text.replace("\\\n", " ").splitlines():
        if not line.startswith(prompt):
            continue
        lexer = shlex.shlex(line.removeprefix(prompt), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        commands = [[]]
        for word in lexer:
            if word in ("|", "||", "&&", ";"):
                commands.append([])
            else:
                commands[-1].append(word)
        for words in filter(None, commands):
            if words[0] == "airflow":
                own = takewhile(lambda word: word not in (">", ">>"), words)
                yield replace(block, kind="command", text=shlex.join(own))
            elif words[0] not in OTHER_PROGRAMS:
                yield replace(block, text=line)
