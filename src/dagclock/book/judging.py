"""Holds each check to every release that its marks allow, and each mark to its checks."""

from collections import defaultdict
from collections.abc import Iterable
from operator import is_

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.checks import Check, LineFault, Result
from dagclock.book.elements import built_text, marked, spans
from dagclock.book.marks import ReleaseMark, mark_of
from dagclock.book.page import JUDGE, Page, current_page
from dagclock.book.release_words import as_words, in_order, line_of
from dagclock.book.reruns import FIRST_RUN, lineup, older_releases
from dagclock.model.release import NEWEST, RELEASES

_GUIDE = "(see Releases in docs/writing.md)"
_SPOILT = "it rests on a cell that fails there"


class Judged:
    """A check, with its result in each run that bears on it."""

    def __init__(self, page: Page, check: Check) -> None:
        self.check, self.mark = check, mark_of(page, check.node)
        results = {run: check.result(run) for run in (FIRST_RUN, *older_releases())}
        told = {RELEASES[name].major for result in results.values() for name in result.releases}
        self.lines = told or set(NEWEST)
        self.results = {
            run: result
            for run, result in results.items()
            if run == FIRST_RUN or RELEASES[run].major in self.lines
        }
        self.allowed = [run for run in self.results if self._allows(run)]

    def _allows(self, run: str) -> bool:
        releases = [lineup(run)[line].name for line in self.lines]
        return self.mark is None or all(map(self.mark.allows, releases))

    def on(self, release: str) -> Result:
        return self.results.get(release, self.results[FIRST_RUN])

    def confirms(self, release: str) -> bool:
        return self.on(release).holds and release in self.on(release).releases

    def releases_in(self, runs: Iterable[str]) -> set[str]:
        newest = {NEWEST[line].name for line in self.lines}
        return {name for run in runs for name in ({run} if run else newest)}

    def problems(self, runs: list[str]) -> list[LineFault]:
        """What is wrong in these runs, each said once, with the releases on which it is."""
        failing = [run for run in runs if not self.results[run].holds]
        holding = {name for name in RELEASES if self.confirms(name)}
        holding -= self.releases_in(failing)
        if FIRST_RUN in failing and not (holding or self.mark):
            return self.results[FIRST_RUN].problems
        where = defaultdict(list)
        for run in failing:
            for problem in self.results[run].problems or [LineFault(self.check.line, _SPOILT)]:
                where[problem].append(run)
        advice = self._advice(holding, self.releases_in(failing))
        return [
            LineFault(line, f"on Airflow {as_words(self.releases_in(runs))}, {message}. {advice}")
            for (line, message), runs in where.items()
        ]

    def _advice(self, holding: set[str], failing: set[str]) -> str:
        holding = {name for name in holding if line_of(name) & failing}
        if self.mark and self.mark.releases & failing:
            rest = f"; this holds on {as_words(holding)}" if holding else ""
            return f'The mark "{self.mark.words}" on line {self.mark.line} is untrue{rest}'
        if not holding:
            return f"Make it hold on every release {_GUIDE}"
        good, bad = f"On {as_words(holding)}", f"On {as_words(failing)}"
        how = {
            "cell": f"put `:::{{section-on}} {good}` above it",
            "claim": f"write {{on}}`{good}` before it, and {{on}}`{bad}` before what happens there",
        }.get(self.check.kind, f"put it in a `::::{{block-on}} {good}`")
        return f"Make it hold on every release, or {how} {_GUIDE}"


def _judge_checks(page: Page, checks: list[Judged]) -> bool:
    """Returns whether they all hold."""
    all_hold = True
    broken: set[str] = set()  # Reruns in which a cell has failed. What follows from it is not news.
    for judged in checks:
        runs = [run for run in judged.allowed if run not in broken]
        if judged.results[FIRST_RUN].spoilt:
            all_hold = False
        elif not judged.allowed:
            all_hold = False
            page.fail(judged.check.line, "its marks leave no releases on which to check this")
        elif failing := [run for run in runs if not judged.results[run].holds]:
            all_hold = False
            for problem in judged.problems(runs):
                page.fail(*problem)
            broken.update(failing if judged.check.kind == "cell" else ())
        elif runs:
            judged.check.accept(runs)
    return all_hold


class MarkRules:
    """A mark must be true, be needed, and go with word of what happens on the other releases."""

    def __init__(self, page: Page, checks: list[Judged]) -> None:
        self._page = page
        self._checks = {mark: [one for one in checks if one.mark is mark] for mark in page.marks}
        self._sections = {mark: _sections_around(mark.node) for mark in page.marks}

    def problem(self, mark: ReleaseMark) -> str | None:
        checks = self._checks[mark]
        if mark.kind == "otherwise" or (not checks and self._may_go_unchecked(mark)):
            return None
        if unchecked := mark.releases - self._confirmed(mark):
            return f"has nothing in it that is checked on {as_words(unchecked)}"
        others = {name for name in mark.left_out if not mark.outer or mark.outer.allows(name)}
        holding = {name for name in others if all(one.on(name).holds for one in checks)}
        if needless := holding & self._confirmed(mark):
            return f"is not needed for {as_words(needless)}: all that it covers holds there too"
        if untold := self._tell_of_imports(mark, others - self._told_beside(mark)):
            place = "its body" if mark.kind == "section" else "another mark in the same section"
            return f"needs a claim in {place}, to say what happens on {as_words(untold)}"
        return None

    def _confirmed(self, mark: ReleaseMark) -> set[str]:
        return {name for name in RELEASES if any(one.confirms(name) for one in self._checks[mark])}

    def _may_go_unchecked(self, mark: ReleaseMark) -> bool:
        """It repeats a mark that is checked, as a summary does, or holds what no cell can check."""
        checked = [other.releases for other, checks in self._checks.items() if checks]
        return mark.releases in checked or _holds_what_no_cell_checks(mark)

    def _told_beside(self, mark: ReleaseMark) -> set[str]:
        told: set[str] = set()
        for other in self._page.marks:
            if mark.kind == "section":
                is_beside = other.node.parent is mark.node
            else:
                is_beside = other.kind in ("words", "block") and self._share_a_section(mark, other)
            if is_beside and self._checks[other]:
                told |= other.releases & self._confirmed(other)
            elif is_beside and _holds_what_no_cell_checks(other):
                told |= other.releases
        return told

    def _share_a_section(self, mark: ReleaseMark, other: ReleaseMark) -> bool:
        """Or one stands in a subsection of the other's."""
        return all(map(is_, self._sections[mark], self._sections[other]))

    def _tell_of_imports(self, mark: ReleaseMark, untold: set[str]) -> set[str]:
        """Where a listing fails to import, that is what happens. Returns the other releases."""
        for listing in (one for one in self._checks[mark] if one.check.kind == "listing"):
            reasons = defaultdict(set)
            for name in in_order(untold):
                for problem in listing.on(name).problems:
                    reasons[problem.message].add(name)
            for reason, names in reasons.items():
                sentence = nodes.paragraph("", "", *spans(f"On {as_words(names)}, {reason}."))
                mark.node += built_text("", sentence, classes=["release-import"])
                untold = untold - names
        return untold


def _holds_what_no_cell_checks(mark: ReleaseMark) -> bool:
    cited = any({"cite", "fact"} & set(words["classes"]) for words in mark.node.findall(marked))
    return cited or any(mark.node.findall(nodes.literal_block))


def _sections_around(node: nodes.Node | None) -> list[nodes.section]:
    """Outermost first."""
    if node is None:
        return []
    return _sections_around(node.parent) + ([node] if isinstance(node, nodes.section) else [])


def _judge(app: Sphinx, doctree: nodes.document) -> None:
    page = current_page(app.env)
    page.end_runs()
    checks = [Judged(page, check) for check in page.checks]
    if _judge_checks(page, checks):
        rules = MarkRules(page, checks)
        for mark in page.marks:
            if problem := rules.problem(mark):
                page.fail(mark.line, f'the mark "{mark.words}" {problem} {_GUIDE}')


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _judge, priority=JUDGE)
