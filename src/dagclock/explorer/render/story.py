"""All that is shown about a story."""

from datetime import datetime, tzinfo

from dagclock.airflow import Airflow
from dagclock.diagnosis.forecast import zone_of
from dagclock.explorer.options import MOST_LISTED
from dagclock.explorer.outlook import LONGEST_DRAWN
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import badge, card, sayings, section
from dagclock.explorer.state import Problem
from dagclock.model.dag import Dag
from dagclock.model.instants import spell, zone_name
from dagclock.timetables import crons_of
from dagclock.views.figure import MAX_RUNS_DRAWN, timeline
from dagclock.views.phrases import capital
from dagclock.views.schedule_words import describe

MOST_DAGS_DRAWN = 12


def results(outcomes: dict[int, Airflow | Problem], zone: tzinfo) -> Html:
    played = [each for each in outcomes.values() if isinstance(each, Airflow)]
    return join(
        _timeline(played, zone),
        (
            section(f"airflow-{major}", f"Runs on Airflow {major}", _outcome(outcome, zone))
            for major, outcome in outcomes.items()
        ),
    )


def _timeline(played: list[Airflow], zone: tzinfo) -> Child:
    simulations = [airflow.simulation for airflow in played if airflow.simulation.dags]
    if not simulations:
        return None
    longest = max(
        s.now - state.decisions[0].since for s in simulations for state in s.dags.values()
    )
    if longest > LONGEST_DRAWN or any(
        len(s.dags) > MOST_DAGS_DRAWN or len(s.runs) > MAX_RUNS_DRAWN for s in simulations
    ):
        return section("timeline", "Timeline", tag("p", "This story is too large to draw."))
    figure = timeline(*simulations, zone=zone_name(zone))
    return section("timeline", "Timeline", Html(figure._repr_html_()))


def _outcome(airflow: Airflow | Problem, zone: tzinfo) -> Child:
    if isinstance(airflow, Problem):
        return _notice("error", "not played", str(airflow))

    def when(index: int) -> str:
        event = airflow.events[index]
        return f"{event['do']} at {spell(datetime.fromisoformat(event['at']), zone)}"

    dags = [state.dag for state in airflow.simulation.dags.values()][:MOST_DAGS_DRAWN]
    runs = airflow.runs.in_zone(zone_name(zone))
    return [
        sayings((dag.dag_id, _in_words(dag)) for dag in dags),
        (_notice("error", "import error", f"{when(i)}: {why}") for i, why in airflow.import_errors),
        (_notice("warning", "refused", f"{when(i)}: {why}") for i, why in airflow.refused),
        (_notice("warning", "warning", warning) for warning in airflow.warnings),
        Html((runs.table(whole=True) if 0 < len(runs) <= MOST_LISTED else runs)._repr_html_()),
    ]


def _in_words(dag: Dag) -> str:
    zone = zone_of(dag)
    in_zone = f" ({zone_name(zone)})" * bool(crons_of(dag.timetable))
    return f"{capital(describe(dag.timetable, dag.condition, zone, dag))}{in_zone}."


def _notice(kind: str, title: str, message: str) -> Html:
    return card(kind, badge(kind, title), tag("p", message))
