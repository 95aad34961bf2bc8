"""Builds HTML in which a plain `str` is always text."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

_VOID = ("input", "br")


class Html(str):
    """Markup, which is not escaped again."""


Child: TypeAlias = "str | Iterable[Child] | None"


def join(*children: Child) -> Html:
    return Html("".join(map(_markup, children)))


def _markup(child: Child) -> str:
    if isinstance(child, str):
        return child if isinstance(child, Html) else escape(child)
    return join(*child or ())


def tag(selector: str, /, *children: Child, **attributes: str | int | bool | None) -> Html:
    """`selector` is a tag's name with its classes. A false or None attribute is left out.

    >>> print(tag("p.note", "a < b", tag("br"), data_for='"', hidden=True, title=None))
    <p class="note" data-for="&quot;" hidden>a &lt; b<br></p>
    """
    name, *classes = selector.split(".")
    written = "".join(
        f" {key.strip('_').replace('_', '-')}" + f'="{escape(str(value))}"' * (value is not True)
        for key, value in {"class": " ".join(classes) or None, **attributes}.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{written}>" + f"{join(*children)}</{name}>" * (name not in _VOID))
