// The download of the site, as the page sees it. top/keep.js does the downloading, in this tab or in another one.
//
// The site arrives in two parts. With "play" the program can start, and do all that needs no photo. "scanner" is all
// the rest, so the site is ready for use offline once that part has arrived.
const SCOPE = new URL("..", import.meta.url).href;
const VERSION = new URL(".", import.meta.url).href.slice(SCOPE.length, -1);
const PARTS = ["play", "scanner"];
// We wait this long for the service worker to take charge of the page.
const CLAIM_MS = 3000;
// A download that has stopped is tried again after this long. Each further wait is twice as long, so that a damaged
// file on the host does not use up the player's mobile data.
const FIRST_RETRY_MS = 5000;

const arrived = new Set();
// This gives the share of each part that has arrived. The scanner's share counts the bytes of both parts.
let shares = { play: 0, scanner: 0 };
// This is the error that has stopped the download, or null.
let failure = null;
const changes = new EventTarget();

const next = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const announce = (name) => changes.dispatchEvent(new Event(name));

export const hasArrived = (part) => arrived.has(part);
export const shareOf = (part) => (hasArrived(part) ? 1 : shares[part]);
export const whyStopped = () => (hasArrived("scanner") ? null : failure);
export const onChange = (listener) => changes.addEventListener("change", listener);

export function tryAgain() {
  failure = null;
  announce("change");
  announce("retry");
}

export async function arrivalOf(part) {
  while (!hasArrived(part)) await next(changes, "change");
}

// Learns which parts of this version the browser has. keep.js leaves a note for each part that is whole.
export async function lookForParts() {
  for (const part of PARTS) {
    const note = await caches.match(`${SCOPE}arrived/${part}`, { cacheName: `village ${SCOPE} ${VERSION}` });
    if (note) arrived.add(part);
  }
  announce("change");
}

// Puts the service worker in charge, so that the program's files come from what keep.js has kept.
export async function startServiceWorker() {
  const { serviceWorker } = navigator;
  let registration = await serviceWorker.getRegistration();
  if (registration?.scope !== SCOPE || !registration.active) {
    registration = await serviceWorker.register("sw.js");
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    while (worker.state !== "activated") {
      if (worker.state === "redundant") throw new Error("The service worker could not be installed");
      await next(worker, "statechange");
    }
  }
  // A forced reload goes round the service worker. If it cannot be brought back in, the network serves this visit.
  if (!serviceWorker.controller) {
    registration.active.postMessage("claim");
    await Promise.race([next(serviceWorker, "controllerchange"), pause(CLAIM_MS)]);
  }
}

// Downloads whatever the browser lacks of the latest version. That version's keep.js comes from the network each time.
export async function keepLatest() {
  await import(`${SCOPE}keep.js?${Date.now()}`);
  await self.keepSite();
}

// Downloads the parts that have not arrived, and goes on trying until they have.
export async function finishDownload() {
  for (let waitMs = FIRST_RETRY_MS; !hasArrived("scanner"); waitMs *= 2) {
    try {
      await startServiceWorker();
      await keepLatest();
      await lookForParts();
      // Another version was published before ours was whole. The browser now has all of that one, so we change to it.
      if (!hasArrived("scanner")) return location.reload();
    } catch (error) {
      failure = error;
      announce("change");
      await Promise.race([pause(waitMs), next(self, "online"), next(changes, "retry")]);
    }
  }
}

new BroadcastChannel(`village ${SCOPE} download`).onmessage = ({ data }) => {
  if (hasArrived("scanner")) return;
  // We can use no part of another version until all of that version has arrived.
  shares = data.version === VERSION ? data.shares : { play: data.shares.scanner, scanner: data.shares.scanner };
  failure = null;
  lookForParts();
};
