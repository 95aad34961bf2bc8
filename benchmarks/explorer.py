"""The explorer in Chromium: its download, its start, and the time from an edit to its result."""

import json
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import Browser

from benchmarks.tables import print_table
from dagclock.explorer.link import write_link
from dagclock.explorer.state import FormState
from tests.explorer.serving import explorer_book, serving, settle
from tools.chromium import chromium

EDITS, OPENINGS = 25, 3
SHARED = {"now": "2025-01-04T12:00Z", "zone": "Europe/Berlin"}
# Each edit puts another number in place of MINUTE, so that no answer comes from a cache.
FILE = """\
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("job", schedule="MINUTE 2 * * *", start_date=pendulum.datetime(2024, 1, 1, tz="CET")):
"""
# From the input event until the frame that shows the result has been drawn.
TIME_EDIT = """async ([selector, text]) => {
    const form = document.getElementById("explorer");
    const control = form.querySelector(selector);
    const began = performance.now();
    control.value = text;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) =>
        new MutationObserver(done).observe(form, { attributeFilter: ["aria-busy"] }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const problem = document.getElementById("x-problem").textContent;
    if (problem) throw new Error(problem);
    return performance.now() - began;
}"""


def dag_file(tasks: int) -> str:
    lines = (f'    BashOperator(task_id="t{n}", bash_command="echo {n}")\n' for n in range(tasks))
    return FILE + "".join(lines)


def cases() -> list[tuple[str, FormState, str]]:
    """A name, the state to begin from, and the text that is edited."""
    events = [
        {"at": "2024-01-01", "do": "deploy", "source": dag_file(1).replace("MINUTE", "0")},
        {"at": "2024-01-03", "do": "unpause", "dag_id": "job"},
    ]
    story = FormState(mode="story", events=json.dumps(events), until="2024-01-20", **SHARED)
    zoned = {"dag_zone": "America/New_York", **SHARED}
    return [
        ("A cron in UTC", FormState(**SHARED), "MINUTE 9 * * 1-5"),
        ("A cron in a missing hour", FormState(**zoned), "MINUTE 2 * * *"),
        (
            "A ten-year backlog",
            FormState(start="2015-01-01", catchup="on", **zoned),
            "MINUTE-59 * * * *",
        ),
        ("A cron, 128 runs listed", FormState(count="128", **zoned), "MINUTE 9 * * 1-5"),
        ("A file with 5 tasks", FormState(mode="file", **SHARED), dag_file(5)),
        ("A file with 100 tasks", FormState(mode="file", **SHARED), dag_file(100)),
        ("A file with 1,000 tasks", FormState(mode="file", **SHARED), dag_file(1000)),
        ("A story of 19 days", story, dag_file(1)),
    ]


def time_opening(browser: Browser, url: str, name: str) -> list[list[str]]:
    """Python starts afresh on each visit, and works out the answer that is waited for."""
    visits: dict[str, list[tuple[float, float]]] = {"empty": [], "full": []}
    for _ in range(OPENINGS):
        with browser.new_context() as context:
            for times in visits.values():
                with context.new_page() as page:
                    began = perf_counter()
                    page.goto(url, wait_until="domcontentloaded")
                    readable = perf_counter() - began
                    settle(page)
                    times.append((readable, perf_counter() - began))
    return [
        [name, cache, *(f"{median(column):.2f}" for column in zip(*times, strict=True))]
        for cache, times in visits.items()
    ]


def main() -> None:
    selectors = {
        "schedule": "[name=schedule]",
        "file": "[name=source]",
        "story": "[data-key=source]",
    }
    with (
        TemporaryDirectory() as folder,
        serving(explorer_book(Path(folder)).site) as server,
        chromium() as browser,
    ):
        print(f"Opening the page from this computer: medians of {OPENINGS} times\n")
        story = f"#{write_link(cases()[-1][1], from_book=True)}"
        print_table(
            ["Opened", "Cache", "First view, s", "Python's first answer, s"],
            [
                *time_opening(browser, server.url(), "Without a link"),
                *time_opening(browser, server.url() + story, "From an example"),
            ],
        )
        print(f"The download is {server.compressed_bytes() / 1e6:.2f} MB with gzip.\n")
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.goto(server.url())
        settle(page)
        rows = []
        for name, state, text in cases():
            page.goto(f"{server.url()}#{write_link(state)}")
            page.wait_for_timeout(200)
            settle(page)
            times = [
                page.evaluate(TIME_EDIT, [selectors[state.mode], text.replace("MINUTE", str(n))])
                for n in range(1, EDITS + 1)
            ]
            rows.append([name, f"{median(times):.0f}", f"{quantiles(times, n=10)[-1]:.0f}"])
        print(f"From an edit to its result on the screen, on two releases, {EDITS} edits\n")
        print_table(["Input", "Median, ms", "90th percentile, ms"], rows)


if __name__ == "__main__":
    main()
