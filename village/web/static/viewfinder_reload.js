// A note of what the viewfinder is doing, so that it can go on after a reload. The note belongs to
// this tab. The picture that is being read is not in the note: held.js keeps that picture.
import { readNote, writeNote } from "./browser_notes.js";
import { here } from "./host.js";
import { makeUse } from "./viewfinder_uses.js";

const NOTE = "viewfinder";
// We ignore a note that is older than this. A phone may reload a forgotten tab days later, and the
// camera must not then start by itself. No pause in a game should last this long.
const NOTE_LASTS_MS = 30 * 60 * 1000;

export function noteOpening({ use, picture }) {
  const note = { name: use.name, progress: use.progress, picture, page: here(), time: Date.now() };
  writeNote(sessionStorage, NOTE, note);
}

export function forgetOpening() {
  writeNote(sessionStorage, NOTE, null);
}

// Returns the `use` and the `picture` to go on with, or null if the viewfinder should stay closed.
export function notedOpening() {
  const note = readNote(sessionStorage, NOTE);
  forgetOpening();
  if (!note || Date.now() - note.time > NOTE_LASTS_MS) return null;
  const use = makeUse(note.name, note.progress);
  const belongsHere = use.leavesThePageOpen ? !use.isOutdated() : note.page === here();
  // A viewfinder for one sheet has nothing to go on with until it has taken its picture.
  const hasWorkLeft = use.takesMany || note.picture;
  return belongsHere && hasWorkLeft ? { use, picture: note.picture } : null;
}
