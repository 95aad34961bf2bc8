"""The `rule` role. Its verdict waits until all pages are read, when the trials are in."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole

from dagclock.book.context.cases import ruled_out
from dagclock.book.context.evidence import kept_evidence
from dagclock.book.context.setting import Reach, Setting, asserted
from dagclock.book.context.surroundings import setting_of
from dagclock.book.context.turns import denial
from dagclock.book.context.versions import named_versions, single_versions
from dagclock.book.elements import anchor, marked, settled, spans
from dagclock.book.marks import ReleaseMark, mark_of, releases_of
from dagclock.book.page import INSPECT, OF_THE_RULES, current_page, page_reports
from dagclock.book.release_words import as_words
from dagclock.book.report import Fact, Failure, Report, RuleUse, Trial
from dagclock.book.rules.runner import FOLDER, names_in, runner_for
from dagclock.book.source import split_role
from dagclock.model.release import RELEASES

logger = logging.getLogger(__name__)


class RuleRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        page = current_page(self.env)
        line = page.source.take(self.name, self.text, self.lineno).line
        if not (halves := split_role(self.text)):
            page.fail(line, f'the {self.name} "{self.text}" needs its name: write `words <name>`')
            return [nodes.inline("", self.text, classes=["rule"])], []
        words, name = halves
        # The ledger leads to the first words of each, and a target for all would slow the build.
        targets = self.env.temp_data.setdefault("dagclock_rule_targets", {})
        is_first = name not in targets
        target = targets.setdefault(name, f"rule-{len(targets) + 1}")
        node = marked("", "", *spans(words), classes=["claim", "rule"], note="")
        node.attributes |= {"rule": name, "words": words, "target": target}
        node.line = line
        self.complete(node)
        return [anchor(self.inliner.document, target), node] if is_first else [node], []

    def complete(self, node: marked) -> None:
        pass


def _spoken_of(
    words: str, setting: Setting, allowed: frozenset[str], mark: ReleaseMark | None
) -> frozenset[str]:
    """The releases that a reader takes the words to be about. With no name or mark, that is all."""
    named = asserted(words, named_versions)
    named = named or setting.governing(named_versions, Reach.SENTENCE)
    named = named or setting.governing(single_versions, Reach.SECTION)
    if not named:
        return allowed & mark.releases if mark else allowed
    return frozenset(
        name
        for name in allowed
        for said in named
        if name in said.meaning.releases
        or (not said.meaning.releases and RELEASES[name].major in said.meaning.lines)
    )


def uses_in(env: BuildEnvironment, written: list[marked], kind: str) -> Iterator[RuleUse]:
    page = current_page(env)
    for node in written:
        line, words = node.line or 0, node["words"]
        setting = setting_of(node, kept_evidence(env))
        if turn := denial(setting):
            page.fail(line, f'the {kind} "{words}" is turned round by "{turn}"')
        releases = _spoken_of(words, setting, releases_of(page, node), mark_of(page, node))
        opposites = frozenset(ruled_out(words, setting) if kind == "rule" else ())
        yield RuleUse(page.name, line, node["target"], words, node["rule"], releases, opposites)


def _note_uses(app: Sphinx, doctree: nodes.document) -> None:
    written = [one for one in settled(doctree, marked) if one["classes"] == ["claim", "rule"]]
    current_page(app.env).report.rule_uses += uses_in(app.env, written, "rule")


@cache
def plain(words: str) -> str:
    """Without what cannot change their meaning: capitals, articles, emphasis and punctuation."""
    parts = re.findall(r"`[^`]*`|[\w'.-]*\w", words)
    parts = [part if "`" in part else part.lower() for part in parts]
    return " ".join(part for part in parts if part not in ("a", "an", "the"))


def misfits(use: RuleUse, backer: Trial | Fact, kind: str) -> Iterator[str]:
    """How the words say more than, or other than, what their rule or fact is written for."""
    if plain(use.words) not in map(plain, backer.wordings):
        yield (
            f'the {kind} {use.name} does not say "{use.words}". If its code shows that, '
            "add the words to its docstring, as a paragraph"
        )
    if not use.releases:
        yield f'the versions named around "{use.words}" are not among those of its mark'
    if untried := use.releases - set(backer.releases):
        yield (
            f'"{use.words}" reads as true of Airflow {as_words(untried)}, but {use.name} is for '
            f"{as_words(backer.releases)}: name the version, or mark the releases"
        )


def _objections(use: RuleUse, trial: Trial | None) -> Iterator[str]:
    if trial is None:
        yield f"there is no rule named {use.name} in {FOLDER}/"
        return
    yield from misfits(use, trial, "rule")
    for case in use.ruled_out.intersection(trial.about):
        yield f'{use.name} is about "{case}", but "{use.words}" stands under the opposite'


class _Rules:
    def start(self, app: Sphinx, env: BuildEnvironment, to_read: list[str]) -> None:
        kept = (report for page, report in page_reports(env).items() if page not in to_read)
        names = {use.name for report in kept for use in report.rule_uses}
        names |= names_in(Path(env.doc2path(page)) for page in to_read)
        self._runner = runner_for(Path(app.srcdir), names)

    def judge(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        with closing(self._runner):
            results, reports = self._runner.results(), page_reports(env)
        if isinstance(results, Failure):
            _report(results)
            return []
        uses = [use for page in sorted(reports) for use in reports[page].rule_uses]
        for use in uses:
            for objection in _objections(use, results.get(use.name)):
                logger.warning("%s", objection, location=(use.page, use.line))
        first_uses = {use.name: use for use in reversed(uses) if use.name in results}
        report = reports[OF_THE_RULES] = Report()
        for name, use in reversed(first_uses.items()):
            report.trials.append(trial := results[name])
            report.simulations += [replace(s, page=use.page, line=use.line) for s in trial.sample]
            if trial.failure:
                _report(trial.failure)
        return []


def _report(failure: Failure) -> None:
    logger.warning("%s", failure.message, location=f"{failure.file}:{failure.line}")


def setup(app: Sphinx) -> None:
    rules = _Rules()
    app.add_role("rule", RuleRole())
    # Before the reruns' worker starts, or this process would hold its pipe open.
    app.connect("env-before-read-docs", rules.start, priority=400)
    app.connect("doctree-read", _note_uses, priority=INSPECT)
    app.connect("env-updated", rules.judge)
