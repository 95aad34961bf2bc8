"""Holds a file's imports to each release's table, and tells what an imported name stands for."""

import re
from functools import lru_cache

from dagclock.dagfile.declared.record import record, reject
from dagclock.dagfile.results import Rejection
from dagclock.interpreter.machine.state import State
from dagclock.model.importable import ANY, Presence
from dagclock.model.release import RELEASES, Release

STANDARD = "airflow.providers.standard"
# A version of the provider that has this module refuses to load it on an older release.
WAITS_FOR_A_PERSON = f"{STANDARD}.operators.hitl."
# The modules of the `common.compat` provider that pass Airflow's names on.
PASSED_ON = re.compile(r"airflow\.providers\.common\.compat\.(?:sdk|assets|standard\.\w+)\.(.+)")
TIMEZONE = re.compile(r"airflow\.(?!providers\.)[\w.]+\.(timezone(?:\.\w+)?)")
FRONT_DOORS = ("airflow.sdk", "airflow.decorators")
# What a release that lacks a name may have in its place.
RENAMED = {"Dataset": "Asset", "Asset": "Dataset", "DummyOperator": "EmptyOperator"}


def airflow_key(dotted: str) -> str | None:
    """The reader's name for something under `airflow`, whichever module it was imported from.

    >>> airflow_key("airflow.models.dag.DAG"), airflow_key("airflow.sdk.Asset.ref")
    ('airflow.DAG', 'airflow.Asset.ref')
    >>> airflow_key("airflow.models.dag"), airflow_key("airflow.providers.http.Asset")
    (None, None)
    """
    if match := PASSED_ON.fullmatch(dotted) or TIMEZONE.fullmatch(dotted):
        return f"airflow.{match[1]}"
    parts = dotted.split(".")
    for end in range(len(parts) - 1, 0, -1):
        module = ".".join(parts[:end])
        if any(parts[end] in (each.importable.names(module) or ()) for each in RELEASES.values()):
            return ".".join(["airflow", *parts[end:]])
    return None


def public_names(module: str) -> set[str]:
    listed = (release.importable.names(module) or () for release in RELEASES.values())
    return {name for names in listed for name in names} - {ANY}


def is_module(dotted: str) -> bool:
    """Whether it is a module on some release, and nothing else on any."""
    found = {release.importable.find(dotted) for release in RELEASES.values()}
    return found - {Presence.ABSENT} == {Presence.MODULE}


def is_installed(module: str) -> bool:
    """Whether importing it can fail only for a reason that the table knows."""
    return module.partition(".")[0] == "airflow" and not _is_optional(module)


@lru_cache(maxsize=4096)
def _is_optional(dotted: str) -> bool:
    return f"{dotted}.".startswith("airflow.providers.") or any(
        release.importable.find(dotted) is Presence.OPTIONAL for release in RELEASES.values()
    )


def require(state: State, owner: str, name: str, kind: type[Exception]) -> None:
    """The file fails here on each release that lacks `owner` or its `name`."""
    if state.modules.is_patched(f"{owner}.{name}"):
        return
    if kind is ImportError and owner.startswith(STANDARD) and not state.path.caught:
        record(state).needs_standard_provider = True
        if f"{owner}.{name}.".startswith(WAITS_FOR_A_PERSON):
            reject(state, ImportError, _too_old_to_wait())
    if kind is ImportError and name and _is_optional(f"{owner}.{name}"):
        state.path.risks += 1
    for raised, lacking in _failures(owner, name, kind is ImportError).items():
        reject(state, raised, lacking)


def _too_old_to_wait() -> dict[str, Rejection]:
    too_old = [name for name, each in RELEASES.items() if not each.dag_rules.waits_for_people]
    reason = "the operators that wait for a person need Airflow 3.1 or later"
    return dict.fromkeys(too_old, Rejection(0, reason, "spelling"))


@lru_cache(maxsize=4096)
def _failures(
    owner: str, name: str, is_import: bool
) -> dict[type[Exception], dict[str, Rejection]]:
    dotted = f"{owner}.{name}" if name else owner
    kind = ImportError if is_import else AttributeError
    raised = {
        release.name: failure
        for release in RELEASES.values()
        if (failure := _failure(release, owner, dotted, kind))
    }
    failures: dict[type[Exception], dict[str, Rejection]] = {}
    for release_name, failure in raised.items():
        release = RELEASES[release_name]
        instead = _instead(release, dotted) if name else None
        reason = f"{who_lacks(release, set(raised))} has no {'' if name else 'module '}{dotted}"
        if instead:
            module, _, last = instead.rpartition(".")
            reason += f"; import {last} from {module}"
        failures.setdefault(failure, {})[release_name] = Rejection(
            0, reason, "spelling", missing_import=dotted, import_instead=instead
        )
    return failures


def _failure(
    release: Release, owner: str, dotted: str, kind: type[Exception]
) -> type[Exception] | None:
    find = release.importable.find
    if f"{dotted}.".startswith(f"{STANDARD}."):
        if not (find(dotted) is Presence.ABSENT and _no_standard_provider_has(dotted)):
            return None
    elif kind is ImportError and find(owner) is Presence.NAME:
        return ModuleNotFoundError
    if find(owner) is Presence.ABSENT:
        # If it is an attribute's owner, its own import has been reported.
        return ModuleNotFoundError if kind is ImportError else None
    return kind if find(dotted) is Presence.ABSENT else None


def _no_standard_provider_has(dotted: str) -> bool:
    """Any version may be installed, and a later one may have new names, but not old ones."""
    tables = [release.importable for release in RELEASES.values()]
    last = dotted.rpartition(".")[2]
    return (
        last.endswith(("Operator", "Sensor"))
        and all(each.find(dotted) is Presence.ABSENT for each in tables if each.names(STANDARD))
        and (last in RENAMED or any(each.homes(last) for each in tables))
    )


def who_lacks(release: Release, lacking: set[str]) -> str:
    """The widest name for `release` that is true of none but those `lacking`."""
    others = [each for each in RELEASES.values() if each.name not in lacking]
    if any(each.major == release.major for each in others):
        return str(release)
    return f"Airflow {release.major}" if others else "Airflow"


def _instead(release: Release, dotted: str) -> str | None:
    """Where `release` keeps the thing of that name, or the one that has taken its place."""
    name, table = dotted.rpartition(".")[2], release.importable
    if name == "timezone":
        return "airflow.utils.timezone"
    renamed = [name.replace(old, new) for old, new in RENAMED.items() if old in name]
    # Airflow 3 keeps a Dataset deep in its SDK, for its own shims.
    for each in renamed if name == "Dataset" and table.homes("Asset") else [name, *renamed]:
        if homes := table.homes(each) | {m for m in FRONT_DOORS if each in (table.names(m) or ())}:
            return f"{min(homes, key=_plainness)}.{each}"
    return None


def _plainness(module: str) -> tuple[bool, bool, bool, int, str]:
    """The SDK comes first and its inner modules last. Otherwise the shortest path is best."""
    return (
        module != "airflow.sdk",
        module not in FRONT_DOORS,
        module.startswith("airflow.sdk."),
        module.count("."),
        module,
    )
