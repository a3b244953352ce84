// Python, with the site's packages and what they need from the browser.
import decodeJpeg from "./jpeg-decoder.js";
import encodeJpeg from "./jpeg-encoder.js";
import loadOpenCV from "./opencv.js";
import { loadPyodide } from "./pyodide/pyodide.mjs";
import * as storage from "./storage.js";

const beside = (name) => new URL(name, import.meta.url).href;

export async function startPython() {
  const [python, cv, app] = await Promise.all([
    loadPyodide({ indexURL: beside("pyodide/"), stdLibURL: beside("library.zip") }),
    loadOpenCV(),
    fetch(beside("app.zip")).then((response) => response.arrayBuffer()),
  ]);
  python.unpackArchive(app, "zip", { extractDir: "/app" });
  python.registerJsModule("host", { cv, storage, encodeJpeg, decodeJpeg });
  python.runPython("import sys; sys.path.insert(0, '/app')");
  python.pyimport("browser.inside.stand_ins").install();
  return python;
}
