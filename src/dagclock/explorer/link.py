"""A state as the fragment of a link, and back. docs/explorer.md has the format."""

import zlib
from base64 import b64decode, urlsafe_b64encode
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

from dagclock.errors import DagclockError
from dagclock.explorer import typed
from dagclock.explorer.events import read_events
from dagclock.explorer.state import MODES, FormState, check_sizes
from dagclock.model.limits import MAX_BYTES
from dagclock.model.release import STORED

# People keep links. A change that would read an old one differently needs a new number.
FORMAT = "1"
MOST_UNPACKED = 4 * MAX_BYTES  # UTF-8 takes up to four bytes for a character.
_PACKED = ("source", "events")
_CATCHUPS = {"schedule": ("", "on", "unset"), "file": ("", "on", "off"), "story": ("",)}
# In the book's own links. The explorer then adds the release that the reader has chosen.
_FROM, _BOOK = "from", "book"


def write_link(state: FormState, *, from_book: bool = False) -> str:
    """The format's number comes last, so that a link that is cut short cannot pass for whole.

    Of an airflow.cfg, which may hold secrets, it keeps only what bears on scheduling. It raises
    `DagclockError` if that cannot be read.

    >>> write_link(FormState(schedule="@daily", version="3.1"))
    'schedule=@daily&version=3.1&v=1'
    """
    version = typed.as_releases(typed.releases(state.version))
    state = replace(state, version=version, config=typed.as_config(typed.config(state.config)))
    pairs = [
        (field, _pack(value) if field in _PACKED else value)
        for field in MODES[state.mode]
        if (value := getattr(state, field)) != getattr(FormState, field)
    ]
    if from_book:
        pairs.append((_FROM, _BOOK))
    return urlencode([*pairs, ("v", FORMAT)], safe="@:/,")


def is_from_book(fragment: str) -> bool:
    return (_FROM, _BOOK) in parse_qsl(fragment)


def read_link(fragment: str) -> FormState:
    """Raises `DagclockError` on a link that is damaged, or is from a later format."""
    try:
        return _read(fragment)
    except (DagclockError, ValueError, zlib.error) as problem:
        cause = problem if isinstance(problem, DagclockError) else "part of it cannot be read"
        raise DagclockError(f"This link cannot be opened: {cause}.") from None


def _read(fragment: str) -> FormState:
    pairs = parse_qsl(fragment, keep_blank_values=True, errors="strict", max_num_fields=100)
    values = dict(pairs)
    number = values.pop("v", "")
    if not number.isdecimal():
        raise DagclockError("it is damaged, or its end is missing")
    if number != FORMAT:
        raise DagclockError("it was made by a later edition of this book")
    known = (*MODES.get(values.get("mode", FormState.mode), ()), _FROM)
    if len(pairs) > len(values) + 1 or not set(values) <= set(known):
        raise DagclockError("it is damaged")
    values.pop(_FROM, None)
    state = FormState(**{k: _unpack(v) if k in _PACKED else v for k, v in values.items()})
    if state.catchup not in _CATCHUPS[state.mode] or state.tasks not in ("", "on", "off"):
        raise DagclockError("it is damaged")
    releases = typed.releases(state.version) if state.version else STORED.values()
    state = replace(state, version=typed.as_releases(releases))
    check_sizes(state)
    read_events(state.events)
    return state


def _pack(text: str) -> str:
    return urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def _unpack(packed: str) -> str:
    stream = zlib.decompressobj()
    data = b64decode(packed + "=" * (-len(packed) % 4), "-_", validate=True)
    content = stream.decompress(data, MOST_UNPACKED + 1)
    if len(content) > MOST_UNPACKED:
        raise DagclockError(f"it unpacks to over the limit of {MAX_BYTES:,} characters")
    if not stream.eof or stream.unused_data:
        raise DagclockError("it is damaged")
    return content.decode()
