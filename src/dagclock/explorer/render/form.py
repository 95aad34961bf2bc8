"""The form, with an answer in it. A control's name is its field in `State`."""

from collections.abc import Mapping

from dagclock.explorer.dag_code import PRESETS
from dagclock.explorer.events import CONTROLS, MOST_EVENTS, STATES
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import section, setter
from dagclock.explorer.state import EXAMPLE
from dagclock.model.instants import zone_names
from dagclock.model.limits import MAX_BYTES
from dagclock.model.release import NEWEST, RELEASES

ACTIONS = {
    "deploy": "Deploy a file",
    "unpause": "Unpause",
    "pause": "Pause",
    "drain": "Drain",
    "trigger": "Trigger a run",
    "clear": "Clear a run or task",
    "mark": "Mark a task",
    "backfill": "Backfill",
    "asset_event": "Update an asset",
    "runs_take": "Later runs…",
    "task_takes": "Later tries of a task…",
    "pool": "Set a pool",
    "scheduler_down": "Scheduler stops",
    "scheduler_up": "Scheduler starts",
}
ENDINGS = {"success": "succeed", "failed": "fail", "skipped": "skip"}
TIME = "2025-01-31 09:00"
# A spelling checker may send the text to a server.
_AS_TYPED = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


def form(slots: Mapping[str, str]) -> Html:
    """`slots` are the parts of the first answer."""

    def slot(name: str) -> Html:
        return tag("div", Html(slots.get(name, "")), data_slot=name)

    modes = {"schedule": "Schedule", "file": "DAG file", "story": "Story"}
    presets = (setter("schedule", preset, preset) for preset in (*PRESETS, "timedelta(hours=6)"))
    panel = tag(
        "div.x-panel",
        _only_in("schedule", _schedule(slot("fields"))),
        _only_in("file", _source("A DAG file", name="source")),
        _only_in("story", _story()),
        slot("reading"),
        _only_in("schedule", tag("div.x-chips.x-presets", presets), aria_label="Presets"),
    )
    answers = tag(
        "div.x-answers",
        tag("p.x-muted", "This is the last good result.", id="x-stale"),
        slot("results"),
        section(
            "why",
            "Why no run at…?",
            _text("why", "A day or a time, in your zone", TIME),
            slot("why"),
        ),
        slot("details"),
        id="x-answers",
    )
    return tag(
        "form.explorer",
        tag(
            "div.x-bar",
            _tabs("mode", "What to try", modes),
            tag("p.x-muted", id="x-status", role="status"),
            tag(
                "div.x-chips",
                tag("button", "Copy link", type="button", id="x-copy-link"),
                tag("a.x-skip", "To the results", href="#x-answers"),
            ),
        ),
        tag("noscript", tag("p", "This is a fixed example. To change it, turn JavaScript on.")),
        tag("div.x-group", tag("p", id="x-problem", role="alert"), id="x-top"),
        tag("div.x-columns", panel, _settings(), answers),
        tag("input", type="hidden", name="count"),
        tag("input", type="hidden", name="dag"),
        slot("names"),
        tag("datalist", (tag("option", value=name) for name in sorted(zone_names())), id="x-zones"),
        id="explorer",
        method="dialog",  # Such a form is sent nowhere, even before the script has run.
        data_most_characters=MAX_BYTES,
        data_most_events=MOST_EVENTS,
    )


def _only_in(modes: str, *content: Child, **attributes: str) -> Html:
    is_off = EXAMPLE.mode not in modes.split()
    return tag("fieldset", *content, data_modes=modes, hidden=is_off, disabled=is_off, **attributes)


def _label(words: str, control: Html) -> Html:
    return tag("label.x-control", tag("span", words), control)


def _text(name: str, label: str, placeholder: str, **attributes: str) -> Html:
    return _label(
        label, tag("input", name=name, placeholder=placeholder, **_AS_TYPED, **attributes)
    )


def _box(label: str, placeholder: str, rows: int, **attributes: str) -> Html:
    box = tag("textarea", rows=rows, wrap="off", placeholder=placeholder, **_AS_TYPED, **attributes)
    return _label(label, box)


def _source(label: str, **attributes: str) -> Html:
    hint = "Paste a whole DAG file. It is read, and never run."
    numbers = tag("div.x-numbers", aria_hidden="true")
    return tag("div.x-numbered", _box(label, hint, 12, **attributes), numbers)


def _releases() -> Html:
    boxes = (
        tag(
            "label",
            tag(
                "input", type="checkbox", name="version", value=name, checked=it in NEWEST.values()
            ),
            name,
        )
        for name, it in RELEASES.items()
    )
    legend = tag("legend", "Airflow releases")
    return tag("fieldset.x-control.x-releases", legend, tag("div", boxes))


def _tabs(name: str, label: str, options: Mapping[str, str]) -> Html:
    """The first option is the default."""
    buttons = (
        tag("label", tag("input", type="radio", name=name, value=value, checked=not index), words)
        for index, (value, words) in enumerate(options.items())
    )
    return tag("fieldset.x-control.x-tabs", tag("legend", label), tag("div", buttons))


def _select(label: str, options: Mapping[str, str], **attributes: str) -> Html:
    choices = (tag("option", words, value=value) for value, words in options.items())
    return _label(label, tag("select", choices, **attributes))


def _schedule(fields: Html) -> Html:
    label = "A cron expression, a preset or a timedelta"
    box = _text("schedule", label, EXAMPLE.schedule, value=EXAMPLE.schedule)
    return tag("div.x-group.x-schedule", box, fields)


def _settings() -> Html:
    most, kept = "max_active_runs", "as in the file"
    return tag(
        "div.x-settings",
        _releases(),
        _only_in(
            "schedule",
            _text("dag_zone", "The DAG's zone", "UTC", list="x-zones"),
            _text("start", "start_date, in that zone", "on deploying"),
            _select("catchup", {"": "False", "on": "True", "unset": "not set"}, name="catchup"),
            _text(most, most, "default", inputmode="numeric"),
        ),
        _only_in(
            "file",
            _text("start", "start_date, in its own zone", kept),
            _select("catchup", {"": kept, "off": "False", "on": "True"}, name="catchup"),
            _text(most, most, kept, inputmode="numeric"),
        ),
        _only_in("schedule file", _text("runs_take", "Each run takes", "0; try 90m")),
        _text("zone", "Your zone", "UTC", list="x-zones"),
        _only_in(
            "schedule file",
            _text("now", "The present, in your zone", "now"),
            _text("unpaused", "Unpaused at", "the present"),
        ),
        _only_in(
            "story",
            _text("until", "The story ends (UTC)", TIME),
            _select(
                "Tasks in the timeline",
                {"": "if they matter", "on": "shown", "off": "hidden"},
                name="tasks",
            ),
        ),
        _only_in(
            "file story",
            _box("Variables and environment", "NAME=VALUE\nUNSET=None", 2, name="variables"),
        ),
        _box("Settings, or a whole airflow.cfg", "catchup_by_default=True", 2, name="config"),
    )


def _story() -> Html:
    """`data-key` names an event's field, and `data-actions` the events that have it."""

    def text(key: str, label: str, placeholder: str = "", **attributes: str) -> Html:
        box = tag("input", data_key=key, placeholder=placeholder, **_AS_TYPED, **attributes)
        return held(_label(label, box), *(each for each in CONTROLS if key in CONTROLS[each]))

    def name(key: str, label: str, placeholder: str = "") -> Html:
        return text(key, label, placeholder, list=f"x-names-{key}")

    def ending(action: str) -> Html:
        words = {state: state if action == "mark" else ENDINGS[state] for state in STATES[action]}
        return held(_select("As" if action == "mark" else "And", words, data_key="state"), action)

    def held(control: Html, *actions: str) -> Html:
        return tag("div", control, data_actions=" ".join(actions))

    row = tag(
        "li.x-group",
        text("at", "When (UTC)", TIME),
        held(_select("What happens", ACTIONS, data_key="do"), *CONTROLS),
        name("dag_id", "DAG"),
        text("logical_date", "Logical date", "none"),
        name("run_id", "Or the run's id"),
        name("task_id", "Task"),
        text("from", "From", TIME),
        text("to", "To", TIME),
        name("uri", "Asset URI"),
        text("partition_key", "Partition key", "none"),
        name("name", "Pool"),
        text("slots", "Slots", inputmode="numeric"),
        text("seconds", "Take", "90m"),
        map(ending, STATES),
        held(_source("The file", data_key="source"), "deploy"),
        # Only a story from the book or the library has these.
        tag(
            "div.x-if-filled",
            text("path", "Its path", "none"),
            held(_box("What it imports, by path", "none", 3, data_key="modules"), "deploy"),
        ),
        tag("button.x-remove", "\N{MULTIPLICATION SIGN}", type="button", aria_label="Remove event"),
    )
    restart = tag("button", "Start again from it", type="button", id="x-restart")
    return join(
        tag(
            "div.x-chips",
            tag("span.x-muted", "This story does not have your latest schedule or file."),
            restart,
            id="x-behind",
            hidden=True,
        ),
        tag("template", row, id="x-event"),
        tag("ol", id="x-events", aria_label="Events"),
        tag(
            "div.x-chips.x-foot",
            tag("button", "Add an event", type="button", id="x-add"),
            tag("span.x-muted", id="x-count"),
        ),
    )
