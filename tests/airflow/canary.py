"""Shows that our driver works on a release, before that release's answers are believed.

The story asks only for what no release could decide otherwise, so a wrong answer is our fault.
"""

from dagclock.model.release import Release
from tests.airflow import real
from tests.airflow.features import imports

SOURCE = """
with DAG("producer", schedule=None, start_date=datetime(2025, 1, 1)):
    work = BashOperator(task_id="work", bash_command="true", outlets=[Asset("s3://shop/a")])
    work >> BashOperator(task_id="tidy", bash_command="true")
with DAG("once", schedule="@once", start_date=datetime(2025, 1, 1)):
    TriggerDagRunOperator(task_id="push", trigger_dag_id="pushed")
for name, schedule in ("consumer", [Asset("s3://shop/a")]), ("pushed", None):
    with DAG(name, schedule=schedule, start_date=datetime(2025, 1, 1)):
        BashOperator(task_id="work", bash_command="true")
"""
RUN = {"dag_id": "producer", "logical_date": "2025-01-02T00:00:00Z"}
EVENTS = [
    *({"do": "unpause", "dag_id": name} for name in ("producer", "consumer", "pushed", "once")),
    {"do": "pool", "name": "spare", "slots": 1},
    {"do": "runs_take", "dag_id": "consumer", "seconds": 60, "state": "failed"},
    {"do": "trigger", **RUN},
    {"do": "clear", **RUN},
    {"do": "asset_event", "uri": "s3://shop/a"},
    {"do": "clear", **RUN, "task_id": "tidy"},
    {"do": "mark", **RUN, "task_id": "tidy", "state": "failed"},
]
EXPECTED = {
    "consumer": ["failed"] * 3,
    "once": ["success"],
    "pushed": ["success"],
}


def breakage(release: Release) -> list[str]:
    """What shows that the driver does not work on this release. Empty if it works."""
    deploy = {"do": "deploy", "source": imports(release) + SOURCE}
    events = [
        {"at": f"2025-01-03T{hour:02}:00:00Z", **event}
        for hour, event in enumerate([deploy, *EVENTS])
    ]
    scenario = {"airflow": release.name, "until": "2025-01-04T00:00:00Z", "events": events}
    (answer,) = real.ask([scenario], on=release)
    if "checkpoints" not in answer:
        return (answer.get("error") or answer["endless"]).splitlines()[-12:]
    (end,) = answer["checkpoints"]
    if turned_down := end["refused"] + end["import_failed"]:
        return [f"its {events[index]['do']} was turned down" for index in turned_down]
    states = {name: [r["state"] for r in end["runs"] if r["dag_id"] == name] for name in EXPECTED}
    return [] if states == EXPECTED else [f"a trivial story gave {states}, not {EXPECTED}"]
