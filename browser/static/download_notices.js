// What the player sees of the download. The home page always says how far it is. Any other page says so only while
// something that the player has asked for is waiting, so that a game is not disturbed. platform.html has the markup.
import { arrivalOf, hasArrived, onChange, shareOf, tryAgain, whyStopped } from "./download.js";
import { tell, telling, words } from "./toast.js";
import { onWaitsChange, waits } from "./waiting.js";

// The toast says for this long that the site is ready for use offline.
const NEWS_MS = 5000;

const waitingNotice = document.getElementById("waiting");
const viewfinder = document.getElementById("viewfinder");

function fill(notice, text, share) {
  const sentence = notice.querySelector("p");
  // A screen reader would repeat a text that is set again.
  if (sentence.textContent !== text) sentence.textContent = text;
  const bar = notice.querySelector("progress");
  // A bar with no value keeps moving. All has arrived then, and the program is starting.
  if (share < 1) bar.value = share;
  else bar.removeAttribute("value");
}

function whyStoppedText() {
  return whyStopped().name === "QuotaExceededError" ? words.downloadNoRoom : words.downloadStopped;
}

function textFor(wait) {
  if (whyStopped()) return wait.isForPhoto ? `${words.photoKept} ${whyStoppedText()}` : whyStoppedText();
  if (wait.isForPhoto) return `${words.photoKept} ${words.photoWaits}`;
  if (hasArrived(wait.part)) return words.starting;
  return wait.part === "play" ? words.waitsForPlay : words.waitsForScanner;
}

// Returns the wait that matters most, if there is any. On the home page, a download that has stopped counts as a wait.
function waitToShow() {
  const wait = [...waits].find(({ isForPhoto }) => isForPhoto) ?? [...waits].at(-1);
  const isStoppedAtHome = whyStopped() && document.getElementById("offline");
  return wait ?? (isStoppedAtHome ? { part: "scanner" } : null);
}

function showWaiting() {
  const wait = waitToShow();
  waitingNotice.hidden = !wait;
  // shell.css then hides "Reading…", which is not true yet.
  document.documentElement.toggleAttribute("data-photo-waits", Boolean(wait?.isForPhoto));
  if (!wait) return;
  fill(waitingNotice, textFor(wait), shareOf(wait.part));
  waitingNotice.querySelector("progress").hidden = Boolean(whyStopped());
  waitingNotice.querySelector("button").hidden = !whyStopped();
  // The rules are offered to a player on the home page who waits for the lesson or a game.
  waitingNotice.querySelector("a").hidden = wait.part !== "play" || !document.getElementById("offline") || Boolean(whyStopped());
  const isPageCovered = viewfinder.matches(":modal");
  if (isPageCovered && !viewfinder.contains(waitingNotice)) viewfinder.prepend(waitingNotice);
  if (!isPageCovered && viewfinder.contains(waitingNotice)) document.querySelector("main").before(waitingNotice);
}

function showOnHomePage() {
  const note = document.getElementById("offline");
  if (!note) return;
  const isReady = hasArrived("scanner");
  fill(note, isReady ? words.readyOffline : words.downloading, shareOf("scanner"));
  note.querySelector("progress").hidden = isReady;
  note.hidden = !waitingNotice.hidden;
}

function show() {
  showWaiting();
  showOnHomePage();
}

// Any other message in the toast matters more than this one.
function sayReady() {
  if (telling() !== "unseen") return;
  tell(words.readyOffline, "news");
  setTimeout(() => telling() === "news" && tell(""), NEWS_MS);
}

onChange(show);
onWaitsChange(show);
document.addEventListener("shown", show);
viewfinder.addEventListener("close", show);
waitingNotice.querySelector("button").addEventListener("click", tryAgain);
show();
if (!hasArrived("scanner")) arrivalOf("scanner").then(sayReady);
