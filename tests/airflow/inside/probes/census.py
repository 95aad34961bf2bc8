"""Import Airflow's modules, and write down every name that each of them really gives.

Arguments: where to write, and a pattern for the modules whose names are wanted.
"""

import ast
import json
import re
import sys
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

import airflow

from tests.airflow.inside.probes.classes import classes_in

PACKAGE = Path(airflow.__file__).parent
OTHER_PROVIDERS = re.compile(r"airflow\.providers\.(?!standard\b)")
NONSENSE = "no_such_name"
# Airflow 2 works these out, so they are spelt nowhere in its source.
COMPUTED = {f"PY3{minor}" for minor in range(20)}


def modules_on_disk():
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        if all(part.isidentifier() for part in parts):
            # A folder is a package even without `__init__.py`.
            yield from (".".join(parts[:end]) for end in range(1, len(parts)))
            yield ".".join(parts).removesuffix(".__init__")


def tree_of(module):
    file = vars(module).get("__file__")
    return ast.parse(Path(file).read_bytes() if file else "")


def optional_names(statements, guarded=False):
    """What a module binds under `try` or `if`, and so may have on another computer."""
    for node in statements:
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            yield from optional_names(node.orelse, guarded)
        elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            yield from optional_names(ast.iter_child_nodes(node), guarded=True)
        elif guarded and isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((alias.asname or alias.name).partition(".")[0] for alias in node.names)
        elif guarded and isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif guarded and isinstance(node, ast.Assign):
            yield from (target.id for target in node.targets if isinstance(target, ast.Name))


def causes(problem):
    while problem:
        yield problem
        problem = problem.__context__


def lazy_candidates(module):
    """Names that a `__getattr__` may answer to: words in its source, or in that of its target."""
    if "__getattr__" not in vars(module):
        return set()
    parent = sys.modules.get(module.__name__.rpartition(".")[0], module)
    nodes = (node for each in (module, parent) for node in ast.walk(tree_of(each)))
    words = {node.value for node in nodes if isinstance(node, ast.Constant)}
    found = COMPUTED | {word for word in words if isinstance(word, str) and word.isidentifier()}
    try:
        getattr(module, NONSENSE)
    except Exception as problem:
        for target in {getattr(cause, "obj", None) for cause in causes(problem)} - {module}:
            if isinstance(target, ModuleType):
                found |= {*vars(target), *lazy_candidates(target)}
    return found


def is_up_to_a_package(problem, module):
    """Whether installing a package, or another version of a provider, might mend this."""
    if not isinstance(problem, ImportError | AttributeError):
        return True
    for cause in causes(problem):
        if isinstance(cause, ImportError):
            home = cause.name
        else:
            home = getattr(getattr(cause, "obj", None), "__name__", None)
        if home and home.startswith("airflow.providers.") and home != module.__name__:
            return True
        if isinstance(cause, ModuleNotFoundError) and not f"{home}.".startswith("airflow."):
            return True
    return False


def origin(module, name):
    """Where the name's value is defined, "?" if that is up to a package, or None if it has none."""
    try:
        value = getattr(module, name)
    except Exception as problem:
        return "?" if is_up_to_a_package(problem, module) else None
    if isinstance(value, ModuleType):
        return f"{value.__name__}:"
    named = value if isinstance(value, type) or hasattr(type(value), "__get__") else type(value)
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__name__', '')}"


def names_of(name):
    """None if they cannot be listed here."""
    try:
        module = import_module(name)
    except Exception:
        return None
    if origin(module, NONSENSE):
        return None
    names = dict.fromkeys(optional_names(tree_of(module).body), "?")
    for each in sorted({*vars(module), *lazy_candidates(module)}):
        found = None if each.startswith("_") else origin(module, each)
        # Whether a package has its modules as attributes depends on what was imported before.
        if found and found != f"{name}.{each}:":
            names[each] = found
    return {each: found for each, found in names.items() if each[0] not in "_*"}


def main(output, wanted):
    warnings.simplefilter("ignore")
    warnings.warn = lambda *arguments, **keywords: None
    census = {}
    modules = set(modules_on_disk())
    while modules:
        for name in sorted(modules):
            listed = re.fullmatch(wanted, name) and not OTHER_PROVIDERS.match(name)
            census[name] = names_of(name) if listed else None
        # Some modules have no file: their package makes them, to keep an old path working.
        modules = {name for name in sys.modules if name.startswith("airflow.")} - census.keys()
    ours = {name: names for name, names in census.items() if not OTHER_PROVIDERS.match(name)}
    Path(output).write_text(json.dumps({"modules": ours, "classes": classes_in(ours)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
