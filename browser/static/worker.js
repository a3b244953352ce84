// Hands each request to the program, one at a time across every tab of the site.
import { addScanner, collectGarbage, startPython } from "./runtime.js";
import { NAME } from "./storage.js";

const PHOTO_BYTES = 100e3;
const IDLE_MS = 250;

function fail(error) {
  console.error(error);
  const lines = String(error?.message ?? error).trim().split("\n");
  postMessage({ failure: lines.filter((line) => /^\w*Error/.test(line)).pop() ?? lines.pop() });
}

// A crash inside Python, as for lack of memory, shows only as this. The request that it was answering never ends.
onunhandledrejection = (event) => {
  event.preventDefault();
  fail(event.reason);
};

const runtime = startPython();
const program = runtime.then((python) => python.pyimport("browser.inside.serving"));
let scanner = null;
program.then(() => postMessage({ ready: true }), fail);

onmessage = ({ data: { id, method, address, headers, body, withScanner } }) =>
  navigator.locks
    .request(NAME, async () => {
      if (withScanner) await (scanner ??= runtime.then(addScanner));
      const reply = await (await program).answer(method, address, JSON.stringify(headers), body);
      postMessage({ id, ...reply });
      if (body.size > PHOTO_BYTES && !address.startsWith("/viewfinder/")) setTimeout(collectGarbage, IDLE_MS);
    })
    .catch(fail);
