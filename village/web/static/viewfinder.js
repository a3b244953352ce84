// The camera in the page. The program judges small frames, and says when to take one; uses.js says what becomes of it.
import * as camera from "./camera.js";
import { savedNames } from "./forms.js";
import { exchange } from "./host.js";
import { newKey, pause, post } from "./requests.js";
import { tell, words } from "./toast.js";
import { USES } from "./uses.js";

const FRAME_MS = 160;
const JUDGING_MS = 10000;
const READING_MS = 90000;
// Long enough to read why a picture was refused. After so many in a row, the sheet must change to be taken again.
const REFUSAL_MS = 2500;
const RETRIES = 2;
const UNREADABLE = 422;

const panel = document.getElementById("viewfinder");
const [video, outline, hint] = ["video", "polygon", "#hint"].map((part) => panel.querySelector(part));
const says = panel.dataset;
let [latest, held] = [new camera.Frame(), new camera.Frame()];
// The file input that the viewfinder stands in for, and what is being done with it. Both are null while it is closed.
let input = null;
let use = null;
// Changes whenever the frames so far no longer count.
let run = null;
let isShutterPressed = false;
// The picture that is being read. No other is taken until that is done.
let reading = null;

export const isOpen = () => Boolean(use);

function say(text) {
  if (hint.textContent !== text) hint.textContent = text;
}

function show(verdict) {
  const isRefused = verdict.hint === "unchanged" && use.refusal;
  outline.setAttribute("points", verdict.outline?.join(" ") ?? "");
  panel.dataset.hint = isRefused ? "refused" : verdict.hint;
  say(verdict.hint === "unchanged" ? use.afterwards(says) : says[verdict.hint]);
}

async function judge(key, isTaken) {
  const { width, height, data } = latest.small();
  const query = new URLSearchParams({ width, height, whole: latest.longSide, ...(isTaken && { taken: 1 }) });
  const reply = await exchange(`/viewfinder/${key}?${query}`, { body: data, headers: { "X-Village": "1" }, patience: JUDGING_MS });
  if (reply.status !== 200) throw new Error(reply.text);
  return JSON.parse(reply.text);
}

// Resolves to the reply that refused the held frame, if one did.
async function read(isAutomatic) {
  const purpose = use;
  say(words.reading);
  panel.dataset.hint = "reading";
  await savedNames();
  const joiner = purpose.address.includes("?") ? "&" : "?";
  const address = isAutomatic ? purpose.address + joiner + purpose.whenAutomatic : purpose.address;
  const reply = await post(address, await held.jpeg(), newKey(), { slowness: 2, thinking: READING_MS });
  if (reply.status !== 200) return reply;
  navigator.vibrate?.(40);
  const isFinished = await purpose.taken(JSON.parse(reply.text).location);
  if (isFinished && purpose === use) close();
  return null;
}

// `state` has the key by which the program knows these frames, and counts the refusals in a row.
async function lookOnce(state, isCurrent) {
  const isTaken = isShutterPressed;
  isShutterPressed = false;
  latest.copy(video);
  const verdict = await judge(state.key, isTaken);
  if (!isCurrent()) return;
  show(verdict);
  if (verdict.hold || isTaken) [latest, held] = [held, latest];
  if (!verdict.take && !isTaken) return;
  reading = read(!isTaken).finally(() => {
    reading = null;
  });
  const refusal = await reading;
  state.refusals = refusal ? state.refusals + 1 : 0;
  if (!refusal || !isCurrent()) return;
  use.refusal = refusal.text;
  say(isTaken ? refusal.text : use.afterwards(says));
  panel.dataset.hint = "refused";
  if (refusal.status !== UNREADABLE) return;
  await pause(REFUSAL_MS);
  if (state.refusals <= RETRIES) state.key = newKey();
}

async function watch() {
  const state = { key: newKey(), refusals: 0 };
  const isCurrent = () => run === state;
  run = state;
  await reading?.catch(() => {});
  if (!isCurrent()) return;
  isShutterPressed = false;
  say(says.searching);
  while (isCurrent()) {
    const tick = pause(FRAME_MS);
    if (video.readyState >= video.HAVE_CURRENT_DATA && video.videoWidth) {
      await lookOnce(state, isCurrent).catch(() => isCurrent() && say(words.offline));
    }
    await tick;
  }
}

// Once the tap that led here is done with. The page may have been brought up to date meanwhile, without this input.
function openChooser(chooser) {
  if (!chooser.isConnected) document.body.append(chooser);
  setTimeout(() => chooser.click());
}

async function startCamera() {
  try {
    if (await camera.start(video, onCameraLost)) watch();
  } catch {
    const chooser = input;
    close();
    // The tap may have lapsed while the browser asked, and then the chooser stays shut.
    tell(says.noCamera, "problem");
    if (chooser) openChooser(chooser);
  }
}

function onCameraLost() {
  if (document.hidden) return;
  close();
  tell(says.cameraLost, "problem");
}

function choose(name, pileTable = null) {
  use = new USES[name](input.dataset.upload, panel, pileTable);
  for (const tab of panel.querySelectorAll("[data-use]")) {
    tab.hidden = !USES[tab.dataset.use].isOffered();
    tab.setAttribute("aria-pressed", tab.dataset.use === name);
  }
  // The button that opened the viewfinder says whose sheet is wanted, as in "Photograph Ben's sheet".
  const wanted = panel.querySelector("#wanted");
  wanted.textContent = input.closest("label").textContent.trim();
  wanted.hidden = name !== "one";
  panel.className = name;
  panel.close();
  use.leavesThePageOpen ? panel.show() : panel.showModal();
  document.body.classList.toggle("watched", use.leavesThePageOpen);
}

function close() {
  [run, use, input] = [null, null, null];
  camera.stop();
  panel.close();
  document.body.classList.remove("watched");
  outline.setAttribute("points", "");
  for (const frame of [latest, held]) frame.empty();
}

// A picture that is still being read may change the winner, so the page that follows waits for that picture.
async function finish() {
  const ended = use;
  run = null;
  camera.stop();
  const refusal = await reading?.catch(() => ({ text: words.offline }));
  if (use !== ended) return;
  close();
  if (refusal) tell(refusal.text, "problem");
  ended?.left();
}

// Photos that are chosen in the middle of a pile join that pile.
function chooserFor({ pileTable }) {
  const chooser = input.closest(".camera").querySelector("input:not([capture])");
  if (!pileTable) return chooser;
  const pileChooser = Object.assign(chooser.cloneNode(), { multiple: true });
  pileChooser.dataset.upload = `${pileTable}/sheets?many`;
  return pileChooser;
}

document.addEventListener("click", (event) => {
  const { viewfinder } = event.target.dataset;
  if (!viewfinder || !camera.hasCamera()) return;
  event.preventDefault();
  // While it follows a game, the button that would open it for the same sheet is its shutter.
  if (use?.follows(event.target.dataset.upload)) {
    isShutterPressed = true;
    return;
  }
  input = event.target;
  document.getElementById("menu").open = false;
  tell("");
  choose(viewfinder);
  say(says.starting);
  startCamera();
});

panel.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.id === "shutter") isShutterPressed = true;
  if (button?.id === "stop-camera") finish();
  if (button?.id === "choose-instead") {
    const chooser = chooserFor(use);
    close();
    openChooser(chooser);
  }
  if (button?.getAttribute("aria-pressed") === "false" && !reading) {
    choose(button.dataset.use, use.pileTable);
    watch();
  }
});

panel.addEventListener("cancel", (event) => {
  event.preventDefault();
  finish();
});

// The outline is in shares of the frame, and must lie over the video however that is fitted.
video.addEventListener("resize", () => {
  outline.ownerSVGElement.setAttribute("viewBox", `0 0 ${video.videoWidth} ${video.videoHeight}`);
  outline.setAttribute("transform", `scale(${video.videoWidth} ${video.videoHeight})`);
});

document.addEventListener("visibilitychange", () => {
  if (!use) return;
  run = null;
  document.hidden ? camera.stop() : startCamera();
});

document.addEventListener("shown", () => use?.isOutdated() && close());
addEventListener("pagehide", close);
