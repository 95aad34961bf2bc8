"""Something about a DAG that its author should know."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Literal

from dagclock.diagnosis.codes import CHAPTER_OF
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.facts import Facts
from dagclock.diagnosis.forecast import Forecast

# An error is certain on every release asked about. A note is true of a sound DAG too.
Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """`line` is 0 where there is no file."""

    code: str
    severity: Severity
    line: int
    facts: Facts  # As on the release where it is most serious.
    # For one that was looked for release by release: the facts on each where it holds, by name.
    by_release: Mapping[str, Facts] = field(default_factory=dict)
    is_everywhere: bool = True  # It holds on every release that imports the DAG.
    file: str | None = None
    dag_id: str | None = None

    @property
    def chapter(self) -> int:
        return CHAPTER_OF[self.code]


def finding(code: str, severity: Severity, line: int, case: str = "", **values: object) -> Finding:
    """`case` tells apart the ways in which one code comes about."""
    return Finding(code, severity, line, Facts(f"{code}/{case}" if case else code, values))


Check = Callable[[DeployedDag], Iterable[Finding]]


def on_each_release(check: Callable[[DeployedDag, Forecast], Iterable[Finding]]) -> Check:
    """Runs `check` on each release's forecast, whose zone it adds to the facts."""

    @wraps(check)
    def on_all(dag: DeployedDag) -> Iterable[Finding]:
        found: dict[str, list[Finding]] = {}
        for name, forecast in dag.forecasts.items():
            for each in check(dag, forecast):
                found.setdefault(name, []).append(_in_zone(each, forecast))
        return merged(dag, found) if found else ()

    return on_all


def merged(dag: DeployedDag, found: Mapping[str, Iterable[Finding]]) -> Iterator[Finding]:
    """From each release's findings, one for each code and line."""
    alike: dict[tuple[str, int], dict[str, Finding]] = {}
    for name, findings in found.items():
        for each in findings:
            alike.setdefault((each.code, each.line), {}).setdefault(name, each)
    importing = {release.name for release in dag.importing}
    for same in alike.values():
        worst = min(same.values(), key=lambda each: SEVERITIES.index(each.severity))
        if 0 < sum(each.severity == "error" for each in same.values()) < len(importing):
            worst = replace(worst, severity="warning")
        by_release = {name: each.facts for name, each in same.items()}
        yield replace(worst, by_release=by_release, is_everywhere=same.keys() == importing)


def _in_zone(found: Finding, forecast: Forecast) -> Finding:
    case, values = found.facts
    return replace(found, facts=Facts(case, {"zone": forecast.zone, **values}))
