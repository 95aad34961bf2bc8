"""Tables and timelines of runs. A cell shows one by returning it."""

from dagclock.views.figure import Timeline, timeline
from dagclock.views.table import Runs, side_by_side

__all__ = ["Runs", "Timeline", "side_by_side", "timeline"]
