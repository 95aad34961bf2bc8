"""Prints a built site as one PDF: `python -m tools.pdf SITE FILE`."""

import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser
from pypdf import PdfReader

from tools.chromium import chromium
from tools.one_page import one_page


def print_book(browser: Browser, site: Path) -> bytes:
    book = one_page(site / "book")
    # Chromium cannot say on which page a chapter falls, so a first printing finds out.
    draft = PdfReader(BytesIO(_print(browser, str(book))))
    places = draft.named_destinations
    for entry in book.select(".print-contents a"):
        index = draft.get_destination_page_number(places[f"/{str(entry['href'])[1:]}"])
        entry.append(str((index or 0) + 1))
    return _print(browser, str(book))


def _print(browser: Browser, html: str) -> bytes:
    with TemporaryDirectory() as folder, browser.new_page() as page:
        file = Path(folder, "book.html")
        file.write_text(html)
        page.goto(file.as_uri())
        return page.pdf(prefer_css_page_size=True, outline=True, tagged=True)


if __name__ == "__main__":
    site, out = map(Path, sys.argv[1:])
    with chromium() as browser:
        out.write_bytes(print_book(browser, site))
    print(f"Wrote {out}")
