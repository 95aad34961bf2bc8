"""The form, with an answer in it. A control's name is its field in `State`."""

from collections.abc import Mapping

from dagclock.explorer.events import CONTROLS, MOST_EVENTS
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import section, setter
from dagclock.explorer.state import EXAMPLE
from dagclock.instants import zone_names
from dagclock.limits import MAX_BYTES

PRESETS = (
    *("@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly", "@once", "@continuous"),
    "timedelta(hours=6)",
)
ACTIONS = {
    "deploy": "Deploy a file",
    "unpause": "Unpause",
    "pause": "Pause",
    "trigger": "Trigger a run",
    "clear": "Clear a run",
    "backfill": "Backfill",
    "asset_event": "Update an asset",
    "runs_take": "Change how runs go",
    "scheduler_down": "Scheduler stops",
    "scheduler_up": "Scheduler starts",
}
TIME = "2025-01-31 09:00"
# A spelling checker may send the text to a server.
_AS_TYPED = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


def form(slots: Mapping[str, str]) -> Html:
    """`slots` are the parts of the first answer."""

    def slot(name: str) -> Html:
        return tag("div", Html(slots.get(name, "")), data_slot=name)

    modes = {"schedule": "Schedule", "file": "DAG file", "story": "Story"}
    return tag(
        "form.explorer",
        tag(
            "div.x-bar",
            _choice("mode", "What to try", modes, kind="x-tabs"),
            tag("p.x-muted", id="x-status", role="status"),
            tag("div.x-chips", tag("button", "Copy link", type="button", id="x-copy-link")),
        ),
        tag("noscript", tag("p", "This is a fixed example. To change it, turn JavaScript on.")),
        tag("div.x-group", tag("p", id="x-problem", role="alert"), id="x-top"),
        tag(
            "div.x-panel",
            _only_in("schedule", _schedule(slot("fields"))),
            _only_in("file", tag("div.x-group", _source("source", "A DAG file", "name"))),
            _only_in("story", _story()),
            slot("reading"),
            _settings(),
        ),
        tag("p.x-muted", "Below is the last result that could be worked out.", id="x-stale"),
        slot("results"),
        section(
            "why",
            "Why no run at…?",
            tag("div.x-group.x-ask", _text("why", "An instant, in the zone shown", TIME)),
            slot("why"),
        ),
        slot("details"),
        tag("input", type="hidden", name="count"),
        tag("input", type="hidden", name="dag"),
        tag("datalist", (tag("option", value=name) for name in sorted(zone_names())), id="x-zones"),
        id="explorer",
        method="dialog",  # Such a form is sent nowhere, even before the script has run.
        data_most_characters=MAX_BYTES,
        data_most_events=MOST_EVENTS,
    )


def _only_in(modes: str, *content: Child) -> Html:
    is_off = EXAMPLE.mode not in modes.split()
    return tag("fieldset", *content, data_modes=modes, hidden=is_off, disabled=is_off)


def _label(words: str, control: Html, **attributes: str) -> Html:
    return tag("label.x-control", tag("span", words), control, **attributes)


def _text(name: str, label: str, placeholder: str, **attributes: str) -> Html:
    return _label(
        label, tag("input", name=name, placeholder=placeholder, **_AS_TYPED, **attributes)
    )


def _source(name: str, label: str, key: str, **attributes: str) -> Html:
    hint = "Paste a whole DAG file. It is read here in your browser, and never run."
    box = tag("textarea", rows=12, wrap="off", placeholder=hint, **{key: name}, **_AS_TYPED)
    return _label(label, box, **attributes)


def _choice(name: str, label: str, options: Mapping[str, str], kind: str = "x-choice") -> Html:
    """The first option is the default."""
    buttons = (
        tag("label", tag("input", type="radio", name=name, value=value, checked=not index), words)
        for index, (value, words) in enumerate(options.items())
    )
    return tag(f"fieldset.x-control.{kind}", tag("legend", label), tag("div", buttons))


def _schedule(fields: Html) -> Html:
    presets = (setter("schedule", preset, preset) for preset in PRESETS)
    label = "A cron expression, a preset or a timedelta"
    return tag(
        "div.x-group.x-schedule",
        _text("schedule", label, EXAMPLE.schedule, value=EXAMPLE.schedule),
        tag("div.x-chips", presets, role="group", aria_label="Presets"),
        fields,
    )


def _settings() -> Html:
    most = "max_active_runs"
    return tag(
        "div.x-group.x-settings",
        _choice("version", "Airflow", {"": "Both", "2": "2", "3": "3"}),
        _only_in(
            "schedule",
            _choice("catchup", "catchup", {"": "Off", "on": "On", "unset": "Unset"}),
            _text("start", "start_date, in the DAG's zone", "when deployed"),
            _text("dag_zone", "The DAG's zone", "UTC", list="x-zones"),
            _text(most, most, "default", inputmode="numeric"),
        ),
        _only_in(
            "file",
            _choice("catchup", "catchup", {"": "As in file", "off": "Off", "on": "On"}),
            _text("start", "start_date, in the DAG's zone", "as in the file"),
            _text(most, most, "as in the file", inputmode="numeric"),
        ),
        _only_in(
            "schedule file",
            _text("runs_take", "Each run takes", "no time; try 90m"),
            _text("now", "The present", "now"),
            _text("unpaused", "Unpaused at", "the present"),
        ),
        _only_in("story", _text("until", "The story ends (UTC)", TIME)),
        _text("zone", "Your zone", "UTC", list="x-zones"),
        _only_in(
            "story",
            _label(
                "Settings, as in airflow.cfg",
                tag(
                    "textarea",
                    name="config",
                    rows=1,
                    placeholder="catchup_by_default = True",
                    **_AS_TYPED,
                ),
            ),
        ),
    )


def _story() -> Html:
    def used_by(name: str) -> str:
        return " ".join(action for action, names in CONTROLS.items() if name in names)

    def text(name: str, label: str, placeholder: str = "") -> Html:
        control = tag("input", data_key=name, placeholder=placeholder, **_AS_TYPED)
        return _label(label, control, data_actions=used_by(name))

    def select(name: str, label: str, options: Mapping[str, str]) -> Html:
        choices = (tag("option", words, value=value) for value, words in options.items())
        return _label(label, tag("select", choices, data_key=name), data_actions=used_by(name))

    row = tag(
        "li.x-group",
        text("at", "When (UTC)", TIME),
        select("do", "What happens", ACTIONS),
        text("dag_id", "DAG"),
        text("logical_date", "Logical date"),
        text("from", "From", TIME),
        text("to", "To", TIME),
        text("uri", "Asset URI"),
        text("seconds", "Each takes", "90m"),
        select("state", "And", {"success": "succeeds", "failed": "fails"}),
        tag("button.x-remove", "\N{MULTIPLICATION SIGN}", type="button", aria_label="Remove event"),
        _source("source", "The file", "data_key", data_actions=used_by("source")),
    )
    return join(
        tag("template", row, id="x-event"),
        tag("ol", id="x-events", aria_label="Events"),
        tag("div.x-chips", tag("button", "Add an event", type="button", id="x-add")),
    )
