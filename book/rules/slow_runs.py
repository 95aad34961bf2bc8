"""Chapter 11."""

from dagclock import Airflow
from dagclock.book.rules import rule, stories

from .inside_a_run import MINUTE, a_failed_past
from .stories import HOUR, MONDAY, Cron, dag_file, schedule_of, wait

HOURLY = Cron("@hourly", tuple(range(24)))


@stories(
    count=6,
    timetable=["trigger", "interval"],
    catchup=[False, True],
    limit=[1, 2],
    minutes=[7, 131],
    ends=["success", "failed"],
    gives_up=[None, 2],
)
def slow_job(version, timetable, catchup, limit, minutes, ends, gives_up):
    """An hourly DAG's runs may be slow or fail. Then comes an outage."""
    airflow = Airflow(version, now=MONDAY - MINUTE)
    source = dag_file(
        schedule_of(HOURLY, timetable),
        start=MONDAY - HOUR if timetable == "interval" else MONDAY,
        catchup=catchup,
        max_active_runs=limit,
        max_consecutive_failed_dag_runs=gives_up,
    )
    airflow.deploy(source)
    airflow.runs_take("job", minutes * MINUTE, state=ends)
    airflow.unpause("job")
    wait(airflow, 4 * HOUR + 50 * MINUTE)
    until_outage = airflow.runs
    ticks = HOURLY.ticks(MONDAY, airflow.now)
    if minutes < 60:  # Otherwise a run would end in the outage.
        airflow.scheduler_down()
        wait(airflow, 150 * MINUTE)
        airflow.scheduler_up()
    return {"until_outage": until_outage, "ticks": ticks}


def active_at(runs, instant):
    return sum(
        run.started_at < instant and (run.ended_at or instant) >= instant
        for run in runs
    )


@rule(slow_job)
def runs_overlap_up_to_the_limit(story):
    """Runs overlap, up to `max_active_runs`

    They overlap

    They overlap unless you set `max_active_runs=1`

    does not wait for the run before

    a DAG's runs may be under way together

    `max_active_runs`

    `max_active_runs=1`

    then blocks every later one

    is joined by the next

    old runs are still active

    Give the DAG `max_active_runs=1`, and its runs take turns

    Runs that share nothing

    with a limit of one, a stuck run holds up the whole DAG

    `max_active_runs` limits how many of a DAG's runs may be under way

    Each tick starts a run, whatever the earlier ones are doing

    does not wait for a run to end before it starts the next, unless you tell
    it to
    """
    if story.minutes > 60 and not story.gives_up:
        runs = story.until_outage
        for tick in story.ticks:
            has_room = active_at(runs, tick) < story.limit
            yield (tick in runs.each("started_at")) == has_room


@rule(slow_job)
def catchup_skips_or_falls_behind(story):
    """At that limit, or in an outage, `catchup=False` skips ticks and
    `catchup=True` falls behind

    every missed run, or only the latest

    `catchup` decides what
    """
    for place, run in enumerate(story.runs):
        if story.catchup:
            yield run.run_after == MONDAY + place * HOUR
        else:
            yield run.run_after == run.created_at.replace(minute=0)


@rule(slow_job)
def failure_does_not_hold_back_the_next(story):
    """A failed run does not hold back the next

    goes on making them

    off by default

    without `depends_on_past`
    """
    if story.ends == "failed" and story.minutes < 60 and not story.gives_up:
        yield story.until_outage.each("started_at") == story.ticks


@rule(slow_job)
def repeated_failures_pause_the_dag(story):
    """`max_consecutive_failed_dag_runs` pauses a DAG when its latest runs
    have all failed

    have this setting

    looks at the *latest* runs, and one that is still going breaks the row

    has paused itself

    after repeated failures

    together with a limit of one
    """
    if story.gives_up and story.ends == "failed":
        runs, reached = story.runs, False
        for now in [run.ended_at for run in runs if run.state == "failed"]:
            made = [run for run in runs if run.created_at < now]
            over = [
                run.state == "failed" and run.ended_at <= now for run in made
            ]
            reached |= sum(over[-story.gives_up :]) == story.gives_up
        yield story.airflow.is_paused("job") == reached


@rule(a_failed_past)
def failed_past_stops_the_schedule(story):
    """With `depends_on_past`, the runs after a failure wait, and the schedule
    stops once they fill `max_active_runs`

    makes runs until `max_active_runs` are active

    Once they fill `max_active_runs`, the schedule has stopped

    does not stop Airflow from making the next run

    depends on its past
    """
    waiting = story.halted.where(state="running")
    yield len(waiting) == len(story.halted) - 1
    yield len(waiting) == min(story.hours, story.limit)


@rule(slow_job)
def schedule_sets_only_when_due(story):
    """A schedule says when a run is due, not when it ends

    when it is **due**, when it **starts** and when it **ends**. A schedule
    sets only the first
    """
    for run in story.until_outage:
        yield run.run_after in story.ticks
        if run.ended_at:
            yield run.ended_at == run.started_at + story.minutes * MINUTE


@rule(slow_job, about="catchup off")
def no_catchup_skips_ticks(story):
    """takes the latest tick each time, and **skips the others**

    Ticks are skipped

    the latest one that fell due

    only the last of them gets a run

    will skip some ticks

    the latest run only, since catchup is off

    Catchup is off, and skipped them

    only the latest of the missing runs is made

    leaves holes

    the one in between is never made

    leaves no run behind, queued or failed

    Jobs that read the present

    an outage or a slow run
    """
    if not story.catchup:
        for run in story.runs:
            yield run.run_after == run.created_at.replace(minute=0)


@rule(slow_job, about="catchup on")
def catchup_falls_behind(story):
    """skips nothing, and **falls behind**

    The DAG falls behind

    what `catchup=True` would give

    `catchup=True` that brings back the days

    Jobs that must cover every interval
    """
    if story.catchup:
        for place, run in enumerate(story.runs):
            yield run.run_after == MONDAY + place * HOUR


@rule(slow_job)
def a_run_is_left_to_end(story):
    """does not replace the oldest

    some run is still at work
    """
    if story.minutes > 60:
        first = story.runs[0]
        yield first.ended_at == first.started_at + story.minutes * MINUTE
        yield first.state == story.ends


@rule(slow_job)
def an_outage_ends_with_a_late_run(story):
    """still makes a run that is late

    does not run either

    only have been late

    makes runs and starts them

    with its dates unchanged
    """
    for step in story.did("scheduler_up"):
        yield step.before == story.until_outage
        if not step.paused:
            yield step.made[0].run_after in HOURLY.ticks(MONDAY, step.now)
            yield step.made[0].run_after < step.made[0].started_at == step.now


@rule(slow_job)
def a_dag_that_gave_up_stays_paused(story):
    """stays paused"""
    if "job" in story.did("wait")[0].paused:
        yield story.airflow.is_paused("job")
        yield len(story.runs) == len(story.until_outage)
