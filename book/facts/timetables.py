"""The built-in timetables, and what Airflow tells any timetable."""

from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pendulum
from tests.airflow.inside.facts.bench import fact, instant

JAN_2 = "pendulum.datetime(2025, 1, 2)"


def _job(schedule, more=f"start_date={JAN_2}, catchup=False"):
    return f"""
import datetime
import pendulum
from airflow import DAG
from airflow.timetables.events import EventsTimetable
from airflow.timetables.trigger import CronTriggerTimetable

dag = DAG("job", schedule={schedule}, {more})
"""


def _restriction(real, arguments):
    """What a timetable is told in one parse. None if it is not asked."""
    target = "airflow.timetables.events.EventsTimetable.next_dagrun_info"
    source = _job(f"EventsTimetable([{JAN_2}])", arguments)
    with patch(target, return_value=None) as asked:
        real.story.airflow.parser.deploy(source, None, None)
    return asked.call_args and asked.call_args.kwargs["restriction"]


@fact()
def every_schedule_becomes_a_timetable(real):
    """Every `schedule` becomes a timetable"""
    from airflow.timetables.base import Timetable

    asset = "airflow.sdk.Asset" if real.major == 3 else "airflow.Dataset"
    top = "import airflow.sdk" if real.major == 3 else "import airflow"
    delta, assets = "datetime.timedelta(1)", f"[{asset}('stock')]"
    for schedule in ("None", "'@once'", "'0 6 * * *'", delta, assets):
        real.deploy(top + _job(schedule))
        yield Timetable in type(real.stored_timetable("job")).__mro__


@fact()
def events_run_out_without_a_warning(real):
    """no warning"""
    real.deploy(_job(f"EventsTimetable([{JAN_2}])"), unpause=True)
    real.run_until("2025-01-09")
    yield real.logical_dates("job") == ["01-02T00:00"]
    yield real.sql("SELECT due FROM plan")[0]["due"] is None
    for table in ("dag_warning", "import_error"):
        yield not real.sql(f"SELECT * FROM {table}")


@fact(on="on 3.2 and 3.3")
def sdk_events_timetable_fails_to_load(real):
    """also have one in `airflow.sdk`

    fails to load
    """
    yield hasattr(import_module("airflow.sdk"), "EventsTimetable")
    source = real.source("dags/holiday_notice.py")
    from_sdk = source.replace("airflow.timetables.events", "airflow.sdk")
    yield not real.do("deploy", source=from_sdk)
    yield real.do("deploy", source=source)


@fact(on="from 3.4")
def sdk_events_timetable_loads(real):
    """fixed from Airflow 3.4"""
    source = real.source("dags/holiday_notice.py")
    from_sdk = source.replace("airflow.timetables.events", "airflow.sdk")
    real.deploy(from_sdk, unpause=True)
    real.run_until("2025-01-02")
    yield real.logical_dates("holiday_notice") == ["01-01T05:00"]


@fact(on=3)
def command_line_takes_the_latest_event(real):
    """the UI or the REST API

    command line starts from the present, whatever date you give

    the most recent holiday
    """
    real.run_until("2025-12-01")
    real.deploy("dags/holiday_notice.py")
    real.do("trigger", "holiday_notice", logical_date="2025-07-10")
    real.run_until("2025-12-02")
    real.command("airflow dags trigger holiday_notice -l 2025-07-11")
    events = {
        run.logical_date[5:10]: run.data_interval_start[5:10]
        for run in real.runs("holiday_notice")
    }
    yield events == {"07-10": "07-04", "07-11": "11-27"}
    ui = Path(import_module("airflow").__file__).parent / "ui/dist/assets"
    scripts = (path.read_text("utf-8") for path in ui.glob("index-*.js"))
    yield any("/api/v2/dags/{dag_id}/dagRuns" in text for text in scripts)


@fact()
def parse_can_beat_the_scheduler_to_an_event(real):
    """If a parse falls just after an event, and before the scheduler next
    looks

    the event is already past and its run is skipped

    on a real installation it can lose

    without a trace
    """
    events = f"EventsTimetable([{JAN_2}, {JAN_2}.add(days=1)])"
    real.deploy(_job(events), unpause=True)
    real.parse_comes_first("2025-01-02")
    real.run_until("2025-01-04")
    yield real.logical_dates("job") == ["01-03T00:00"]
    yield not real.sql("SELECT * FROM dag_warning")


@fact()
def every_parse_asks_the_timetable(real):
    """asks the timetable afresh whenever it parses the file

    asks a timetable at every parse
    """
    for _ in range(3):
        yield _restriction(real, f"start_date={JAN_2}") is not None


@fact(on=3)
def run_immediately_allows_five_minutes(real):
    """or five minutes if that is longer

    Airflow 3's default
    """
    # A tenth of the time between ticks is only two minutes.
    cron = "CronTriggerTimetable('*/20 * * * *', timezone='UTC'"
    for now, tick in [("00:05:00", "00:00"), ("00:05:01", "00:20")]:
        real.run_until(f"2024-12-31 {now}")
        for rest in (")", ", run_immediately=False)"):
            real.deploy(_job(cron + rest, "catchup=False"))
            yield real.sql("SELECT due FROM plan")[0]["due"][11:16] == tick


@fact()
def own_timetable_is_told_and_trusted(real):
    """a `restriction` made from the DAG's arguments

    leaves it to *you* to obey them

    told the interval of the latest scheduled run

    The latest scheduled run, or `None`

    Return `None` for "no more"
    """
    from airflow.timetables.base import DagRunInfo

    outside = [pendulum.datetime(2025, 1, day) for day in (1, 4, 5)]
    told = []

    def wilful(_self, *, last_automated_data_interval, restriction):
        last = last_automated_data_interval
        told.append(last and last.end)
        assert restriction.earliest.day == 2 and not restriction.catchup
        left = [at for at in outside if not last or at > last.end]
        return DagRunInfo.exact(left[0]) if left else None

    target = "airflow.timetables.events.EventsTimetable.next_dagrun_info"
    real.until_the_end(patch(target, wilful))
    real.run_until("2025-01-09")
    arguments = f"start_date={JAN_2}, end_date={JAN_2}, catchup=False"
    real.deploy(_job(f"EventsTimetable([{JAN_2}])", arguments), unpause=True)
    yield [instant(run.logical_date) for run in real.runs("job")] == outside
    yield real.do("trigger", "job", logical_date="2025-01-08")
    yield (told[0], told[-1]) == (None, outside[-1])
    yield real.sql("SELECT due FROM plan")[0]["due"] is None


@fact()
def restriction_earliest_is_start_date(real):
    """`restriction.earliest`

    `start_date`, or `None`
    """
    told = _restriction(real, f"start_date={JAN_2}")
    yield told.earliest == instant("2025-01-02")
    if real.major == 3:  # Airflow 2 wants a `start_date`.
        yield _restriction(real, "catchup=False").earliest is None


@fact()
def restriction_latest_is_end_date(real):
    """`restriction.latest`

    `end_date`, or `None`
    """
    start, end = f"start_date={JAN_2}", f"end_date={JAN_2}.add(days=1)"
    yield _restriction(real, f"{start}, {end}").latest == instant(
        "2025-01-03"
    )
    yield _restriction(real, start).latest is None


@fact()
def restriction_catchup_is_catchup(real):
    """`restriction.catchup`

    `catchup`
    """
    for catchup in (True, False):
        told = _restriction(real, f"start_date={JAN_2}, catchup={catchup}")
        yield told.catchup is catchup


@fact()
def naive_event_gets_no_run(real):
    """A plain `datetime` gets no run at all, and no import error"""
    real.run_until("2025-01-03")
    for kind, runs in [("datetime", 0), ("pendulum", 1)]:
        events = f"EventsTimetable([{kind}.datetime(2025, 1, 2)])"
        source = _job(events, f"start_date={JAN_2}, catchup=True")
        yield real.do("deploy", source=source)
        real.do("unpause", "job")
        yield len(real.runs("job")) == runs
