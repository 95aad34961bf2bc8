"""Plays a scenario: a short story about one Airflow installation, as JSON."""

from collections.abc import Iterable

from dagclock.airflow import Airflow
from dagclock.model.scenario_format import (
    Scenario,
    check_scenario,
    event_name,
    located,
    read_scenario,
    release_of,
)

__all__ = ["Scenario", "play", "read_scenario"]


def play(scenario: Scenario, plugins: Iterable[type] = ()) -> Airflow:
    """The installation as it stands at the scenario's end. Raises `DagclockError` on a bad one.

    A scenario's DAGs can use the custom timetable classes in `plugins`, and no other code.
    """
    events = check_scenario(scenario)["events"]
    start = events[0]["at"] if events else scenario["until"]
    release = release_of(scenario).name
    airflow = Airflow(
        release,
        start,
        config=scenario.get("config"),
        variables=scenario.get("variables"),
        env=scenario.get("env"),
        plugins=plugins,
    )
    for index, event in enumerate(events):
        airflow.run_until(event["at"])
        with located(event_name(index)):
            airflow.apply(event)
    airflow.run_until(scenario["until"])
    return airflow
