"""What Airflow's commands do."""

from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact, instant
from tests.airflow.inside.installed import worker
from tests.airflow.inside.pasted.live import Rejected

CARDS = "dags/card_payments.py"


def _tick(day):
    return f"2025-01-{day:02}T06:00:00+00:00"


def _each(real, field):
    runs = sorted(real.runs("card_payments"), key=lambda run: run.run_after)
    return [getattr(run, field) for run in runs]


def _one_good_run_and_one_failed(real):
    """On every release they are dated Jan 6 and Jan 7."""
    real.set("scheduler", "create_cron_data_intervals", True)
    real.deploy(CARDS, unpause=True)
    real.run_until("2025-01-07 12:00")
    real.do("runs_take", "card_payments", seconds=0, state="failed")
    real.run_until("2025-01-08 12:00")
    assert _each(real, "state") == ["success", "failed"]
    real.do("runs_take", "card_payments", seconds=3600)


def _backfill(real, first, last, options=""):
    if real.major == 3:
        return real.command(
            "airflow backfill create --dag-id card_payments "
            f"--from-date {first} --to-date {last} {options}"
        )
    from airflow.executors.debug_executor import DebugExecutor
    from airflow.executors.executor_loader import ExecutorLoader

    # This one runs tasks in our process, and so on our clock.
    executor = DebugExecutor()
    with patch.multiple(
        ExecutorLoader,
        load_executor=lambda _name: executor,
        init_executors=lambda: [executor],
    ):
        return real.command(
            "airflow dags backfill card_payments "
            f"--start-date {first} --end-date {last} {options}"
        )


def _states_after_backfill(real, options):
    """Of a missing run, one that succeeded and one that failed."""
    _one_good_run_and_one_failed(real)
    _backfill(real, _tick(5), _tick(7), options)
    return _each(real, "state")


@fact(on=3)
def backfill_redoes_nothing(real):
    """`none`, the default

    Nothing
    """
    states = _states_after_backfill(real, "")
    yield states == ["running", "success", "failed"]
    real.run_until("2025-01-08 14:00")
    _backfill(real, _tick(4), _tick(7), "--reprocess-behavior none")
    yield _each(real, "state") == ["running", "success", "success", "failed"]


@fact(on=3)
def backfill_redoes_the_failed(real):
    """Those that failed

    `failed`

    choose what happens with `--reprocess-behavior`

    Besides making missing runs
    """
    states = _states_after_backfill(real, "--reprocess-behavior failed")
    yield states == ["running", "success", "running"]


@fact(on=3)
def backfill_redoes_the_completed(real):
    """Those that failed or succeeded

    `completed`
    """
    states = _states_after_backfill(real, "--reprocess-behavior completed")
    yield states == ["running", "running", "running"]


@fact()
def backfill_dates_runs_by_the_schedule(real):
    """Backfill

    Past runs that were never made

    A run for each, dated as the schedule would date it

    If it is missing, backfill

    A date alone means the very start of that day, so the last day's tick
    falls outside
    """
    real.run_until("2025-01-12")
    real.deploy(CARDS)
    _backfill(real, "2025-01-07", "2025-01-09")
    yield _each(real, "logical_date") == [_tick(7), _tick(8)]
    yield _each(real, "run_type") == ["backfill", "backfill"]


@fact(on=3)
def backfill_dry_run_lists_the_dates(real):
    """Write the time as well, and add `--dry-run` first to see the dates"""
    real.run_until("2025-01-05")
    real.deploy(CARDS)
    said = _backfill(real, "2025-01-01", "2025-01-03T06:00", "--dry-run")
    yield all(f"2025-01-0{day} 06:00" in said for day in (1, 2, 3))
    yield not real.runs("card_payments")


@fact(on=3)
def scheduler_runs_a_backfill_up_to_its_limit(real):
    """The scheduler does the work

    its own `--max-active-runs`
    """
    real.run_until("2025-01-05")
    limited = "max_active_runs=1, catchup"
    real.deploy(real.source(CARDS).replace("catchup", limited), unpause=True)
    real.do("runs_take", "card_payments", seconds=3600)
    real.do("scheduler_down")
    _backfill(real, _tick(1), _tick(3), "--max-active-runs 2")
    yield _each(real, "state") == ["queued", "queued", "queued"]
    real.do("scheduler_up")
    yield _each(real, "state") == ["running", "running", "queued"]


@fact(on=2)
def old_backfill_needs_no_scheduler(real):
    """a command that does the scheduling itself"""
    real.run_until("2025-01-05")
    real.deploy(CARDS)
    real.do("scheduler_down")
    _backfill(real, "2025-01-01", "2025-01-03")
    yield _each(real, "state") == ["success", "success"]


def _tries(real):
    rows = real.sql(
        "SELECT try_number FROM task JOIN run USING (run_id) ORDER BY logical"
    )
    return [tries for (tries,) in rows]


@fact(on=2)
def old_backfill_reruns_failed_tasks(real):
    """`--rerun-failed-tasks` for what failed

    add an option
    """
    _one_good_run_and_one_failed(real)
    _backfill(real, _tick(6), _tick(7), "--rerun-failed-tasks")
    yield _tries(real) == [1, 2]
    yield _each(real, "state") == ["success", "success"]


@fact(on=2)
def old_backfill_resets_every_run(real):
    """`--reset-dagruns` for everything"""
    _one_good_run_and_one_failed(real)
    _backfill(real, _tick(6), _tick(7), "--reset-dagruns")
    yield _tries(real) == [2, 2]
    yield _each(real, "state") == ["success", "success"]


@fact()
def clear_command_takes_logical_dates(real):
    """give a range of logical dates

    forget how its tasks ended

    give this command the run's logical date
    """
    _one_good_run_and_one_failed(real)
    real.do("scheduler_down")
    clear = "airflow tasks clear card_payments --only-failed"
    # The failed run was due, and started, on Jan 8.
    real.command(f"{clear} --start-date 2025-01-08 --end-date 2025-01-09")
    yield _each(real, "state") == ["success", "failed"]
    real.command(f"{clear} --start-date {_tick(7)} --end-date {_tick(7)}")
    yield _each(real, "state") == ["success", "queued"]
    yield _each(real, "tasks")[1][0]["state"] is None


def _errors_of_tasks(real):
    """From now on tasks run their code. Each adds its error, or None."""
    errors, run_operator = [], worker.run_operator

    def run_and_note(*arguments):
        errors.append(run_operator(*arguments))
        return errors[-1]

    real.until_the_end(patch.object(worker, "run_operator", run_and_note))
    real.run_task_code()
    return errors


@fact(on=3)
def undated_trigger_breaks_ds(real):
    """leaves those variables out of templates

    as that command does, with no logical date

    which works every morning, fails with `'ds' is undefined`
    """
    real.deploy(CARDS, unpause=True)
    errors = _errors_of_tasks(real)
    real.run_until("2025-01-06 09:00")
    real.command("airflow dags trigger card_payments")
    yield _each(real, "logical_date") == [_tick(6), None]
    yield _each(real, "state") == ["success", "failed"]
    yield "'ds' is undefined" in str(errors[-1])
    real.deploy(real.source(CARDS).replace(" ds ", " data_interval_start "))
    real.run_until("2025-01-06 10:00")
    real.command("airflow dags trigger card_payments")
    yield "'data_interval_start' is undefined" in str(errors[-1])


@fact(on=3)
def a_date_or_run_after_mends_a_trigger(real):
    """give the trigger a logical date

    fall back on `run_after`

    Fall back on `dag_run.run_after`, or give each trigger a date
    """
    real.run_until("2025-01-06 01:00")
    real.deploy(CARDS, unpause=True)
    real.run_task_code()
    trigger = "airflow dags trigger card_payments"
    real.command(f"{trigger} --logical-date 2025-01-06")
    fallback = "(dag_run.logical_date or dag_run.run_after) | ds"
    check = f"test 2025-01-06 = {{{{ {fallback} }}}}"
    task = "echo Statement of {{ ds }}"
    real.deploy(real.source(CARDS).replace(task, check))
    real.run_until("2025-01-06 02:00")
    real.command(trigger)
    yield _each(real, "ds") == ["2025-01-06", None]
    yield _each(real, "state") == ["success", "success"]


@fact(on=2)
def old_undated_trigger_has_ds(real):
    """so there the task works"""
    real.run_until("2025-01-06 01:00")
    real.deploy(CARDS, unpause=True)
    errors = _errors_of_tasks(real)
    real.command("airflow dags trigger card_payments")
    yield errors == [None] and _each(real, "state") == ["success"]


@fact(on=3)
def trigger_command_takes_the_present_interval(real):
    """Its command line does not

    unless you give them the interval yourself

    `airflow dags trigger --logical-date` works the interval out from the
    present, whatever date you give
    """
    real.set("scheduler", "create_cron_data_intervals", True)
    real.run_until("2025-01-20 09:00")
    real.deploy(CARDS)
    trigger = "airflow dags trigger card_payments --logical-date"
    real.command(f"{trigger} {_tick(8)}")
    real.run_until("2025-01-20 10:00")
    real.do("trigger", "card_payments", logical_date=_tick(9))
    real.run_until("2025-01-20 11:00")
    real.story.airflow.installation.trigger(
        "card_payments",
        logical_date=instant(_tick(10)),
        data_interval_start=instant(_tick(10)),
        data_interval_end=instant(_tick(12)),
    )
    real.story.airflow.settle()
    ends = _each(real, "data_interval_end")
    by_date = dict(zip(_each(real, "logical_date"), ends, strict=True))
    yield [by_date[_tick(day)] for day in (8, 9, 10)] == [
        _tick(day) for day in (20, 9, 12)
    ]


@fact()
def list_import_errors_shows_a_bad_cron(real):
    """`0 24 * * *`

    `airflow dags list-import-errors` show an import error
    """
    yield bool(real.import_error(real.source(CARDS).replace("0 6", "0 24")))
    real.command("airflow dags reserialize")
    try:
        said = real.command("airflow dags list-import-errors -o json")
    except Rejected as rejection:  # It ends so if it has listed any.
        said = str(rejection)
    yield "0 24 * * *" in said
