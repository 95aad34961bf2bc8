// Quizzes work without this script. It adds feedback for the option that is picked, and until then
// veils what follows the question, since that mostly shows the answer.
"use strict";

(() => {
  // The words that were searched for may be anywhere on the page.
  const isSearchHit = /highlight/.test(location.search) || /\/search\.html/.test(document.referrer);
  const veils = new Map(); // Each veil, with the function that lifts it.

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  function enliven(quiz, onPick) {
    const list = quiz.querySelector(".quiz-options");
    const reply = element("div", "quiz-reply");
    reply.setAttribute("role", "status");
    list.after(reply);
    list.classList.add("live");

    [...list.children].forEach((item, index) => {
      const letter = String.fromCharCode("A".charCodeAt(0) + index);
      const feedback = quiz.querySelector(`.option-${letter}`);
      const button = element("button", "", element("span", "", ...item.firstElementChild.childNodes));
      button.type = "button";
      button.dataset.letter = letter;
      item.replaceChildren(button);

      button.addEventListener("click", () => {
        const copy = feedback.cloneNode(true);
        for (const part of copy.querySelectorAll("[id]")) part.removeAttribute("id");
        reply.replaceChildren(copy);
        button.className = feedback.classList.contains("right") ? "right" : "wrong";
        onPick();
      });
    });
    quiz.querySelector(".quiz-answer summary").addEventListener("click", onPick);
  }

  // The rest of its section or, if the question ends that, the next one. spoilers.py agrees.
  function whatFollows(quiz) {
    const section = quiz.closest("section");
    const own = [...section.children].find((child) => child.contains(quiz));
    const rest = [...section.children].slice([...section.children].indexOf(own) + 1);
    if (rest.some((part) => part.textContent.trim())) return rest;
    return section.nextElementSibling?.matches("section") ? [section.nextElementSibling] : [];
  }

  // Returns the function that lifts the veil.
  function veilAfter(quiz) {
    const parts = whatFollows(quiz);
    if (isSearchHit || !parts.length) return () => {};
    const skip = element("button", "", "Skip the question");
    skip.type = "button";
    const notice = element("p", "veil-notice", "Pick an answer to read on. ", skip);
    const veil = element("div", "veil");
    veil.setAttribute("hidden", "until-found"); // The browser's own "find" still looks inside.
    parts[0].before(notice, veil);
    veil.append(...parts);

    function lift() {
      veils.delete(veil);
      notice.remove();
      veil.removeAttribute("hidden");
      blurContents();
    }
    veil.addEventListener("beforematch", lift);
    skip.addEventListener("click", () => {
      lift();
      veil.tabIndex = -1;
      veil.focus({ preventScroll: true });
    });
    veils.set(veil, lift);
    return lift;
  }

  function targetOf(link) {
    try {
      return document.getElementById(decodeURIComponent(link.hash.slice(1)));
    } catch {
      return null; // A broken address has no target.
    }
  }

  // The list of contents repeats the headings that are veiled.
  function blurContents() {
    for (const link of document.querySelectorAll(".page-toc a")) {
      link.classList.toggle("veiled", Boolean(targetOf(link)?.closest(".veil[hidden]")));
    }
  }

  // A reader who arrives at a section came for what it says, so its own veils go too.
  function showTarget({ isArriving }) {
    const target = targetOf(location);
    if (!target) return;
    const section = isArriving ? target.closest("section") : null;
    const lifting = [...veils].filter(([veil]) => veil.contains(target) || veil.parentNode.closest("section") === section);
    for (const [, lift] of lifting) lift();
    if (lifting.length || isArriving) target.scrollIntoView();
  }

  // Last first, so that an earlier veil covers the later ones whole.
  const quizzes = [...document.querySelectorAll(".quiz")].reverse();
  for (const quiz of quizzes) enliven(quiz, veilAfter(quiz));
  blurContents();
  if (quizzes.length) showTarget({ isArriving: true });
  addEventListener("hashchange", () => showTarget({ isArriving: false }));
})();
