"""A full disk breaks a build in many ways. Each of them is told as what it is."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dagclock.errors import DagclockError

_LEAST_BYTES = 2_000_000  # What a failed write has freed again is less than this.


def require_room(folder: Path, error: object = None) -> None:
    """Call this when something has failed, with its error if there is one."""
    while isinstance(error, BaseException) and not isinstance(error, OSError):
        error = error.__cause__
    was_refused = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    if was_refused or shutil.disk_usage(existing).free < _LEAST_BYTES:
        raise DagclockError(f"the disk that holds {folder} is full. Make room, and try again")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not isinstance(error, DagclockError):
            require_room(folder, error)
        if isinstance(error, OSError):
            raise DagclockError(f"cannot build in {folder}: {error}") from None
        raise
