// The viewfinder, which is the camera in the page. Read viewfinder_states.js first. This file does
// the work of each state, and turns what the player and the browser do into events.
//
// - viewfinder_panel.js shows the viewfinder.
// - viewfinder_watcher.js looks at frames until one is worth taking.
// - viewfinder_uses.js says where a picture goes: to one sheet, to a pile or to a whole game.
// - viewfinder_reload.js lets the viewfinder go on after a reload.
// - camera.js runs the camera itself.
//
// "The program" is the Python code that reads the pictures. A game is "followed" if the viewfinder
// stays open over one sheet for the whole game. It is then only a strip at the top of the page.
import * as camera from "./camera.js";
import * as lenses from "./camera_lenses.js";
import { openChooser } from "./file_choosers.js";
import { newKey, pause } from "./requests.js";
import { tell, words } from "./toast.js";
import { claimPicture, sendAll, sendPicture } from "./uploads.js";
import * as panel from "./viewfinder_panel.js";
import { forgetOpening, noteOpening, notedOpening } from "./viewfinder_reload.js";
import { STATES } from "./viewfinder_states.js";
import { makeUse } from "./viewfinder_uses.js";
import { Watcher } from "./viewfinder_watcher.js";
import * as wakeLock from "./wake_lock.js";

// If a picture that the viewfinder took by itself was unreadable, we wait this long before we look
// again, so that the next picture has a chance to be better.
const AUTOMATIC_REFUSAL_MS = 2500;
// A player who pressed the shutter gets this long to read why the picture was refused.
const SHUTTER_REFUSAL_MS = 6000;
// The phone buzzes for this long when a picture has been accepted.
const BUZZ_MS = 40;
// The program refuses a picture with this HTTP status if it could not read a village in it.
const UNREADABLE = 422;

const { says } = panel;
let state = "closed";
// This counts the changes of state. Work that was begun before the latest change stops.
let changeCount = 0;
// An opening lasts from the tap on a camera button until the viewfinder closes. It has:
// - `use`: what the pictures are for, from viewfinder_uses.js.
// - `watcher`: the `Watcher` of its frames.
// - `picture`: the `id` and `isAutomatic` of the picture that is being read, or null.
// - `failure`: the latest `CameraFailure`, or null.
let opening = null;

export const isOpen = () => state !== "closed";

const answers = (event) => event in STATES[state];

// Goes to the state that this event leads to, and begins the work of that state.
function report(event, detail) {
  if (!answers(event)) return;
  const earlierState = state;
  state = STATES[state][event];
  const ownChange = ++changeCount;
  const isCurrent = () => changeCount === ownChange;
  panel.showState(state, answers);
  if (isOpen()) noteOpening(opening);
  // We report any error as "failed", even a bug in this code. In the states that answer that event,
  // the player then gets a message and a way out.
  WORK[state]({ event, detail, earlierState, isCurrent }).catch((error) => {
    if (!(error instanceof camera.CameraFailure)) console.error(error);
    if (isCurrent()) report("failed", error);
  });
}

// The work of each state. `isCurrent()` returns false once the viewfinder has moved on from the
// state, and the work must then stop.
const WORK = {
  async starting({ event, isCurrent }) {
    panel.say(says.starting);
    opening.failure = null;
    keepScreenOn();
    if (event === "cameraOff") camera.countRestart();
    await camera.start(panel.video);
    if (!isCurrent()) return;
    offerLenses();
    opening.watcher.forgetFrames();
    panel.say(says.searching);
    report("started");
  },

  async looking({ isCurrent }) {
    // The page may have been hidden or reloaded while the last picture was read.
    if (document.hidden) return report("hidden");
    const { use, watcher } = opening;
    const sighting = await watcher.nextPicture({
      isCurrent,
      onVerdict: (verdict) => panel.showVerdict(verdict, use),
      onNoVerdict: panel.say,
    });
    if (!isCurrent()) return;
    if (!sighting) return report("cameraOff");
    const { jpeg, isAutomatic } = sighting;
    opening.picture = { id: newKey(), isAutomatic };
    report("taken");
    sendPicture(opening.picture.id, use.addressFor(isAutomatic), jpeg, receiverFor(opening));
  },

  async reading() {
    panel.say(words.reading, "reading");
  },

  async refused({ detail: { refusal, status, isAutomatic }, isCurrent }) {
    const { use, watcher } = opening;
    panel.say(isAutomatic ? use.afterwards(says) : refusal, "refused");
    if (status === UNREADABLE) watcher.countUnreadable();
    if (!isAutomatic) await pause(SHUTTER_REFUSAL_MS);
    else if (status === UNREADABLE) await pause(AUTOMATIC_REFUSAL_MS);
    if (isCurrent()) report("explained");
  },

  async unsent() {
    switchOff();
    // While a game is followed, the page is visible below the strip, and already says that the
    // program does not answer. So the strip need not repeat that.
    const isExplained = opening.use.leavesThePageOpen;
    panel.say(isExplained ? says.unsent : `${says.unsent} ${words.offline}`);
  },

  async finishing() {
    panel.say(words.reading, "reading");
    switchOff();
  },

  async paused() {
    switchOff();
  },

  async failed({ detail: error }) {
    switchOff();
    opening.failure = error instanceof camera.CameraFailure ? error : new camera.CameraFailure("stopped");
    panel.say(says[opening.failure.reason]);
    offerLenses();
  },

  async closed({ event, detail, earlierState }) {
    const { use, watcher, picture } = opening;
    opening = null;
    switchOff();
    watcher.freeFrames();
    panel.close();
    forgetOpening();
    if (event === "refused") tell(detail.refusal, "problem");
    const isStillBeingRead = picture && event !== "stuck" && earlierState !== "unsent";
    if (isStillBeingRead) tell(words.reading, "working");
    const hasGoneElsewhere = ["left", "otherSource", "complete"].includes(event);
    if (!hasGoneElsewhere) await use.finish().catch(() => tell(words.offline, "problem"));
  },
};

function offerLenses() {
  panel.showLenses(lenses.describe());
  if (lenses.hasPickFailed()) panel.showNotice(says.lensFailed);
  else panel.hideNotice(says.lensFailed);
}

function switchOff() {
  camera.stop();
  wakeLock.release();
}

// If the screen cannot be kept on, we warn the player only for a pile or a followed game. A single
// sheet is photographed long before the screen would turn off.
function keepScreenOn() {
  const { use } = opening;
  wakeLock.request((isKeptOn) => {
    if (isKeptOn) panel.hideNotice(says.maySleep);
    else if (use.takesMany) panel.showNotice(says.maySleep);
  });
}

// Returns the object through which uploads.js tells us what becomes of an opening's picture. By
// then the viewfinder may have closed, or may have been opened for another sheet.
function receiverFor(ownOpening) {
  const { use, watcher } = ownOpening;
  const isStillOpen = () => opening === ownOpening;
  const reportIfOpen = (event, detail) => isStillOpen() && report(event, detail);

  async function onAnswer({ location, refusal, status }) {
    if (!isStillOpen()) {
      if (location) await use.takenAfterClosing(location);
      return tell(refusal ?? "", "problem");
    }
    const { isAutomatic } = ownOpening.picture;
    if (!location) {
      ownOpening.picture = null;
      use.refusal = refusal;
      return report("refused", { refusal, status, isAutomatic });
    }
    const isComplete = await use.taken(location);
    navigator.vibrate?.(BUZZ_MS);
    ownOpening.picture = null;
    watcher.countAccepted();
    if (isStillOpen()) panel.showProgress(use);
    reportIfOpen(isComplete ? "complete" : "accepted");
  }

  function onDiscarded() {
    ownOpening.picture = null;
    watcher.forgetFrames();
    reportIfOpen("discarded");
  }

  return {
    onSending: () => reportIfOpen("sending"),
    onStuck: () => reportIfOpen("stuck"),
    onAnswer,
    onDiscarded,
  };
}

function open(use, picture = null) {
  opening?.watcher.freeFrames();
  opening = { use, picture, watcher: new Watcher(panel.video), failure: null };
  panel.open(use);
  report(picture ? "openWithPicture" : "open");
}

async function goOnAfterReload() {
  const noted = notedOpening();
  if (!noted || isOpen()) return;
  open(noted.use, noted.picture);
  const resumed = opening;
  if (!noted.picture) return;
  const receiver = receiverFor(resumed);
  if (await claimPicture(noted.picture.id, receiver)) return;
  // Private browsing or a full phone kept us from storing the picture.
  if (opening === resumed) panel.showNotice(says.pictureLost);
  receiver.onDiscarded();
}

function pressShutter() {
  opening.watcher.pressShutter();
  report("shutter");
}

function tryAgain() {
  if (state === "unsent") return sendAll();
  report("tryAgain");
}

function changeUse(name) {
  if (name === opening.use.name) return;
  opening.use = opening.use.changedTo(name);
  opening.watcher.forgetFrames();
  panel.open(opening.use);
  keepScreenOn();
  report("otherUse");
}

function changeLens() {
  lenses.pickNext();
  report("otherLens");
}

// Closes the viewfinder, which frees the camera, and opens the camera app or the phone's photos.
function useOtherSource({ isCameraApp }) {
  const { use, failure } = opening;
  // If the camera would fail again, the camera buttons open the camera app from now on. The player
  // then does not meet the same error for every further sheet.
  if (failure?.isLasting) camera.stopOffering();
  report("otherSource");
  openChooser({
    address: use.addressForFiles(),
    accept: isCameraApp ? "image/*" : says.photoTypes,
    isCameraApp,
    isMultiple: use.name === "pile" && !isCameraApp,
  });
}

panel.listen({
  onShutter: pressShutter,
  onDone: () => report("done"),
  onTryAgain: tryAgain,
  onUse: changeUse,
  onLens: changeLens,
  onCameraApp: () => useOtherSource({ isCameraApp: true }),
  onChoosePhoto: () => useOtherSource({ isCameraApp: false }),
});

// A camera button is a file input. Where the page may use the camera, we take over its tap.
document.addEventListener("click", (event) => {
  const input = event.target;
  if (!input.dataset.viewfinder) return;
  if (camera.isDenied()) tell(says.denied, "problem");
  if (!camera.isOffered()) return;
  event.preventDefault();
  const address = input.dataset.upload;
  // While we follow a sheet, the page's camera button for that sheet acts as the shutter.
  if (opening?.use.follows(address)) {
    const isWaitingForATap = state === "failed" || state === "unsent";
    return isWaitingForATap ? tryAgain() : pressShutter();
  }
  document.getElementById("menu").open = false;
  tell("");
  const label = input.closest("label").textContent.trim();
  open(makeUse(input.dataset.viewfinder, { address, label }));
});

document.addEventListener("visibilitychange", () => {
  if (isOpen() && document.hidden) switchOff();
  report(document.hidden ? "hidden" : "visible");
});

// Back or Forward has led to another page, which closes the viewfinder unless it follows a game. In
// that case the next listener decides, once view.js has shown the page and sent "shown".
addEventListener("popstate", () => {
  if (isOpen() && !opening.use.leavesThePageOpen) report("left");
});

document.addEventListener("shown", () => {
  if (!isOpen()) return;
  if (opening.use.isOutdated()) report("left");
  else panel.showProgress(opening.use);
});

// The browser does not say whether this is a reload, so we always leave a note for the next page.
addEventListener("pagehide", () => {
  const interrupted = opening;
  if (!interrupted) return;
  report("left");
  noteOpening(interrupted);
});

// The browser may bring a page back from its memory, without running this file again.
addEventListener("pageshow", ({ persisted }) => persisted && goOnAfterReload());
goOnAfterReload();
