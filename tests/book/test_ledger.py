import json

from bs4 import BeautifulSoup

from dagclock.book.report import Basis
from tests.book.books import ROOT, TRUE, cell

OTHER = cell("""
    def simulate(version):
        made = Airflow(version=version, now="2024-12-31 09:00")
        made.deploy("dags/daily_sales.py", unpause=True)
        made.run_until("2025-01-02")
        return made

    other = simulate(3)
    reason = other.why("daily_sales", "2025-01-01 12:00")
    counts = [len(one.runs) for one in (airflow, other)]
""")


def test_a_claim_rests_on_the_simulations_that_flow_into_it(book):
    report = book.chapter(
        OTHER
        + TRUE
        + "{claim}`two <len(other.runs)>`\n"
        + "{claim}`three and two <counts>`\n"
        + "{claim}`one <len(simulate(2).runs)>`\n"
        + "{claim}`there is a reason <reason is not None>`\n"
        + "{claim}`none <airflow.backlog('daily_sales')>`\n"
        + "{claim}`Jan 1 <airflow.dag('daily_sales').start_date>`\n"
        + cell("from dagclock.model.instants import zone\nberlin = zone('Europe/Berlin')")
        + "{claim}`Europe/Berlin <berlin>`\n"
        + cell("airflow = simulate(3)")
        + "{claim}`two <len(airflow.runs)>`\n"
    ).check()
    assert report.failures == []
    newest = [one.fingerprint for one in report.simulations if one.release in ("2.11", "3.4")]
    first, other, inline, last = newest
    assert [
        (claim.basis, tuple(filter(newest.__contains__, claim.fingerprints)))
        for claim in report.claims
    ] == [
        (Basis.RUNS, (first,)),
        (Basis.RUNS, (other,)),
        (Basis.RUNS, (first, other)),
        (Basis.RUNS, (inline,)),
        (Basis.SIMULATOR, (other,)),
        (Basis.SIMULATOR, (first,)),
        (Basis.PREMISE, (first,)),
        (Basis.SIMULATOR, ()),
        (Basis.RUNS, (last,)),
    ]


def standings(book):
    assert book.build().failures == []
    ledger = BeautifulSoup(book.html("ledger"), "html.parser")
    return [row.select("td")[-1].text for row in ledger.select("#every-claim tbody tr")]


def test_the_ledger_says_replayed_only_of_that_very_simulation(book):
    book.chapter(OTHER + TRUE + "{claim}`three and two <counts>` {claim}`so <bool(reason)>`\n")
    book.page("ledger", (ROOT / "book" / "ledger.md").read_text())
    not_yet, alone = "simulated, not yet replayed", "the simulator alone"
    assert standings(book) == [not_yet, not_yet, alone]

    made = book.check().simulations
    replays = {
        name: {
            "croniter": "1.2.3",
            "simulations": [one.fingerprint for one in made if one.release == name],
        }
        for name in ("2.10", "2.11", "3.4")
    }
    book.write("book/replayed.json", json.dumps({"releases": replays}))
    assert standings(book) == [
        "replayed on real Airflow",
        "replayed on 2.10, 2.11 and 3.4 only",
        alone,
    ]
    assert "<p>2.10 to 3.4</p>" in book.html("ledger")
    assert "1.2.3" in book.html("ledger")

    book.edit("book/one.md", '"2025-01-04"', '"2025-01-04 01:00"')
    assert standings(book) == [not_yet, "replayed on 3.4 only", alone]


def test_the_ledger_links_to_each_entry_and_stays_out_of_the_search(book):
    book.chapter(
        "## On {claim}`Jan 2 <first.started_at>`\n\n"
        "{cite}`Pools <source:README.md>` {exception}`Jan 9 <a <b>zebra</b> myth>`\n"
    )
    book.page("ledger", (ROOT / "book" / "ledger.md").read_text()).build()
    ledger = BeautifulSoup(book.html("ledger"), "html.parser")
    links = [link["href"] for link in ledger.select(".ledger a")]
    assert links == [
        "one.html#claim-1",
        "one.html#cite-1",
        "https://github.com/apache/airflow/blob/3.4.1/README.md",
        "one.html#exception-1",
    ]
    for name in ("claim-1", "cite-1", "exception-1"):
        assert book.html().count(f'id="{name}"') == 1
    assert "a <b>zebra</b> myth" in ledger.text
    assert "zebra" not in (book.site / "_static" / "search-index.js").read_text()


def test_a_damaged_record_fails(book):
    book.write("book/replayed.json", "{")
    book.page("ledger", "# Ledger\n\n```{ledger} totals\n```\n")
    book.assert_fails(("{ledger}", "cannot read replayed.json"))
