"""The noun that a number counts, the date that a verb asks for, and the DAG that is named."""

import re
from collections.abc import Iterator
from contextlib import suppress

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Reach, Said, Setting
from dagclock.book.words import MARK, Unreadable, matches, show
from dagclock.book.words.amounts import UNIT
from dagclock.model.dag import Dag

# What a count's expression must mention, if it is followed by each noun.
_NOUNS = {
    r"runs?|times": "run|backlog",
    r"tasks?": "task",
    r"DAGs?": "dag",
    r"updates?|events?": "update|event",
    r"intervals?": "interval",
    r"dates?": "date|ds",
    r"ticks?": "run_after|logical_date|backlog|tick",
    r"tries|try|attempts?": r"try|tries|attempt",
    r"retry|retries": r"retr|try|tries",
    r"slots?": "slot|pool|active",
    r"errors?": "error|refused",
    rf"{UNIT}s?": "days|seconds|minutes|hours|timedelta|ds",
}
# What each word says of the runs that are counted.
_QUALITIES = {
    "failed|red|fail": ("state", "failed"),
    "succeeded|successful|green|succeed": ("state", "success"),
    "queued": ("state", "queued"),
    "running": ("state", "running"),
    "manual": ("run_type", "manual"),
    "scheduled": ("run_type", "scheduled"),
    "backfill|backfilled": ("run_type", "backfill"),
    "asset-triggered": ("run_type", "asset_triggered"),
}
_COUNTED = re.compile(
    r"(?: (?:more|other|extra|new|further|of (?:them|the|its|these|those)))*"
    rf"(?: (?P<adjective>{'|'.join(_QUALITIES)}|missed|skipped|DAG(?= run)))?"
    rf"(?: (?P<noun>{'|'.join(_NOUNS)})\b)?"
    rf"(?:(?: (?:is|are|was|were|has|have|still|stays?|remains?))*"
    rf" (?P<state>{'|'.join(_QUALITIES)})\b)?"
)
_NUMBER_IN_WORDS = re.compile(r".*?(?= (?:DAG )?(?:" + "|".join(_NOUNS) + r")$|$)")
# The dates that each cue may be about. The cue stands right before the claim.
_LINK = r"(?: (?:is|was|of|are|reads|be|still|only|again|it|at|on|then|now|also|just|always))*:? $"
_CUES = {
    r"logical dates?|`logical_date`|dated": ("logical_date",),
    r"`ds`|labell?ed|labels?": ("ds", "logical_date"),
    r"`start_date`": ("start_date",),
    r"`end_date`": ("end_date",),
    r"`run_after`|due": ("run_after",),
    r"interval (?:begins|starts|opens)|`data_interval_start`": ("data_interval_start",),
    r"interval (?:ends|closes|ended)|`data_interval_end`": ("data_interval_end",),
    r"covers?|(?:data )?interval": ("data_interval", "logical_date", "ds"),
    r"starts?|started": ("started_at", "start_date"),
    r"(?:runs?|ran|fires?|comes?)(?: is| was| are)? (?:on|at)": ("started_at", "run_after"),
    r"ends?|ended|finish(?:es|ed)?": ("ended_at", "end_date"),
}
_CUE = rf"(?P<cue>{'|'.join(_CUES)})"
_CUE_BEFORE = re.compile(
    rf"(?P<preposition>\b(?:after|before|from|since|than) (?:the |its )?)?(?<![\w`]){_CUE}{_LINK}",
    re.IGNORECASE,
)
_CUE_HEADING = re.compile(
    rf"(?:its |the |that run's |a run )?{_CUE}(?:$|,| of | is$)", re.IGNORECASE
)
_CUE_ASKED = re.compile(
    rf"^(?:What|Which) (?:is |are |will be )?(?:the |its )?{_CUE}(?![\w`])"
    r"|^When (?!.*\binterval\b).*\b(?P<verb>start|end|due)\?"
)
_DATES = {name for names in _CUES.values() for name in names}


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    if not evidence.holds:
        return
    if evidence.empty:
        yield f"checks nothing, since `{evidence.empty}` is empty"
    if evidence.attribute and not evidence.subjects and re.match(r"no (?!runs?$)", evidence.words):
        yield f"checks nothing, since there are no runs to have a `{evidence.attribute}`"
    if type(evidence.value) is int or evidence.value == []:
        yield from _check_count(setting, evidence)
    if evidence.attribute in _DATES:
        yield from _check_date(setting, evidence)
    yield from _check_dag(setting, evidence)


def _check_count(setting: Setting, evidence: Evidence) -> Iterator[str]:
    rest = _NUMBER_IN_WORDS.sub("", evidence.words, count=1) + setting.after
    said = _COUNTED.match(rest)
    assert said  # Every part of it is optional.
    mentions = " ".join(evidence.origin.mentions)
    counts_runs = evidence.runs and not evidence.attribute
    for noun, needed in _NOUNS.items():
        if said["noun"] and re.fullmatch(noun, said["noun"]):
            is_runs = noun.startswith("runs")
            if not is_runs if counts_runs else not re.search(needed, mentions, re.IGNORECASE):
                yield f'says "{said["noun"]}", which `{evidence.expression}` does not count'
            elif is_runs and evidence.attribute in ("updates", "tasks", "events"):
                yield f'says "{said["noun"]}", but counts {evidence.attribute}'
    for word in filter(None, (said["adjective"], said["state"])):
        for words, (attribute, value) in _QUALITIES.items():
            if not re.fullmatch(words, word):
                continue
            holds = [getattr(run, attribute) == value for run in evidence.runs]
            if not (all(holds) if counts_runs else value in mentions):
                yield f'counts what is "{word}", and `{evidence.expression}` does not'


def _cue(setting: Setting) -> tuple[str, tuple[str, ...]] | None:
    """The words that say which of a run's dates the claim is, and the attributes that they fit."""
    if found := _CUE_BEFORE.search(setting.before):
        words = found["cue"] if not found["preposition"] else ""
    elif setting.question:
        asked = _CUE_ASKED.search(setting.question)
        words = (asked["cue"] or asked["verb"]) if asked else ""
    else:  # A table's cell is described by its headings.
        labels = setting.labels if setting.text.strip() == MARK else []
        words = next((found["cue"] for found in map(_CUE_HEADING.match, labels) if found), "")
    fitting = (names for cue, names in _CUES.items() if re.fullmatch(cue, words, re.IGNORECASE))
    return (words, next(fitting)) if words else None


def _check_date(setting: Setting, evidence: Evidence) -> Iterator[str]:
    cue, attributes = _cue(setting) or ("", ())
    if not cue or evidence.attribute in attributes:
        return
    owners = evidence.subjects
    if attributes[0] in ("start_date", "end_date") and evidence.runs:
        ids = {run.dag_id for run in evidence.runs}
        owners = tuple(dag for dag in evidence.dags if dag.dag_id in ids)
    values = [
        [getattr(owner, name) for owner in owners]
        for name in attributes
        if owners and all(hasattr(owner, name) for owner in owners)
    ]
    for value in (shape for one in values for shape in (one, set(one))):
        with suppress(Unreadable):
            if matches(evidence.words, value):
                return
    if values:
        yield f'follows "{cue}", but is read from `{evidence.attribute}`; that is {show(values[0])}'


def _check_dag(setting: Setting, evidence: Evidence) -> Iterator[str]:
    deployed = {dag.dag_id for dag in evidence.dags}
    about = {one.dag_id for one in evidence.subjects if isinstance(one, Dag)}
    about |= {run.dag_id for run in evidence.runs}
    about |= deployed & evidence.origin.mentions if not about else set()

    def named_dags(text: str) -> list[Said[str]]:
        spans = re.finditer(r"`(\w+)`", text)
        return [Said(span[0], span.start(), span[1]) for span in spans if span[1] in deployed]

    named = setting.governing(named_dags, Reach.SENTENCE)
    if about and named and not about & {said.meaning for said in named_dags(setting.sentence)}:
        yield f"stands under {named[0].words}, but is about `{min(about)}`"
