"""All that is shown about a story."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo

from dagclock.airflow import Airflow
from dagclock.diagnosis.forecast import zone_of
from dagclock.explorer.options import MOST_LISTED
from dagclock.explorer.render import figures
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import badge, card, grouped, sayings, section
from dagclock.explorer.state import Problem
from dagclock.model.dag import Dag
from dagclock.model.instants import spell, zone_name
from dagclock.model.task import Sensor
from dagclock.timetables import crons_of
from dagclock.views import wording
from dagclock.views.phrases import capital, release_names, sentence
from dagclock.views.schedule_words import describe

MOST_SUGGESTED = 100


def results(outcomes: Mapping[str, Airflow | Problem], zone: tzinfo, tasks: str) -> Html:
    """`outcomes` are by release. `tasks` is the control that says whether to draw them."""
    played = {name: each for name, each in outcomes.items() if isinstance(each, Airflow)}
    shows_tasks = tasks == "on" if tasks else any(map(_is_about_tasks, played.values()))
    shown = {name: join(_outcome(outcome, zone)) for name, outcome in outcomes.items()}

    def look(name: str) -> object:
        runs = played[name].simulation.runs if name in played else ()
        return shown[name], [(run.logical_date, shows_tasks and run.tasks) for run in runs]

    groups = grouped({name: look(name) for name in outcomes})
    drawn = {
        release_names(names): played[names[0]].simulation
        for names in groups
        if names[0] in played and played[names[0]].simulation.dags
    }
    figure = figures.of_story(drawn, zone_name(zone), tasks=shows_tasks) if drawn else None
    return join(
        section("timeline", "Timeline", figure) if figure else None,
        (
            section(f"runs-{index}", f"Runs on {release_names(names)}", shown[names[0]])
            for index, names in enumerate(groups)
        ),
    )


def _is_about_tasks(airflow: Airflow) -> bool:
    """Whether the story names a task or a pool, or a task has done more than run once."""
    return any("task_id" in event or event["do"] == "pool" for event in airflow.events) or any(
        task.tries > 1 or task.state == "skipped" or any(step.wait for step in task.steps)
        for run in airflow.simulation.runs[:MOST_LISTED]
        for task in run.tasks
    )


def _outcome(airflow: Airflow | Problem, zone: tzinfo) -> Child:
    if isinstance(airflow, Problem):
        return _notice("error", "not played", sentence(capital(str(airflow))))

    def when(index: int) -> str:
        event = airflow.events[index]
        return f"{event['do']} at {spell(datetime.fromisoformat(event['at']), zone)}"

    dags = [record.dag for record in airflow.simulation.dags.values()]
    runs = airflow.runs.in_zone(zone_name(zone))
    return [
        sayings((dag.dag_id, _in_words(dag)) for dag in dags[: figures.MOST_DAGS_DRAWN]),
        (_notice("error", "import error", f"{when(i)}: {why}") for i, why in airflow.import_errors),
        (_notice("warning", "refused", f"{when(i)}: {why}") for i, why in airflow.refused),
        (_notice("warning", "warning", warning) for warning in airflow.warnings),
        (
            _notice(
                "note", "not simulated", f"{dag_id}, line {it.line}: {it.what} could change this."
            )
            for dag_id, it in airflow.unmodelled
        ),
        Html((runs.table(whole=True) if 0 < len(runs) <= MOST_LISTED else runs)._repr_html_()),
        tag("p.x-muted", tag("b", f"{wording.ASSUMED}: "), " ".join(_assumptions(airflow, dags))),
    ]


def _assumptions(airflow: Airflow, dags: Sequence[Dag]) -> Iterator[str]:
    yield "Nothing happens but these events, and work succeeds at once unless one says otherwise."
    operators = (task.operator for dag in dags for task in dag.tasks)
    if any(isinstance(each, Sensor) and not each.awaits for each in operators):
        yield "A sensor for something outside Airflow waits as long as its task is said to take."
    yield f"{'The other' if airflow.config else 'All'} settings are the default ones."


def _in_words(dag: Dag) -> str:
    zone = zone_of(dag)
    in_zone = f" ({zone_name(zone)})" if crons_of(dag.timetable) else ""
    return f"{capital(describe(dag.timetable, dag.condition, zone, dag))}{in_zone}."


def _notice(kind: str, title: str, message: str) -> Html:
    return card(kind, badge(kind, title), tag("p", message))


def names(played: Sequence[Airflow]) -> Html:
    """What the controls of an event offer, in lists that are named for them."""
    dags = [record.dag for airflow in played for record in airflow.simulation.dags.values()]
    tasks = [task for dag in dags for task in dag.tasks]
    runs = played[-1].simulation.runs[:MOST_SUGGESTED]
    offered = {
        "dag_id": [dag.dag_id for dag in dags],
        "task_id": [task.task_id for task in tasks],
        "name": [task.pool for task in tasks],
        "uri": [asset.uri for dag in dags if dag.condition for asset in dag.condition.assets],
        "run_id": [run.run_id for run in runs],
    }
    return join(
        tag(
            "datalist",
            (tag("option", value=value) for value in list(dict.fromkeys(values))[:MOST_SUGGESTED]),
            id=f"x-names-{key}",
        )
        for key, values in offered.items()
    )
