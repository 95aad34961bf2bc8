"""One DAG of a deployment: what its file says, and what the scheduler makes of it."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING

from dagclock.dagfile import FoundDag, ParsedDag, Unknown
from dagclock.diagnosis.changes import ClockChange, Crossing, changes_ahead
from dagclock.diagnosis.clock_changes import cross
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.timetable_kinds import on_both_timetables
from dagclock.diagnosis.unmodelled import NotSimulated
from dagclock.errors import TimetableError, Unknowable
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag
from dagclock.model.instants import zone_name
from dagclock.model.release import Release
from dagclock.model.run import Run
from dagclock.timetables import Cron, Timetable, crons_of

if TYPE_CHECKING:
    from dagclock.diagnosis.deployment import Deployment


@dataclass(eq=False)
class DeployedDag:
    """Each part is worked out when it is first asked for. Mappings are by the release's name."""

    found: FoundDag
    file: str | None
    deployment: "Deployment"

    @property
    def dag_id(self) -> str | None:
        return self.found.dag_id

    @property
    def line(self) -> int:
        """0 for a bare schedule."""
        return self.found.line

    @property
    def question(self) -> Question:
        return self.deployment.question

    def on(self, release: Release) -> ParsedDag:
        return self.found.by_release[release.name]

    def line_of(self, argument: str) -> int:
        given = self.found.arguments.get(argument)
        return given.line if given else self.line

    @cached_property
    def importing(self) -> list[Release]:
        """The releases that are not known to reject the DAG."""
        return [release for release in self.question.releases if not self.on(release).rejection]

    @cached_property
    def forecasts(self) -> dict[str, Forecast]:
        """For the releases on which the runs can be known."""
        return {name: f for name, f in self._outcomes.items() if isinstance(f, Forecast)}

    @property
    def runs(self) -> dict[str, tuple[Run, ...] | None]:
        """As many as were asked for. None where the DAG is rejected, or they cannot be known."""
        known = {name: f.runs[: self.question.count] for name, f in self.forecasts.items()}
        return {release.name: known.get(release.name) for release in self.question.releases}

    @cached_property
    def unknowns(self) -> list[Unknown]:
        read = {unknown for parsed in self._newest_first for unknown in parsed.unknowns}
        read.update(self.found.side_unknowns)
        return sorted(read | {u for u in self._outcomes.values() if isinstance(u, Unknown)})

    @cached_property
    def unmodelled(self) -> list[NotSimulated]:
        """What could change its runs and is not simulated: its own, and the first few of others."""
        own = sorted({each for f in self.forecasts.values() for each in f.dag.unmodelled})
        found = [NotSimulated(self.file, u.line, u.what) for u in own if u.reach != "assets"]
        for forecast in self.forecasts.values() if self.awaited else ():
            found += self.deployment.unmodelled(forecast.release).reaching(forecast.dag)
        return list(dict.fromkeys(found))

    @cached_property
    def timetable(self) -> Timetable | None:
        """The schedule, as the newest release that can tell has it."""
        return next((each.timetable for each in self._newest_first if each.timetable), None)

    @cached_property
    def awaited(self) -> tuple[Asset, ...]:
        return next((each.condition.assets for each in self._newest_first if each.condition), ())

    @cached_property
    def crons(self) -> list[Cron]:
        return crons_of(self.timetable) if self.timetable else []

    @cached_property
    def invalid_cron(self) -> str | None:
        rejections = (each.rejection for each in self._newest_first if each.rejection)
        return next((each.cron for each in rejections if each.cron is not None), None)

    @cached_property
    def zone(self) -> tzinfo | None:
        """The zone whose clocks the schedule follows, if that is known."""
        own = next((each.timezone for each in self._newest_first if each.timezone), None)
        if self.crons and (own or self.found.schedule_is_timetable):
            return self.crons[0].timezone
        return own

    @property
    def display_zone(self) -> tzinfo:
        return self.zone or UTC

    @cached_property
    def clock_changes(self) -> dict[ClockChange, dict[str, Crossing]]:
        """Those of the schedule's zone and of the reader's, with what each does to the DAG."""
        zones = {zone_name(zone): zone for zone in (self.question.reader_zone, self.zone) if zone}
        changes = (c for zone in zones.values() for c in changes_ahead(zone, self.question.now))
        return {
            change: {name: cross(each, change) for name, each in self.forecasts.items()}
            for change in sorted(changes, key=lambda change: change.at)
        }

    @property
    def timetables(self) -> dict[str, list[Run]]:
        """By class, how the two cron timetables date its runs, if it has exactly one cron."""
        if len(self.crons) != 1 or not self.zone:
            return {}
        release, now = self.question.releases[-1], self.question.now
        return on_both_timetables(self.crons[0].expression, self.zone, release, now)

    def outcome(self, dag: Dag, release: Release) -> Forecast | Unknown:
        """The forecast for `dag` in this one's place, or what prevents one."""
        try:
            return self.deployment.graph(release).forecast(dag)
        except (Unknowable, TimetableError) as problem:
            return Unknown(self.line_of("schedule"), str(problem))

    @cached_property
    def _newest_first(self) -> list[ParsedDag]:
        """Those that import come before those that do not."""
        parsed = map(self.on, reversed(self.question.releases))
        return sorted(parsed, key=lambda each: bool(each.rejection))

    @cached_property
    def _outcomes(self) -> dict[str, Forecast | Unknown]:
        dags = {release: self.on(release).dag for release in self.question.releases}
        return {release.name: self.outcome(dag, release) for release, dag in dags.items() if dag}
