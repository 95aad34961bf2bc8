"""The timelines, within what a page can hold. Releases that are alike share their lanes."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from dagclock.diagnosis.running import RunsAround
from dagclock.explorer.explanation import MOST_DRAWN
from dagclock.explorer.options import Options
from dagclock.explorer.render.html import Child, Html, tag
from dagclock.model.instants import zone_name
from dagclock.model.plurals import counted
from dagclock.scheduler import Simulation
from dagclock.views.figure import MAX_RUNS_DRAWN, MAX_TASKS_DRAWN, timeline
from dagclock.views.lanes import extent

MOST_PAST_DRAWN, MOST_DAGS_DRAWN = 40, 12
LONGEST_DRAWN = timedelta(days=200 * 365)


def of_next_runs(dag_id: str, by_label: Mapping[str, RunsAround], options: Options) -> Child:
    """The first of the listed runs, and those before them if they are few."""
    arounds = list(map(_trimmed, by_label.values()))
    drawn = [[*(each.past or ()), *each.coming] for each in arounds]
    times = [
        time
        for each, runs in zip(arounds, drawn, strict=True)
        for run in runs
        for time in extent(run, each.simulation.now)
    ]
    if not times or max(times) - min(*times, options.deployed) > LONGEST_DRAWN:
        return None
    is_whole = all(each.past is not None for each in arounds)
    begin, end = options.deployed if is_whole else options.now, max(times)
    start = min(*times, begin)
    if end > begin:  # The dates of an old backlog would squeeze all that happens into a sliver.
        start = begin - min(end - begin, begin - start)
    simulations = (each.simulation for each in arounds)
    figure = timeline(
        *simulations, dags=[dag_id], zone=zone_name(options.zone), start=start, end=end
    )
    lanes = [
        replace(lane, runs=runs, title=_title(label, each))
        for lane, label, each, runs in zip(figure.lanes, by_label, arounds, drawn, strict=True)
    ]
    return Html(replace(figure, lanes=lanes)._repr_html_())


def _trimmed(around: RunsAround) -> RunsAround:
    past = around.past if len(around.past or ()) <= MOST_PAST_DRAWN else None
    return around._replace(past=past, coming=around.coming[:MOST_DRAWN])


def _title(label: str, around: RunsAround) -> str:
    coming = len(around.coming)
    if around.past:
        return f"{label} · {counted(len(around.past), 'run')} so far, {coming} to come"
    return f"{label} · next {coming} runs" if coming > 1 else label


def of_story(by_label: Mapping[str, Simulation], zone: str, *, tasks: bool) -> Child:
    simulations = by_label.values()
    records = [(each, record) for each in simulations for record in each.dags.values()]
    longest = max(each.now - record.decisions[0].since for each, record in records)
    if longest > LONGEST_DRAWN or any(
        len(each.dags) > MOST_DAGS_DRAWN or len(each.runs) > MAX_RUNS_DRAWN for each in simulations
    ):
        return tag("p", "This story is too large to draw.")
    note = None
    if tasks and any(sum(len(run.tasks) for run in r.runs) > MAX_TASKS_DRAWN for _, r in records):
        tasks = False
        note = f"A DAG's runs have over {MAX_TASKS_DRAWN} tasks. To see them, end the story sooner."
    figure = timeline(*simulations, labels=list(by_label), zone=zone, tasks=tasks)
    return [Html(figure._repr_html_()), note and tag("p.x-muted", note)]
