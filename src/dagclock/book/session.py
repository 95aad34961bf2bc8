"""Runs one chapter's cells in this process, and gives the outputs that a kernel would."""

import ast
import io
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    chdir,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar

from IPython.core.formatters import DisplayFormatter
from IPython.display import display
from IPython.lib.pretty import pretty
from nbformat import NotebookNode

from dagclock.airflow import Airflow
from dagclock.book.dataflow import Dataflow, Provenance, with_simulations
from dagclock.book.isolation import ProcessState
from dagclock.book.recording import Recorder, Recording, recording
from dagclock.book.report import PageSimulation
from dagclock.book.ties import Footprint
from dagclock.book.time_limit import TimeLimit, TookTooLong
from dagclock.model.release import NEWEST, Release

T = TypeVar("T")
_SILENCED = re.compile(r"^[^#\n]*;\s*(?:#.*\s*)*\Z", re.MULTILINE)  # As in IPython.


class CodeFailed(Exception):
    """A cell or an expression could not give a result."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class Spoilt(Exception):
    """The code depends on a cell that failed, which has been reported already."""


@dataclass
class CellRun:
    result: object = None
    outputs: list[NotebookNode] = field(default_factory=list)
    simulations: list[Recording] = field(default_factory=list)
    failure: CodeFailed | None = None
    raised: bool = False  # As it was meant to.
    spoilt: bool = False  # Some of it was left out, since it rests on a cell that failed.
    shared: list[int] = field(default_factory=list)  # Statements that any later cell may need.


class _Stream(io.TextIOBase):
    def __init__(self, name: str, keep: Callable[[NotebookNode], None]) -> None:
        self._name, self._keep = name, keep

    def write(self, text: str) -> int:
        if text:
            self._keep(_output("stream", name=self._name, text=text))
        return len(text)


def _output(kind: str, **fields: object) -> NotebookNode:
    return NotebookNode(output_type=kind, **fields)


@cache
def _formatter() -> Any:
    return DisplayFormatter()


def _formatted(value: object) -> dict[str, Any]:
    # Without a shell, IPython prints the error of a `_repr_*_` method and carries on.
    with redirect_stderr(io.StringIO()) as errors:
        data, metadata = _formatter().format(value)
    if "Traceback" in errors.getvalue():
        raise RuntimeError(f"cannot show it: {errors.getvalue().splitlines()[-1]}")
    return {"data": data, "metadata": metadata}


# Each rerun of a page meets the same code, so it is parsed and compiled once.
@lru_cache(1024)
def _parsed(source: str, line: int, mode: str) -> Any:
    return ast.parse("\n" * (line - 1) + source, mode=mode)


def expression_tree(expression: str) -> ast.expr:
    tree: ast.expr = _parsed(f"({expression})", 1, "eval").body
    return tree


@lru_cache(4096)
def _compiled(code: ast.stmt | ast.expr, file: str) -> CodeType:
    if isinstance(code, ast.expr):
        return compile(ast.Expression(code), file, "eval")
    return compile(ast.Module([code], []), file, "exec")


def _of_something(test: Callable[[Iterable[object]], bool]) -> Callable[[Iterable[object]], bool]:
    """`all` of nothing is true and `any` of nothing is false, whatever was asked."""

    def guarded(items: Iterable[object]) -> bool:
        rest = iter(items)
        if not (first := list(islice(rest, 1))):
            raise ValueError(f"{test.__name__}() of an empty collection checks nothing")
        return test(chain(first, rest))

    return guarded


class Session:
    """A chapter's names and simulations. Call `close` when the chapter ends.

    `rerun_on` gives the releases that stand in for the newest. A rerun leaves what it displays
    as plain text, until `dress` is called.
    """

    def __init__(
        self, page: Path, seconds: float, rerun_on: dict[int, Release] | None = None
    ) -> None:
        self._file, self._folder = str(page), str(page.parent)
        self._is_rerun = rerun_on is not None
        self._names: dict[str, object] = {"__name__": "__main__", "display": self._display}
        self._names |= {test.__name__: _of_something(test) for test in (all, any)}
        self._outputs: list[NotebookNode] = []
        self._undressed: list[tuple[NotebookNode, object]] = []
        self._is_surrounded = False
        self._has_failed_cell = False
        self._flow = Dataflow()
        self._snapshot = ProcessState()
        self._exits = ExitStack()
        self._limit = TimeLimit(seconds)
        self._exits.callback(self._limit.close)
        self._exits.callback(self._names.clear)
        self._exits.callback(self._snapshot.restore)
        self.recorder = Recorder(rerun_on or NEWEST)
        self.simulations = self.recorder.recordings
        self.lines: list[int] = []  # Where each simulation was made.
        self._variables: set[str] = set()  # Touched since the last footprint.
        self._earlier: set[str] = set()  # And before it.
        self._lines_taken = 0

    def take_footprint(self) -> Footprint:
        """Of all that has been run since the last one was taken."""
        lines = frozenset(self.recorder.lines[self._lines_taken :])
        variables, self._variables = frozenset(self._variables), set()
        self._earlier |= variables
        self._lines_taken = len(self.recorder.lines)
        return Footprint(variables, lines)

    def finished(self, page: str) -> list[PageSimulation]:
        """Its simulations, at the chapter's end. What it did to the process is undone."""
        self._snapshot.restore()
        self._lines_taken = 0  # Every rerun has its own to hand over.
        return [
            PageSimulation.of(page, line, made.fingerprint, made.as_json())
            for made, line in zip(self.simulations, self.lines, strict=True)
        ]

    def close(self) -> None:
        self._exits.close()

    def run(
        self, source: str, line: int, *, should_raise: bool = False, only: list[int] | None = None
    ) -> CellRun:
        """Run a cell whose code starts at this line of the chapter, or `only` some statements."""
        run = CellRun()
        self._outputs, self._undressed = run.outputs, []
        try:
            cell = _parsed(source, line, "exec")
        except SyntaxError as error:
            run.failure = CodeFailed(f"SyntaxError: {error.msg}", error.lineno or line)
            return run
        statements = cell.body if only is None else [cell.body[index] for index in only]
        with self.surroundings():
            self._run_statements(run, statements, not _SILENCED.search(source), should_raise)
        if should_raise and not (run.failure or run.raised):
            run.failure = CodeFailed("it is tagged raises-exception, and raised nothing", line)
        return run

    def _run_statements(
        self, run: CellRun, statements: list[ast.stmt], shows_last: bool, should_raise: bool
    ) -> None:
        touched: set[int] = set()
        for index, statement in enumerate(statements):
            if not self._is_rerun:
                self._note_ties(run, index, statement)
            origin = self._flow.origin(statement)
            if run.failure or origin.spoilt:
                run.spoilt = True
                self._flow.spoil(statement)
                continue
            shown = shows_last and statement is statements[-1]
            try:
                run.result, made = self._attempt(statement.lineno, self._execute, statement, shown)
            except Spoilt:
                run.spoilt = True
                self._flow.spoil(statement)
            except CodeFailed as failure:
                if should_raise and isinstance(failure.__cause__, Exception):
                    run.outputs.append(_error_output(failure.__cause__))
                    run.raised = True
                    return
                run.failure, self._has_failed_cell = failure, not self._is_rerun
                self._flow.spoil(statement)
            else:
                self._note(statement, made)
                touched.update(origin.simulations, made)
        run.simulations = [self.simulations[index] for index in sorted(touched)]

    def _note_ties(self, run: CellRun, index: int, statement: ast.stmt) -> None:
        name = statement.name if isinstance(statement, ast.FunctionDef) else ""
        if name in self._earlier or name in self._variables:
            # A lambda, say, would then read variables to which no claim can be traced.
            advice = "define it before that, or give it another name"
            problem = f"earlier code already uses `{name}`; {advice}"
            run.failure = run.failure or CodeFailed(problem, statement.lineno)
        if self._flow.is_shared(statement):
            run.shared.append(index)
            return
        self._variables |= self._flow.variables(statement)
        if self._flow.reaches_beyond_variables(statement):
            self.recorder.lines += NEWEST

    def evaluate(self, expression: str, line: int) -> tuple[object, Provenance]:
        """An expression's value now. Raises `CodeFailed`, also if it could only be a constant."""
        try:
            tree = expression_tree(expression)
        except SyntaxError as error:
            raise CodeFailed(f"SyntaxError: {error.msg}") from None
        origin = self._flow.origin(tree)
        if not self._is_rerun:
            self._variables |= self._flow.variables(tree)
        if origin.spoilt:
            raise Spoilt
        self._outputs = []
        with self.surroundings():
            value, made = self._attempt(line, self._value_of, tree, "<claim>")
        if not self._flow.names_a_variable(tree):
            raise CodeFailed(
                "it names no variable that a cell worked out, and a constant checks nothing"
            )
        return value, with_simulations(origin, made)

    def peek(self, part: ast.expr, line: int) -> object:
        """The value of a part of what was evaluated. None if it is constant, or has none alone."""
        if self._flow.names_a_variable(part):
            with suppress(CodeFailed, Spoilt), self.surroundings():
                return self._attempt(line, self._value_of, part, "<claim>")[0]
        return None

    def _value_of(self, expression: ast.expr, file: str) -> object:
        return eval(_compiled(expression, file), self._names)

    def _execute(self, statement: ast.stmt, shown: bool) -> object:
        if not (shown and isinstance(statement, ast.Expr)):
            exec(_compiled(statement, self._file), self._names)
            return None
        result = self._value_of(statement.value, self._file)
        if result is not None:
            self._show("execute_result", result, execution_count=None)
        return result

    def _note(self, statement: ast.stmt, made: list[int]) -> None:
        self._flow.record(statement, made)
        # Whatever went into an Airflow, its own simulation is what a replay confirms.
        for name, value in self._names.items() if self._flow.sets_names(statement) else ():
            if isinstance(value, Airflow) and value in self.recorder.places:
                self._flow.pin(name, self.recorder.places[value])
        if isinstance(statement, ast.Import | ast.ImportFrom):
            self._snapshot.watch(self._names.values())
            if self._names.get("display") is display:  # Without a shell, IPython's only prints.
                self._names["display"] = self._display

    def _display(self, *values: object) -> None:
        for value in values:
            self._show("display_data", value)

    def _show(self, kind: str, value: object, **fields: object) -> None:
        forms = {"data": {"text/plain": pretty(value)}} if self._is_rerun else _formatted(value)
        output = _output(kind, **fields, **forms)
        self._outputs.append(output)
        self._undressed.append((output, value))

    def dress(self, run: CellRun, line: int) -> None:
        """Give the outputs of the cell that has just run all their forms, such as HTML."""
        try:
            with self.surroundings():
                for output, value in self._undressed:
                    output.update(self._attempt(line, _formatted, value)[0])
        except CodeFailed as failure:
            run.failure = failure

    def surroundings(self) -> AbstractContextManager[object]:
        """Those of a chapter's code. Setting them up once for many steps saves time."""
        return nullcontext() if self._is_surrounded else self._surrounded()

    @contextmanager
    def _surrounded(self) -> Iterator[None]:
        with (
            chdir(self._folder),
            redirect_stdout(_Stream("stdout", self._write)),
            redirect_stderr(_Stream("stderr", self._write)),
            recording(self.recorder),
            self._limit.counting(),
        ):
            self._is_surrounded = True
            try:
                yield
            finally:
                self._is_surrounded = False

    def _write(self, output: NotebookNode) -> None:
        self._outputs.append(output)

    def _attempt(self, line: int, code: Callable[..., T], *given: object) -> tuple[T, list[int]]:
        """What some of a chapter's code returns, and the simulations that it has made."""
        try:
            value = self._limit.run(code, *given)
        except (Exception, SystemExit, TookTooLong) as error:
            if self._has_failed_cell and isinstance(error, NameError):
                raise Spoilt from None  # That cell may have been meant to give the name.
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or line for frame in frames if frame.filename == self._file]
            name = "" if isinstance(error, TookTooLong) else f"{type(error).__name__}: "
            raise CodeFailed(f"{name}{error}", lines[0] if lines else line) from error
        finally:
            made = list(range(len(self.lines), len(self.simulations)))
            self.lines += [line] * len(made)
        return value, made


def _error_output(error: Exception) -> NotebookNode:
    name = type(error).__name__
    return _output("error", ename=name, evalue=str(error), traceback=[f"{name}: {error}"])
