// Reads and writes the form. It knows no schedule: dagclock.explorer makes all that is shown.
import { redraw } from "./redraw.js";

/**
 * @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @typedef {import("./python.js").Fields} Fields
 */

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const form = /** @type {HTMLFormElement} */ (part("explorer"));
const events = part("x-events");
const MOST_IN_SIGHT = 100;

/**
 * @param {string} selector
 * @param {Element} within
 */
const all = (selector, within = form) =>
  /** @type {Control[]} */ ([...within.querySelectorAll(selector)]);

/** Several modes have a control of one name. Only the present mode's is enabled. */
export const named = (/** @type {string} */ name) => all(`[name="${name}"]:enabled`);

/** Shows the controls of the chosen mode, and those of each event's action. */
export function arrange() {
  const mode = all("[name=mode]:checked")[0].value;
  for (const set of all("[data-modes]")) {
    set.hidden = set.disabled = !set.dataset.modes?.includes(mode);
  }
  for (const row of events.children) {
    const action = all("[data-key=do]", row)[0].value;
    for (const holder of all("[data-actions]", row)) {
      holder.hidden = !holder.dataset.actions?.split(" ").includes(action);
    }
  }
  part("x-add").hidden = events.children.length >= Number(form.dataset.mostEvents);
  part("x-count").textContent =
    events.children.length > 1 ? `${events.children.length} events` : "";
  // It needs a long file laid out, which Python should not have to wait for.
  requestAnimationFrame(() => all(".x-numbered textarea").forEach(numberLines));
}

/** @param {Element} row */
function readEvent(row) {
  const controls = all("[data-actions]:not([hidden]) [data-key]", row).filter(({ value }) => value);
  return Object.fromEntries(controls.map(({ dataset, value }) => [dataset.key, value]));
}

/** @returns {Fields} */
export function read() {
  const rows = [...events.children].map(readEvent);
  const data = new FormData(form);
  const version = data.getAll("version").join();
  return { ...Object.fromEntries(data), version, events: JSON.stringify(rows) };
}

/** @param {Control} control */
const isTicked = (control) => control.type === "radio" || control.type === "checkbox";

/**
 * @param {Control} control
 * @param {string} value For boxes to tick, their values with commas between.
 */
function set(control, value) {
  if (control instanceof HTMLInputElement && isTicked(control)) {
    control.checked = value.split(",").includes(control.value);
  } else if (
    !(control instanceof HTMLSelectElement) ||
    [...control.options].some((option) => option.value === value)
  ) {
    control.value = value;
  }
}

/** @param {Control} control */
const keyOf = (control) =>
  `${control.closest("[data-modes]")?.getAttribute("data-modes") ?? ""}/${control.name}`;

/** What the controls of every mode hold. */
export function readAll() {
  const { mode, version, events } = read();
  const typed = all("[name]").filter((control) => !isTicked(control));
  const values = Object.fromEntries(typed.map((control) => [keyOf(control), control.value]));
  return { ...values, "/mode": mode, "/version": version, events };
}

/**
 * @param {Fields} values As `readAll` gave them.
 * @param {Set<string>} spared The names of controls to leave as they are.
 */
export function fillAll(values, spared) {
  for (const control of all("[name]").filter(({ name }) => !spared.has(name))) {
    set(control, values[keyOf(control)] ?? "");
  }
  fill({ events: values.events });
}

/** Numbers the lines of a file that are in sight. @param {Element} box */
export function numberLines(box) {
  const numbers = box.closest(".x-numbered")?.querySelector(".x-numbers");
  if (!(numbers instanceof HTMLElement && box instanceof HTMLTextAreaElement)) return;
  const height = Number.parseFloat(getComputedStyle(box).lineHeight);
  const above = Math.floor(box.scrollTop / height);
  const count = Math.min(
    box.value.split("\n", above + MOST_IN_SIGHT).length - above,
    MOST_IN_SIGHT,
  );
  numbers.dataset.lines = Array.from({ length: count }, (_, row) => above + row + 1).join("\n");
  numbers.style.setProperty("--scrolled", `${box.scrollTop - above * height}px`);
}

/** @param {Fields} values */
export function addEvent(values) {
  const template = /** @type {HTMLTemplateElement} */ (part("x-event"));
  const row = /** @type {Element} */ (template.content.cloneNode(true).firstChild);
  for (const control of all("[data-key]", row)) {
    set(control, values[control.dataset.key ?? ""] ?? control.value);
  }
  events.append(row);
  return row;
}

/** @param {Fields} values Its `mode`, if it has one, is set first. */
export function fill({ mode, ...others }) {
  for (const [name, value] of Object.entries(mode ? { mode, ...others } : others)) {
    if (name === "events") {
      events.replaceChildren();
      JSON.parse(value || "[]").forEach(addEvent);
    }
    for (const control of named(name)) set(control, value);
    if (name === "mode") arrange();
  }
  arrange();
}

/** @type {Fields} */
const shown = {};

/** @param {Fields} slots HTML, by the name of its place. */
export function show(slots) {
  const focused = document.activeElement;
  for (const [name, html] of Object.entries(slots)) {
    if (shown[name] === html) continue;
    shown[name] = html;
    redraw(all(`[data-slot=${name}]`)[0], html);
  }
  if (focused && !focused.isConnected) {
    const standIn = { "x-more": "x-fewer", "x-fewer": "x-more" }[focused.id] ?? "";
    (part(focused.id) ?? part(standIn))?.focus({ preventScroll: true });
  }
}

const alert = part("x-problem");

/** Puts the message beside the control at fault. @param {import("./python.js").Problem} [problem] */
export function blame(problem) {
  const row = events.children[problem?.event ?? -1];
  const [control] = row
    ? all(`[data-actions]:not([hidden]) [data-key=${problem?.field}]`, row)
    : named(`${problem?.field}`);
  for (const other of all("[aria-invalid]")) {
    other.ariaInvalid = null;
    other.removeAttribute("aria-describedby");
  }
  control?.setAttribute("aria-invalid", "true");
  control?.setAttribute("aria-describedby", alert.id);
  const group = control ? control.closest(".x-group") : part("x-top");
  if (group) group.append(alert);
  else control.closest(".x-control")?.after(alert);
  alert.textContent = problem?.message ?? "";
}
