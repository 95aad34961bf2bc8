"""The variables in a task's templates, and in the SQL and shell files that it names."""

import ast
import os
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.declared.graph import TaskObject
from dagclock.dagfile.declared.run_dates import MovedDate
from dagclock.dagfile.results import ContextUse
from dagclock.dagfile.uses.keys import CONTEXT_KEYS
from dagclock.errors import DagclockError
from dagclock.interpreter.machine.values import Dict, List, Opaque, Origin, Value
from dagclock.interpreter.source import Source
from dagclock.model.limits import read_limited

# Which arguments an operator renders is not known, but none renders these.
NEVER_RENDERED = frozenset(
    """task_id dag task_group default_args params python_callable owner email outlets inlets
    doc doc_md doc_rst doc_json doc_yaml task_display_name""".split()  # noqa: SIM905
)
NAME_FILES = ("sql", "hql", "query", "configuration", "bash_command", "command", "templates_dict")
MAX_DEPTH = 50  # Of lists and dicts around a template.
EXTENSIONS = (".sql", ".hql", ".sh", ".bash")

# One that is never closed runs to the end, so that the text is passed over only once.
TAG = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\b.*?(?:endraw|\Z)|\{[{%](?P<code>.*?)(?:[}%]\}|\Z)", re.DOTALL
)
WORD = re.compile(
    r"""'[^']*'|"[^"]*"|[.|]\s*\w+|(?:set|for)\s+(?P<own>\w+(?:\s*,\s*\w+)*)|\w+\s*=(?!=)
    |include\s+['"](?P<included>[^'"]+)['"]
    |(?P<name>\w+)(?:\.(?P<attribute>\w+))?
        (?P<fallback>\s*\|\s*d(?:efault)?\b|\s+is\s+(?:not\s+|un)?defined)?""",
    re.VERBOSE,
)


class Variable(NamedTuple):
    name: str
    attribute: str | None
    has_fallback: bool
    line: int  # In the template.


class Parsed(NamedTuple):
    variables: list[Variable]
    includes: list[str]


@lru_cache(maxsize=256)
def parse_template(text: str) -> Parsed:
    """The context's names that a template reads, each once, and the files that it includes.

    >>> found = parse_template("{{ macros.ds_add(ds, 1) }} {# ts #} {{ 'ti' | ts }}").variables
    >>> [(each.name, each.attribute) for each in found]
    [('macros', 'ds_add'), ('ds', None)]
    """
    lines: dict[tuple[str, str | None], int] = {}
    own, optional, includes = {"loop"}, set(), []
    line, counted = 1, 0
    for tag in TAG.finditer(text):
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        for word in WORD.finditer(tag["code"] or ""):
            if word["own"]:
                own.update(re.findall(r"\w+", word["own"]))
            elif word["included"]:
                includes.append(word["included"])
            elif word["name"] in CONTEXT_KEYS:
                lines.setdefault((word["name"], word["attribute"]), line)
                if word["fallback"]:
                    optional.add(word["name"])
    variables = [
        Variable(name, attribute, name in optional, line)
        for (name, attribute), line in lines.items()
        if name not in own
    ]
    return Parsed(variables, includes)


class Templates:
    """Those of one DAG."""

    def __init__(self, dag: DagObject, source: Source, dags_folder: Path | None) -> None:
        self.dag, self.source, self.dags_folder = dag, source, dags_folder
        macros = dag.arguments.get("user_defined_macros")
        self.own_names = macros.keys() if isinstance(macros, Dict) else ()
        self._within: dict[int, list[str | None]] = {}
        self._files: dict[str, tuple[Path, Parsed] | None] = {}

    def uses(self, task: TaskObject) -> Iterator[ContextUse]:
        for table in (task.arguments, *(call.keywords for call in task.inputs)):
            for name, value in table.items():
                if name not in NEVER_RENDERED and self._texts(value):
                    yield from self._in(task, value, table.origins.get(name), name in NAME_FILES)
        for call in task.inputs:
            for value, origin in zip(call.args, call.origins, strict=True):
                yield from self._in(task, value, origin, names_files=False)

    def _in(
        self, task: TaskObject, value: Value, origin: Origin | None, names_files: bool
    ) -> Iterator[ContextUse]:
        texts = self._texts(value)
        if None in texts and origin:
            # Of a value that is unknown, the parts that are written out.
            parts = (getattr(node, "value", None) for node in ast.walk(origin.node))
            texts = [*texts, *(part for part in parts if isinstance(part, str))]
        for text in filter(None, texts):
            files = [text] if names_files and text.endswith(EXTENSIONS) else []
            if "{" in text:
                files += (parsed := parse_template(text)).includes
                yield from self._uses(task, parsed, origin)
            for name in files:  # Grows as it goes.
                if found := self._file(name):
                    path, parsed = found
                    yield from self._uses(task, parsed, origin, str(path))
                    files += sorted(set(parsed.includes).difference(files))

    def _texts(self, value: Value, depth: int = 0) -> list[str | None]:
        """The strings within a value that may be templates or name files. None is an unknown."""
        if isinstance(value, str):
            return [value] if "{" in value or value.endswith(EXTENSIONS) else []
        if depth > MAX_DEPTH or not isinstance(value, (List, Dict, tuple)):
            return [None] if isinstance(value, (Opaque, MovedDate)) else []
        if id(value) not in self._within:
            self._within[id(value)] = []  # It may hold itself.
            items = value.values() if isinstance(value, Dict) else value
            self._within[id(value)] = [
                *{text: 0 for item in items for text in self._texts(item, depth + 1)}
            ]
        return self._within[id(value)]

    def _uses(
        self, task: TaskObject, parsed: Parsed, origin: Origin | None, file: str | None = None
    ) -> Iterator[ContextUse]:
        line = origin.line if origin else task.line
        for each in parsed.variables:
            if each.name not in self.own_names:
                yield ContextUse(
                    name=each.name,
                    attribute=each.attribute,
                    task_id=task.id,
                    via="template",
                    has_fallback=each.has_fallback,
                    line=line if file else self._line_of(each.name, origin) or line,
                    file=file,
                    file_line=each.line if file else None,
                )

    def _line_of(self, name: str, origin: Origin | None) -> int | None:
        """Within an argument that is written over several lines."""
        if not origin or origin.source is not self.source:
            return None
        first, last = origin.node.lineno, origin.node.end_lineno or 0
        if not 0 < first < last:
            return None
        in_tag = re.compile(rb"\{[{%%][^}]{0,200}\b%b\b" % name.encode())
        lines = enumerate(self.source.lines[first - 1 : last], first)
        return next((number for number, code in lines if in_tag.search(code)), None)

    def _file(self, name: str) -> tuple[Path, Parsed] | None:
        if name not in self._files:
            places = (folder / name.lstrip("/") for folder in self._search_path)
            path = next(filter(self._may_open, places), None)
            try:
                text = read_limited(path).decode(errors="replace") if path else ""
            except DagclockError:
                text = ""
            self._files[name] = (path, parse_template(text)) if path else None
        return self._files[name]

    def _may_open(self, path: Path) -> bool:
        # Unlike pathlib's, this never raises, even on a name that is too long.
        if not (self.dags_folder and os.path.isfile(path)):  # noqa: PTH113
            return False
        return path.resolve().is_relative_to(self.dags_folder.resolve())

    @cached_property
    def _search_path(self) -> list[Path]:
        if not (self.source.path and self.dags_folder):
            return []
        folders = [self.source.path.parent]
        listed = self.dag.arguments.get("template_searchpath")
        for given in listed if isinstance(listed, List | tuple) else [listed]:
            if not isinstance(given, str | PurePath):
                continue
            # A path such as /opt/airflow/dags/sql is where the folder is deployed, not where it is.
            _, in_dags, below = f"/{given}/".rpartition("/dags/")
            folders.append(self.dags_folder / given)
            folders += [self.dags_folder / below.lstrip("/")] if in_dags else []
        return folders
