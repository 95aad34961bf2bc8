"""A claim must rest on the catchup, schedule, timetable and limits that its words name."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from dagclock.book.context.evidence import Evidence
from dagclock.book.context.setting import Finder, Reach, Said, Setting, T
from dagclock.model.dag import Dag

_CATCHUP = re.compile(
    r"`?\bcatchup`?(?: is| was| turned| switched)? (?P<switch>on|off)\b(?! (?:Airflow|a|the|each))"
    r"|`catchup ?= ?(?P<flag>True|False)`|\b(?P<without>without|no) catchup\b",
    re.IGNORECASE,
)
_TIMETABLE = re.compile(
    r"\b(interval|trigger) timetable|\bwith (interval)s\b|`\w+(Interval|Trigger)Timetable`"
    r"|^(Interval|Trigger)s,",
    re.IGNORECASE,
)
_ON = ("on", "true")
_LIMIT = re.compile(r"`(max_active_runs|max_active_tasks|max_consecutive_failed_dag_runs)=(\d+)`")
_SCHEDULE = re.compile(
    r"`(?:schedule=)?\"?(@(?:hour|dai|week|month|quarter|year|annual)ly|@once|@continuous"
    r"|(?:[\d*/,-]+ ){2}[\w*?/,#-]+(?: [\w*?/,#-]+){2})\"?`"
)


@lru_cache(256)
def named_catchup(text: str) -> list[Said[bool]]:
    return [
        Said(found[0], found.start(), (found["switch"] or found["flag"] or "").lower() in _ON)
        for found in _CATCHUP.finditer(text)
    ]


@lru_cache(256)
def named_timetables(text: str) -> list[Said[str]]:
    return [
        Said(found[0], found.start(), f"{''.join(found.groups('')).lower()} timetable")
        for found in _TIMETABLE.finditer(text)
    ]


def _named_limits(text: str) -> list[Said[tuple[str, int]]]:
    return [Said(one[0], one.start(), (one[1], int(one[2]))) for one in _LIMIT.finditer(text)]


def named_schedules(text: str) -> list[Said[str]]:
    return [Said(found[0], found.start(), found[1]) for found in _SCHEDULE.finditer(text)]


def _dags(evidence: Evidence) -> list[Dag]:
    """Those that the claim is about, as far as can be told."""
    ids = {run.dag_id for run in evidence.runs} or evidence.origin.mentions
    return [dag for dag in evidence.dags if dag.dag_id in ids] or list(evidence.dags)


def _has_catchup(evidence: Evidence, catchup: bool) -> bool:
    return any(dag.catchup == catchup for dag in _dags(evidence))


def _has_timetable(evidence: Evidence, kind: str) -> bool:
    return any(kind.split()[0] in dag.timetable.name.lower() for dag in _dags(evidence))


def _has_limit(evidence: Evidence, limit: tuple[str, int]) -> bool:
    return any(getattr(dag, limit[0]) == limit[1] for dag in _dags(evidence))


def _has_schedule(evidence: Evidence, schedule: str) -> bool:
    return schedule in evidence.sources


def _unmet(
    setting: Setting, evidence: Evidence, find: Finder[T], has: Callable[[Evidence, T], bool]
) -> Iterator[str]:
    """One claim under the words is enough: the others may say what would have been otherwise."""
    governing = setting.governing(find, Reach.LABEL)
    if not governing or find(f"`{evidence.words}`"):
        return
    beside = [
        other
        for at, other in setting.neighbours.items()
        if replace(setting, at=at).governing(find, Reach.LABEL) == governing
    ]
    if not any(has(one, said.meaning) for one in (evidence, *beside) for said in governing):
        yield f'stands under "{governing[0].words}", and no DAG that it rests on has that'


def objections(setting: Setting, evidence: Evidence) -> Iterator[str]:
    is_premise = evidence.attribute in ("start_date", "end_date", "now")
    if evidence.dags and not is_premise:
        yield from _unmet(setting, evidence, named_catchup, _has_catchup)
        yield from _unmet(setting, evidence, named_timetables, _has_timetable)
        yield from _unmet(setting, evidence, _named_limits, _has_limit)
        yield from _unmet(setting, evidence, named_schedules, _has_schedule)
