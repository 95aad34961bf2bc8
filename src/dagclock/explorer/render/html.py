"""Builds HTML in which a plain `str` is always text."""

from collections.abc import Iterable
from functools import cache
from html import escape
from typing import TypeAlias

_VOID = ("input", "wbr")


class Html(str):
    """Markup, which is not escaped again."""


Child: TypeAlias = "str | Iterable[Child] | None"


def join(*children: Child) -> Html:
    return Html("".join(map(_markup, children)))


def _markup(child: Child) -> str:
    if isinstance(child, Html):
        return child
    if isinstance(child, str):
        return escape(child)
    return "".join(map(_markup, child or ()))


def tag(selector: str, /, *children: Child, **attributes: str | int | bool | None) -> Html:
    """`selector` is a tag's name with its classes. A false or None attribute is left out.

    >>> print(tag("p.note", "a < b", tag("wbr"), data_for='"', hidden=True, title=None))
    <p class="note" data-for="&quot;" hidden>a &lt; b<wbr></p>
    """
    name, written = _name_and_classes(selector)
    for key, value in attributes.items():
        if value is not None and value is not False:
            written += f" {key.replace('_', '-')}"
            written += "" if value is True else f'="{escape(str(value))}"'
    if name in _VOID:
        return Html(f"<{name}{written}>")
    return Html(f"<{name}{written}>{''.join(map(_markup, children))}</{name}>")


@cache
def _name_and_classes(selector: str) -> tuple[str, str]:
    name, *classes = selector.split(".")
    return name, f' class="{" ".join(classes)}"' if classes else ""
