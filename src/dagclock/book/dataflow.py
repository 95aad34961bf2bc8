"""Follows values through a chapter's names, to tell what each claim rests on."""

import ast
import builtins
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from dagclock.book.report import Basis

_SIMULATOR_ONLY = {
    "why",
    "wait",
    "steps",
    "failed_by",
    "backlog",
    "warnings",
    "reason",
    "release",
    "simulation",
    "timetable",
    "explain",
}
_PREMISES = {"dag", "scenario", "now", "events", "config", "plugin_sources"}
_REPLAYED = {"runs", "is_paused", "refused", "import_errors"}
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault"}
# With these a cell can only spell out a constant, unless it reads a file.
_CONSTANT_MAKERS = {*sys.stdlib_module_names, "pendulum", "dateutil"}
_FILE_READERS = {"open", "read_text", "read_bytes", "run_path"}
_GIVEN = {*vars(builtins), "display"}
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef)
_SCOPES = (ast.Lambda, ast.FunctionDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Provenance(NamedTuple):
    """What went into a value."""

    computed: bool = False  # More than constants did.
    simulations: frozenset[int] = frozenset()  # By their place in the chapter's recording.
    uses: frozenset[str] = frozenset()  # Which of the telling attributes and functions.
    spoilt: bool = False  # A cell that failed should have set or changed it.
    mentions: frozenset[str] = frozenset()  # Every name, attribute and piece of text in its code.

    @property
    def basis(self) -> Basis:
        if self.uses & _SIMULATOR_ONLY:
            return Basis.SIMULATOR
        if self.uses and not self.uses & _REPLAYED:
            return Basis.PREMISE
        return Basis.RUNS if self.simulations else Basis.SIMULATOR


_NOTHING = Provenance()


# Each rerun of a page meets the same code, and asks the same questions of it.
_remembered = lru_cache(4096)


@_remembered
def parts_of(code: ast.AST) -> list[ast.AST]:
    return list(ast.walk(code))


@_remembered
def _union(*parts: Provenance) -> Provenance:
    computed, simulations, uses, spoilt, mentions = zip(*parts, strict=True)
    return Provenance(
        any(computed),
        frozenset().union(*simulations),
        frozenset().union(*uses),
        any(spoilt),
        frozenset().union(*mentions),
    )


def with_simulations(origin: Provenance, made: list[int]) -> Provenance:
    return origin._replace(simulations=origin.simulations.union(made)) if made else origin


class Dataflow:
    """The origin of each global name. Where it cannot be exact, it credits too much."""

    def __init__(self) -> None:
        self._origins: dict[str, Provenance] = {}
        self._imported: set[str] = set()
        self._bodies: dict[str, ast.AST] = {}  # A function reads its globals when it is called.

    def origin(self, code: ast.AST, seen: frozenset[str] = frozenset()) -> Provenance:
        names = _free_names(code)
        own = _own_part(code, names - self._imported)
        return _union(own, *[self._of_name(name, seen) for name in names - seen])

    def _of_name(self, name: str, seen: frozenset[str] = frozenset()) -> Provenance:
        if name in self._bodies:
            return self.origin(self._bodies[name], seen | {name})
        return self._origins.get(name, _NOTHING)

    def names_a_variable(self, expression: ast.AST) -> bool:
        """Whether it reads something that the chapter worked out, and did not merely spell."""
        names = _free_names(expression) - self._imported
        return any(self._of_name(name).computed for name in names)

    def variables(self, code: ast.AST, seen: frozenset[str] = frozenset()) -> frozenset[str]:
        """Those that it reads or sets, itself or through a function. Imports are not variables."""
        # A name may be global in one place and local in another, as in `lambda new=new`.
        spelt = {part.id for part in parts_of(code) if isinstance(part, ast.Name)}
        names = (_free_names(code) | (spelt & self._origins.keys())) - seen
        functions = {name for name in names if isinstance(self._bodies.get(name), ast.FunctionDef)}
        inner = (self.variables(self._bodies[name], seen | functions) for name in functions)
        given = self._imported | (_GIVEN - self._origins.keys())
        # What a lambda calls may be defined anew before it is called.
        replaced = functions - _read_by_lambdas(code)
        return _variables_set(code).union(names - replaced - given, *inner)

    def is_shared(self, statement: ast.stmt) -> bool:
        """Whether any later cell may need it, though no variable ties them: an import, say."""
        if isinstance(statement, ast.FunctionDef):
            return not any(map(self.variables, [statement.args, *statement.decorator_list]))
        return not (self.variables(statement) or self._bodies.keys() & _free_names(statement))

    def reaches_beyond_variables(self, statement: ast.stmt) -> bool:
        """Whether it imports or defines something on the way, or changes what is imported."""
        defines = any(isinstance(binder, _DEFINITIONS) for _, binder in _bindings(statement))
        return defines or not self._imported.isdisjoint(_changed(statement))

    def sets_names(self, statement: ast.stmt) -> bool:
        """Or may, through a function of the page."""
        is_plain = not (_bindings(statement) or _changed(statement))
        return not (is_plain and self._bodies.keys().isdisjoint(_free_names(statement)))

    def record(self, statement: ast.stmt, made: list[int]) -> None:
        """Note a statement that ran, and the simulations that it made."""
        if not self.sets_names(statement):
            return
        origin = with_simulations(self.origin(statement), made)
        shares = {name: self.origin(part) for name, part in _unpacked(statement) if not made}
        for name in _changed(statement):
            self._origins[name] = _union(self._of_name(name), origin)
        for name, binder in _bindings(statement):
            # An assignment under `if` or `for` may not have happened.
            replaces = isinstance(statement, ast.Assign | ast.AnnAssign)
            before = _NOTHING if replaces else self._of_name(name)
            self._set(name, _union(before, shares.get(name, origin)))
            if isinstance(binder, ast.Import | ast.ImportFrom):
                self._origins[name] = Provenance(computed=_package(binder) not in _CONSTANT_MAKERS)
                self._imported.add(name)
            elif isinstance(binder, ast.FunctionDef | ast.ClassDef):
                self._bodies[name] = binder
            elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
                self._bodies[name] = statement.value

    def pin(self, name: str, simulation: int) -> None:
        """Note that this name holds that simulation's Airflow, whatever went into it."""
        if self._origins.get(name) is not _pinned(simulation, False):
            self._set(name, _pinned(simulation, self._of_name(name).spoilt))

    def _set(self, name: str, origin: Provenance) -> None:
        self._origins[name] = origin
        self._imported.discard(name)
        self._bodies.pop(name, None)

    def spoil(self, statement: ast.stmt) -> None:
        """Note a statement that failed or was skipped, so that its consequences go unreported."""
        called = {
            _root(node.func.value)
            for node in parts_of(statement)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        }
        bound = {name for name, _ in _bindings(statement)}
        for name in bound | _changed(statement) | (called & self._origins.keys()) - self._imported:
            self._set(name, self._of_name(name)._replace(spoilt=True))


@cache
def _pinned(simulation: int, spoilt: bool) -> Provenance:
    return Provenance(computed=True, simulations=frozenset({simulation}), spoilt=spoilt)


@_remembered
def _own_part(code: ast.AST, variables: frozenset[str]) -> Provenance:
    """What the code itself tells. A variable is not telling, whatever its name."""
    parts = parts_of(code)
    mentioned = _free_names(code) | {node.attr for node in parts if isinstance(node, ast.Attribute)}
    telling = mentioned & (_SIMULATOR_ONLY | _PREMISES | _REPLAYED | _FILE_READERS)
    # Strings, and the keywords of calls.
    texts = (getattr(node, "arg", getattr(node, "value", None)) for node in parts)
    return Provenance(
        computed=bool(mentioned & _FILE_READERS),
        uses=telling - (variables - _FILE_READERS),
        mentions=mentioned | {text for text in texts if isinstance(text, str)},
    )


@_remembered
def _unpacked(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    """For `a, b = x, y` or `a, b = (f(one) for one in (x, y))`, the code behind each name."""
    match statement:
        case ast.Assign([ast.Tuple(names)], ast.Tuple(parts)):
            pass
        case ast.Assign(
            [ast.Tuple(names)],
            ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]),
        ) if isinstance(loop.iter, ast.Tuple | ast.List):
            loops = [ast.comprehension(loop.target, one, loop.ifs, 0) for one in loop.iter.elts]
            parts = [ast.ListComp(item, [one]) for one in loops]
        case _:
            return []
    pairs = zip(names, parts, strict=True) if len(names) == len(parts) else ()
    return [(name.id, part) for name, part in pairs if isinstance(name, ast.Name)]


@_remembered
def _free_names(code: ast.AST) -> frozenset[str]:
    return frozenset(_names_read(code))


def _names_read(node: ast.AST) -> set[str]:
    parts = parts_of(node)
    if not any(isinstance(part, _SCOPES) for part in parts):
        names = (part for part in parts if isinstance(part, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Load)}
    read = {name for child in ast.iter_child_nodes(node) for name in _names_read(child)}
    if isinstance(node, _SCOPES):
        for inner in parts:
            if isinstance(inner, ast.arg):
                read.discard(inner.arg)
            elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                read.discard(inner.id)
    return read


@_remembered
def _read_by_lambdas(code: ast.AST) -> frozenset[str]:
    lambdas = (part for part in parts_of(code) if isinstance(part, ast.Lambda))
    return frozenset().union(*map(_free_names, lambdas))


@_remembered
def _variables_set(code: ast.AST) -> frozenset[str]:
    if not isinstance(code, ast.stmt):
        return frozenset()
    bound = {name for name, binder in _bindings(code) if not isinstance(binder, _DEFINITIONS)}
    inside = parts_of(code) if isinstance(code, ast.FunctionDef | ast.ClassDef) else ()
    declared = (node.names for node in inside if isinstance(node, ast.Global))
    return frozenset(bound.union(*declared))


@_remembered
def _bindings(statement: ast.stmt) -> list[tuple[str, ast.AST]]:
    """The global names that a statement binds, each with the node that binds it."""
    is_plain_call = isinstance(statement, ast.Expr) and not any(
        isinstance(part, ast.NamedExpr) for part in parts_of(statement)
    )
    return [] if is_plain_call else list(_binders(statement))


def _binders(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id, node
    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name, node
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from ((alias.asname or alias.name.partition(".")[0], node) for alias in node.names)
    elif not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _binders(child)


@_remembered
def _changed(statement: ast.stmt) -> set[str]:
    """The names whose values a statement changes in place."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    return {
        _root(node)
        for node in parts_of(statement)
        if isinstance(node, ast.Attribute | ast.Subscript)
        and (isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in _MUTATORS)
    }


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _package(node: ast.Import | ast.ImportFrom) -> str:
    module = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
    return (module or "").partition(".")[0]
