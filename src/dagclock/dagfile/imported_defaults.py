"""Leaves out the `default_args` that a pasted file imports, since it comes with no neighbours."""

import ast
import builtins
import sys
from typing import NamedTuple

from dagclock.dagfile.rewrite import assignments, dag_calls, entries_of, replaced
from dagclock.interpreter.source import parse

READ_PACKAGES = {"airflow", "dateutil", "pendulum", *sys.stdlib_module_names}
SCHEDULES = {"schedule", "schedule_interval", "timetable"}


class LeftOut(NamedTuple):
    line: int
    code: str


def without_imported_defaults(text: str) -> tuple[str, list[LeftOut]]:
    """With an empty dict for each one that is imported. Every line keeps its number.

    A DAG's `**arguments` go the same way, but only if its schedule is written beside them.

    >>> without_imported_defaults('import shop\\nDAG("a", default_args={**shop.ARGS, "x": 1})')
    ('import shop\\nDAG("a", default_args={**{}, "x": 1})', [LeftOut(line=2, code='shop.ARGS')])
    """
    source = parse(text)
    imported, assigned = _imported_names(source.tree), assignments(source.tree)
    mappings: list[ast.expr] = []
    for entries in map(entries_of, dag_calls(source)):
        has_schedule = any(name in SCHEDULES for name, _ in entries)
        wanted = ("default_args", None) if has_schedule else ("default_args",)
        mappings += [value for name, value in entries if name in wanted]
    blanks: dict[ast.expr, str] = {}
    for mapping in mappings:  # It grows.
        if (root := _root(mapping)) in imported and not _is_given_settings(mapping):
            blanks[mapping] = "{" + "\n" * ((mapping.end_lineno or 0) - mapping.lineno) + "}"
        elif isinstance(mapping, ast.BinOp):
            mappings += [mapping.left, mapping.right]
        else:
            mappings += assigned.pop(root, [])
            mappings += [v for name, v in entries_of(mapping) if name in (None, "default_args")]
            mappings += mapping.args if isinstance(mapping, ast.Call) else []
    left_out = sorted(LeftOut(node.lineno, ast.unparse(node)) for node in blanks)
    return replaced(source, blanks), left_out


def _imported_names(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            module = getattr(node, "module", None) or alias.name
            if module.partition(".")[0] not in READ_PACKAGES:
                names.add(_bound_by(alias))
    return names | _unbound_names(tree) if "*" in names else names


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _unbound_names(tree: ast.Module) -> set[str]:
    """Those that the file uses and never defines, so that only `import *` can have brought them."""
    used, bound = set(), set(dir(builtins))
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.alias():
                bound.add(_bound_by(node))
    return used - bound


def _root(node: ast.expr) -> str:
    """The name with which it begins, as `shop` in `shop.defaults().copy()`."""
    match node:
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.Call(func=inner):
            return _root(inner)
    return node.id if isinstance(node, ast.Name) else ""


def _is_given_settings(node: ast.expr) -> bool:
    """Whether it is handed a date or a dict, which must not be lost with it."""
    return any(
        isinstance(each, ast.Dict) or getattr(each, "arg", None) in ("start_date", "end_date")
        for each in ast.walk(node)
    )
