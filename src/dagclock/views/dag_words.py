"""What `explain` says of one DAG, on a terminal, in JSON and in the explorer."""

from collections.abc import Iterator, Mapping

from dagclock.diagnosis import DeployedDag, Question
from dagclock.diagnosis.changes import ClockChange, Crossing, reading
from dagclock.diagnosis.forecast import Forecast
from dagclock.diagnosis.unmodelled import MOST_NAMED
from dagclock.model.instants import spell, zone_name
from dagclock.model.release import RELEASES
from dagclock.model.task import DEFAULT_POOL, Sensor, Task
from dagclock.views.cron_words import CronField, fields_of
from dagclock.views.phrases import (
    alike,
    by_release,
    capital,
    length,
    listed,
    release_names,
    some_of,
)
from dagclock.views.schedule_words import describe
from dagclock.views.sentences import filled, phrase


def schedule(dag: DeployedDag) -> str | None:
    """The schedule as it is written, or the value that a name stands for."""
    found, given = dag.found, dag.found.arguments.get("schedule")
    if not given or found.schedule_text is not None:
        return found.schedule_text
    ticks = dag.timetable.ticks if dag.timetable else ()
    if len(ticks) != 1 or dag.awaited or given.source.endswith(")"):
        return given.source
    return dag.crons[0].expression if dag.crons else str(ticks[0])


def description(dag: DeployedDag) -> str:
    """When its runs are due, without a full stop."""
    parsed = {release.name: dag.on(release) for release in dag.importing or dag.question.releases}
    texts = {
        name: f"{capital(describe(each.timetable, each.condition, dag.display_zone, each.dag))}."
        for name, each in parsed.items()
        if each.timetable
    }
    if texts:
        return by_release(texts).removesuffix(".")
    return "The schedule is unknown" if dag.unknowns else "Airflow rejects the DAG"


def summary(dag: DeployedDag) -> str:
    """The schedule as a sentence."""
    if not dag.crons:
        return f"{description(dag)}."
    return f"{description(dag)} ({zone_name(dag.zone) if dag.zone else 'zone unknown'})."


def fields(dag: DeployedDag) -> list[CronField]:
    """Those of its cron, if it has exactly one."""
    if len(dag.crons) == 1:
        return fields_of(dag.crons[0].expression)
    return fields_of(dag.invalid_cron or dag.found.schedule_text or "")


def at_unpause(forecast: Forecast) -> str:
    """What happens at the moment of unpausing, in a sentence or two."""
    dag, timetable, runs = forecast.dag, forecast.dag.timetable, forecast.runs
    if not runs:
        if dag.condition:
            return f"Nothing runs until there is an update of {dag.condition}."
        if not timetable.can_be_scheduled:
            return "Nothing runs until someone triggers it."
        return "Nothing runs, now or later."
    due = spell(runs[0].run_after, forecast.zone)
    if runs[0].created_at > forecast.now:
        return f"Nothing runs yet. The first run comes at {due}."
    if timetable.is_always_due:
        return "One run starts at once, and each later one when the one before has ended."
    if forecast.backlog > 1:
        return (
            f"{'Catchup' if dag.catchup else 'Airflow'} makes {phrase(forecast.backlog_facts)}, "
            f"beginning with the one due at {due}, and at most {dag.max_active_runs} at a time."
        )
    if runs[0].run_after == forecast.now:
        return "One run starts at once."
    said = f"One run starts at once: the one that was due at {due}."
    if timetable.ticks and not dag.catchup:
        return f"{said} Catchup is off, so none before it is made."
    return said


def unpausing(dag: DeployedDag) -> list[tuple[str, str]]:
    return labelled(dag, {name: at_unpause(each) for name, each in dag.forecasts.items()})


def labelled(dag: DeployedDag, texts: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each different text after its releases; or one with no label, if all releases share it."""
    different = alike(texts)
    if len(different) == 1 and len(texts) == len(dag.question.releases):
        return [("", text) for text in different.values()]
    return list(different.items())


def change_words(change: ClockChange) -> str:
    old, new = change.old_reading, reading(change.at, change.zone)
    values = {"day": old.date(), "zone": change.zone, "old": old.time(), "new": new.time()}
    way = "forward" if new > old else "back"
    return filled("{day}: {zone} goes {way} from {old} to {new}.", values | {"way": way})


def crossing_words(crossing: Crossing) -> str:
    return " ".join(phrase(effect.facts) for effect in crossing)


def clock_changes(dag: DeployedDag) -> dict[str, list[tuple[str, str]]]:
    """Each change in words, with what it does, `labelled`."""
    return {
        change_words(change): labelled(dag, {n: crossing_words(c) for n, c in crossings.items()})
        for change, crossings in dag.clock_changes.items()
    }


def installation(question: Question) -> str:
    """The releases that are asked about, and those of their settings that are not the default."""
    changed = {
        name: value
        for release in question.releases
        for name, value in vars(release.settings).items()
        if value != getattr(RELEASES[release.name].settings, name)
    }
    settings = [f"{name} = {value}" for name, value in changed.items()]
    who = release_names(release.name for release in question.releases)
    return f"{who}, with {listed(settings or ['the default settings'])}"


def assumptions(dag: DeployedDag) -> list[str]:
    """What the answer rests on, beyond the file."""
    if not dag.forecasts:
        return [f"It is deployed on {installation(dag.question)}.", *_about_providers(dag)]
    now, zone = spell(dag.question.now, dag.display_zone), zone_name(dag.display_zone)
    said = [f"A new DAG, unpaused at {now}, on {installation(dag.question)}."]
    said += _about_providers(dag)
    if not dag.line:
        said.append(f"Its start_date is that same instant, its zone {zone}, and catchup=False.")
    said.append(_duration(dag))
    if dag.awaited:
        said.append("Only the DAGs explained here update assets.")
    said += _about_tasks([task for each in dag.forecasts.values() for task in each.dag.tasks])
    if dag.unmodelled:
        spots = [
            f"{what} (line {line}{f' of {file}' if file != dag.file else ''})"
            for file, line, what in dag.unmodelled
        ]
        said.append(f"Not simulated, and able to change this: {some_of(spots, MOST_NAMED)}.")
    return said


def _about_providers(dag: DeployedDag) -> Iterator[str]:
    needing = dag.found.needs_standard_provider_on
    if names := [release.name for release in dag.importing if release.name in needing]:
        yield (
            f"On {release_names(names)}, apache-airflow-providers-standard has been installed: "
            "the file does not import without it."
        )


def _about_tasks(tasks: list[Task]) -> Iterator[str]:
    if any(isinstance(task.operator, Sensor) for task in tasks):
        yield "A sensor for a time waits until then; any other passes at once."
    if others := sorted({task.other_dag_id for task in tasks if task.other_dag_id}):
        yield f"What its tasks wait for or trigger in {some_of(others)} succeeds at once."
    if pools := sorted({task.pool for task in tasks} - {DEFAULT_POOL}):
        yield f"Each pool ({some_of(pools)}) exists, and has room."


def _duration(dag: DeployedDag) -> str:
    if dag.question.runs_take:
        return f"Each run succeeds after {length(dag.question.runs_take)}."
    if dag.timetable and dag.timetable.is_always_due:
        return "Only the first run is listed: the next depends on how long it takes."
    return "Each run succeeds at once."
