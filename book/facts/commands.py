"""What Airflow's commands do."""

from tests.airflow.inside.facts.bench import fact


def _states_after_backfill(real, options):
    """Of a run that succeeded and one that failed: which go again?"""
    real.deploy("dags/card_payments.py", unpause=True)
    real.run_until("2025-01-06 12:00")
    real.do("runs_take", "card_payments", seconds=0, state="failed")
    real.run_until("2025-01-07 12:00")
    before = [run.state for run in real.runs("card_payments")]
    assert before == ["success", "failed"], before
    real.do("runs_take", "card_payments", seconds=3600)
    real.command(
        "airflow backfill create --dag-id card_payments "
        f"--from-date 2025-01-06 --to-date 2025-01-07T07:00 {options}"
    )
    return [run.state for run in real.runs("card_payments")]


@fact(on=3)
def backfill_redoes_the_failed(real):
    """Those that failed"""
    states = _states_after_backfill(real, "--reprocess-behavior failed")
    yield states == ["success", "running"]


@fact(on=3)
def backfill_redoes_the_completed(real):
    """Those that failed or succeeded"""
    states = _states_after_backfill(real, "--reprocess-behavior completed")
    yield states == ["running", "running"]
