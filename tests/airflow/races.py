"""The named races: where real Airflow has no one answer, so that agreement proves little."""

from collections import Counter

from dagclock.scenario import play

DATABASE = "whether a failure pauses the DAG differs between SQLite and Postgres"
# The replay and the simulator take different sides in this one.
UPDATES_AT_ONCE = "an asset is updated twice at one instant, which may make one run or two"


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
    met = {DATABASE: "database-decides" in codes, UPDATES_AT_ONCE: max([0, *at_once.values()]) > 1}
    return [race for race, is_met in met.items() if is_met]
