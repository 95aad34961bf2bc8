"""All that is shown about a schedule or a DAG file."""

from collections import Counter
from collections.abc import Sequence

from dagclock.dagfile import Unknown
from dagclock.diagnosis import DeployedDag, Finding, Question, findings_about, findings_about_files
from dagclock.explorer.options import MOST_LISTED
from dagclock.explorer.outlook import Outlook, name_of
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import badge, card, chapter_link, sayings, section, setter
from dagclock.explorer.render.runs import run_table
from dagclock.model.instants import spell, zone_name
from dagclock.model.plurals import counted
from dagclock.views import dag_words, wording
from dagclock.views.cron_words import CronField
from dagclock.views.finding_words import WordedFinding, worded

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


def reading(outlook: Outlook, *, is_file: bool) -> Html:
    """The schedule in words, and how the findings came out."""
    if not outlook.report.dags:
        return tag("p.x-words", wording.NO_DAG)
    dag = outlook.dag
    named = tag(
        "p.x-named", tag("b", name_of(dag)), " ", tag("code", dag_words.schedule(dag) or "")
    )
    counts = Counter(finding.severity for finding in _findings(outlook))
    verdict = [badge(severity, counted(count, severity)) for severity, count in counts.items()]
    return join(
        [_picker(outlook), named, field_cards(dag_words.fields(dag))] if is_file else None,
        tag(
            "div.x-reading",
            tag("p.x-words", dag_words.summary(dag)),
            tag("a.x-verdict", verdict, href="#x-findings", id="x-verdict") if verdict else None,
        ),
    )


def _picker(outlook: Outlook) -> Child:
    dags, chosen = outlook.report.dags, outlook.dag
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
    more = f"and {len(dags) - len(choices):,} more" * (len(dags) > len(choices))
    return tag("div.x-chips.x-picker", choices, more, role="group", aria_label="The file's DAGs")


def _findings(outlook: Outlook) -> list[Finding]:
    own = findings_about(outlook.dag) if outlook.report.dags else []
    return [*own, *findings_about_files(outlook.report)]


def results(outlook: Outlook, lines_of: str | None) -> Html:
    """`lines_of` says which text the line numbers count in. With None, none are shown."""
    lines = outlook.source.split("\n")

    def place(line: int) -> Child:
        if lines_of is None or not 0 < line <= len(lines):
            return None
        quoted = tag("code", lines[line - 1].strip()[:LONGEST_QUOTE])
        return tag("span.x-place", f" line {line}{lines_of}: ", quoted)

    def unknowns(name: str, heading: str, items: Sequence[Unknown]) -> Child:
        cards = [
            card("note", [badge("note", "unknown"), place(item.line)], tag("p", item.what))
            for item in items
        ]
        return section(name, heading, cards) if cards else None

    report = outlook.report
    findings = [_finding(worded(finding), place(finding.line)) for finding in _findings(outlook)]
    if report.dags and not findings:
        findings = [tag("p.x-muted", wording.no_findings(outlook.dag))]
    hidden = [unknown for _, unknown in report.file_unknowns]
    return join(
        _next_runs(outlook) if report.dags and outlook.dag.forecasts else None,
        unknowns("unknown", wording.UNKNOWN, outlook.dag.unknowns if report.dags else []),
        unknowns("hidden", wording.hidden_dags(report), hidden),
        section("findings", wording.FINDINGS, findings) if findings else None,
    )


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


def _next_runs(outlook: Outlook) -> Html:
    dag, options = outlook.dag, outlook.options
    said = dag_words.unpausing(dag)
    columns = {f"Airflow {name}": runs for name, runs in outlook.runs.items() if runs}
    times = {tuple(run.run_after for run in runs) for runs in columns.values()}
    notes = [f"\N{EN DASH} {wording.not_listed(options.count)}"] * (len(times) > 1)
    figure = outlook.timeline
    since = f"From the present, {spell(options.now, options.zone)}" * outlook.is_running
    return section(
        "runs",
        wording.NEXT_RUNS,
        tag("div", tag("h3", wording.UNPAUSING), sayings(said)),
        Html(figure._repr_html_()) if figure else None,
        tag("h3", since) if since and columns else None,
        [
            run_table(columns, options.zone, dag.display_zone, wording.NEXT_RUNS),
            tag("div.x-foot", tag("p.x-muted", notes), _more(outlook)),
        ]
        if columns
        else None,
        tag("p.x-muted", tag("b", f"{wording.ASSUMED}: "), " ".join(dag_words.assumptions(dag))),
    )


def _more(outlook: Outlook) -> Html:
    count = outlook.options.count
    is_full = any(len(runs or ()) == count for runs in outlook.runs.values())
    more = setter("count", min(4 * count, MOST_LISTED), "More runs", id="x-more")
    fewer = setter("count", "", "Fewer", id="x-fewer")
    shown = [fewer] * (count > Question.count) + [more] * (is_full and count < MOST_LISTED)
    return tag("div.x-chips", shown)


def details(outlook: Outlook) -> Html:
    """The clock changes, and the two cron timetables."""
    if not outlook.report.dags:
        return join()
    dag = outlook.dag_at_present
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
    listed = tag("ul.x-changes", changes) if changes else none
    return section("clocks", wording.CLOCK_CHANGES, listed, chapter_link(7))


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
