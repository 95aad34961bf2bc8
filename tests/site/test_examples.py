"""The real book's "change this example" links."""

import json
import re
from collections import defaultdict
from html import unescape

import pytest

from dagclock.errors import Unknowable
from dagclock.explorer.answer import answer
from dagclock.explorer.link import read_link
from dagclock.explorer.story import play_story
from dagclock.model.release import NEWEST
from dagclock.scenario import play

pytestmark = pytest.mark.xdist_group("course")


def stop(release, events, now, runs):
    return json.dumps([release, events, now, runs])


def needs_a_plugin(scenario):
    try:
        play(scenario)
    except Unknowable:
        return True
    return False


def test_each_simulation_has_a_link_that_gives_the_books_runs(site, report):
    linked = defaultdict(set)
    for page in report.pages:
        for link in re.findall(
            r'href="explorer\.html#([^"]*=[^"]*)', (site / f"{page}.html").read_text()
        ):
            state = read_link(unescape(link))
            assert answer(state).problem is None, page
            for release, airflow in play_story(state).items() if state.mode == "story" else ():
                runs = [run.as_json() for run in airflow.runs]
                linked[page].add(stop(release, len(airflow.events), airflow.now.isoformat(), runs))

    def is_linked(simulation):
        return any(
            stop(simulation.release, point["events"], point["now"], point["runs"])
            in linked[simulation.page]
            for point in simulation.data["checkpoints"]
        )

    # A page shows the newest of each line. It is only checked on the others.
    newest = {release.name for release in NEWEST.values()}
    of_rules = {each.fingerprint for trial in report.trials for each in trial.sample}
    assert [
        (simulation.page, simulation.line)
        for simulation in report.simulations
        if simulation.release in newest
        and simulation.fingerprint not in of_rules
        and simulation.data["scenario"]["events"]
        and not is_linked(simulation)
        and not needs_a_plugin(simulation.data["scenario"])
    ] == []
    assert linked
