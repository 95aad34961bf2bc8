// Sends each edit to Python, and keeps the address in step.
import { addEvent, arrange, blame, fill, form, named, part, read, show } from "./form.js";
import { python } from "./python.js";

const status = part("x-status");
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const browser = () => ({ zone, now: `${new Date().toISOString().slice(0, 16)}Z` });
/** The address's fragment, unless it names a place on the page. */
const linkIn = (fragment = location.hash.slice(1)) => (part(fragment) ? "" : fragment);


/** The form's link, and one that waits to be opened. */
let [link, unopened] = ["", linkIn()];
/** The controls that the reader has touched since that link was followed. */
const touched = new Set();
/** Until the reader changes something, the address stays as it was. */
let isEdited = false;
/** The last schedule or file, from which an empty story begins. */
let earlier = read();
let [isDue, isBusy, beginsStory] = [false, false, false];

async function refresh() {
  isDue = true;
  if (isBusy) return;
  isBusy = true;
  form.ariaBusy = "true";
  try {
    while (isDue) {
      await python.ready;
      isDue = false;
      await update();
    }
    status.textContent = "";
  } catch (error) {
    status.className = "x-notice";
    status.textContent = `Python could not be loaded, so this page cannot change: ${error}`;
  }
  isBusy = false;
  form.ariaBusy = "false";
}

async function update() {
  const refusal = unopened ? await open() : undefined;
  if (beginsStory) {
    beginsStory = false;
    fill((await python.ask({ begin_story: earlier, browser: browser() })).fill ?? {});
  }
  const state = read();
  if (state.mode !== "story") earlier = state;
  const reply = await python.ask({ show: state, browser: browser() });
  show(reply.slots ?? {});
  blame(refusal ?? reply.problem);
  form.dataset.result = reply.slots?.results === undefined ? "stale" : "fresh";
  link = reply.link ?? "";
  if (isEdited && !isDue) writeAddress();
}

/** Fills the form from the link, around what has been typed meanwhile. */
async function open() {
  const request = { open: unopened };
  unopened = "";
  const { fill: values = {}, problem } = await python.ask(request);
  const isTyped = ["schedule", "source", "events"].some((name) => touched.has(name));
  if (isTyped) touched.add("mode");
  fill(Object.fromEntries(Object.entries(values).filter(([name]) => !touched.has(name))));
  return problem;
}

function writeAddress() {
  try {
    history.replaceState(null, "", link ? `#${link}` : location.pathname);
  } catch {
    // Safari limits how often this may be done. "Copy link" does not depend on it.
  }
}

/** @param {string} name */
function edited(name) {
  isEdited = true;
  touched.add(name);
  arrange();
  const state = read();
  beginsStory ||= name === "mode" && state.mode === "story" && state.events === "[]";
  refresh();
}

/**
 * @param {HTMLElement} button
 * @param {string} text
 */
async function copy(button, text) {
  button.dataset.label ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser would not copy it";
  }
  setTimeout(() => button.replaceChildren(button.dataset.label ?? ""), 1500);
}

form.addEventListener("input", ({ target }) => {
  edited(/** @type {HTMLInputElement} */ (target).name || "events");
});

form.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button");
  if (button?.dataset.set) {
    fill({ [button.dataset.set]: button.value });
    edited(button.dataset.set);
  } else if (button?.id === "x-copy-link") {
    copy(button, link ? new URL(`#${link}`, location.href).href : location.href);
  } else if (button?.id === "x-copy-code") {
    copy(button, part("x-source").textContent ?? "");
  } else if (button?.id === "x-add") {
    /** @type {Record<string, string>[]} */
    const rows = JSON.parse(read().events);
    const { at = "", dag_id = "" } = Object.assign({}, ...rows);
    addEvent({ at, dag_id, do: dag_id ? "trigger" : "deploy" })
      .querySelector("input")
      ?.focus();
    edited("events");
  } else if (button?.matches(".x-remove")) {
    button.closest("li")?.remove();
    edited("events");
    part("x-add").focus();
  }
});

form.addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text") ?? "";
  const { name } = /** @type {HTMLInputElement} */ (event.target);
  const most = Number(form.dataset.mostCharacters);
  if (text.length > most) {
    // Merely laying it out would hold the browser up.
    event.preventDefault();
    const message = `That is over the limit of ${most.toLocaleString("en")} characters.`;
    blame({ message, field: name });
  } else if (name === "schedule" && text.trim().includes("\n")) {
    event.preventDefault();
    fill({ mode: "file", source: text });
    named("source")[0].focus();
    edited("source");
  }
});

addEventListener("hashchange", () => {
  unopened = linkIn();
  if (unopened) {
    form.reset();
    fill({ events: "", dag: "", count: "" });
    touched.clear();
    isEdited = false;
    refresh();
  } else if (link) {
    writeAddress();
  }
});

named("zone")[0].setAttribute("placeholder", zone);
// Before this script came, the reader may have typed, or the browser put back what was there.
for (const control of form.querySelectorAll("input:not([type=radio]), textarea")) {
  const { name, value, defaultValue } = /** @type {HTMLInputElement} */ (control);
  if (value !== defaultValue) touched.add(name);
}
isEdited = touched.size > 0;
arrange();
refresh();
