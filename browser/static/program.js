// The program runs in a worker, which is started again if it dies.
const waiting = new Map();
let running = null;
let asked = 0;

export function started() {
  running ??= new Promise((resolve, reject) => {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const die = (message) => {
      worker.terminate();
      running = null;
      for (const fail of [reject, ...[...waiting.values()].map((request) => request.reject)]) fail(new Error(message));
      waiting.clear();
    };
    worker.onerror = (event) => die(event.message ?? "");
    worker.onmessage = ({ data }) => {
      if (data.failure !== undefined) return die(data.failure);
      if (data.ready) return resolve(worker);
      waiting.get(data.id).resolve(data);
      waiting.delete(data.id);
    };
  });
  return running;
}

// Resolves to `{ status, headers, body }`, once any change is in the browser's storage.
export async function ask(method, address, headers = {}, body = new Blob()) {
  const [worker, id] = [await started(), ++asked];
  return new Promise((resolve, reject) => {
    waiting.set(id, { resolve, reject });
    worker.postMessage({ id, method, address, body, headers: { ...headers, "Accept-Language": document.documentElement.lang } });
  });
}
