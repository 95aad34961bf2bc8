"""A duration that the book cites from the configuration reference is that setting's default."""

import re
from datetime import timedelta

import yaml

from dagclock.book.words import matches
from dagclock.model.release import NEWEST
from tests.airflow.environments import source_of
from tests.book.books import ROOT

CITED = re.compile(
    r"\{cite\}`[^`<]*?(\d+\s+(?:second|minute|hour|day)s?)[^`<]*"
    r"<docs:configurations-ref\.html#([\w-]+)>"
)


def test_each_cited_duration_is_the_default_of_its_setting():
    file = source_of(NEWEST[3]) / "airflow" / "config_templates" / "config.yml"
    sections = yaml.safe_load(file.read_text(encoding="utf-8")).values()
    cited = [
        (page.name, *found)
        for page in ROOT.glob("book/*.md")
        for found in CITED.findall(page.read_text(encoding="utf-8"))
    ]
    assert cited
    for page, words, anchor in cited:
        name = anchor.replace("-", "_")
        (default,) = (one["options"][name]["default"] for one in sections if name in one["options"])
        assert matches(words, timedelta(seconds=float(default))), (page, words, name, default)
