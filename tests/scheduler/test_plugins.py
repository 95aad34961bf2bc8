"""The book's timetable plugins, which readers paste, and the rule that only Python runs one."""

import json
import subprocess
import sys
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest

from dagclock import Airflow, DagclockError
from dagclock.dagfile.plugins import load_timetables
from dagclock.scenario import play

BOOK = Path(__file__).parents[2] / "book"
SECOND = timedelta(seconds=1)
at = datetime.fromisoformat


class Example(NamedTuple):
    dag_id: str
    plugin: str
    # The interval of each run, in order. New York's clocks go forward on 2025-03-09.
    intervals: list[str]

    @property
    def starts(self):
        return [at(interval.split("/")[0]) for interval in self.intervals]

    @property
    def ends(self):
        return [at(interval.split("/")[-1]) for interval in self.intervals]

    def deployed(self, now, version=3, **arguments):
        airflow = Airflow(version, now)
        airflow.install_plugin(BOOK / "plugins" / f"{self.plugin}.py")
        arguments = {"start_date": utc(self.starts[0])} | arguments
        airflow.deploy(BOOK / "dags" / f"{self.dag_id}.py", unpause=True, **arguments)
        return airflow


CALLS = Example(
    "growers_call",
    "alternating_weeks",
    [
        "2025-02-27T16:30-05:00",
        "2025-03-06T09:00-05:00",
        "2025-03-13T16:30-04:00",
        "2025-03-20T09:00-04:00",
    ],
)
SHIFTS = Example(
    "shift_report",
    "opening_hours",
    [
        "2025-03-07T08:00-05:00/2025-03-07T18:00-05:00",
        "2025-03-08T09:00-05:00/2025-03-08T13:00-05:00",
        "2025-03-10T08:00-04:00/2025-03-10T18:00-04:00",
        "2025-03-11T08:00-04:00/2025-03-11T18:00-04:00",
    ],
)
LIGHTS = Example(
    "yard_lights",
    "sunset",
    [
        "2025-03-07T17:54-05:00",
        "2025-03-08T17:55-05:00",
        "2025-03-09T18:56-04:00",
        "2025-03-10T18:57-04:00",
    ],
)
every_plugin = pytest.mark.parametrize("example", [CALLS, SHIFTS, LIGHTS], ids=lambda e: e.plugin)
either_catchup = pytest.mark.parametrize("catchup", [True, False])


def utc(instant):
    return (instant - instant.utcoffset()).replace(tzinfo=None)


def dates(airflow):
    return airflow.runs.each("logical_date")


@every_plugin
@either_catchup
@pytest.mark.parametrize("version", [2, 3])
def test_each_run_starts_as_its_interval_ends(example, catchup, version):
    airflow = example.deployed("2025-02-01", version, catchup=catchup)
    airflow.run_until(example.ends[-1])
    assert dates(airflow) == example.starts
    assert airflow.runs.each("data_interval_end") == example.ends
    assert airflow.runs.each("started_at") == example.ends


@every_plugin
def test_catchup_makes_every_missed_run(example):
    assert dates(example.deployed(example.ends[-1], catchup=True)) == example.starts


@every_plugin
@pytest.mark.parametrize(("early", "latest"), [(SECOND, 2), (timedelta(), 3), (-SECOND, 3)])
def test_without_catchup_only_the_latest_due_run_is_made(example, early, latest):
    airflow = example.deployed(example.ends[3] - early, catchup=False)
    assert dates(airflow) == [example.starts[latest]]


@every_plugin
@pytest.mark.parametrize(("catchup", "made"), [(True, [0, 1, 2, 3]), (False, [0, 2, 3])])
def test_an_outage_does_not_shift_the_schedule(example, catchup, made):
    airflow = example.deployed(example.ends[0], catchup=catchup)
    airflow.scheduler_down()
    airflow.run_until(example.ends[2] + SECOND)
    airflow.scheduler_up()
    airflow.run_until(example.ends[3])
    assert dates(airflow) == [example.starts[index] for index in made]


@every_plugin
@either_catchup
@pytest.mark.parametrize(("inset", "made"), [(timedelta(), slice(0, 3)), (SECOND, slice(1, 2))])
def test_start_date_and_end_date_bound_the_logical_date(example, catchup, inset, made):
    first, last = utc(example.starts[0] + inset), utc(example.starts[2] - inset)
    airflow = example.deployed("2025-02-01", catchup=catchup, start_date=first, end_date=last)
    airflow.run_until("2025-04-01")
    assert dates(airflow) == example.starts[made]


@every_plugin
def test_without_a_start_date_it_begins_at_the_latest_due_run(example):
    airflow = example.deployed(example.ends[1] + SECOND, catchup=False, start_date=None)
    airflow.run_until(example.ends[3])
    assert dates(airflow) == example.starts[1:]


@every_plugin
def test_a_manual_run_leaves_the_schedule_alone(example):
    airflow = example.deployed(example.ends[0] + SECOND, catchup=True)
    airflow.trigger(example.dag_id, example.ends[2] + SECOND)
    airflow.run_until(example.ends[3])
    assert airflow.runs.where(run_type="scheduled").each("logical_date") == example.starts


@pytest.mark.parametrize(
    ("example", "date", "start", "end"),
    [
        (CALLS, "2025-03-08T12:00Z", "2025-03-08T12:00Z", "2025-03-08T12:00Z"),
        (LIGHTS, "2025-03-08T12:00Z", "2025-03-08T12:00Z", "2025-03-08T12:00Z"),
        (SHIFTS, "2025-03-10T17:59-04:00", "2025-03-08T09:00-05:00", "2025-03-08T13:00-05:00"),
        (SHIFTS, "2025-03-10T18:00-04:00", "2025-03-10T08:00-04:00", "2025-03-10T18:00-04:00"),
    ],
)
def test_the_interval_of_a_manual_run(example, date, start, end):
    airflow = example.deployed("2025-04-01", catchup=False)
    airflow.trigger(example.dag_id, date)
    assert airflow.runs[-1].data_interval == (at(start), at(end))


def test_the_calls_take_turns_through_autumn_and_a_year_of_53_weeks():
    airflow = CALLS.deployed("2027-02-01", catchup=True, start_date=datetime(2024, 10, 1))
    calls = airflow.runs.in_zone("America/New_York").each("logical_date")
    assert {(f"{a:%a %H:%M}", f"{b:%a %H:%M}") for a, b in pairwise(calls)} == {
        ("Thu 16:30", "Thu 09:00"),
        ("Thu 09:00", "Thu 16:30"),
    }
    assert {b.toordinal() - a.toordinal() for a, b in pairwise(calls)} == {7}


def test_every_evening_of_a_year_has_one_sunset():
    airflow = LIGHTS.deployed("2026-01-01T12:00", catchup=True, start_date=datetime(2025, 1, 1, 12))
    evenings = airflow.runs.in_zone("America/New_York").each("logical_date")
    assert [evening.day_of_year for evening in evenings] == list(range(1, 366))


def sunset_class():
    path = BOOK / "plugins" / "sunset.py"
    return load_timetables(path, path.read_text(encoding="utf-8"))[0]


def test_sunset_waits_out_the_midnight_sun():
    tromso = sunset_class()(69.65, 18.96, "Europe/Oslo")
    midsummer = at("2025-06-21T12:00Z")
    assert (tromso.last_by(midsummer).month, tromso.first_after(midsummer).month) == (5, 7)


def test_sunset_keeps_its_place_in_the_database():
    sydney = sunset_class()(-33.87, 151.21, "Australia/Sydney")
    restored = type(sydney).deserialize(json.loads(json.dumps(sydney.serialize())))
    assert vars(restored) == vars(sydney)


def test_a_scenario_plays_with_the_class_that_python_hands_over():
    airflow = LIGHTS.deployed(LIGHTS.ends[-1], catchup=True)
    assert dates(play(airflow.scenario, plugins=[sunset_class()])) == LIGHTS.starts


def test_a_class_that_names_its_own_runs_is_refused():
    named = type("Sunset", (sunset_class(),), {"generate_run_id": lambda self, **_: "dusk"})
    with pytest.raises(DagclockError, match="its own generate_run_id"):
        play(LIGHTS.deployed("2025-03-01").scenario, plugins=[named])


def test_a_plugin_installed_in_one_airflow_is_unknown_to_the_next():
    scenario = LIGHTS.deployed("2025-03-01").scenario
    with pytest.raises(DagclockError, match="Sunset"):
        play(scenario)


def test_a_scenario_that_names_a_plugin_never_runs_it(tmp_path):
    trace = tmp_path / "it-ran"
    (tmp_path / "plugins").mkdir()
    for folder in (tmp_path, tmp_path / "plugins"):
        (folder / "sunset.py").write_text(f"open({str(trace)!r}, 'w').close()\n")
    (tmp_path / "story.json").write_text(json.dumps(LIGHTS.deployed("2025-03-01").scenario))

    # `-c` puts the working directory on the import path, so an import would find the file.
    command = [sys.executable, "-c", "from dagclock.cli import main; main()"]
    done = subprocess.run(
        [*command, "simulate", "story.json", "--json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Sunset" in json.loads(done.stdout)["error"]
    assert not trace.exists()
