"""The settings that `--config` gives, each as a file or as `NAME=VALUE`."""

import os
from collections.abc import Iterable
from pathlib import Path

from dagclock.errors import DagclockError
from dagclock.model.limits import read_limited
from dagclock.model.scenario_format import located
from dagclock.views.typed_settings import entries_in, entries_named


def is_setting(config: str) -> bool:
    """Whether `config` is meant as `NAME=VALUE`, and not as a file."""
    return "=" in config and not os.path.lexists(config)


def entries_from(configs: Iterable[str]) -> dict[str, str]:
    """Each setting's text, by "section.name". A later one of `configs` overrides an earlier."""
    entries: dict[str, str] = {}
    for config in configs:
        if is_setting(config):
            entries |= entries_named([config])
        else:
            with located(config):
                entries |= _in_file(Path(config))
    return entries


def _in_file(path: Path) -> dict[str, str]:
    try:
        return entries_in(read_limited(path).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise DagclockError("it is not saved as UTF-8, so Airflow cannot read it") from None
