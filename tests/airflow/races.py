"""The named races: where real Airflow has no one answer, so that agreement proves little."""

from collections import Counter

from dagclock.model.instants import MOMENT
from dagclock.scenario import play

DATABASE = "whether a failure pauses the DAG differs between SQLite and Postgres"
# The replay and the simulator take different sides in this one.
UPDATES_AT_ONCE = "an asset's update and another cause of a run come at one instant"


def met_by(simulation: dict) -> list[str]:
    if simulation["plugins"]:  # A scenario alone cannot be played with them.
        return []
    played = play(simulation["scenario"]).simulation
    records = played.dags.values()
    codes = {note.code for record in records for note in record.notes}
    awaited = {
        asset for each in records if each.dag.condition for asset in each.dag.condition.assets
    }
    at_once = Counter((asset, update.at) for asset in awaited for update in played.updates(asset))
    # Airflow 2 dates the run by the update. The simulator moves it on if that date is taken.
    dates = {(run.dag_id, run.logical_date) for run in played.runs}
    is_moved = any(
        run.updates and run.logical_date and (run.dag_id, run.logical_date - MOMENT) in dates
        for run in played.runs
    )
    is_at_once = is_moved or any(count > 1 for count in at_once.values())
    met = {DATABASE: "database-decides" in codes, UPDATES_AT_ONCE: is_at_once}
    return [race for race, is_met in met.items() if is_met]
