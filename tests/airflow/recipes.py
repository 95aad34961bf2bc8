"""Each recipe's story on real Airflow, and how each of its runs must end.

A story has scheduled runs, and then manual ones: from the command line and from the REST API, with
a logical date and without. The date is one for which the present would give another result.
"""

from datetime import datetime, timedelta
from pathlib import Path

from dagclock.model.release import Release
from tests.airflow.environments import ROOT

SKIPPED, FAILED = "success", "failed"  # A run whose gate stays shut is green, and says nothing.


class Story:
    def __init__(self, release: Release, dag_id: str, now: str, edit: tuple[str, str] = ("", "")):
        self.release, self.dag_id, self.now = release, dag_id, datetime.fromisoformat(now)
        self.events: list[dict] = []
        self.results: list[str] = []
        source = (ROOT / "book" / "dags" / f"{dag_id}.py").read_text(encoding="utf-8")
        assert edit[0] in source
        self.do("deploy", source=source.replace(*edit))
        self.do("unpause")

    def do(self, action: str, **details) -> None:
        event = {"at": self.now.isoformat(), "do": action, "dag_id": self.dag_id}
        self.events.append(event | details)
        self.now += timedelta(seconds=1)  # In Airflow 2, no two runs may have one date.

    def until(self, now: str, *results: str) -> None:
        self.now = datetime.fromisoformat(now)
        self.do("wait")
        self.results += results

    def typed(self, logical_date: str | None, result: str) -> None:
        option = "--exec-date" if self.release.major == 2 else "--logical-date"
        dated = f" {option} {logical_date}" if logical_date else ""
        self.do("command", text=f"airflow dags trigger {self.dag_id}{dated}")
        self.results.append(result)

    def by_hand(self, logical_date: str | None, result: str) -> None:
        self.typed(logical_date, result)
        later = logical_date and datetime.fromisoformat(logical_date) + timedelta(minutes=1)
        self.do("trigger", logical_date=later and later.isoformat())
        self.results.append(result)


def stories(release: Release, inbox: Path) -> dict[str, Story]:
    tills = Story(release, "till_report", "2025-01-08T12:00+11:00")
    tills.until("2025-01-10T09:00+11:00", "Takings of 2025-01-08", "Takings of 2025-01-09")
    tills.by_hand("2025-01-09T05:00+11:00", "Takings of 2025-01-08")
    tills.by_hand(None, "Takings of 2025-01-09")

    courier = Story(release, "courier_booking", "2025-01-17T12:00-05:00")
    courier.until("2025-01-18T12:00-05:00", "Booking a van")
    courier.typed(None, SKIPPED)  # A Saturday.
    courier.until("2025-01-20T21:00-05:00", SKIPPED)  # In UTC the holiday is over.
    courier.by_hand("2025-01-17T21:00-05:00", "Booking a van")
    courier.by_hand(None, SKIPPED)

    books = Story(release, "close_books", "2025-01-01T00:00Z")
    books.until("2025-03-01T00:00Z", *["Closing the books"] * (1 if release.major == 2 else 2))
    books.by_hand("2025-02-27T18:00Z", "Closing the books")
    books.by_hand(None, "Closing the books")

    january = "Sales from 2025-01-01 until 2025-02-01"
    february = "Sales from 2025-02-01 until 2025-03-01"
    tax = Story(release, "sales_tax", "2025-01-15T00:00Z")
    tax.until("2025-03-10T00:00Z", january, february)
    tax.by_hand("2025-02-20T00:00Z", january)
    tax.by_hand(None, february)

    growers = Story(release, "pay_growers", "2025-11-25T16:00-05:00")
    growers.until("2025-11-28T16:00-05:00", SKIPPED, "Paying growers", SKIPPED, SKIPPED)
    growers.by_hand("2025-11-26T21:00-05:00", "Paying growers")
    growers.by_hand(None, SKIPPED)

    no_holidays = "HOLIDAYS = ", "HOLIDAYS = set()  # "
    plain = Story(release, "pay_growers", "2025-11-27T16:00-05:00", no_holidays)
    plain.until("2025-11-28T16:00-05:00", SKIPPED, "Paying growers")

    packers = Story(release, "pay_packers", "2025-02-28T12:00-05:00")
    packers.until("2025-03-07T12:00-05:00", "Paying wages", SKIPPED)
    packers.by_hand("2025-02-28T10:00-05:00", "Paying wages")
    packers.by_hand(None, SKIPPED)
    packers.typed("2025-02-28", FAILED)  # A Thursday in New York.

    bank = Story(release, "bank_statement", "2025-01-06T06:00-05:00", ("/inbox", str(inbox)))
    bank.until("2025-01-06T07:10-05:00")
    bank.do("write", path=str(inbox / "statement-2025-01-06.csv"))
    bank.until("2025-01-07T06:00-05:00", "Reading it")
    bank.do("scheduler_down")
    bank.until("2025-01-07T08:10-05:00")
    bank.do("scheduler_up")
    bank.until("2025-01-07T12:00-05:00", FAILED)
    bank.by_hand("2025-01-06T08:00-05:00", "Reading it")
    bank.by_hand(None, FAILED)

    soft = 'mode="reschedule",', 'mode="reschedule", soft_fail=True,'
    lenient = Story(release, "bank_statement", "2025-01-08T12:00-05:00", soft)
    lenient.until("2025-01-08T12:01-05:00", SKIPPED)

    whole = [tills, courier, books, tax, growers, packers, bank]
    return {story.dag_id: story for story in whole} | {"no holidays": plain, "soft_fail": lenient}
