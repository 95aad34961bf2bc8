"""What the DAGs say that could change an answer, and that the simulator does not play."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from dagclock.diagnosis.reasons.reason import BlindSpot, Reason, cause
from dagclock.model.dag import Dag, producers_among, with_producers

# Each of these says that no update came, which is not so certain beside an alias or a watcher.
NO_UPDATE = ("no-update", "and-incomplete", "uri-differs", "no-schedule")


def unmodelled_near(dag: Dag, dags: Collection[Dag], *, with_tasks: bool) -> Iterator[BlindSpot]:
    """All that bears on when `dag` gets its runs, in it and in the other `dags`."""
    for each in dag.unmodelled:
        if each.reach == "runs" or (with_tasks and each.reach == "tasks"):
            yield BlindSpot(each.line, each.what)
    if not dag.condition:
        return
    feeding = {each.dag_id for each in with_producers(dag, producers_among(dags))}
    for other in dags:
        for each in other.unmodelled if other.dag_id != dag.dag_id else ():
            if other.dag_id in feeding or each.reach == "assets":
                yield BlindSpot(each.line, each.what, other.dag_id)


def with_blind_spots(reason: Reason, spots: Collection[BlindSpot]) -> Reason:
    """The same reason, which names them and claims no more than is left certain."""
    if not spots:
        return reason
    causes = [each for each in reason.causes if each.code != "unknown"]
    spots = tuple(dict.fromkeys([*reason.blind_spots, *spots]))
    if causes and causes[0].code in NO_UPDATE:
        causes = [cause("unknown", "updates", spots=spots), *causes]
    else:
        causes.append(cause("unknown", "also", spots=spots))
    return replace(reason, causes=tuple(causes), blind_spots=spots, next_is_known=False)
