"""Compiles what the explorer imports, which would otherwise be most of a reader's wait.

precompile.mjs runs this inside Pyodide. It turns the sources in /work into bytecode, and adds as
much of the standard library as they may need.
"""

import marshal
import re
import sys
from collections import defaultdict
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZipFile

WORK = Path("/work")
IMPORT = re.compile(rb"^ *(?:from|import) (\w+)", re.MULTILINE)
LATE_IMPORT = re.compile(rb"^ +from (dagclock[\w.]*) import", re.MULTILINE)
IMPORTED_FROM_C = {"_pylong", "_strptime", "encodings"}
# What the standard library names only for self-tests, for missing C modules, for networks, for
# other systems and for old character sets. Each is the start of a path.
UNUSED = (
    *("_pyrepl", "argparse", "doctest", "pdb", "pydoc", "statistics", "unittest"),
    *("_pydatetime", "_pydecimal", "_pyio"),
    *("email", "ftplib", "http", "logging/", "smtplib", "tarfile", "urllib/", "xml"),
    *("asyncio/", "concurrent/", "ctypes/", "multiprocessing", "plistlib"),
    *(f"encodings/{name}" for name in ("cp", "hp", "iso", "koi8", "kz", "mac", "palmos", "ptcp")),
)


def write_bytecode(name: str, source: bytes) -> None:
    """A .pyc file that stands without its source, and so needs no date in its header."""
    # Docstrings are a fifth of the download, and only Pyodide reads its own.
    code = compile(source, name, "exec", optimize=0 if "pyodide" in name else 2)
    write(f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code))


def write(name: str, content: bytes) -> None:
    (WORK / name).parent.mkdir(parents=True, exist_ok=True)
    (WORK / name).write_bytes(content)


def imports_in(source: bytes) -> set[str]:
    return {name.decode() for name in IMPORT.findall(source)}


def imported_files() -> set[str]:
    return {str(getattr(module, "__file__", "")) for module in sys.modules.values()}


def add_stdlib(wanted: set[str]) -> None:
    """Those packages and all that they name. What has been imported by now is compiled."""
    stdlib = next(entry for entry in sys.path if entry.endswith(".zip"))
    imported = imported_files()
    packages = defaultdict[str, dict[str, bytes]](dict)
    with ZipFile(stdlib) as archive:
        for name in archive.namelist():
            if not name.endswith("/"):
                packages[name.partition("/")[0].removesuffix(".py")][name] = archive.read(name)
    wanted |= {name.partition(".")[0] for name in sys.modules}
    while wanted:
        for name, source in packages.pop(wanted.pop(), {}).items():
            if f"{stdlib}/{name}" in imported:
                write_bytecode(name, source)
            elif name.startswith(UNUSED):
                continue
            else:
                write(name, source)
            wanted |= imports_in(source)


def drop_own_unused(sources: dict[Path, bytes]) -> None:
    """Those of dagclock's modules that only the command line needs."""
    unused = {str(file): text for file, text in sources.items() if "dagclock" in file.parts}
    while used := unused.keys() & imported_files():
        for name in LATE_IMPORT.findall(b"\n".join(map(unused.pop, used))):
            import_module(name.decode())
    for file in unused:
        Path(file).unlink()


def main() -> None:
    wanted, sources = set(IMPORTED_FROM_C), {}
    for file in list(WORK.rglob("*.py")):
        source = sources[file.with_suffix(".pyc")] = file.read_bytes()
        wanted |= imports_in(source)
        write_bytecode(file.relative_to(WORK).as_posix(), source)
        file.unlink()
    sys.path.append(str(WORK))
    import_module("dagclock.explorer.worker")
    drop_own_unused(sources)
    add_stdlib(wanted)


if __name__ == "__main__":
    main()
