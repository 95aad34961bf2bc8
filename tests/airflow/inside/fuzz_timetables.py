"""Asks our timetables and Airflow's the same random questions. Arguments: steps, first seed."""

import logging
import sys
from collections import Counter
from datetime import timedelta
from functools import partial
from itertools import count

import pendulum
import time_machine
from airflow.timetables import base, events, interval, simple, trigger
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from dagclock import timetables as ours
from dagclock.errors import InvalidSchedule, TimetableError
from dagclock.model.instants import to_utc, zone
from dagclock.model.release import release_named
from tests.airflow import strategies

from .installed import MAJOR, VERSION

RELEASE = release_named(VERSION)
STEPS_IN_A_WALK = 30
steps = Counter()


def _cron_interval(draw, tz, near):
    cron = draw(strategies.crons, label="cron")
    return (
        lambda: ours.IntervalTimetable(ours.Cron(cron, zone(tz), RELEASE), RELEASE),
        partial(interval.CronDataIntervalTimetable, cron, tz),
    )


def _delta_interval(draw, tz, near):
    span = draw(strategies.spans, label="span")
    return (
        lambda: ours.IntervalTimetable(ours.Delta(span, RELEASE), RELEASE),
        partial(interval.DeltaDataIntervalTimetable, span),
    )


def _trigger_options(draw, **others):
    if MAJOR == 2:
        others = {}
    return draw(st.fixed_dictionaries({}, optional={"interval": strategies.spans, **others}))


def _cron_trigger(draw, tz, near):
    cron = draw(strategies.crons, label="cron")
    options = _trigger_options(draw, run_immediately=st.booleans() | strategies.timedeltas)
    return (
        lambda: ours.TriggerTimetable(ours.Cron(cron, zone(tz), RELEASE), RELEASE, **options),
        partial(trigger.CronTriggerTimetable, cron, timezone=tz, **options),
    )


def _delta_trigger(draw, tz, near):
    span, options = draw(strategies.spans, label="span"), _trigger_options(draw)
    return (
        lambda: ours.TriggerTimetable(ours.Delta(span, RELEASE), RELEASE, **options),
        partial(trigger.DeltaTriggerTimetable, span, **options),
    )


def _multiple_cron(draw, tz, near):
    crons = draw(st.lists(strategies.crons, min_size=1, max_size=3), label="crons")
    options = _trigger_options(draw, run_immediately=st.booleans() | strategies.timedeltas)
    return (
        lambda: ours.MultipleCronTriggerTimetable(
            *(
                ours.TriggerTimetable(ours.Cron(c, zone(tz), RELEASE), RELEASE, **options)
                for c in crons
            )
        ),
        partial(trigger.MultipleCronTriggerTimetable, *crons, timezone=tz, **options),
    )


def _events(draw, tz, near):
    dates, restrict = (
        draw(st.lists(near, min_size=1), label="dates"),
        draw(st.booleans(), label="restrict"),
    )
    return (
        partial(ours.EventsTimetable, dates, restrict_to_events=restrict),
        partial(events.EventsTimetable, [*map(_pendulum, dates)], restrict_to_events=restrict),
    )


def _without_ticks(draw, tz, near):
    return draw(
        st.sampled_from(
            [
                (ours.NullTimetable, simple.NullTimetable),
                (partial(ours.OnceTimetable, RELEASE), simple.OnceTimetable),
                (partial(ours.ContinuousTimetable, RELEASE), simple.ContinuousTimetable),
            ]
        )
    )


KINDS = [_cron_interval, _cron_trigger] * 3 + [_delta_interval, _events, _without_ticks]
if hasattr(trigger, "DeltaTriggerTimetable"):
    KINDS.append(_delta_trigger)
if hasattr(trigger, "MultipleCronTriggerTimetable"):
    KINDS.append(_multiple_cron)


def _pendulum(at):
    return at and pendulum.instance(at).in_timezone(pendulum.UTC)


def _plain(value):
    """An instant, or nested tuples of them, as the library writes it."""
    return tuple(map(_plain, value[:2])) if isinstance(value, tuple) else value and to_utc(value)


def agree(question, our_answer, real_answer):
    """Returns the answer that both give: None if both raise."""
    steps[question[0]] += 1
    try:
        real = _plain(real_answer())
    except Exception:
        real = "an error"
    try:
        mine = our_answer()
    except TimetableError:
        mine = "an error"
    assert mine == real, f"{question}\n  dagclock: {mine}\n  Airflow:  {real}"
    return None if real == "an error" else mine


def build(make_ours, make_real):
    """Both timetables, or None if both reject the schedule."""
    try:
        (real := make_real()).validate()
    except Exception:
        real = None
    try:
        mine = make_ours()
    except InvalidSchedule:
        mine = None
    assert (mine is None) == (real is None), f"dagclock built {mine}, and Airflow {real}"
    return mine and (mine, real)


def walk(mine, real, last, restriction, now, delays, clock):
    """Follow the runs as a scheduler would, late by each of `delays` in turn."""
    earliest, latest, catchup = restriction
    real_restriction = base.TimeRestriction(_pendulum(earliest), _pendulum(latest), catchup)
    for step in range(STEPS_IN_A_WALK):
        clock.move_to(now)
        info = agree(
            ("next run", last, restriction, now),
            partial(mine.next_run, last, restriction, now),
            partial(
                real.next_dagrun_info,
                last_automated_data_interval=last and base.DataInterval(*map(_pendulum, last)),
                restriction=real_restriction,
            ),
        )
        if not info:
            return
        last, now = info.data_interval, max(now, info.run_after + delays[step % len(delays)])


def count_ticks(ticks, real, start):
    """`Ticks.count` must give the number of steps that Airflow takes."""
    try:
        listed = [real._align_to_next(_pendulum(start))]
        while len(listed) < STEPS_IN_A_WALK:
            listed.append(real._get_next(listed[-1]))
    except Exception:
        return
    listed = list(map(to_utc, listed))
    if listed == sorted(set(listed)):
        for number, tick in enumerate(listed, 1):
            assert ticks.count(listed[0], tick) == number, (listed[0], tick)
            assert ticks.count(listed[0], tick - timedelta.resolution) == number - 1, (start, tick)


def compare(data):
    draw = data.draw
    tz = draw(st.sampled_from(strategies.ZONES), label="zone")
    landmark = draw(strategies.landmarks(tz), label="landmark")
    near = strategies.distances.map(landmark.__add__)
    kind = draw(st.sampled_from(KINDS))
    with time_machine.travel(landmark, tick=False) as clock:
        if not (both := build(*kind(draw, tz, near))):
            return
        mine, real = both
        for at in draw(st.lists(near, max_size=4), label="manual runs"):
            infer = partial(real.infer_manual_data_interval, run_after=_pendulum(at))
            agree(("manual interval", at), partial(mine.manual_interval, at), infer)
        if hasattr(real, "_get_next"):
            count_ticks(mine.ticks[0], real, draw(near, label="first tick"))
        earliest = draw(near | near | st.none(), label="start_date")
        latest = draw(st.none() | near.map(lambda at: at + timedelta(days=3)), label="end_date")
        # After a change of schedule, the latest run can cover anything.
        last = draw(
            st.none() | st.lists(near, min_size=2, max_size=2).map(sorted), label="latest run"
        )
        now = draw(near, label="now")
        delays = draw(
            st.lists(st.just(timedelta()) | strategies.distances, min_size=1), label="delays"
        )
        for catchup in (True, False):
            restriction = ours.TimeRestriction(earliest, latest, catchup)
            walk(mine, real, last and ours.DataInterval(*last), restriction, now, delays, clock)


def main(wanted, first_seed):
    logging.disable()
    batch = settings(
        max_examples=200, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    for number in count(first_seed):
        if steps.total() >= wanted:
            break
        seed(number)(batch(given(st.data())(compare)))()
    print(steps.total())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
