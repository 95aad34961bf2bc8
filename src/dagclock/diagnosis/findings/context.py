"""Template variables and context keys that will not hold what a task expects of them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from dagclock.dagfile.results import ContextUse
from dagclock.diagnosis.deployed_dag import DeployedDag
from dagclock.diagnosis.findings.finding import Check, Finding, Severity, finding, merged
from dagclock.model.release import Release

# In Airflow 3, a run without a logical date has none of these.
DATED = frozenset(
    """logical_date ds ds_nodash ts ts_nodash ts_nodash_with_tz data_interval_start
    data_interval_end prev_data_interval_start_success prev_data_interval_end_success""".split()  # noqa: SIM905
)
# These follow the logical date, which is the start of the interval or the time that a run is due.
OF_LOGICAL_DATE = (DATED - {"data_interval_end", "prev_data_interval_end_success"}) | frozenset(
    """execution_date prev_execution_date prev_ds prev_ds_nodash yesterday_ds yesterday_ds_nodash
    tomorrow_ds tomorrow_ds_nodash next_execution_date next_ds next_ds_nodash""".split()  # noqa: SIM905
)
HOLDERS = ("dag_run", "ti", "task_instance")


def date_used(dag: DeployedDag) -> ContextUse | None:
    """The first place where a task is seen to use its run's logical date."""
    dated = (
        use
        for use in dag.found.uses.context
        if (use.attribute if use.name in HOLDERS else use.name) in OF_LOGICAL_DATE
    )
    return min(dated, key=lambda use: use.line, default=None)


def _where_it_may_run(check: Callable[[DeployedDag, Release], Iterable[Finding]]) -> Check:
    """Runs `check` on each release that imports the DAG, or will after an upgrade's respelling."""

    def on_all(dag: DeployedDag) -> Iterator[Finding]:
        if not dag.found.uses.context:
            return iter(())
        releases: list[Release] = []
        for release in dag.question.releases:
            rejection = dag.on(release).rejection
            if not rejection or (releases and rejection.cause == "spelling"):
                releases.append(release)
        return merged(dag, {release.name: check(dag, release) for release in releases})

    return on_all


def _by_line(uses: Iterable[ContextUse]) -> Iterator[tuple[int, list[ContextUse]]]:
    ordered = sorted(uses, key=lambda use: (use.line, use.has_fallback))
    return ((line, list(same)) for line, same in groupby(ordered, lambda use: use.line))


def _facts(uses: list[ContextUse], names: Iterable[str]) -> dict[str, object]:
    return {"names": sorted(set(names)), "file": uses[0].file, "at": uses[0].file_line}


@_where_it_may_run
def removed_variable(dag: DeployedDag, release: Release) -> Iterator[Finding]:
    missing = release.dag_rules.missing_context

    def lacking(use: ContextUse) -> str:
        return next((n for n in (use.name, f"{use.name}.{use.attribute}") if n in missing), "")

    for line, uses in _by_line(filter(lacking, dag.found.uses.context)):
        fails = not uses[0].has_fallback
        severity: Severity = "warning" if fails else "note"
        facts = _facts(uses, map(lacking, uses))
        yield finding("removed-variable", severity, line, "" if fails else "fallback", **facts)


@_where_it_may_run
def empty_interval(dag: DeployedDag, release: Release) -> Iterator[Finding]:
    timetable = dag.on(release).timetable
    if not (timetable and timetable.has_empty_intervals) or timetable.is_partitioned:
        return
    uses = dag.found.uses.context
    with_end = {use.task_id for use in uses if _date_of(use) == "data_interval_end"}
    with_both = (u for u in uses if _date_of(u) == "data_interval_start" and u.task_id in with_end)
    for line, same in _by_line(with_both):
        case = "cron" if dag.crons else "other"
        facts = _facts(same, ())
        yield finding("empty-interval", "warning", line, case, timetable=timetable.name, **facts)


def _date_of(use: ContextUse) -> str | None:
    return use.attribute if use.name == "dag_run" else use.name


@_where_it_may_run
def no_logical_date(dag: DeployedDag, release: Release) -> Iterator[Finding]:
    parsed = dag.on(release)
    if release.every_run_has_logical_date or not parsed.timetable:
        return
    if parsed.condition and not (parsed.dag and parsed.dag.needs_assets_and_time):
        case = "asset"
    elif parsed.timetable.is_partitioned:
        case = "timetable"
    elif not parsed.timetable.can_be_scheduled:
        case = "trigger"
    else:
        return
    uses = (use for use in dag.found.uses.context if use.name in DATED and not use.has_fallback)
    for line, same in _by_line(uses):
        # Whoever triggers the DAG may always give a date.
        severity: Severity = "note" if case == "trigger" else "warning"
        yield finding(
            "no-logical-date", severity, line, case, **_facts(same, (u.name for u in same))
        )


CHECKS = (removed_variable, empty_interval, no_logical_date)
