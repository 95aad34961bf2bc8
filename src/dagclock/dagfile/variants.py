"""A DAG file with some of its arguments changed, so that a chapter can ask "what if?"."""

import re
from datetime import datetime, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from dagclock.dagfile import with_arguments
from dagclock.errors import DagclockError
from dagclock.model.instants import zone_name, zone_names

# Python takes these only before every other import.
_FUTURE = re.compile(r"^from __future__ import [\w, ]+.*\n", re.MULTILINE)


def vary(source: str, arguments: dict[str, object], *, everywhere: bool = False) -> str:
    """Real DAG source in which the DAG's `arguments` have these values."""
    written = {name: as_code(value) for name, value in arguments.items()}
    lines = source.splitlines()
    needed = {line for _, imports in written.values() for line in imports.splitlines()}
    imports = sorted(needed - {*lines, ""})
    codes = {name: code for name, (code, _) in written.items()}
    edited = with_arguments(source, everywhere=everywhere, **codes)
    top = max((future.end() for future in _FUTURE.finditer(edited)), default=0)
    return edited[:top] + "\n".join([*imports, edited[top:]])


def as_code(value: object) -> tuple[str, str]:
    """The code for `value`, and the lines of imports that it needs."""
    if value is None or isinstance(value, str | int):
        return repr(value), ""
    if isinstance(value, dict):
        written = {key: as_code(item) for key, item in value.items()}
        entries = ", ".join(f"{as_code(key)[0]}: {code}" for key, (code, _) in written.items())
        return f"{{{entries}}}", "\n".join(imports for _, imports in written.values())
    if type(value) is timedelta:
        return repr(value).removeprefix("datetime."), "from datetime import timedelta"
    if isinstance(value, relativedelta):
        return repr(value), "from dateutil.relativedelta import relativedelta"
    if isinstance(value, datetime):
        parts = [*value.timetuple()[:6]]
        while not parts[-1]:
            parts.pop()
        numbers = ", ".join(map(str, parts))
        if not value.tzinfo:
            return f"dt.datetime({numbers})", "import datetime as dt"
        # Of a time that the clocks repeat, pendulum takes the second unless it is told.
        is_first = value.utcoffset() != value.replace(fold=1).utcoffset()
        zone = f"tz={_zone_code(value.tzinfo)}{', fold=0' * is_first}"
        return f"pendulum.datetime({numbers}, {zone})", "import pendulum"
    raise DagclockError(f"cannot write {value!r} into a DAG file; deploy a file that has it")


def _zone_code(tz: tzinfo) -> str:
    if (name := zone_name(tz)) in zone_names():
        return repr(name)
    return f"pendulum.FixedTimezone({(tz.utcoffset(None) or timedelta()).total_seconds():.0f})"
