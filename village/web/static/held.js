// Batches of photos, kept in the browser until the program has them, so that a reload loses none.
const DATABASE = `village photos ${new URL("..", import.meta.url).pathname}`;
// By then, a batch that another tab began is no longer being sent.
const ABANDONED_MS = 180000;
const OWN_BATCH = "village batch ";

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let opened = null;

// Private browsing or a full phone may refuse. The photos are then sent all the same.
async function withStores(work) {
  try {
    if (!opened) {
      const request = indexedDB.open(DATABASE, 1);
      request.onupgradeneeded = () => {
        for (const name of ["batches", "files"]) request.result.createObjectStore(name);
      };
      opened = done(request);
    }
    const transaction = (await opened).transaction(["batches", "files"], "readwrite");
    return await work(transaction.objectStore("batches"), transaction.objectStore("files"));
  } catch {
    return undefined;
  }
}

export const isOwn = (batch) => sessionStorage.getItem(OWN_BATCH + batch.id) !== null;

// With `files` the first time, and without them as it goes on.
export function hold(batch, files) {
  const now = { ...batch, time: Date.now() };
  return withStores((batches, fileStore) => {
    sessionStorage.setItem(OWN_BATCH + batch.id, "");
    batches.put(now, batch.id);
    if (files) fileStore.put(files, batch.id);
  });
}

export function release(batch) {
  return withStores((batches, files) => {
    sessionStorage.removeItem(OWN_BATCH + batch.id);
    batches.delete(batch.id);
    files.delete(batch.id);
  });
}

// This tab's from before a reload, and those that a closed tab left. The oldest first.
export async function leftOver() {
  const found = await withStores(async (batches, files) => {
    const left = (await done(batches.getAll())).filter((batch) => isOwn(batch) || Date.now() - batch.time > ABANDONED_MS);
    left.sort((one, other) => one.time - other.time);
    return Promise.all(left.map(async (batch) => ({ batch, files: await done(files.get(batch.id)) })));
  });
  return (found ?? []).filter(({ files }) => files);
}
