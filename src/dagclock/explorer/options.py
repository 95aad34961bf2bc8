"""The settings under a schedule or a DAG file, read from their text."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from typing import Any

from dagclock.dagfile import Outside
from dagclock.diagnosis import Question
from dagclock.explorer import typed
from dagclock.explorer.state import FormState, Problem, blaming
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.views.typed_settings import settings_from

MOST_LISTED = 512
MOST_ACTIVE_RUNS = 1_000
MOST_SIMULATED = 10_000  # Far fewer than the library allows, since someone is waiting.


@dataclass
class TimeReader:
    """Reads the form's times. `notes` says how it took any that the clocks skip or repeat."""

    now: datetime | None = None
    notes: list[str] = field(default_factory=list)

    def read(self, name: str, text: str, zone: tzinfo) -> datetime | None:
        with blaming(name):
            meanings = typed.times(text, zone, self.now)
        if not meanings:
            return None
        *earlier, at = meanings  # The later one is what pendulum, and so Airflow, takes.
        note = f"The clocks skip or repeat {text.strip()}, so it is taken as {spell(at, zone)}."
        if earlier and note not in self.notes:
            self.notes.append(note)
        return at


@dataclass(frozen=True)
class Options:
    releases: tuple[Release, ...]
    outside: Outside
    zone: tzinfo
    now: datetime
    unpaused: datetime
    runs_take: timedelta
    max_active_runs: int | None
    count: int
    times: TimeReader

    @property
    def deployed(self) -> datetime:
        return min(self.now, self.unpaused)

    @property
    def is_running(self) -> bool:
        return self.unpaused < self.now

    def question(self, now: datetime) -> Question:
        return Question(
            now,
            self.releases,
            reader_zone=self.zone,
            count=self.count,
            runs_take=self.runs_take,
            outside=self.outside,
            max_runs=MOST_SIMULATED,
        )


def read_installation(state: FormState) -> tuple[dict[str, Any], Outside]:
    """The settings, and what files look up: each value as a Variable and in the environment."""
    with blaming("variables"):
        values = typed.values(state.variables)
    with blaming("config"):
        entries = typed.config(state.config)
        settings = settings_from(entries, {k: v for k, v in values.items() if v is not None})
    return settings, Outside(values, values, entries)


def read_options(state: FormState) -> Options:
    with blaming("zone"):
        zone = typed.zone(state.zone)
    times = TimeReader()
    if not (now := times.read("now", state.now, zone)):
        raise Problem("the present is missing", "now")
    times.now = now
    unpaused = times.read("unpaused", state.unpaused, zone) or now
    with blaming("runs_take"):
        runs_take = typed.duration(state.runs_take)
    with blaming("max_active_runs"):
        most = typed.number(state.max_active_runs, MOST_ACTIVE_RUNS)
    with blaming("count"):
        count = typed.number(state.count, MOST_LISTED) or Question.count
    settings, outside = read_installation(state)
    with blaming("config"):
        releases = tuple(each.configured(settings) for each in typed.releases(state.version))
    return Options(
        releases=releases,
        outside=outside,
        zone=zone,
        now=now,
        unpaused=unpaused,
        runs_take=runs_take,
        max_active_runs=most,
        count=count,
        times=times,
    )
