// Not a module, since from file:// a browser loads neither modules nor workers.
{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const isFile = location.protocol === "file:";

  const begin = () => {
    const status = /** @type {HTMLElement} */ (document.getElementById("x-status"));
    if (isFile) {
      status.className = "x-notice";
      status.textContent =
        "Opened as a file, this is a fixed example. To change it, run make serve and open the page there.";
      return;
    }
    const isLink = location.hash.includes("=");
    status.textContent = `Loading Python${isLink ? "" : "; until then, this is an example"}…`;
    if (isLink) document.getElementById("explorer")?.setAttribute("data-result", "unopened");
    import(new URL("page.js", script.src).href);
  };

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", begin);
  else begin();
}
