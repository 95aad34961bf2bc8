// Runs dagclock, off the page's thread. Each message is a request for dagclock.explorer.worker.
const FOLDER = "/packages";
const options = new URLSearchParams(location.search);
const address = (/** @type {string} */ name) =>
  new URL(options.get(name) ?? "", location.href).href;

async function download() {
  const response = await fetch(address("packages"));
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  const content = new Response(response.body?.pipeThrough(new DecompressionStream("deflate")));
  return new Uint8Array(await content.arrayBuffer());
}

/**
 * @param {Uint8Array} archive As book/explorer/runtime.py writes it.
 * @param {import("pyodide").PyodideAPI["FS"]} files
 */
function unpack(archive, files) {
  let start = archive.indexOf("\n".charCodeAt(0)) + 1;
  let made = "";
  for (const [name, size] of JSON.parse(new TextDecoder().decode(archive.subarray(0, start)))) {
    const path = `${FOLDER}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (folder !== made) files.mkdirTree(folder);
    made = folder;
    files.writeFile(path, archive.subarray(start, start + size), { canOwn: true });
    start += size;
  }
}

// Nearly all that an import makes is there to stay, so looking for garbage in it is wasted time.
// So is looking many times in the course of one answer.
const IMPORT = `
import gc
gc.disable()
from dagclock.explorer.worker import respond
gc.freeze()
gc.set_threshold(100_000)
gc.enable()
respond`;

async function start() {
  /** @type {Promise<typeof import("pyodide")>} */
  const loader = import(`${address("pyodide")}pyodide.mjs`);
  // The loader would ask for this only once it has come itself, and it reports any failure.
  import(`${address("pyodide")}pyodide.asm.mjs`).catch(() => {});
  const packages = download();
  const python = (await loader).loadPyodide({
    stdLibURL: options.has("has_stdlib") ? URL.createObjectURL(new Blob()) : undefined,
    env: { PYTHONPATH: FOLDER },
    fsInit: async (files) => unpack(await packages, files),
  });
  await packages; // Pyodide would swallow a failed download.
  return (await python).runPython(IMPORT);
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
