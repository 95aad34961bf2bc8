"""`dagclock serve`: on each save, a verdict at once, then a rebuilt site that reloads itself."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from watchfiles import watch

import dagclock
from dagclock.book.serve.builds import Builds
from dagclock.book.serve.site import serving

_LIBRARY = Path(dagclock.__file__).parent
_SETTINGS = ("_config.yml", "_toc.yml")


def serve(source: Path, port: int) -> None:
    """Serve the book in `source` on this computer alone, until interrupted."""
    source = source.resolve()
    with (
        TemporaryDirectory(prefix="dagclock-") as folder,
        Builds(source, Path(folder), _LIBRARY) as builds,
        serving(builds.site, builds.status, port) as address,
    ):
        print(f"Serving the book at {address}", file=sys.stderr)
        for changed in _changes(source):
            if changed:
                builds.start(changed)
            builds.get_ready()


def _changes(source: Path) -> Iterator[set[Path]]:
    """The files that have changed, in batches that may be empty. The first is the settings."""
    seen: dict[Path, bytes] = {}
    folders = filter(Path.is_dir, (source / "book", _LIBRARY))
    for events in watch(
        *folders, step=10, rust_timeout=100, yield_on_timeout=True, raise_interrupt=False
    ):
        # Editors save through temporary files, and a watch on one file does not survive that.
        paths = (Path(path) for _, path in events)
        changed = {path for path in paths if path.suffix and ".tmp" not in path.suffixes}
        for file in filter(Path.is_file, (source / name for name in _SETTINGS)):
            if seen.get(file) != (text := file.read_bytes()):
                seen[file] = text
                changed.add(file)
        yield changed
