"""In a DAG file that a page shows, a comment that puts a cron into words must fit that cron."""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.application import Sphinx

from dagclock.book.elements import settled
from dagclock.book.page import INSPECT, current_page
from dagclock.book.premises import givens_of, is_given
from dagclock.book.words import figures

_COMMENTED = re.compile(
    r"^(?: *#(?P<above>.*)\n)?[^#\n]*[\"'](?P<cron>(?:[\d*]\S* ){2}(?P<days>\S+ \S+ \S+?))[\"']"
    r"[^#\n]*(?:#(?P<beside>.*))?$",
    re.MULTILINE,
)
_OF_A_CRON = ("clock time", "weekday", "duration")
# What the last three fields may be.
_DAYS = {
    r"\b(?:every|each) day\b|\bdaily\b": ("* * *",),
    r"\bweekdays?\b|\bworking days?\b|\bMonday to Friday\b": ("* * 1-5", "* * MON-FRI"),
}


def _misfits(source: str) -> Iterator[str]:
    for line in _COMMENTED.finditer(source):
        comment = f"{line['above'] or ''} {line['beside'] or ''}"
        given, days = givens_of(repr(line["cron"])), line["days"].upper()
        said = [one.words for one in figures(comment) if one.kind in _OF_A_CRON]
        wrong = [words for words in said if not is_given(words, given)]
        for pattern, fields in _DAYS.items():
            if days not in fields and (found := re.search(pattern, comment, re.IGNORECASE)):
                wrong.append(found[0])
        yield from (f'a comment says "{words}" of the cron `{line["cron"]}`' for words in wrong)


def _check(app: Sphinx, doctree: nodes.document) -> None:
    for listing in settled(doctree, nodes.literal_block):
        if listing.get("source", "").endswith(".py") and "#" in (source := listing.astext()):
            for misfit in _misfits(source):
                current_page(app.env).fail(listing.line, misfit)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _check, priority=INSPECT)
