// Showing a page in place of the last, and keeping a tap from landing on what has only just appeared.
import { arrive, here, loadsEagerly } from "./host.js";
import { morph, noteFolds } from "./morph.js";
import { get, glance, pause } from "./requests.js";
import { tell, telling } from "./toast.js";

// Longer than a double tap, and shorter than it takes to read a question.
const SETTLE_MS = 700;
const SLOW_PART_MS = 60000;
const LEAVING_MS = 20000;
const heldUntil = new WeakMap();
const loaded = new WeakMap();
let shown = 0;
// Counts the times that the page has set out for another. Only the latest may arrive.
let journeys = 0;
let leavingUntil = 0;

export const main = () => document.querySelector("main");
export const timesShown = () => shown;
export const pathOf = (address) => address.split(/[?#]/)[0];
export const isHeld = (button) => button.getAttribute("aria-disabled") === "true";
export const isLeaving = () => performance.now() < leavingUntil;

export function leave() {
  leavingUntil = performance.now() + LEAVING_MS;
  return ++journeys;
}

// The browser may bring a page back just as it was left.
addEventListener("pageshow", () => (leavingUntil = 0));

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const submitButtons = () => [...document.querySelectorAll("form:not([data-quick]) button:not([type=button]), button[form]")];
const cameras = () => [...main().querySelectorAll("label > [data-upload]")];
const camerasFor = () => cameras().map((input) => input.dataset.upload).join();
const news = () => [...document.querySelectorAll(".total, #says, [data-announce]")].map((part) => part.textContent.trim());

function meaning(button) {
  const fixed = [...button.form.querySelectorAll("input[type=hidden]")].map((input) => input.value);
  return [button.form.getAttribute("action"), button.value, ...fixed].join();
}

function hold(button, wait) {
  const until = Math.max(heldUntil.get(button) ?? 0, performance.now() + wait);
  heldUntil.set(button, until);
  if (until <= performance.now()) return;
  button.setAttribute("aria-disabled", "true");
  setTimeout(() => heldUntil.get(button) <= performance.now() + 20 && button.removeAttribute("aria-disabled"), until - performance.now());
}

// Holds every button, or only those that did not mean the same before.
function settle(meant = new Map()) {
  for (const button of submitButtons()) {
    hold(button, Math.max(meant.get(button) === meaning(button) ? 0 : SETTLE_MS, Number(button.dataset.pause ?? 0)));
  }
}

function localiseTimes() {
  for (const time of document.querySelectorAll("time")) {
    const style = "day" in time.dataset ? { day: "numeric", month: "short" } : { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}

async function loadPart(part) {
  const address = part.dataset.load;
  if (loaded.get(part) === address) return;
  loaded.set(part, address);
  while (part.isConnected && part.dataset.load === address) {
    const reply = await glance(address, SLOW_PART_MS).catch(() => pause(2000));
    if (!reply || part.dataset.load !== address) continue;
    const fresh = reply.status === 200 ? parse(reply.text).body.firstElementChild : document.createElement("div");
    part.firstElementChild.matches("div") ? morph(part.firstElementChild, fresh) : part.replaceChildren(fresh);
    return localiseTimes();
  }
}

const scrolledTo = new IntersectionObserver((parts) => parts.forEach((part) => part.isIntersecting && loadPart(part.target)));

export function furnish(meant) {
  shown += 1;
  leavingUntil = 0;
  document.dispatchEvent(new Event("shown"));
  settle(meant);
  noteFolds(document);
  localiseTimes();
  scrolledTo.disconnect();
  for (const part of main().querySelectorAll("[data-load]")) loadsEagerly ? loadPart(part) : scrolledTo.observe(part);
}

// The same page, brought up to date. After the player's own change, every button is held for a moment.
export function update(html, byPlayer) {
  const [page, before] = [parse(html), news()];
  const meant = new Map(submitButtons().map((button) => [button, meaning(button)]));
  const [focused, camerasWereFor] = [document.activeElement, camerasFor()];
  for (const part of ["header", "main"]) morph(document.querySelector(part), page.querySelector(part));
  main().inert = document.getElementById("menu").open;
  document.title = page.title;
  furnish(byPlayer ? undefined : meant);
  // Another player's camera button may now lie where this one's was.
  if (!byPlayer && camerasFor() !== camerasWereFor) cameras().forEach((input) => hold(input.parentElement, SETTLE_MS));
  if (focused !== document.activeElement) (focused.isConnected ? focused : main()).focus({ preventScroll: true });
  const announcement = news().filter((line) => !before.includes(line)).join(" ");
  if (announcement && telling() === "unseen") tell(announcement, "unseen");
}

export function replace(html, anchor) {
  const page = parse(html);
  for (const part of ["header", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  furnish();
  main().focus({ preventScroll: true });
  const target = anchor && document.getElementById(anchor);
  target ? target.scrollIntoView() : scrollTo(0, 0);
}

// Goes to an address without leaving the document, so that a photo waiting to be sent is not lost.
// If the address is that of the page already shown, the page stays scrolled as it is, unless `toTop` is set.
export async function go(address, { revisit = false, toTop = false, beforeShowing } = {}) {
  const [wanted, anchor] = address.split("#");
  const journey = leave();
  const reply = await get(wanted).finally(() => journey === journeys && (leavingUntil = 0));
  if (journey !== journeys) return beforeShowing?.();
  if (!reply.text.includes("<main")) return tell(reply.text, "problem");
  const stays = !revisit && pathOf(reply.address) === pathOf(here());
  arrive(reply.address + (anchor ? `#${anchor}` : ""), stays || revisit);
  beforeShowing?.();
  stays ? update(reply.text, true) : replace(reply.text, anchor);
  if (toTop) scrollTo(0, 0);
}
