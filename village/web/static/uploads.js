// Photos wait in a queue until the program has them, so a dropped connection loses none.
import { savedNames } from "./forms.js";
import { hold, isOwn, leftOver, release } from "./held.js";
import { newKey, post } from "./requests.js";
import { tell, words } from "./toast.js";
import { noteUnread } from "./unread.js";
import { go } from "./view.js";

// A photo may wait behind a whole class's.
const READING_MS = 90000;
const unsent = document.getElementById("unsent");
// Each has a batch, its files, the button that chose them, and the words to say.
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

// On the window, so as to come after the viewfinder, which may have taken the tap.
addEventListener("click", ({ target, defaultPrevented }) => {
  const input = target.closest("label")?.querySelector("[data-upload]") ?? (target.dataset.upload && target);
  choosing = defaultPrevented ? null : input;
});
document.addEventListener("cancel", () => (choosing = null), true);

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.upload) return;
  const [files, button] = [[...input.files], input.closest(".camera")?.firstElementChild ?? input.closest("label")];
  const batch = { id: newKey(), address: input.dataset.upload, sent: 0 };
  if (files.length) queue.push({ batch, files, button, says: { ...words, ...input.dataset } });
  // A backup is a file that the player still has.
  if (files.length && input.accept.includes("image")) hold(batch, files);
  choosing = null;
  input.value = "";
  if (!button) input.remove();
  sendAll();
});

// Returns why the batch's next file was refused, if it was.
async function sendNext({ batch, files, says }) {
  const [file, many] = [files[batch.sent], files.length > 1];
  if (file.size > Number(says.uploadLimit)) return says.tooLarge;
  const counted = words.readingMany.replace("{done}", batch.sent + 1).replace("{count}", files.length);
  tell(many ? counted : says.sending, "working");
  const onSent = () => tell(many ? counted : says.reading, "working");
  const reply = await post(batch.address, file, `${batch.id}-${batch.sent}`, { slowness: 2, thinking: READING_MS, onSent });
  if (reply.status !== 200) return reply.text;
  batch.location = JSON.parse(reply.text).location;
  if (!many) return "";
  // The first of many photos may have started the table that the others join.
  batch.address = `${batch.location.match(/^\/tables\/\w+/)[0]}/sheets?many`;
  const isPartlyUnread = batch.location.endsWith("?unread");
  batch.location = batch.location.replace("?unread", "");
  return isPartlyUnread ? words.someUnread : "";
}

async function sendBatch(waiting) {
  const { batch, files } = waiting;
  while (batch.sent < files.length) {
    const refusal = await sendNext(waiting);
    if (files.length === 1) batch.refusal = refusal;
    else if (refusal) noteUnread(`${files[batch.sent].name}: ${refusal}`);
    batch.sent += 1;
    hold(batch);
  }
  if (batch.location) await go(batch.location);
  tell(batch.refusal ?? "", "problem");
  release(batch);
}

async function sendAll() {
  if (sending) return;
  sending = true;
  unsent.hidden = true;
  const button = queue[0]?.button;
  button?.setAttribute("aria-busy", "true");
  try {
    await savedNames();
    while (queue.length) {
      await sendBatch(queue[0]);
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
  for (const { batch } of queue.splice(0)) release(batch);
  unsent.hidden = true;
  tell("");
});
addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => holdsPhotos() && event.preventDefault());

// After a reload this tab goes on by itself. What another tab left is only offered.
leftOver().then((left) => {
  const others = left.filter(({ batch }) => !queue.some((waiting) => waiting.batch.id === batch.id));
  queue.push(...others.map((waiting) => ({ ...waiting, says: words })));
  if (others.some(({ batch }) => !isOwn(batch))) unsent.hidden = false;
  else if (others.length) sendAll();
});
