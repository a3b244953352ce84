// The queue of photos that are on their way to the program. Chosen files and the viewfinder's
// pictures all wait here, and held.js keeps a copy, so neither a dropped connection nor a reload
// loses one.
//
// A batch is the files that the player chose at one time, or one picture from the viewfinder.
// held.js stores the batch object, which has:
// - `id`: a file is sent under a key made of this id and the file's number. The program knows a
//   repeated request by its key, so a file that is sent twice is added once.
// - `address`: where the next file goes.
// - `sent`: how many of the files the program has answered.
// - `location`: the page that shows the result, once a file has been accepted.
// - `refusal` and `status`: the program's message and HTTP status, if it refused the only file.
import { savedNames } from "./forms.js";
import { hold, isOwn, leftOver, release } from "./held.js";
import { newKey, post } from "./requests.js";
import { tell, words } from "./toast.js";
import { noteUnread } from "./unread.js";
import { go } from "./view.js";

// The program may take this long to answer, because a photo may wait behind those of a whole class.
const READING_MS = 90000;
// A request with a photo may take this many times as long as a request with a form, before we give
// up on it.
const PHOTO_SLOWNESS = 2;

const unsentNotice = document.getElementById("unsent");
// Each entry has a `batch` and its `files`. It also has the messages to show while it is sent, in
// `says`, and perhaps the `button` that the player tapped.
const queue = [];
// These are entries that a closed tab has left. They join the queue only if the player says so.
const offered = [];
// A receiver is an object from viewfinder.js that wants to hear what becomes of a picture. This
// maps the picture's batch id to its receiver. We call the receiver's `onSending`, `onStuck`,
// `onAnswer` and `onDiscarded` in place of showing the progress ourselves.
const receivers = new Map();
let isSending = false;

export const holdsPhotos = () => queue.length > 0;

const isQueued = (id) => queue.some(({ batch }) => batch.id === id);

// `ownWords` replace the page's usual words for sending, and `button` spins meanwhile.
export function sendFiles(address, files, { button, ownWords, areKept }) {
  const batch = { id: newKey(), address, sent: 0 };
  queue.push({ batch, files, button, says: { ...words, ...ownWords } });
  if (areKept) hold(batch, files);
  sendAll();
}

export function sendPicture(id, address, jpeg, receiver) {
  const batch = { id, address, sent: 0 };
  receivers.set(id, receiver);
  queue.push({ batch, files: [jpeg], says: words });
  hold(batch, [jpeg]);
  sendAll();
}

// Gives a new receiver to a picture from before a reload. Resolves to whether the picture survived.
export async function claimPicture(id, receiver) {
  receivers.set(id, receiver);
  await leftOversAreQueued;
  const hasSurvived = isQueued(id);
  if (!hasSurvived) receivers.delete(id);
  return hasSurvived;
}

function showProgress({ batch, files }, textForOneFile) {
  if (receivers.has(batch.id)) return;
  const counted = words.readingMany.replace("{done}", batch.sent + 1).replace("{count}", files.length);
  tell(files.length > 1 ? counted : textForOneFile, "working");
}

// Sends a batch's next file, and resolves to the program's reply.
async function sendNextFile(entry) {
  const { batch, files, says } = entry;
  const file = files[batch.sent];
  if (file.size > Number(says.uploadLimit)) return { status: 413, text: says.tooLarge };
  showProgress(entry, says.sending);
  return post(batch.address, file, `${batch.id}-${batch.sent}`, {
    slowness: PHOTO_SLOWNESS,
    thinking: READING_MS,
    onSent: () => showProgress(entry, says.reading),
  });
}

function noteOnlyReply(batch, reply) {
  if (reply.status === 200) batch.location = JSON.parse(reply.text).location;
  else Object.assign(batch, { refusal: reply.text, status: reply.status });
}

// One bad file among many does not stop the others. unread.js lists the bad file on every page,
// until the player dismisses the list.
function noteReplyAmongMany(batch, reply, fileName) {
  if (reply.status !== 200) return noteUnread(`${fileName}: ${reply.text}`);
  const { location } = JSON.parse(reply.text);
  if (location.endsWith("?unread")) noteUnread(`${fileName}: ${words.someUnread}`);
  batch.location = location.replace("?unread", "");
  // The first of many photos may have started the table that the others join.
  const [table] = location.match(/^\/tables\/\w+/);
  batch.address = `${table}/sheets?many`;
}

async function showResult(batch) {
  if (receivers.has(batch.id)) return receivers.get(batch.id).onAnswer(batch);
  if (batch.location) await go(batch.location, { toTop: true });
  tell(batch.refusal ?? "", "problem");
}

async function sendBatch(entry) {
  const { batch, files } = entry;
  while (batch.sent < files.length) {
    const reply = await sendNextFile(entry);
    if (files.length === 1) noteOnlyReply(batch, reply);
    else noteReplyAmongMany(batch, reply, files[batch.sent].name);
    batch.sent += 1;
    hold(batch);
  }
  await showResult(batch);
}

function forget(batch) {
  receivers.delete(batch.id);
  release(batch);
}

// Sends the batches in order. If the program does not answer, the rest stay in the queue.
export async function sendAll() {
  if (isSending) return;
  isSending = true;
  unsentNotice.hidden = !offered.length;
  const button = queue[0]?.button;
  button?.setAttribute("aria-busy", "true");
  for (const receiver of receivers.values()) receiver.onSending();
  try {
    await savedNames();
    while (queue.length) {
      await sendBatch(queue[0]);
      forget(queue.shift().batch);
    }
  } catch {
    tell(words.offline, "lost");
    unsentNotice.hidden = false;
    for (const receiver of receivers.values()) receiver.onStuck();
  } finally {
    isSending = false;
    button?.removeAttribute("aria-busy");
  }
}

function resendAll() {
  queue.push(...offered.splice(0));
  unsentNotice.hidden = true;
  sendAll();
}

// Discards the photos that the notice calls unsent. If the queue is being sent at this moment, the
// notice is only about the `offered` photos, so the queue stays.
function discardAll() {
  const discarded = [...offered.splice(0), ...(isSending ? [] : queue.splice(0))];
  for (const { batch } of discarded) {
    receivers.get(batch.id)?.onDiscarded();
    forget(batch);
  }
  unsentNotice.hidden = true;
  tell("");
}

// Picks up the batches that held.js has kept. We send this tab's own batches, from before a reload,
// without asking. For the batches of a closed tab, we show the notice and let the player decide.
async function queueLeftOvers() {
  for (const { batch, files } of await leftOver()) {
    if (isQueued(batch.id)) continue;
    const list = isOwn(batch) ? queue : offered;
    list.push({ batch, files, says: words });
  }
  if (offered.length) unsentNotice.hidden = false;
  if (queue.length) sendAll();
}

document.getElementById("resend").addEventListener("click", resendAll);
document.getElementById("discard").addEventListener("click", discardAll);
addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => holdsPhotos() && event.preventDefault());
const leftOversAreQueued = queueLeftOvers();
