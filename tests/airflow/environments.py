"""Real Airflow installations for the tests, one environment for each release, made on demand.

This folder has no `__init__.py`: with one, pytest would import it under the name `airflow`.
"""

import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

from uv import find_uv_bin

from dagclock.model.release import NEWEST

ROOT = Path(__file__).parents[2]
PINS = Path(__file__).with_name("pins")
# Installed at our own versions, so that a difference is never down to one of these.
SHARED = ("astral", "croniter", "hypothesis", "pendulum", "time-machine", "tzdata")
# Airflow 2 does not run on Python 3.13 or later; there, uv finds or fetches an older one.
PYTHON = sys.executable if sys.version_info < (3, 13) else "3.12"
SCHEDULER_SETTINGS = ("catchup_by_default", "create_")


def release_of(major: int) -> str:
    """The release that the book describes."""
    return NEWEST[major].version


@cache
def python_for(major: int, release: str | None = None) -> Path:
    """The interpreter of an environment with this Airflow, by default the book's release."""
    release = release or release_of(major)
    folder = ROOT / ".airflow" / release
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    # Another release gets what its users would get, and it may need newer packages than ours.
    is_ours = release == release_of(major)
    shared = [f"{name}=={version(name)}" if is_ours else name for name in SHARED]
    wanted = [f"apache-airflow=={release}", *shared]
    folder.parent.mkdir(exist_ok=True)
    with (folder.parent / f"{release}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text().split() != wanted:
            pins = PINS / f"{release}.txt"
            constraints = ["--constraints", pins] if pins.exists() else []
            _uv("venv", "--clear", "--python", PYTHON, folder)
            _uv("pip", "install", "--compile-bytecode", "--python", python, *constraints, *wanted)
            stamp.write_text("\n".join(wanted))
    return python


def installed(major: int) -> dict[str, str]:
    """The versions of the packages that decide when a run is due."""
    listed = json.loads(_uv("pip", "list", "--format", "json", "--python", python_for(major)))
    deciding = ("apache-airflow", "croniter", "pendulum", "tzdata")
    return {item["name"]: item["version"] for item in listed if item["name"] in deciding}


def newest_release() -> str:
    options = "--no-deps", "--no-header", "--no-annotate", "--python", sys.executable
    return _uv("pip", "compile", *options, "-", stdin="apache-airflow").split("==")[1].strip()


def pin(major: int) -> None:
    """Note what this release's environment holds, so that later installs get the same."""
    pins = PINS / f"{release_of(major)}.txt"
    if not pins.exists():
        excluded = [word for name in SHARED for word in ("--exclude", name)]
        frozen = _uv("pip", "freeze", "--python", python_for(major), *excluded)
        for outdated in PINS.glob(f"{major}.*.txt"):
            outdated.unlink()
        pins.write_text(frozen)


def airflow_env(home: Path, config: Mapping[str, object] = {}) -> dict[str, str]:
    """Environment variables for an Airflow that lives in `home`, with a scenario's `config`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW", "PYTHON"))
    }
    settings = {
        f"AIRFLOW__{_section(name)}__{name.upper()}": str(value) for name, value in config.items()
    }
    return {
        **inherited,
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "PYTHONTZPATH": "",  # Zones then come from the tzdata package, as ours do.
        "TZ": "UTC",
        **settings,
    }


def _section(setting: str) -> str:
    return "SCHEDULER" if setting.startswith(SCHEDULER_SETTINGS) else "CORE"


def _uv(*arguments: str | Path, stdin: str = "") -> str:
    command = [find_uv_bin(), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout
