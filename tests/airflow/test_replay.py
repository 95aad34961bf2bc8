"""The simulator against real Airflow, on what the book may not cover; and the replay itself."""

import json
from copy import deepcopy
from dataclasses import replace

import pytest
from click.testing import CliRunner

from dagclock import Airflow
from dagclock.book.recording import recording
from dagclock.book.report import Basis, Claim, PageSimulation, Report
from dagclock.model.release import NEWEST, RELEASES
from dagclock.model.run import Run
from dagclock.timetables import Cron
from tests.airflow import canary, races, real, record, replay
from tests.airflow.asset_stories import asset_story
from tests.airflow.corners import HOUR, STORIES, deploy
from tests.airflow.replay import describe, judge, simulate
from tests.airflow.stories import run_story
from tests.airflow.task_stories import task_story
from tests.scheduler.installations import VALUES

pytestmark = pytest.mark.xdist_group("replay")

RANDOM = {
    **{f"runs_{n}": lambda release, n=n: run_story(release, n, configs=()) for n in range(6)},
    **{f"tasks_{n}": lambda release, n=n: task_story(release, n) for n in range(10)},
    **{f"assets_{n}": lambda release, n=n: asset_story(release, n) for n in range(3)},
}
NAMES = [story.__name__ for story in STORIES] + list(RANDOM)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """By name and line: a simulation, and Airflow's answer."""
    played = {}
    for major, release in NEWEST.items():
        with recording() as simulations:
            for story in STORIES:
                airflow = Airflow(major, "2025-01-03T12:00", **VALUES)
                story(airflow, tmp_path_factory.mktemp("plugins"))
        found = [simulation.as_json() for simulation in simulations]
        found += [simulate(write(release)) for write in RANDOM.values()]
        played |= {(name, major): data for name, data in zip(NAMES, found, strict=True)}
    answers = real.replay(list(played.values()))
    return dict(zip(played, zip(played.values(), answers, strict=True), strict=True))


@pytest.mark.parametrize("major", NEWEST)
@pytest.mark.parametrize("name", NAMES)
def test_airflow_agrees(replayed, name, major):
    found = "\n".join(real.differences(*replayed[name, major]))
    assert not found, found


def _skips_the_gap(cron, at, right=Cron.after):
    tick = right(cron, at)
    return tick if cron.wall_clock.matches(cron.reading(tick)) else right(cron, tick)


WRONG = {
    "a missing hour has no run": (
        "spring_in_new_york",
        lambda patch: patch.setattr(Cron, "after", _skips_the_gap),
        "is only in",
    ),
    "ds is the day on which a run is due": (
        "spring_in_new_york",
        lambda patch: patch.setattr(Run, "ds", property(lambda run: f"{run.run_after:%F}")),
        "ds: dagclock has",
    ),
    "run ids are as in Airflow 2": (
        "spring_in_new_york",
        lambda patch: patch.setitem(
            RELEASES, NEWEST[3].name, replace(NEWEST[3], scheduled_id_has_logical_date=True)
        ),
        "is only in",
    ),
}


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_simulator_is_caught(replayed, monkeypatch, mistake):
    name, make_wrong, words = WRONG[mistake]
    scenario = replayed[name, 3][0]["scenario"]
    right = simulate(scenario)
    make_wrong(monkeypatch)
    wrong = simulate(scenario)
    answers = real.replay([right, wrong])
    assert real.differences(right, answers[0]) == []
    assert words in "\n".join(real.differences(wrong, answers[1]))


def test_every_value_at_every_stop_is_compared(replayed):
    simulation, answer = replayed["assets", 3]

    def holders(checkpoint):
        runs = checkpoint["runs"][-1:]
        return [checkpoint, *runs, *(task for run in runs for task in run["tasks"])]

    for stop, checkpoint in enumerate(simulation["checkpoints"]):
        for place, holder in enumerate(holders(checkpoint)):
            for key in holder.keys() - {"runs", "tasks"}:
                altered = deepcopy(simulation)
                holders(altered["checkpoints"][stop])[place][key] = "altered"
                assert real.differences(altered, answer), (stop, key)


def test_a_difference_names_its_claims_and_stays_out_of_the_record(replayed):
    right = replayed["plugin", 2][0]
    wrong = json.loads(json.dumps(right))  # Checkpoints share the runs that have not changed.
    wrong["checkpoints"][-1]["runs"][0]["state"] = "failed"
    report = Report(
        simulations=[
            PageSimulation.of("book/a", 5, "right", right),
            PageSimulation.of("book/a", 9, "wrong", wrong),
        ],
        claims=[
            Claim(
                "book/a", line, "", words, "x", "x", False, Basis.RUNS, fingerprints=(fingerprint,)
            )
            for line, words, fingerprint in [(7, "sound", "right"), (12, "Jan 2", "wrong")]
        ],
    )
    verdict = judge(report.simulations)
    assert list(describe(report, verdict)) == [
        "book/a.md:9: Airflow 2.11 differs at 2025-01-05T00:00:00+00:00, after 3 events:",
        "    job scheduled__2025-01-01T06:00:00+00:00 state: "
        "dagclock has failed, Airflow has success",
        '  book/a.md:12: revisit "Jan 2"',
    ]
    assert record.entry(report, NEWEST[2], verdict.differing)["simulations"] == ["right"]


def test_a_broken_driver_puts_no_sentence_in_doubt(replayed):
    unplayable = deepcopy(replayed["plugin", 2][0])
    unplayable["scenario"]["events"][-1]["do"] = "dance"
    report = Report(
        simulations=[PageSimulation.of("book/a", 5, "it", unplayable)],
        claims=[Claim("book/a", 7, "", "sound", "x", "x", False, Basis.RUNS, fingerprints=("it",))],
    )
    verdict = judge(report.simulations)
    lines = list(describe(report, verdict))
    assert not verdict.differing
    assert lines[0] == "book/a.md:5: our driver broke on Airflow 2.11, so this is unchecked:"
    assert "does not know the action 'dance'" in lines[-1]
    assert not any("revisit" in line for line in lines)


@pytest.mark.parametrize("release", NEWEST.values(), ids=str)
def test_the_canary_lives(release):
    assert canary.breakage(release) == []


def test_nothing_is_replayed_on_an_unseen_release_if_the_canary_dies(monkeypatch):
    end = {"runs": [], "refused": [], "import_failed": []}
    monkeypatch.setattr(real, "ask", lambda scenarios, on: [{"checkpoints": [end]}])
    result = CliRunner().invoke(replay.main, ["--airflow", "3.99.0"])
    assert result.exit_code == replay.DRIVER_BROKE
    assert result.output.startswith("Our driver broke on Airflow 3.99.0")


@pytest.mark.parametrize(
    ("version", "held_to"),
    [("3.1.3", "3.1"), ("2.12.0", "2.11"), ("3.99.0", NEWEST[3].name), ("4.0.0", NEWEST[3].name)],
)
def test_an_unseen_version_is_held_to_the_nearest_known_release(version, held_to):
    assert replay.nearest_known(version).name == held_to


@pytest.mark.parametrize(("name", "is_race"), [("3.1", True), ("3.2", False)])
def test_a_streak_that_the_database_decides_is_a_named_race(name, is_race):
    with recording() as simulations:
        airflow = Airflow(name, "2025-01-03T12:00")
    deploy(airflow, "job", "None", "max_consecutive_failed_dag_runs=1")
    airflow.trigger("job", "2025-01-02")
    airflow.run_until("2025-01-03T13:00")
    airflow.runs_take("job", HOUR, state="failed")
    airflow.trigger("job")
    airflow.run_until("2025-01-04")
    assert bool(races.met_by(simulations[0].as_json())) == is_race
