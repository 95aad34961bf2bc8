// Runs precompile.py in Pyodide, whose Python is not the one that builds the book.
// Arguments: Pyodide's folder, and the folder to work in.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";

setFlagsFromString("--liftoff-only"); // Optimising Python itself takes longer than it saves here.
const [home, work] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`).href);
const python = await loadPyodide({
  env: { PYTHONPATH: "/packages", PYTHONDONTWRITEBYTECODE: "1" },
  fsInit: async (files) => {
    files.mkdir("/packages");
    files.writeFile("/packages/prepared.marshal", readFileSync(`${work}/prepared.marshal`));
    files.writeFile(
      "/packages/sitecustomize.py",
      readFileSync(new URL("startup.py", import.meta.url)),
    );
  },
});
python.mountNodeFS("/work", work);
python.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
