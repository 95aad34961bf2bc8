"""The answer of `diff`, for a terminal and as JSON."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

from dagclock.dagfile import Unknown
from dagclock.diagnosis.edits import Edit, RunChanges, RunPair
from dagclock.diagnosis.question import Question
from dagclock.model.instants import spell
from dagclock.model.plurals import counted
from dagclock.model.run import Run
from dagclock.views import dag_words, wording
from dagclock.views.explain_json import Asked, Json, by_version, run_json, runs_json, unknown_json
from dagclock.views.finding_text import place, show_unknown
from dagclock.views.phrases import alike, sentence, some_of
from dagclock.views.sentences import rejection_words
from dagclock.views.terminal import Terminal

CHAPTER = 12


class WordedEdit(NamedTuple):
    """What an edit does. It has no runs in it, so another process can work it out."""

    told: dict[str, list[str]]  # By the release's name.
    unknowns: list[Unknown]

    def joined(self, other: "WordedEdit") -> "WordedEdit":
        """With what the same edit does on other releases."""
        return WordedEdit(self.told | other.told, sorted({*self.unknowns, *other.unknowns}))


def edit_words(edit: Edit) -> WordedEdit:
    return WordedEdit(_told(edit), edit.unknowns)


def edit_json(edit: Edit, asked: Asked) -> Json:
    def pairs_json(pairs: Sequence[RunPair]) -> list[Json]:
        return [{"old": run_json(old), "new": run_json(new)} for old, new in pairs]

    changes = edit.changes
    return {
        "dag_id": edit.dag.dag_id,
        "file": edit.dag.file,
        "line": edit.dag.line,
        "change": edit.kind,
        "at_once": by_version(asked, changes, lambda each: runs_json(each.at_once)),
        "backlog": by_version(asked, changes, lambda each: each.backlog),
        "lost": by_version(asked, changes, lambda each: runs_json(each.lost)),
        "added": by_version(asked, changes, lambda each: runs_json(each.added)),
        "moved": by_version(asked, changes, lambda each: pairs_json(each.moved)),
        "redated": by_version(asked, changes, lambda each: pairs_json(each.redated)),
        "until": by_version(asked, changes, lambda each: each.until and each.until.isoformat()),
        "message": by_version(asked, _told(edit), " ".join),
        "unknown": [unknown_json(unknown) for unknown in edit.unknowns],
    }


def assumptions(question: Question) -> list[str]:
    return [
        "The old files have been running since their start_date, and every run succeeds at once.",
        f"The new ones are deployed at {spell(question.now, question.reader_zone)}, on "
        f"{dag_words.installation(question)}.",
        "A new DAG is unpaused at once.",
    ]


def show_edits(
    terminal: Terminal, edits: Sequence[tuple[Edit, WordedEdit]], question: Question
) -> None:
    for edit, words in edits:
        _show_edit(terminal, edit, words)
        terminal.line()
    if edits:
        terminal.line(
            (f"{counted(len(edits), 'DAG')} changed. ", "bold"), (wording.chapter(CHAPTER), "dim")
        )
    else:
        terminal.line(("No DAG's schedule changes.", "bold"))
    terminal.heading(wording.ASSUMED)
    terminal.paragraph(" ".join(assumptions(question)), style="dim")


def _show_edit(terminal: Terminal, edit: Edit, words: WordedEdit) -> None:
    dag = edit.dag
    where = f"  {place(dag.file, dag.line)}"
    terminal.line((dag.dag_id or "?", "bold"), (f" {edit.kind}", "cyan"), (where, "dim"))
    for label, side in (("Before: ", edit.old), ("After:  ", edit.new)):
        if side:
            terminal.paragraph(dag_words.summary(side), label=(label, "dim"))
    for who, sentences in alike(words.told).items():
        terminal.line((f"  {who}", "bold"))
        for each in sentences:
            terminal.paragraph(each, indent=4)
    for unknown in words.unknowns:
        show_unknown(terminal, dag.file, unknown)


def _told(edit: Edit) -> dict[str, list[str]]:
    """By the release's name, what the edit does."""
    told = {}
    for name in (release.name for release in edit.dag.question.releases):
        said = []
        if rejection := edit.rejections.get(name):
            said.append(
                f"It fails to import. Line {rejection.line}: {sentence(rejection_words(rejection))}"
            )
        if changes := edit.changes.get(name):
            said += _sentences(changes, edit.dag.display_zone)
        if said:
            told[name] = said
    return told


def _sentences(changes: RunChanges, zone: tzinfo) -> list[str]:
    def due(run: Run) -> str:
        return spell(run.run_after, zone)

    def dates(run: Run) -> str:
        if not (interval := run.data_interval):
            return "no dates"
        if interval.start == interval.end:
            return f"the ds {run.ds} and an empty interval"
        return f"the ds {run.ds} and an interval from {spell(interval.start, zone)}"

    def first_of(runs: Sequence[Run]) -> str:
        return f"due at {due(runs[0])}, with {dates(runs[0])}"

    said = ["No run is made at once."]
    if changes.at_once:
        first = "It is" if changes.backlog == 1 else "The first is"
        said = [
            f"Makes {counted(changes.backlog, 'run')} at once. {first} {first_of(changes.at_once)}."
        ]
    if changes.repeated_ds:
        said.append(f"Runs again for a ds that has had its run: {some_of(changes.repeated_ds)}.")
    later = []
    for verb, runs in (("Loses", changes.lost), ("Gains", changes.added)):
        if runs:
            later.append(f"{verb} {counted(len(runs), 'run')}. The first is {first_of(runs)}.")
    for old, new in changes.moved[:1]:
        moved = counted(len(changes.moved), "run")
        later.append(f"Moves {moved}. The ds {old.ds} is due at {due(new)}, not {due(old)}.")
    for old, new in changes.redated[:1]:
        later.append(
            f"Dates {counted(len(changes.redated), 'run')} differently. The one due at {due(old)} "
            f"has {dates(new)}, where it had {dates(old)}."
        )
    if changes.until:
        until = spell(changes.until, zone).rsplit(" ", 2)[0]
        later.append(f"Counted up to {until}." if later else f"No later run changes by {until}.")
    return said + later
