"""What a DAG's templates and task functions take from their context."""

import pytest

from dagclock.dagfile import ContextUse, Mention, read_file
from dagclock.model.instants import instant
from dagclock.model.release import NEWEST
from tests.dagfile.forms_of_tasks import tasks
from tests.dagfile.sources import NOW, PRELUDE, UNSET

BODY = (PRELUDE + tasks("pass")).count("\n") + 1  # The first line inside the `with` block.


@pytest.fixture
def uses(tmp_path):
    def uses(code, files={}):  # noqa: B006
        for name, text in {"dags/team/job.py": PRELUDE + code, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (dag,) = read_file(tmp_path / "dags/team/job.py", NEWEST.values(), instant(NOW)).dags
        return dag.uses

    return uses


def names(uses):
    """One with a fallback ends in a question mark."""
    return " ".join(use.name + "?" * use.has_fallback for use in uses.context)


def bash(command):
    return f'BashOperator(task_id="a", bash_command={command!r})'


TEMPLATES = {
    "load {{ ds }} {{data_interval_end.hour}}": "ds data_interval_end",
    "{{ macros.ds_add(next_ds, -1) }}": "macros next_ds",
    "{% if prev_ds %}x{% endif %}": "prev_ds",
    "{{ logical_date | ds }} {{ x.ts }} {{ 'ti' }} {{ f(run_id=1) }} ds": "logical_date",
    "{# {{ ds }} #}{% raw %}{{ ts }}{% endraw %}{{ ti }}": "ti",
    "{% set ds = logical_date %}{% for ts in x %}{{ ds }}{{ ts }}{% endfor %}": "logical_date",
    "{{ ds | default('x') }}{% if ts is defined %}{{ ts }}{% endif %}": "ds? ts?",
    "echo ${HOME} {a,b} {{": "",
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_uses(uses, template):
    assert names(uses(tasks(bash(template)))) == TEMPLATES[template]


TASKS = {
    'T("a", env={"A": ["{{ ds }}"]}, doc_md="{{ ts }}", params={"p": "{{ ti }}"})': "ds",
    'f("{{ ds }}", at="{{ ts }}")': "ts ds",
    f'T("a", cwd="{{{{ ds }}}}/" + {UNSET})': "ds",
    'DateTimeSensor(task_id="a", target_time="{{ data_interval_end }}")': "data_interval_end",
    "@task\ndef g(ds, ts, size=1, *, prev_ds=None): pass\ng(1)": "ts prev_ds?",
    '@task\ndef g(**kw): kw["ds"], kw.get("ts"), kw["own"], os["ti"]\ng()': "ds ts?",
    '@task\ndef g(**kw): kw["ds"]\ng(ds=1)': "",
    '@task\ndef g():\n    c = x.get_current_context()\n    c["ds"]\ng()': "ds",
    '@task\ndef g(): get_current_context()["ds"]\ng()': "ds",
    'PythonOperator(task_id="a", python_callable=lambda ds, ts: 1, op_kwargs={"ts": 1})': "ds",
    f'PythonOperator(task_id="a", python_callable=lambda ds: 1, op_kwargs={UNSET})': "",
    'class A(BaseOperator):\n    def execute(self, c): c["ds"]\nA(task_id="a")': "ds",
}


@pytest.mark.parametrize("code", TASKS)
def test_a_task_uses(uses, code):
    assert names(uses(tasks(code))) == TASKS[code]


def test_a_macro_of_the_dags_own_hides_a_variable(uses):
    code = tasks(bash("{{ next_ds }} {{ ds }}"), 'user_defined_macros={"next_ds": 1}')
    assert names(uses(code)) == "ds"


def test_a_use_has_its_own_line(uses):
    code = tasks('T("a", cwd="""\nds\n{{ macros.ds_add }}""")')
    assert uses(code).context == (
        ContextUse(name="macros", attribute="ds_add", task_id="a", via="template", line=BODY + 2),
    )


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        ("dags/team", ""),
        ("dags/scripts", 'template_searchpath=["/opt/airflow/dags/scripts"]'),
        ("dags/team/bin", 'template_searchpath=os.path.dirname(__file__) + "/bin"'),
    ],
)
def test_a_named_file_is_read(uses, tmp_path, folder, arguments):
    files = {
        f"{folder}/a.sh": "{% include 'b.sh' %}",
        f"{folder}/b.sh": "{% include 'a.sh' %}\n{{ ds }}",
    }
    (use,) = uses(tasks(bash("a.sh"), arguments), files).context
    assert (use.name, use.line) == ("ds", BODY)
    assert (use.file, use.file_line) == (str(tmp_path / folder / "b.sh"), 2)


def test_no_file_outside_the_dags_folder_is_read(uses, tmp_path):
    (tmp_path / "dags/team").mkdir(parents=True)
    (tmp_path / "dags/team/link.sh").symlink_to(tmp_path / "a.sh")
    for name in ("a.sh", "../../a.sh", "link.sh"):
        code = tasks(bash(name), f"template_searchpath={str(tmp_path)!r}")
        assert uses(code, {"a.sh": "{{ ds }}"}).context == ()


def test_a_function_in_a_neighbour_is_placed_there(uses, tmp_path):
    code = tasks('from work import go\nPythonOperator(task_id="a", python_callable=go)')
    (use,) = uses(code, {"dags/work.py": "\ndef go(ds): pass"}).context
    assert (use.line, use.file, use.file_line) == (BODY + 1, str(tmp_path / "dags/work.py"), 2)


def test_what_is_said_of_assets(uses):
    first = PRELUDE.count("\n") + 1
    found = uses("""from airflow.sdk import Asset, AssetAlias
with DAG("job", schedule=AssetAlias("in") | Asset("bell", watchers=[1]) | Asset("plain")):
    EmptyOperator(task_id="a", outlets=["s3://text", AssetAlias(name="out"), Asset("x")])
""")
    assert found.awaited_aliases == (Mention(first + 1, "in"),)
    assert found.watched_assets == (Mention(first + 1, "bell"),)
    assert found.text_outlets == (Mention(first + 2, "s3://text"),)
    assert found.alias_outlets == (Mention(first + 2, "out"),)
