"""The answer to a state: HTML for each slot of the page, and what is wrong, if anything."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo

from dagclock.airflow import Airflow
from dagclock.diagnosis import findings_about
from dagclock.diagnosis.why import Answers, why_in_story
from dagclock.explorer import dag_code, story, typed
from dagclock.explorer.events import as_state
from dagclock.explorer.options import read_options
from dagclock.explorer.outlook import Outlook
from dagclock.explorer.render import outlook as show
from dagclock.explorer.render import story as show_story
from dagclock.explorer.render.parts import reasons
from dagclock.explorer.state import Problem, State, blaming, check_sizes
from dagclock.views.finding_words import worded
from dagclock.views.phrases import listed

_BLANK = dict.fromkeys(("reading", "results", "why", "details"), "")


@dataclass
class Answer:
    """A slot that is left out keeps what it shows."""

    slots: dict[str, str] = field(default_factory=dict)
    problem: Problem | None = None


def answer(state: State) -> Answer:
    result = Answer()
    try:
        check_sizes(state)
        {"schedule": _schedule, "file": _file, "story": _story}[state.mode](state, result.slots)
    except Problem as problem:
        result.problem = problem
    return result


def _schedule(state: State, slots: dict[str, str]) -> None:
    fields = dag_code.fields_so_far(state.schedule)
    slots["fields"] = show.field_cards(fields)
    if faults := [f for f in fields if not f.valid and f.text]:
        words = (f"the {f.name} field is {f.text!r}, and {f.meaning}" for f in faults)
        raise Problem("; ".join(words), "schedule")
    if missing := [f.name for f in fields if not f.valid]:
        are = "field is" if len(missing) == 1 else "fields are"
        raise Problem(f"the {listed(missing)} {are} missing", "schedule")
    options = read_options(state)
    outlook = Outlook(dag_code.for_schedule(state, options), options)
    with blaming("schedule"):
        if not outlook.dag.importing:
            raise Problem(worded(findings_about(outlook.dag)[0]).message, "schedule")
        _show(outlook, state, slots, None, "The DAG, to copy")


def _file(state: State, slots: dict[str, str]) -> None:
    options = read_options(state)
    if not state.source.strip():
        slots |= _BLANK
        return
    outlook = Outlook(dag_code.for_file(state, options), options, state.dag)
    with blaming("source"):
        if outlook.source == state.source:
            _show(outlook, state, slots, "", None)
        else:
            _show(outlook, state, slots, " of the changed file", "The changed file, to copy")


def _show(
    outlook: Outlook, state: State, slots: dict[str, str], lines_of: str | None, code: str | None
) -> None:
    reading = show.reading(outlook, is_file=state.mode == "file")
    results = show.results(outlook, lines_of)
    details = show.details(outlook) + (show.code(outlook.source, code) if code else "")
    slots |= _BLANK | {"reading": reading, "results": results, "details": details}
    if outlook.report.dags:
        _ask_why(state, outlook.options.zone, outlook.why, slots)


def _story(state: State, slots: dict[str, str]) -> None:
    with blaming("zone"):
        zone = typed.zone(state.zone)
    outcomes = story.play_story(state)
    with blaming("until"):
        slots |= _BLANK | {"results": show_story.results(outcomes, zone)}

    def why(airflow: Airflow, at: datetime) -> Answers:
        return why_in_story(airflow.simulation, at, airflow.failed_imports)

    played = [each for each in outcomes.values() if isinstance(each, Airflow)]
    _ask_why(state, zone, lambda at: [why(airflow, at) for airflow in played], slots)


def _ask_why(
    state: State, zone: tzinfo, why: Callable[[datetime], list[Answers]], slots: dict[str, str]
) -> None:
    with blaming("why"):
        if at := typed.time(state.why, zone):
            slots["why"] = reasons(why(at), zone)


def as_story(state: State) -> State:
    """The schedule or file that the reader was looking at, as a story to add events to."""
    options = read_options(state)
    write = dag_code.for_file if state.mode == "file" else dag_code.for_schedule
    outlook = Outlook(write(state, options), options, state.dag)
    dags = outlook.report.dags
    due = [run.run_after for dag in dags[:1] for runs in dag.runs.values() for run in runs or ()]
    end = max(due, default=options.unpaused)
    end = end if end > options.unpaused else options.unpaused + timedelta(days=3)
    events = story.opening(outlook.source, [dag.dag_id for dag in dags if dag.dag_id], options)
    scenario = {"airflow": state.version, "until": end.isoformat(), "events": events}
    return replace(as_state(scenario), zone=state.zone, why=state.why)
