"""The answers of `why` for a terminal, and as JSON."""

from collections.abc import Mapping
from datetime import tzinfo
from typing import Any

from dagclock.diagnosis.reasons import Reason
from dagclock.diagnosis.why import Answers
from dagclock.model.instants import spell
from dagclock.model.release import Release
from dagclock.views import why_words, wording
from dagclock.views.finding_text import settling_options
from dagclock.views.gap_words import backfill_command
from dagclock.views.terminal import Terminal


def show_answers(terminal: Terminal, answers: Answers, zone: tzinfo) -> None:
    terminal.line((f"At {spell(answers.at, zone)}", "bold"))
    for who, told in why_words.tellings(answers):
        colour = "bold green" if told.code == "ran" else "bold yellow"
        terminal.line()
        terminal.line((f"{who}: ", "bold"), (told.code, colour))
        terminal.paragraph(told.message)
        if options := settling_options(told.needs):
            terminal.paragraph(" ".join(options), label=("To settle it: ", "green"))
        for label, words in told.runs_around.items():
            terminal.paragraph(words, label=(label, "cyan"))
        for dates, command in told.gaps:
            terminal.paragraph(dates, label=("Missing: ", "cyan"))
            if command:
                terminal.line((f"    {command}", ""))
        terminal.paragraph(wording.chapter(told.chapter), style="dim")
    for heading, sentences in why_words.caveats(answers).items():
        terminal.heading(heading)
        for sentence in sentences:
            terminal.paragraph(sentence, label=("- ", "dim"))


def answers_json(answers: Answers, asked: Mapping[str, Release]) -> dict[str, Any]:
    """`asked` gives the release for each name that was typed."""
    return {
        "at": answers.at.isoformat(),
        "answers": [
            {"airflow": int(name) if name.isdecimal() else name, **_reason_json(reason)}
            for name, release in asked.items()
            for reason in answers.reasons
            if reason.release.name == release.name
        ],
        "assumptions": why_words.assumptions(answers),
        "live_only": why_words.live_only(answers),
    }


def _reason_json(reason: Reason) -> dict[str, Any]:
    return {
        "release": reason.release.name,
        "dag_id": reason.dag_id,
        "file": reason.file,
        "at": reason.at.isoformat(),
        "code": reason.code,
        "codes": reason.codes,
        "message": why_words.message(reason),
        "chapter": reason.chapter,
        "run": reason.run and reason.run.as_json(),
        "previous_at": reason.previous_at and reason.previous_at.isoformat(),
        "next_at": reason.next_at and reason.next_at.isoformat(),
        "next_is_known": reason.next_is_known,
        "missing": [
            {
                "runs": gap.runs,
                "dates": [date.isoformat() for date in gap.dates],
                "last": gap.last.isoformat(),
                "backfill": backfill_command(reason, gap),
            }
            for gap in reason.gaps
        ],
        "unknown": [
            {"line": s.line, "what": s.what, "place": s.place, "options": settling_options(s.needs)}
            for s in reason.blind_spots
        ],
    }
