// Runs one step of this package under Pyodide, on the folder that bundle.py has laid out.
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

const [step, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide/pyodide.mjs`));
// Without "debug ranges", compiled code is a seventh smaller, and a traceback gives only lines and not columns.
const env = { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", PYTHONNODEBUGRANGES: "1" };
const python = await loadPyodide({ env });
python.mountNodeFS("/build", folder);
python.mountNodeFS("/steps", fileURLToPath(new URL(".", import.meta.url)));
// The site has our code at this path too, and the compiled templates are found by their paths.
for (const name of ["app", "library"]) if (existsSync(`${folder}/${name}`)) python.mountNodeFS(`/${name}`, `${folder}/${name}`);

// This stands in for what static/runtime.js gives to Python. The scanner never arrives here, and nothing is stored.
const typeface = (name) => new Uint8Array(readFileSync(`${folder}/${name}.ttf`));
python.registerJsModule("host", {
  scanner: {},
  storage: { read: async (names) => names.map(() => undefined), names: async () => [], write: async () => "" },
  release: () => {},
  collectGarbage: () => {},
  typefaces: { display: typeface("display"), text: typeface("text") },
});
try {
  await python.runPythonAsync(`
import sys
sys.path += ["/app", "/library", "/steps"]
import ${step}
await ${step}.main()
`);
} catch (error) {
  // Node.js would also print the line of Pyodide's script that threw, which is a megabyte long.
  console.error(error.message);
  process.exitCode = 1;
}
