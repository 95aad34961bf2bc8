"""What the simulator cannot check, but an installed Airflow can."""

import json
import re
import subprocess

import pytest

from dagclock.model.release import NEWEST
from tests.airflow.environments import airflow_env, python_for, source_of
from tests.book.books import ROOT

pytestmark = pytest.mark.xdist_group("course")


@pytest.mark.parametrize("major", [2, 3])
def test_each_cited_source_file_is_in_its_release(report, major):
    packages = source_of(NEWEST[major])
    cited = re.compile(rf"/blob/{re.escape(NEWEST[major].version)}/(?:.*?/src/)?(airflow/[^#]*)")
    files = {found[1] for one in report.statements if (found := cited.search(one.source))}
    assert files
    # The UI is installed only as a bundle.
    assert [name for name in files if "/ui/" not in name and not (packages / name).is_file()] == []


def template_variables(major, home):
    module = {2: "airflow.utils.context", 3: "airflow.sdk.definitions.context"}[major]
    code = f"import json, {module} as it; print(json.dumps(sorted(it.KNOWN_CONTEXT_KEYS)))"
    python = python_for(NEWEST[major])
    output = subprocess.check_output([python, "-c", code], env=airflow_env(home))
    return set(json.loads(output.splitlines()[-1]))


def test_the_template_variables_said_to_be_gone_are_gone(tmp_path):
    chapter = (ROOT / "book" / "13-airflow-2-to-3.md").read_text()
    table = chapter.partition("| Gone | Write instead |")[2].partition("\n\n")[0]
    rows = [row.split(" | ", 1) for row in table.splitlines()[2:]]
    gone, instead = (
        set(re.findall(r"`([a-z_]+)", " ".join(cells))) for cells in zip(*rows, strict=True)
    )
    two, three = (template_variables(major, tmp_path / str(major)) for major in (2, 3))
    assert "execution_date" in gone
    assert gone <= two - three
    assert instead <= two & three
