"""What Airflow's own operators take, and what its DAG and its enums have. Part of the census."""

import ast
import inspect
import re
import sys
from itertools import takewhile
from textwrap import dedent

from airflow.decorators import task
from airflow.models.baseoperator import BaseOperator

OWN_OPERATORS = re.compile(r"airflow\.(providers\.standard\.)?(operators|sensors)\.")
FORMS = """python bash sensor branch short_circuit virtualenv external_python branch_virtualenv
    branch_external_python"""
ENUMS = ("State", "DagRunState", "TaskInstanceState", "DagRunType", "TriggerRule", "WeightRule")
ANY = "*"


def nodes_of(function):
    return list(ast.walk(ast.parse(dedent(inspect.getsource(function)))))


def popped(function):
    """The names that it takes out of its keyword arguments by hand."""
    return {
        node.args[0].value
        for node in nodes_of(function)
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith("kwargs.pop")
        and isinstance(node.args[0], ast.Constant)
    }


def taken_by(init):
    """With `ANY`, if it has `**kwargs` and does not pass them on."""
    spec = inspect.getfullargspec(init := inspect.unwrap(init))
    names = {*spec.args[1:], *spec.kwonlyargs, *popped(init)}
    spread = (each for each in nodes_of(init) if isinstance(each, ast.keyword) and not each.arg)
    is_passed_on = spec.varkw in (None, *(ast.unparse(each.value) for each in spread))
    return names if is_passed_on else names | {ANY}


def arguments_of(classes):
    inits = (vars(each).get("__init__") for each in classes)
    return {name for init in filter(inspect.isfunction, inits) for name in taken_by(init)}


def own_arguments(operator):
    return arguments_of(takewhile(lambda each: each not in BaseOperator.__mro__, operator.__mro__))


def operators(classes):
    bases = [each for each in BaseOperator.__mro__ if each.__name__ == "BaseOperator"]
    yield "BaseOperator()", arguments_of(bases) - {ANY}
    for each in classes:
        if OWN_OPERATORS.match(each.__module__) and issubclass(each, bases[-1]):
            yield f"{each.__name__}()", own_arguments(each)


def decorators():
    for form in FORMS.split():
        decorator = getattr(task, form)
        made = decorator(python_callable=lambda: None)
        names = own_arguments(made.operator_class) | popped(type(made).__call__)
        yield f"@task.{form}()", names | taken_by(decorator) - {ANY}


def attributes(classes):
    for each in classes:
        if each.__name__ in ENUMS:
            names = (*dir(each), *getattr(each, "__members__", ()))
            yield each.__name__, {name for name in names if name.isupper()}
        elif each.__name__ == "DAG":
            yield "DAG", {*dir(each("probe", schedule=None))}


def classes_in(census):
    """Where two classes have one name, it has the names of both."""
    origins = {origin for names in census.values() for origin in (names or {}).values()}
    places = (origin.partition(":") for origin in origins if origin.startswith("airflow."))
    values = (vars(sys.modules[module]).get(name) for module, _, name in places)
    classes = [value for value in values if inspect.isclass(value)]
    found = {}
    for key, names in (*operators(classes), *decorators(), *attributes(classes)):
        found.setdefault(key, set()).update(name for name in names if not name.startswith("_"))
    return {key: dict.fromkeys(sorted(names), "") for key, names in found.items()}
