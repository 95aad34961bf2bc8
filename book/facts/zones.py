"""Time zones, and what a change of the clocks does."""

import json
import zoneinfo
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pendulum
from tests.airflow.inside.facts.bench import fact, instant

NY = "America/New_York"
HOUR = timedelta(hours=1)
IN_NY = f"pendulum.datetime(2025, 1, 1, tz={NY!r})"


def _job(arguments, command="true"):
    return f"""
import datetime
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.timetables.trigger import CronTriggerTimetable

with DAG("job", catchup=True, {arguments}):
    BashOperator(task_id="work", bash_command={command!r})
"""


def _first_tick(real, arguments):
    """In UTC."""
    real.deploy(_job(arguments))
    ((tick,),) = real.sql("SELECT next_run FROM plan WHERE dag_id = 'job'")
    return f"{instant(tick):%H:%M}"


def _ticks(cron, zone, start, count, has_intervals=False):
    """When runs fall due, with catchup on, from `start` in UTC."""
    from airflow.timetables.base import TimeRestriction
    from airflow.timetables.interval import CronDataIntervalTimetable
    from airflow.timetables.trigger import CronTriggerTimetable

    kind = (
        CronDataIntervalTimetable if has_intervals else CronTriggerTimetable
    )
    timetable = kind(cron, timezone=zone)
    restriction = TimeRestriction(pendulum.parse(start), None, True)
    last, ticks = None, []
    for _ in range(count):
        info = timetable.next_dagrun_info(
            last_automated_data_interval=last, restriction=restriction
        )
        if not info:
            break
        last = info.data_interval
        ticks.append(datetime.fromtimestamp(info.run_after.timestamp(), UTC))
    return ticks


@fact()
def cron_has_no_zone_field(real):
    """A cron has no field for a zone"""
    for cron in ("0 6 * * *", f"0 6 * * * {NY}", f"CRON_TZ={NY} 0 6 * * *"):
        error = real.import_error(
            _job(f"schedule={cron!r}, start_date={IN_NY}")
        )
        yield bool(error) == (NY in cron)


@fact()
def zone_comes_from_either_start_date(real):
    """The zone of `start_date`, whether on the DAG or in `default_args`"""
    in_utc = "start_date=pendulum.datetime(2025, 1, 1)"
    for start, tick in [
        (f"start_date={IN_NY}", "11:00"),
        (in_utc, "06:00"),
        (f"default_args=dict(start_date={IN_NY})", "11:00"),
    ]:
        yield _first_tick(real, f"schedule='0 6 * * *', {start}") == tick


@fact()
def start_date_zone_needs_a_plain_schedule(real):
    """The zone of `start_date` counts only for a plain cron or preset"""
    for schedule, tick in [
        ("'0 0 * * *'", "05:00"),
        ("'@daily'", "05:00"),
        ("CronTriggerTimetable('@daily', timezone='UTC')", "00:00"),
    ]:
        arguments = f"schedule={schedule}, start_date={IN_NY}"
        yield _first_tick(real, arguments) == tick


@fact()
def templates_get_utc_from_a_local_dag(real):
    """which is what your templates get"""
    from tests.airflow.inside.pasted.live import _said

    real.run_task_code()
    command = "echo {{ logical_date.isoformat() }} {{ ts }}"
    arguments = f"schedule='0 6 * * *', start_date={IN_NY}"
    real.deploy(_job(arguments, command), unpause=True)
    real.run_until(f"2025-01-0{2 if real.major == 2 else 1} 12:00")
    (run,) = real.runs("job")
    (said,) = _said(real.sql, run.run_id)
    yield said.split() == ["2025-01-01T11:00:00+00:00"] * 2


@fact()
def ui_has_a_zone_picker(real):
    """a zone setting of its own

    The zone that you pick in the UI
    """
    folder, pattern, text = {
        2: ("www/static/dist", "main.*.js", 'setItem("selected-timezone"'),
        3: ("ui/dist/assets", "index-*.js", "setSelectedTimezone"),
    }[real.major]
    scripts = Path(str(files("airflow")), folder).glob(pattern)
    yield any(text in script.read_text("utf-8") for script in scripts)


@fact(on="before 3.4")
def missing_hour_loses_its_run_in_silence(real):
    """Nothing turns red"""
    real.run_until("2025-03-08 12:00")
    real.deploy("dags/scanner_log.py", unpause=True)
    real.run_until("2025-03-10 12:00")
    runs = real.runs("scanner_log")
    yield [run.run_after[5:10] for run in runs] == ["03-08", "03-10"]
    yield {run.state for run in runs} == {"success"}
    for table in ("dag_warning", "import_error"):
        yield not real.sql(f"SELECT * FROM {table}")


@fact(on="before 3.4")
def top_of_the_missing_hour_can_lose_its_run(real):
    """The top of that hour is not far enough"""
    real.run_until("2025-03-09 06:59:58")
    source = real.source("dags/scanner_log.py").replace("30 2 *", "0 2 *")
    real.deploy(source, unpause=True)
    real.do("scheduler_down")
    real.run_until("2025-03-09 07:00:02")
    real.do("scheduler_up")
    real.run_until("2025-03-10 12:00")
    days = [run.run_after[5:10] for run in real.runs("scanner_log")]
    yield days == ["03-08", "03-10"]


@fact()
def hour_field_decides_the_repeated_hour(real):
    """by the hour field alone

    Anything less makes it a list of fixed times, even a step such as `*/2`
    """
    change = instant("2025-10-26 01:00")  # Berlin has 02:00 twice.
    both = [change - HOUR / 2, change + HOUR / 2]
    for hours in ("*", "0-23", "*/1", "2", "0-22", "*/2"):
        for days in ("* * *", "26 10 *", "* * 0"):
            cron = f"30 {hours} {days}"
            ticks = _ticks(cron, "Europe/Berlin", "2025-10-25 22:00", 5)
            is_every_hour = hours in ("*", "0-23", "*/1")
            expected = both if is_every_hour else both[1:]
            yield [tick for tick in ticks if tick in both] == expected
    often = _ticks("*/30 2 * * *", "Europe/Berlin", "2025-10-25 22:00", 2)
    yield often == [change, change + HOUR / 2]


@fact()
def utc_cron_has_even_gaps(real):
    """needs even gaps, schedule it in UTC"""
    for night in ("2025-03-09", "2025-11-02"):
        for zone in ("UTC", NY):
            ticks = _ticks("0 */2 * * *", zone, night, 8)
            gaps = {later - earlier for earlier, later in pairwise(ticks)}
            yield (gaps == {2 * HOUR}) == (zone == "UTC")


@fact(on="before 3.4")
def hourly_cron_trips_on_a_skipped_change(real):
    """an every-hour cron that also skips days, such as the weekend, goes
    wrong if the clocks change on a day that it skips, and can even stop for
    good
    """

    def after_friday(cron, day):
        ticks = _ticks(cron, NY, f"{day} 22:00-05:00", 4)
        local = (tick.astimezone(zoneinfo.ZoneInfo(NY)) for tick in ticks)
        return next(f"{at:%a %H}" for at in local if f"{at:%a}" != "Fri")

    yield after_friday("0 * * * 1-5", "2025-02-28") == "Mon 00"
    yield after_friday("0 * * * 1-5", "2025-03-07") == "Mon 01"
    yield after_friday("0 0-22 * * 1-5", "2025-03-07") == "Mon 00"
    try:
        ticks = _ticks(
            "0 * * * 1-5", NY, "2025-11-01", 30, has_intervals=True
        )
        yield max(ticks) <= instant("2025-11-03 05:00")
    except ValueError as problem:  # 3.3 notices.
        yield "did not advance" in str(problem)


@fact()
def computer_zone_rules_come_first(real):
    """has no zone rules of its own

    looks on the computer first

    only then in the `tzdata` package

    update the system's `tzdata`
    """
    from pendulum import tz

    def forget_zones():
        tz.Timezone.clear_cache(only_keys=["America/Havana"])
        zoneinfo.ZoneInfo.clear_cache(only_keys=["America/Havana"])
        getattr(tz.timezone, "cache_clear", lambda: None)()

    def tick_with(folders):
        zoneinfo.reset_tzpath(folders)
        forget_zones()
        (tick,) = _ticks("0 6 * * *", "America/Havana", "2025-01-01", 1)
        return f"{tick:%H:%M}"

    # Chicago's rules stand in for a computer's outdated ones.
    computer = Path(real.until_the_end(TemporaryDirectory()))
    (computer / "America").mkdir()
    chicago = files("tzdata").joinpath("zoneinfo/America/Chicago")
    usual = zoneinfo.TZPATH
    try:
        without = tick_with([computer])
        (computer / "America/Havana").write_bytes(chicago.read_bytes())
        found = tick_with([computer])
    finally:
        zoneinfo.reset_tzpath(usual)
        forget_zones()
    yield (without, found) == ("11:00", "12:00")


@fact()
def fixed_offset_ignores_summer(real):
    """A fixed offset has no DST

    a name such as `America/New_York`
    """
    offset = "datetime.timezone(datetime.timedelta(hours=-5))"
    for zone, expected in [
        (offset, ["11:00", "11:00"]),
        (f"pendulum.timezone({NY!r})", ["11:00", "10:00"]),
    ]:
        starts = (
            f"datetime.datetime(2025, {month}, 1, tzinfo={zone})"
            for month in (1, 7)
        )
        ticks = [
            _first_tick(real, f"schedule='0 6 * * *', start_date={start}")
            for start in starts
        ]
        yield ticks == expected


@fact()
def evening_cron_repeats_a_ds_in_spring(real):
    """after the spring change there is one file too few"""
    for start, days in [("2025-03-07", 5), ("2025-10-31", 6)]:
        ticks = _ticks("30 19 * * *", NY, start, 6)
        yield len({tick.date() for tick in ticks}) == days


@fact()
def dagclock_lists_the_clock_changes(real):
    """`dagclock explain`

    list the coming clock changes for your own schedule and zone
    """
    from click.testing import CliRunner
    from dagclock.cli.explain import command
    from dagclock.explorer.answer import FormState, answer

    options = ["30 2 * * *", "--tz", NY, "--now", "2025-06-01", "--json"]
    (dag,) = json.loads(CliRunner().invoke(command, options).stdout)["dags"]
    days = [change["at"][:10] for change in dag["clock_changes"]]
    yield days == ["2025-11-02", "2026-03-08"]
    form = FormState(schedule="30 2 * * *", dag_zone=NY, now="2025-06-01")
    yield answer(form).slots["details"].count('class="x-change"') == 2
