"""The failures that a caller may want to handle."""


class DagclockError(Exception):
    """The input was refused. The message names the cause and is fit to show to a user."""


class InvalidSchedule(DagclockError):
    """A schedule, zone or DAG argument that Airflow rejects when it imports the file."""


class InvalidCron(InvalidSchedule):
    """A cron expression that croniter rejects. `fault` says why."""

    def __init__(self, expression: str, fault: str) -> None:
        super().__init__(f"{expression!r} is not a valid cron: {fault}")
        self.expression, self.fault = expression, fault


class Unknowable(DagclockError):
    """The answer depends on something that only running the DAG file would tell."""


class Refused(DagclockError):
    """A request that Airflow's API would turn down."""


class LimitExceeded(DagclockError):
    """The input is past one of the stated limits, or would never end."""


class TimetableError(DagclockError):
    """A timetable has no answer. Airflow logs this and schedules nothing."""
