"""Import statements. A neighbouring file is read like the main one; any other module is not."""

import ast
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from dagclock.errors import DagclockError, LimitExceeded
from dagclock.interpreter.language.attributes import get_attribute
from dagclock.interpreter.language.names import Module, bind
from dagclock.interpreter.libraries.absent import require_in_library
from dagclock.interpreter.libraries.lookup import HARMLESS, look_up, public_names
from dagclock.interpreter.machine.containers import forget, items_of
from dagclock.interpreter.machine.state import State
from dagclock.interpreter.machine.values import Imported, Opaque, Scope, Value
from dagclock.interpreter.source import MaybeNewerPython, Source, parse, parse_file

Execute = Callable[[State, Scope, list[ast.stmt]], object]
# The main file's folders come last on Python's path, so no file in them hides one of these.
INSTALLED = sys.stdlib_module_names | HARMLESS


@dataclass(eq=False)
class Neighbour(Module):
    """A module or package beside the main file. `place` is its path without `.py`."""

    place: Path
    execute: Execute

    def attribute(self, state: State, name: str) -> Value:
        if name in self.scope.names or name == "__dict__":
            return super().attribute(state, name)
        if _exists(state, self.place / name):
            return _load(state, self.place / name, self.execute)
        return self.scope.names.rest or look_up(state, f"{self.place.name}.{name}")


def import_modules(state: State, scope: Scope, node: ast.Import, execute: Execute) -> None:
    for alias in node.names:
        state.host.require(state, alias.name, "", ImportError)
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
        state.fail(ImportError, "the file is in no package, so it can have no relative import")
        module = look_up(state, f".{name}")
    else:
        package = scope.source.path.parents[min(node.level, len(scope.source.path.parents)) - 1]
        module = _descend(state, _load(state, package, execute), name, execute)
    for alias in node.names:
        if alias.name == "*":
            _import_all(state, scope, module)
            continue
        if not node.level:
            state.host.require(state, name, alias.name, ImportError)
            require_in_library(state, name, alias.name, ImportError)
        value = get_attribute(state, module, alias.name)
        state.path.risks += isinstance(value, Opaque) and not value.harmless
        bind(state, scope, alias.asname or alias.name, value)


def _import_all(state: State, scope: Scope, module: Value) -> None:
    if isinstance(module, Neighbour):
        offered = module.scope.names
        public = tuple(name for name in offered if isinstance(name, str) and name[0] != "_")
        wanted = items_of(state, offered.get("__all__", public))
        if offered.rest or wanted.rest:
            forget(state, scope.names, offered.rest or state.unknown("a module's __all__"))
        names = [] if wanted.rest else [name for name in wanted if isinstance(name, str)]
    else:
        origin = module.name if isinstance(module, Imported) else "a module"
        state.host.require(state, origin, "", ImportError)
        cause = state.unknown(f"what 'from {origin} import *' brings")
        if isinstance(module, Opaque) and module.harmless:
            state.touch(scope.names, ())
            scope.names.rest = cause
        else:
            forget(state, scope.names, cause)
        names = public_names(origin) + state.host.public_names(origin)
    for name in names:
        bind(state, scope, name, get_attribute(state, module, name))


def _module(state: State, name: str, execute: Execute) -> Value:
    top, _, below = name.partition(".")
    if name in state.modules.loaded:
        return state.modules.loaded[name]
    if top not in INSTALLED and top != state.host.package:
        homes = [
            folder
            for folder in state.modules.folders
            if _exists(state, folder.joinpath(*name.split(".")))
        ]
        # With two candidates, which one Python finds depends on how its path is set up.
        if len(homes) == 1:
            module = _descend(state, _load(state, homes[0] / top, execute), below, execute)
            return state.modules.loaded.setdefault(name, module)
    if top not in sys.stdlib_module_names and not state.host.is_installed(name):
        state.path.risks += 1
    return look_up(state, name)


def _descend(state: State, module: Value, path: str, execute: Execute) -> Value:
    for part in filter(None, path.split(".")):
        if isinstance(module, Neighbour) and _exists(state, module.place / part):
            module = _load(state, module.place / part, execute)
        else:
            return look_up(state, f".{path}")
    return module


def _code_of(state: State, place: Path) -> Path | None:
    held, files = state.modules.held, (place / "__init__.py", place.parent / f"{place.name}.py")
    # Unlike pathlib's, the tests in os.path never raise, even on a name that is too long.
    return next(filter(os.path.isfile if held is None else held.__contains__, files), None)


def _exists(state: State, place: Path) -> bool:
    if _code_of(state, place):
        return True
    if (held := state.modules.held) is None:
        return os.path.isdir(place)  # noqa: PTH112
    return any(place in file.parents for file in held)


def _source(state: State, file: Path | None) -> Source:
    if not file:
        return Source("")
    state.modules.files.add(file)
    held = state.modules.held
    return _parse(file, file.stat().st_mtime_ns) if held is None else parse(held[file], file)


def _load(state: State, place: Path, execute: Execute) -> Value:
    if place in state.modules.loaded:
        return state.modules.loaded[place]
    state.spend(100)
    try:
        source = _source(state, _code_of(state, place))
    except LimitExceeded as problem:
        raise state.too_costly(f"{place.name}: {problem}") from None
    except MaybeNewerPython:
        return look_up(state, f".{place.name}")
    except DagclockError as problem:
        return state.fail(SyntaxError, f"{place.name} cannot be imported: {problem}")
    module = state.modules.loaded[place] = Neighbour(Scope(source), place, execute)
    state.modules.depth += 1
    try:
        # The module is the same on whichever path it is first imported.
        with state.path.outside_branches():
            execute(state, module.scope, source.tree.body)
    finally:
        state.modules.depth -= 1
    return module


@lru_cache(maxsize=256)
def _parse(file: Path, modified: int) -> Source:
    return parse_file(file)
