// The page's first script. It loads the others, handles the links between pages, and keeps the page
// up to date with its table.
import "./menu.js";
import "./motion.js";
import "./same_dice.js";
import "./typing.js";
import { isChoosing, keepOpenInputInPage } from "./file_choosers.js";
import { isSending, savedNames } from "./forms.js";
import { anchor, here } from "./host.js";
import { isEdited } from "./morph.js";
import { rememberedPlace } from "./place.js";
import { glance, pause } from "./requests.js";
import { tell, telling, words } from "./toast.js";
import { holdsPhotos } from "./uploads.js";
import { furnish, go, isLeaving, leave, main, pathOf, timesShown, update } from "./view.js";
import { isOpen as isViewfinderOpen } from "./viewfinder.js";

// We ask this often whether the table has changed.
const FOLLOW_MS = 800;
// A changed page may take this long, because the program must first score the table again.
const PAGE_MS = 20000;

// For each <main>, this gives the address of the later game that existed when it was opened. The
// player is then looking back at an old game on purpose, and is not sent on to that later game.
const onwardWhenOpened = new WeakMap();

// Shows another page in place of this one. If the program does not answer, we offer to try again.
function visit(address, options) {
  const tryAgain = () => visit(address, options);
  return go(address, options).catch(() => tell(words.offline, "problem", tryAgain));
}

// Returns whether something would be lost or interrupted if the browser loaded another document.
function needsThisDocument() {
  const hasUnsavedName = Boolean(document.querySelector("[data-unsaved]"));
  return holdsPhotos() || isViewfinderOpen() || hasUnsavedName;
}

// Returns whether the player is in the middle of something, and must not be sent to another game.
function isOccupied() {
  const fields = [...main().querySelectorAll("form[data-keep] input, form[data-keep] textarea")];
  return needsThisDocument() || isChoosing() || fields.some(isEdited);
}

// Brings the page up to date if its table has changed, and goes on to the next game if one began.
async function followTable() {
  const page = main();
  const address = here();
  const timesShownAtStart = timesShown();
  // Whatever the player does meanwhile comes first, and makes our answers out of date.
  function isUndisturbed() {
    const isSamePage = timesShown() === timesShownAtStart && here() === address;
    return isSamePage && !isSending() && !isLeaving();
  }

  if (!page.dataset.follow || document.hidden || !isUndisturbed()) return;
  if (!onwardWhenOpened.has(page)) onwardWhenOpened.set(page, page.dataset.onward);
  const version = await glance(page.dataset.follow);
  if (!isUndisturbed()) return;
  if (telling() === "lost") tell("");

  if (version.text !== page.dataset.version) {
    const reply = await glance(address, PAGE_MS);
    if (!isUndisturbed()) return;
    const hasPageGone = reply.status !== 200 || pathOf(reply.address) !== pathOf(address);
    if (hasPageGone) return go(reply.address, { revisit: true });
    update(reply.text, false);
    keepOpenInputInPage();
  }

  const { onward } = page.dataset;
  const hasNextGameBegun = onward && onward !== onwardWhenOpened.get(page);
  if (hasNextGameBegun && page.isConnected && !isOccupied()) await go(onward);
}

async function keepFollowing() {
  for (;;) {
    await pause(FOLLOW_MS);
    try {
      await followTable();
    } catch {
      // Any other message in the toast matters more than this one.
      if (telling() === "unseen") tell(words.offline, "lost");
    }
  }
}

// The browser loads a link itself, unless that would lose something or the link only changes this page.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']:not([data-file]), a[data-in-place]");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!link || opensElsewhere) return;
  leave();
  if (!needsThisDocument() && !("inPlace" in link.dataset)) return;
  event.preventDefault();
  await savedNames();
  visit(link.getAttribute("href").replace(/^#/, ""));
});

// Back or Forward has led to a page that was shown in this document.
addEventListener("popstate", async () => {
  const top = rememberedPlace();
  leave();
  await savedNames();
  await visit(here() + anchor(), { revisit: true });
  if (top !== undefined) scrollTo(0, top);
});

// An update of the page keeps the project that the player has chosen, but a hint must replace it.
document.addEventListener("shown", () => {
  const hinted = document.querySelector("[data-hinted]");
  if (hinted) hinted.checked = true;
});

furnish();
keepFollowing();
