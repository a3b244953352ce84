// A browser may clear a site's storage, and the games with it, unless it has promised to keep that storage. This module
// asks for the promise, and records the answer. Without the promise, the podium at the end of a game offers a backup.
let hasAsked = false;

// shell.css hides the offer of a backup while this attribute is set. If the browser lacks `navigator.storage`, or the
// call fails, the attribute is not set, and so the offer stays.
const note = (isLasting) => document.documentElement.toggleAttribute("data-lasting-storage", isLasting);

navigator.storage?.persisted?.().then(note, () => {});

// Some browsers ask the player for permission. So host.js calls this only after a POST, when there may be something to
// keep, and we ask at most once in a visit.
export function askToKeep() {
  if (hasAsked) return;
  hasAsked = true;
  navigator.storage?.persist?.().then(note, () => {});
}
