"""How Airflow finds DAG files, and what it does when one breaks or goes."""

from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from tests.airflow.inside.facts.bench import fact
from tests.airflow.inside.files import DAGS
from tests.airflow.inside.pasted.live import Rejected

CARDS = "dags/card_payments.py"


def _manager(real):
    from airflow.dag_processing.manager import DagFileProcessorManager

    if real.major == 3:
        return DagFileProcessorManager(max_runs=1)
    return DagFileProcessorManager(DAGS, 1, None, None, pickle_dags=False)


def _look_for_files(real, manager=None):
    """The first step of the DAG processor's loop."""
    manager = manager or _manager(real)
    if real.major == 2:
        manager._refresh_dag_dir()
        return {Path(path).name for path in manager.file_paths}
    from airflow.dag_processing.bundles.manager import DagBundlesManager

    manager._dag_bundles = list(DagBundlesManager().get_all_dag_bundles())
    manager._refresh_dag_bundles(known := {})
    return {file.rel_path.name for each in known.values() for file in each}


def _parse(real, path):
    """As the processor does, but in this process."""
    if real.major == 3:
        with suppress(Rejected):
            real.command("airflow dags reserialize")
        return
    from logging import getLogger

    from airflow.dag_processing.processor import DagFileProcessor

    DagFileProcessor(None, str(DAGS), getLogger()).process_file(str(path), [])


def _listed(real):
    """The DAGs that the UI and the REST API list."""
    current = "is_active" if real.major == 2 else "NOT is_stale"
    rows = real.sql(f"SELECT dag_id FROM dag WHERE {current}")
    return {dag_id for (dag_id,) in rows}


def _write(name, text):
    DAGS.mkdir(exist_ok=True)
    (DAGS / name).write_text(text)
    return DAGS / name


@fact()
def any_error_keeps_a_dag_out(real):
    """by running its file

    Any error stops that

    The file is not found, or fails to import

    The DAG is not showing up
    """
    path = _write("cards.py", real.source(CARDS) + "1 / 0")
    yield _listed(real) == set()
    _parse(real, path)
    yield _listed(real) == set()
    _parse(real, _write("cards.py", real.source(CARDS)))
    yield _listed(real) == {"card_payments"}


@fact()
def broken_file_stops_the_schedule(real):
    """no longer scheduled once its file breaks

    its file broke
    """
    real.deploy(CARDS, unpause=True)
    real.run_until("2025-01-07 09:00")
    made = len(real.runs("card_payments"))
    clockwork = real.story.airflow
    path = clockwork.files["card_payments"].path
    real.do("scheduler_down")
    real.run_until("2025-01-08 09:00")
    for fault, more in ("1 / 0", 0), ("", 1):
        path.write_text(real.source(CARDS) + fault)
        _parse(real, path)
        clockwork.scheduler.take_turn()
        rows = real.sql("SELECT id FROM dag_run")
        yield made > 0 and len(rows) == made + more


@fact()
def processor_passes_over_some_files(real):
    """outside the folder that `airflow config get-value core dags_folder`
    prints, or `.airflowignore` hides it

    skipped because it lacks the words that Airflow looks for: `airflow`, and
    `dag`

    has not found it
    """
    said = real.command("airflow config get-value core dags_folder")
    yield Path(said.strip()) == DAGS
    _write("../outside.py", real.source(CARDS))
    _write("hidden.py", real.source(CARDS))
    _write(".airflowignore", "hidden.py")
    _write("one_word.py", "from helpers import make_dag")
    _write("other_word.py", "from airflow_helpers import make")
    _write("both_words.py", "from airflow_helpers import make_dag")
    yield _look_for_files(real) == {"both_words.py"}
    (DAGS.parent / "outside.py").unlink()


@fact()
def uncalled_dag_function_is_silent(real):
    """has `@dag` above it, but the file does not call that function"""
    module = "airflow.decorators" if real.major == 2 else "airflow.sdk"
    source = f"from {module} import dag\n@dag()\ndef job(): ...\n"
    real.deploy(source)
    yield _listed(real) == set()
    real.deploy(source + "job()")
    yield _listed(real) == {"job"}


@fact()
def processor_looks_again_and_again(real):
    """looks for new files every 5 minutes"""
    manager = _manager(real)
    _write("cards.py", real.source(CARDS))
    yield _look_for_files(real, manager) == {"cards.py"}
    if real.major == 2:
        yield manager.dag_dir_list_interval == 300
    else:
        yield [one.refresh_interval for one in manager._dag_bundles] == [300]
    yield manager._file_process_interval == 30


@fact(on=3)
def dag_processor_is_its_own_command(real):
    """a separate process, `airflow dag-processor`, reads the files"""
    _write("cards.py", real.source(CARDS))
    real.run_until("2024-12-31 01:00")
    yield not hasattr(real.story.airflow.scheduler.runner, "processor_agent")
    yield _listed(real) == set()
    found = set()

    def run(manager):  # The real loop would fork, and take over signals.
        found.update(_look_for_files(real, manager))

    real.until_the_end(patch.object(type(_manager(real)), "run", run))
    # On 3.0 it would connect to the database anew, without our clock.
    real.until_the_end(patch("airflow.settings.initialize"))
    real.until_the_end(patch("importlib.reload"))
    real.command("airflow dag-processor")
    yield found == {"cards.py"}


@fact()
def dag_without_a_file_goes_stale(real):
    """left the list, after its file was removed or edited

    The DAG is stale
    """
    edited = _write("edited.py", real.source("dags/stock_count.py"))
    removed = _write("removed.py", real.source(CARDS))
    for path in (edited, removed):
        _parse(real, path)
    yield _listed(real) == {"stock", "card_payments"}
    removed.unlink()
    _look_for_files(real, manager := _manager(real))
    yield _listed(real) == {"stock"}
    real.run_until("2024-12-31 00:05")
    _parse(real, _write("edited.py", "# Airflow finds no DAG here."))
    if real.major == 2:
        manager.deactivate_stale_dags({str(edited): real.now}, str(DAGS), 50)
    else:
        from airflow.dag_processing.manager import DagFileInfo

        file = DagFileInfo(Path(edited.name), bundle_name="dags-folder")
        manager.deactivate_stale_dags({file: real.now})
    yield _listed(real) == set()
