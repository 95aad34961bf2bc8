"""Tries rules. Each kind of story is drawn once, and played once on a release for all its rules."""

import sys
import traceback
from collections import Counter
from collections.abc import Collection, Generator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import GeneratorType, ModuleType
from zlib import crc32

from dagclock.book.recording import recording
from dagclock.book.release_words import as_words
from dagclock.book.report import Failure, PageSimulation, Trial
from dagclock.book.rules.drawing import Drawn, draw, smallest
from dagclock.book.rules.writing import Rule, Stories, Story
from dagclock.errors import DagclockError
from dagclock.model.release import RELEASES

_PACKAGE = "book_rules"
# A release plays on, through up to this many times its share, while a premise is seldom met.
_SPARE, _SELDOM = 5, 2


def load_rules(folder: Path) -> dict[str, Rule]:
    """Imports the folder as a package, so that its files can say `from .stories import ...`."""
    sys.modules[_PACKAGE] = package = ModuleType(_PACKAGE)
    package.__path__ = [str(folder)]
    rules: dict[str, Rule] = {}
    for file in sorted(folder.glob("*.py")):
        for rule in vars(import_module(f"{_PACKAGE}.{file.stem}")).values():
            if isinstance(rule, Rule) and rules.setdefault(rule.name, rule) is not rule:
                raise DagclockError(f"there are two rules named {rule.name}")
    return rules


def failure_of(error: BaseException, folder: Path) -> Failure:
    """Blames the last line of the authors' own that it came through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
    ours = [place for place in places if Path(place[0]).is_relative_to(folder)]
    file, line = ours[-1] if ours else (str(folder), 0)
    return Failure(file, line or 0, f"{type(error).__name__}: {error}")


@dataclass(frozen=True)
class _Verdict:
    applies: bool
    false_at: int = 0  # The line of the `yield` that was false.


def _line_reached(said: Generator[object, None, None]) -> int:
    assert isinstance(said, GeneratorType) and said.gi_frame
    return said.gi_frame.f_lineno


def _judge(rule: Rule, story: Story) -> _Verdict:
    applies, said = False, rule.holds(story)
    for truth in said:
        if not isinstance(truth, bool):
            said.throw(DagclockError(f"a rule yields True or False, not {truth!r:.60}"))
        if not truth:
            return _Verdict(True, _line_reached(said))
        applies = True
    return _Verdict(applies)


@dataclass(frozen=True)
class _Case:
    kind: Stories
    release: str
    place: int  # Among those drawn.


@dataclass
class _Progress:
    rule: Rule
    played: int = 0
    met: list[_Case] = field(default_factory=list)
    failure: Failure | None = None

    def is_met_on(self, release: str) -> bool:
        return sum(case.release == release for case in self.met) >= _SELDOM


class Trials:
    """`effort` multiplies the number of stories."""

    def __init__(self, folder: Path, effort: int) -> None:
        self._folder, self._effort = folder, effort
        self._drawn: dict[Stories, list[Drawn]] = {}
        self._samples: dict[_Case, PageSimulation] = {}

    def run(self, rules: Collection[Rule]) -> dict[str, Trial]:
        progress = [_Progress(rule) for rule in rules]
        for kind in dict.fromkeys(kind for rule in rules for kind in rule.kinds):
            sharing = [one for one in progress if kind in one.rule.kinds]
            try:
                self._try_kind(kind, sharing)
            except Exception as error:  # The story's own code is at fault.
                for one in sharing:
                    one.failure = failure_of(error, self._folder)
        return {one.rule.name: self._trial(one) for one in progress}

    def _count(self, kind: Stories) -> int:
        return _SPARE * kind.count * self._effort

    def _try_kind(self, kind: Stories, sharing: list[_Progress]) -> None:
        drawn = self._drawn[kind] = draw(kind, self._count(kind))
        places = list(range(len(drawn)))
        for turn, release in enumerate(RELEASES):
            # Releases mostly agree, so each begins at another story, and more get tried.
            first = turn * len(drawn) // len(RELEASES)
            due = [one for one in sharing if release in one.rule.releases]
            for played, place in enumerate(places[first:] + places[:first]):
                due = [one for one in due if not one.failure]
                is_enough = played >= kind.count * self._effort
                if not due or (is_enough and all(one.is_met_on(release) for one in due)):
                    break
                story = kind.play(release, drawn[place])
                for one in due:
                    self._try_rule(one, story, _Case(kind, release, place))

    def _try_rule(self, progress: _Progress, story: Story, case: _Case) -> None:
        progress.played += 1
        try:
            verdict = _judge(progress.rule, story)
        except Exception as error:
            failure, drawn = failure_of(error, self._folder), self._drawn[case.kind][case.place]
            message = f"{failure.message}, on Airflow {case.release} in {_call(case.kind, drawn)}"
            progress.failure = Failure(failure.file, failure.line, message)
            return
        if verdict.false_at:
            progress.failure = self._counter_example(progress.rule, case)
        elif verdict.applies:
            progress.met.append(case)

    def _counter_example(self, rule: Rule, case: _Case) -> Failure:
        def verdict(drawn: Drawn) -> _Verdict:
            return _judge(rule, case.kind.play(case.release, drawn))

        drawn = smallest(case.kind, self._count(case.kind), lambda one: bool(verdict(one).false_at))
        story = case.kind.play(case.release, drawn)
        steps = [
            f"  {step.now:%Y-%m-%d %H:%M}  {step.action}, and {len(step.made)} new"
            for step in story.steps
        ]
        message = [
            f"the rule {rule.name} is false on Airflow {case.release}. The smallest story:",
            f"  {_call(case.kind, drawn)}",
            *steps,
            *(f"  {line}" for line in repr(story.runs).splitlines()),
        ]
        return Failure(rule.holds.__code__.co_filename, verdict(drawn).false_at, "\n".join(message))

    def _trial(self, progress: _Progress) -> Trial:
        rule, failure = progress.rule, progress.failure
        met = Counter(case.release for case in progress.met)
        if not failure and (idle := set(rule.releases) - met.keys()):
            code = rule.holds.__code__
            message = f"no story met the premise of {rule.name} on Airflow {as_words(idle)}"
            failure = Failure(code.co_filename, code.co_firstlineno, message)
        sample = () if failure else tuple(map(self._recorded, _sample(progress.met)))
        said = rule.name, rule.wordings, rule.about, rule.releases
        return Trial(*said, progress.played, met.total(), sample, failure)

    def _recorded(self, case: _Case) -> PageSimulation:
        if case not in self._samples:
            with recording() as made:
                case.kind.tell(case.release, **self._drawn[case.kind][case.place])
            self._samples[case] = PageSimulation.of("", 0, made[0].fingerprint, made[0].as_json())
        return self._samples[case]


def _sample(met: list[_Case]) -> list[_Case]:
    """One story for each line. Rules that share stories mostly pick the same, to spare replays."""
    sample = []
    for major in sorted({RELEASES[case.release].major for case in met}):
        of_line = [case for case in met if RELEASES[case.release].major == major]
        releases = list(dict.fromkeys(case.release for case in of_line))
        chosen = releases[crc32(of_line[0].kind.tell.__name__.encode()) % len(releases)]
        sample.append(next(case for case in of_line if case.release == chosen))
    return sample


def _call(kind: Stories, drawn: Drawn) -> str:
    values = ", ".join(f"{name}={drawn[name]}" for name in kind.choices)
    return f"{kind.tell.__name__}({values})"
