"""The pieces that several views share."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

from dagclock.diagnosis.why import Answer, Answers
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.model.instants import spell
from dagclock.views import why_words, wording
from dagclock.views.chapters import CHAPTERS


def section(name: str, heading: str, *content: Child) -> Html:
    return tag("section.x-section", tag("h2", heading), *content, id=f"x-{name}")


def chapter_link(number: int) -> Html:
    return tag("a.x-chapter", wording.chapter(number), href=f"{CHAPTERS[number].page}.html")


def badge(kind: str, words: str) -> Html:
    """`kind` is a finding's severity, or "good"."""
    return tag(f"span.x-badge.x-{kind}", words)


def card(kind: str, head: Child, *content: Child) -> Html:
    return tag(f"div.x-card.x-{kind}", tag("p.x-card-head", head), *content)


def sayings(texts: Iterable[tuple[str, str]]) -> Html:
    """Each text after the name of what it is about, if that is not blank."""
    return join(tag("p.x-said", name and tag("b", name, " "), tag("span", t)) for name, t in texts)


def setter(field: str, value: object, *content: Child, **attributes: str | bool) -> Html:
    """A button that puts a value in a control."""
    return tag("button", *content, type="button", data_set=field, value=str(value), **attributes)


def reasons(releases: Sequence[Answers], zone: tzinfo) -> Html:
    result = Answers(
        releases[0].at,
        [answer for each in releases for answer in each.answers],
        list(dict.fromkeys(said for each in releases for said in each.assumptions)),
        max((each.live_only for each in releases), key=len),
    )
    return join(
        tag("p.x-muted", f"At {spell(result.at, zone)}:"),
        map(_reason, result.answers),
        (
            tag("div.x-muted", tag("b", heading), tag("ul", (tag("li", s) for s in sentences)))
            for heading, sentences in why_words.caveats(result).items()
        ),
    )


def _reason(answer: Answer) -> Html:
    code = answer.reason.code if answer.reason else "unknown"
    kind = "good" if code == "ran" else "warning"
    who = f"{answer.dag_id or 'The file'} on Airflow {answer.major}"
    return card(
        kind,
        [badge(kind, code), " ", tag("b", who)],
        tag("p", answer.message),
        (
            tag("p", tag("b", label), words)
            for label, words in why_words.runs_around(answer).items()
        ),
        chapter_link(answer.chapter),
    )
