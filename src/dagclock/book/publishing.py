"""Puts a built site in the folder that the user named, and loses nothing that was there."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from dagclock.errors import DagclockError

INDEX_FILE = "_static/search-index.js"
_MANIFEST = ".dagclock-files"
# A preview knows a few pages only, so a whole site's versions of these are better than its own.
_OF_THE_WHOLE_SITE = {"index.html", "search.html", "objects.inv", INDEX_FILE}
# `jupyter-book build` writes no manifest, but its site of this book has both of these.
_SIGNS_OF_OUR_SITE = (".buildinfo", "_static/views.css")


def require_our_folder(out: Path) -> None:
    """It must be new, hold a site of ours, or hold only what a host needs, such as `.git`."""
    if not out.is_dir() or (out / _MANIFEST).is_file() or _has_unlisted_site(out):
        return
    names = sorted(path.name for path in out.iterdir())
    if theirs := [name for name in names if not name.startswith(".") and name != "CNAME"]:
        raise _not_ours(out, theirs[0])


def publish(
    site: Path,
    out: Path,
    *,
    is_preview: bool = False,
    bring: Callable[[str, str], object] = shutil.copyfile,
) -> None:
    """Replace, or remove, only what an earlier build has made. A preview removes nothing."""
    files = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    manifest = out / _MANIFEST
    earlier = set(manifest.read_text().splitlines()) if manifest.is_file() else set()
    present = {name for name in files if (out / name).exists()}
    if _has_unlisted_site(out):
        earlier = present
    if theirs := sorted(present - earlier):
        raise _not_ours(out, theirs[0])
    if is_preview:
        files -= _OF_THE_WHOLE_SITE & present

    out.mkdir(parents=True, exist_ok=True)
    # All is there before anything is replaced, so a disk that fills leaves the last site whole.
    with TemporaryDirectory(dir=out, prefix=".dagclock-") as folder:
        staged = Path(shutil.copytree(site, Path(folder, "site"), copy_function=bring))
        (staged / _MANIFEST).write_text("\n".join(sorted(files | earlier)))
        for name in (_MANIFEST, *files):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).replace(out / name)
    if not is_preview:
        for stale in (out / name for name in earlier - files):
            if stale.resolve().is_relative_to(out.resolve()):
                stale.unlink(missing_ok=True)
        manifest.write_text("\n".join(sorted(files)))


def _has_unlisted_site(out: Path) -> bool:
    is_ours = all((out / name).is_file() for name in _SIGNS_OF_OUR_SITE)
    return is_ours and not (out / _MANIFEST).is_file()


def _not_ours(out: Path, name: str) -> DagclockError:
    return DagclockError(
        f"{out} holds {name}, which no build of the book put there, so nothing was written. "
        "Move it away, or name a new or empty folder"
    )
