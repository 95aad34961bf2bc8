"""Reads `airflow dags list-runs -o json` as a shell saves it, or the REST API's reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, cast, get_args

from dagclock.errors import DagclockError
from dagclock.model.instants import instant
from dagclock.model.run import RunState, RunType
from dagclock.model.scenario_format import located

MAX_LISTING_BYTES = 50_000_000
HOW_TO_SAVE = "save the output of `airflow dags list-runs -o json`, or the REST API's dagRuns"
_COLOURS = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")  # Airflow adds them under `docker exec -t`.
# A log line may begin with a bracket too, but then a date follows.
_JSON_BEGINS = re.compile(r'[ \t]*(?=\[\s*[\]{]|\{\s*")')
_LINE_OF_JSON = re.compile(f"^{_JSON_BEGINS.pattern}", re.MULTILINE)
_TYPE_BY_PREFIX: dict[str, RunType] = {
    "scheduled": "scheduled",
    "backfill": "backfill",
    "asset_triggered": "asset_triggered",
    "dataset_triggered": "asset_triggered",
}


class ListedRun(NamedTuple):
    """Which of its dates are given depends on the release, and on how the list was made."""

    dag_id: str
    run_id: str
    run_type: RunType
    state: RunState
    logical_date: datetime | None
    run_after: datetime | None
    data_interval_start: datetime | None
    data_interval_end: datetime | None
    queued_at: datetime | None
    start_date: datetime | None
    end_date: datetime | None
    partition_key: str | None


@dataclass(frozen=True)
class Listing:
    runs: dict[str, list[ListedRun]]  # By DAG id.
    major: int | None  # The line of Airflow that wrote it, unless it is empty.
    is_one_page: bool


def read_listing(content: bytes) -> Listing:
    """Several lists or pages in one file add up. Raises `DagclockError` if it holds none."""
    text = _COLOURS.sub("", content.decode(json.detect_encoding(content), "replace"))
    pages = [page for value in _json_values(text) if (page := _as_page(value))]
    if not pages:
        raise DagclockError(f"there is no list of runs in it; {HOW_TO_SAVE}")
    found: dict[tuple[str, str], ListedRun] = {}
    major = None
    for number, entry in enumerate((e for page in pages for e in page["dag_runs"]), start=1):
        with located(f"run {number}"):
            run = _listed_run(entry)
        found[run.dag_id, run.run_id] = run
        major = 3 if run.run_after else 2
    by_dag: dict[str, list[ListedRun]] = {}
    for run in found.values():
        by_dag.setdefault(run.dag_id, []).append(run)
    totals = [total for page in pages if isinstance(total := page.get("total_entries"), int)]
    goes_on = pages[0].get("previous_cursor") or pages[-1].get("next_cursor")
    return Listing(by_dag, major, bool(goes_on) or max(totals, default=0) > len(found))


def _json_values(text: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(), 0
    while start := _JSON_BEGINS.match(text, place) or _LINE_OF_JSON.search(text, place):
        try:
            value, place = decoder.raw_decode(text, start.end())
        except json.JSONDecodeError as problem:
            raise DagclockError(
                f"its JSON is cut off or broken at line {problem.lineno}, column {problem.colno}"
            ) from None
        except (RecursionError, ValueError):
            raise DagclockError(f"its JSON is not a list of runs; {HOW_TO_SAVE}") from None
        yield value


def _as_page(value: Any) -> dict[str, Any] | None:
    """None for a log line that is JSON itself."""
    if isinstance(value, list):
        return {"dag_runs": value}
    if isinstance(value.get("dag_runs"), list):
        return dict(value)
    if "state" in value and ("run_id" in value or "dag_run_id" in value):
        return {"dag_runs": [value]}
    if "detail" in value:
        answer = value["detail"] or value.get("title")
        raise DagclockError(f"it is an error from the REST API: {answer!s:.200}")
    return None


def _listed_run(entry: Any) -> ListedRun:
    if not isinstance(entry, dict) or "task_id" in entry:
        raise DagclockError(f"it is not a DAG run; {HOW_TO_SAVE}")
    given = {name: value for name, value in entry.items() if value not in (None, "")}
    given.setdefault("run_id", given.get("dag_run_id"))
    given.setdefault("logical_date", given.get("execution_date"))
    for name in ("dag_id", "run_id", "state"):
        if not isinstance(given.get(name), str):
            raise DagclockError(f"it has no {name}; {HOW_TO_SAVE}")
    if given["state"] not in get_args(RunState):
        raise DagclockError(f"{given['state']!r:.40} is not the state of a run")
    if not (given["logical_date"] or "run_after" in given):
        raise DagclockError(f"it has no logical_date, execution_date or run_after; {HOW_TO_SAVE}")

    def date(name: str) -> datetime | None:
        with located(name):
            return instant(str(given[name])[:100]) if given.get(name) else None

    # The command gives no run_type, but Airflow keeps these beginnings of an id for itself.
    kind = str(given.get("run_type") or given["run_id"].partition("__")[0])
    return ListedRun(
        dag_id=given["dag_id"],
        run_id=given["run_id"],
        run_type=_TYPE_BY_PREFIX.get(kind, "manual"),
        state=cast(RunState, given["state"]),
        logical_date=date("logical_date"),
        run_after=date("run_after"),
        data_interval_start=date("data_interval_start"),
        data_interval_end=date("data_interval_end"),
        queued_at=date("queued_at"),
        start_date=date("start_date"),
        end_date=date("end_date"),
        partition_key=given.get("partition_key") and str(given["partition_key"]),
    )
