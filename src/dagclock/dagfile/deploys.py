"""A folder as the `deploy` events of a scenario, one for each file that has a DAG."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dagclock.dagfile import ImportFailed, load_dags
from dagclock.dagfile.outside import Outside
from dagclock.dagfile.packing import pack_folder
from dagclock.errors import DagclockError, Unknowable
from dagclock.model.dag import Dag
from dagclock.model.release import Release
from dagclock.model.scenario_format import located


class FileDeploy(NamedTuple):
    fields: Mapping[str, object]  # Those of the event.
    dags: list[Dag]


def folder_deploys(
    folder: Path,
    release: Release,
    now: datetime,
    plugins: Mapping[str, type],
    outside: Outside,
    *,
    broken: bool,
) -> list[FileDeploy]:
    """Every file is read first, so that a bad one deploys nothing."""
    events: list[FileDeploy] = []
    homes: dict[str, Path] = {}
    for path, packed in pack_folder(folder, release, now, outside):
        fields = {"source": packed.source, "path": packed.path, "modules": packed.modules or None}
        try:
            with located(str(path)):
                dags = load_dags(packed, release, now, plugins, outside)
        except ImportFailed:
            if not broken:
                raise
            events.append(FileDeploy({**fields, "broken": True}, []))
            continue
        for dag in dags:
            if (other := homes.setdefault(dag.dag_id, path)) != path:
                raise Unknowable(f"{other} and {path} both have the DAG {dag.dag_id!r}")
        if dags:
            events.append(FileDeploy(fields, dags))
    if broken and not any("broken" in event.fields for event in events):
        raise DagclockError(f"broken: {release} imports every file in {folder}")
    if not events:
        raise DagclockError(f"{folder}: {release} finds no DAG in this folder")
    return events
