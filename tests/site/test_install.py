"""The package as someone without a checkout gets it."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.book.books import ROOT


def run(*command, cwd):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    done = subprocess.run(command, cwd=cwd, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The work tree as a new repository, so that uncommitted changes are tested too."""
    copy = tmp_path / "repository"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in ("init", "-q"), ("add", "."), ("commit", "-qm", "All", "--no-gpg-sign"):
        run(*git, *command, cwd=copy)
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_explains_and_builds_the_course(repository, tmp_path, origin):
    uv, away = find_uv_bin(), tmp_path / "away"
    away.mkdir()
    address = f"git+{repository.as_uri()}"
    if origin == "wheel":
        run(uv, "build", "--python", sys.executable, "--out-dir", tmp_path, cwd=repository)
        address = next(tmp_path.glob("*.whl")).as_uri()
    pins = tmp_path / "pins.txt"
    pins.write_text((ROOT / "requirements.txt").read_text().replace("-e .", ""))
    run(uv, "venv", "--python", sys.executable, cwd=away)
    install = uv, "pip", "install", "--python", ".venv", "--constraints", pins
    dagclock = away / ".venv" / "bin" / "dagclock"

    run(*install, f"dagclock @ {address}", cwd=away)
    answer = run(dagclock, "explain", "0 9 * * 5", "--now", "2025-01-04T00:00Z", "--json", cwd=away)
    assert "2025-01-10" in [run["ds"] for run in json.loads(answer)["dags"][0]["runs"]["3"]]

    run(*install, f"dagclock[book] @ {address}", cwd=away)
    shutil.rmtree(repository)
    assert "Checked" in run(dagclock, "build", "--out", "site", cwd=away)
    pages = {page.stem for page in (away / "site" / "book").glob("*.html")}
    assert pages == {page.stem for page in (ROOT / "book").glob("*.md")}
    assert "not yet replayed" not in (away / "site" / "book" / "ledger.html").read_text()
