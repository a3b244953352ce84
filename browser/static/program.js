// The program runs in a worker, which is started again if it dies. A request waits until the part of the site that it
// needs has arrived, and holds up no other request meanwhile.
import { arrivalOf, hasArrived } from "./download.js";
import { forgetRecorded, isPlayingBack, isRecorded, recordedReply } from "./recorded.js";
import { waitFor } from "./waiting.js";

// The program answers with this status if it cannot go on without the scanner. It has then changed nothing.
const NEEDS_SCANNER = 424;
// This reply makes the page do nothing and say nothing.
const GIVEN_UP = { status: 409, headers: {}, body: new Uint8Array() };

const unanswered = new Map();
let running = null;
let asked = 0;

function startWorker() {
  return new Promise((resolve, reject) => {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const die = (message) => {
      worker.terminate();
      running = null;
      for (const fail of [reject, ...[...unanswered.values()].map((request) => request.reject)]) fail(new Error(message));
      unanswered.clear();
    };
    worker.onerror = (event) => die(event.message ?? "");
    worker.onmessage = ({ data }) => {
      if (data.failure !== undefined) return die(data.failure);
      if (data.ready) {
        forgetRecorded();
        return resolve(worker);
      }
      unanswered.get(data.id).resolve(data);
      unanswered.delete(data.id);
    };
  });
}

export function started() {
  running ??= arrivalOf("play").then(startWorker);
  return running;
}

async function send(request, withScanner) {
  const worker = await started();
  const id = ++asked;
  return new Promise((resolve, reject) => {
    unanswered.set(id, { resolve, reject });
    worker.postMessage({ ...request, id, withScanner });
  });
}

// Resolves to false if the player goes to another page before the program has started. A tap from a minute ago must
// not then take the player away from that page, nor block its forms.
function startsWhileThePlayerStays() {
  const left = new Promise((resolve) => addEventListener("popstate", () => resolve(false), { once: true }));
  return waitFor(Promise.race([started().then(() => true), left]), { part: "play" });
}

// `body` is a form, a file, or other bytes. Resolves to `{ status, headers, body }`, once any change is in the
// browser's storage.
export async function ask(method, address, headers = {}, body = "") {
  const form = body instanceof URLSearchParams ? body : "";
  if (isRecorded(method, address, form)) return recordedReply(method, address, form);
  const isFile = body instanceof Blob;
  const isForPhoto = isFile && address !== "/restore";
  if (isForPhoto && isPlayingBack()) {
    await waitFor(arrivalOf("scanner").then(started), { part: "scanner", isForPhoto });
  } else if (isFile && isPlayingBack()) {
    await waitFor(started(), { part: "play" });
  } else if (isPlayingBack() && !(await startsWhileThePlayerStays())) {
    return GIVEN_UP;
  }

  const lang = document.documentElement.lang;
  const request = { method, address, body: new Blob([body]), headers: { ...headers, "Accept-Language": lang } };
  // The first page of a visit does not wait until the worker has loaded the scanner, unless that page needs it.
  const reply = await send(request, hasArrived("scanner") && asked > 0);
  if (reply.status !== NEEDS_SCANNER) return reply;
  if (!hasArrived("scanner")) await waitFor(arrivalOf("scanner"), { part: "scanner", isForPhoto });
  return send(request, true);
}
