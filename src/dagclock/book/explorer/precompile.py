"""Compiles what the explorer imports, which would otherwise be most of a reader's wait.

precompile.mjs runs this inside Pyodide, after startup.py has loaded the last build's results. It
reads our files from /work, and writes those that go to the browser, with as much of the standard
library as they may need.
"""

import marshal
import re
import sys
from collections import defaultdict
from importlib import import_module
from importlib.machinery import FrozenImporter
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path
from zipfile import ZipFile

Modules = dict[str, tuple[str, bytes, bytes]]  # As in startup.py.

FILES = Path("/work/files.marshal")
HOST_FORMAT = 4  # Of marshal: the Python that builds the book may be older.
IMPORT = re.compile(rb"\n *(?:from|import) (\w+)")
LATE_IMPORT = re.compile(rb"\n +from (dagclock[\w.]*) import")
IMPORTED_FROM_C = {"_pylong", "_strptime", "encodings"}
STANDARD = {*sys.stdlib_module_names, "pyodide", "_pyodide"}
# What the standard library names only for self-tests, for missing C modules, for networks, for
# other systems and for old character sets. Each is the start of a path.
UNUSED = (
    *("_pyrepl", "argparse", "doctest", "pdb", "pydoc", "statistics", "unittest"),
    *("_pydatetime", "_pydecimal", "_pyio"),
    *("email", "ftplib", "http", "logging/", "smtplib", "tarfile", "urllib/", "xml"),
    *("asyncio/", "concurrent/", "ctypes/", "multiprocessing", "plistlib"),
    *(f"encodings/{name}" for name in ("cp", "hp", "iso", "koi8", "kz", "mac", "palmos", "ptcp")),
)


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def imports_in(source: bytes) -> set[str]:
    return {name.decode() for name in IMPORT.findall(b"\n" + source)}


def import_explorer(sources: dict[str, bytes]) -> dict[str, bytes]:
    """Returns the sources, less those of dagclock's modules that only the command line needs."""
    import_module("dagclock.explorer.worker")
    unused = {path for path in sources if path.startswith("dagclock/")}
    while used := {path for path in unused if module_name(path) in sys.modules}:
        unused -= used
        for name in LATE_IMPORT.findall(b"\n".join(sources[path] for path in used)):
            import_module(name.decode())
    return {path: source for path, source in sources.items() if path not in unused}


def standard_library(zipped: str, wanted: set[str]) -> dict[str, bytes]:
    """The sources of those packages, of all that has been imported, and of all that they name."""
    wanted = wanted | {name.partition(".")[0] for name in sys.modules}
    packages, sources = defaultdict[str, list[str]](list), {}
    with ZipFile(zipped) as archive:
        for path in archive.namelist():
            if module_name(path) in sys.modules or not path.startswith(UNUSED):
                packages[module_name(path).partition(".")[0]].append(path)
        while wanted:
            for path in packages.pop(wanted.pop(), ()):
                sources[path] = archive.read(path)
                wanted |= imports_in(sources[path])
    return {path: source for path, source in sources.items() if path.endswith(".py")}


def compiled(sources: dict[str, bytes], earlier: Modules) -> Modules:
    """Only what has changed is compiled again."""
    modules = {}
    for path, source in sources.items():
        name, digest = module_name(path), source_hash(source)
        if name in earlier and earlier[name][:2] == (path, digest):
            modules[name] = earlier[name]
        else:
            # Docstrings are a fifth of the download, and only Pyodide reads its own.
            code = compile(source, path, "exec", optimize=0 if "pyodide" in path else 2)
            modules[name] = path, digest, marshal.dumps(code)
    return modules


def is_frozen(path: str) -> bool:
    return FrozenImporter.find_spec(module_name(path)) is not None


def main() -> None:
    startup = vars(sys.modules["sitecustomize"])
    (folder, zipped), earlier = startup["ROOTS"], startup["modules"]
    given: dict[str, bytes] = marshal.loads(FILES.read_bytes())
    sources = {path: content for path, content in given.items() if path.endswith(".py")}
    files = {path: content for path, content in given.items() if path not in sources}
    # importlib.resources looks for the folder of each of pendulum's languages.
    files |= {f"{Path(path).parent}/.keep": b"" for path in sources if "/locales/" in path}
    for path, content in files.items():
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, path).write_bytes(content)

    earlier_standard = {k: v for k, v in earlier.items() if k.split(".")[0] in STANDARD}
    modules = startup["modules"] = earlier_standard | compiled(sources, earlier)
    sources = import_explorer(sources)
    standard = standard_library(zipped, IMPORTED_FROM_C.union(*map(imports_in, sources.values())))
    for path, source in standard.items():
        if module_name(path) not in sys.modules:
            files[path] = source
        elif is_frozen(path):
            continue
        elif module_name(path) in startup["IMPORTED_EARLIER"]:
            files[f"{path}c"] = as_file(path, source)
        else:
            sources[path] = source
    files["sitecustomize.pyc"] = as_file("startup.py", Path(startup["__file__"]).read_bytes())
    files["prepared.marshal"] = marshal.dumps(compiled(dict(sorted(sources.items())), modules))
    FILES.write_bytes(marshal.dumps(files, HOST_FORMAT))


def as_file(path: str, source: bytes) -> bytes:
    """A .pyc file that stands without its source, and so needs no date in its header."""
    return MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(source, path, "exec", optimize=2))


if __name__ == "__main__":
    main()
