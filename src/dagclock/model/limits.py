"""The stated limits on input."""

from pathlib import Path

from dagclock.errors import DagclockError, LimitExceeded

MAX_BYTES = 2_000_000
MAX_RUNS = 500_000
MAX_TRIES = 2_000_000
SMALL = 50_000


def check_size(content: str | bytes, limit: int = MAX_BYTES) -> None:
    """Raises `LimitExceeded` on a DAG file or scenario that is too large."""
    if len(content) > limit:
        raise LimitExceeded(f"it is over the limit of {limit // 1_000_000} MB")


def read_limited(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A file's bytes. Raises `DagclockError` if it cannot be read or is too large."""
    try:
        with path.open("rb") as file:
            # To ask for all at once would set the whole limit aside, for each small file.
            content = file.read(SMALL)
            if len(content) == SMALL:
                content += file.read(limit)
    except OSError as problem:
        raise DagclockError(f"cannot read it: {problem.strerror}") from None
    check_size(content, limit)
    return content
