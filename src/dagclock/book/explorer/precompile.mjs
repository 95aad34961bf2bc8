// Runs precompile.py in Pyodide, whose Python is not the one that builds the book.
// Arguments: Pyodide's folder, and the folder to work in.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [home, work] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`).href);
const python = await loadPyodide();
python.mountNodeFS("/work", work);
python.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
