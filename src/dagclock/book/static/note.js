// One note, for the words that were last pointed at. A click keeps it open, so that its link can be reached.
"use strict";

(() => {
  const WORDS = "article :is(.claim, .cite, .exception)";
  const LEDGER = `${document.documentElement.dataset.content_root}book/ledger.html`;

  const note = document.createElement("aside");
  note.className = "claim-note";
  note.setAttribute("aria-label", "How these words are checked");
  note.setAttribute("aria-live", "polite");
  note.hidden = true;
  document.body.append(note);
  document.documentElement.classList.add("has-claim-note");

  let kept = null;
  let leaving;

  function show(words) {
    clearTimeout(leaving);
    document.querySelector(".noted")?.classList.remove("noted");
    note.hidden = !words;
    if (!words) return;
    words.classList.add("noted");
    const link = document.createElement("a");
    link.href = `${LEDGER}#${words.dataset.ledger}`;
    link.textContent = "See the ledger";
    note.replaceChildren(`${words.dataset.note} `, link);
  }

  function keep(words) {
    kept = words;
    show(words);
  }

  addEventListener("pointerover", ({ target, pointerType }) => {
    if (pointerType === "touch") return;
    clearTimeout(leaving);
    const words = target.closest(WORDS);
    if (words) show(words);
    else if (!note.contains(target)) leaving = setTimeout(() => show(kept), 300);
  });
  addEventListener("click", ({ target }) => note.contains(target) || keep(target.closest(WORDS)));
  addEventListener("focusin", ({ target }) => note.contains(target) || keep(target.closest(WORDS)));
  addEventListener("keydown", ({ key }) => key === "Escape" && keep(null));

  // A touch then counts as a click. They stay out of the tab order; the ledger lists every one.
  for (const words of document.querySelectorAll("article :is(.claim, .exception)")) {
    words.tabIndex = -1;
  }
})();
