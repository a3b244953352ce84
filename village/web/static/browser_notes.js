// Small notes in the browser's `localStorage` or `sessionStorage`. A note is only a convenience, so
// the page goes on without it if the storage is full or the note is damaged.

// Two copies of the static site on one host share the browser's storage. So each key includes the
// site's folder.
const keyOf = (name) => `village ${name} ${new URL("..", import.meta.url).pathname}`;

// Returns the value that was written under this name, or null.
export function readNote(storage, name) {
  try {
    return JSON.parse(storage.getItem(keyOf(name)));
  } catch {
    return null;
  }
}

// The value null removes the note.
export function writeNote(storage, name, value) {
  try {
    if (value === null) storage.removeItem(keyOf(name));
    else storage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // The storage is full.
  }
}
