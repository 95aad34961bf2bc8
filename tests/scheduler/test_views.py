"""Tables and timelines say what the runs did."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from dagclock import side_by_side, timeline
from dagclock.views.table import Runs
from tests.scheduler.stories import running

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def both():
    installations = running(2), running(3)
    for airflow in installations:
        airflow.run_until("2025-01-02 09:00")
    return installations


def test_a_printed_answer_names_its_release(both):
    airflow = both[1]
    runs, (dag_id,) = airflow.runs, airflow.simulation.dags
    tables = runs[:0], runs.of(dag_id).in_zone("Asia/Tokyo"), runs.table("ds")
    for answer in (*tables, airflow.why(dag_id, at="2025-01-02")):
        assert str(answer).endswith(" Simulated for Airflow 3.4.")


def test_a_table_has_the_columns_that_tell_runs_apart(both):
    assert repr(both[0].runs).splitlines() == [
        "Started           Data interval                        ds",
        "Thu Jan 2, 00:00  Wed Jan 1, 00:00 → Thu Jan 2, 00:00  2025-01-01",
        "1 run. Times are UTC, in 2025. Simulated for Airflow 2.11.",
    ]
    assert both[1].runs.table().headings == ["Started", "ds"]


def test_another_zone_changes_the_clock_but_not_ds(both):
    table = both[1].runs.in_zone("America/New_York").table()
    assert table.rows[0] == ["Tue Dec 31, 19:00 EST", "2025-01-01"]


def test_a_long_table_counts_what_it_leaves_out():
    airflow = running(3)
    airflow.run_until("2025-01-31")
    assert ["… 22 more …"] in airflow.runs.table().rows


def test_side_by_side(both):
    table = side_by_side({"two": both[0].runs, "three": both[1].runs}, "ds")
    assert table.rows == [["2025-01-01", "2025-01-01"], ["", "2025-01-02"]]


def test_a_run_fires_where_its_interval_ends(both):
    figure = ElementTree.fromstring(timeline(both[0])._repr_html_()).find(f"{SVG}svg")
    (bar,) = figure.findall(f"{SVG}rect[@rx]")
    dated, fired = (float(mark.get("x")[:-1]) for mark in figure.findall(f"{SVG}svg"))
    left, width = (float(bar.get(key)[:-1]) for key in ("x", "width"))
    assert (dated, fired) == pytest.approx((left, left + width), abs=0.02)


def test_alt_text_has_the_values_with_airflow_2_first(both):
    both[1].pause("sales")
    both[1].run_until("2025-01-03")
    assert timeline(*both).alt == (
        "Timeline. Airflow 2 · sales: 1 run. A scheduled run starts at Thu 2025-01-02 00:00 UTC "
        "and covers Wed 2025-01-01 00:00 UTC to Thu 2025-01-02 00:00 UTC. "
        "Airflow 3 · sales: 2 runs. "
        "Paused from Thu 2025-01-02 09:00 UTC to Fri 2025-01-03 00:00 UTC. A scheduled run starts "
        "at Wed 2025-01-01 00:00 UTC and is dated Wed 2025-01-01 00:00 UTC. A scheduled run starts "
        "at Thu 2025-01-02 00:00 UTC and is dated Thu 2025-01-02 00:00 UTC."
    )


@pytest.mark.parametrize("end", ["2024-12-31 09:02", "2025-01-01", "2025-03-01", "2031-01-01"])
def test_the_axis_has_as_many_labels_as_fit_on_a_phone(both, end):
    assert 2 <= len(timeline(*both, end=end).axis.labels()) <= 7


def test_markup_stays_text(both):
    markup = '"><script>'
    runs = Runs([replace(both[0].runs[0], dag_id=markup)])
    for view in (runs.table("dag_id"), timeline(both[0], labels=[markup])):
        assert markup in "".join(ElementTree.fromstring(view._repr_html_()).itertext())
