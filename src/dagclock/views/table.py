"""Runs as a table, in HTML and in plain text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any, SupportsIndex, overload

from dagclock.errors import DagclockError
from dagclock.model.instants import MONTHS, WEEKDAYS, zone_name
from dagclock.model.plurals import counted
from dagclock.scheduler import Run
from dagclock.views.selection import check_attribute, check_dag_id, has_value

HEADINGS = {
    "dag_id": "DAG",
    "run_id": "Run id",
    "run_type": "Type",
    "run_after": "Due",
    "created_at": "Created",
    "started_at": "Started",
    "ended_at": "Ended",
    "logical_date": "Logical date",
    "data_interval": "Data interval",
    "ds": "ds",
    "partition_key": "Partition",
    "state": "State",
    "has_tasks": "Has tasks",
    "updates": "Updates",
}
# A longer table shows its first and last rows only.
MAX_ROWS, FIRST_ROWS, LAST_ROWS = 14, 6, 3


@dataclass(frozen=True)
class Table:
    """Text in rows and columns. A row of one cell spans the table."""

    headings: list[str]
    rows: list[list[str]]
    caption: str
    release: str = ""  # Named in print only: the site's tables stand for a whole line.

    def __repr__(self) -> str:
        return _signed("\n".join(self.lines()), self.release)

    def lines(self) -> Iterator[str]:
        full = [self.headings, *(row for row in self.rows if len(row) == len(self.headings))]
        widths = [max(map(len, column)) for column in zip(*full, strict=True)]
        for row in (self.headings, *self.rows):
            yield "  ".join(map(str.ljust, row, widths)).rstrip()
        yield self.caption

    def _repr_html_(self) -> str:
        def cells(row: list[str]) -> str:
            span = f' colspan="{len(self.headings)}"' if len(row) < len(self.headings) else ""
            return "".join(f"<td{span}>{_unbroken(cell)}</td>" for cell in row)

        head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in self.headings)
        body = "".join(f"<tr>{cells(row)}</tr>" for row in self.rows)
        return (
            '<div class="dagclock-runs" tabindex="0"><table>'
            f"<caption>{escape(self.caption)}</caption>"
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        )


class Runs(list[Run]):
    """A list of runs that shows itself as a table.

    `dags` are the ids of the deployed DAGs, with or without runs. By default, those of the runs.
    `release` names the Airflow that they are for, which a printed table then says.
    """

    def __init__(
        self, runs: Iterable[Run] = (), dags: Iterable[str] = (), release: str = ""
    ) -> None:
        super().__init__(runs)
        self._dags = tuple(dags or dict.fromkeys(run.dag_id for run in self))
        self._release = release

    @overload
    def __getitem__(self, index: SupportsIndex) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> "Runs": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Run | Runs":
        if isinstance(index, slice):
            return Runs(super().__getitem__(index), self._dags, self._release)
        return super().__getitem__(index)

    def of(self, dag_id: str) -> "Runs":
        """The runs of one DAG. Raises if no such DAG was deployed."""
        return self.where(dag_id=dag_id)

    def where(self, **values: object) -> "Runs":
        """The runs whose attributes have these values, such as `run_type="manual"`.

        An instant may be text, and is in UTC unless it has an offset. Raises `DagclockError` on
        a value that no run could have, such as a misspelt state.
        """
        if "dag_id" in values:
            check_dag_id(values["dag_id"], self._dags)
        tests = [has_value(name, value) for name, value in values.items()]
        return Runs(
            (run for run in self if all(test(run) for test in tests)), self._dags, self._release
        )

    def in_zone(self, name: str) -> "Runs":
        """The same runs, read on the clocks of the named zone."""
        return Runs((run.in_zone(name) for run in self), self._dags, self._release)

    def each(self, attribute: str) -> list[Any]:
        """One attribute of every run."""
        check_attribute(attribute)
        return [getattr(run, attribute) for run in self]

    def table(self, *columns: str, whole: bool = False) -> Table:
        """These columns, or else those that tell these runs apart. `whole` leaves out no row."""
        if unknown := set(columns) - set(HEADINGS):
            raise DagclockError(f"no column {min(unknown)!r}; there are: {', '.join(HEADINGS)}")
        columns = columns or self._telling_columns()
        is_cut = len(self) > MAX_ROWS and not whole
        shown = self[:FIRST_ROWS] + self[-LAST_ROWS:] if is_cut else self
        values = [[getattr(run, column) for column in columns] for run in shown]
        rows, times = _write(values)
        if is_cut:
            rows.insert(FIRST_ROWS, [f"… {len(self) - len(shown):,} more …"])
        count = f"{counted(len(self), 'run')}."
        return Table(
            [HEADINGS[column] for column in columns], rows, f"{count}{times}", self._release
        )

    def _telling_columns(self) -> tuple[str, ...]:
        wanted = {
            "dag_id": any(run.dag_id != self[0].dag_id for run in self),
            "run_type": any(run.run_type != "scheduled" for run in self),
            "created_at": any(run.created_at != run.started_at for run in self),
            "started_at": True,
            "ended_at": any(run.ended_at and run.ended_at != run.started_at for run in self),
            "data_interval": any(run.data_interval_start != run.data_interval_end for run in self),
            "ds": not all(run.partition_key and not run.ds for run in self),
            "partition_key": any(run.partition_key for run in self),
            "state": any(run.state != "success" for run in self),
            "has_tasks": not all(run.has_tasks for run in self),
        }
        return tuple(column for column, tells in wanted.items() if tells)

    def __repr__(self) -> str:
        return repr(self.table()) if self else _signed("No runs.", self._release)

    def _repr_html_(self) -> str:
        return self.table()._repr_html_() if self else '<p class="dagclock-reason">No runs.</p>'


def _signed(text: str, release: str) -> str:
    return f"{text} Simulated for {release}." if release else text


def side_by_side(columns: dict[str, Sequence[Run]], attribute: str = "started_at") -> Table:
    """One attribute of several lists of runs, each list under its own heading."""
    longest = max(map(len, columns.values()), default=0)
    values = [
        [getattr(runs[index], attribute) if index < len(runs) else "" for runs in columns.values()]
        for index in range(min(longest, MAX_ROWS))
    ]
    rows, times = _write(values)
    if longest > MAX_ROWS:
        rows.append(["…"])
    return Table(list(columns), rows, f"{HEADINGS.get(attribute, attribute)}, run by run.{times}")


def _write(values: list[list[Any]]) -> tuple[list[list[str]], str]:
    """Each value as text, and a sentence with the zone and year that the times leave out."""
    times = [time for row in values for value in row for time in _times_in(value)]
    zones = sorted({zone_name(time.tzinfo) for time in times if time.tzinfo})
    years = sorted({time.year for time in times})
    spans_years = bool(times) and (max(times) - min(times)).days > 300

    def write(value: Any) -> str:
        match value:
            case datetime():
                day = f"{WEEKDAYS[value.weekday()]} {MONTHS[value.month - 1]} {value.day}"
                clock = f"{value:%H:%M:%S}" if value.second else f"{value:%H:%M}"
                zone = "" if zones == ["UTC"] else f" {value.tzname()}"
                return f"{day}{f' {value.year}' * spans_years}, {clock}{zone}"
            case (datetime() as start, datetime() as end):
                return write(start) if start == end else f"{write(start)} → {write(end)}"
            case tuple():
                return ", ".join(value) or "none"
            case bool():
                return "yes" if value else "no"
        return "none" if value is None else str(value)

    year = "" if spans_years else f", in {' and '.join(map(str, years))}"
    return [list(map(write, row)) for row in values], (
        f" Times are {' and '.join(zones)}{year}." if times else ""
    )


def _times_in(value: object) -> Iterable[datetime]:
    parts = value if isinstance(value, tuple) else (value,)
    return (part for part in parts if isinstance(part, datetime))


def _unbroken(cell: str) -> str:
    """On a narrow screen a cell may break after a comma or an arrow, but not inside a date."""
    parts = cell.replace(", ", ",\n").replace(" → ", " →\n").split("\n")
    return " ".join(f"<span>{escape(part)}</span>" for part in parts)
