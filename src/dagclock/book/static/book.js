// Folds work without this script. It opens them for printing.
"use strict";

function openFoldsForPrint() {
  const closed = [...document.querySelectorAll("details.fold:not([open])")];
  const setOpen = (open) => closed.forEach((fold) => (fold.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
}

addEventListener("beforeprint", openFoldsForPrint);
