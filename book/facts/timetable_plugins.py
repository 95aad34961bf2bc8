"""Timetables of your own, and the plugins that hold them."""

import sys
from importlib import invalidate_caches
from pathlib import Path
from runpy import run_path
from unittest.mock import patch

import pendulum
from tests.airflow.inside.facts.bench import fact, instant

WEEKS, CALL = "plugins/alternating_weeks.py", "dags/growers_call.py"


def _install(real, file, old="", new=""):
    """With `old` replaced by `new`."""
    from tests.airflow.inside.files import install_plugins

    assert old in real.source(file)
    install_plugins({Path(file).name: real.source(file).replace(old, new)})


@fact()
def own_timetable_needs_two_methods(real):
    """a class with two methods

    a plugin with two methods

    `next_dagrun_info` answers "which run comes next?"

    tells Airflow which run comes next

    `infer_manual_data_interval` gives a manual run its interval

    imports the class like any other

    a skipped week cannot swap the two
    """
    _install(real, WEEKS, "exact(run_after)", "exact(tick(-1))")
    real.deploy(CALL, unpause=True)
    own = vars(type(real.stored_timetable("growers_call")))
    methods = {name for name in own if not name.startswith("_")}
    yield methods == {"next_dagrun_info", "infer_manual_data_interval"}
    real.run_until("2025-01-03")
    real.do("pause", "growers_call")
    real.run_until("2025-01-17")
    real.do("unpause", "growers_call")
    yield real.logical_dates("growers_call") == ["01-02T21:30", "01-16T21:30"]
    real.do("trigger", "growers_call", logical_date="2025-01-17")
    manual = real.runs("growers_call")[-1]
    yield manual.data_interval_start.startswith("2024-12-26T14:00")


@fact()
def alternating_weeks_go_there_and_back(real):
    """`tick` gives a week's instant, and `latest_week` goes the other way"""
    plugin = run_path(str(real.book / WEEKS))
    yield plugin["tick"](1) == instant("2025-01-09 14:00")
    yield plugin["latest_week"](plugin["tick"](1)) == 1


@fact()
def own_timetable_races_if_it_looks_ahead(real):
    """as here, and not on to the next one

    has the same race as `EventsTimetable`
    """
    now = 'latest_week(pendulum.now("UTC"))'
    real.install_plugin(WEEKS)
    real.deploy(CALL, unpause=True)
    real.parse_comes_first("2025-01-02 21:30")
    yield real.logical_dates("growers_call") == ["01-02T21:30"]
    _install(real, WEEKS, now, f"{now} + 1")
    real.deploy(CALL)
    yield real.sql("SELECT due FROM plan")[0]["due"].startswith("2025-01-09")
    real.parse_comes_first("2025-01-09 14:00")
    yield real.logical_dates("growers_call") == ["01-02T21:30"]


@fact()
def own_timetable_must_be_in_a_loaded_plugin(real):
    """in Airflow's `plugins` folder

    registers the timetable

    accepts only a class that a plugin lists

    Any other is reported as "not registered"

    Restart Airflow after you add or change the file
    """
    from airflow import settings

    folder = Path(settings.PLUGINS_FOLDER)
    file = folder / Path(WEEKS).name
    restart = real.story.airflow.installation.forget_plugins
    yield folder == Path(settings.AIRFLOW_HOME, "plugins")
    inline = real.source(CALL).replace("from alternating_weeks", "#")
    yield "not registered" in real.import_error(real.source(WEEKS) + inline)
    file.write_text(real.source(WEEKS))
    invalidate_caches()
    yield "not registered" in real.import_error(CALL)
    _install(real, WEEKS, "(AlternatingWeeks,)", "()")
    yield "not registered" in real.import_error(CALL)
    file.write_text(real.source(WEEKS))
    yield "not registered" in real.import_error(CALL)
    del sys.modules[file.stem]
    restart()
    yield not real.import_error(CALL)


@fact()
def own_timetable_that_repeats_itself_stalls(real):
    """strictly after `last_automated_data_interval`, or the schedule does not
    move on
    """
    _install(
        real, WEEKS, "latest_week(last.end) + 1", "latest_week(last.end)"
    )
    source = real.source(CALL).replace("catchup=False", "catchup=True")
    real.run_until("2025-01-17")
    real.deploy(source, unpause=True)
    yield real.logical_dates("growers_call") == ["01-02T21:30"]


@fact()
def manual_run_gets_the_closed_shift(real):
    """gives a manual run the last shift that has closed

    are not all the same length
    """
    real.install_plugin("plugins/opening_hours.py")
    real.deploy("dags/shift_report.py")
    for date in ("2025-01-12", "2025-01-14 16:00"):  # Sunday, and mid-shift.
        real.run_until(date)
        real.do("trigger", "shift_report", logical_date=date)
    shifts = {
        (run.data_interval_start[8:13], run.data_interval_end[8:13])
        for run in real.runs("shift_report")
    }
    yield shifts == {("11T14", "11T18"), ("13T13", "13T23")}


@fact()
def interval_run_info_is_due_at_its_end(real):
    """`DagRunInfo.interval(start, end)`, a run that is due when its interval
    ends
    """
    from airflow.timetables.base import DagRunInfo

    start, end = (pendulum.datetime(2025, 1, day) for day in (1, 2))
    yield DagRunInfo.interval(start, end).run_after == end


@fact()
def timetable_arguments_go_through_the_database(real):
    """needs two more methods

    does not work from your DAG file

    rebuilds the timetable from the database
    """
    from airflow.models import DagRun
    from airflow.utils.session import create_session

    sunset, lights = "plugins/sunset.py", "dags/yard_lights.py"
    _install(real, sunset, '"zone": self.zone.name', '"zone": "UTC"')
    real.deploy(lights, unpause=True)
    real.run_until("2025-03-07")
    with create_session() as session:
        run = session.query(DagRun).one()
        dag = real.story.airflow.installation.scheduled_dag(run, session)
    rebuilt = dag.timetable
    yield real.dag("yard_lights").timetable.zone.name == "America/New_York"
    yield rebuilt.zone.name == "UTC" and rebuilt.place.latitude == 40.71
    for method in ("serialize", "deserialize"):
        _install(real, sunset, f"def {method}(", "def unused(")
        try:
            real.deploy(lights)
            real.stored_timetable("yard_lights")
        except Exception as problem:
            yield "latitude" in repr(problem) + repr(problem.__cause__)
        else:
            yield False


@fact()
def astral_gives_late_sunsets_until_august(real):
    """`astral` package works sunsets out offline

    so it goes on until August
    """
    real.install_plugin("plugins/sunset.py")
    real.deploy("dags/yard_lights.py")
    timetable = real.stored_timetable("yard_lights")
    with patch("socket.socket", side_effect=OSError):
        year = timetable.sunsets(pendulum.datetime(2025, 5, 9, 12), 1)
        first_on_its_day = next(at for at in year if at.hour > 12)
    yield (first_on_its_day.year, first_on_its_day.month) == (2025, 8)
