"""Changing the arguments of a DAG in its source."""

import ast
from itertools import accumulate

from dagclock.errors import DagclockError
from dagclock.reader.source import parse


def with_arguments(source: str, **arguments: str) -> str:
    """The source with these arguments of its one `DAG(...)` or `@dag(...)` set to this code.

    Raises `DagclockError` unless there is exactly one such call.

    >>> with_arguments('DAG("job", schedule=None)', schedule='"@daily"', catchup="False")
    'DAG("job", schedule="@daily", catchup=False)'
    """
    for name, code in arguments.items():
        source = _with_argument(source, name, code)
    parse(source)
    return source


def _with_argument(text: str, name: str, code: str) -> str:
    source = parse(text)
    calls = [
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", None)) in ("DAG", "dag")
    ]
    if len(calls) != 1:
        raise DagclockError(f"cannot set {name}: the source has {len(calls)} DAGs, not one")
    (call,) = calls
    starts = [0, *accumulate(map(len, source.lines))]

    def span(node: ast.expr | ast.keyword) -> tuple[int, int]:
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return starts[node.lineno - 1] + node.col_offset, end

    names = (name, "schedule_interval") if name == "schedule" else (name,)
    written = [keyword.value for keyword in call.keywords if keyword.arg in names]
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    if written := written or (call.args[:1] if name == "dag_id" else []):
        start, end = span(written[0])
    elif given:
        last = max(given, key=span)
        gap = "\n" + " " * last.col_offset if last.lineno > call.lineno else " "
        start = end = span(last)[1]
        code = f",{gap}{name}={code}"
    else:
        start = end = span(call)[1] - 1
        code = f"{name}={code}"
    content = source.text.encode()
    return (content[:start] + code.encode() + content[end:]).decode()
