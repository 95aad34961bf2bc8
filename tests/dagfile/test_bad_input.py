"""Files that are broken, saved in odd ways, or built to be costly."""

import codecs

import pytest

from dagclock.dagfile import read_file, read_source
from dagclock.errors import DagclockError, LimitExceeded
from dagclock.model.instants import instant
from dagclock.model.limits import MAX_BYTES
from dagclock.model.release import NEWEST
from tests.dagfile.facts import facts_of
from tests.dagfile.sources import NOW, PRELUDE, schedule

CLEAN = PRELUDE + "# Zürich\n" + schedule('f"0 {len(CITY)} * * *"', 'CITY = "Zürich"') + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "job.py"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, NEWEST.values(), instant(NOW))

    return read


def summary(file):
    (dag,) = file.dags
    return dag.line, dag.arguments, [facts_of(each.dag) for each in dag.by_release.values()]


SAVED = {
    "BOM": codecs.BOM_UTF8 + CLEAN.encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "coding line": CLEAN.replace("\n", "\n# coding: latin-1\n", 1)
    .replace("import copy, functools, os\n", "")
    .encode("latin-1"),
    "Latin-1 in a comment": CLEAN.encode().replace("# Zü".encode(), "# Zü".encode("latin-1")),
    "tabs": CLEAN.replace("    ", "\t").encode(),
    "form feed": CLEAN.replace("# Zürich", "\f").encode(),
    "no last line feed": CLEAN.rstrip().encode(),
    "an escape that Python warns of": CLEAN.replace("# Zürich", r'"\d"').encode(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_is_saved(read, how):
    assert summary(read(SAVED[how])) == summary(read(CLEAN))


def test_pasted_text_may_have_a_bom_and_crlf(read):
    pasted = "\ufeff" + CLEAN.replace("\n", "\r\n")
    assert summary(read_source(pasted, NEWEST.values(), instant(NOW))) == summary(read(CLEAN))


BROKEN = {
    "syntax": (b"import airflow\nwith DAG(:\n", "line 2: syntax error"),
    "indentation": (b"if 1:\n\tx = 1\n        y = 2\n", "line 3: syntax error"),
    "brackets": (b"[" * 500 + b"]" * 500, "too many nested"),
    "binary": (bytes(range(256)), "binary"),
    "a null byte": (b"x = 1\0", "binary"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "Latin-1 without a coding line": (CLEAN.encode("latin-1"), "encoding"),
    "an unknown coding": (b"# coding: klingon\n", "klingon"),
    "a coding that is not for text": (b"# coding: zlib\n", "encoding"),
    "too large": (b"#" * (MAX_BYTES + 1), "2 MB"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_is_refused_in_one_line(read, fault):
    content, words = BROKEN[fault]
    with pytest.raises(DagclockError, match=words) as refusal:
        read(content)
    assert "\n" not in str(refusal.value)


def test_text_that_no_file_could_hold_is_refused():
    with pytest.raises(DagclockError, match="not Python source"):
        read_source('x = "\ud800"', NEWEST.values(), instant(NOW))


@pytest.mark.parametrize(("name", "words"), [("absent.py", "No such file"), (".", "directory")])
def test_a_path_that_is_no_file_is_refused(tmp_path, name, words):
    with pytest.raises(DagclockError, match=words):
        read_file(tmp_path / name, NEWEST.values(), instant(NOW))


def test_an_empty_file_has_no_dags(read):
    assert read("").dags == ()


COSTLY = {
    "a power": "9**9**9",
    "a shift": "1 << 10**12",
    "squaring": "n = 3\nfor _ in range(99): n *= n",
    "signs": "-" * 50_000 + "1",
    "attributes": "os" + ".a" * 50_000,
    "a sum": "1" + "+1" * 100_000,
    "nested data": "x = []\nfor _ in range(5000): x = [x]\nstr(x)",
    "recursion": "def f(): return f()\nf()",
    "a list in itself": "x = []\nx.append(x)\nstr(x)",
    "a dict in itself": "x = {}\nx[1] = x\ncopy.deepcopy(x)",
    "an endless loop": "while True: pass",
    "a long loop": "for _ in range(10**18): pass",
    "a long comprehension": "[0 for _ in range(999) for _ in range(999) for _ in range(999)]",
    "a long range": "max(range(10**18))",
    "a product": "import itertools\nitertools.product(*[range(99)] * 9)",
    "repeated text": '"a" * 10**12',
    "a repeated list": "[0] * 10**12",
    "doubled text": 's = "a"\nfor _ in range(99): s += s',
    "a doubled f-string": 's = "a"\nfor _ in range(99): s = f"{s}{s}"',
    "a doubled list": "x = [0]\nfor _ in range(99): x += x",
    "shared halves": "x = [0]\nfor _ in range(99): x = [x, x]\nstr(x)",
    "a shared key": "x = (0,)\nfor _ in range(99): x = (x, x)\n{x: 1}",
    "replace": 's = "a" * 99\nfor _ in range(9): s = s.replace("a", s)',
    "join": 's = "a" * 99\nfor _ in range(9): s = s.join(s)',
    "padding": '"a".zfill(10**12)',
    "a wide field": 'f"{1:999999999999}"',
    "a wide percent field": '"%999999999999d" % 1',
    "a wide format": '"{:999999999999}".format(1)',
    "a doubled condition": (
        'from airflow import Dataset\nx = Dataset("a")\nfor _ in range(99): x = (x & x) | x'
    ),
    "many DAGs": 'for n in range(99_999):\n    with DAG(f"d{n}"): pass',
}


@pytest.mark.parametrize("trick", COSTLY)
def test_a_costly_file_is_refused(read, trick):
    with pytest.raises(LimitExceeded, match=r"too costly to read|nested too deeply"):
        read(PRELUDE + COSTLY[trick])


def test_a_long_chain_of_tasks_is_not_costly(read):
    chain = " >> ".join(f'EmptyOperator(task_id="t{n}")' for n in range(800))
    (dag,) = read(f'{PRELUDE}with DAG("job", schedule=None):\n    {chain}').dags
    assert len(dag.by_release[NEWEST[3].name].dag.tasks) == 800


def test_a_name_that_refers_to_itself_is_undefined(read):
    file = read(PRELUDE + schedule("A", "A = B\nB = A"))
    assert file.rejections[NEWEST[3].name].reason == "the name 'B' is not defined"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (schedule("None", "{(1, {}): 2}"), "unhashable"),
        (schedule("relativedelta(weekday=1.5)", "from dateutil.relativedelta import *"), "added"),
        (schedule("A()", "class A(None): pass"), "schedule depends on"),
        (schedule("A", "A = None\nwhile True:\n    if os: break\n    A = 1"), "depends on"),
    ],
)
def test_nonsense_is_reported(read, code, words):
    reading = read(PRELUDE + code).dags[0].by_release[NEWEST[3].name]
    assert words in str(reading.rejection or reading.unknowns)


ACTIONS = [
    "open(MARK, 'w')",
    "import pathlib; pathlib.Path(MARK).touch()",
    "os.mkdir(MARK)",
    "__import__('os').mkdir(MARK)",
    "exec('os.mkdir(MARK)')",
    "eval('os.mkdir(MARK)')",
    "sorted([MARK], key=os.mkdir)",
    "functools.reduce(os.mkdir, [MARK, 511])",
    "getattr(os, 'mkdir')(MARK)",
    "'{0.__class__.__init__.__globals__}'.format(pendulum.now())",
    "pendulum.now().add.__globals__['__builtins__']['open'](MARK, 'w')",
    "import neighbour",
]


@pytest.mark.parametrize("action", ACTIONS)
def test_no_code_is_run(read, tmp_path, action):
    mark = f"MARK = {str(tmp_path / 'mark')!r}\n"
    (tmp_path / "neighbour.py").write_text(f"{mark}open(MARK, 'w')")
    (dag,) = read(PRELUDE + mark + schedule("None", action)).dags
    assert dag.dag_id == "job"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["job.py", "neighbour.py"]


@pytest.mark.parametrize(
    "step",
    [
        "last = work(last)",
        "last = last >> work(CONFIG)",
        "last = last >> group()",
    ],
)
def test_thousands_of_tasks_are_within_the_budget(read, step):
    """Steps that grew with the square of the number of tasks would be over it."""
    (dag,) = read(f"""{PRELUDE}
from airflow.decorators import task_group
CONFIG = [[n] for n in range(10_000)]
work = task(lambda *_: None, task_id="work")
group = task_group(lambda: work(), group_id="group")
with DAG("job", schedule=None):
    last = work()
    for _ in range(1999): {step}
""").dags
    tasks = dag.by_release[NEWEST[3].name].dag.tasks
    assert [task.upstream for task in tasks[1:]] == [(task.task_id,) for task in tasks[:-1]]
    assert len(tasks) == 2000
