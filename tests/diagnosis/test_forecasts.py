"""The next runs, the moment of unpausing and the clock changes, as `explain` tells them."""

import pytest

from dagclock.diagnosis import asset_graph, explain_source, forecast
from dagclock.model.instants import instant, zone
from dagclock.views import dag_words
from dagclock.views.dag_text import rows_by_due
from tests.diagnosis.asking import BERLIN, NEW, NEW_YORK, NOW, OLD, asked, date, explained, source


def consumer_of(condition, **producers):
    """`producers` gives a schedule for each asset."""
    texts = [
        source(when, dag_id=uri, outlets=f"Dataset({uri!r})") for uri, when in producers.items()
    ]
    text = "".join([*texts, source(condition, dag_id="consumer")])
    return explain_source(text, asked(count=3)).dags[-1]


def crossings(dag, release):
    return [
        (dag_words.change_words(change), dag_words.crossing_words(each[release]))
        for change, each in dag.clock_changes.items()
    ]


def created(dag, release=NEW):
    return [f"{run.created_at:%m-%d %H:%M}" for run in dag.runs[release]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (source(), "One run starts at once: the one that was due at Fri 2027-01-01 06:00 UTC."),
        (source(catchup=True), "Catchup makes 731 runs, beginning with the one due at Wed 2025"),
        (source(start=date("2027-02-01")), "The first run comes at Mon 2027-02-01 06:00 UTC."),
        (source("None"), "Nothing runs until someone triggers it."),
        (source('[Dataset("a")]'), "Nothing runs until there is an update of a."),
        (source('"0 0 30 2 *"'), "Nothing runs, now or later."),
    ],
    ids=["latest", "catchup", "later", "manual", "asset", "never"],
)
def test_the_moment_of_unpausing(text, words):
    assert words in dag_words.at_unpause(explained(text).forecasts[NEW])


def test_a_backlog_far_past_the_limit_on_runs_is_counted():
    text = source('"* * * * *"', start=date("2015-01-01", NEW_YORK), catchup=True)
    minutes = (instant(NOW) - instant("2015-01-01T00:00-05:00")).total_seconds() // 60
    assert [f.backlog for f in explained(text).forecasts.values()] == [minutes, minutes + 1]


def test_what_cannot_be_known_has_no_runs_and_names_its_line():
    dag = explained(source(start='Variable.get("start")'))
    assert (dag.runs, dag_words.description(dag)) == ({OLD: None, NEW: None}, "At 06:00 every day")
    assert [unknown.line for unknown in dag.unknowns] == [11]


def test_a_consumer_runs_when_its_producers_do():
    dag = consumer_of('[Dataset("a"), Dataset("b")]', a='"@hourly"', b='"30 6 * * *"')
    assert created(dag) == ["01-01 10:00", "01-02 06:30", "01-03 06:30"]


def test_a_consumer_whose_other_producer_has_finished_has_no_more_runs():
    dag = consumer_of('[Dataset("a"), Dataset("b")]', a='"* * * * *"', b='"@once"')
    assert (created(dag), dag.unknowns) == (["01-01 10:00"], [])


def test_a_consumer_is_unknown_if_its_producer_is():
    dag = consumer_of('[Dataset("a")]', a='Variable.get("when")')
    assert dag.runs == {OLD: None, NEW: None}
    assert "its producer's runs are unknown" in dag.unknowns[0].what


def test_runs_that_lie_too_far_ahead_are_unknown_and_not_left_out(monkeypatch):
    monkeypatch.setattr(forecast, "MOST_PRODUCER_RUNS", 100)
    dag = consumer_of('[Dataset("a"), Dataset("b")]', a='"@hourly"', b='"@yearly"')
    assert dag.runs == {OLD: None, NEW: None}
    assert "over 100 runs" in dag.unknowns[0].what


def test_a_cycle_of_assets_is_unknown():
    dag = consumer_of('[Dataset("a")]', a='Dataset("a") | Dataset("b")', b='"@daily"')
    assert "cycle of assets" in dag.unknowns[0].what


def test_a_timedelta_among_many_asset_runs_still_drifts():
    either = (
        "DatasetOrTimeSchedule(timetable=interval.DeltaDataIntervalTimetable(timedelta(7)), "
        'datasets=[Dataset("a")])'
    )
    text = source('"@hourly"', dag_id="a", outlets='Dataset("a")')
    text += "from airflow.timetables.datasets import DatasetOrTimeSchedule\n"
    text += source(either, start=date("2027-01-01", BERLIN))
    dag = explain_source(text, asked()).dags[-1]
    assert {run.run_type for run in dag.runs[OLD]} == {"asset_triggered"}
    assert "runs come 1 hour later" in crossings(dag, OLD)[0][1]


def test_two_runs_that_are_due_at_one_instant_both_get_a_row():
    text = source('"0 * * * 1-5"', start=date("2027-11-05T22:00", NEW_YORK), catchup=True)
    dag = explained(text, "2027-12-01T00:00Z", [OLD])
    assert len({run.run_after for run in dag.runs[OLD]}) < len(dag.runs[OLD])
    assert len(rows_by_due(dag.runs)) == len(dag.runs[OLD])


def test_the_clock_changes_of_both_zones_are_listed():
    dag = explained(source('"30 2 * * *"', tz=BERLIN), reader_zone=zone(NEW_YORK))
    assert crossings(dag, NEW) == [
        (
            "Sun 2027-03-14: America/New_York goes forward from 02:00 to 03:00.",
            "Runs keep their time in Europe/Berlin, so here they come 1 hour later.",
        ),
        (
            "Sun 2027-03-28: Europe/Berlin goes forward from 02:00 to 03:00.",
            "A run time that the clocks skip is moved: Sun 2027-03-28 02:30 to 03:30.",
        ),
        (
            "Sun 2027-10-31: Europe/Berlin goes back from 03:00 to 02:00.",
            "A run time that the clocks show twice gets one run only: Sun 2027-10-31 02:30 CET.",
        ),
        (
            "Sun 2027-11-07: America/New_York goes back from 02:00 to 01:00.",
            "Runs keep their time in Europe/Berlin, so here they come 1 hour earlier.",
        ),
    ]


# The third change is on 2028-03-26.
@pytest.mark.parametrize(("now", "count"), [("2027-02-25T00:00Z", 2), ("2027-02-27T00:00Z", 3)])
def test_clock_changes_are_listed_for_13_months(now, count):
    assert len(explained(source(tz=BERLIN), now).clock_changes) == count


def test_a_schedule_that_has_stopped_meets_no_more_clock_changes():
    dag = explained(source('"0 * * * 1-5"', tz=NEW_YORK, catchup=True))
    assert {words for _, words in crossings(dag, OLD)} == {"The schedule has stopped by then."}


def chain(length, first='"0 6 * * *"'):
    schedules = [first, *(f'[Dataset("t{n}")]' for n in range(length - 1))]
    steps = (source(s, dag_id=f"d{n}", outlets=f'Dataset("t{n}")') for n, s in enumerate(schedules))
    return explain_source("".join(steps), asked(releases=[NEW], count=3)).dags


def test_a_long_chain_of_assets_is_simulated_once(monkeypatch):
    sizes, installed = [], forecast.installed
    monkeypatch.setattr(
        forecast, "installed", lambda dags, *more: sizes.append(len(dags)) or installed(dags, *more)
    )
    dags = chain(60)
    assert {tuple(created(dag)) for dag in dags} == {("01-01 10:00", "01-02 06:00", "01-03 06:00")}
    assert sizes == [*range(1, asset_graph.FEW_PRODUCERS + 1), 60]


def test_an_unknown_reaches_the_end_of_a_chain():
    assert "when t0 is updated" in chain(4, 'Variable.get("when")')[-1].unknowns[0].what


def with_task(module, task, *schedule, **more):
    head = f"from airflow.{module} import {task.partition('(')[0]}\n"
    return head + source(*schedule, **more).replace("BashOperator(", f"{task} >> BashOperator(")


def test_a_dag_that_waits_for_its_own_last_run_is_not_held_up_by_being_new():
    sensor = "ExternalTaskSensor(task_id='s', external_dag_id='job', execution_delta=timedelta(1))"
    dag = explained(with_task("sensors.external_task", sensor, more="max_active_runs=1"), count=3)
    assert created(dag) == ["01-01 10:00", "01-02 06:00", "01-03 06:00"]


@pytest.mark.parametrize(
    ("module", "task", "rule", "expected"),
    [
        (
            "sensors.time_delta",
            "TimeDeltaSensor(task_id='s', delta=timedelta(hours=5))",
            "all_success",
            ["01-01 11:00"],
        ),
        ("operators.empty", "EmptyOperator(task_id='s')", "all_success", ["01-01 10:00"]),
        ("operators.empty", "EmptyOperator(task_id='s', outlets=[Dataset('b')])", "one_failed", []),
    ],
)
def test_a_consumer_follows_the_producers_tasks(monkeypatch, module, task, rule, expected):
    monkeypatch.setattr(forecast, "MOST_PRODUCER_RUNS", 100)
    end = f"end_date={date('2027-01-02')}"
    text = with_task(module, task, outlets='Dataset("a")', more=end)
    text = text.replace('task_id="work"', f'task_id="work", trigger_rule={rule!r}')
    dag = explain_source(text + source('[Dataset("a")]', dag_id="c"), asked()).dags[-1]
    assert created(dag) == expected
