"""Chromium, for the PDF, the browser tests and the benchmarks."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else one that is installed now."""
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests in two processes may get here together.
        if not _on_path():
            _install()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=_on_path())


def _on_path() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def _install() -> None:
    release = Path("/etc/os-release")
    # A bare container lacks the libraries that Playwright's own download needs.
    if os.geteuid() == 0 and release.is_file() and "ID=debian" in release.read_text().split():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "install", "-qq", "--no-install-recommends", "chromium"], check=True
        )
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
