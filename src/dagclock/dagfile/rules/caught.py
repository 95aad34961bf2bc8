"""A DAG, asset or timetable that is made inside `try`.

Elsewhere the rules are applied once the whole file has been read. Here it matters at once whether
the call raises, since the file goes on in a handler if it does.
"""

from collections.abc import Sequence

from dagclock.dagfile.declared.constructed import Constructed
from dagclock.dagfile.declared.dags import DagObject
from dagclock.dagfile.declared.record import record, reject
from dagclock.dagfile.results import Rejection
from dagclock.dagfile.rules.conditions import asset_from
from dagclock.dagfile.rules.notes import Notes
from dagclock.dagfile.rules.outcome import apply_rules
from dagclock.dagfile.rules.schedules import schedule_of_class
from dagclock.interpreter.machine.state import State


def faults_of(made: Constructed, notes: Notes) -> Sequence[Rejection]:
    """What the call that made an asset or a timetable raises."""
    with notes.about(made.kind, made.line):
        if made.kind in ("Asset", "Dataset") and not made.unknown:
            asset_from(made, notes.rules)
        elif made.kind.endswith(("Timetable", "Schedule")) and not made.unknown:
            schedule_of_class(made, notes)
    return notes.fatal


def raise_if_refused(state: State, made: DagObject | Constructed) -> None:
    host = record(state)
    notes = Notes(host.release, host.plugins)
    state.spend(100)
    if isinstance(made, Constructed):
        faults = faults_of(made, notes)
    else:
        faults = apply_rules(made, notes).notes.fatal
    if not faults:
        return
    # Python binds the arguments before anything looks at them.
    fault = min(faults, key=lambda each: each.raises is not TypeError)
    kind = fault.raises or Exception
    if isinstance(made, DagObject) and issubclass(kind, state.path.caught):
        host.swallowed.append((made, fault))
    if fault.raises or issubclass(kind, state.path.caught):
        reject(state, kind, {notes.release.name: fault})
    else:
        state.path.risks += 1
        if isinstance(made, DagObject):
            made.doubt = made.doubt or state.unknown("whether the file catches its error")
