// Quizzes work without this script. It adds feedback for the option that is picked, and until then
// veils what follows the question, since that mostly shows the answer.
"use strict";

(() => {
  const SKIPPED = "skipped";
  const quizzes = [...document.querySelectorAll(".quiz")];
  const veils = new Map(); // Each quiz's veil, until it is lifted.

  const keyOf = (quiz) => `dagclock-quiz ${location.pathname} ${quizzes.indexOf(quiz)}`;

  // A letter, or SKIPPED. A browser may refuse storage; a pick then lasts as long as the page.
  function storedPick(quiz) {
    try {
      return sessionStorage.getItem(keyOf(quiz));
    } catch {
      return null;
    }
  }

  function settle(quiz, pick) {
    try {
      sessionStorage.setItem(keyOf(quiz), pick);
    } catch {}
    liftAround(veils.get(quiz) ?? quiz);
  }

  const skip = (quiz) => settle(quiz, storedPick(quiz) ?? SKIPPED);

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  function enliven(quiz) {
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
        settle(quiz, letter);
      });
    });
    quiz.querySelector(".quiz-answer summary").addEventListener("click", () => skip(quiz));
  }

  // The rest of its section or, if the question ends that, the next one. spoilers.py agrees.
  function whatFollows(quiz) {
    const section = quiz.closest("section");
    const own = [...section.children].find((child) => child.contains(quiz));
    const rest = [...section.children].slice([...section.children].indexOf(own) + 1);
    if (rest.some((part) => part.textContent.trim())) return rest;
    return section.nextElementSibling?.matches("section") ? [section.nextElementSibling] : [];
  }

  function veilAfter(quiz) {
    const parts = whatFollows(quiz);
    if (!parts.length) return;
    const button = element("button", "", "Skip the question");
    button.type = "button";
    const veil = element("div", "veil");
    veil.setAttribute("hidden", "until-found"); // The browser's own "find" still looks inside.
    parts[0].before(element("p", "veil-notice", "Pick an answer to read on. ", button), veil);
    veil.append(...parts);
    veils.set(quiz, veil);

    veil.addEventListener("beforematch", () => liftAround(veil));
    button.addEventListener("click", () => {
      skip(quiz);
      veil.tabIndex = -1;
      veil.focus({ preventScroll: true });
    });
  }

  // Lifts the veils that hold a place, and no others. Returns whether there were any.
  function liftAround(place) {
    const holding = [...veils].filter(([, veil]) => veil.contains(place));
    for (const [quiz, veil] of holding) {
      veils.delete(quiz);
      veil.previousElementSibling.remove(); // Its notice.
      veil.removeAttribute("hidden");
    }
    blurContents();
    return holding.length > 0;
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

  function restorePick(quiz) {
    const pick = storedPick(quiz);
    if (!pick) return;
    [...quiz.querySelectorAll(".quiz-options button")].find((button) => button.dataset.letter === pick)?.click();
    settle(quiz, pick);
  }

  if (!quizzes.length) return;
  // Last first, so that an earlier veil covers the later ones whole.
  for (const quiz of quizzes.toReversed()) veilAfter(quiz);
  quizzes.forEach(enliven);
  quizzes.forEach(restorePick);
  // search.js names the quiz whose veil holds the passage that a hit has matched.
  liftAround(veils.get(quizzes[new URLSearchParams(location.search).get("after-quiz") - 1]) ?? null);
  liftAround(targetOf(location));
  targetOf(location)?.scrollIntoView(); // The veils have moved it.
  addEventListener("hashchange", () => liftAround(targetOf(location)) && targetOf(location).scrollIntoView());
})();
