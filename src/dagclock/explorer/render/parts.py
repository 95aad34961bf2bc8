"""The pieces that several views share."""

from collections.abc import Iterable, Mapping

from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.views import wording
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
