"""The named races: where real Airflow has no one answer, so that agreement proves little."""

from dagclock.scenario import play

# By the code of the note that the simulator makes on meeting it.
RACES = {
    "database-decides": "whether a failure pauses the DAG differs between SQLite and Postgres",
}


def met_by(simulation: dict) -> list[str]:
    if simulation["plugins"]:  # A scenario alone cannot be played with them.
        return []
    played = play(simulation["scenario"]).simulation
    codes = {note.code for dag_id in played.dags for note in played.record(dag_id).notes}
    return [words for code, words in RACES.items() if code in codes]
