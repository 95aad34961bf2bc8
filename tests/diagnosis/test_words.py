"""A schedule in plain words."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest
from hypothesis import assume, given

from dagclock.diagnosis import explain_schedule
from dagclock.model.instants import MOMENT
from dagclock.views.cron_words import MONTHS, WEEKDAYS
from dagclock.views.dag_words import assumptions, description, fields
from tests.airflow.strategies import crons
from tests.diagnosis.asking import NEW, NOW, OLD, asked, explained, seeded, source


def bare(cron, now=NOW, count=8):
    return explain_schedule(cron, asked(now, [NEW], count=count)).dags[0]


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("30 5 * * *", "At 05:30 every day"),
        (" 0  9 * *\tFri ", "At 09:00 on Friday"),
        ("@DAILY", "At 00:00 every day"),
        ("@quarterly", "At 00:00 on the 1st of January, April, July and October"),
        ("@once", "Once, as soon as its start_date has come"),
        ("*/10 * * * *", "Every 10 minutes"),
        ("*/45 * * * *", "At minutes 0 and 45 of every hour"),
        ("*/90 * * * *", "Every hour at :00"),
        ("* 5 * * *", "Every minute from 05:00 to 05:59"),
        ("0 13 * * 5#2", "At 13:00 on the second Friday of the month"),
        ("0 0 * * L5", "At 00:00 on the last Friday of the month"),
        ("0 0 L * *", "At 00:00 on the last day of the month"),
        ("0 0 15W * *", "At 00:00 on the weekday nearest the 15th of the month"),
        ("0 0 1-7 * 1", "At 00:00 on the 1st to 7th of the month or on Monday (either is enough)"),
        (
            "0 0 13 * 5#2",
            "At 00:00 on the 13th of the month when that falls on the second Friday of the month",
        ),
    ],
)
def test_a_cron_in_words(cron, words):
    assert description(bare(cron)) == words


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ("None", "Never by itself, only when it is triggered"),
        ("timedelta(hours=25)", "Every 1 day and 1 hour"),
        ("relativedelta(months=2)", "Every 2 months"),
        ('[Dataset("a"), Dataset("b")]', "When a and b have all been updated"),
        ('Dataset("a") | Dataset("b")', "When a or b is updated"),
        (
            'trigger.CronTriggerTimetable("0 1 * * *", timezone="UTC", interval=timedelta(2))',
            "At 01:00 every day, each run covering the 2 days before it",
        ),
        (None, "Airflow 2.11: Every day. Airflow 3.4: Never by itself, only when it is triggered"),
        ('Variable.get("when")', "The schedule is unknown"),
    ],
)
def test_other_schedules_in_words(schedule, words):
    assert description(explained(source(schedule))) == words


def test_each_field_is_explained_even_if_another_is_wrong():
    assert [field[1:] for field in fields(bare("*/20 24 L jan-mar *"))] == [
        ("*/20", "minutes 0, 20 and 40", True),
        ("24", "takes 0 to 23", False),
        ("L", "the last day", True),
        ("jan-mar", "January to March", True),
        ("*", "any day", True),
    ]


@seeded(60)
@given(crons)
def test_someone_who_follows_the_words_gets_the_simulated_runs(cron):
    dag = bare(cron, "2026-02-25T21:30:01Z", count=40)
    assume(dag.runs[NEW])
    simulated = [run.run_after for run in dag.runs[NEW]]
    at_times, *on_days = re.split(r"(?= on |, in | every day)", description(dag), maxsplit=1)
    times, fits = times_in(at_times.lower()), days_in("".join(on_days))
    first, last = simulated[0] - MOMENT, simulated[-1]
    days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
    midnights = [datetime(*day.timetuple()[:3], tzinfo=UTC) for day in days if fits(day)]
    told = (midnight + timedelta(seconds=time) for midnight in midnights for time in times)
    assert [at for at in told if first < at <= last] == simulated


# The rest reads the English as a person would, and knows nothing of cron.

SECONDS = {"hour": 3600, "minute": 60, "second": 1}
PLACES = ("first", "second", "third", "fourth", "fifth")


def items(words):
    return re.split(", | and ", words)


def numbers(words, value=lambda word: int(word.rstrip("stndrh"))):
    ends = [[value(end) for end in item.split(" to ")] for item in items(words)]
    return {number for end in ends for number in range(end[0], end[-1] + 1)}


def clock(words):
    return sum(int(n) * unit for n, unit in zip(words.split(":"), SECONDS.values(), strict=False))


def times_in(words):
    if re.match(r"at \d", words):
        return [clock(item) for item in items(words[3:])]
    if past := re.fullmatch("every hour at (.+)", words):
        return range(clock(f"0{past[1]}"), 86400, 3600)
    if " of " not in words:
        gap, first, last = re.fullmatch("every (.+?)(?: from (.+) to (.+))?", words).groups()
        step = sum(
            int(n or 1) * SECONDS[u] for n, u in re.findall(r"(\d*) ?(hour|minute|second)", gap)
        )
        return range(clock(first or "0"), clock(last or "23:59:59") + 1, step)
    values = {"hour": range(24), "minute": range(60), "second": [0]}
    for part in words.removeprefix("at ").split(" of "):
        if part == "every second":
            values["second"] = range(60)
        elif not part.startswith("every"):
            unit, listed = part.split(" ", 1)
            values[unit.rstrip("s")] = sorted(numbers(listed))
    return [3600 * h + 60 * m + s for h, m, s in product(*values.values())]


def days_in(words):
    days, *limits = words.split(", in ")
    if months := re.search(f" of ((?:{'|'.join(MONTHS)}).*)", days):
        days, limits = days[: months.start()], [months[1], *limits]
    days = days.replace(" of the month", "").removesuffix(" every day")
    combine = any if days.endswith(" (either is enough)") else all
    phrases = re.split("(?: or| when that falls)? on ", days.removesuffix(" (either is enough)"))[
        1:
    ]
    return lambda day: (
        all(within(day, limit) for limit in limits)
        and combine(is_on(day, phrase) for phrase in phrases)
    )


def within(day, limit):
    if limit[0].isdigit():
        return day.year in numbers(limit)
    return day.month - 1 in numbers(limit, MONTHS.index)


def is_on(day, phrase):
    length, weekday = monthrange(day.year, day.month)[1], WEEKDAYS[day.weekday()]
    if near := re.match(r"the weekday nearest the (\d+)", phrase):
        working = [n for n in range(1, length + 1) if day.replace(day=n).weekday() < 5]
        return day.day == min(working, key=lambda n: abs(n - int(near[1])))
    if not phrase.startswith("the "):
        return day.weekday() in numbers(phrase, WEEKDAYS.index)
    if any(name in phrase for name in WEEKDAYS):
        places = [PLACES[(day.day - 1) // 7], *["last"] * (day.day + 7 > length)]
        return any(f"the {place} {weekday}" in items(phrase) for place in places)
    return day.day in numbers(phrase[4:].replace("last day", str(length)))


def test_the_standard_provider_is_assumed_only_where_it_may_be_missing():
    text = source().replace("airflow.operators", "airflow.providers.standard.operators")
    on_both, on_3 = (" ".join(assumptions(explained(text, NOW, on))) for on in ([OLD, NEW], [NEW]))
    assert "On Airflow 2.11, apache-airflow-providers-standard has been installed" in on_both
    assert "providers-standard" not in on_3
