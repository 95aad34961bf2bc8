"""Follows the lab on a real `airflow standalone`: its commands as printed, and what they show."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from dagclock.model.release import NEWEST
from tests.airflow.environments import ROOT, airflow_env, python_for

BOOK = ROOT / "book"
LAB = (BOOK / "lab.md").read_text(encoding="utf-8")
PATIENCE = 300  # Seconds for any one step; a busy machine needs many times what a quiet one does.
# The lab tells its reader to repeat these until Airflow has caught up.
QUESTIONS = ("airflow dags list", "airflow dags next-execution")
# Airflow's log servers listen on every interface, and only this flag prevents it.
LAUNCHER = """#!/bin/sh
case "$1" in scheduler | triggerer) set -- "$@" --skip-serve-logs ;; esac
exec "{airflow}" "$@"
"""


class Step(NamedTuple):
    command: str
    should_see: str = ""


def steps_of(page):
    """Each block of commands, with the output that is printed after it."""
    steps = []
    for kind, text in re.findall(r"^```([^\n]+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        if kind == "bash":
            steps.append(Step(text.strip()))
        elif kind == "text":
            steps[-1] = steps[-1]._replace(should_see=text)
        elif kind.startswith("{literalinclude}"):
            path = kind.split()[1]
            steps.append(Step(f"cat > {path} <<'END'\n{(BOOK / path).read_text()}END"))
    return steps


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def pattern_of(should_see):
    return re.escape("\n".join(lines_of(should_see))).replace("…", ".+")


def shows(output, should_see):
    return bool(re.fullmatch(pattern_of(should_see), "\n".join(lines_of(output))))


def wait_until(is_done, describe):
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline, describe()
        time.sleep(1)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Terminal:
    """Runs each command in a new shell, with the variables and folder that the last one left."""

    def __init__(self, scratch):
        self.scratch, self.output, self.port = scratch, "", free_port()
        self.env = airflow_env(scratch / "unused") | {
            "PWD": str(scratch),
            "NO_COLOR": "1",
            "PYTHONUNBUFFERED": "1",
            "AIRFLOW__API__PORT": str(self.port),
            "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{self.port}",
            "AIRFLOW__CORE__PARALLELISM": "2",  # Each is a process.
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{scratch}/db?timeout={PATIENCE}",
        }
        del self.env["AIRFLOW__CORE__LOAD_EXAMPLES"]  # The lab must see to that itself.

    def run(self, command):
        state = self.scratch / "environment"
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f'{command}\nenv -0 > "{state}"'],
            cwd=self.env["PWD"],
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        self.output = done.stdout
        assert done.returncode == 0, f"{command}\n{self.output}"
        self.env = dict(entry.split("=", 1) for entry in state.read_text().split("\0")[:-1])
        return self.output

    def follow(self, step):
        def is_as_shown():
            return shows(self.run(step.command), step.should_see)

        def describe():
            return f"{step.command}\nshould show:\n{step.should_see}but shows:\n{self.output}"

        if not step.should_see:
            self.run(step.command)
        elif step.command.startswith(QUESTIONS):
            wait_until(is_as_shown, describe)
            if "queued" in step.should_see:
                time.sleep(5)  # Every run is queued at first; this one must stay so.
                assert is_as_shown(), describe()
        else:
            assert is_as_shown(), describe()

    def install(self, command):
        """In place of pip, make a `venv` that leads to the tests' own copy of that release."""
        release = re.search(r"apache-airflow==(\S+)", command)[1]
        major = int(release[0])
        assert release == NEWEST[major].version
        folder = self.scratch / "airflow-lab" / "venv" / "bin"
        folder.mkdir(parents=True)
        real = python_for(NEWEST[major]).parent
        (folder / "activate").write_text(f'export PATH="{folder}:{real}:$PATH"\n')
        (folder / "airflow").write_text(LAUNCHER.format(airflow=real / "airflow"))
        (folder / "airflow").chmod(0o755)

    @contextmanager
    def keep_running(self, step):
        log = self.scratch / "standalone.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                step.command.split(),
                cwd=self.env["PWD"],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

        def is_ready():
            assert process.poll() is None, log.read_text()
            return step.should_see.strip() in log.read_text() and is_listening(self.port)

        try:
            wait_until(is_ready, log.read_text)
            yield
            os.killpg(process.pid, signal.SIGINT)  # Ctrl+C.
            wait_until(lambda: "Shutting down" in log.read_text(), log.read_text)
        finally:
            print(log.read_text())  # pytest shows it if the lab fails.
            # The triggerer can outlive Ctrl+C, which is why the reader closes the terminal.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def follow(steps, scratch):
    """Do the whole lab. Returns each command with its last output."""
    *lesson, clean_up = steps
    terminal, transcript = Terminal(scratch), []
    with ExitStack() as first_terminal:
        for step in lesson:
            if "pip install" in step.command:
                terminal.install(step.command)
            elif step.command == "airflow standalone":
                first_terminal.enter_context(terminal.keep_running(step))
            else:
                terminal.follow(step)
                transcript.append((step.command, terminal.output))
    terminal.follow(clean_up)
    return transcript


def latest_tick():
    return (datetime.now(UTC) - timedelta(hours=6)).date()


@pytest.fixture
def scratch(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def test_the_lab_goes_as_the_page_says(scratch):
    steps = steps_of(LAB)
    python_for(NEWEST[3])
    tick = latest_tick()
    try:
        transcript = follow(steps, scratch)
    except AssertionError:
        if latest_tick() == tick:
            raise
    if latest_tick() != tick:
        # The DAG's own tick came during the lab, and may have added a run. It won't come twice.
        tick, scratch = latest_tick(), scratch / "again"
        scratch.mkdir()
        transcript = follow(steps, scratch)

    run_lists = [output for command, output in transcript if "list-runs" in command]
    assert f"scheduled__{tick}T06:00" in run_lists[-1]
    next_runs = [output for command, output in transcript if "next-execution" in command]
    assert next_runs[0].startswith(f"{tick + timedelta(days=1)}T06:00")
    assert not (scratch / "airflow-lab").exists()


def test_every_output_on_the_page_is_compared():
    assert sum(bool(step.should_see) for step in steps_of(LAB)) == LAB.count("You should see") > 0


@pytest.mark.parametrize(
    ("output", "matches"),
    [
        ("run_id   state\nmanual__2025-03-04  queued\n\n", True),
        ("run_id state\nmanual__2025-03-04 success\n", False),
        ("run_id state\nmanual__2025-03-04 queued\nscheduled__2025-03-04 queued\n", False),
        ("run_id state\n", False),
    ],
)
def test_only_spacing_and_elided_text_may_differ(output, matches):
    assert shows(output, "run_id state\nmanual__… queued\n") is matches
