"""Swaps 2 and 3 in each version name that governs a claim of the real book, one at a time.

The cells run once. Each swap is made in the page's tree, just before the build checks it.
"""

import re

from docutils import nodes

from dagclock.book import check_book, context
from dagclock.book.context import surroundings
from dagclock.book.elements import marked
from tests.book.books import ROOT

NAME = re.compile(r"(?<=Airflow\s)[23]\b(?!\.\d| (?:and|or|to) [23])")
COMPARED = re.compile(r"\b(?:as|than|like|unlike)(?: in| on| for)?\sAirflow\s$")


def claims_in(node, kept):
    """Those that rest on one line, so that the other line's name would be false of them."""
    claims = [kept[one["evidence"]] for one in node.findall(marked) if "evidence" in one]
    return [one for one in claims if len({name[0] for name in one.releases}) == 1]


def ancestors(node):
    while (node := node.parent) is not None:
        yield node


def governs(text, at, kept):
    """Told apart by simpler rules than the build's, so that the two do not fail together."""
    if COMPARED.search(text[:at]):
        return False
    for node in ancestors(text):
        if isinstance(node, nodes.entry) and isinstance(node.parent.parent, nodes.thead):
            body = node.parent.parent.parent[-1]
            return any(claims_in(row[node.parent.index(node)], kept) for row in body)
        if "quiz-question" in node["classes"] or "sd-tab-label" in node["classes"]:
            return bool(claims_in(node.parent, kept))
    siblings = text.parent.children
    place = next(n for n, one in enumerate(siblings) if one is text)
    following = (one for one in siblings[place + 1 :] if not isinstance(one, nodes.target))
    # A name just before a rule speaks for what follows, and the rule's own check holds it to that.
    leads_a_rule = len(text[at:].split()) == 1 and "rule" in next(following, ())
    for step, words in ((1, text[at:]), (-1, text[:at]))[: 1 if leads_a_rule else 2]:
        for node in siblings[place + step :: step] if place + step >= 0 else ():
            if re.search(r"[.?!](?:\s|$)|Airflow\s\d.*Airflow\s\d", f"{words}", re.DOTALL):
                break
            if isinstance(node, nodes.Element) and claims_in(node, kept):
                return True
            words = node.astext()
    return False


def test_each_swap_is_caught(monkeypatch):
    tried, survivors = [], []
    problems = context.problems

    def swap_each_then_check(doctree, kept):
        for text in list(doctree.findall(nodes.Text)):
            for name in NAME.finditer(text):
                if not governs(text, name.start(), kept):
                    continue
                other = nodes.Text(f"{text[: name.start()]}{5 - int(name[0])}{text[name.end() :]}")
                section = next(one for one in ancestors(text) if isinstance(one, nodes.section))
                place = next(n for n, one in enumerate(text.parent.children) if one is text)
                text.parent[place] = other
                tried.append(other)
                surroundings._read.cache_clear()
                if not any(problems(section, kept)):
                    survivors.append(f"{doctree['source']}: {text[: name.end() + 60][-120:]}")
                other.parent[place] = text
        surroundings._read.cache_clear()
        return problems(doctree, kept)

    monkeypatch.setattr("os.cpu_count", lambda: 1)  # Another process would keep its swaps.
    monkeypatch.setattr(context, "problems", swap_each_then_check)
    assert check_book(ROOT).failures == []
    assert len(tried) > 50
    assert survivors == [], f"of {len(tried)}"
