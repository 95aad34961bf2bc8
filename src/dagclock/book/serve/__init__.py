"""`dagclock serve`: on each save, a verdict at once, then a rebuilt site that reloads itself."""

import sys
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
        watched = [source / "book", *(source / name for name in _SETTINGS), _LIBRARY]
        builds.start({source / name for name in _SETTINGS})
        for changes in watch(*filter(Path.exists, watched), step=20, raise_interrupt=False):
            builds.start({Path(path) for _, path in changes})
