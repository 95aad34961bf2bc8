"""Whatever is counted, sampled or leapt over must be what a plain, full simulation gives."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dagclock import Airflow
from dagclock.diagnosis import Question, explain_source, simulation
from dagclock.diagnosis.why import why_in_files, why_in_story
from dagclock.model.instants import MOMENT, instant, offset_changes, zone
from dagclock.model.release import NEWEST
from dagclock.scheduler import leaps
from dagclock.scheduler.events import SchedulerUp
from dagclock.views.why_words import message
from tests.airflow.strategies import ZONES, distances, landmarks
from tests.diagnosis.asking import NEW_YORK, date, explained, on_intervals, seeded, source

DAY, MONTH = timedelta(days=1), timedelta(days=33)
JAN_2025 = instant("2025-01-01T00:00Z")
YEARS = "2020-01-01T00:00Z", "2031-01-01T00:00Z"
versions, zones = st.sampled_from(list(NEWEST)), st.sampled_from(ZONES)
days = st.sampled_from(["* * *", "* * *", "* * 1-5", "* * 0", "* * 6", "1,15 * *", "L * *"])
daily = st.builds(
    "{} {} {}".format,
    st.sampled_from(["0", "30", "15,45"]),
    st.sampled_from(["0", "1", "2", "3", "23", "1-3", "*/6"]),
    days,
)
hourly = st.builds("{} * {}".format, st.sampled_from(["0", "45"]), days)
spans = st.sampled_from(
    [
        "timedelta(hours=7)",
        "timedelta(days=1)",
        "relativedelta(hours=13)",
        "relativedelta(months=1)",
    ]
)


@st.composite
def schedules(draw, tz, crons):
    cron = draw(crons)
    trigger = f"trigger.CronTriggerTimetable({cron!r}, timezone={tz!r}, interval=timedelta(2))"
    return draw(st.sampled_from([repr(cron), on_intervals(cron, tz), trigger]) | spans)


def code_for(at, tz):
    return f"{date(f'{at:%Y-%m-%dT%H:%M:%SZ}')}.in_timezone({tz!r})"


@st.composite
def stories(draw, crons, ages):
    """A DAG's text, its start, and a later instant. Either is likely to be near a clock change."""
    tz, age = draw(zones), draw(ages) * DAY + draw(st.integers(0, 47)) * DAY / 48
    at = (draw(landmarks(tz)) + draw(distances)).replace(microsecond=0) + age * draw(st.booleans())
    end = draw(st.none() | st.none() | distances.map(lambda distance: code_for(at + distance, tz)))
    schedule, catchup = draw(schedules(tz, crons)), draw(st.booleans())
    text = source(schedule, start=code_for(at - age, tz), catchup=catchup, more=f"end_date={end}")
    return text, at - age, at


def simulated(text, major, since, until):
    airflow = Airflow(major, since)
    airflow.deploy(text, unpause=True)
    airflow.run_until(until)
    return airflow


# Airflow gets stuck on this one for good when the clocks go back, on 2025-11-02.
STUCK = source(on_intervals("0 * * * 1", NEW_YORK), start=date("2025-01-01"), catchup=True)


@seeded(60)
@given(stories(daily, st.integers(1, 500)) | stories(hourly, st.integers(1, 70)), versions)
@example((STUCK, None, instant("2026-01-01T00:00Z")), 2)
@example((STUCK, None, instant("2026-01-01T00:00Z")), 3)
def test_the_backlog_is_the_number_of_runs_made_on_unpausing(story, major):
    text, _, now = story
    (forecast,) = explained(text, now, [NEWEST[major].name]).forecasts.values()
    assert forecast.backlog == len(simulated(text, major, now, now).simulation.runs)


@st.composite
def crossings(draw):
    """A DAG's text, and a clock change that it runs across, or begins or ends at."""
    tz = draw(st.sampled_from(ZONES[:9]))  # Those whose changes are months apart.
    change = draw(st.sampled_from(offset_changes(zone(tz), *map(instant, YEARS))))
    cron, near = draw(daily | hourly), st.integers(-60, 60).map(lambda n: n * DAY / 48)
    start, end = (change + draw(st.just(far) | near) for far in (-MONTH, 2 * MONTH))
    text = source(
        draw(st.sampled_from([repr(cron), on_intervals(cron, tz)])),
        start=code_for(start, tz),
        catchup=draw(st.booleans()),
        more=f"end_date={code_for(end, tz)}",
    )
    return text, change


@seeded(60)
@given(crossings(), versions)
def test_a_clock_change_is_reported_as_it_is_simulated(crossing, major):
    text, change = crossing
    dag = explained(text, change - MONTH, [name := NEWEST[major].name])
    airflow = simulated(text, major, change - MONTH, change + MONTH)
    effects = next(iter(dag.clock_changes.values()))[name]
    reported = {effect.kind for effect in effects} - {"none"}
    assert bool(reported & {"loop", "stop"}) == bool(airflow.warnings)
    made = [run.run_after for run in airflow.simulation.runs]
    if not made or "stop" in reported:
        return
    # The readings that the cron matches, against what the clocks showed at each run.
    (cron,) = dag.crons
    shown = [cron.reading(at).replace(fold=0) for at in made]
    wanted = [cron.wall_clock.after(min(shown) - MOMENT)]
    while wanted[-1] <= max(shown):
        wanted.append(cron.wall_clock.after(wanted[-1]))
    unmet, unasked = set(wanted[:-1]) - set(shown), set(shown) - set(wanted)
    assert bool(unasked or len(set(made)) < len(made)) == bool(
        reported & {"moved", "race", "extra"}
    )
    assert (len(set(shown)) < len(set(made))) == ("doubled" in reported)
    # Near a DAG's first and last runs, its dates decide which readings are wanted.
    is_whole = made[0] < change - 2 * DAY and dag.forecasts[name].dag.end_date > change + MONTH
    if is_whole:
        assert bool(unmet) == bool(reported & {"missing", "moved", "race", "lost"})


def gist(reason, previous_at, next_at):
    words = message(replace(reason, runs_are="known")).removesuffix(" But no run is made then.")
    return reason.codes, words, reason.run and reason.run.as_json(), previous_at, next_at


def plain_answers(airflow, at, beyond=2 * MONTH):
    """By DAG, from making every run."""
    airflow.run_until(at)
    reasons = [airflow.why(dag_id, at) for dag_id in airflow.simulation.dags]
    airflow.run_until(at + beyond)
    answers = {}
    for reason in reasons:
        made = [run.created_at for run in airflow.simulation.record(reason.dag_id).runs]
        before, after = [t for t in made if t < at], [t for t in made if t > at]
        answers[reason.dag_id] = gist(reason, max(before, default=None), min(after, default=None))
    return answers


def quick_answers(result):
    return {a.dag_id: gist(a, a.previous_at, a.next_at) for a in result.reasons}


def for_file(text, major, at):
    return why_in_files(explain_source(text, Question(at, (NEWEST[major],))), at)


@pytest.fixture
def early_leaps(monkeypatch):
    """Leap after a few runs, so that the full simulation to compare with is short."""
    monkeypatch.setattr(leaps, "SHORTEST_LEAP", 20)
    monkeypatch.setattr(simulation, "LONG_BEFORE", MONTH)


@seeded(30)
@given(stories(daily, st.integers(40, 400)) | stories(hourly, st.integers(2, 30)), versions)
@example((STUCK, JAN_2025, instant("2045-06-05T12:00Z")), 2)
@example((STUCK, JAN_2025, instant("2045-06-05T12:00Z")), 3)
def test_why_for_a_file_is_what_a_full_simulation_says(early_leaps, story, major):
    text, start, at = story
    airflow = simulated(text, major, start - timedelta(seconds=1), start)
    assert quick_answers(for_file(text, major, at)) == plain_answers(airflow, at)


@seeded(10)
@given(
    st.sampled_from(['"@daily"', '"0 */6 * * 1-5"', "timedelta(days=1)", "timedelta(hours=7)"]),
    st.sampled_from(["pendulum.now(TZ)", "pendulum.today(TZ) - timedelta(days=2)"]),
    st.booleans(),
    distances,
    versions,
)
def test_why_for_a_moving_start_date_is_what_a_full_simulation_says(
    early_leaps, schedule, start, catchup, distance, major
):
    text = source(schedule, start=start.replace("TZ", repr(NEW_YORK)), catchup=catchup)
    at = instant("2027-03-15T04:00Z") + distance
    since = at - simulation.LONG_BEFORE - timedelta(seconds=1)
    airflow = simulated(text, major, since, since)
    assert quick_answers(for_file(text, major, at)) == plain_answers(airflow, at, 5 * DAY)


@pytest.mark.parametrize("major", NEWEST)
@pytest.mark.parametrize("at", ["2040-03-11T07:30Z", "2040-11-05T07:30Z"])
def test_why_many_years_away(major, at):
    text, at = source('"30 2 * * *"', tz=NEW_YORK), instant(at)
    result = for_file(text, major, at)
    assert "leapt" in dict(result.assumptions)
    assert quick_answers(result) == plain_answers(simulated(text, major, JAN_2025, JAN_2025), at)


@seeded(20)
@given(
    stories(daily, st.integers(40, 150)),
    versions,
    st.sampled_from([0, 1, 30]),
    st.sampled_from([0, 0, 30]),
    st.sampled_from(["job | weekly", "job & weekly", "job & weekly & monthly"]),
)
def test_why_after_a_scenario_has_ended_is_what_a_full_simulation_says(
    early_leaps, story, major, producer_hours, consumer_hours, condition
):
    text, start, at = story
    airflow, early = Airflow(major, start), date("2015-01-01")
    airflow.deploy(text.replace("outlets=[]", 'outlets=[Dataset("job")]'))
    for name in ("weekly", "monthly"):
        airflow.deploy(source(f'"@{name}"', start=early, dag_id=name, outlets=f"Dataset({name!r})"))
    condition = re.sub(r"\w+", r'Dataset("\g<0>")', condition)
    airflow.deploy(source(condition, start=early, dag_id="consumer", more="max_active_runs=1"))
    airflow.runs_take("job", timedelta(hours=producer_hours))
    airflow.runs_take("consumer", timedelta(hours=consumer_hours))
    for dag_id in airflow.simulation.dags:
        airflow.unpause(dag_id)
    quick = quick_answers(why_in_story(airflow.simulation, at))
    plain = plain_answers(airflow, at)
    assert quick == plain


@seeded(30)
@given(stories(daily | hourly | st.just("20 * * * *"), st.integers(0, 3)), versions)
def test_routine_runs_are_those_that_the_scheduler_makes(story, major):
    text, start, at = story
    dag = explained(text, start, [NEWEST[major].name]).forecasts[NEWEST[major].name].dag
    quick, plain = (simulation.installed([dag], NEWEST[major], start - DAY) for _ in range(2))
    for each, routine in ((quick, simulation.Routine(at + MONTH, 40)), (plain, None)):
        each.apply(SchedulerUp())
        simulation.advance(each, lambda runs=each.runs: len(runs) >= 40, routine)
    assert list(quick.runs) == list(plain.runs)
    assert (quick.now, quick.next_wake) == (plain.now, plain.next_wake)


def test_why_at_a_clock_change_after_the_end_date():
    start, end = date("2019-03-02", NEW_YORK), date("2019-03-05", NEW_YORK)
    text = source('"0 * 1,15 * *"', start=start, more=f"end_date={end}")
    assert "end-date-passed" in str(quick_answers(for_file(text, 2, instant("2019-03-10T07:00Z"))))
