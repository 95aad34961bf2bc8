"""One DAG under study: what the reader found, and what the scheduler makes of it."""

import ast
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from difflib import get_close_matches
from functools import cached_property

from dagclock.dagfile import FoundDag, ParsedDag, Unknown
from dagclock.diagnosis.changes import changes_ahead
from dagclock.diagnosis.clock_changes import ClockChange, cross
from dagclock.diagnosis.cron_words import rejected_cron
from dagclock.diagnosis.forecast import Forecast, forecast
from dagclock.diagnosis.question import Question
from dagclock.errors import TimetableError, Unknowable
from dagclock.model.assets import Asset
from dagclock.model.dag import Dag, with_producers
from dagclock.model.instants import zone_name
from dagclock.model.release import Release
from dagclock.timetables import Cron, Timetable


@dataclass
class Neighbours:
    """All the DAGs that are explained together."""

    is_folder: bool = False  # They are a whole DAGs folder, so there are no others.
    has_gaps: bool = False  # Some file or task could not be read in full.
    producers: dict[str, list["Subject"]] = field(default_factory=dict)  # By asset URI.
    by_id: dict[str, list["Subject"]] = field(default_factory=dict)

    def add(self, subject: "Subject") -> None:
        for asset in subject.found.outlets:
            self.producers.setdefault(asset.uri, []).append(subject)
        if subject.found.dag_id:
            self.by_id.setdefault(subject.found.dag_id, []).append(subject)
        self.has_gaps = self.has_gaps or bool(subject.found.unknown_outlets)

    def produced_like(self, uri: str) -> str | None:
        """A URI that some task updates and that `uri` may be a misspelling of."""
        # Comparing with thousands is slow. A near miss shares a long beginning, or a long end.
        near = []
        for way, uris in self._sorted_uris.items():
            place = bisect(uris, uri[::way].lower(), key=lambda other: other[::way].lower())
            near += uris[max(0, place - 1) : place + 1]
        return next(iter(get_close_matches(uri, set(near), n=1, cutoff=0.8)), None)

    @cached_property
    def _sorted_uris(self) -> dict[int, list[str]]:
        return {way: sorted(self.producers, key=lambda uri: uri[::way].lower()) for way in (1, -1)}


@dataclass(eq=False)
class Subject:
    """Ask for nothing but `found` until every neighbour has been added."""

    found: FoundDag
    file: str | None
    question: Question
    neighbours: Neighbours

    def reading(self, release: Release) -> ParsedDag:
        return self.found.by_release[release.name]

    def line_of(self, argument: str) -> int:
        given = self.found.arguments.get(argument)
        return given.line if given else self.found.line

    @cached_property
    def importing(self) -> list[Release]:
        """The versions that are not known to reject the DAG."""
        return [v for v in self.question.releases if not self.reading(v).rejection]

    @cached_property
    def forecasts(self) -> dict[int, Forecast]:
        """By major version, for those on which the runs can be known."""
        return {major: f for major, f in self._outcomes.items() if isinstance(f, Forecast)}

    @cached_property
    def unknowns(self) -> list[Unknown]:
        read = {unknown for v in self.question.releases for unknown in self.reading(v).unknowns}
        read.update(self.found.side_unknowns)
        return sorted(read | {u for u in self._outcomes.values() if isinstance(u, Unknown)})

    @cached_property
    def timetable(self) -> Timetable | None:
        """The schedule, as the newest version that can tell has it."""
        return next((r.timetable for r in self._newest_first() if r.timetable), None)

    @cached_property
    def awaited(self) -> tuple[Asset, ...]:
        return next((r.condition.assets for r in self._newest_first() if r.condition), ())

    @cached_property
    def crons(self) -> list[Cron]:
        ticks = self.timetable.ticks if self.timetable else ()
        return [cron for cron in ticks if isinstance(cron, Cron)]

    @cached_property
    def zone(self) -> tzinfo | None:
        """The zone whose clocks the schedule follows, if that is known."""
        own = next((r.timezone for r in self._newest_first() if r.timezone), None)
        if self.crons and (own or self.names_timetable):
            return self.crons[0].timezone
        return own

    @property
    def display_zone(self) -> tzinfo:
        return self.zone or UTC

    @cached_property
    def names_timetable(self) -> bool:
        given = self.found.arguments.get("schedule")
        return bool(given and "Timetable(" in given.source)

    @cached_property
    def schedule_text(self) -> str | None:
        """The schedule if the file gives it as a string, valid or not."""
        given = self.found.arguments.get("schedule")
        if given and given.source[0] in "'\"":
            try:
                value = ast.literal_eval(given.source)
            except (ValueError, SyntaxError):
                return None
            return value if isinstance(value, str) else None
        return None

    @cached_property
    def invalid_cron(self) -> str | None:
        errors = (r.rejection.reason for r in self._newest_first() if r.rejection)
        return next(filter(None, map(rejected_cron, errors)), None)

    @cached_property
    def clock_changes(self) -> list[ClockChange]:
        """Those of the schedule's zone, and of the reader's."""
        zones = {zone_name(z): z for z in (self.question.reader_zone, self.zone) if z}
        changes = [c for zone in zones.values() for c in changes_ahead(zone, self.question.now)]
        return [
            ClockChange(change, {major: cross(f, change) for major, f in self.forecasts.items()})
            for change in sorted(changes, key=lambda change: change.at)
        ]

    @cached_property
    def own_clock_changes(self) -> list[ClockChange]:
        name = self.zone and zone_name(self.zone)
        return [c for c in self.clock_changes if zone_name(c.change.zone) == name]

    def outcome(self, dag: Dag, release: Release) -> Forecast | Unknown:
        """The forecast for one reading of this DAG, among its neighbours, or what prevents one."""
        try:
            return forecast(
                with_producers(dag, self._producers_on(release)), release, self.question
            )
        except (Unknowable, TimetableError) as problem:
            return Unknown(self.line_of("schedule"), str(problem))

    def _newest_first(self) -> Iterator[ParsedDag]:
        releases = sorted(self.question.releases, key=lambda v: (v in self.importing, v.major))
        return map(self.reading, reversed(releases))

    @cached_property
    def _outcomes(self) -> dict[int, Forecast | Unknown]:
        dags = {release: self.reading(release).dag for release in self.question.releases}
        return {release.major: self.outcome(dag, release) for release, dag in dags.items() if dag}

    def _producers_on(self, release: Release) -> Callable[[str], Sequence[Dag]]:
        def producers(uri: str) -> list[Dag]:
            subjects = self.neighbours.producers.get(uri, [])
            readings = [subject.reading(release) for subject in subjects]
            if any(reading.unknowns and not reading.rejection for reading in readings):
                raise Unknowable(f"when {uri} is updated, since its producer's runs are unknown")
            return [reading.dag for reading in readings if reading.dag]

        return producers
