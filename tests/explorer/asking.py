"""Asks the explorer's Python what the page would ask it, and reads what it shows."""

import json
import re

from bs4 import BeautifulSoup

from dagclock.explorer.worker import respond
from dagclock.model.release import NEWEST, RELEASES

BROWSER = {"now": "2025-01-04T12:00Z", "zone": "UTC"}
MARKUP = "<img src=x onerror=alert(1)>"


def ask(**request):
    return json.loads(respond(json.dumps({**request, "browser": BROWSER})))


def shown(**state):
    reply = ask(show=state)
    assert "problem" not in reply, reply["problem"]
    return BeautifulSoup("".join(reply["slots"].values()), "html.parser")


def texts(page, selector):
    return [found.get_text() for found in page.select(selector)]


def columns(page, section="runs"):
    """By heading, the runs of one table, with the keys that `dagclock explain --json` uses."""
    runs = {heading: [] for heading in texts(page, f"#x-{section} thead th")[1:]}
    for row in page.select(f"#x-{section} tbody tr"):
        for heading, cell in zip(runs, row.select("td"), strict=True):
            runs[heading] += [_run(run, row.time["datetime"]) for run in cell.select(".x-run")]
    return runs


def _run(run, due):
    times = {time["class"][0]: time["datetime"] for time in run.select("time")}
    bound = due if "empty interval" in run.get_text() else None
    ds = next(iter(texts(run, ".x-ds > span")), None)
    return {
        "run_after": due,
        "started_at": times.get("x-started", due),
        "data_interval_start": times.get("x-from", bound),
        "data_interval_end": times.get("x-to", bound),
        "ds": {"undefined": None}.get(ds, ds),
        "partition_key": next(iter(texts(run, ".x-key > span")), None),
    }


def names_in(label):
    """The releases of a heading such as "Airflow 2.11 and 3.1 to 3.3"."""
    order = list(RELEASES)
    stretches = re.findall(r"(\d\.\d+)(?: to (\d\.\d+))?", label)
    return [n for a, b in stretches for n in order[order.index(a) : order.index(b or a) + 1]]


def by_release(page):
    """The listed runs, by the name of each release."""
    return {name: runs for label, runs in columns(page).items() for name in names_in(label)}


def times(page, release, key="run_after"):
    """One time of each listed run, as month, day and time in UTC."""
    name = NEWEST[release].name if release in NEWEST else release
    return [run[key][5:16].replace("T", " ") for run in by_release(page)[name]]


def story_on(page, release):
    """The section with a story's runs on one release."""
    sections = page.select("[id^=x-runs-]")
    (found,) = (each for each in sections if release in names_in(each.h2.get_text()))
    return found
