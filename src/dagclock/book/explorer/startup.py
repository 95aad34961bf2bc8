"""Makes imports quick in Pyodide, which runs this as `sitecustomize` early in its start.

Looking for files and compiling them would be most of their time. precompile.py does that work in
the same Python, and writes the results to one file.
"""

import marshal
import sys
from importlib.machinery import ModuleSpec, SourcelessFileLoader
from types import CodeType

ROOTS = sys.path[:2]  # Our folder, and the standard library's zip, which only the build has.
IMPORTED_EARLIER = set(sys.modules)  # These must be files.

modules: dict[str, tuple[str, bytes, bytes]] = {}  # By name: its path, source's hash and code.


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


if __name__ == "sitecustomize":
    import gc

    gc.disable()  # Nearly all that an import makes is there to stay. worker.js turns it on again.
    with open(f"{ROOTS[0]}/prepared.marshal", "rb") as file:  # noqa: PTH123
        modules = marshal.loads(file.read())
    sys.meta_path.insert(0, Importer)
