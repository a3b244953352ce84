// Runs browser.inside.precompile under Pyodide, on the folder that bundle.py has laid out.
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide/pyodide.mjs`));
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" } });
for (const part of ["library", "app"]) pyodide.mountNodeFS(`/${part}`, `${folder}/${part}`);
pyodide.runPython(`
import sys
sys.path += ["/app", "/library"]
from browser.inside.precompile import precompile
precompile("/app", "/library")
`);
