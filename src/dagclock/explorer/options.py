"""The settings under a schedule or a DAG file, read from their text."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from dagclock.diagnosis import Question
from dagclock.explorer import typed
from dagclock.explorer.state import Problem, State, blaming
from dagclock.model.release import Release

MOST_LISTED = 512
MOST_ACTIVE_RUNS = 1_000


@dataclass(frozen=True)
class Options:
    releases: tuple[Release, ...]
    zone: tzinfo
    now: datetime
    unpaused: datetime
    runs_take: timedelta
    max_active_runs: int | None
    count: int

    @property
    def deployed(self) -> datetime:
        return min(self.now, self.unpaused)

    def question(self, now: datetime) -> Question:
        return Question(now, self.releases, self.zone, self.count, self.runs_take)


def read_options(state: State) -> Options:
    with blaming("zone"):
        zone = typed.zone(state.zone)
    with blaming("now"):
        if not (now := typed.time(state.now, zone)):
            raise Problem("the present is missing", "now")
    with blaming("unpaused"):
        unpaused = typed.time(state.unpaused, zone, now) or now
    with blaming("runs_take"):
        runs_take = typed.duration(state.runs_take)
    with blaming("max_active_runs"):
        most = typed.number(state.max_active_runs, MOST_ACTIVE_RUNS)
    with blaming("count"):
        count = typed.number(state.count, MOST_LISTED) or Question.count
    return Options(typed.releases(state.version), zone, now, unpaused, runs_take, most, count)
