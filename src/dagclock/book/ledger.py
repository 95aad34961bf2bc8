"""The `ledger` directive: tables of everything that the book claims, cites and excepts."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

from docutils import nodes
from markupsafe import Markup, escape
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from dagclock.book.crons import is_cron
from dagclock.book.elements import built_text, folded, spans
from dagclock.book.page import book_report, current_page
from dagclock.book.release_words import as_words
from dagclock.book.report import Basis, Claim, RuleUse, Statement
from dagclock.model.plurals import counted
from dagclock.model.release import RELEASES
from dagclock.timetables.cron_versions import NEWEST_CHECKED

RECORD = "replayed.json"
REPLAYED, NOT_REPLAYED = "replayed on real Airflow", "simulated, not yet replayed"
_OTHER_BASES = {Basis.PREMISE: "read from what was put in", Basis.SIMULATOR: "the simulator alone"}
_LINK = Markup('<a class="reference {}" href="{}">{}</a>')
_SPELLINGS = {name.lower(): name for name in ("Airflow", "API", "DAG", "DAGs", "UI", "URIs", "UTC")}
_PROPER = re.compile(rf"\b(?:{'|'.join(_SPELLINGS)})\b")
_LIBRARIES = ("croniter", "pendulum", "tzdata")


class Ledger:
    """The whole book's findings, as seen from the page that lists them."""

    def __init__(self, app: Sphinx, here: str, record: dict[str, Any]) -> None:
        self._app, self._here = app, here
        self._addresses: dict[str, str] = {}
        self._report = book_report(app.env)
        self._replays: dict[str, dict[str, Any]] = record.get("releases", {})
        self._replayed = {
            fingerprint for one in self._replays.values() for fingerprint in one["simulations"]
        }
        self._release_of = {one.fingerprint: one.release for one in self._report.simulations}

    def totals(self) -> list[nodes.Node]:
        claims = Counter(self._standing(claim, brief=True) for claim in self._report.claims)
        simulations = {simulation.fingerprint for simulation in self._report.simulations}
        statements = Counter(statement.kind for statement in self._report.statements)
        counts = {
            "Claims, each checked by this build": claims.total(),
            **{f"… {standing}": count for standing, count in claims.most_common()},
            "Distinct simulations, counted for each release": len(simulations),
            "… that real Airflow has reproduced": len(simulations & self._replayed),
            "Rules, each tried by this build": len(self._report.trials),
            "Facts, each tried on real Airflow": len({fact.name for fact in self._report.facts}),
            "Premises": statements["premise"],
            "Cited statements": statements["cite"],
            "Exceptions": statements["exception"],
            "Pieces of advice": statements["advice"],
        }
        return [_table(("What", "How many"), [(what, f"{n:,}") for what, n in counts.items()])]

    def versions(self) -> list[nodes.Node]:
        ours = f"{NEWEST_CHECKED}, simulated", version("pendulum"), version("tzdata")
        rows: list[Sequence[str]] = [("The simulator", "", "", *ours)]
        for name, release in RELEASES.items():
            claims = [c for c in self._report.claims if name in c.releases]
            replayed = [
                c for c in claims if c.basis is Basis.RUNS and name not in self._unreplayed(c)
            ]
            used = self._replays.get(name, {})
            libraries = (used.get(library, "unknown") for library in _LIBRARIES)
            rows.append((release.version, f"{len(claims):,}", f"{len(replayed):,}", *libraries))
        return [_table(("Airflow", "Claims checked", "Replayed", *_LIBRARIES), rows)]

    def claims(self) -> list[nodes.Node]:
        return self._by_page(self._report.claims, "claims")

    def alone(self) -> list[nodes.Node]:
        alone = [claim for claim in self._report.claims if claim.basis is Basis.SIMULATOR]
        return self._by_page(alone, "alone")

    def rules(self) -> list[nodes.Node]:
        rows: list[Sequence[str]] = []
        for trial in self._report.trials:
            first = next(use for use in self._report.rule_uses if use.name == trial.name)
            words = Markup('<span id="rule-{}">{}</span>').format(trial.name, self._named(first))
            replayed = {one.release for one in trial.sample if one.fingerprint in self._replayed}
            rows.append(
                (
                    words,
                    as_words(trial.releases),
                    f"{trial.met:,} of {trial.played:,}",
                    as_words(replayed) if replayed else "not yet",
                )
            )
        return [_table(("Rule", "Releases", "Stories", "Sample replayed on"), rows)]

    def facts(self) -> list[nodes.Node]:
        first_uses = {use.name: use for use in reversed(self._report.fact_uses)}
        rows = [
            (self._named(first_uses[fact.name]), as_words(fact.releases))
            for fact in dict.fromkeys(self._report.facts)
        ]
        return [
            folded(
                counted(len(rows), "fact"), _table(("Fact", "Tried on"), rows), kind="ledger-page"
            )
        ]

    def advice(self) -> list[nodes.Node]:
        rows = [
            (self._title(statement.page), self._link(statement))
            for statement in self._report.statements
            if statement.kind == "advice"
        ]
        title = counted(len(rows), "piece") + " of advice"
        return [folded(title, _table(("Page", "Words"), rows), kind="ledger-page")]

    def cited(self) -> list[nodes.Node]:
        def address(url: str) -> Markup:
            return _LINK.format("external", url, url.removeprefix("https://"))

        return self._statements("cite", "Source", address)

    def exceptions(self) -> list[nodes.Node]:
        return self._statements("exception", "Reason", str)

    def _unreplayed(self, claim: Claim) -> set[str]:
        """The releases that have not reproduced all that the claim rests on."""
        return {self._release_of[one] for one in claim.fingerprints if one not in self._replayed}

    def _standing(self, claim: Claim, *, brief: bool = False) -> str:
        if claim.basis in _OTHER_BASES:
            return _OTHER_BASES[claim.basis]
        if not (missing := self._unreplayed(claim)):
            return REPLAYED
        if not (done := set(claim.releases) - missing):
            return NOT_REPLAYED
        return "replayed on some of its releases" if brief else f"replayed on {as_words(done)} only"

    def _by_page(self, claims: Iterable[Claim], view: str) -> list[nodes.Node]:
        def name(page: str) -> str:
            return f"{view}-{PurePosixPath(page).name}"

        pages: dict[str, list[Sequence[str]]] = defaultdict(list)
        for claim in claims:
            code = _code(claim.expression)
            releases, standing = (
                as_words(claim.releases) if claim.releases else "any",
                self._standing(claim),
            )
            pages[claim.page].append((self._link(claim), code, claim.value, releases, standing))
        return [
            folded(
                f"{self._title(page)} ({counted(len(rows), 'claim')})",
                _table(("Words", "Expression", "Value", "Releases", "Rests on"), rows, name(page)),
                kind="ledger-page",
            )
            for page, rows in pages.items()
        ] or [nodes.paragraph("", "There are none.")]

    def _statements(self, kind: str, heading: str, cell: Callable[[str], str]) -> list[nodes.Node]:
        rows = [
            (self._title(statement.page), self._link(statement), cell(statement.source))
            for statement in self._report.statements
            if statement.kind == kind
        ]
        if not rows:
            return [nodes.paragraph("", "There are none.")]
        return [_table(("Page", "Words", heading), rows)]

    def _title(self, page: str) -> str:
        return self._app.env.titles[page].astext()

    def _named(self, use: RuleUse) -> Markup:
        """By the name of its rule or fact, since its own words may be half a sentence."""
        words = _PROPER.sub(lambda name: _SPELLINGS[name[0]], use.name.replace("_", " "))
        return self._link(replace(use, words=words[0].upper() + words[1:]))

    def _link(self, entry: Claim | Statement | RuleUse) -> Markup:
        if entry.page not in self._addresses:
            self._addresses[entry.page] = self._app.builder.get_relative_uri(self._here, entry.page)
        words = Markup().join(
            _code(part.astext()) if isinstance(part, nodes.literal) else part.astext()
            for part in spans(entry.words)
        )
        return _LINK.format("internal", f"{self._addresses[entry.page]}#{entry.anchor}", words)


_HAS_LEDGER = "dagclock_has_ledger"
_VIEWS = (
    "totals",
    "versions",
    "claims",
    "alone",
    "rules",
    "facts",
    "cited",
    "exceptions",
    "advice",
)


def _code(text: str) -> Markup:
    kinds = "literal cron" if is_cron(text) else "literal"
    return Markup('<code class="{}">{}</code>').format(kinds, text)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], name: str = "") -> nodes.raw:
    """As the theme would write it. Thousands of cells would be slow to write as nodes.

    A cell is escaped unless it is `Markup`.
    """
    head = "".join(f'<th class="head"><p>{escape(heading)}</p></th>' for heading in headings)
    cells = ("".join(f"<td><p>{escape(cell)}</p></td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{row}</tr>\n" for row in cells)
    named = f' id="{escape(name)}"' if name else ""
    html = (
        f'<div class="pst-scrollable-table-container"><table class="table"{named}>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    return nodes.raw("", html, format="html")


class LedgerView(SphinxDirective):
    """Leaves a place for a table, which can be filled only when every page has been read."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        if self.arguments[0] not in _VIEWS:
            raise self.error(f"a ledger shows one of: {', '.join(_VIEWS)}")
        self.env.metadata[self.env.docname][_HAS_LEDGER] = True
        record = self._read_record(current_page(self.env).path.with_name(RECORD))
        return [built_text(classes=["ledger"], view=self.arguments[0], record=record)]

    def _read_record(self, path: Path) -> dict[str, Any]:
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else {}
        except (ValueError, TypeError) as error:
            raise self.error(f"cannot read {RECORD}: {error}; `make replay` writes it") from None


def _fill(app: Sphinx, doctree: nodes.document, here: str) -> None:
    if app.builder.name == "dummy":
        return
    if places := [node for node in doctree.findall(built_text) if "view" in node]:
        ledger = Ledger(app, here, places[0]["record"])
        for place in places:
            place += getattr(ledger, place["view"])()


def _pages_to_fill(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """A change to any page changes them."""
    return [page for page, metadata in env.metadata.items() if _HAS_LEDGER in metadata]


def setup(app: Sphinx) -> None:
    app.add_directive("ledger", LedgerView)
    app.connect("env-updated", _pages_to_fill)
    app.connect("doctree-resolved", _fill)
