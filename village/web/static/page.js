// Uploads, forms that update the page in place, and following the table.
const words = document.body.dataset;
const toast = document.getElementById("toast");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const FOLLOW_MS = 800;
const BUSY_RETRIES = 20;
let busy = false;
let swaps = 0;

function tell(text, kind = "") {
  toast.textContent = text;
  toast.className = kind;
}
toast.addEventListener("click", () => busy || tell(""));

// Replaces the content, keeping what the player had opened, typed or stepped to.
function swap(html, submitted) {
  const old = document.querySelector("main");
  const next = new DOMParser().parseFromString(html, "text/html");
  const fresh = next.querySelector("main");
  const twin = (element) => element?.id && fresh.querySelector(`#${element.id}`);
  for (const details of old.querySelectorAll("details[id]")) if (twin(details)) twin(details).open = details.open;
  for (const input of old.querySelectorAll("form[data-keep] input[id]")) {
    const changed = input.value !== input.defaultValue || input.checked;
    if (changed && input.form !== submitted && twin(input)?.form.dataset.keep === input.form.dataset.keep) {
      Object.assign(twin(input), { value: input.value, checked: input.checked });
    }
  }
  const focused = twin(document.activeElement);
  const slider = old.querySelector("input[type=range]");
  const news = (main) => [...main.querySelectorAll(".total, [data-announce]")].map((part) => part.textContent).join(" ");
  const announcement = news(fresh) === news(old) ? "" : news(fresh);
  old.replaceWith(fresh);
  swaps += 1;
  document.title = next.title;
  if (slider && slider.value !== slider.max && fresh.querySelector("input[type=range]")) {
    showStep(fresh.querySelector("[data-stepper]"), slider.value);
  }
  if (focused || submitted) (focused || fresh).focus({ preventScroll: true });
  if (submitted?.matches(".question, #scores form")) scrollTo(0, 0);
  if (submitted || announcement) tell(announcement, "unseen");
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  const form = event.target;
  const body = new URLSearchParams(new FormData(form));
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { "X-Village": "1" } });
    if (!response.ok) return tell(await response.text(), "problem");
    const { location: target } = await response.json();
    if (new URL(target, location).pathname !== location.pathname) return location.assign(target);
    swap(await (await fetch(target)).text(), form);
  } catch {
    tell(words.offline, "problem");
  } finally {
    busy = false;
  }
});

document.addEventListener("change", async ({ target: input }) => {
  const file = input.dataset.upload && input.files[0];
  if (!file) return;
  busy = true;
  tell(words.reading, "working");
  try {
    if (file.size > Number(words.uploadLimit)) return tell(words.tooLarge, "problem");
    for (let tries = 0; ; tries += 1) {
      const response = await fetch(input.dataset.upload, { method: "POST", body: file, headers: { "X-Village": "1" } });
      if (response.ok) return location.assign((await response.json()).location);
      if (response.status !== 503 || tries === BUSY_RETRIES) return tell(await response.text(), "problem");
      await pause(1500);
    }
  } catch {
    tell(words.offline, "problem");
  } finally {
    input.value = "";
    busy = false;
  }
});

addEventListener("pageshow", () => tell(""));

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "long", timeStyle: "short" });
}

// While the camera is open its file input must stay in the page, or the photo would be lost.
let choosing = false;
document.addEventListener("click", ({ target }) => (choosing = Boolean(target.closest("label")?.querySelector("[data-upload]"))));
for (const name of ["change", "cancel"]) document.addEventListener(name, () => (choosing = false), true);

async function follow() {
  const { follow: url, version } = document.querySelector("main").dataset;
  const before = swaps;
  const idle = () => !busy && !choosing && swaps === before;
  if (!url || document.hidden || !idle()) return;
  try {
    const response = await fetch(url);
    if (toast.className === "lost") tell("");
    if (!response.ok) return idle() && location.reload();
    if ((await response.text()) === version) return;
    const html = await (await fetch(location.pathname)).text();
    if (idle()) swap(html);
  } catch {
    tell(words.offline, "lost");
  }
}

(async () => {
  for (;;) {
    await pause(FOLLOW_MS);
    await follow();
  }
})();
