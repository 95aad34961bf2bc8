"""Tables and timelines of runs. A cell shows one by returning it."""

from dagclock.views.table import Runs, side_by_side
from dagclock.views.timeline import Timeline, timeline

__all__ = ["Runs", "Timeline", "side_by_side", "timeline"]
