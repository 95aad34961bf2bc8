"""Reads Airflow's settings from an airflow.cfg, from `NAME=VALUE`, and from its environment.

These can hold secrets, so no message quotes a value but that of a setting that is used.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from dagclock.errors import DagclockError
from dagclock.model.release import BOOLEANS, SECTIONS, SETTING_VARIABLES, Settings

DEFAULTS = vars(Settings())
KEYS = {f"{section}.{name}" for name, section in SECTIONS.items()}


def pairs(given: Iterable[str]) -> dict[str, str]:
    """
    >>> pairs(["when=0 6 * * *", "query=a=b"])
    {'when': '0 6 * * *', 'query': 'a=b'}
    """
    parts = [each.partition("=") for each in given]
    if not all(name.strip() and equals for name, equals, _ in parts):
        raise DagclockError("write it as NAME=VALUE")
    return {name.strip(): value for name, _, value in parts}


def settings_from(entries: Mapping[str, str], environment: Mapping[str, str]) -> dict[str, Any]:
    """The values of those that bear on scheduling. The environment overrides the `entries`."""
    texts = {name: entries.get(f"{section}.{name}") for name, section in SECTIONS.items()}
    texts |= {
        SETTING_VARIABLES[name]: text
        for name, text in environment.items()
        if name in SETTING_VARIABLES
    }
    return {name: _value(name, text) for name, text in texts.items() if text is not None}


def entries_named(given: Iterable[str]) -> dict[str, str]:
    """By "section.name", from texts of the form `NAME=VALUE`."""
    return {_setting_named(name): text for name, text in pairs(given).items()}


def _setting_named(given: str) -> str:
    for variable, name in SETTING_VARIABLES.items():
        if given.lower() in (name, f"{SECTIONS[name]}.{name}", variable.lower()):
            return f"{SECTIONS[name]}.{name}"
    raise DagclockError(f"unknown setting {given!r}; known: {', '.join(DEFAULTS)}")


def entries_in(config: str) -> dict[str, str]:
    """By "section.name", from the text of an airflow.cfg."""
    import configparser  # Slow to import, and seldom needed.

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(config)
    except configparser.ParsingError as problem:
        line = getattr(problem, "lineno", None) or problem.errors[0][0]
        raise DagclockError(f"line {line} is not as in an airflow.cfg") from None
    entries = ((f"{s}.{name}", text) for s in parser.sections() for name, text in parser[s].items())
    # Airflow fills in $NAME from its own environment, so such a value stays unknown.
    return {key: text for key, text in entries if "$" not in text or key in KEYS}


def _value(name: str, text: str) -> object:
    default, text = DEFAULTS[name], text.strip()
    if isinstance(default, bool):
        if (value := BOOLEANS.get(text.partition("#")[0].strip().lower())) is None:
            raise DagclockError(f"{name} must be True or False, not {text!r:.40}")
        return value
    if isinstance(default, int):
        try:
            return int(text or default)  # Airflow's own airflow.cfg leaves one blank.
        except ValueError:
            raise DagclockError(f"{name} must be a whole number, not {text!r:.40}") from None
    if name == "dag_ignore_file_syntax" and text not in ("regexp", "glob"):
        raise DagclockError(f"{name} must be regexp or glob, not {text!r:.40}")
    if (name, text) == ("default_timezone", "system"):
        raise DagclockError(
            "default_timezone is that of Airflow's own computer; name it, as in "
            "default_timezone=Europe/Berlin"
        )
    return text
