// Python, with the site's packages and what they need from the browser. scanner.js adds the scanner's part later.
import { loadPyodide } from "./pyodide/pyodide.mjs";
import * as storage from "./storage.js";

// The scanner's libraries appear in this object once they are loaded. inside/scanner_part.py looks for them here.
const scanner = {};

const beside = (name) => new URL(name, import.meta.url).href;

// The garbage collector is in no hurry over a photo's worth of bytes. Newer browsers can free them at once.
const release = (bytes) => void (bytes.buffer ?? bytes).transfer?.(0);

// The collector does not know how much a photo's garbage holds on to. Asking for a block that is never touched runs it.
export function collectGarbage() {
  try {
    new ArrayBuffer(128e6);
  } catch {
    // It has run all the same.
  }
}

const bytesOf = (name) => fetch(beside(name)).then((response) => response.arrayBuffer());

// The page's style sheet loads these same files, so Python's archives need no second copy of them.
const loadTypefaces = async () => ({ display: await bytesOf("display.ttf"), text: await bytesOf("text.ttf") });

function unpack(python, archive) {
  python.unpackArchive(archive, "zip", { extractDir: "/app" });
  release(archive);
}

export async function startPython() {
  const [python, typefaces, ...archives] = await Promise.all([
    loadPyodide({ indexURL: beside("pyodide/"), stdLibURL: beside("library.zip") }),
    loadTypefaces(),
    bytesOf("app.zip"),
    bytesOf("numpy.zip"),
  ]);
  for (const archive of archives) unpack(python, archive);
  python.registerJsModule("host", { scanner, storage, release, collectGarbage, typefaces });
  python.runPython("import sys; sys.path.insert(0, '/app')");
  python.pyimport("browser.inside.stand_ins").install();
  return python;
}

// Call this only once the scanner's part of the site has arrived.
export async function addScanner(python) {
  const { loadLibraries } = await import("./scanner.js");
  const [libraries, networks] = await Promise.all([loadLibraries(), bytesOf("networks.zip")]);
  unpack(python, networks);
  Object.assign(scanner, libraries);
}
