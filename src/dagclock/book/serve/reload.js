// Under `dagclock serve`: say that a build is under way, show its failures, or reload after it.
const banner = document.createElement("pre");
banner.setAttribute("role", "alert");
banner.hidden = true;
banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 2000; max-height: 50vh;
  margin: 0; padding: 1rem; border-radius: 0; color: white;
  white-space: pre-wrap; overflow: auto`;
document.body.append(banner);

let shown;
for (;;) {
  let pause = 150;
  try {
    const status = await (await fetch("/_status")).json();
    const stamp = status.ahead[location.pathname] ?? status.built;
    if (shown === undefined) shown = stamp;
    if (stamp && stamp !== shown) {
      location.reload();
      break;
    }
    const isAwaited = status.is_building && !status.ahead[location.pathname];
    const text = isAwaited ? "Building..." : status.failures.join("\n");
    if (banner.textContent !== text) banner.textContent = text;
    banner.style.background = isAwaited ? "#374151" : "#7f1d1d";
    banner.hidden = !text;
    if (isAwaited) pause = 30;
  } catch {
    // The server is stopped. It may be started again.
  }
  await new Promise((resolve) => setTimeout(resolve, pause));
}
