"""Tables in which each row is a time at which a run is due, and each column a way to read it."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo

from dagclock.explorer.render.html import Child, Html, tag
from dagclock.model.instants import spell, zone_name
from dagclock.scheduler import Run
from dagclock.views import wording


def run_table(
    columns: Mapping[str, Sequence[Run]], zone: tzinfo, dag_zone: tzinfo, label: str
) -> Html:
    """Times are in `zone`. The due times are also given in `dag_zone`, if that is another."""
    rows: dict[datetime, dict[str, list[Run]]] = {}
    for heading, runs in columns.items():
        for run in runs:
            rows.setdefault(run.run_after, {}).setdefault(heading, []).append(run)
    headings = [tag("th", "Due", tag("small", zone_name(zone)), scope="col")]
    headings += [tag("th", _breakable(heading), scope="col") for heading in columns]
    body = (
        tag(
            "tr",
            _due(due, zone, dag_zone),
            (_cell(runs.get(heading, []), zone) for heading in columns),
        )
        for due, runs in sorted(rows.items())
    )
    table = tag("table", tag("thead", tag("tr", headings)), tag("tbody", body), aria_label=label)
    return tag("div.x-table", table, tabindex=0, style=f"--columns: {len(headings)}")


def look_of(run: Run) -> object:
    """All that a table or a timeline shows of a run."""
    dates = run.logical_date, run.data_interval, run.partition_key
    return dates, run.run_after, run.created_at, run.started_at, run.ended_at, run.state


def _breakable(name: str) -> Child:
    """On a phone, a class's name breaks between its words."""
    return [[word, tag("wbr")] for word in re.split(r"(?=[A-Z])", name) if word]


def _time(at: datetime, words: str, kind: str) -> Html:
    return tag(f"time.x-{kind}", words, datetime=at.isoformat())


def _due(due: datetime, zone: tzinfo, dag_zone: tzinfo) -> Html:
    weekday, day, clock = spell(due, zone).split(" ", 2)
    local, own = due.astimezone(zone), due.astimezone(dag_zone)
    there = f"{wording.short_time(due, dag_zone, local)} {own.tzname()}"
    words = [tag("span", f"{weekday} {day}"), " ", tag("span", clock)]
    return tag(
        "th",
        tag("time", words, datetime=due.isoformat()),
        tag("small", there) if local.utcoffset() != own.utcoffset() else None,
        scope="row",
    )


def _cell(runs: list[Run], zone: tzinfo) -> Html:
    content = [tag("div.x-run", _dates(run, zone)) for run in runs]
    return tag("td", content or tag("span.x-muted", "\N{EN DASH}"))


def _dates(run: Run, zone: tzinfo) -> Child:
    def short(at: datetime, kind: str) -> Html:
        return _time(at, wording.short_time(at, zone, run.run_after.astimezone(zone)), kind)

    covers: Child = "no interval"
    if (interval := run.data_interval) and interval.start == interval.end:
        covers = "empty interval"
    elif interval:
        covers = ["covers ", short(interval.start, "from"), " → ", short(interval.end, "to")]
    late = run.started_at if run.started_at != run.run_after else None
    key = run.partition_key
    ds = tag("span.x-ds", tag("small", "ds "), tag("span", run.ds or "undefined"))
    return [
        tag("span.x-key", tag("small", "partition "), tag("span", key)) if key else ds,
        tag("small", "no ds" if key and not run.ds else covers),
        tag("small.x-late", "starts ", short(late, "started")) if late else None,
    ]
