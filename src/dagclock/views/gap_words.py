"""The dates that a history lacks, and the command that would fill them."""

import shlex

from dagclock.diagnosis.reasons.reason import Gap, Reason
from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.views.phrases import listed

MOST_GAPS, MOST_DATES = 10, 7  # That are shown as text.


def backfill_command(reason: Reason, gap: Gap) -> str | None:
    """For a POSIX shell. None where catchup will make the runs."""
    if gap.is_coming or not (dag_id := reason.dag_id):
        return None
    first, last = gap.backfill_from.isoformat(), gap.backfill_to.isoformat()
    is_like_option = dag_id.startswith("-")
    if not reason.release.scheduler_runs_backfills:
        dag = ["--", dag_id] if is_like_option else [dag_id]
        words = ["dags", "backfill", "--start-date", first, "--end-date", last, *dag]
    else:
        dag = [f"--dag-id={dag_id}"] if is_like_option else ["--dag-id", dag_id]
        words = ["backfill", "create", *dag, "--from-date", first, "--to-date", last]
        if gap.depends_on_past:
            words += ["--reprocess-behavior", "failed"]
    return shlex.join(["airflow", *words])


def gap_words(reason: Reason) -> list[tuple[str, str | None]]:
    """The gaps that are nearest to the instant, in order, each with its command."""
    nearest = sorted(
        reason.gaps, key=lambda gap: min(abs(d - reason.at) for d in (gap.dates[0], gap.last))
    )
    lines = [(_dates(g, reason), backfill_command(reason, g)) for g in sorted(nearest[:MOST_GAPS])]
    if others := nearest[MOST_GAPS:]:
        runs = counted(sum(gap.runs for gap in others), "more run")
        lines.append((f"{runs} at other times, which the JSON lists.", None))
    return lines


def _dates(gap: Gap, reason: Reason) -> str:
    if gap.runs <= MOST_DATES:
        dates = listed(spell(date, reason.zone) for date in gap.dates)
    else:
        dates = f"{spell(gap.dates[0], reason.zone)} to {spell(gap.last, reason.zone)}"
    coming = " Catchup makes up for that once nothing holds the DAG back." if gap.is_coming else ""
    return f"{counted(gap.runs, 'run')}, dated {dates}.{coming}"
