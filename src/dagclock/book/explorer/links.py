"""Under each simulation, a link that opens it in the explorer."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from posixpath import dirname, join

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from dagclock.airflow import Airflow
from dagclock.book.cells import CELL_EVENT, ShownCell
from dagclock.book.elements import built_text
from dagclock.book.page import ARRANGE, current_page
from dagclock.book.recording import Recording
from dagclock.explorer.events import as_state
from dagclock.explorer.link import write_link
from dagclock.explorer.state import FormState
from dagclock.explorer.typed import as_releases
from dagclock.model.instants import zone_name
from dagclock.timetables.custom import CustomTimetable
from dagclock.views.figure import Timeline
from dagclock.views.phrases import release_names

_PAGE = "explorer"  # Beside the chapters.
_CHANGE = "Change this example"


@dataclass
class _Offered:
    """What one page has linked to so far."""

    states: set[FormState] = field(default_factory=set)
    simulations: set[Recording] = field(default_factory=set)
    # For each simulation, the place under the last cell that used it.
    places: dict[Recording, built_text] = field(default_factory=dict)


def _offered(env: BuildEnvironment) -> _Offered | None:
    """None where a link would lead nowhere."""
    if env.app.builder.format != "html" or join(dirname(env.docname), _PAGE) not in env.found_docs:
        return None
    offered: _Offered = env.temp_data.setdefault("dagclock_offered", _Offered())
    return offered


def _state(simulation: Recording, figure: Timeline | None) -> FormState | None:
    """None for one that deploys nothing, or that needs a plugin: a link never runs code."""
    airflow = simulation.airflow
    dags = [each.dag for state in airflow.simulation.dags.values() for each in state.decisions]
    if not (dags or airflow.import_errors):
        return None
    if any(isinstance(dag.timetable, CustomTimetable) for dag in dags):
        return None
    own = zone_name(dags[0].timezone) if dags else "UTC"
    zone = zone_name(figure.axis.tz) if figure else own
    tasks = "on" if figure and any(lane.shows_tasks for lane in figure.lanes) else ""
    return replace(as_state(airflow.scenario), zone=zone, tasks=tasks)


def _links(
    offered: _Offered,
    simulations: Iterable[Recording],
    figure: Timeline | None,
    lead: str = _CHANGE,
) -> list[nodes.Node]:
    found = {s: state for s in simulations if (state := _state(s, figure))}
    offered.simulations.update(found)
    # One story on several releases makes one link.
    stories: dict[FormState, list[Airflow]] = {}
    for simulation, state in found.items():
        stories.setdefault(replace(state, version=""), []).append(simulation.airflow)
    links = {}
    for story, airflows in stories.items():
        state = replace(story, version=as_releases(airflow.release for airflow in airflows))
        if state not in offered.states:
            links[state] = next(iter(airflows[0].simulation.dags), "import error")
    offered.states.update(links)
    if len(links) == 1 and lead == _CHANGE:
        return [nodes.paragraph("", "", _reference(next(iter(links)), lead))]
    line = nodes.paragraph("", f"{lead}: ")
    for index, (state, name) in enumerate(zip(links, _names(links), strict=True)):
        if index:
            line += nodes.Text(" · ")
        line += _reference(state, name)
    return [line] if links else []


def _names(dag_ids: dict[FormState, str]) -> list[str]:
    """By release, if that tells them apart, or else by DAG."""
    versions = [release_names(state.version.split(",")) for state in dag_ids]
    if len(set(versions)) == len(versions) > 1:
        return versions
    names = list(dag_ids.values())
    return [
        f"{name} ({names[:index].count(name) + 1})" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def _reference(state: FormState, words: str) -> nodes.reference:
    address = f"{_PAGE}.html#{write_link(state, from_book=True)}"
    return nodes.reference("", words, refuri=address, internal=True)


def _place(*content: nodes.Node) -> built_text:
    return built_text("", *content, classes=["change-example", "screen-only"])


def _under_cell(app: Sphinx, cell: ShownCell) -> None:
    if not cell.simulations or not (offered := _offered(app.env)):
        return
    cell.below.append(place := _place())
    offered.places |= dict.fromkeys(cell.simulations, place)
    if cell.result is not None:
        figure = cell.result if isinstance(cell.result, Timeline) else None
        place += _links(offered, cell.simulations, figure)


def _link_the_rest(app: Sphinx, doctree: nodes.document) -> None:
    """Those that no cell has shown: under the last cell that used them, or at the page's foot."""
    if not (offered := _offered(app.env)):
        return
    rest = [s for s in current_page(app.env).session.simulations if s not in offered.simulations]
    for place in dict.fromkeys(offered.places[s] for s in rest if s in offered.places):
        place += _links(offered, [s for s in rest if offered.places.get(s) is place], None)
    unseen = [s for s in rest if s not in offered.places]
    if foot := _links(offered, unseen, None, "Change the other simulations behind this page"):
        doctree += _place(*foot)
    for place in list(doctree.findall(built_text)):
        if "change-example" in place["classes"] and not place.children:
            place.parent.remove(place)


def setup(app: Sphinx) -> None:
    app.connect(CELL_EVENT, _under_cell)
    app.connect("doctree-read", _link_the_rest, priority=ARRANGE)
