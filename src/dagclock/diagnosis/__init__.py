"""What Airflow will do with a schedule or a DAG file, and what its author should know.

>>> from dagclock.model.instants import instant
>>> (dag,) = explain_schedule("0 9 13 * FRI", Question(instant("2025-01-01T00:00Z"))).dags
>>> dag.description
'At 09:00 on the 13th of the month or on Friday (either is enough)'
>>> dag.runs[3][0].ds, dag.findings[0].code
('2025-01-03', 'day-or-weekday')
"""

from datetime import UTC, datetime, tzinfo

from dagclock.diagnosis.findings import Finding
from dagclock.diagnosis.inquiry import Inquiry
from dagclock.diagnosis.question import Question
from dagclock.diagnosis.report import Explanation, Report

__all__ = [
    "Explanation",
    "Finding",
    "Inquiry",
    "Question",
    "Report",
    "explain_schedule",
    "explain_source",
]


def explain_schedule(
    schedule: str,
    question: Question,
    zone: tzinfo = UTC,
    *,
    start_date: datetime | None = None,
    catchup: bool = False,
) -> Report:
    """A cron or preset, read in `zone`. One that is not valid is a finding, and does not raise."""
    inquiry = Inquiry(question)
    inquiry.add_schedule(schedule, zone, start_date=start_date, catchup=catchup)
    return inquiry.report


def explain_source(source: str, question: Question) -> Report:
    """The text of a DAG file. Raises `DagclockError` if it is not Python, or is past a limit."""
    inquiry = Inquiry(question)
    inquiry.add_source(source)
    return inquiry.report
