"""The form, with an answer in it. A control's name is its field in `State`."""

from collections.abc import Mapping

from dagclock.explorer.events import CONTROLS, MOST_EVENTS
from dagclock.explorer.render.html import Child, Html, join, tag
from dagclock.explorer.render.parts import section, setter
from dagclock.explorer.state import EXAMPLE
from dagclock.model.instants import zone_names
from dagclock.model.limits import MAX_BYTES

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
    "runs_take": "Later runs…",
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
    presets = (setter("schedule", preset, preset) for preset in PRESETS)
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
        section("why", "Why no run at…?", _text("why", "A time in your zone", TIME), slot("why")),
        slot("details"),
    )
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
        tag("div.x-columns", panel, _settings(), answers),
        tag("input", type="hidden", name="count"),
        tag("input", type="hidden", name="dag"),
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


def _source(label: str, **attributes: str) -> Html:
    hint = "Paste a whole DAG file. It is read, and never run."
    box = tag("textarea", rows=12, wrap="off", placeholder=hint, **_AS_TYPED, **attributes)
    return _label(label, box)


def _choice(name: str, label: str, options: Mapping[str, str], kind: str = "x-choice") -> Html:
    """The first option is the default."""
    buttons = (
        tag("label", tag("input", type="radio", name=name, value=value, checked=not index), words)
        for index, (value, words) in enumerate(options.items())
    )
    return tag(f"fieldset.x-control.{kind}", tag("legend", label), tag("div", buttons))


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
        _choice("version", "Airflow", {"": "Both", "2": "2", "3": "3"}),
        _only_in(
            "schedule",
            _text("dag_zone", "The DAG's zone", "UTC", list="x-zones"),
            _text("start", "start_date, in that zone", "when it is deployed"),
            _select("catchup", {"": "False", "on": "True", "unset": "not set"}, name="catchup"),
            _text(most, most, "default", inputmode="numeric"),
        ),
        _only_in(
            "file",
            _text("start", "start_date, in its own zone", kept),
            _select("catchup", {"": kept, "off": "False", "on": "True"}, name="catchup"),
            _text(most, most, kept, inputmode="numeric"),
        ),
        _only_in("schedule file", _text("runs_take", "Each run takes", "no time; try 90m")),
        _text("zone", "Your zone", "UTC", list="x-zones"),
        _only_in(
            "schedule file",
            _text("now", "The present, in your zone", "now"),
            _text("unpaused", "Unpaused at", "the present"),
        ),
        _only_in("story", _text("until", "The story ends (UTC)", TIME)),
        _only_in(
            "story",
            _label(
                "Settings, as in airflow.cfg",
                tag(
                    "textarea",
                    name="config",
                    rows=3,
                    placeholder="catchup_by_default=True",
                    **_AS_TYPED,
                ),
            ),
        ),
    )


def _story() -> Html:
    """`data-key` names an event's field, and `data-actions` the events that have it."""

    def text(key: str, label: str, placeholder: str = "") -> Html:
        return _label(label, tag("input", data_key=key, placeholder=placeholder, **_AS_TYPED))

    controls = {
        "at": text("at", "When (UTC)", TIME),
        "do": _select("What happens", ACTIONS, data_key="do"),
        "dag_id": text("dag_id", "DAG"),
        "logical_date": text("logical_date", "Logical date", "none"),
        "from": text("from", "From", TIME),
        "to": text("to", "To", TIME),
        "uri": text("uri", "Asset URI"),
        "seconds": text("seconds", "Take", "90m"),
        "state": _select("And", {"success": "succeed", "failed": "fail"}, data_key="state"),
        "source": _source("The file", data_key="source"),
    }
    row = tag(
        "li.x-group",
        (
            tag("div", control, data_actions=" ".join(a for a in CONTROLS if key in CONTROLS[a]))
            for key, control in controls.items()
        ),
        tag("button.x-remove", "\N{MULTIPLICATION SIGN}", type="button", aria_label="Remove event"),
    )
    return join(
        tag("template", row, id="x-event"),
        tag("ol", id="x-events", aria_label="Events"),
        tag("div.x-chips", tag("button", "Add an event", type="button", id="x-add")),
    )
