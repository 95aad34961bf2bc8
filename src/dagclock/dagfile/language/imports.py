"""Import statements. A neighbouring file is read like the DAG file; any other module is not."""

import ast
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dagclock.dagfile.language.attributes import get_attribute
from dagclock.dagfile.language.names import Module, bind
from dagclock.dagfile.libraries.lookup import HARMLESS, look_up, public_names, require
from dagclock.dagfile.machine.containers import forget
from dagclock.dagfile.machine.state import State
from dagclock.dagfile.machine.values import Imported, Opaque, Scope, Value
from dagclock.dagfile.source import Source, parse_file
from dagclock.errors import DagclockError, LimitExceeded

Execute = Callable[[State, Scope, list[ast.stmt]], object]
# The DAGs folder comes last on Python's path, so no file in it hides one of these.
INSTALLED = sys.stdlib_module_names | HARMLESS


@dataclass(eq=False)
class Neighbour(Module):
    """A module or package beside the DAG file. `place` is its path without `.py`."""

    place: Path
    execute: Execute

    def attribute(self, state: State, name: str) -> Value:
        if name in self.scope.names or name == "__dict__":
            return super().attribute(state, name)
        if _exists(self.place / name):
            return _load(state, self.place / name, self.execute)
        return self.scope.names.rest or look_up(state, f"{self.place.name}.{name}")


@lru_cache(maxsize=64)
def folders_around(home: Path, root: Path | None) -> tuple[Path, ...]:
    """What may be on Python's path when Airflow imports a file in `home`. Paths are absolute."""
    parents = [home, *home.parents]
    tops = [folder for folder in parents if folder.name == "dags"][:1]
    tops += [folder for folder in parents if folder == root]
    folders = parents[: max(map(parents.index, tops), default=0) + 1]
    above = [top.parent for top in tops if top.name == "dags"]
    return tuple(dict.fromkeys([*folders, *above, *(each / "plugins" for each in above)]))


def import_modules(state: State, scope: Scope, node: ast.Import, execute: Execute) -> None:
    for alias in node.names:
        require(state, alias.name)
        module = _module(state, alias.name, execute)
        top = alias.name.partition(".")[0]
        bind(
            state,
            scope,
            alias.asname or top,
            module if alias.asname else _module(state, top, execute),
        )


def import_names(state: State, scope: Scope, node: ast.ImportFrom, execute: Execute) -> None:
    name = node.module or ""
    if not node.level:
        module = _module(state, name, execute)
    elif scope.source is state.source or not scope.source.path:
        state.fail(ImportError, "a DAG file is in no package, so it can have no relative import")
        module = look_up(state, f".{name}")
    else:
        package = scope.source.path.parents[min(node.level, len(scope.source.path.parents)) - 1]
        module = _descend(state, _load(state, package, execute), name, execute)
    for alias in node.names:
        if alias.name == "*":
            _import_all(state, scope, module)
            continue
        if not node.level:
            require(state, f"{name}.{alias.name}")
        value = get_attribute(state, module, alias.name)
        state.risks += isinstance(value, Opaque) and not value.harmless
        bind(state, scope, alias.asname or alias.name, value)


def _import_all(state: State, scope: Scope, module: Value) -> None:
    if isinstance(module, Neighbour):
        offered = module.scope.names
        wanted = offered.get("__all__", [n for n in offered if isinstance(n, str) and n[0] != "_"])
        readable = isinstance(wanted, list | tuple) and not getattr(wanted, "rest", None)
        if offered.rest or not readable:
            forget(state, scope.names, offered.rest or state.unknown("a module's __all__"))
        names = [name for name in wanted if isinstance(name, str)] if readable else []
    else:
        origin = module.name if isinstance(module, Imported) else "a module"
        require(state, origin)
        cause = state.unknown(f"what 'from {origin} import *' brings")
        if module.harmless:
            state.touch(scope.names, ())
            scope.names.rest = cause
        else:
            forget(state, scope.names, cause)
        names = public_names(origin)
    for name in names:
        bind(state, scope, name, get_attribute(state, module, name))


def _module(state: State, name: str, execute: Execute) -> Value:
    top, _, below = name.partition(".")
    if name in state.modules:
        return state.modules[name]
    if top not in INSTALLED:
        homes = [folder for folder in state.folders if _exists(folder.joinpath(*name.split(".")))]
        # With two candidates, which one Python finds depends on how Airflow is set up.
        if len(homes) == 1:
            module = _descend(state, _load(state, homes[0] / top, execute), below, execute)
            return state.modules.setdefault(name, module)
    if top not in sys.stdlib_module_names and (top != "airflow" or below.startswith("providers")):
        state.risks += 1
    return look_up(state, name)


def _descend(state: State, module: Value, path: str, execute: Execute) -> Value:
    for part in filter(None, path.split(".")):
        if isinstance(module, Neighbour) and _exists(module.place / part):
            module = _load(state, module.place / part, execute)
        else:
            return look_up(state, f".{path}")
    return module


def _code_of(place: Path) -> Path | None:
    files = (place / "__init__.py", place.parent / f"{place.name}.py")
    return next((file for file in files if os.path.isfile(file)), None)  # noqa: PTH113


def _exists(place: Path) -> bool:
    # Unlike pathlib's, these never raise, even on a name that is too long.
    return bool(_code_of(place)) or os.path.isdir(place)  # noqa: PTH112


def _load(state: State, place: Path, execute: Execute) -> Value:
    if place in state.modules:
        return state.modules[place]
    state.spend(100)
    file = _code_of(place)
    try:
        source = _parse(file, file.stat().st_mtime_ns) if file else Source("", ast.Module([], []))
    except LimitExceeded as problem:
        raise state.too_costly(f"{place.name}: {problem}") from None
    except DagclockError as problem:
        return state.fail(SyntaxError, f"{place.name} cannot be imported: {problem}")
    module = state.modules[place] = Neighbour(Scope(source), place, execute)
    state.importing += 1
    try:
        # The module is the same on whichever path it is first imported.
        with state.outside_branches():
            execute(state, module.scope, source.tree.body)
    finally:
        state.importing -= 1
    return module


@lru_cache(maxsize=256)
def _parse(file: Path, modified: int) -> Source:
    return parse_file(file)
