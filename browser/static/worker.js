// Hands each request to the program, one at a time across every tab of the site.
import { startPython } from "./runtime.js";
import { NAME } from "./storage.js";

const PHOTO_BYTES = 100e3;
const IDLE_MS = 250;

// The collector does not know how much a photo's garbage holds on to. Asking for a block that is never touched runs it.
function collectGarbage() {
  try {
    new ArrayBuffer(128e6);
  } catch {
    // It has run all the same.
  }
}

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

const program = startPython().then((python) => python.pyimport("browser.inside.serving"));
program.then(() => postMessage({ ready: true }), fail);

onmessage = ({ data: { id, method, address, headers, body } }) =>
  navigator.locks
    .request(NAME, async () => {
      const bytes = new Uint8Array(await body.arrayBuffer());
      const reply = await (await program).answer(method, address, JSON.stringify(headers), bytes);
      postMessage({ id, ...reply });
      if (body.size > PHOTO_BYTES && !address.startsWith("/viewfinder/")) setTimeout(collectGarbage, IDLE_MS);
    })
    .catch(fail);
