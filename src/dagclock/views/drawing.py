"""Draws lanes as SVG.

Across, everything is placed in percent and there is no viewBox, so the figure stretches to any
width while its text keeps its size. Text takes the page's colour; the rest suits either theme.
"""

from datetime import datetime
from html import escape
from itertools import accumulate, pairwise
from typing import NamedTuple

from dagclock.model.instants import MONTHS, offset_changes
from dagclock.model.task_instance import FINISHED, TaskInstance
from dagclock.scheduler import Run
from dagclock.views.axis import Axis, Label
from dagclock.views.lanes import Lane, extent
from dagclock.views.lettering import share_of, wrapped
from dagclock.views.task_spans import spans_of, task_words

BLUE, ORANGE, RED, GREEN, GREY = "#3b82f6", "#e8710a", "#e5484d", "#12a594", "#8b8d98"
PURPLE = "#9b6ef3"
TASK_ENDS = {"success": "task succeeds", "failed": "failed"}
TITLE, STRIP, ROW, THIN_ROW, AXIS = 28, 16, 21, 12, 34  # Heights, in pixels.
TASK_ROW, TEXT_LINE = 27, 13
TITLE_LINE = 16
AXIS_SIZE, TITLE_SIZE, BOLD = 1.09, 1.18, 1.14  # Beside the other letters.
MAX_LABELLED, MAX_THIN_ROWS = 8, 12
PIXEL = 0.44  # In percent of the narrowest figure.
WIDE_ONLY, NARROW_ONLY = 'class="dagclock-wide"', 'class="dagclock-narrow" display="none"'

SHAPES = {
    "scheduled run starts": "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "manual run starts": "M-5-6l11 6l-11 6z",
    "backfill run starts": "M-4.5-4.5h9v9h-9z",
    "operator-triggered run starts": "M-6-6l12 6l-12 6l4-6z",
    "asset-triggered run starts": "M0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z",
}
MARKS = {
    **{name: f'<path d="{shape}" fill="{ORANGE}"/>' for name, shape in SHAPES.items()},
    "queued": f'<circle r="4" fill="none" stroke="{ORANGE}" stroke-width="1.5"/>',
    "failed": f'<path d="M-6-6l12 12m0-12l-12 12" stroke="{RED}" stroke-width="2.5"/>',
    "task succeeds": '<path d="M-5 0l3 4l7-8" fill="none" stroke="currentColor" stroke-width="2"/>',
    "task does not run": f'<path d="M-4 4l8-8" stroke="{GREY}" stroke-width="2.5"/>',
    "logical date": f'<path d="M0-8v16" stroke="{BLUE}" stroke-width="2.5"/>',
    "asset update": f'<path d="M-5-4h10l-5 8z" fill="{GREEN}"/>',
}
# Each with its height and its paint.
BARS = {
    "data interval": (12, f'fill="{BLUE}" fill-opacity=".3" rx="2"'),
    "running": (5, f'fill="{ORANGE}" rx="2"'),
    "working": (8, f'fill="{GREEN}" rx="2"'),
    "waits in a slot": (8, f'fill="{PURPLE}" rx="2"'),
    "waits without a slot": (8, f'fill="none" stroke="{PURPLE}" stroke-width="1.5" rx="2"'),
    "waits to retry": (8, f'fill="none" stroke="{RED}" stroke-width="1.5" stroke-dasharray="3 2"'),
    "not deployed": (12, f'fill="{GREY}" fill-opacity=".1"'),
    "paused": (12, f'fill="{GREY}" fill-opacity=".28"'),
    "scheduler down": (12, f'fill="{RED}" fill-opacity=".2"'),
}


class TaskLine(NamedTuple):
    task: TaskInstance
    words: list[str]
    y: int  # Below its run.


class Drawing:
    """The SVG of some lanes on one axis, and a legend of the marks that it used."""

    def __init__(self, lanes: list[Lane], axis: Axis) -> None:
        self.axis = axis
        self.parts: list[str] = []
        self.used: set[str] = set()
        self.height = 0.0
        for lane in lanes:
            self._lane(lane)
        self._axis_labels([(axis.x(label.at), label) for label in axis.labels()], WIDE_ONLY)
        self._axis_labels(_for_a_phone(axis), NARROW_ONLY)
        self.height += AXIS

    def svg(self, alt: str) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(alt)}" '
            f'width="100%" height="{self.height:g}" font-size="11" fill="currentColor">'
            f"{''.join(self.parts)}</svg>"
        )

    def legend(self) -> str:
        bars = {
            name: f'<rect x="-8" y="{-height / 2}" width="16" height="{height}" {paint}/>'
            for name, (height, paint) in BARS.items()
        }
        return " ".join(
            f'<span><svg aria-hidden="true" width="18" height="16" viewBox="-9 -8 18 16">{mark}'
            f"</svg> {name}</span>"
            for name, mark in (MARKS | bars).items()
            if name in self.used
        )

    def _axis_labels(self, labels: list[tuple[float, Label]], when: str) -> None:
        for x, label in labels:
            self._text(x, self.height + 15, label.top, "middle", AXIS_SIZE, when)
            self._text(x, self.height + 29, label.bottom, "middle", more=when)

    def _title(self, title: str) -> None:
        for line in wrapped(title, TITLE_SIZE * BOLD):
            self._text(0, self.height + TITLE - 7, line, size=TITLE_SIZE, more='font-weight="600"')
            self.height += TITLE_LINE
        self.height += TITLE - TITLE_LINE

    def _bands(self, lane: Lane, top: float, bottom: float) -> None:
        named: list[tuple[float, float]] = []
        for kind, start, end in lane.bands:
            if start >= self.axis.end or end <= self.axis.start:
                continue
            left, right = self.axis.x(start), self.axis.x(end)
            self._bar(kind, left, right, (top + bottom) / 2, bottom - top)
            # Where its name has no room, the legend gives it.
            is_clear = all(right <= begins or left >= ends for begins, ends in named)
            if is_clear and right - left > share_of(kind) / 1.5:
                when = "" if right - left > share_of(kind) else WIDE_ONLY
                self._text((left + right) / 2, top + 10, kind, "middle", more=when)
                named.append((left, right))

    def _lane(self, lane: Lane) -> None:
        axis, x = self.axis, self.axis.x
        spans = [tuple(map(x, extent(run, lane.now))) for run in lane.runs]
        labelled = len(lane.runs) <= MAX_LABELLED or lane.shows_tasks
        rows = list(range(len(spans))) if labelled else _pack(spans)
        pitch = ROW if labelled else THIN_ROW
        self._title(lane.title)
        top = self.height
        opened = [self._task_rows(run, lane) if lane.shows_tasks else [] for run in lane.runs]
        heights = (rows_of_run[-1].y + 3 if rows_of_run else 0 for rows_of_run in opened)
        pushed_down = list(accumulate(heights, initial=0))
        bottom = top + 2 * STRIP + pitch * (max(rows, default=0) + 1) + pushed_down[-1]
        self._bands(lane, top, bottom)
        for label in axis.labels():
            self._line(x(label.at), top, x(label.at), bottom, 'stroke-opacity=".14"')
        self._line(0, bottom, 100, bottom, 'stroke-opacity=".45"')
        flags = [(at, "clocks change") for at in offset_changes(axis.tz, axis.start, axis.end)[:1]]
        if not flags and lane.start_date and lane.start_date in axis:
            flags = [(lane.start_date, "start_date")]
        for at, words in flags:
            self._line(x(at), top + STRIP, x(at), bottom, 'stroke-dasharray="3 3" opacity=".6"')
            self._beside(x(at), x(at), bottom - 8, words, gap=4)
        for at in lane.updates:
            self._mark("asset update", at, top + STRIP - 4)

        by_day = len({run.ds for run in lane.runs if run.ds}) == sum(bool(r.ds) for r in lane.runs)
        for index, (run, (left, right)) in enumerate(zip(lane.runs, spans, strict=True)):
            y = top + STRIP + pitch * (rows[index] + 0.5) + pushed_down[index]
            self._run(run, y, lane.now, pitch)
            if labelled:
                self._label(run, left, right, y, by_day)
            for task, lines, below in opened[index]:
                self._task(task, lines, y + below, lane.now)
        self.height = bottom

    def _task_rows(self, run: Run, lane: Lane) -> list[TaskLine]:
        """A task's words have lines to themselves, so that they fit on a phone."""
        rows, y = [], 3
        for task in run.tasks:
            words = task_words(task, lane.now, self.axis.tz)
            lines = wrapped(f"{task.task_id}: {words}" if words else task.task_id)
            y += TASK_ROW + TEXT_LINE * (len(lines) - 1)
            rows.append(TaskLine(task, lines, y))
        return rows

    def _task(self, task: TaskInstance, lines: list[str], y: float, now: datetime) -> None:
        x = self.axis.x
        for above, line in zip(reversed(range(len(lines))), lines, strict=True):
            self._text(0, y - 8 - TEXT_LINE * above, line)
        self._line(0, y, 100, y, 'stroke-opacity=".1"')
        for kind, start, end, _ in spans_of(task, now):
            self._bar(kind, x(start), x(end), y, BARS[kind][0])
        for since, state, _ in task.steps:
            if state == "up_for_retry":
                self._mark("failed", since, y, 0.6)
            elif state in FINISHED:
                self._mark(TASK_ENDS.get(str(state), "task does not run"), since, y, 0.85)

    def _run(self, run: Run, y: float, now: datetime, pitch: int) -> None:
        x, start = self.axis.x, run.started_at or now
        reached = min(run.created_at, run.data_interval_end or run.created_at)
        if reached < start:
            self._line(x(reached), y, x(start), y, 'stroke-dasharray="2 3" stroke-opacity=".6"')
        if (interval := run.data_interval) and interval.start < interval.end:
            self._bar("data interval", x(interval.start), x(interval.end), y, min(12, pitch - 3))
        if run.logical_date:
            self._mark("logical date", run.logical_date, y, pitch / ROW)
        if run.created_at != run.started_at:
            self._mark("queued", run.created_at, y)
        if run.started_at:
            if start < (end := run.ended_at or now):
                self._bar("running", x(start), x(end), y, 5)
            name = f"{run.run_type.replace('_', '-')} run starts"
            self._mark(name, start, y, 1 if pitch == ROW else 0.75)
        if run.state == "failed" and run.ended_at:
            self._mark("failed", run.ended_at, y)

    def _label(self, run: Run, left: float, right: float, y: float, by_day: bool) -> None:
        """Beside the run or, where that has no room, inside its interval or above its line."""
        words, x = self._words(run, by_day), self.axis.x
        start, end = map(x, run.data_interval) if run.data_interval else (0, 0)
        if self._beside(left, right, y, words):
            return
        last_fit = max(100 - share_of(words) - 8 * PIXEL, 0)
        if end - start >= share_of(words) / 2:
            self._text(min(start, last_fit), y + 4, words, more='dx="6"')
        else:
            self._text(min(left, last_fit), y - 4, words, more='dx="8"')

    def _words(self, run: Run, by_day: bool) -> str:
        if not run.logical_date:
            return run.partition_key or "no ds"
        local = run.logical_date.astimezone(self.axis.tz)
        return f"ds {run.ds}" if by_day else f"{MONTHS[local.month - 1]} {local.day} {local:%H:%M}"

    def _beside(self, left: float, right: float, y: float, words: str, gap: int = 10) -> bool:
        """Write after a span, or else before it. Returns whether there was room."""
        room = share_of(words) + gap * PIXEL
        if right + room <= 100:
            self._text(right, y + 4, words, more=f'dx="{gap}"')
        elif room <= left:
            self._text(left, y + 4, words, "end", more=f'dx="-{gap}"')
        return right + room <= 100 or room <= left

    def _mark(self, name: str, at: datetime, y: float, scale: float = 1) -> None:
        if at in self.axis:
            self.used.add(name)
            self.parts.append(
                f'<svg x="{self.axis.x(at):.2f}%" y="{y:g}" overflow="visible">'
                f'<g transform="scale({scale:.2g})">{MARKS[name]}</g></svg>'
            )

    def _bar(self, name: str, left: float, right: float, y: float, height: float) -> None:
        if right > left:
            self.used.add(name)
            self.parts.append(
                f'<rect x="{left:.2f}%" y="{y - height / 2:g}" width="{right - left:.2f}%" '
                f'height="{height:g}" {BARS[name][1]}/>'
            )

    def _line(self, x1: float, y1: float, x2: float, y2: float, paint: str) -> None:
        self.parts.append(
            f'<line x1="{x1:.2f}%" y1="{y1:g}" x2="{x2:.2f}%" y2="{y2:g}" '
            f'stroke="currentColor" {paint}/>'
        )

    def _text(
        self, x: float, y: float, words: str, anchor: str = "start", size: float = 1, more: str = ""
    ) -> None:
        self.parts.append(
            f'<text x="{x:.2f}%" y="{y:g}" font-size="{size}em" text-anchor="{anchor}" {more}>'
            f"{escape(words)}</text>"
        )


def _for_a_phone(axis: Axis) -> list[tuple[float, Label]]:
    """As many labels as have room, each moved in from the edge if it must be."""

    def half(label: Label) -> float:
        return max(share_of(label.top, AXIS_SIZE), share_of(label.bottom)) / 2

    every = 1
    while True:
        placed = [
            (min(max(axis.x(label.at), half(label)), 100 - half(label)), label)
            for label in axis.labels(every)
        ]
        if all(x + half(one) < y - half(other) for (x, one), (y, other) in pairwise(placed)):
            return placed
        every += 1


def _pack(spans: list[tuple[float, ...]]) -> list[int]:
    """A row for each span: the first that is free, or the one that has been taken longest."""
    ends = [-1.0] * MAX_THIN_ROWS
    rows: list[int] = []
    for left, right in spans:
        row = next((row for row, end in enumerate(ends) if end < left), ends.index(min(ends)))
        ends[row] = right + 1e-9 * len(rows)
        rows.append(row)
    return rows
