// The marks show without this script. It lets readers choose a release, and shows which are theirs.
"use strict";

(() => {
  const KEY = "dagclock-release"; // The explorer reads it too.
  const RELEASES = document.currentScript.dataset.releases.split(" ");

  // A browser may refuse storage. The choice then lasts as long as the page.
  function stored() {
    try {
      return RELEASES.find((release) => release === localStorage.getItem(KEY)) ?? "";
    } catch {
      return "";
    }
  }

  function store(release) {
    try {
      if (release) localStorage.setItem(KEY, release);
      else localStorage.removeItem(KEY);
    } catch {}
  }

  const has = (list, release) => Boolean(release) && list.split(" ").includes(release);

  function labelMark(mark, release) {
    const isYours = has(mark.dataset.releases, release);
    const isNot = has(mark.dataset.leftOut, release);
    mark.classList.toggle("yours", isYours);
    mark.classList.toggle("not-yours", isNot);
    const label = mark.querySelector(".release-label");
    label.querySelector(".release-verdict")?.remove();
    if (isYours || isNot) {
      const verdict = document.createElement("span");
      verdict.className = "release-verdict";
      verdict.textContent = isYours ? ` (your ${release})` : ` (not your ${release})`;
      label.append(verdict);
    }
  }

  function offerOutput(output, release) {
    const isYours = has(output.dataset.releases, release);
    output.classList.toggle("yours", isYours);
    output.hidden = Boolean(release) && !isYours;
    output.querySelector("details").open = isYours;
  }

  function chooseTabs(release) {
    for (const label of document.querySelectorAll(".sd-tab-label")) {
      if (label.textContent.trim() === `Airflow ${release.split(".")[0]}`) label.control.checked = true;
    }
  }

  const picker = document.createElement("select");

  function show(release) {
    picker.value = release;
    for (const mark of document.querySelectorAll("article .release-mark")) labelMark(mark, release);
    for (const output of document.querySelectorAll(".release-output")) offerOutput(output, release);
    chooseTabs(release);
  }

  picker.className = "release-picker";
  picker.title = "Your Airflow release";
  picker.setAttribute("aria-label", picker.title);
  picker.append(
    new Option("Airflow…", ""),
    ...RELEASES.toReversed().map((release) => new Option(`Airflow ${release}`, release)),
  );
  picker.addEventListener("change", () => {
    store(picker.value);
    show(picker.value);
    dispatchEvent(new CustomEvent(KEY, { detail: picker.value }));
  });
  document.querySelector(".article-header-buttons")?.prepend(picker);

  show(stored());
  // Another tab has chosen, or this page comes back from the browser's history.
  addEventListener("storage", (event) => event.key === KEY && show(stored()));
  addEventListener("pageshow", (event) => event.persisted && show(stored()));
})();
