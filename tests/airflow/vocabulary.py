"""Writes the names that the book may use, from the real releases. Run it with `make vocabulary`."""

import ast
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from dagclock.book.names import TABLE
from dagclock.model.release import NEWEST, Release
from tests.airflow.environments import airflow_env, python_for, source_of

# Where the classes, arguments, states and template variables that a DAG's author meets are defined.
SOURCES = (
    "datasets/*.py",
    "exceptions.py",
    "jobs/*_job_runner.py",
    "macros/__init__.py",
    "models/asset.py",
    "models/dag.py",
    "models/dagrun.py",
    "models/pool.py",
    "operators/*.py",
    "partition_mappers/*.py",
    "providers/standard/operators/*.py",
    "providers/standard/sensors/*.py",
    "sdk/bases/*.py",
    "sdk/definitions/asset/*.py",
    "sdk/definitions/context.py",
    "sdk/definitions/dag.py",
    "sdk/exceptions.py",
    "sdk/execution_time/macros.py",
    "sensors/*.py",
    "timetables/*.py",
    "utils/context.pyi",
    "utils/state.py",
    "utils/types.py",
)
NUMBER = re.compile(r"\d+(?:\.\d+)?$")
LIST_COMMANDS = """
import json
from airflow.cli.cli_config import core_commands

def walk(commands, above=""):
    for command in commands:
        if hasattr(command, "subcommands"):
            yield from walk(command.subcommands, f"{above}{command.name} ")
        else:
            options = [arg for arg in command.args if arg.flags[0][0] == "-"]
            yield above + command.name, {
                "options": " ".join(sorted(flag for arg in options for flag in arg.flags)),
                "required": sorted(arg.flags for arg in options if arg.kwargs.get("required")),
            }

print(json.dumps(dict(walk(core_commands))))
"""


def _defined(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name
        for member in node.body if isinstance(node, ast.ClassDef) else ():
            match member:
                case ast.FunctionDef("__init__", arguments):
                    yield from (one.arg for one in (*arguments.args, *arguments.kwonlyargs))
                case ast.AnnAssign(ast.Name(name)):
                    yield name
                case ast.Assign([ast.Name(name)], ast.Constant(str(value))):
                    yield from [value] if name.isupper() else [name, value]
                case ast.Assign([ast.Name(name)]):
                    yield name


def _commands(release: Release) -> dict[str, dict]:
    with TemporaryDirectory() as home:
        output = subprocess.check_output(
            [python_for(release), "-c", LIST_COMMANDS], env=airflow_env(Path(home)), cwd=home
        )
    return json.loads(output.splitlines()[-1])


def vocabulary_of(release: Release) -> dict:
    package = source_of(release) / "airflow"
    files = [file for pattern in SOURCES for file in package.glob(pattern)]
    names = {name for file in files for name in _defined(ast.parse(file.read_bytes()))}
    sections = yaml.safe_load((package / "config_templates" / "config.yml").read_bytes())
    defaults = {
        name: str(option["default"])
        for section in sections.values()
        for name, option in section["options"].items()
    }
    names |= {*sections, *defaults}
    return {
        "names": sorted(name for name in names if re.fullmatch(r"[A-Za-z]\w*", name)),
        "defaults": {name: float(text) for name, text in defaults.items() if NUMBER.match(text)},
        "commands": _commands(release),
    }


if __name__ == "__main__":
    table = {line: vocabulary_of(release) for line, release in NEWEST.items()}
    TABLE.write_text(json.dumps(table, indent=0, sort_keys=True) + "\n", encoding="utf-8")
