// Python, with the site's packages and what they need from the browser.
import { loadDecoder } from "./jpeg.js";
import { defaultOptions } from "./mozjpeg/meta.js";
import loadEncoder from "./mozjpeg/mozjpeg_enc.js";
import loadOpenCV from "./opencv.js";
import { loadPyodide } from "./pyodide/pyodide.mjs";
import * as storage from "./storage.js";

const ARCHIVES = ["app.zip", "networks.zip", "numpy.zip"];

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

const startOpenCV = () =>
  new Promise((resolve, reject) => {
    const instantiateWasm = (imports, receive) =>
      WebAssembly.instantiateStreaming(fetch(beside("opencv.wasm")), imports).then(({ instance }) => receive(instance), reject);
    loadOpenCV({ instantiateWasm }).then(resolve, reject);
  });

export async function startPython() {
  const [python, cv, decodeJpeg, encoder, typefaces, ...archives] = await Promise.all([
    loadPyodide({ indexURL: beside("pyodide/"), stdLibURL: beside("library.zip") }),
    startOpenCV(),
    loadDecoder(beside("jpeg-turbo.wasm")),
    loadEncoder({ noInitialRun: true }),
    loadTypefaces(),
    ...ARCHIVES.map(bytesOf),
  ]);
  for (const archive of archives) {
    python.unpackArchive(archive, "zip", { extractDir: "/app" });
    release(archive);
  }
  const encodeJpeg = (rgba, width, height, quality) => encoder.encode(rgba, width, height, { ...defaultOptions, quality, progressive: false });
  python.registerJsModule("host", { cv, storage, release, collectGarbage, encodeJpeg, decodeJpeg, typefaces });
  python.runPython("import sys; sys.path.insert(0, '/app')");
  python.pyimport("browser.inside.stand_ins").install();
  return python;
}
