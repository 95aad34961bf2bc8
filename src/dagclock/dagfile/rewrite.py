"""Changing the arguments of a DAG in its source."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from dagclock.errors import DagclockError
from dagclock.interpreter.source import Source, parse, parse_text


class Splice(NamedTuple):
    """The bytes from `start` up to `end` give way to `text`."""

    start: int
    end: int
    text: str


@lru_cache(256)  # The book makes each edit once for each release.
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
        source = _with_argument(parse_text(source), name, code, everywhere)
    parse_text(source)
    return source


def dag_calls(source: Source) -> list[ast.Call]:
    return [
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", getattr(node.func, "id", None)) in ("DAG", "dag")
    ]


def replaced(source: Source, codes: Mapping[ast.expr, str]) -> str:
    """The text with this code in place of these expressions, of which none holds another."""
    span = _spans_in(source)
    return _edited(source, [Splice(*span(node), code) for node, code in codes.items()])


def _spans_in(source: Source) -> Callable[[ast.expr | ast.keyword], tuple[int, int]]:
    starts = [0, *accumulate(map(len, source.lines))]

    def span(node: ast.expr | ast.keyword) -> tuple[int, int]:
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return starts[node.lineno - 1] + node.col_offset, end

    return span


def _edited(source: Source, edits: Iterable[Splice]) -> str:
    content = bytearray(source.text.encode())
    for start, end, text in sorted(set(edits), reverse=True):
        content[start:end] = text.encode()
    return content.decode()


def _with_argument(source: Source, name: str, code: str, everywhere: bool) -> str:
    calls, span = dag_calls(source), _spans_in(source)
    if len(calls) != 1 and not (calls and everywhere):
        raise DagclockError(f"cannot set {name}: the source has {len(calls)} DAGs, not one")

    def edits_of(call: ast.Call) -> list[Splice]:
        names = (name, "schedule_interval") if name == "schedule" else (name,)
        written = [keyword.value for keyword in call.keywords if keyword.arg in names]
        given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        if written := written or (call.args[:1] if name == "dag_id" else []):
            return [Splice(*span(written[0]), code)]
        # Any of these may hold the argument, and Python refuses one that is given twice.
        if spread := [keyword.value for keyword in call.keywords if keyword.arg is None]:
            entries = "".join(f"**{ast.unparse(each)}, " for each in spread)
            emptied = [Splice(*span(each), "{}") for each in spread[1:]]
            return [Splice(*span(spread[0]), f'{{{entries}"{name}": {code}}}'), *emptied]
        if not given:
            return [Splice(span(call)[1] - 1, span(call)[1] - 1, f"{name}={code}")]
        last = max(given, key=span)
        gap = "\n" + " " * last.col_offset if last.lineno > call.lineno else " "
        return [Splice(span(last)[1], span(last)[1], f",{gap}{name}={code}")]

    if everywhere and name == "start_date":
        held_back = _in_default_args(source.tree, calls, name)
        source = parse(replaced(source, dict.fromkeys(held_back, code)))
        calls, span = dag_calls(source), _spans_in(source)
    return _edited(source, (edit for call in calls for edit in edits_of(call)))


def _in_default_args(tree: ast.Module, calls: list[ast.Call], name: str) -> Iterator[ast.expr]:
    """The values of one key in the calls' `default_args`."""
    defaults = list(_values_of(tree, list(calls), "default_args"))
    return _values_of(tree, defaults, name)


def _values_of(tree: ast.Module, mappings: list[ast.expr], key: str) -> Iterator[ast.expr]:
    """In dicts and calls, whether they are written in place, under a name or after `**`."""
    assigned = assignments(tree)
    for mapping in mappings:  # It grows.
        if isinstance(mapping, ast.Name):
            mappings += assigned.pop(mapping.id, [])
        for name, value in entries_of(mapping):
            if name == key:
                yield value
            elif name is None:
                mappings.append(value)


def entries_of(mapping: ast.expr) -> list[tuple[object, ast.expr]]:
    """Of a dict, or the keywords of a call. The key is None for what follows `**`."""
    if isinstance(mapping, ast.Dict):
        keys = (key and getattr(key, "value", key) for key in mapping.keys)
        return list(zip(keys, mapping.values, strict=True))
    keywords = mapping.keywords if isinstance(mapping, ast.Call) else []
    return [(keyword.arg, keyword.value) for keyword in keywords]


def assignments(tree: ast.Module) -> dict[str, list[ast.expr]]:
    """By name, all that is assigned to it anywhere."""
    assigned: dict[str, list[ast.expr]] = {}
    for node in ast.walk(tree):
        match node:
            case (
                ast.Assign(targets=[ast.Name(target)], value=value)
                | ast.AnnAssign(target=ast.Name(target), value=ast.expr() as value)
            ):
                assigned.setdefault(target, []).append(value)
    return assigned
