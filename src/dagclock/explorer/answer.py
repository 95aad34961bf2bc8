"""The answer to a state: HTML for each slot of the page, and what is wrong, if anything."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial

from dagclock.airflow import Airflow
from dagclock.diagnosis import findings_about
from dagclock.diagnosis.why import Answers, why_in_story
from dagclock.explorer import dag_code, story, typed
from dagclock.explorer.advice import advising, ways_out
from dagclock.explorer.events import as_state
from dagclock.explorer.explanation import Explanation, without_imports
from dagclock.explorer.options import read_options
from dagclock.explorer.render import explanation as show
from dagclock.explorer.render import story as show_story
from dagclock.explorer.render.why import reasons
from dagclock.explorer.state import FormState, Problem, blaming, check_sizes
from dagclock.views.finding_words import worded
from dagclock.views.typed_times import whole_day

_ON_ALL_ALONG = (
    "That is for a DAG that has been on all along. "
    "One that is first unpaused at the present gets a run at once, as the next runs show."
)
_BLANK = dict.fromkeys(("reading", "results", "why", "details"), "")


@dataclass
class Answer:
    """A slot that is left out keeps what it shows."""

    slots: dict[str, str] = field(default_factory=dict)
    problem: Problem | None = None


def answer(state: FormState) -> Answer:
    result = Answer()
    try:
        check_sizes(state)
        {"schedule": _schedule, "file": _file, "story": _story}[state.mode](state, result.slots)
    except Problem as problem:
        result.problem = problem
    return result


def _explained(state: FormState) -> Explanation:
    options = read_options(state)
    if state.mode == "schedule":
        starting_at = (
            None if state.start.strip() else partial(dag_code.for_schedule, state, options)
        )
        return Explanation(dag_code.for_schedule(state, options), options, starting_at=starting_at)
    return without_imports(Explanation(dag_code.for_file(state, options), options, state.dag))


def _schedule(state: FormState, slots: dict[str, str]) -> None:
    fields = dag_code.fields_so_far(state.schedule)
    slots["fields"] = show.field_cards(fields)
    dag_code.check_typed(state.schedule, fields)
    with blaming("schedule"):
        explained = _explained(state)
        if not explained.dag.importing:
            raise Problem(worded(findings_about(explained.dag)[0]).message, "schedule")
        _show(explained, slots, None, "The DAG, to copy")
    _ask_why(state, explained, slots)


def _file(state: FormState, slots: dict[str, str]) -> None:
    if not state.source.strip():
        read_options(state)
        slots |= _BLANK
        return
    with blaming("source"):
        explained = _explained(state)
        if explained.source == state.source:
            _show(explained, slots, "", None)
        elif explained.left_out:
            _show(explained, slots, " of the changed file", "The file, as it was read")
        else:
            _show(explained, slots, " of the changed file", "The changed file, to copy")
    if explained.deployment.dags:
        _ask_why(state, explained, slots)


def _show(
    explained: Explanation, slots: dict[str, str], lines_of: str | None, code: str | None
) -> None:
    reading = show.reading(explained, is_file=lines_of is not None)
    results = show.results(explained, lines_of)
    details = show.details(explained) + (show.code(explained.source, code) if code else "")
    slots |= _BLANK | {"reading": reading, "results": results, "details": details}


def _ask_why(state: FormState, explained: Explanation, slots: dict[str, str]) -> None:
    options, nearby = explained.options, [explained.dag.display_zone]
    with blaming("why"):
        asked = typed.times(state.why, options.zone, options.now, nearby)
        day = whole_day(state.why, options.zone, options.now, nearby)
        meanings = [explained.why(at) for at in asked]
        advice = dict.fromkeys(way for each in meanings for way in ways_out(each, options))
        if day and explained.starts_at_once_on(day):
            advice[_ON_ALL_ALONG] = None
        slots["why"] = reasons(meanings, options.zone, day, advice)


def _story(state: FormState, slots: dict[str, str]) -> None:
    with blaming("zone"):
        zone = typed.zone(state.zone)
    outcomes = story.play_story(state)
    played = [each for each in outcomes.values() if isinstance(each, Airflow)]
    with blaming("until"):
        results = show_story.results(outcomes, zone, state.tasks)
        slots |= _BLANK | {"results": results, "names": show_story.names(played)}

    def why(at: datetime) -> Answers:
        answers = Answers(at)
        for airflow in played:
            answers.add(why_in_story(airflow.simulation, at, airflow.failed_imports))
        return answers

    end = played[0].now
    with blaming("why"), advising("ask about a time closer to the end of the story"):
        meanings = [why(at) for at in typed.times(state.why, zone, end)]
        slots["why"] = reasons(meanings, zone, whole_day(state.why, zone, end))


def as_story(state: FormState) -> FormState:
    """The schedule or file that the reader was looking at, as a story to add events to."""
    explained = _explained(state)
    options, dags = explained.options, explained.deployment.dags
    due = [run.run_after for dag in dags[:1] for runs in dag.runs.values() for run in runs or ()]
    end = max(due, default=options.unpaused)
    end = end if end > options.unpaused else options.unpaused + timedelta(days=3)
    events = story.opening(explained.source, [dag.dag_id for dag in dags if dag.dag_id], options)
    scenario = {"airflow": options.releases[0].name, "until": end.isoformat(), "events": events}
    return replace(as_state(scenario), version=state.version, zone=state.zone, why=state.why)
