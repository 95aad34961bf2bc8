// Runs dagclock, off the page's thread. Each message is a request for dagclock.explorer.worker.
const options = new URLSearchParams(location.search);
const address = (/** @type {string} */ name) =>
  new URL(options.get(name) ?? "", location.href).href;

async function download() {
  const response = await fetch(address("packages"));
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  return new Response(response.body?.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

async function start() {
  /** @type {Promise<typeof import("pyodide")>} */
  const loader = import(`${address("pyodide")}pyodide.mjs`);
  const [python, packages] = await Promise.all([
    loader.then(({ loadPyodide }) => loadPyodide()),
    download(),
  ]);
  python.unpackArchive(packages, "zip");
  return python.pyimport("dagclock.explorer.worker").respond;
}

const started = start();
started.then(
  () => postMessage({ ready: true }),
  (error) => postMessage({ failure: String(error) }),
);

addEventListener("message", async ({ data }) => {
  const respond = await started;
  try {
    postMessage({ reply: respond(data) });
  } catch (error) {
    // The browser's stack runs out before Python's own limit on recursion is reached.
    const isTooDeep = /call stack|too much recursion/.test(String(error));
    const cause = String(error).trim().split("\n").at(-1);
    postMessage({ failure: isTooDeep ? "it is nested too deeply to read." : cause });
  }
});
