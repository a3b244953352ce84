// How the page reaches the program when both are in the browser. An address is kept after the `#` of the site's own.
import { hasArrived } from "./download.js";
import { ask } from "./program.js";
import { askToKeep } from "./lasting.js";
import { save } from "./saving.js";

export const CAMERA_OPEN = "village camera open";
export const loadsEagerly = false;
const PICTURES_KEPT = 80;
const NOTHING_YET = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='3' height='1'/>";
const pictures = new Map();

const parts = () => (location.hash.startsWith("#/") ? location.hash.slice(1) : "/").replace("%23", "#").split("#");
export const here = () => parts()[0];
export const anchor = () => (parts()[1] ? `#${parts()[1]}` : "");

export function arrive(address, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", `#${address}`);
}

function adapted(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const link of page.querySelectorAll("a[href^='/']")) link.setAttribute("href", `#${link.getAttribute("href")}`);
  for (const image of page.querySelectorAll("img[src^='/']")) {
    image.dataset.src = image.getAttribute("src");
    image.src = pictures.get(image.dataset.src) ?? NOTHING_YET;
  }
  return page.documentElement.outerHTML;
}

export async function exchange(address, { body, headers, onSent }) {
  // A frame of the viewfinder would be out of date by the time that the scanner arrives. The shutter still works.
  if (address.startsWith("/viewfinder/") && !hasArrived("scanner")) return { status: 503, address, text: document.body.dataset.finderWaits };
  onSent?.();
  const reply = await ask(body === undefined ? "GET" : "POST", address, headers, body);
  if (reply.status === 303) return exchange(reply.headers.location, { headers });
  if (body !== undefined) askToKeep();
  const text = new TextDecoder().decode(reply.body);
  return { status: reply.status, address, text: reply.headers["content-type"]?.includes("html") ? adapted(text) : text };
}

const asAddress = ({ body, headers }) => URL.createObjectURL(new Blob([body], { type: headers["content-type"] }));

async function fill(image) {
  const address = image.dataset.src;
  if (!pictures.has(address)) pictures.set(address, asAddress(await ask("GET", address)));
  if (image.dataset.src === address) image.src = pictures.get(address);
  for (const oldest of [...pictures.keys()].slice(0, -PICTURES_KEPT)) {
    URL.revokeObjectURL(pictures.get(oldest));
    pictures.delete(oldest);
  }
}

const inView = new IntersectionObserver((images) => images.forEach((image) => image.isIntersecting && fill(image.target)), { rootMargin: "100%" });
new MutationObserver(() => {
  inView.disconnect();
  for (const image of document.querySelectorAll("img[data-src][src^='data:']")) inView.observe(image);
}).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["src"] });

export async function openFile(address) {
  const reply = await ask("GET", address, { "X-Village": "1" });
  if (reply.status !== 200) return (await import("./toast.js")).tell(new TextDecoder().decode(reply.body), "problem");
  const [name, type] = [reply.headers["content-disposition"].split('"')[1], reply.headers["content-type"].split(";")[0]];
  return save(new File([reply.body], name, { type }));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-file]");
  if (!link) return;
  event.preventDefault();
  if (link.hasAttribute("aria-busy")) return;
  link.setAttribute("aria-busy", "true");
  openFile(link.hash.slice(1)).finally(() => link.removeAttribute("aria-busy"));
});

// A phone that is short of memory may reload the page while its camera is open, and the photo is then gone.
addEventListener("click", ({ target, defaultPrevented }) => (target.dataset.upload && !defaultPrevented ? sessionStorage.setItem(CAMERA_OPEN, "1") : sessionStorage.removeItem(CAMERA_OPEN)));
for (const name of ["change", "cancel"]) document.addEventListener(name, () => sessionStorage.removeItem(CAMERA_OPEN), true);
