"""`dagclock diff`. The deploy is on Friday 2027-01-01 at 10:00 UTC."""

import json

import pytest

from dagclock import Airflow
from tests.diagnosis.asking import BERLIN, NEW, NOW, OLD, dagclock, date, source, write

DAILY, RECENT = source(), date("2026-12-20")


def diff(old, new, *more):
    arguments = write("old/job.py", old), write("new/job.py", new), "--now", NOW, "--tz", "UTC"
    return dagclock("diff", *arguments, "--airflow", OLD, "--airflow", NEW, *more)


def entries(old, new):
    return json.loads(diff(old, new, "--json").stdout)["dags"]


def due(runs):
    return [run["run_after"][5:16] for run in runs]


@pytest.mark.parametrize("release", [OLD, NEW])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"schedule": '"0 8 * * *"'}),
        ({}, {"schedule": '"0 4 * * *"'}),
        ({"catchup": True}, {"schedule": '"@hourly"', "catchup": True}),
        ({"schedule": "None"}, {"catchup": True}),
        ({"schedule": '"@weekly"'}, {"schedule": "timedelta(hours=5)", "catchup": True}),
        ({}, {"catchup": True}),
    ],
    ids=str,
)
def test_the_runs_made_at_once_are_those_of_the_whole_story(release, before, after):
    old, new = source(start=RECENT, **before), source(start=RECENT, **after)
    airflow = Airflow(release, "2026-12-19T00:00Z")
    airflow.deploy(old)
    airflow.unpause("job")
    airflow.run_until(NOW)
    made = len(airflow.runs)
    airflow.deploy(new)
    (entry,) = entries(old, new)
    assert [run["run_id"] for run in entry["at_once"][release]] == airflow.runs[made:].each(
        "run_id"
    )


def test_an_edit_that_leaves_the_schedule_alone_has_no_entry():
    assert entries(DAILY, "# A comment.\n" + DAILY.replace('"true"', '"false"')) == []
    assert "No DAG's schedule changes." in diff(DAILY, DAILY).stdout


def test_a_later_hour_runs_today_again_and_moves_the_rest():
    text = diff(DAILY, source('"0 8 * * *"')).stdout.partition(f"  Airflow {NEW}\n")[2]
    assert "Makes 1 run at once. It is due at Fri 2027-01-01 08:00 UTC" in text
    assert "Runs again for a ds that has had its run: 2027-01-01." in text
    assert "The ds 2027-01-02 is due at Sat 2027-01-02 08:00 UTC, not Sat 2027-01-02 06:00" in text
    assert "Loses" not in text


def test_weekdays_only_loses_the_weekend_and_on_2_dates_monday_differently():
    (entry,) = entries(DAILY, source('"0 6 * * 1-5"'))
    assert due(entry["lost"][NEW])[:3] == ["01-02T06:00", "01-03T06:00", "01-09T06:00"]
    assert entry["redated"][NEW] == entry["added"][NEW] == entry["at_once"][NEW] == []
    monday = entry["redated"][OLD][0]
    assert (monday["old"]["ds"], monday["new"]["ds"]) == ("2027-01-03", "2027-01-01")


def test_a_change_that_first_shows_in_months_is_found():
    (entry,) = entries(source('"0 6 * * *"'), source('"0 7 * * *"', tz=BERLIN))
    assert due(pair["new"] for pair in entry["moved"][NEW])[0] == "03-28T05:00"


def test_a_new_dag_has_its_backlog_and_a_removed_one_loses_its_runs():
    added, removed = entries(DAILY, source(dag_id="fresh", catchup=True))
    assert (added["change"], added["backlog"]) == ("added", {OLD: 730, NEW: 731})
    assert len(added["at_once"][NEW]) == 731
    assert (removed["change"], due(removed["lost"][NEW])[0]) == ("removed", "01-02T06:00")


def test_a_backlog_too_long_to_make_is_counted():
    text = diff("import airflow", source('"* * * * *"', catchup=True)).stdout
    assert "Makes 1,051,801 runs at once." in text


def test_an_edit_that_breaks_the_import_loses_every_run():
    (entry,) = entries(DAILY, source('"0 24 * * *"'))
    assert entry["message"][NEW].startswith("It fails to import. Line 10: '0 24 * * *' is not")
    assert due(entry["lost"][NEW])[0] == "01-02T06:00"


def test_a_consumer_changes_with_its_producer():
    consumer = source('[Dataset("a")]', dag_id="consumer")
    old, new = (source(cron, outlets='Dataset("a")') for cron in ('"0 6 * * *"', '"0 8 * * *"'))
    _, entry = entries(old + consumer, new + consumer)
    assert [run["run_type"] for run in entry["at_once"][NEW]] == ["asset_triggered"]


def test_what_is_unknown_is_listed_only_if_it_was_edited():
    hidden = source('Variable.get("when")')
    assert entries(hidden, hidden) == []
    (entry,) = entries(DAILY, hidden)
    assert (entry["at_once"], entry["unknown"][0]["line"]) == ({OLD: None, NEW: None}, 10)


def test_a_dag_in_a_file_that_cannot_be_read_is_not_said_to_lose_its_runs():
    result = diff(DAILY, DAILY + "(", "--json")
    (entry,) = json.loads(result.stdout)["dags"]
    assert (result.exit_code, entry["lost"]) == (2, {OLD: None, NEW: None})
