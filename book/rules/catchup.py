"""Chapter 3."""

from dagclock.book.rules import rule

from .stories import backlog, has_intervals, mishaps, one_pause


def dates_due(story, now):
    """The logical dates, from `start_date` on, whose runs are due by now."""
    ticks = story.cron.ticks(story.start, now)
    return ticks[:-1] if has_intervals(story) else ticks


@rule(one_pause, mishaps)
def paused_dag_gets_no_runs(story):
    """A new DAG is paused, and a paused DAG gets no scheduled runs

    cannot start while the DAG is paused

    a new DAG is **paused**

    a new DAG starts paused

    starts paused

    no new run was made

    There is no run

    It is paused

    It was paused

    A new DAG is not triggering

    a paused DAG gets no scheduled runs
    """
    yield "job" in story.steps[0].paused
    for step in story.steps:
        if "job" in step.paused:
            yield not step.made.where(run_type="scheduled")


@rule(one_pause, backlog, about="catchup on")
def catchup_makes_every_run(story):
    """`catchup=True` makes every missed run, a limited number at a time

    every run that it missed, oldest first

    counts from `start_date`, not from the day that you deployed

    applies to every pause

    with catchup on

    Turning catchup on

    you get more runs

    only when the DAG has fewer active ones than `max_active_runs`

    catchup too

    with catchup on it starts every missed one

    oldest first, so this morning's run is the last of them

    if catchup had been on when you first unpaused

    are due, and that catchup has still to make
    """
    dag = story.airflow.dag("job")
    if dag.catchup and not story.end:
        due = dates_due(story, story.airflow.now)
        yield story.runs.each("logical_date") == due
        for step in story.steps:
            active = [run for run in step.runs if not run.ended_at]
            yield len(active) <= dag.max_active_runs


@rule(one_pause, about="catchup off")
def no_catchup_makes_the_latest_run(story):
    """`catchup=False` makes the latest missed run, at once

    at once, for the latest tick that it missed

    skips the older ticks

    the latest one

    make the latest run that is already due

    Making only the latest missed run is what catchup *off* does

    would still make its latest missed run

    makes up only its latest missed run

    If off, not before the latest run that is due

    leaves a gap after a pause

    the latest run that is *due*

    skipped

    or it may skip the intervals that have already closed

    on the spot

    a pause

    With catchup off, only the latest comes
    """
    if not story.airflow.dag("job").catchup and not story.end:
        for step in story.did("unpause"):
            latest = set(dates_due(story, step.now)[-1:])
            if missed := latest - set(step.before.each("logical_date")):
                yield set(step.made.each("logical_date")) == missed
                yield step.made.each("started_at") == [step.now]


@rule(one_pause, on=2, about="catchup on")
def catchup_is_on_by_default(story):
    """It is the default in Airflow 2"""
    if story.catchup is None:
        yield story.airflow.dag("job").catchup


@rule(one_pause, on=3, about="catchup off")
def catchup_is_off_by_default(story):
    """It is the default in Airflow 3

    Catchup is off by default in Airflow 3

    has catchup off
    """
    if story.catchup is None:
        yield not story.airflow.dag("job").catchup


@rule(mishaps)
def catchup_never_fills_a_hole(story):
    """Catchup never fills a hole

    Catchup never fills a hole behind it

    Airflow only goes forward from the latest scheduled or backfill run

    Airflow never looks for missing runs

    A hole stays until you ask for its runs

    goes on from the latest one

    the scheduled run with the latest logical date

    count as scheduled ones

    After it

    They are a hole behind the latest run

    does not go back behind its latest run

    behind the latest scheduled or backfill run

    Catchup never fills it

    does not go back

    only ahead of the runs that exist

    keeps no list of ticks to cross off

    what follows *that*

    goes on from its latest run

    none will

    lie behind the latest run

    turned catchup on

    is how Airflow keeps its place
    """
    for step in story.steps:
        for run in step.made.where(run_type="scheduled"):
            for date in step.before.each("logical_date"):
                yield run.logical_date > date


@rule(one_pause)
def end_date_bounds_the_logical_date(story):
    """`end_date` bounds the logical date, so the last run can start after it

    Not after it

    after which a schedule gives no more logical dates

    `end_date` has passed

    has ended

    `end_date` is the latest *logical date* allowed
    """
    if story.end:
        dates = story.runs.each("logical_date")
        yield all(date <= story.end for date in dates)
        if story.airflow.dag("job").catchup:
            due = dates_due(story, story.airflow.now)
            yield dates == [date for date in due if date <= story.end]


@rule(one_pause)
def unpausing_starts_what_is_due(story):
    """usually starts a run at once, whatever `catchup` says

    usually starts a run at once

    there is nothing to make up

    as unpausing usually does

    even with catchup off

    unless it exists or lies before `start_date`

    It was unpaused

    does not wait for the next tick when a run is already due

    Unpausing a cron DAG makes up its latest missed run

    nothing starts if the pause missed no tick, or if no run has fallen due
    yet

    only puts off the extra run, which starts when you unpause
    """
    if not story.end:
        for step in story.did("unpause"):
            done = step.before.each("logical_date")
            latest = dates_due(story, step.now)[-1:]
            is_owed = bool(latest) and latest[0] not in done
            yield (step.now in step.made.each("started_at")) == is_owed


@rule(one_pause)
def an_ended_dag_stays_on(story):
    """is not paused afterwards

    only has no next run

    is on, and has no next run
    """
    if story.end and story.end < story.airflow.now:
        yield not story.airflow.is_paused("job")
        yield all(run.logical_date <= story.end for run in story.runs)


@rule(one_pause, on=3)
def airflow_3_makes_up_a_passed_tick(story):
    """would start one now, for the tick that has passed"""
    step = story.did("unpause")[0]
    if story.timetable == "plain" and not story.end:
        passed = story.cron.ticks(story.start, step.now)
        yield step.made.each("logical_date")[-1:] == passed[-1:]


@rule(one_pause, about="interval timetable")
def open_interval_is_kept(story):
    """does not throw away the interval that is open when you unpause"""
    now = story.did("unpause")[-1].now
    if has_intervals(story) and not story.end:
        for tick in story.cron.ticks(story.start, now)[-1:]:
            yield tick in story.runs.each("data_interval_start")


@rule(one_pause, about="catchup on")
def a_pause_drops_nothing(story):
    """will still get through them all, even after a pause"""
    if story.airflow.dag("job").catchup and not story.end:
        step = story.did("unpause")[-1]
        yield step.runs.each("logical_date") == dates_due(story, step.now)


@rule(one_pause)
def catchup_decides_on_missed_ticks(story):
    """What Airflow does about them

    today's stock under every old date
    """
    step = story.did("unpause")[0]
    missed = dates_due(story, step.now)
    if len(missed) > 1 and not story.end:
        wanted = missed if story.airflow.dag("job").catchup else missed[-1:]
        yield step.made.each("logical_date") == wanted
        yield set(step.made.each("started_at")) == {step.now}
