"""What Airflow will do with a schedule or a DAG file, as data. `views` puts it into words.

>>> from dagclock.model.instants import instant
>>> from dagclock.model.release import RELEASES
>>> question = Question(instant("2025-01-01T00:00Z"), (RELEASES["3.1"],))
>>> (dag,) = explain_schedule("0 9 13 * FRI", question).dags
>>> dag.runs["3.1"][0].ds, findings_about(dag)[0].code
('2025-01-03', 'day-or-weekday')
"""

from datetime import UTC, tzinfo

from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.deployment import Deployment
from dagclock.diagnosis.findings import Finding, findings_about, findings_about_files
from dagclock.diagnosis.question import Question

__all__ = [
    "DeployedDag",
    "Deployment",
    "Finding",
    "Question",
    "explain_schedule",
    "explain_source",
    "findings_about",
    "findings_about_files",
]


def explain_schedule(schedule: str, question: Question, zone: tzinfo = UTC) -> Deployment:
    """A cron or preset, read in `zone`. One that is not valid is a finding, and does not raise."""
    deployment = Deployment(question)
    deployment.add_schedule(schedule, zone)
    return deployment


def explain_source(source: str, question: Question) -> Deployment:
    """The text of a DAG file. Raises `DagclockError` if it is not Python, or is past a limit."""
    deployment = Deployment(question)
    deployment.add_source(source)
    return deployment
