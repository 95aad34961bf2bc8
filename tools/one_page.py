"""The built site as one HTML document, laid out for paper."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

# What works only on a screen. The ledger's row for each claim would double the book's length.
SCREEN_ONLY = "script, .headerlink, .toctree-wrapper, .ledger-page table, .screen-only"
HIDDEN_CODE = "details.above-input:has(.cell_input):not(:has(.cell_output))"


def one_page(folder: Path) -> BeautifulSoup:
    """`folder` holds the site's pages. Each id gets its page's name in front: `05-cron--steps`."""
    front = _parse((folder / "index.html").read_text())
    book = _parse(Path(__file__).with_name("print.html").read_text())
    for sheet in front.select("link[rel=stylesheet]"):
        sheet["href"] = urljoin(f"{folder.resolve().as_uri()}/", str(sheet["href"]))
        _first(book, "style").insert_before(sheet)

    contents = _first(book, ".print-contents")
    for part, link in _sidebar(front):
        page = Path(str(link["href"])).stem.replace("#", "index")
        if part:
            contents.append(book.new_tag("h2", string=part))
        entry = book.new_tag("a", href=f"#{page}")
        entry.append(book.new_tag("span", string=link.get_text(strip=True)))
        contents.append(entry)
        _first(book, ".bd-content").append(_article(folder, page))
    return book


def _sidebar(front: BeautifulSoup) -> Iterator[tuple[str, Tag]]:
    """Each page's link, with the name of the part that it opens, if any."""
    part = ""
    for item in front.select(".bd-docs-nav :is(.caption-text, a)"):
        if item.name == "a":
            yield part, item
        part = "" if item.name == "a" else item.get_text()


def _article(folder: Path, page: str) -> Tag:
    soup = _parse((folder / f"{page}.html").read_text())
    article = _first(soup, "article.bd-article")
    for unwanted in article.select(f"{SCREEN_ONLY}, {HIDDEN_CODE}"):
        unwanted.decompose()
    for fold in article.select("details"):
        fold["open"] = ""
    _move_answers_to_the_end(soup, article)
    for target in article.select("[id]"):
        target["id"] = f"{page}--{target['id']}"
    for link in article.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if not address.scheme:
            other = Path(address.path).stem or page
            link["href"] = f"#{other}--{address.fragment}".removesuffix("--")
    article["id"] = page
    return article


def _move_answers_to_the_end(soup: BeautifulSoup, article: Tag) -> None:
    """Paper has no folds, and a prediction is no use with its answer in sight."""
    answers = soup.new_tag("section", attrs={"class": "print-answers"})
    for number, quiz in enumerate(article.select(".quiz"), 1):
        _first(quiz, ".box-title").append(f": question {number}")
        answers.append(_moved_fold(soup, quiz, f"Question {number}"))
    for exercise in article.select(".exercise"):
        answers.append(_moved_fold(soup, exercise, _first(exercise, ".box-title").get_text()))
    if answers.contents:
        answers.insert(0, soup.new_tag("h2", string="Answers"))
        _first(article, "section").append(answers)


def _moved_fold(soup: BeautifulSoup, box: Tag, title: str) -> Tag:
    fold = _first(box, "details.fold").extract()
    _first(fold, "summary").replace_with(
        soup.new_tag("p", attrs={"class": "box-title"}, string=title)
    )
    fold.name, fold.attrs = "div", {"class": box["class"]}
    return fold


def _parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def _first(within: Tag, selector: str) -> Tag:
    return within.select(selector, limit=1)[0]
