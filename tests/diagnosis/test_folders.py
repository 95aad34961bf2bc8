"""Files are found as Airflow finds them."""

from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from dagclock.dagfile import folders
from tests.diagnosis.asking import NEW, OLD, as_json, explain, source, write

BROKEN = source('"0 24 * * *"')
PYTHON_2 = "print 'Cleans up old logs'\n"


def files(*arguments):
    return [dag["file"] for dag in as_json(*arguments)["dags"]]


def zipped(**members):
    with ZipFile(write("dags/pack.zip", ""), "w", ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name.replace('__', '/')}.py", text)


def test_a_zip_file_gives_the_dags_at_its_top_which_may_import_the_rest():
    job = "from lib.times import WHEN\n" + source("WHEN")
    zipped(job=job, lib__times="WHEN = '0 7 * * *'", lib__hidden=source(dag_id="hidden"))
    (dag,) = as_json("dags")["dags"]
    assert (dag["file"], dag["schedule"]) == ("dags/pack.zip/job.py", "0 7 * * *")


def test_a_zip_file_that_is_damaged_or_too_large_is_refused(monkeypatch):
    assert "dags/pack.zip: cannot unpack it" in explain(write("dags/pack.zip", "PK")).stderr
    monkeypatch.setattr(folders, "MOST_UNPACKED", 1_000_000)
    zipped(job="#" * 1_000_001)
    assert "it holds over 1 MB of code" in explain("dags").stderr


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        (["--airflow", NEW], ["dags/team/draft_b.py"]),
        (["--airflow", OLD], []),
        (["--airflow", OLD, "--config", "dag_ignore_file_syntax=glob"], ["dags/team/draft_b.py"]),
    ],
)
def test_a_nested_ignore_file_can_bring_a_file_back_where_patterns_are_globs(arguments, kept):
    named = [
        write(f"dags/{name}.py", source()) for name in ("draft_a", "team/draft_b", "team/draft_c")
    ]
    write("dags/.airflowignore", "draft_*")
    write("dags/team/.airflowignore", "!draft_b.py")
    assert files("dags", *arguments) == files(*named, "--brief", *arguments) == kept


def test_a_regular_expression_starts_at_the_dags_folder():
    write("repo/dags/.airflowignore", "^old/")
    write("repo/dags/old/job.py", source())
    assert files("repo", "--airflow", OLD) == []


def test_the_hook_passes_an_ignored_file_and_asking_about_it_alone_says_that_it_is_ignored():
    write("dags/.airflowignore", "old")
    assert explain("--brief", write("dags/old/job.py", BROKEN)).exit_code == 0
    assert "An .airflowignore excludes this file" in explain("dags/old/job.py").stdout


def test_safe_mode_passes_over_a_script_that_is_not_python_3():
    script = write("dags/tidy.py", PYTHON_2)
    assert explain("dags").exit_code == explain("--brief", script).exit_code == 0
    assert explain(script).exit_code == 2
    assert explain("dags", "--config", "dag_discovery_safe_mode=False").exit_code == 2
    write(script, f"# Of Airflow's DAGs.\n{PYTHON_2}")
    assert explain("dags").exit_code == 2


def test_a_module_that_only_a_newer_python_reads_is_no_import_error():
    write("dags/names.py", 'NAME = f"{dict(a=1)["a"]}"')
    assert explain(write("dags/job.py", "from names import NAME\n" + source())).exit_code == 0
    write("dags/names.py", "NAME = (")
    assert explain("dags/job.py").exit_code == 1
