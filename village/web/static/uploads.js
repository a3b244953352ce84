// Photos wait in a queue until the program has them, so a dropped connection loses none.
import { savedNames } from "./forms.js";
import { newKey, post } from "./requests.js";
import { tell, words } from "./toast.js";
import { go } from "./view.js";

// A photo may wait behind a whole class's.
const READING_MS = 90000;
const unsent = document.getElementById("unsent");
const queue = [];
let sending = false;
// The file input whose camera or picker is open.
let choosing = null;

export const holdsPhotos = () => queue.length > 0;
export const isChoosing = () => Boolean(choosing);

// Some browsers drop the photo if its input has left the page.
export function keepCameraInPage() {
  if (choosing && !choosing.isConnected) document.body.append(choosing);
}

document.addEventListener("click", ({ target }) => (choosing = target.closest("label")?.querySelector("[data-upload]") ?? (target.dataset.upload && target)));
document.addEventListener("cancel", () => (choosing = null), true);

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.upload) return;
  const batch = { address: input.dataset.upload, count: input.files.length, refusals: [], says: { ...words, ...input.dataset }, button: input.closest("label") };
  queue.push(...[...input.files].map((file, place) => ({ file, place, batch, key: newKey() })));
  choosing = null;
  input.value = "";
  if (!batch.button) input.remove();
  sendAll();
});

async function sendOne({ file, place, batch, key }) {
  const many = batch.count > 1;
  const refuse = (why) => batch.refusals.push(many ? `${file.name}: ${why}` : why);
  if (file.size > Number(batch.says.uploadLimit)) return refuse(batch.says.tooLarge);
  const counted = words.readingMany.replace("{done}", place + 1).replace("{count}", batch.count);
  tell(many ? counted : batch.says.sending, "working");
  const onSent = () => tell(many ? counted : batch.says.reading, "working");
  const reply = await post(batch.address, file, key, { slowness: 2, thinking: READING_MS, onSent });
  if (reply.status !== 200) return refuse(reply.text);
  batch.location = JSON.parse(reply.text).location;
  // The first of many photos may have started the table that the others join.
  if (many) batch.address = batch.location.replace(/\/names.*/, "/sheets?many");
  if (many && batch.location.endsWith("?unread")) batch.unread = batch.location;
}

async function sendAll() {
  if (sending) return;
  sending = true;
  unsent.hidden = true;
  const button = queue[0]?.batch.button;
  button?.setAttribute("aria-busy", "true");
  try {
    await savedNames();
    while (queue.length) {
      const { batch, place } = queue[0];
      await sendOne(queue[0]);
      if (place === batch.count - 1) {
        if (batch.location) await go(batch.unread ?? batch.location);
        tell(batch.refusals.join("\n"), "problem");
      }
      queue.shift();
    }
  } catch {
    tell(words.offline, "lost");
    unsent.hidden = false;
  } finally {
    sending = false;
    button?.removeAttribute("aria-busy");
  }
}

document.getElementById("resend").addEventListener("click", sendAll);
document.getElementById("discard").addEventListener("click", () => {
  queue.length = 0;
  unsent.hidden = true;
  tell("");
});
addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => holdsPhotos() && event.preventDefault());
