// Forms that are sent once and show that they are waiting, and names that save as they are typed.
import { openFile } from "./host.js";
import { newKey, pause, post } from "./requests.js";
import { tell, telling, words } from "./toast.js";
import { go, isHeld } from "./view.js";

const TYPING_MS = 400;
const RESAVE_MS = 3000;
const NAME_FIRST_MS = 1500;
// The program answers with this status if a typed name may mean two people. Sending that name again would not help.
const AMBIGUOUS = 409;
// The key of each request that was never answered: tapping the same button again repeats it.
const unanswered = new Map();
const queued = new Set();
const timers = new WeakMap();
// For each name's form, a key that lasts while it has the focus: all that is typed meanwhile is one change.
const typings = new WeakMap();
let sending = false;
let hasFreshFocus = false;
let tapped = null;
let saving = Promise.resolve();

export const isSending = () => sending;

// Older browsers do not say which button sent a form. Enter in a field also clicks one.
document.addEventListener("click", ({ target }) => (tapped = target.closest("button")), true);

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if ("autosave" in form.dataset) return finishTyping(form);
  const button = tapped?.form === form ? tapped : [...form.elements].find((field) => field.type === "submit");
  if (sending || isHeld(button)) return;
  const body = new URLSearchParams(new FormData(form));
  if (button.name) body.set(button.name, button.value);
  send(form.getAttribute("action"), body, form, button);
});

async function send(address, body, form, button) {
  if (sending) return;
  const request = `${address} ${body}`;
  unanswered.set(request, unanswered.get(request) ?? newKey());
  sending = true;
  tell("");
  button.setAttribute("aria-busy", "true");
  try {
    await savedNames();
    const reply = await post(address, body, unanswered.get(request));
    if (reply.status === 200 && "file" in form.dataset) {
      await openFile(JSON.parse(reply.text).location);
    } else if (reply.status === 200) {
      const toTop = "top" in form.dataset;
      await go(JSON.parse(reply.text).location, { toTop, beforeShowing: () => form.reset() });
    } else {
      tell(reply.text, "problem");
    }
    unanswered.clear();
  } catch {
    tell(words.offline, "problem", () => send(address, body, form, button));
  } finally {
    sending = false;
    button.removeAttribute("aria-busy");
  }
}

// One at a time, so that an earlier spelling cannot land after a later one.
function save(form) {
  clearTimeout(timers.get(form));
  if (queued.has(form)) return;
  queued.add(form);
  saving = saving.then(async () => {
    queued.delete(form);
    if (!("unsaved" in form.dataset)) return;
    const typed = form.elements.player.value;
    try {
      const reply = await post(form.getAttribute("action"), new URLSearchParams({ player: typed, typing: typings.get(form) }), newKey());
      const isAmbiguous = reply.status === AMBIGUOUS;
      if (reply.status !== 200 && !isAmbiguous) return tell(reply.text, "problem");
      if (form.elements.player.value !== typed) return;
      delete form.dataset.unsaved;
      if (isAmbiguous) return tell(reply.text, "problem");
      form.querySelector("[data-saved]").textContent = words.saved;
    } catch {
      if (telling() !== "problem") tell(words.offline, "lost");
      timers.set(form, setTimeout(save, RESAVE_MS, form));
    }
  });
}

// A name that is still being typed goes first, since what follows may carry it. A stalled one is not waited for.
export function savedNames() {
  for (const form of document.querySelectorAll("form[data-unsaved]")) save(form);
  return Promise.race([saving, pause(NAME_FIRST_MS)]);
}

function finishTyping(form) {
  const forms = [...document.querySelectorAll("form[data-autosave]")];
  const next = forms[forms.indexOf(form) + 1];
  save(form);
  next ? next.elements.player.focus() : form.elements.player.blur();
}

document.addEventListener("focusin", () => (hasFreshFocus = true));

document.addEventListener("input", ({ target: { form } }) => {
  if (!form || !("autosave" in form.dataset)) return;
  if (hasFreshFocus || !typings.has(form)) typings.set(form, newKey());
  hasFreshFocus = false;
  form.dataset.unsaved = "";
  form.querySelector("[data-saved]").textContent = "";
  clearTimeout(timers.get(form));
  timers.set(form, setTimeout(save, TYPING_MS, form));
});

document.addEventListener("visibilitychange", savedNames);
