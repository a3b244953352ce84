// What the viewfinder shows, and its buttons. The markup is in viewfinder.html. Nothing is decided
// here: viewfinder.js says what to show, and is told of each tap.
import { isUseOffered } from "./viewfinder_uses.js";

const dialog = document.getElementById("viewfinder");
const outline = dialog.querySelector("polygon");
const hint = dialog.querySelector("#hint");
const notice = dialog.querySelector("#finder-notice");
const lensButton = dialog.querySelector("#other-lens");
// The player has tapped these notices away, so they do not come back until the next opening.
const dismissedNotices = new Set();
// This counts our requests for the list of a pile's sheets. We show only the latest one's answer.
let listingCount = 0;

// The video is not in the markup, because we parse the whole markup of every page that we show, and
// Chromium never frees a parsed document that holds a <video>.
export const video = document.createElement("video");
video.muted = true;
video.setAttribute("playsinline", "");
video.setAttribute("aria-hidden", "true");
dialog.querySelector(".view").prepend(video);

// These are the viewfinder's messages in the player's language, such as `says.searching`.
export const says = dialog.dataset;

// Opens the panel for a use, or changes the open panel to another use.
export function open(use) {
  // The button that opened the viewfinder says whose sheet is wanted.
  const wanted = dialog.querySelector("#wanted");
  wanted.textContent = use.progress.label;
  wanted.hidden = use.takesMany;
  dialog.className = use.name;
  notice.hidden = true;
  dialog.close();
  if (use.leavesThePageOpen) dialog.show();
  else dialog.showModal();
  document.body.classList.toggle("watched", use.leavesThePageOpen);
  dialog.querySelector("#pile").replaceChildren();
  showProgress(use);
}

export function close() {
  dialog.close();
  document.body.classList.remove("watched");
  lensButton.hidden = true;
  dialog.querySelector("#wanted").textContent = "";
  dismissedNotices.clear();
}

// `answers(event)` returns whether this state reacts to the event. We grey out each button whose
// `data-event` the state would ignore.
export function showState(state, answers) {
  dialog.dataset.state = state;
  for (const button of dialog.querySelectorAll("[data-event]")) {
    button.disabled = !answers(button.dataset.event);
  }
  const hasSheetInView = ["looking", "reading", "refused"].includes(state);
  if (!hasSheetInView) outline.setAttribute("points", "");
}

// Updates the tabs that switch between the uses, and the list of a pile's sheets. Call this when a
// picture has been accepted, or when the page below the panel has changed.
export function showProgress(use) {
  for (const tab of dialog.querySelectorAll("[data-use]")) {
    tab.hidden = !isUseOffered(tab.dataset.use);
    tab.setAttribute("aria-pressed", tab.dataset.use === use.name);
  }
  dialog.classList.toggle("begun", Boolean(use.hasBegun));
  // If the list cannot be fetched, the old list stays. The next sheet brings a whole new list.
  if (use.listedSheets) showPile(use).catch(() => {});
}

async function showPile(use) {
  const ownListing = ++listingCount;
  const items = await use.listedSheets();
  if (ownListing === listingCount) dialog.querySelector("#pile").replaceChildren(...items);
}

// `kind` lets the stylesheet colour the outline and size the text.
export function say(text, kind = "") {
  // A screen reader would repeat a text that is set again.
  if (hint.textContent !== text) hint.textContent = text;
  dialog.dataset.hint = kind;
}

// Shows the program's verdict on a frame. `Verdict` in shutter.py describes it.
export function showVerdict(verdict, use) {
  outline.setAttribute("points", verdict.outline?.join(" ") ?? "");
  // Once a followed game has begun, its strip hides "Other lens" and "Camera app" to save room.
  // This class brings those buttons back after a blurred frame.
  if (verdict.hint === "blurred") dialog.classList.add("was-blurred");
  if (verdict.hint === "unchanged") say(use.afterwards(says), use.refusal ? "refused" : "unchanged");
  else say(says[verdict.hint], verdict.hint);
}

export function showLenses({ number, count }) {
  lensButton.hidden = count < 2;
  lensButton.querySelector("small").textContent = number ? `${number}/${count}` : "";
}

// A notice stays beside the changing hints, until the player taps it away.
export function showNotice(text) {
  if (dismissedNotices.has(text)) return;
  notice.querySelector("p").textContent = text;
  notice.hidden = false;
}

export function hideNotice(text) {
  if (notice.querySelector("p").textContent === text) notice.hidden = true;
}

function dismissNotice() {
  const text = notice.querySelector("p").textContent;
  // We remember only that the warning about the screen was dismissed, because it would keep coming
  // back. Any other notice tells of something that has just happened, and must be shown each time.
  if (text === says.maySleep) dismissedNotices.add(text);
  notice.hidden = true;
}

export function listen({ onShutter, onDone, onTryAgain, onUse, onLens, onCameraApp, onChoosePhoto }) {
  const handlerById = {
    shutter: onShutter,
    "stop-camera": onDone,
    "camera-again": onTryAgain,
    "other-lens": onLens,
    "camera-app": onCameraApp,
    "choose-instead": onChoosePhoto,
    "finder-noted": dismissNotice,
  };
  for (const [id, handler] of Object.entries(handlerById)) {
    document.getElementById(id).addEventListener("click", () => handler());
  }
  for (const tab of dialog.querySelectorAll("[data-use]")) {
    tab.addEventListener("click", () => onUse(tab.dataset.use));
  }

  // Escape and Android's Back button send "cancel". We keep the dialog open, and act as for the
  // close button. But on a second "cancel" with no tap in between, the browser closes the dialog
  // anyway. So we also listen for "close", or the camera would stay on.
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    onDone();
  });
  dialog.addEventListener("close", () => !dialog.open && onDone());
}

// The corners of the sheet's outline are fractions of the frame's width and height. We give the SVG
// the video's own size, so that the outline lies on the sheet however the video is scaled.
video.addEventListener("resize", () => {
  outline.ownerSVGElement.setAttribute("viewBox", `0 0 ${video.videoWidth} ${video.videoHeight}`);
  outline.setAttribute("transform", `scale(${video.videoWidth} ${video.videoHeight})`);
});

// The strip of a followed game grows with its messages, and the page's header must stay below it.
new ResizeObserver(() => {
  document.body.style.setProperty("--strip", `${dialog.offsetHeight}px`);
}).observe(dialog);
