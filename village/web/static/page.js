// Following the table, and the links between pages.
import "./menu.js";
import "./motion.js";
import "./same_dice.js";
import "./typing.js";
import { isSending, savedNames } from "./forms.js";
import { anchor, here } from "./host.js";
import { isEdited } from "./morph.js";
import { rememberedPlace } from "./place.js";
import { glance, pause } from "./requests.js";
import { tell, telling, words } from "./toast.js";
import { holdsPhotos, isChoosing, keepCameraInPage } from "./uploads.js";
import { furnish, go, isLeaving, leave, main, pathOf, timesShown, update } from "./view.js";
import { isOpen as isFilming } from "./viewfinder.js";

const FOLLOW_MS = 800;
const PAGE_MS = 20000;
// A page that was opened with a later game already there is being looked back at, and stays.
const onwardWhenOpened = new WeakMap();

const visit = (address, options) => go(address, options).catch(() => tell(words.offline, "problem", () => visit(address, options)));

function isOccupied() {
  const fields = [...main().querySelectorAll("form[data-keep] input, form[data-keep] textarea")];
  return isChoosing() || holdsPhotos() || isFilming() || fields.some(isEdited) || document.querySelector("[data-unsaved]");
}

async function follow() {
  const [page, shown, address] = [main(), timesShown(), here()];
  const isIdle = () => !isSending() && !isLeaving() && timesShown() === shown && here() === address;
  if (!page.dataset.follow || document.hidden || !isIdle()) return;
  if (!onwardWhenOpened.has(page)) onwardWhenOpened.set(page, page.dataset.onward);
  const version = await glance(page.dataset.follow);
  if (!isIdle()) return;
  if (telling() === "lost") tell("");
  if (version.text !== page.dataset.version) {
    const reply = await glance(address, PAGE_MS);
    if (!isIdle()) return;
    if (reply.status !== 200 || pathOf(reply.address) !== pathOf(address)) return go(reply.address, { revisit: true });
    update(reply.text, false);
    keepCameraInPage();
  }
  const { onward } = page.dataset;
  if (onward && onward !== onwardWhenOpened.get(page) && page.isConnected && !isOccupied()) await go(onward);
}

// The browser loads a link itself, unless leaving would lose something, or the link only changes this page.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']:not([data-file]), a[data-in-place]");
  const wouldLose = holdsPhotos() || isFilming() || document.querySelector("[data-unsaved]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  leave();
  if (!wouldLose && !("inPlace" in link.dataset)) return;
  event.preventDefault();
  await savedNames();
  visit(link.getAttribute("href").replace(/^#/, ""));
});

addEventListener("popstate", async () => {
  const top = rememberedPlace();
  leave();
  await savedNames();
  await visit(here() + anchor(), { revisit: true });
  if (top !== undefined) scrollTo(0, top);
});

document.addEventListener("shown", () => {
  // The player's choice of project otherwise outlasts an update of the page.
  const hinted = document.querySelector("[data-hinted]");
  if (hinted) hinted.checked = true;
});

furnish();
(async () => {
  for (;;) {
    await pause(FOLLOW_MS);
    await follow().catch(() => telling() === "unseen" && tell(words.offline, "lost"));
  }
})();
