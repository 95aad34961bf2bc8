"""The book's chapters, for messages that send a reader to one."""

from typing import NamedTuple


class Chapter(NamedTuple):
    page: str
    title: str


CHAPTERS = {
    1: Chapter("01-first-run", "The first run"),
    2: Chapter("02-run-dates", "A run's dates"),
    3: Chapter("03-pause-and-catchup", "Pause and catchup"),
    4: Chapter("04-trigger-clear-backfill", "Trigger, clear, backfill"),
    5: Chapter("05-cron", "Cron"),
    6: Chapter("06-timedelta", "Timedelta"),
    7: Chapter("07-time-zones", "Time zones and daylight saving"),
    8: Chapter("08-assets", "Datasets and assets"),
    9: Chapter("09-timetables", "Timetables"),
    10: Chapter("10-which-one", "Which one?"),
    11: Chapter("11-slow-runs-and-outages", "Slow runs and outages"),
    12: Chapter("12-changing-a-schedule", "Changing a live schedule"),
    13: Chapter("13-airflow-2-to-3", "From Airflow 2 to 3"),
    14: Chapter("14-why-no-run", "Why didn't my DAG run?"),
    15: Chapter("15-inside-a-run", "Inside a run"),
    16: Chapter("16-waiting", "Waiting"),
    17: Chapter("17-partitions", "Partitions and events"),
    18: Chapter("18-test-your-schedule", "Test your schedule"),
}
