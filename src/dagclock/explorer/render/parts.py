"""The pieces that several views share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo

from dagclock.diagnosis.why import Answers
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.model.instants import spell
from dagclock.views import why_words, wording
from dagclock.views.chapters import CHAPTERS
from dagclock.views.phrases import alike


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


def grouped(looks: Mapping[str, object]) -> list[list[str]]:
    """The names of the releases, with those together whose answers look the same."""
    return [[name for name in looks if looks[name] == look] for look in alike(looks).values()]


def reasons(meanings: Sequence[Answers], zone: tzinfo) -> Html:
    """The answers for each instant that the typed time could mean."""
    if not meanings:
        return join()
    together = Answers(meanings[0].at)
    for answers in meanings:
        together.add(answers)
    twofold = "The clocks skip or repeat that time, so here is each instant that it could mean."
    return join(
        tag("p", twofold) if len(meanings) > 1 else None,
        (
            [
                tag("p.x-muted", f"At {spell(answers.at, zone)}:"),
                (_reason(who, told) for who, told in why_words.tellings(answers)),
            ]
            for answers in meanings
        ),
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
