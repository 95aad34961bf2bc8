"""Real Airflow installations for the tests, one environment for each release, made on demand.

This folder has no `__init__.py`: with one, pytest would import it under the name `airflow`.
"""

import fcntl
import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

import click
from uv import find_uv_bin

from dagclock.model.release import Release

ROOT = Path(__file__).parents[2]
PINS = Path(__file__).with_name("pins")
# Installed at our own versions, so that a difference is never down to one of these.
SHARED = ("astral", "croniter", "hypothesis", "pendulum", "time-machine", "tzdata")
# Airflow 2 does not run on Python 3.13 or later; there, uv finds or fetches an older one.
PYTHON = sys.executable if sys.version_info < (3, 13) else "3.12"
# The section of airflow.cfg for each setting that is not in [core].
SECTIONS = {
    "batch_asset_events": "SCHEDULER",
    "catchup_by_default": "SCHEDULER",
    "create_cron_data_intervals": "SCHEDULER",
    "create_delta_data_intervals": "SCHEDULER",
    "default_deferrable": "OPERATORS",
    "default_timeout": "SENSORS",
}


def python_for(release: Release) -> Path:
    """The interpreter of an environment with this release of Airflow."""
    return _install(release.version)


def source_of(release: Release) -> Path:
    """The folder that holds this release's `airflow` package."""
    (packages,) = python_for(release).parents[1].glob("lib/*/site-packages")
    return packages


def requirements(airflow: str) -> list[str]:
    """What the environment of this version holds."""
    pins = PINS / f"{airflow}.txt"
    if pins.exists():
        return [*pins.read_text().split(), *(f"{name}=={version(name)}" for name in SHARED)]
    # A release that we have never seen gets what its users would get.
    return [f"apache-airflow=={airflow}", *SHARED]


@cache
def _install(airflow: str) -> Path:
    folder = ROOT / ".airflow" / airflow
    python, stamp = folder / "bin" / "python", folder / "requirements.txt"
    wanted = requirements(airflow)
    folder.parent.mkdir(exist_ok=True)
    with (folder.parent / f"{airflow}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text().split() != wanted:
            # Updated in place, since another process may be using it.
            if not python.exists():
                _uv("venv", "--allow-existing", "--python", PYTHON, folder)
            _uv("pip", "install", "--python", python, *wanted)
            stamp.write_text("\n".join(wanted))
    return python


def deciding_versions(release: Release) -> dict[str, str]:
    """The versions, in its environment, of the packages that decide when a run is due."""
    deciding = ("croniter", "pendulum", "tzdata")
    return {"apache-airflow": release.version} | {name: version(name) for name in deciding}


def newest_version() -> str:
    """The version of Airflow that pip would install today."""
    return _resolve("apache-airflow", "--no-deps").split("==")[1].strip()


def airflow_env(home: Path, config: Mapping[str, object] = {}) -> dict[str, str]:
    """Environment variables for an Airflow that lives in `home`, with a scenario's `config`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW", "PYTHON"))
    }
    settings = {
        f"AIRFLOW__{SECTIONS.get(name, 'CORE')}__{name.upper()}": str(value)
        for name, value in config.items()
    }
    return {
        **inherited,
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "PYTHONTZPATH": "",  # Zones then come from the tzdata package, as ours do.
        "TZ": "UTC",
        **settings,
    }


def _resolve(requirement: str, *options: str) -> str:
    plain = "--no-header", "--no-annotate", "--python", PYTHON
    return _uv("pip", "compile", *plain, *options, "-", stdin=requirement)


def _uv(*arguments: str | Path, stdin: str = "") -> str:
    command = [find_uv_bin(), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=ROOT)
    if done.returncode:
        raise click.ClickException(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


@click.command()
@click.argument("airflow")
@click.option("--as-of", metavar="DATE", help="Leave out packages that are newer than this.")
def pin(airflow: str, as_of: str | None) -> None:
    """Write the pins for the version AIRFLOW, such as 3.1.8."""
    options = [word for name in SHARED for word in ("--no-emit-package", name)]
    if as_of:
        options += ["--exclude-newer", as_of]
    (PINS / f"{airflow}.txt").write_text(_resolve(f"apache-airflow=={airflow}", *options))


if __name__ == "__main__":
    pin()
