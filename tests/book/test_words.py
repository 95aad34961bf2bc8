from datetime import UTC, date, datetime, time, timedelta

import pytest
from dateutil.relativedelta import relativedelta

from dagclock.book.words import Unreadable, figures, is_code, matches
from dagclock.model.instants import zone

THURSDAY = datetime(2025, 1, 2, tzinfo=UTC)
NEW_YORK = datetime(2025, 1, 3, 21, 30, tzinfo=zone("America/New_York"))  # A Friday.
DAYS = [THURSDAY + timedelta(days=n) for n in range(3)]

# A value, words that are true of it, and words that are false.
CASES = [
    (
        THURSDAY,
        "Jan 2|January 2, 2025|2 January|2025-01-02|Thursday|Thu Jan 2|Thursday, Jan 2 at 00:00|"
        "midnight on Jan 2|00:00 UTC|January|January 2025|2025|the 2nd|the second of January|"
        "12 am|2025-01-02T00:00:00+00:00|2025-01-02T00:00Z|Thursdays|Jan 2nd|Jan 2 00:00",
        "Jan 1|Feb 2|Jan 20|Jan 2, 2026|Friday, Jan 2|2025-02-01|noon on Jan 2|00:01|12 pm|"
        "00:00 EST|00:00 New York time|2025-01-02T00:00:00+01:00|midnight on Jan 1|24:00",
    ),
    (
        NEW_YORK,
        "Jan 3|21:30|9:30 pm|9:30 p.m. EST|Friday at 21:30 in New York|21:30 America/New_York|"
        "21:30 -05:00|2025-01-03T21:30:00-05:00|21:30 (New York time)",
        "Jan 4|02:30|21:30 UTC|21:30 EDT|9 pm|9:30 am|21:30:01|21:30 Berlin time|21:30 +05:00",
    ),
    (date(2025, 1, 2), "Jan 2|Thursday", "Jan 3"),
    (time(9), "09:00|9:00|9 am", "21:00"),
    ("2025-01-01", "2025-01-01|Jan 1|Wednesday", "2025-01-02|Jan 2"),
    ("queued", "queued|`queued`|Queued", "running|queue|QUEUED|not queued"),
    ("0 9 * * 5", "0 9 * * 5", "0 9 * * 6"),
    (zone("Europe/Berlin"), "Europe/Berlin", "Europe/Paris"),
    (0, "no|no runs|zero|0|none|never", "one|a run"),
    (1, "one|1|once|a single run|the first", "no|twice"),
    (21, "twenty-one runs|21st|twenty-first|Twenty-one", "twenty|twelve|2"),
    (1096, "1,096|1096 runs|one thousand and ninety-six", "1,097|1.096|a thousand"),
    (1.46, "1.5|1.46", "1|1.4"),
    (timedelta(hours=23), "23 hours|23-hour|twenty-three hours|about a day", "a day|22 hours"),
    (timedelta(hours=30), "1 day 6 hours|one day and six hours|30 hours", "1 day|a day 5 hours"),
    (timedelta(minutes=90), "90 minutes|1.5 hours|one and a half hours", "an hour|about 3 hours"),
    (timedelta(minutes=30), "half an hour", "an hour"),
    (relativedelta(months=1), "a month|1 month", "30 days|two months|a month 1 day"),
    (None, "none|None|no logical date|undefined", "Jan 2|queued|0|no runs on Friday|no three runs"),
    ([], "none|no runs", "Jan 2"),
    (
        DAYS,
        "Jan 2, Jan 3 and Jan 4|Jan 2, 3 and 4|Thursday, Jan 2, Friday, Jan 3, and Saturday",
        "Jan 2 and Jan 3|Jan 2|Jan 2, Jan 4 and Jan 3|Jan 2 to Jan 4|Jan 2, 3 and 5|"
        "Jan 2, Jan 3, Jan 4 and Jan 5|Jan 2, Jan 3 and perhaps Jan 4",
    ),
    (tuple(DAYS[:2]), "Jan 2 to Jan 3|from Jan 2 to 3|Jan 2 and Jan 3", "Jan 3 to Jan 2|Jan 2"),
    ([DAYS[:2], DAYS[1:]], "Jan 2 to Jan 3 and Jan 3 to Jan 4", "Jan 2 to Jan 3"),
    (set(DAYS), "midnight|Jan 4, Jan 2 and Jan 3", "Jan 2|Jan 2 and Jan 3|Jan 2, Jan 2 and Jan 3"),
    (True, "no run is made|Airflow 3 agrees|it is the one that waits|`max_active_runs=1` does", ""),
    (False, "", "no run is made"),
]


@pytest.mark.parametrize(("value", "true", "false"), CASES, ids=lambda case: str(case)[:20])
def test_words_match_only_their_value(value, true, false):
    expected = {words: True for words in true.split("|") if words}
    expected |= {words: False for words in false.split("|") if words}
    assert {words: matches(words, value) for words in expected} == expected


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("the next day", THURSDAY),
        ("not Jan 2", THURSDAY),
        ("Jan 2 or Jan 3", THURSDAY),
        ("Jan 2, 25", THURSDAY),
        ("Jan 2 2025-01-02", THURSDAY),
        ("Jna 2", THURSDAY),
        ("2", THURSDAY),
        ("13 am", THURSDAY),
        ("Jan 2 at 00:00", date(2025, 1, 2)),
        ("09:00 UTC", time(9)),
        ("three failed runs", 3),
        ("more than 3", 3),
        ("3 hours", 3),
        ("3", timedelta(days=3)),
        ("a day or so", timedelta(days=1)),
        ("a month", timedelta(days=30)),
        ("anything", object()),
        ("anything", [True]),
        ("it runs on Jan 2", True),
        ("it is `2025-01-01`", True),
        ("there are three", True),
        ("16", True),
        ("one", True),
        ("exactly one is made", True),
        ("it runs twice", True),
        ("an hour late", True),
    ],
)
def test_words_that_cannot_be_read_are_an_error(words, value):
    with pytest.raises(Unreadable):
        matches(words, value)


FIGURES = """\
Jan 2|January 2nd|2 January|the 2nd of Jan|2025-01-02|1/2/2025|in March|in May|since 2018|JAN 2|\
on the 15th|scheduled__2025-01-02T00:00:00+00:00|Jan. 2|the first of the month|20250102|\
09:00|9:30|9 am|9pm|at midnight|noon|nine o'clock|six in the morning|0600 UTC|\
Friday|on Mondays|Tue|friday|4 days|a 23-hour day|twenty-four hours|an hour late|a day later|\
half an hour|one week|three more days|30 min|24h|1.5 hours|a second later|\
three runs|3 runs|1,096 runs|one run|two queued runs|a single run|zero runs|a dozen runs|\
five DAG runs|two of the runs|it runs twice|it fires three times|ran only once|once a day|\
the number of runs is 3|Airflow 2 makes 3 runs|in Airflow 3, 16 runs wait|one hundred runs|\
runs the DAG five times|runs the DAG twice|skips five intervals|two entire days|\
at 9 EST|at nine am|\
5-Jan-2025|5 january|in Feb|Thur|the default is 32|1/5|January fifth|at nine.|\
half past six|it makes three.|three more ticks|a couple of days|sixteen by default|up to 16"""
ORDINARY = """\
one reason|Airflow 2|Airflow 2 runs it daily|Airflow 2 and 3 run it|Airflow 2.11.2 runs it|\
in 3, runs have no interval|chapter 4 runs long|the first run|a second run|no run is made|\
it may run|May I?|they march on|the sun sets|once the DAG is unpaused|it starts at once|\
it runs once the interval closes|two DAGs run side by side|one DAG runs|the one that runs|\
one run after another|five fields|the two day fields|day of month|a day of the week|every hour|\
the next day|yesterday|on a day when it fails|one day you will|port 8080|two ways to run it|\
three reasons that runs are late|think twice|a month's data|Python 3.11|step 2 runs it|\
localhost:8080|between two ticks|3.0 and 3.1 run it|from 3.2|steps 4 and 5|at one point|\
a run has three times: due, start and end|I am sure|the REST API|it loses one"""


@pytest.mark.parametrize("text", FIGURES.split("|"))
def test_the_prose_rule_finds_a_figure(text):
    assert figures(text)


@pytest.mark.parametrize("text", ORDINARY.split("|"))
def test_the_prose_rule_passes_ordinary_english(text):
    assert figures(text) == []


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ("0 9 * * Fri", True),
        ("0 0 1 Jan *", True),
        ("timedelta(days=4)", True),
        ('start_date="2025-01-01"', True),
        ("airflow backfill create --from-date 2025-01-01", True),
        ("2025-01-01", False),
        ("2025-01-01 09:00", False),
        ("Jan 2 <len(runs)>", False),
        ("09:00 (UTC)", False),
    ],
)
def test_code_states_nothing(span, expected):
    assert is_code(span) is expected
