// Under `dagclock serve`: show a failed build's failures, and reload after a good one.
const banner = document.createElement("pre");
banner.setAttribute("role", "alert");
banner.hidden = true;
banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 2000; max-height: 50vh;
  margin: 0; padding: 1rem; border-radius: 0; background: #7f1d1d; color: white;
  white-space: pre-wrap; overflow: auto`;
document.body.append(banner);

let shown;
for (;;) {
  try {
    const { built, failures } = await (await fetch("/_status")).json();
    if (shown === undefined) shown = built;
    if (built && built !== shown) location.reload();
    const text = failures.join("\n");
    if (banner.textContent !== text) banner.textContent = text;
    banner.hidden = !text;
  } catch {
    // The server is stopped. It may be started again.
  }
  await new Promise((resolve) => setTimeout(resolve, 250));
}
