// Quizzes and folds work without this script. It adds feedback for the option that is chosen.
"use strict";

function enliven(quiz) {
  const list = quiz.querySelector(".quiz-options");
  const reply = document.createElement("div");
  reply.className = "quiz-reply";
  reply.setAttribute("role", "status");
  list.after(reply);
  list.classList.add("live");

  [...list.children].forEach((item, index) => {
    const letter = String.fromCharCode("A".charCodeAt(0) + index);
    const feedback = quiz.querySelector(`.option-${letter}`);
    const label = document.createElement("span");
    label.append(...item.firstElementChild.childNodes);
    const button = document.createElement("button");
    button.type = "button";
    button.dataset.letter = letter;
    button.append(label);
    item.replaceChildren(button);

    button.addEventListener("click", () => {
      const copy = feedback.cloneNode(true);
      for (const part of copy.querySelectorAll("[id]")) part.removeAttribute("id");
      reply.replaceChildren(copy);
      button.className = feedback.classList.contains("right") ? "right" : "wrong";
    });
  });
}

function openFoldsForPrint() {
  const closed = [...document.querySelectorAll("details.fold:not([open])")];
  const setOpen = (open) => closed.forEach((fold) => (fold.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
}

document.querySelectorAll(".quiz").forEach(enliven);
addEventListener("beforeprint", openFoldsForPrint);

// A touch shows a claim's note. They stay out of the tab order; the ledger lists every one.
for (const words of document.querySelectorAll("article :is(.claim, .exception)")) {
  words.tabIndex = -1;
}
