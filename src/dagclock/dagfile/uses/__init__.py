"""What a DAG's tasks use of their run's context, and what it says of assets. For the findings."""

from pathlib import Path

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.results import Mention, Uses
from dagclock.dagfile.rules.conditions import assets_within
from dagclock.dagfile.rules.tasks import outlets_given
from dagclock.dagfile.uses.functions import function_uses
from dagclock.dagfile.uses.templates import Templates
from dagclock.interpreter.source import Source


def uses_of(dag: DagObject, source: Source, dags_folder: Path | None) -> Uses:
    """No file outside `dags_folder` is opened."""
    tasks, templates = dag.graph.tasks, Templates(dag, source, dags_folder)
    context = [
        use for task in tasks for use in (*templates.uses(task), *function_uses(task, source))
    ]
    outlets = [(task, outlet) for task in tasks for outlet in outlets_given(task)]
    updated = [outlet for _, outlet in outlets if isinstance(outlet, Constructed)]
    awaited = assets_within(dag.arguments.get("schedule"))
    return Uses(
        context=tuple(dict.fromkeys(context)),
        text_outlets=tuple(
            Mention(task.line_of("outlets"), text)
            for task, text in outlets
            if isinstance(text, str)
        ),
        alias_outlets=tuple(_mention(each) for each in updated if each.is_alias),
        awaited_aliases=tuple(_mention(each) for each in awaited if each.is_alias),
        watched_assets=tuple(_mention(each) for each in awaited if each.is_watched),
    )


def _mention(asset: Constructed) -> Mention:
    given = (*asset.args[:1], asset.keywords.get("name"), asset.keywords.get("uri"))
    return Mention(asset.line, next((each for each in given if isinstance(each, str)), None))
