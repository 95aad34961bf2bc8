"""The answer to "Why no run at…?"."""

from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo

from dagclock.diagnosis.reasons import Reason
from dagclock.diagnosis.why import Answers
from dagclock.explorer.render.html import Html, join, tag
from dagclock.explorer.render.parts import badge, card, chapter_link, sayings, setter
from dagclock.model.instants import spell
from dagclock.views import why_words
from dagclock.views.phrases import alike

Day = tuple[datetime, datetime]  # Its start, and that of the next.
MOST_OFFERED = 4


def reasons(
    meanings: Sequence[Answers], zone: tzinfo, day: Day | None, advice: Iterable[str] = ()
) -> Html:
    """The answers for each instant that the typed time could mean. `day` is for a date alone."""
    if not meanings:
        return join()
    together = Answers(meanings[0].at)
    for answers in meanings:
        together.add(answers)
    twofold = "The clocks skip or repeat that time, so here is each instant that it could mean."
    return join(
        _whole_day(meanings, day, zone) if day else None,
        tag("p", twofold) if len(meanings) > 1 else None,
        (
            [
                tag("p.x-muted", f"At {spell(answers.at, zone)}:"),
                (_reason(who, told) for who, told in why_words.tellings(answers)),
            ]
            for answers in meanings
        ),
        (tag("p.x-advice", each) for each in advice),
        (
            tag("div.x-muted", tag("b", heading), tag("ul", (tag("li", s) for s in sentences)))
            for heading, sentences in why_words.caveats(together).items()
        ),
    )


def _reason(who: str, told: why_words.Telling) -> Html:
    kind = "good" if told.code == "ran" else "warning"
    return card(
        kind,
        [badge(kind, told.code), " ", tag("b", who)],
        tag("p", told.message),
        (tag("p", tag("b", label), words) for label, words in told.runs_around.items()),
        chapter_link(told.chapter),
    )


def _whole_day(meanings: Sequence[Answers], day: Day, zone: tzinfo) -> Html:
    """What the reasons at midnight tell of the rest of the day."""
    start = day[0]
    at_midnight = [each for answers in meanings if answers.at == start for each in answers.reasons]
    by_dag: dict[str, dict[str, str]] = {}
    for reason in at_midnight:
        by_release = by_dag.setdefault(reason.dag_id or "The file", {})
        by_release[reason.release.name] = _first_run_in_words(reason, day, zone)
    # A run that was due and never made has a reason of its own.
    due = [cause.facts.get("due") for reason in at_midnight for cause in reason.causes]
    first_runs = [at for reason in at_midnight for at in _runs_on(day, reason)[:1]]
    later = [at for at in _within(day, *due, *first_runs) if at > start]
    buttons = [
        setter("why", spell(at, zone), f"Ask about {spell(at, zone)}")
        for at in later[:MOST_OFFERED]
    ]
    return tag(
        "div.x-day",
        sayings(
            (f"{name} on {who}", words)
            for name, by_release in by_dag.items()
            for who, words in alike(by_release).items()
        ),
        tag("div.x-chips", buttons) if buttons else None,
        tag("p.x-muted", "No time was typed, so what follows is about midnight only."),
    )


def _runs_on(day: Day, reason: Reason) -> list[datetime]:
    at_midnight = reason.run.created_at if reason.run else None
    return _within(day, at_midnight, reason.previous_at, reason.next_at)


def _first_run_in_words(reason: Reason, day: Day, zone: tzinfo) -> str:
    made = _runs_on(day, reason)
    if "unknown" in reason.codes or not (made or reason.next_is_known):
        return "Whether that day has a run cannot be told from here."
    is_known = reason.runs_are == "known"
    if not made:
        return "That day has no run." if is_known else "No run is expected on that day."
    own, dags = spell(made[0], zone), spell(made[0], reason.zone)
    when = own if own == dags else f"{own}, which is {dags}"
    return f"That day's first run is {'at' if is_known else 'expected at'} {when}."


def _within(day: Day, *instants: datetime | None) -> list[datetime]:
    start, end = day
    return sorted({at for at in instants if at and start <= at < end})
