"""Shares the reading and the writing of pages among the computer's cores.

Sphinx's own way deals the pages out beforehand, and leaves its first process waiting. Pages differ
too much in cost for that, so here each process takes the next page as soon as it is free.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from logging import LogRecord
from multiprocessing import current_process
from pathlib import Path
from typing import TypeVar

import soupsieve
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.jinja2glue import BuiltinTemplateLoader
from sphinx.util import logging

from dagclock.forks import Fork, ForkFailed, taking_turns

logger = logging.getLogger(__name__)
T = TypeVar("T")

_LAYOUTS = ("basic/layout.html", "pydata_sphinx_theme/layout.html", "../macros/buttons.html")
_FILLED_PAGES = 2
_PAGES_FOR_A_PROCESS = 8  # Fewer do not repay its start.


def processes_for(pages: Sequence[str]) -> int:
    if current_process().daemon:  # Under `serve`, where the next save may kill it at any time.
        return 1
    return max(1, min(os.cpu_count() or 1, len(pages) // _PAGES_FOR_A_PROCESS))


def _share(
    pages: Sequence[str],
    work: Callable[[str], None],
    pack: Callable[[list[str]], T],
    unpack: Callable[[T], None],
) -> None:
    """Each other process ends by packing what its pages have left, and this one unpacks it."""

    def work_through() -> list[str]:
        done = []
        for place in places:
            work(pages[place])
            done.append(pages[place])
        return done

    def work_elsewhere() -> tuple[T, list[LogRecord]]:
        collector = logging.LogCollector()
        with collector.collect():
            packed = pack(work_through())
        logging.convert_serializable(collector.logs)
        return packed, collector.logs

    with taking_turns(len(pages)) as places, ExitStack() as exits:
        count = processes_for(pages) - 1
        others = [exits.enter_context(closing(Fork(work_elsewhere))) for _ in range(count)]
        work_through()
        for other in others:
            try:
                packed, warnings = other.result()
            except ForkFailed as fate:
                raise SphinxError(f"one of the build's processes {fate}") from None
            for warning in warnings:
                logger.handle(warning)
            unpack(packed)


def _shortest_first(env: BuildEnvironment, pages: Sequence[str]) -> list[str]:
    return sorted(pages, key=lambda page: Path(env.doc2path(page)).stat().st_size)


class _Reading:
    """Takes the pages off Sphinx's list, and later tells it that they have been read."""

    def __init__(self) -> None:
        self._pages: list[str] = []

    def read(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        if processes_for(pages) == 1:
            return
        self._pages, pages[:] = _shortest_first(env, pages), []
        for page in self._pages:
            app.emit("env-purge-doc", env, page)
            env.clear_doc(page)

        if isinstance(app.builder, _SiteBuilder):
            app.builder.warm_up()
        # What the first page compiles and imports is then ready for every process.
        others = self._pages[::-1]
        app.builder.read_doc(others.pop(len(others) // 2))
        known_to_all = set(_names(env))

        def merge(packed: tuple[list[str], BuildEnvironment]) -> None:
            theirs, other = packed
            _refuse_repeated_names(env, other, theirs, known_to_all)
            env.merge_info_from(theirs, other, app)

        _share(others, app.builder.read_doc, lambda own: (own, env), merge)

    def tell(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        pages, self._pages = self._pages, []
        return pages


def _names(env: BuildEnvironment) -> dict[str, str]:
    """The page of each label and term."""
    known = env.domaindata["std"]
    labels = {f"label {key}": page for key, (page, *_) in known["labels"].items()}
    return labels | {" ".join(key): page for key, (page, _) in known["objects"].items()}


def _refuse_repeated_names(
    env: BuildEnvironment, other: BuildEnvironment, pages: list[str], known_to_all: set[str]
) -> None:
    """Sphinx reports a name that its own process knows, and so misses those read meanwhile."""
    ours = _names(env)
    for name, page in _names(other).items():
        if page in pages and name in ours and name not in known_to_all:
            where = env.doc2path(ours[name])
            logger.warning("duplicate %s, other instance in %s", name, where, location=page)


def write_page(builder: Builder, page: str) -> None:
    doctree = builder.env.get_and_resolve_doctree(page, builder)
    builder.write_doc_serialized(page, doctree)
    builder.write_doc(page, doctree)


class _SiteBuilder(StandaloneHTMLBuilder):
    def init_highlighter(self) -> None:
        """A formatter works out a whole style sheet when it is made, so keep the plain one."""
        super().init_highlighter()
        make = self.highlighter.get_formatter
        plain = make(linenos=False)
        self.highlighter.get_formatter = (  # type: ignore[method-assign]
            lambda **options: plain if options == {"linenos": False} else make(**options)
        )

    def warm_up(self) -> None:
        """Compiles what each writing process would otherwise compile for itself."""
        for language in ("python", "console", "myst-ansi"):
            self.highlighter.highlight_block("", language)
        soupsieve.compile("li.toctree-l1 > a[href]:first-child, ul")
        assert isinstance(self.templates, BuiltinTemplateLoader)
        for template in _LAYOUTS:
            self.templates.environment.get_template(template)

    def _write_serial(self, docnames: Sequence[str]) -> None:
        # Slowest first, so that all end together. The build fills the shortest, such as the ledger.
        pages = _shortest_first(self.env, docnames)
        pages[_FILLED_PAGES:] = reversed(pages[_FILLED_PAGES:])
        _share(pages, partial(write_page, self), lambda _: self.images, self.images.update)


def setup(app: Sphinx) -> None:
    reading = _Reading()
    app.connect("env-before-read-docs", reading.read, priority=900)
    app.connect("env-updated", reading.tell)
    app.add_builder(_SiteBuilder, override=True)
