"""The `quiz` directive: a prediction whose right answer the build works out."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, pairwise
from string import ascii_uppercase
from textwrap import dedent

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from dagclock.book.checks import Check, LineFault, Result
from dagclock.book.claims import Outcome, as_words, compare, on_trial, record
from dagclock.book.context.evidence import Evidence
from dagclock.book.elements import anchor, box, folded, marked
from dagclock.book.page import current_page
from dagclock.book.report import Feature
from dagclock.book.source import ROLE, split_role
from dagclock.book.words.compare import mean_the_same

_OPTION = re.compile(r"[-*] \[([ xX])\] +(\S.*)")
_LIKE_AN_OPTION = re.compile(r"\s*(?:[-*+\u2013]|\d+[.)])?\s*\[\s*[xX*]?\s*\](?!\()")


@dataclass
class Option:
    offset: int  # Lines into the quiz's body.
    is_key: bool
    text: str
    feedback: str
    outcomes: list[Outcome] = field(default_factory=list)

    def holds(self, run: str) -> bool:
        return all(outcome.on(run).holds for outcome in self.outcomes)

    def verdict(self, letter: str) -> str:
        return f"{letter} is right." if self.is_key else f"Not {letter}."


def split_quiz(lines: list[str]) -> tuple[str, list[Option]]:
    """A quiz's body as its question and its options."""
    starts = {n: found for n, line in enumerate(lines) if (found := _OPTION.fullmatch(line))}
    options = [
        Option(n, starts[n][1] != " ", starts[n][2].strip(), dedent("\n".join(lines[n + 1 : end])))
        for n, end in pairwise([*starts, len(lines)])
    ]
    return "\n".join(lines[: min(starts, default=len(lines))]), options


class Quiz(SphinxDirective):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        page = current_page(self.env)
        # MyST counts one line too many for a directive that is the first thing in another.
        self.lineno -= self.lineno - 1 in page.source.lines_with(r"^ *:{3,}\{quiz\}")
        page.report.features.append(Feature(page.name, self.lineno, "quiz"))
        question, options = split_quiz(list(self.content))
        if not question.strip() or not 2 <= len(options) <= len(ascii_uppercase):
            page.fail(
                self.lineno,
                "a quiz needs a question, then two or more options: `- [ ] wrong`, `- [x] right`",
            )
            return []
        name = f"quiz-{self.env.new_serialno('quiz') + 1}"
        quiz = box("quiz", anchor(self.state.document, name), nodes.Text("Predict"))
        self.set_source_info(quiz)
        quiz += self._parse(question, 0, "quiz-question")
        choices = nodes.enumerated_list(enumtype="upperalpha", classes=["quiz-options"])
        answers: list[nodes.Node] = []
        for letter, option in zip(ascii_uppercase, options, strict=False):
            choices += nodes.list_item("", nodes.paragraph("", "", *self._try(option)))
            for words in choices[-1].findall(marked) if option.is_key else ():
                words["is_key"] = True
            answer = self._parse(option.feedback, option.offset + 1, "quiz-feedback")
            answer.insert(0, nodes.paragraph("", option.verdict(letter), classes=["quiz-verdict"]))
            answer["classes"] += [f"option-{letter}", "right" if option.is_key else "wrong"]
            answers.insert(0 if option.is_key else len(answers), answer)
        quiz += [choices, folded("Show the answer", *answers, kind="quiz-answer")]
        self._check_feedback(options)
        self._check_stray_options()
        self._check_distinct(options)

        def accept(runs: list[str]) -> None:
            for outcome in next(option for option in options if option.is_key).outcomes:
                releases = record(page, outcome, name, runs).releases
                for words in choices.findall(marked):
                    words["releases"] = releases

        page.checks.append(Check("quiz", quiz, self.lineno, partial(self._result, options), accept))
        return [quiz]

    def _line(self, option: Option) -> int:
        return self.lineno + self.content_offset + option.offset + 1

    def _parse(self, text: str, offset: int, kind: str) -> nodes.container:
        node = nodes.container(classes=[kind], is_div=True)
        self.state.nested_parse(StringList(text.split("\n")), self.content_offset + offset, node)
        return node

    def _try(self, option: Option) -> list[nodes.Node]:
        """Render an option, and find out whether it is true."""
        page, text, line = current_page(self.env), option.text, self._line(option)
        if not ROLE.search(text):
            shared = f" <{self.arguments[0]}>" if self.arguments and not split_role(text) else ""
            option.outcomes = [compare(page, text + shared, line)]
            return [as_words(self.env, option.outcomes[0])]
        with on_trial(self.env) as option.outcomes:
            content, _ = self.state.inline_text(text, line - 1)
        if not option.outcomes:
            page.fail(line, "this option has nothing to check")
        return list(content)

    def _check_feedback(self, options: list[Option]) -> None:
        seen = {""}
        for option in options:
            feedback = " ".join(option.feedback.split())
            if feedback in seen:
                current_page(self.env).fail(
                    self._line(option),
                    f'the option "{option.text}" needs feedback of its own, indented below it',
                )
            seen.add(feedback)

    def _check_stray_options(self) -> None:
        """One that is slightly off would pass for feedback, unchecked."""
        for offset, text in enumerate(self.content):
            if _LIKE_AN_OPTION.match(text) and not _OPTION.fullmatch(text):
                current_page(self.env).fail(
                    self.lineno + self.content_offset + offset + 1,
                    "write this option at the margin, as `- [ ] words` or `- [x] words`",
                )

    def _check_distinct(self, options: list[Option]) -> None:
        for first, second in combinations(options, 2):
            one, other = ([o.evidence for o in option.outcomes] for option in (first, second))
            match one, other:
                case [Evidence() as a], [Evidence() as b] if a.expression == b.expression:
                    if not (a.holds and b.holds) and mean_the_same(a.words, b.words, a.value):
                        current_page(self.env).fail(
                            self._line(second), f'"{a.words}" and "{b.words}" mean the same'
                        )

    def _result(self, options: list[Option], run: str) -> Result:
        """Exactly one option must be true, and that one must be the key."""
        outcomes = [outcome.on(run) for option in options for outcome in option.outcomes]
        releases = frozenset(name for outcome in outcomes for name in outcome.releases)
        if any(outcome.holds is None for outcome in outcomes):
            problems = [LineFault(one.line, one.problem) for one in outcomes if one.problem]
            return Result(problems, releases, spoilt=not problems)
        values = "; ".join(dict.fromkeys(f"`{o.expression}` is {o.value}" for o in outcomes))
        true = [option for option in options if option.holds(run)]
        keys = [option for option in options if option.is_key]
        if len(true) != 1:
            which = " and ".join(f'"{option.text}"' for option in true)
            count = f"{which} do" if true else "none does"
            message = f"exactly one option must match, but {count}: {values}"
        elif keys != true:
            message = f'only "{true[0].text}" is right, so mark it alone with [x]: {values}'
        else:
            return Result([], releases)
        return Result([LineFault(self._line(keys[0]) if keys else self.lineno, message)], releases)


def setup(app: Sphinx) -> None:
    app.add_directive("quiz", Quiz)
