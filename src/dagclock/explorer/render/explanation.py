"""All that is shown about a schedule or a DAG file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from dagclock.dagfile import Unknown
from dagclock.diagnosis import DeployedDag, Finding, Question, findings_about
from dagclock.diagnosis.facts import Facts
from dagclock.explorer.advice import PASTE_THE_MAKER, to_settle
from dagclock.explorer.explanation import Explanation, name_of
from dagclock.explorer.options import MOST_LISTED
from dagclock.explorer.render import figures
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import (
    badge,
    card,
    chapter_link,
    grouped,
    sayings,
    section,
    setter,
)
from dagclock.explorer.render.runs import look_of, run_table
from dagclock.explorer.typed import name_for
from dagclock.model.instants import spell, zone_name
from dagclock.model.plurals import counted
from dagclock.views import dag_words, wording
from dagclock.views.cron_words import CronField
from dagclock.views.finding_words import WordedFinding, worded
from dagclock.views.phrases import listed, release_names

MOST_DAGS_JUDGED = 12  # Beyond this, only the chosen DAG's findings are worked out.
MOST_DAGS_OFFERED = 1_000
LONGEST_QUOTE = 100


def field_cards(fields: Sequence[CronField]) -> Html:
    cards = [
        tag(
            "li" if field.valid else "li.x-invalid",
            tag("code", field.text or "?"),
            tag("b", field.name),
            tag("span", field.meaning),
        )
        for field in fields
    ]
    return tag("ul.x-fields", cards, aria_label="Fields") if cards else join()


def reading(explained: Explanation, *, is_file: bool) -> Html:
    """The schedule in words, and how the findings came out."""
    if not explained.deployment.dags:
        advice = None if explained.findings else tag("p.x-advice", PASTE_THE_MAKER)
        return join(tag("p.x-words", wording.NO_DAG), advice)
    dag = explained.dag
    named = tag(
        "p.x-named", tag("b", name_of(dag)), " ", tag("code", dag_words.schedule(dag) or "")
    )
    counts = Counter(finding.severity for finding in explained.findings)
    verdict = [badge(severity, counted(count, severity)) for severity, count in counts.items()]
    return join(
        [_picker(explained), named, field_cards(dag_words.fields(dag))] if is_file else None,
        tag(
            "div.x-reading",
            tag("p.x-words", dag_words.summary(dag)),
            tag("a.x-verdict", verdict, href="#x-findings", id="x-verdict") if verdict else None,
        ),
    )


def _picker(explained: Explanation) -> Child:
    dags, chosen = explained.deployment.dags, explained.dag
    if len(dags) == 1:
        return None

    def choice(index: int, dag: DeployedDag) -> Html:
        grave = [f for f in findings_about(dag) if f.severity != "note"] if judged else []
        mark = [" ", badge(grave[0].severity, str(len(grave)))] if grave else None
        pressed = str(dag is chosen).lower()
        name = name_of(dag)
        return setter("dag", name, name, mark, id=f"x-dag-{index}", aria_pressed=pressed)

    judged = len(dags) <= MOST_DAGS_JUDGED
    choices = [choice(index, dag) for index, dag in enumerate(dags[:MOST_DAGS_OFFERED])]
    more = f"and {len(dags) - len(choices):,} more" if len(dags) > len(choices) else None
    return tag("div.x-chips.x-picker", choices, more, role="group", aria_label="The file's DAGs")


def results(explained: Explanation, lines_of: str | None) -> Html:
    """`lines_of` says which text the line numbers count in. With None, none are shown."""
    lines = explained.source.split("\n")

    def place(line: int) -> Child:
        if lines_of is None or not 0 < line <= len(lines):
            return None
        quoted = tag("code", lines[line - 1].strip()[:LONGEST_QUOTE])
        return tag("span.x-place", f" line {line}{lines_of}: ", quoted)

    def unknowns(name: str, heading: str, items: Sequence[Unknown], advice: str) -> Child:
        cards = [
            card(
                "note",
                [badge("note", "unknown"), place(item.line)],
                tag("p", item.what),
                _settling(item, advice),
            )
            for item in items
        ]
        return section(name, heading, cards) if cards else None

    deployment = explained.deployment
    found = explained.findings if lines_of is not None else map(_of_schedule, explained.findings)
    findings = [_finding(worded(finding), place(finding.line)) for finding in found]
    if deployment.dags and not findings:
        findings = [tag("p.x-muted", wording.no_findings(explained.dag))]
    own = explained.dag.unknowns if deployment.dags else []
    hidden = [unknown for _, unknown in deployment.file_unknowns]
    installation = f"It is {dag_words.installation(deployment.question)}."
    has_runs = deployment.dags and explained.dag.forecasts
    return join(
        _left_out(explained),
        _next_runs(explained) if has_runs else None,
        unknowns("unknown", wording.UNKNOWN, own, f"To settle this, {to_settle(())}."),
        unknowns("hidden", wording.hidden_dags(deployment), hidden, PASTE_THE_MAKER),
        section("findings", wording.FINDINGS, findings) if findings else None,
        None if has_runs else _assumed([installation, *explained.options.times.notes]),
    )


def _of_schedule(finding: Finding) -> Finding:
    """The task in a schedule's file only stands in for the reader's, so nothing is said of it."""
    case, values = finding.facts
    return replace(finding, facts=Facts(case, {**values, "is_unused": False}))


def _finding(finding: WordedFinding, place: Child) -> Html:
    parts = finding.remedy.split("`")
    remedy = [tag("code", part) if index % 2 else part for index, part in enumerate(parts)]
    return card(
        finding.severity,
        [badge(finding.severity, finding.severity), " ", tag("b", finding.code), place],
        tag("p.x-message", finding.message),
        tag("p", tag("b", "Remedy: "), remedy),
        chapter_link(finding.chapter),
    )


def _next_runs(explained: Explanation) -> Html:
    dag, options, runs = explained.dag, explained.options, explained.runs
    around = explained.around
    looks = {
        name: [list(map(look_of, each)) for each in (runs[name], around[name].past or ())]
        for name in runs
    }
    firsts = {release_names(names): names[0] for names in grouped(looks)}
    columns = {label: runs[name] for label, name in firsts.items() if runs[name]}
    times = {tuple(run.run_after for run in each) for each in columns.values()}
    gap = f"\N{EN DASH} {wording.not_listed(options.count)}" if len(times) > 1 else None
    since = f"From the present, {spell(options.now, options.zone)}"
    dag_id = next(iter(dag.forecasts.values())).dag.dag_id
    assumed = [*dag_words.assumptions(dag), *options.times.notes]
    return section(
        "runs",
        wording.NEXT_RUNS,
        tag("div", tag("h3", wording.UNPAUSING), sayings(dag_words.unpausing(dag))),
        figures.of_next_runs(dag_id, {k: around[name] for k, name in firsts.items()}, options),
        tag("h3", since) if options.is_running and columns else None,
        [
            run_table(columns, options.zone, dag.display_zone, wording.NEXT_RUNS),
            tag("div.x-foot", tag("p.x-muted", gap), _more(explained)),
        ]
        if columns
        else None,
        _assumed(assumed),
    )


def _assumed(sentences: Sequence[str]) -> Html:
    return tag("p.x-muted", tag("b", f"{wording.ASSUMED}: "), " ".join(sentences))


def _left_out(explained: Explanation) -> Child:
    """The assumption under which a file that imports its `default_args` is answered."""
    if not explained.left_out:
        return None
    what = listed(dict.fromkeys(each.code[:LONGEST_QUOTE] for each in explained.left_out))
    no_start = (
        "That leaves no start_date, so for the next runs it is taken to be "
        f"{spell(explained.options.deployed)}, which puts the DAG in UTC. To change either, fill "
        "in start_date, as in 2025-01-31 Europe/Berlin."
    )
    return card(
        "warning",
        badge("warning", "assumed"),
        tag(
            "p",
            "This file gets ",
            tag("code", what),
            " from another. All that follows assumes that nothing there bears on scheduling, as a "
            "start_date, an end_date, depends_on_past or retries would. For the real answer, paste "
            "the definition in place of its import.",
        ),
        tag("p", no_start) if explained.starting_at else None,
    )


def _settling(unknown: Unknown, advice: str) -> Child:
    """`advice` is for what no Variable would settle."""
    names = map(name_for, unknown.needs)
    buttons = [
        tag("button", f"Give {name} a value", type="button", data_needs=name) for name in names
    ]
    if buttons:
        return tag("div.x-chips", buttons)
    return tag("p.x-advice", advice) if unknown.source else None


def _more(explained: Explanation) -> Html:
    count = explained.options.count
    buttons = []
    if count > Question.count:
        buttons.append(setter("count", "", "Fewer", id="x-fewer"))
    if count < MOST_LISTED and any(len(runs) == count for runs in explained.runs.values()):
        buttons.append(setter("count", min(4 * count, MOST_LISTED), "More runs", id="x-more"))
    return tag("div.x-chips", buttons)


def details(explained: Explanation) -> Html:
    """The clock changes, and the two cron timetables."""
    if not explained.deployment.dags:
        return join()
    dag = explained.dag_at_present
    return join(_clock_changes(dag), _timetables(dag))


def _clock_changes(dag: DeployedDag) -> Child:
    if not (dag.forecasts and dag.timetable and dag.timetable.ticks):
        return None
    changes = [
        tag(
            "li",
            tag("p.x-change", change),
            sayings(effects),
        )
        for change, effects in dag_words.clock_changes(dag).items()
    ]
    none = tag("p.x-muted", f"None in {zone_name(dag.display_zone)}.")
    found = tag("ul.x-changes", changes) if changes else none
    return section("clocks", wording.CLOCK_CHANGES, found, chapter_link(7))


def _timetables(dag: DeployedDag) -> Child:
    if not (columns := dag.timetables):
        return None
    heading = "One cron, two timetables"
    return section(
        "timetables",
        heading,
        tag(
            "p",
            "By default, Airflow 3 gives a plain cron the first of these, and Airflow 2 the "
            "second. Here is how each would date the next runs of a DAG that is already under way.",
        ),
        run_table(columns, dag.question.reader_zone, dag.display_zone, heading),
        chapter_link(2),
    )


def code(source: str, heading: str) -> Html:
    copy = tag("button", "Copy the code", type="button", id="x-copy-code", data_copy="x-source")
    listing = tag("pre", source, id="x-source", tabindex=0)
    return section("code", heading, tag("div.x-code", tag("div.x-chips", copy), listing))
