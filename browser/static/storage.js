// Named pieces of bytes in IndexedDB. Sites that share an origin keep theirs apart by their address.
export const NAME = `village ${new URL("..", import.meta.url).pathname}`;
let opened = null;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = (event) => reject(event.target.error ?? request.error);
  });

function database() {
  if (opened) return opened;
  const request = indexedDB.open(NAME, 1);
  request.onupgradeneeded = () => request.result.createObjectStore("pieces");
  opened = done(request).then((db) => Object.assign(db, { onclose: () => (opened = null) }));
  opened.catch(() => (opened = null));
  return opened;
}

// In the order of `names`, with `undefined` for any that is not there.
export async function read(names) {
  const pieces = (await database()).transaction("pieces").objectStore("pieces");
  return Promise.all(names.map((name) => done(pieces.get(name))));
}

// The names of the pieces that start with one of `prefixes`.
export async function names(prefixes) {
  const pieces = (await database()).transaction("pieces").objectStore("pieces");
  const startingWith = (prefix) => done(pieces.getAllKeys(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));
  return (await Promise.all(prefixes.map(startingWith))).flat();
}

// All or nothing, and on disk when it resolves: to "", or to the name of what went wrong.
export async function write(pieces, gone) {
  let transaction;
  try {
    transaction = (await database()).transaction("pieces", "readwrite", { durability: "strict" });
    for (const name of gone) transaction.objectStore("pieces").delete(name);
    for (const [name, bytes] of pieces) transaction.objectStore("pieces").put(bytes, name);
  } catch (error) {
    transaction?.abort();
    return error.name;
  }
  return done(transaction).then(() => "", (error) => error?.name ?? "AbortError");
}
