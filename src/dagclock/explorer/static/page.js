// Sends each edit to Python, and keeps the address in step.
import {
  addEvent,
  arrange,
  blame,
  fill,
  fillAll,
  form,
  named,
  numberLines,
  part,
  read,
  readAll,
  show,
} from "./form.js";
import { chosenRelease, RELEASE, saveDraft, savedDraft } from "./storage.js";

/** @type {import("./python.js").Started} */
const python = Reflect.get(globalThis, "python");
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
/** The story begins from the `earlier` schedule or file, until the reader makes it their own. */
let story = { earlier: read(), isBehind: false, isOwn: false };
let [isDue, isOpening, beginsStory] = [false, false, false];
/** Settles when Python has caught up with the form. @type {Promise<void> | undefined} */
let working;

function refresh() {
  isDue = true;
  working ??= work();
}

async function work() {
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
  working = undefined;
  form.ariaBusy = "false";
}

async function update() {
  const refusal = unopened ? await open() : undefined;
  if (beginsStory) await beginStory();
  part("x-behind").hidden = !story.isBehind;
  const reply = await python.ask({ show: read(), browser: browser() });
  show(reply.slots ?? {});
  blame(refusal ?? reply.problem);
  form.dataset.result = reply.slots?.results === undefined ? "stale" : "fresh";
  link = reply.link ?? "";
  if (isEdited && !isDue) writeAddress();
}

/** Fills the form from the link, around what has been typed meanwhile. */
async function open() {
  const request = { open: unopened, release: offered(chosenRelease()) };
  [unopened, isOpening] = ["", true];
  const { fill: values = {}, problem } = await python.ask(request);
  isOpening = false;
  const isTyped = ["schedule", "source", "events"].some((name) => touched.has(name));
  if (isTyped) touched.add("mode");
  fill(Object.fromEntries(Object.entries(values).filter(([name]) => !touched.has(name))));
  if (values.mode === "story") story = { ...story, isBehind: false, isOwn: true };
  else if (values.mode) followEarlier();
  return problem;
}

async function beginStory() {
  beginsStory = false;
  const reply = await python.ask({ begin_story: story.earlier, browser: browser() });
  if (!reply.fill?.events) return;
  fill(reply.fill);
  story = { ...story, isBehind: false, isOwn: false };
}

/** Notes the schedule or file on show, unless only what a story shares with it has changed. */
function followEarlier() {
  const state = read();
  if (state.mode === "story" || (state.mode === "file" && !state.source.trim())) return;
  const isUnshared = (/** @type {string} */ name) => named(name)[0]?.closest("[data-modes]");
  const changed = Object.keys(state).filter((name) => state[name] !== story.earlier[name]);
  story.isBehind ||= changed.some((name) => name === "mode" || isUnshared(name));
  story.earlier = state;
}

/** @param {string} release */
const offered = (release) =>
  named("version").some(({ value }) => value === release) ? release : "";

function writeAddress() {
  try {
    history.replaceState(null, "", link ? `#${link}` : location.pathname);
  } catch {
    // Safari limits how often this may be done. "Copy link" does not depend on it.
  }
  keepDraft();
}

/** The address holds one tab. The draft holds them all, and says which address it goes with. */
function keepDraft() {
  saveDraft({ values: readAll(), story, link: unopened || isOpening ? null : linkIn() });
}

/** @param {string} name */
function edited(name) {
  isEdited = true;
  touched.add(name);
  arrange();
  followEarlier();
  story.isOwn ||= name === "events";
  if (name === "mode") {
    const { mode, events } = read();
    beginsStory = mode === "story" && (events === "[]" || (story.isBehind && !story.isOwn));
  }
  keepDraft();
  refresh();
}

async function fullLink() {
  await working;
  if (!link) throw new Error("there is no link");
  return new URL(`#${link}`, location.href).href;
}

/**
 * @param {HTMLElement} button
 * @param {Promise<string>} text The clipboard is claimed at once, while the click still counts.
 */
async function copy(button, text) {
  button.dataset.label ??= button.textContent ?? "";
  button.textContent = "Copying…";
  const blob = text.then((content) => new Blob([content], { type: "text/plain" }));
  const [made, copied] = await Promise.allSettled([
    blob,
    (async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]))(),
  ]);
  if (made.status === "rejected") button.textContent = "No link can be made of this";
  else if (copied.status === "rejected") button.textContent = "The browser would not copy it";
  else button.textContent = "Copied";
  setTimeout(() => button.replaceChildren(button.dataset.label ?? ""), 1500);
}

/** Starts a line for this Variable, for the reader to finish. @param {string} name */
function askFor(name) {
  const [box] = named("variables");
  const others = box.value.split("\n").filter((line) => line.trim() && line !== `${name}=`);
  box.value = [...others, `${name}=`].join("\n");
  box.focus();
}

form.addEventListener("scroll", ({ target }) => numberLines(/** @type {Element} */ (target)), true);

form.addEventListener("input", ({ target }) => {
  edited(/** @type {HTMLInputElement} */ (target).name || "events");
});

form.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button");
  if (button?.dataset.set) {
    fill({ [button.dataset.set]: button.value });
    edited(button.dataset.set);
  } else if (button?.id === "x-copy-link") {
    copy(button, fullLink());
  } else if (button?.id === "x-copy-code") {
    copy(button, Promise.resolve(part("x-source").textContent ?? ""));
  } else if (button?.dataset.needs) {
    askFor(button.dataset.needs);
  } else if (button?.id === "x-restart") {
    beginsStory = true;
    edited("events");
    part("x-add").focus();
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
    touched.clear();
    isEdited = false;
    refresh();
  } else if (link) {
    writeAddress();
  }
});

const usualReleases = named("version")
  .filter((box) => box.hasAttribute("checked"))
  .map(({ value }) => value);
addEventListener(RELEASE, (event) => {
  fill({ version: /** @type {CustomEvent<string>} */ (event).detail || usualReleases.join() });
  edited("version");
});

named("zone")[0].setAttribute("placeholder", zone);
// Before this script came, the reader may have typed, or the browser put back what was there.
for (const control of form.querySelectorAll("input:not([type=radio], [type=checkbox]), textarea")) {
  const { name, value, defaultValue } = /** @type {HTMLInputElement} */ (control);
  if (value !== defaultValue) touched.add(name);
}
isEdited = touched.size > 0;
const draft = savedDraft();
if (draft) {
  fillAll(draft.values, touched);
  story = draft.story;
  if (draft.link === unopened) unopened = "";
  form.dataset.result = "unopened";
}
if (!linkIn() && offered(chosenRelease())) fill({ version: chosenRelease() });
followEarlier();
arrange();
refresh();
