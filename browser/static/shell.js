// Starts the site: shows its first page, hands over to the page's own scripts, and sees to the download.
import { finishDownload, hasArrived, keepLatest, lookForParts, startServiceWorker } from "./download.js";
import { CAMERA_OPEN, anchor, exchange, here } from "./host.js";
import { started } from "./program.js";
import { isRecorded, loadRecorded } from "./recorded.js";

function show(id, detail = "") {
  for (const card of document.querySelectorAll("div.bubble")) card.hidden = card.id !== id;
  const note = document.querySelector(`#${id} .note`);
  if (note) note.textContent = detail;
}

async function open(address) {
  const reply = await exchange(address, { headers: {} });
  const page = new DOMParser().parseFromString(reply.text, "text/html");
  if (!page.querySelector("main")) throw new Error(reply.text);
  page.querySelector("noscript").remove();
  if (reply.address !== address) history.replaceState(null, "", `#${reply.address}`);
  // The page's scripts need its frame, and its content must not be there to tap before they listen.
  page.querySelector("main").replaceWith(document.querySelector("main"));
  page.body.classList.add("starting");
  document.body.replaceWith(page.body);
  await Promise.all([import("./page.js"), import("./download_notices.js")]);
  (await import("./view.js")).replace(reply.text, anchor().slice(1));
  document.body.classList.remove("starting");
  const notice = sessionStorage.getItem(CAMERA_OPEN);
  sessionStorage.removeItem(CAMERA_OPEN);
  if (notice) (await import("./toast.js")).tell(document.body.dataset.reloaded, "problem");
}

// The download begins only once this page is shown, so that the page has the connection to itself.
async function openRecordedPage() {
  await loadRecorded();
  const isWantedPageRecorded = isRecorded("GET", here());
  await open(isWantedPageRecorded ? here() : "/");
  // This makes page.js ask for the page in the address bar, which then waits for the program as a tapped link does.
  if (!isWantedPageRecorded) dispatchEvent(new PopStateEvent("popstate"));
  started().catch(async (error) => {
    const { tell, words } = await import("./toast.js");
    tell(`${words.notStarted}\n${error.message}`, "problem", () => location.reload());
  });
}

async function start() {
  try {
    await lookForParts();
    await (hasArrived("play") ? startServiceWorker() : openRecordedPage());
  } catch (error) {
    show("not_downloaded", error.message);
    return addEventListener("online", () => location.reload());
  }
  // The page that was asked for may itself need the scanner, so the download must not wait for that page.
  const isWhole = hasArrived("scanner");
  if (!isWhole) finishDownload();
  if (document.body.classList.contains("starting")) await open(here()).catch((error) => show("not_started", error.message));
  // With no network there is no newer version to fetch.
  if (isWhole) keepLatest().catch(() => {});
}

if (document.getElementById("lacking").hidden) {
  for (const button of document.querySelectorAll("button")) button.addEventListener("click", () => location.reload());
  show("starting");
  start();
}
