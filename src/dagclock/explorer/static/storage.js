// What the browser keeps. It may refuse, and the explorer then works without.

/** The header's picker stores the reader's release under this key, and sends an event so named. */
export const RELEASE = "dagclock-release";
const DRAFT = "dagclock-explorer";

export function chosenRelease() {
  try {
    return localStorage.getItem(RELEASE) ?? "";
  } catch {
    return "";
  }
}

/** It lasts only as long as the browser's tab, since a pasted file may be private. */
export function saveDraft(/** @type {object} */ draft) {
  try {
    sessionStorage.setItem(DRAFT, JSON.stringify(draft));
  } catch {}
}

export function savedDraft() {
  try {
    return JSON.parse(sessionStorage.getItem(DRAFT) ?? "null");
  } catch {
    return null;
  }
}
