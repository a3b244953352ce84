// Starts the site: keeps it for use offline, starts the program, and hands over to the page's own scripts.
import { CAMERA_OPEN, anchor, exchange, here } from "./host.js";
import { started } from "./program.js";

const CLAIM_MS = 3000;
const { serviceWorker } = navigator;
const next = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

function show(id, detail = "") {
  for (const card of document.querySelectorAll("div.bubble")) card.hidden = card.id !== id;
  const note = document.querySelector(`#${id} .note`);
  if (note) note.textContent = detail;
}

// The latest version's, so it comes from the network each time.
async function keepLatest(onProgress) {
  await import(new URL(`keep.js?${Date.now()}`, location).href);
  await self.keepSite(onProgress);
}

async function install() {
  show("downloading");
  const bar = document.querySelector("#downloading progress");
  await keepLatest((share) => bar.setAttribute("value", share));
  const registration = await serviceWorker.register("sw.js");
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (worker.state !== "activated") {
    if (worker.state === "redundant") throw new Error("");
    await next(worker, "statechange");
  }
  return registration;
}

async function keepOffline() {
  let registration = await serviceWorker.getRegistration();
  if (registration?.scope !== new URL(".", location).href || !registration.active) registration = await install();
  // A forced reload goes round the service worker. If it cannot be brought back in, the network serves this visit.
  if (!serviceWorker.controller) {
    registration.active.postMessage("claim");
    await Promise.race([next(serviceWorker, "controllerchange"), new Promise((resolve) => setTimeout(resolve, CLAIM_MS))]);
  }
}

async function open() {
  const reply = await exchange(here(), { headers: {} });
  const page = new DOMParser().parseFromString(reply.text, "text/html");
  if (!page.querySelector("main")) throw new Error(reply.text);
  page.querySelector("noscript").remove();
  if (reply.address !== here()) history.replaceState(null, "", `#${reply.address}`);
  // The page's scripts need its frame, and its content must not be there to tap before they listen.
  page.querySelector("main").replaceWith(document.querySelector("main"));
  page.body.classList.add("starting");
  document.body.replaceWith(page.body);
  await import("./page.js");
  (await import("./view.js")).replace(reply.text, anchor().slice(1));
  document.body.classList.remove("starting");
  const notice = sessionStorage.getItem(CAMERA_OPEN);
  sessionStorage.removeItem(CAMERA_OPEN);
  if (notice) (await import("./toast.js")).tell(document.body.dataset.reloaded, "problem");
  // With no network there is no newer version to fetch.
  keepLatest().catch(() => {});
}

if (document.getElementById("lacking").hidden) {
  for (const button of document.querySelectorAll("button")) button.addEventListener("click", () => location.reload());
  show("starting");
  keepOffline().then(
    () => {
      show("starting");
      started().then(open).catch((error) => show("not_started", error.message));
    },
    (error) => {
      show("not_downloaded", error.message);
      addEventListener("online", () => location.reload());
    },
  );
}
