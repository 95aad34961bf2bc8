import re
from io import BytesIO
from unicodedata import normalize

import pytest
from pypdf import PdfReader

from dagclock.views.chapters import CHAPTERS
from tools.pdf import print_book

pytestmark = pytest.mark.xdist_group("course")


def test_the_pdf_has_each_chapter_with_its_figures_questions_and_answers(browser, site, report):
    pdf = PdfReader(BytesIO(print_book(browser, site)))
    pages = [" ".join(normalize("NFKC", page.extract_text()).split()) for page in pdf.pages]
    whole = " ".join(pages)

    for number, (name, title) in CHAPTERS.items():
        index = pdf.get_destination_page_number(pdf.named_destinations[f"/{name}"])
        assert pages[index].startswith(f"{index + 1} {number}. {title[:3]}")
        assert f" {index + 1} " in pages[1]
    quizzes = sum(feature.kind == "quiz" for feature in report.features)
    answers = re.findall(r"\b[A-Z] is right\.", whole)
    assert whole.count("Predict: question") == len(answers) == quizzes > 0
    html = "".join(page.read_text() for page in (site / "book").glob("[01]*.html"))
    assert whole.count("times in ") >= html.count('<figure class="dagclock-timeline"') > 0
