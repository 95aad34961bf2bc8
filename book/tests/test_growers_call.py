from dagclock import Airflow


def test_the_call_is_late_and_early_by_turns():
    airflow = Airflow(version=3, now="2025-01-01")
    airflow.install_plugin("plugins/alternating_weeks.py")
    airflow.deploy("dags/growers_call.py", unpause=True)
    airflow.run_until("2025-01-17")
    starts = airflow.runs.in_zone("America/New_York").each("started_at")
    assert [f"{start:%b %d %H:%M}" for start in starts] == [
        "Jan 02 16:30",
        "Jan 09 09:00",
        "Jan 16 16:30",
    ]
    assert airflow.warnings == []
