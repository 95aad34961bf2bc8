"""What the explorer's worker loads: Pyodide, and dagclock with its dependencies."""

import json
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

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
_LIBRARIES = ("pendulum",)  # With all that they require.
_NOT_IN_A_BROWSER = ("book", "cli", "course")
# Without its extension module, pendulum uses its own Python in its place.
_UNUSED_SUFFIXES = (".so", ".pyd", ".pyc", ".pyi", ".json", ".tab", ".zi", ".gz")


def place_pyodide(folder: Path) -> str:
    """Copies Pyodide into `folder` if npm can fetch it. Returns its address from there."""
    version = json.loads((shipped_course() / "package.json").read_text())["dependencies"]["pyodide"]
    name = f"pyodide-{version}"
    if not (folder / name).is_dir():
        try:
            shutil.copytree(_fetched(name), folder / name)
        except (OSError, subprocess.SubprocessError) as error:
            cause = "npm was not found" if not shutil.which("npm") else _cause(error)
            print(f"{cause}, so the explorer will load Pyodide from its CDN.", file=sys.stderr)
            return CDN.format(version=version)
    return f"{name}/"


def _cause(error: Exception) -> str:
    said = getattr(error, "stderr", None) or str(error)
    return f"npm could not fetch Pyodide ({said.strip().splitlines()[0]})"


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


def packages() -> bytes:
    """A compressed zip of the code that checked the book. The same files give the same bytes."""
    files = dict(_own_files())
    for library in _LIBRARIES:
        files.update(_installed_files(library))
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, path in sorted(files.items()):
            archive.writestr(ZipInfo(name), path.read_bytes())
    # Compressed as a whole, the zones' many small files take far less room than one by one.
    return zlib.compress(content.getvalue())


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
