"""When is the next run due? One kind of schedule per module, behind `Timetable`."""

from dagclock.model.timetable import (
    DagRunInfo,
    DataInterval,
    Span,
    Ticks,
    TimeRestriction,
    Timetable,
)
from dagclock.timetables.cron import Cron, crons_of
from dagclock.timetables.cron_versions import CroniterDifference, croniter_differences
from dagclock.timetables.custom import AirflowTimetable, CustomTimetable
from dagclock.timetables.delta import Delta
from dagclock.timetables.events import EventsTimetable
from dagclock.timetables.interval import IntervalTimetable
from dagclock.timetables.partition import CronPartitionTimetable
from dagclock.timetables.shorthand import timetable_for
from dagclock.timetables.simple import ContinuousTimetable, NullTimetable, OnceTimetable
from dagclock.timetables.trigger import MultipleCronTriggerTimetable, TriggerTimetable

__all__ = [
    "AirflowTimetable",
    "ContinuousTimetable",
    "Cron",
    "CronPartitionTimetable",
    "CroniterDifference",
    "CustomTimetable",
    "DagRunInfo",
    "DataInterval",
    "Delta",
    "EventsTimetable",
    "IntervalTimetable",
    "MultipleCronTriggerTimetable",
    "NullTimetable",
    "OnceTimetable",
    "Span",
    "Ticks",
    "TimeRestriction",
    "Timetable",
    "TriggerTimetable",
    "croniter_differences",
    "crons_of",
    "timetable_for",
]
