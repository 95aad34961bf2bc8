// Small mends to the theme. Each page works without them.
"use strict";

// print.css cannot open a fold, nor undo each of the dark theme's colours.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("article details:not([open], .above-input)")];
  const page = document.documentElement.dataset;
  const theme = page.theme;
  for (const fold of closed) fold.open = true;
  page.theme = "light";
  function restore() {
    for (const fold of closed) fold.open = false;
    page.theme = theme;
  }
  addEventListener("afterprint", restore, { once: true });
});

// On a phone, the list of contents would go on covering the place that it has led to.
for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
  drawer.addEventListener("click", (event) => {
    if (event.target.closest("a[href]")) drawer.close();
  });
}

// The headings of a table whose rows book.css turns into cards on a phone.
for (const table of document.querySelectorAll("article :is(table.table, .output table)")) {
  const headings = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent.trim());
  const frame = table.parentElement;
  let stackedAt = 0;
  function fit() {
    if (!frame.clientWidth || frame.clientWidth === stackedAt) return;
    table.classList.remove("stacked");
    stackedAt = table.offsetWidth > frame.clientWidth + 1 ? frame.clientWidth : 0;
    if (!stackedAt) return;
    for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex] ?? "";
    table.classList.add("stacked");
  }
  // The table is watched too: it grows when the theme's borders or a font come after it is drawn.
  const watcher = new ResizeObserver(() => requestAnimationFrame(fit));
  watcher.observe(frame);
  watcher.observe(table);
}

// crons.py marks a cron that stands alone. These are in a longer command, or in output that wraps.
for (const code of document.querySelectorAll("article :is(code.literal:not(.cron), .output pre)")) {
  const cron = /(["']?(?<![\w:])(?:[\d*][\d*/,-]* ){2}(?:[\dLW*?/,-]+ )[\w*?/,#-]+ [\w*?/,#-]+["']?)/;
  const pieces = code.textContent.split(cron);
  if (pieces.length === 1) continue;
  const unbroken = (textContent) => Object.assign(document.createElement("span"), { className: "cron", textContent });
  code.replaceChildren(...pieces.map((piece, index) => (index % 2 ? unbroken(piece) : piece)));
}
