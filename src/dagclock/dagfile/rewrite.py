"""Changing the arguments of a DAG in its source."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from dagclock.errors import DagclockError
from dagclock.interpreter.source import Source, parse


@lru_cache(8)  # The book makes each edit once for each release.
def with_arguments(source: str, *, everywhere: bool = False, **arguments: str) -> str:
    """The source with these arguments of its one `DAG(...)` or `@dag(...)` set to this code.

    Raises `DagclockError` unless there is exactly one such call. With `everywhere` there may be
    several, and a `start_date` in `default_args`, which would hold the tasks back, is set too.

    >>> with_arguments('DAG("job", schedule=None)', schedule='"@daily"', catchup="False")
    'DAG("job", schedule="@daily", catchup=False)'
    >>> with_arguments('DAG("a", default_args={"start_date": 1})', everywhere=True, start_date="2")
    'DAG("a", default_args={"start_date": 2}, start_date=2)'
    """
    for name, code in arguments.items():
        source = _with_argument(parse(source), name, code, everywhere)
    parse(source)
    return source


def _with_argument(source: Source, name: str, code: str, everywhere: bool) -> str:
    calls = [
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", None)) in ("DAG", "dag")
    ]
    if len(calls) != 1 and not (calls and everywhere):
        raise DagclockError(f"cannot set {name}: the source has {len(calls)} DAGs, not one")
    starts = [0, *accumulate(map(len, source.lines))]

    def span(node: ast.expr | ast.keyword) -> tuple[int, int]:
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return starts[node.lineno - 1] + node.col_offset, end

    def edit(call: ast.Call) -> tuple[int, int, str]:
        names = (name, "schedule_interval") if name == "schedule" else (name,)
        written = [keyword.value for keyword in call.keywords if keyword.arg in names]
        given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        if written := written or (call.args[:1] if name == "dag_id" else []):
            return *span(written[0]), code
        if not given:
            return span(call)[1] - 1, span(call)[1] - 1, f"{name}={code}"
        last = max(given, key=span)
        gap = "\n" + " " * last.col_offset if last.lineno > call.lineno else " "
        return span(last)[1], span(last)[1], f",{gap}{name}={code}"

    edits = set(map(edit, calls))
    if everywhere and name == "start_date":
        edits |= {(*span(value), code) for value in _in_default_args(source.tree, calls, name)}
    content = bytearray(source.text.encode())
    for start, end, text in sorted(edits, reverse=True):
        content[start:end] = text.encode()
    return content.decode()


def _in_default_args(tree: ast.Module, calls: list[ast.Call], name: str) -> Iterator[ast.expr]:
    """The values of one key in the calls' `default_args`, written in place or under a name."""
    given = [k.value for call in calls for k in call.keywords if k.arg == "default_args"]
    names = {value.id for value in given if isinstance(value, ast.Name)}
    for node in ast.walk(tree):
        match node:
            case (
                ast.Assign(targets=[ast.Name(target)], value=value)
                | ast.AnnAssign(target=ast.Name(target), value=ast.expr() as value)
            ) if target in names:
                given.append(value)
    for mapping in given:
        if isinstance(mapping, ast.Dict):
            pairs = zip(mapping.keys, mapping.values, strict=True)
            yield from (value for key, value in pairs if getattr(key, "value", None) == name)
        elif isinstance(mapping, ast.Call):
            yield from (keyword.value for keyword in mapping.keywords if keyword.arg == name)
