"""Quizzes, exercises and goals."""

import re

import pytest

from tests.book.books import TRUE, cell, guide_examples


def quiz(*options, expression="first.started_at"):
    listed = "".join(f"- {option}\n  Feedback {'!' * n}\n" for n, option in enumerate(options))
    # In a section of its own, where the opening table does not give the answer away.
    return f"## Try\n\n:::{{quiz}} {expression}\nWhen?\n\n{listed}:::\n"


def test_the_examples_of_the_writing_guide_pass(book):
    report = book.page("one", guide_examples()).check()
    assert report.failures == []
    assert [feature.kind for feature in report.features] == ["goals", "quiz", "exercise"]


def test_each_form_of_option_is_checked_and_only_the_right_one_is_a_claim(book):
    report = book.chapter(
        quiz(
            "[ ] Jan 1",
            "[ ] It never runs <not airflow.runs>",
            "[ ] {claim}`Jan 2 <first.started_at>`, as {claim}`Jan 2 <first.ds>`",
            "[x] {claim}`Jan 2 <first.started_at>`, as {claim}`Jan 1 <first.ds>`",
        )
    ).check()
    assert report.failures == []
    assert [claim.words for claim in report.claims] == ["Jan 2", "Jan 1"]


@pytest.mark.parametrize(
    ("options", "line", "message"),
    [
        (("[ ] Jan 1", "[x] Jan 3"), "Jan 3", "exactly one option must match, but none does"),
        (("[ ] Thursday", "[x] Jan 2"), "Jan 2", '"Thursday" and "Jan 2" do'),
        (("[x] Jan 1", "[ ] Jan 2"), "Jan 1", 'only "Jan 2" is right'),
        (("[ ] Jan 1", "[ ] Jan 2"), "{quiz}", 'only "Jan 2" is right'),
        (("[ ] Later", "[x] Jan 2"), "Later", "cannot compare"),
        (("[ ] On Jan 9 <not airflow.runs>", "[x] Jan 2"), "Jan 9", "may not ride"),
        (("[x] Jan 2",), "{quiz}", "two or more options"),
    ],
)
def test_a_quiz_fails_unless_exactly_its_key_matches(book, options, line, message):
    book.chapter(quiz(*options)).assert_fails((line, message))


@pytest.mark.parametrize(
    ("feedback", "line", "message"),
    [
        ("", "Jan 1", "needs feedback of its own"),
        ("Feedback", "Jan 1", "needs feedback of its own"),
        ("No,\n  on Jan 9.", "Jan 9", "is not checked"),
        ("No,\n  {claim}`Jan 9 <first.ds>`.", "Jan 9", "false claim"),
    ],
)
def test_feedback_is_required_and_checked(book, feedback, line, message):
    book.chapter(quiz("[x] Jan 2", "[ ] Jan 1").replace("Feedback !", feedback))
    book.assert_fails((line, message))


EXERCISE = ":::{exercise} Try\nDo it.\n:::\n\n"
START, END = "```{solution-start}\n```\n\n", "\n```{solution-end}\n```\n"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (EXERCISE, "{exercise}", "followed at once"),
        (EXERCISE + START + cell("1") + TRUE, "{exercise}", "needs a {solution-end}"),
        (EXERCISE + START + TRUE + END, "{exercise}", "needs a code cell"),
        (EXERCISE + START + cell("1") + END, "{exercise}", "needs a {claim}"),
        (EXERCISE + START + cell("1 / 0") + TRUE + END, "1 / 0", "ZeroDivisionError"),
        (END, "{solution-end}", "belongs to no exercise"),
    ],
)
def test_an_exercise_needs_a_solution_that_runs_and_is_checked(book, text, line, message):
    book.chapter(text).assert_fails((line, message))


def test_the_reading_time_follows_the_length(book):
    goals = "# Title\n\n:::{goals}\nLearn.\n:::\n\n"
    book.page("one", goals).page("two", goals + "word " * 1900).build()
    times = [re.findall(r"(\d+) min read", book.html(page)) for page in ("one", "two")]
    assert times == [["1"], ["10"]]
