"""Chapter 2."""

from datetime import UTC

from dagclock.book.rules import rule

from .stories import backlog, has_intervals, mishaps, one_pause


@rule(mishaps, backlog)
def no_run_starts_before_it_is_due(story):
    """`run_after` is when a run is due

    It can start later, never sooner
    """
    for run in story.runs:
        if run.started_at:
            yield run.started_at >= run.run_after


@rule(mishaps)
def logical_date_starts_the_interval(story):
    """A scheduled run's logical date is the start of that interval, and `ds`
    is its day in UTC
    """
    for run in story.runs.where(run_type="scheduled").in_zone(story.zone):
        yield run.logical_date == run.data_interval_start
        yield run.ds == f"{run.logical_date.astimezone(UTC):%Y-%m-%d}"


@rule(one_pause)
def interval_timetable_fires_at_the_end(story):
    """An interval timetable fires at the end of the time between two ticks"""
    if has_intervals(story):
        for run in story.runs:
            start, end = run.data_interval
            yield story.cron.ticks(start, run.run_after) == [start, end]
            yield run.run_after == end


@rule(one_pause)
def trigger_timetable_fires_on_the_tick(story):
    """A trigger timetable fires on the tick, and by default covers no time"""
    if not has_intervals(story):
        for run in story.runs:
            yield run.data_interval == (run.run_after, run.run_after)


@rule(one_pause, on=2)
def plain_cron_has_intervals(story):
    """A plain cron gets the first in Airflow 2"""
    if story.timetable == "plain":
        yield has_intervals(story)


@rule(one_pause, on=3)
def plain_cron_has_triggers(story):
    """the second in Airflow 3"""
    if story.timetable == "plain":
        yield not has_intervals(story)
