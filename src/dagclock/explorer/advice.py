"""What the reader can change, where the explorer has no answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dagclock.dagfile import Need
from dagclock.diagnosis.why import Answers
from dagclock.errors import LimitExceeded
from dagclock.explorer.options import Options
from dagclock.explorer.typed import name_for
from dagclock.views.phrases import listed

PASTE_THE_MAKER = "If imported code makes DAGs, paste the definition in place of its import."


def to_settle(needs: Iterable[Need]) -> str:
    """`needs` are the outside values that go into something unknown, if any do."""
    if names := dict.fromkeys(map(name_for, needs)):
        return f"give {listed(names)} a value under Variables and environment"
    return "write the value into the file, or paste the definition in place of its import"


def fewer_runs(options: Options, what: str, target: str) -> str:
    """Every run is played only while runs hold each other up, so their length matters too."""
    shorter = ', or shorten "Each run takes"' if options.runs_take else ""
    return f"move {what} closer to {target}{shorter}"


@contextmanager
def advising(way_out: str) -> Iterator[None]:
    """Adds what to do to the message of a limit."""
    try:
        yield
    except LimitExceeded as limit:
        raise LimitExceeded(f"{limit}; {way_out}") from None


def ways_out(answers: Answers, options: Options) -> Iterator[str]:
    """For those of the reasons that are unknown."""
    for reason in answers.reasons:
        code, case, _ = reason.causes[0]
        if (code, case) == ("unknown", "too-long"):
            yield f"For an answer, {fewer_runs(options, 'the start_date', 'that time')}."
        elif (code, case) == ("unknown", ""):
            yield from (f"For an answer, {to_settle(spot.needs)}." for spot in reason.blind_spots)
