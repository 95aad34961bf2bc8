"""What the explorer's worker loads: Pyodide, and dagclock with its dependencies."""

import json
import marshal
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import distribution
from os.path import getmtime
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement
from platformdirs import user_cache_path

import dagclock
from dagclock.book.project import shipped_course
from dagclock.model.importable import TABLE

PACKAGE = Path(dagclock.__file__).parent
CDN = "https://cdn.jsdelivr.net/pyodide/v{version}/full/"
_NPM_FILES = ("package.json", "package-lock.json")
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
_PACKAGES = "packages.zlib"
_SCRIPT = Path(__file__).with_name("precompile.mjs")
_COMPILER = (_SCRIPT.name, "precompile.py", "startup.py")
_PREPARED = "prepared.marshal"
_MOST_KEPT = 12  # Each change to dagclock leaves another 3 MB of bytecode in the cache.
_LIBRARIES = ("pendulum",)  # With all that they require.
_NOT_IN_A_BROWSER = ("book", "cli", "course", "forks.py")
# Without its extension module, pendulum uses its own Python in its place.
_UNUSED_SUFFIXES = (".so", ".pyd", ".pyc", ".pyi", ".json", ".tab", ".zi", ".gz")


def place_runtime(folder: Path) -> dict[str, str]:
    """Puts it all in `folder`, and returns the addresses from there that worker.js asks for."""
    version = json.loads((shipped_course() / "package.json").read_text())["dependencies"]["pyodide"]
    sources = _sources()
    try:
        pyodide = _fetched(f"pyodide-{version}")
        compiled = _compiled(pyodide, sources)
    except (OSError, subprocess.SubprocessError) as error:
        print(f"{_cause(error)}, so the explorer will load Pyodide from its CDN.", file=sys.stderr)
        packages = _placed(folder, _archive(sources))
        return {"pyodide": CDN.format(version=version), "packages": packages}
    without_stdlib = shutil.ignore_patterns("python_stdlib.zip")
    shutil.copytree(pyodide, folder / pyodide.name, ignore=without_stdlib, dirs_exist_ok=True)
    packages = _placed(folder, compiled)
    return {"pyodide": f"{pyodide.name}/", "packages": packages, "has_stdlib": "yes"}


def _placed(folder: Path, archive: bytes) -> str:
    """Its address changes with its content, so that a browser never mixes old with new."""
    (folder / _PACKAGES).write_bytes(archive)
    return f"{_PACKAGES}?v={zlib.crc32(archive):x}"


def _cause(error: Exception) -> str:
    if not shutil.which("npm"):
        return "npm was not found"
    said = getattr(error, "stderr", None) or str(error)
    return f"Pyodide could not be fetched and run ({said.strip().splitlines()[0]})"


def _fetched(name: str) -> Path:
    """Pyodide's files in the user's cache. npm checks the download against the lock file."""
    cached = user_cache_path("dagclock", ensure_exists=True) / name
    if cached.is_dir():
        return cached
    with TemporaryDirectory(dir=cached.parent) as work:
        for file in _NPM_FILES:
            shutil.copy(shipped_course() / file, work)
        install = [
            shutil.which("npm") or "npm",
            "ci",
            "--omit=dev",
            "--ignore-scripts",
            "--no-audit",
        ]
        subprocess.run(install, cwd=work, check=True, capture_output=True, text=True, timeout=300)
        chosen = Path(work, name)
        chosen.mkdir()
        for file in _PYODIDE_FILES:
            Path(work, "node_modules", "pyodide", file).rename(chosen / file)
        with suppress(OSError):  # Another build got there first.
            chosen.rename(cached)
    return cached


def _compiled(pyodide: Path, sources: dict[str, bytes]) -> bytes:
    """An archive of the sources and the standard library as bytecode. It is kept for next time."""
    method = sha256(b"".join(_SCRIPT.with_name(name).read_bytes() for name in _COMPILER))
    stem = f"{pyodide.name}-{method.hexdigest()[:8]}"
    cached = pyodide.with_name(f"{stem}-{sha256(_joined(sources)).hexdigest()[:20]}.zlib")
    with suppress(FileNotFoundError):
        return cached.read_bytes()
    # With what the last build prepared, Pyodide starts sooner and compiles only what has changed.
    last = pyodide.with_name(f"{stem}.marshal")
    with TemporaryDirectory(dir=cached.parent) as work:
        exchanged, prepared = Path(work, "files.marshal"), Path(work, _PREPARED)
        exchanged.write_bytes(marshal.dumps(sources))
        prepared.write_bytes(last.read_bytes() if last.exists() else marshal.dumps({}))
        command = ["node", str(_SCRIPT), str(pyodide), work]
        subprocess.run(command, check=True, capture_output=True, text=True, timeout=300)
        files = marshal.loads(exchanged.read_bytes())
        archive = _archive(dict(sorted(files.items())))
        for kept, content in (last, files[_PREPARED]), (cached, archive):
            prepared.write_bytes(content)
            prepared.replace(kept)  # So that no other build sees half of it.
    with suppress(FileNotFoundError):
        results = [*cached.parent.glob("*.zlib"), *cached.parent.glob("*.marshal")]
        for old in sorted(results, key=getmtime)[:-_MOST_KEPT]:
            old.unlink()
    return archive


def _archive(files: dict[str, bytes]) -> bytes:
    """Compressed as a whole, the zones' many small files take far less room than one by one."""
    return zlib.compress(_joined(files))


def _joined(files: dict[str, bytes]) -> bytes:
    """A line of JSON with names and sizes, then the contents. It unpacks much faster than a zip."""
    index = json.dumps([(name, len(content)) for name, content in files.items()])
    return b"".join([index.encode(), b"\n", *files.values()])


def _sources() -> dict[str, bytes]:
    """The code that checked the book, by path."""
    files = dict(_own_files())
    for library in _LIBRARIES:
        files.update(_installed_files(library))
    return {name: path.read_bytes() for name, path in sorted(files.items())}


def _own_files() -> Iterator[tuple[str, Path]]:
    for path in (*PACKAGE.rglob("*.py"), TABLE):
        if path.relative_to(PACKAGE).parts[0] not in _NOT_IN_A_BROWSER:
            yield path.relative_to(PACKAGE.parent).as_posix(), path


def _installed_files(library: str) -> Iterator[tuple[str, Path]]:
    installed = distribution(library)
    for file in installed.files or ():
        is_record = file.parts[0].endswith(".dist-info") and not file.name.startswith("LICENSE")
        if not is_record and file.suffix not in _UNUSED_SUFFIXES:
            yield file.as_posix(), Path(file.locate())
    for required in map(Requirement, installed.requires or ()):
        if not required.marker:
            yield from _installed_files(required.name)
