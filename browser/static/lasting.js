// Whether the browser has promised to keep the site's storage. If it has not, the podium offers a backup.
let hasAsked = false;

// shell.css reads this attribute. A browser that cannot say has promised nothing.
const note = (isLasting) => document.documentElement.toggleAttribute("data-lasting-storage", isLasting);

navigator.storage?.persisted?.().then(note, () => {});

// Some browsers put the question to the player, so we ask only once there is something to keep, and once a visit.
export function askToKeep() {
  if (hasAsked) return;
  hasAsked = true;
  navigator.storage?.persist?.().then(note, () => {});
}
