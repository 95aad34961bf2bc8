"""What the page asks of the worker. Requests and replies are JSON."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from dagclock.errors import DagclockError
from dagclock.explorer.answer import answer, as_story
from dagclock.explorer.link import is_from_book, read_link, write_link
from dagclock.explorer.state import MODES, FormState, Problem, check_sizes
from dagclock.views.phrases import capital, sentence


def respond(request: str) -> str:
    """One key of a request names what is asked. Its `browser` has that one's `now` and `zone`."""
    asked = json.loads(request)
    if "open" in asked:
        return json.dumps(_open(asked["open"], asked.get("release", "")))
    state = FormState(**asked["show"] if "show" in asked else asked["begin_story"])
    # Only with the present and the zone in it does a link give the same answer elsewhere.
    blank = {k: v for k, v in asked["browser"].items() if not getattr(state, k).strip()}
    state = replace(state, **blank)
    return json.dumps(_show(state) if "show" in asked else _begin_story(state))


def _open(fragment: str, release: str) -> dict[str, Any]:
    """`release` is the reader's choice for the whole site, if any."""
    try:
        state = read_link(fragment)
    except DagclockError as problem:
        return {"problem": _told(Problem(str(problem), None))}
    if release and is_from_book(fragment):
        state = replace(state, version=f"{state.version},{release}")
    return {"fill": {name: getattr(state, name) for name in MODES[state.mode]}}


def _begin_story(state: FormState) -> dict[str, Any]:
    fill = {}
    with suppress(DagclockError):  # The story then begins empty.
        check_sizes(state)
        fill = {k: v for k, v in asdict(as_story(state)).items() if k in ("events", "until")}
    return {"fill": fill}


def _show(state: FormState) -> dict[str, Any]:
    result = answer(state)
    reply: dict[str, Any] = {"slots": result.slots}
    if result.problem:
        reply["problem"] = _told(result.problem)
    with suppress(DagclockError):  # What is over a limit, or may hold a secret, gets no link.
        check_sizes(state)
        reply["link"] = write_link(state)
    return reply


def _told(problem: Problem) -> dict[str, Any]:
    message = sentence(capital(str(problem)))
    return {"message": message, "field": problem.field, "event": problem.event}
