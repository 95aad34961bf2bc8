"""Rules: general sentences, each backed by a property that is tried on many generated stories.

writing   what a file in `book/rules/` uses: `stories`, `rule` and `Story`
drawing   Hypothesis, seeded
trials    tries rules on the stories that they share
runner    does that in a second process, and remembers it under `serve`
role      `{rule}`, and the verdict on each use of it

Facts are their kin, for what only real Airflow can show.

facts     reads the probes in `book/facts/`, and the record of where they held
fact_role `{fact}`
"""

from dagclock.book.rules.writing import Story, StoryStep, rule, stories

__all__ = ["Story", "StoryStep", "rule", "stories"]
