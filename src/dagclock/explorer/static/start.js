// Not a module, since from file:// a browser loads neither modules nor workers.
{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const status = /** @type {HTMLElement} */ (document.getElementById("x-status"));
  if (location.protocol === "file:") {
    status.className = "x-notice";
    status.textContent =
      "Opened as a file, this is a fixed example. To change it, run make serve and open the page there.";
  } else {
    const isLink = location.hash.includes("=");
    status.textContent = `Loading Python${isLink ? "" : "; until then, this is an example"}…`;
    if (isLink) document.getElementById("explorer")?.setAttribute("data-result", "unopened");
    import(new URL("page.js", script.src).href);
  }
}
