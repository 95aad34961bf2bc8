"""Random crons, spans, zones and instants, weighted towards clock changes."""

from datetime import UTC, datetime, timedelta

from dateutil.relativedelta import FR, MO, relativedelta
from hypothesis import strategies as st

from dagclock.model.instants import offset_changes, zone

ZONES = [
    "America/New_York",
    "Australia/Lord_Howe",  # Moves by half an hour.
    "America/Santiago",  # Changes at 24:00.
    "America/Havana",  # Repeats midnight.
    "Europe/Berlin",
    "Australia/Sydney",
    "Europe/Dublin",  # Its winter time is the daylight saving one.
    "Antarctica/Troll",  # Moves by two hours.
    "Pacific/Chatham",
    "Africa/Casablanca",
    "Asia/Kathmandu",
    "UTC",
]
PRESETS = "@hourly @daily @midnight @weekly @monthly @quarterly @yearly @annually".split()  # noqa: SIM905
MONTHS = "jan FEB Mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
WEEKDAYS = "sun MON Tue wed thu fri sat".split()  # noqa: SIM905
FIRST, LAST = datetime(2019, 1, 1), datetime(2031, 1, 1)


def _field(low, high, *others, usual=()):
    number = st.one_of(st.integers(low, high), *map(st.just, usual))
    step = st.integers(1, high)
    part = st.one_of(
        number.map(str),
        st.builds("{}-{}".format, number, number),
        st.builds("*/{}".format, step),
        st.builds("{}-{}/{}".format, number, number, step),
        st.builds("{}/{}".format, number, step),
        *others,
    )
    return st.lists(part, min_size=1, max_size=3).map(",".join) | number.map(str)


def _named(names):
    name = st.sampled_from(names)
    return name | st.builds("{}-{}".format, name, name)


def _starred(field, stars):
    """`field`, or else a star with odds of `stars` to 1."""
    return st.integers(0, stars).flatmap(lambda star: st.just("*") if star else field)


_weekday = st.integers(0, 7) | st.sampled_from(WEEKDAYS)
_five_fields = st.tuples(
    _field(0, 59, st.just("*"), usual=(0, 30)),
    _field(0, 23, usual=(0, 1, 2, 3, 23)) | st.just("*"),
    _starred(_field(1, 31, st.just("L")) | st.builds("{}W".format, st.integers(1, 31)), 2),
    _starred(_field(1, 12, _named(MONTHS)), 3),
    _starred(
        _field(0, 7, _named(WEEKDAYS))
        | st.builds("{}#{}".format, _weekday, st.integers(1, 5))
        | st.builds("L{}".format, st.integers(0, 7)),
        1,
    ),
).map(" ".join)
_further_fields = st.sampled_from([""] * 12 + [" 30", " */20", " *", " 0 2024-2027", " 0 */2"])
crons = st.integers(0, 11).flatmap(
    lambda usual: (
        st.builds(str.__add__, _five_fields, _further_fields) if usual else st.sampled_from(PRESETS)
    )
)

timedeltas = st.one_of(
    st.sampled_from([timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)]),
    st.builds(timedelta, minutes=st.integers(1, 10_000)),
    st.builds(timedelta, milliseconds=st.integers(1, 10**7)),
)
relativedeltas = st.one_of(
    st.builds(relativedelta, months=st.integers(1, 14), days=st.integers(-3, 3)),
    st.builds(relativedelta, weeks=st.integers(0, 3), hours=st.integers(1, 30)),
    st.builds(relativedelta, months=st.integers(1, 3), day=st.sampled_from([1, 15, 31])),
    st.builds(relativedelta, days=st.integers(1, 9), weekday=st.sampled_from([MO, FR(2)])),
    st.builds(relativedelta, days=st.integers(1, 3), hour=st.integers(0, 23)),
)
spans = timedeltas | relativedeltas

# Signed distances: round ones land on ticks, and the others just beside them.
distances = st.one_of(
    st.integers(-16, 16).map(lambda quarters: timedelta(minutes=15 * quarters)),
    st.integers(-72, 72).map(lambda hours: timedelta(hours=hours)),
    st.integers(-5_000, 5_000).map(lambda minutes: timedelta(minutes=minutes)),
    st.integers(-60, 60).map(lambda days: timedelta(days=days)),
    st.sampled_from([-1, 1, -500_000, 10**6]).map(lambda micro: timedelta(microseconds=micro)),
)


def landmarks(zone_name):
    """A clock change of this zone, or less often any midnight."""
    midnights = st.dates(FIRST.date(), LAST.date()).map(
        lambda day: datetime(day.year, day.month, day.day, tzinfo=UTC)
    )
    changes = offset_changes(zone(zone_name), FIRST.replace(tzinfo=UTC), LAST.replace(tzinfo=UTC))
    if not changes:
        return midnights
    return st.integers(0, 3).flatmap(lambda near: st.sampled_from(changes) if near else midnights)
