"""Makes imports quick in Pyodide, which runs this as `sitecustomize` early in its start.

Looking for files, and compiling dataclasses and regular expressions, would be most of their time.
precompile.py does that work in the same Python, and writes the results to one file.
"""

import _sre  # type: ignore[import-not-found]
import marshal
import sys
from importlib.machinery import ModuleSpec, SourcelessFileLoader
from types import CodeType, SimpleNamespace

TYPE_CHECKING = False  # What is imported up here is still found the slow way.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ROOTS = sys.path[:2]  # Our folder, and the standard library's zip, which only the build has.
IMPORTED_EARLIER = set(sys.modules)  # These must be files.

modules: dict[str, tuple[str, bytes, bytes]] = {}  # By name: its path, source's hash and code.
prepared: "dict[object, Any]" = {}  # What the build compiled, by what it was compiled from.
used: "dict[object, Any]" = {}  # The same, of all that has been asked for since the start.


class Importer(SourcelessFileLoader):
    @classmethod
    def find_spec(cls, name: str, *_: object) -> ModuleSpec | None:
        if name not in modules:
            return None
        path = modules[name][0]
        origin = f"{ROOTS[0]}/{path}"
        spec = ModuleSpec(name, cls(name, origin), origin=origin)
        spec.has_location = True
        if path.endswith("/__init__.py"):  # Its data and its seldom used modules are files.
            folder = path.removesuffix("/__init__.py")
            spec.submodule_search_locations = [f"{root}/{folder}" for root in ROOTS]
        return spec

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = marshal.loads(modules[fullname][2])
        return code


def _recalled(key: object, make: "Callable[[], Any]") -> "Any":
    used[key] = prepared[key] if key in prepared else make()
    return used[key]


def _recall_patterns() -> None:
    from re import _compiler as compiler  # type: ignore[attr-defined]

    translate = compiler.compile
    compiler._sre = SimpleNamespace(**{**vars(_sre), "compile": lambda *arguments: arguments})

    def program(pattern: str, flags: int) -> tuple[object, ...]:
        """What `re` hands to its engine, in types that marshal takes."""
        text, all_flags, code, *groups = translate(pattern, flags)
        return text, int(all_flags), list(map(int, code)), *groups

    def recalled(pattern: str, flags: int = 0) -> object:
        return _sre.compile(*_recalled((pattern, int(flags)), lambda: program(pattern, flags)))

    compiler.compile = recalled


def _running(mode: str) -> "Callable[..., Any]":
    """In place of the built-in function of that name."""
    return lambda source, *scopes: eval(
        _recalled(source, lambda: compile(source, "<string>", mode)), *scopes
    )


def _recall_classes() -> None:
    """A named tuple or a dataclass is made by writing source for it, and running that."""
    import collections

    vars(collections).update(eval=_running("eval"))
    import dataclasses

    def named(cls: type, *arguments: object) -> object:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Or else one is made from its signature, slowly.
        return process(cls, *arguments)

    process = vars(dataclasses)["_process_class"]
    vars(dataclasses).update(exec=_running("exec"), _process_class=named)


if __name__ == "sitecustomize":
    import gc

    gc.disable()  # Nearly all that an import makes is there to stay. worker.js turns it on again.
    with open(f"{ROOTS[0]}/prepared.marshal", "rb") as file:  # noqa: PTH123
        modules, prepared = marshal.loads(file.read())
    sys.meta_path.insert(0, Importer)
    _recall_patterns()
    _recall_classes()
