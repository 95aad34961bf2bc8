"""dagclock goes into an environment that Airflow has pinned, and gives the same answers there."""

import json
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from dagclock.model.release import RELEASES
from tests.airflow.environments import PINS, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEEDED = [Requirement(text) for text in PROJECT["dependencies"]]
# croniter 6 rejects this cron, and would give it other times. Older zone rules would too.
QUESTIONS = (("59/15 22-6/3 2W * *", "--tz", "America/Havana"), ("book/dags",))


@pytest.mark.parametrize("release", RELEASES.values(), ids=str)
def test_a_releases_pins_are_in_our_ranges(release):
    pins = dict(pin.split("==") for pin in (PINS / f"{release.version}.txt").read_text().split())
    shared = [needed for needed in NEEDED if needed.name in pins]
    assert shared
    assert [needed for needed in shared if pins[needed.name] not in needed.specifier] == []


def answers(python):
    command = python, "-c", "from dagclock.cli import main; main()", "explain", "--json"
    return [
        json.loads(
            subprocess.run(
                [*command, *question, "--now", "2026-10-30T00:00Z"], cwd=ROOT, capture_output=True
            ).stdout
        )
        for question in QUESTIONS
    ]


def test_the_oldest_dependencies_and_croniter_6_change_no_answer(tmp_path):
    uv, python = find_uv_bin(), tmp_path / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path], check=True)
    oldest = "--resolution", "lowest-direct", "-e", ROOT, "croniter==6.0.0"
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *oldest], check=True)
    assert answers(python) == answers(sys.executable)
