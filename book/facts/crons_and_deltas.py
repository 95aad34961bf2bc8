"""How Airflow reads a cron, a `timedelta` and a `relativedelta`."""

from datetime import timedelta
from itertools import pairwise, product
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant


def _due(timetable, count, start="2025-01-01"):
    """When its first runs fall due, with catchup on."""
    import pendulum
    from airflow.timetables.base import TimeRestriction

    bounds = TimeRestriction(pendulum.parse(start), None, catchup=True)
    times, last = [], None
    for _ in range(count):
        run = timetable.next_dagrun_info(
            last_automated_data_interval=last, restriction=bounds
        )
        times.append(run.run_after)
        last = run.data_interval
    return times


def _ticks(cron, count):
    from airflow.timetables.trigger import CronTriggerTimetable

    return _due(CronTriggerTimetable(cron, timezone="UTC"), count)


def _written(cron, count, form):
    return " ".join(tick.strftime(form) for tick in _ticks(cron, count))


def _gaps(times):
    seconds = (time.timestamp() for time in times)
    return {
        timedelta(seconds=end - start) for start, end in pairwise(seconds)
    }


def _timetable(schedule):
    """The name of the one that a DAG gets."""
    from airflow import DAG

    start = instant("2025-01-01")
    dag = DAG("job", schedule=schedule, start_date=start, max_active_runs=1)
    return type(dag.timetable).__name__


@fact()
def cron_field_takes_a_list(real):
    """A list"""
    yield _written("0 9,17 * * *", 3, "%H") == "09 17 09"


@fact()
def cron_field_takes_a_range(real):
    """A range"""
    yield _written("0 9 * * 1-5", 6, "%a") == "Wed Thu Fri Mon Tue Wed"


@fact()
def cron_field_takes_a_step(real):
    """A step

    A step in a range
    """
    yield _written("*/10 * * * *", 3, "%M") == "00 10 20"
    yield _written("0 8-16/4 * * *", 4, "%H") == "08 12 16 08"


@fact()
def cron_field_takes_a_name(real):
    """a name

    Names of days

    Names of months
    """
    yield _written("0 9 * * SAT,SUN", 3, "%a") == "Sat Sun Sat"
    yield _written("0 9 1 JAN,JUL *", 3, "%b") == "Jan Jul Jan"


@fact()
def cron_without_days_ticks_every_day(real):
    """Every day"""
    for cron in ("30 5 * * *", "0 9,17 * * *", "0 8-16/4 * * *"):
        yield {tick.day for tick in _ticks(cron, 24)} >= set(range(1, 9))


@fact()
def seven_is_sunday_too(real):
    """As a day of the week, `7`"""
    yield _written("0 9 * * 7", 2, "%a") == "Sun Sun"


@fact()
def friday_report_comes_late_in_the_week(real):
    """near the end of each working week, in the morning"""
    real.deploy("dags/friday_report.py")
    file = real.story.airflow.files["friday_report"]
    for due in _due(file.timetable("friday_report"), 2):
        yield due.strftime("%a %p") == "Fri AM"


@fact()
def once_and_continuous_are_not_crons(real):
    """stand for no cron

    `@once`

    `@continuous`
    """
    yield _timetable("@once") == "OnceTimetable"
    yield _timetable("@continuous") == "ContinuousTimetable"
    yield _timetable("@daily").startswith("Cron")


@fact()
def croniter_reads_the_cron(real):
    """reads crons with the croniter library"""
    from croniter import croniter

    with patch("airflow.timetables._cron.croniter", wraps=croniter) as asked:
        yield _written("0 9 * * MON#1", 2, "%b %-d") == "Jan 6 Feb 3"
    yield asked.call_args.args[0] == "0 9 * * MON#1"


@fact()
def step_is_even_if_it_divides_the_cycle(real):
    """only when it divides its field's cycle, as `*/10` divides the minutes
    of the hour

    `*/10` spaced the ticks evenly through the hour

    divides the day evenly, so a cron can say it
    """
    for step in range(5, 31):
        gaps = _gaps(_ticks(f"*/{step} * * * *", 60 // step + 2))
        yield (len(gaps) == 1) == (60 % step == 0)
    for step in range(2, 13):
        gaps = _gaps(_ticks(f"0 */{step} * * *", 24 // step + 2))
        yield (len(gaps) == 1) == (24 % step == 0)


@fact()
def star_minute_ticks_all_through_the_hour(real):
    """`* 9 * * *` is not a daily job

    through the whole hour

    the minute as `*`
    """
    *first_day, then = _ticks("* 9 * * *", 61)
    yield [tick.minute for tick in first_day] == list(range(60))
    yield then == instant("2025-01-02 09:00")


@fact()
def six_field_cron_is_read_one_place_off(real):
    """may accept it, and read every field in the wrong place

    a cron with six fields
    """
    # With the seconds first, this would be 04:03:02 on May 5.
    cron = "2 3 4 5 5 *"
    source = real.source("dags/friday_report.py")
    yield not real.import_error(source.replace("0 9 * * 5", cron))
    yield _written(cron, 1, "%b %a %H:%M:%S") == "May Fri 03:02:00"


@fact()
def third_thursday_of_a_quarters_last_month(real):
    """the third Thursday of the last month of each quarter

    `15-21` in the day of month, beside `THU`, would add days
    """
    ticks = _ticks("45 7 * 3,6,9,12 THU#3", 4)
    yield [tick.month for tick in ticks] == [3, 6, 9, 12]
    yield all(tick.weekday() == 3 and 15 <= tick.day <= 21 for tick in ticks)
    yield _written("45 7 15-21 3,6,9,12 THU", 4, "%-d") == "6 13 15 16"


@fact()
def month_step_counts_from_january(real):
    """`*/3` in the month counts up from the field's lowest value"""
    yield _written("0 0 1 */3 *", 4, "%b") == "Jan Apr Jul Oct"


@fact()
def monthly_crons_keep_their_day(real):
    """`@monthly`, or `0 9 L * *`

    the last day
    """
    yield _written("@monthly", 4, "%-d") == "1 1 1 1"
    yield _written("0 9 L * *", 4, "%-d") == "31 28 31 30"


@fact(on=3)
def timedelta_anchor_is_the_last_parse(real):
    """when Airflow 3 last parsed your file, so a real installation's anchor
    can be a little earlier
    """
    real.run_until("2025-01-10 14:16:40")
    real.deploy("dags/packaging_order.py")
    parsed, airflow = real.now, real.story.airflow
    real.until_the_end(patch.object(airflow.parser, "parse"))
    real.run_until("2025-01-10 14:17")
    real.do("unpause", "packaging_order")
    (run,) = real.runs("packaging_order")
    yield instant(run.logical_date) == parsed < instant(run.started_at)


@fact()
def outage_past_a_grid_step_moves_a_timedelta(real):
    """lasts from a tick until past the grid's next step"""
    source = real.source("dags/packaging_usage.py")
    real.deploy(source.replace("catchup=True", "catchup=False"), unpause=True)
    # Ticks are at 09:00 on Jan 5 and 9. The grid has Jan 8 and 12.
    for down, up in [("05 08:00", "07 23:00"), ("09 08:00", "12 01:00")]:
        real.run_until(f"2025-01-{down}")
        real.do("scheduler_down")
        real.run_until(f"2025-01-{up}")
        real.do("scheduler_up")
    yield [
        instant(run.run_after) for run in real.runs("packaging_usage")
    ] == [
        instant("2025-01-05 09:00"),
        instant("2025-01-12"),
    ]


def _has_intervals(real, schedule, cron, delta):
    real.set("scheduler", "create_cron_data_intervals", cron)
    real.set("scheduler", "create_delta_data_intervals", delta)
    return "DataInterval" in _timetable(schedule)


@fact(on=3)
def delta_setting_is_in_the_reference(real):
    """a setting to change that, `create_delta_data_intervals`"""
    from airflow.configuration import conf

    options = conf.configuration_description["scheduler"]["options"]
    described = options["create_delta_data_intervals"]["description"]
    yield "DeltaDataIntervalTimetable" in described


@fact(on=3)
def cron_setting_decides_for_timedeltas(real):
    """asks the cron setting about timedeltas too

    the cron setting changes every DAG that has a plain cron or timedelta
    """
    for cron, delta in product([False, True], repeat=2):
        for schedule in ("0 9 * * *", timedelta(days=4)):
            yield _has_intervals(real, schedule, cron, delta) == cron


@fact(on=2)
def old_timedelta_ignores_both_settings(real):
    """asks neither"""
    for cron, delta in product([False, True], repeat=2):
        yield _has_intervals(real, timedelta(days=4), cron, delta)


@fact()
def delta_setting_changes_nothing(real):
    """`create_delta_data_intervals` is not consulted"""
    for cron in (False, True):
        on = _has_intervals(real, timedelta(days=4), cron, delta=True)
        yield on == _has_intervals(real, timedelta(days=4), cron, delta=False)


@fact()
def only_relativedelta_has_months(real):
    """`timedelta` has none

    takes a `relativedelta`, from the `dateutil` package, which steps by the
    calendar

    for good
    """
    from airflow.timetables.interval import DeltaDataIntervalTimetable
    from dateutil.relativedelta import relativedelta

    source = real.source("dags/packaging_order.py")
    yield "TypeError" in real.import_error(source.replace("days=", "months="))
    month = relativedelta(months=1)
    yield _timetable(month).startswith("Delta")
    times = _due(DeltaDataIntervalTimetable(month), 48, start="2025-01-31")
    yield {time.day for time in times} == {28}
    yield _gaps(times) == {timedelta(days) for days in (28, 29, 30, 31)}


def _error_in_storing_a_weekday(real):
    source = real.source("dags/packaging_order.py")
    source = (
        "from dateutil.relativedelta import FR, relativedelta\n"
        + source.replace(
            "timedelta(days=4)", "relativedelta(days=4, weekday=FR)"
        )
    )
    assert not real.import_error(source)
    try:
        real.deploy(source)
    except Exception as problem:
        return str(problem.__cause__ or problem)
    return ""


@fact(on="on 3.0 and 3.1")
def a_weekday_cannot_be_stored(real):
    """the file imports, but the DAG processor fails to store the DAG"""
    yield "weekday" in _error_in_storing_a_weekday(real)


@fact(on="from 3.2")
def a_weekday_is_stored(real):
    """the DAG is stored like any other"""
    yield not _error_in_storing_a_weekday(real)
    stored = real.stored_timetable("packaging_order").serialize()
    yield stored["delta"]["weekday"] == [4]


@fact(on=2)
def old_grid_counts_a_month_in_days(real):
    """counts a month"""
    from airflow.timetables.interval import DeltaDataIntervalTimetable
    from dateutil.relativedelta import relativedelta

    timetable = DeltaDataIntervalTimetable(relativedelta(months=1))
    latest = []
    for now in ("2025-01-18", "2025-02-18", "2025-03-18"):
        real.run_until(now)
        latest.append(timetable._skip_to_latest(None) + timetable._delta)
    yield _gaps(latest) == {timedelta(days=30)}


@fact()
def thirty_days_wander_through_the_calendar(real):
    """Most months have another length, so it wanders through the calendar"""
    from airflow.timetables.interval import DeltaDataIntervalTimetable

    times = _due(DeltaDataIntervalTimetable(timedelta(days=30)), 12)
    yield sum(time.days_in_month != 30 for time in _ticks("@monthly", 12)) > 6
    yield len({time.day for time in times}) > 4
