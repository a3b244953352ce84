// Choosing among a phone's rear lenses, or among a computer's cameras.
//
// A browser that is asked for a rear camera may open a wide-angle lens that cannot focus on a sheet,
// and nothing tells a page which lens is the main one. So the player may go through the lenses, and
// we remember the choice. A lens is an object with a `deviceId` and a `label`.
import { readNote, writeNote } from "./browser_notes.js";

const NOTE = "lens";
// With these constraints, the browser chooses the lens.
const ANY_REAR_LENS = { facingMode: "environment" };
// Some browsers say which way a lens faces only in its label, such as "Camera 0, Facing back".
const REAR_LABEL = /\b(back|rear|environment|arrière)/i;

// These are the lenses to go through. A browser names them only once it has the permission.
let lenses = [];
// This is the `deviceId` of the lens that was opened last.
let openId = null;
// This is the lens that the player has just asked for, until we have tried to open it.
let pickedLens = null;
// This is the lens that the player asked for last, if it would not open. The next tap on "Other
// lens" goes on to the lens after it.
let failedLens = null;

export async function listCameras() {
  const found = await navigator.mediaDevices?.enumerateDevices?.().catch(() => []);
  return (found ?? []).filter(({ kind }) => kind === "videoinput");
}

function isRear(device) {
  const directions = device.getCapabilities?.().facingMode ?? [];
  return directions.length ? directions.includes("environment") : REAR_LABEL.test(device.label);
}

// A computer has no rear lens, so there we offer every camera.
async function refreshLenses() {
  const cameras = (await listCameras()).filter(({ deviceId }) => deviceId);
  const rearLenses = cameras.filter(isRear);
  lenses = rearLenses.length ? rearLenses : cameras;
}

// Returns the `deviceId` of the remembered lens, if there is one. A browser may give its lenses new
// ids at a later visit, so we also know the lens by its label.
function rememberedId() {
  const remembered = readNote(localStorage, NOTE);
  if (!remembered) return null;
  const sameId = lenses.find(({ deviceId }) => deviceId === remembered.deviceId);
  const sameLabel = lenses.find(({ label }) => label && label === remembered.label);
  return (sameId ?? sameLabel ?? remembered).deviceId;
}

// Resolves to a stream from the first lens that opens. We try the picked lens, then the remembered
// lens, then the browser's own choice. `open` takes the constraints for a lens, and resolves to a
// stream.
export async function openBest(open) {
  const picked = pickedLens;
  pickedLens = null;
  // The picked lens counts as failed until it has opened.
  failedLens = picked;
  await refreshLenses();
  const firstRememberedId = rememberedId();
  let stream = await openFirst(open, [picked?.deviceId, firstRememberedId]).finally(refreshLenses);

  // A browser shows its lenses' labels only once it has the permission. So we may only now have
  // found the remembered lens, under a new id. If another lens is open, we switch to the remembered
  // one.
  if (!picked && rememberedId() !== firstRememberedId && rememberedId() !== idOf(stream)) {
    for (const track of stream.getTracks()) track.stop();
    stream = await openFirst(open, [rememberedId()]);
  }

  openId = idOf(stream);
  if (picked && picked.deviceId === openId) {
    failedLens = null;
    writeNote(localStorage, NOTE, { deviceId: openId, label: picked.label });
  }
  return stream;
}

async function openFirst(open, deviceIds) {
  for (const deviceId of deviceIds.filter(Boolean)) {
    try {
      return await open({ deviceId: { exact: deviceId } });
    } catch (failure) {
      // A player who has refused one lens must not be asked again for the next.
      if (failure.reason === "notAllowed") throw failure;
    }
  }
  return open(ANY_REAR_LENS);
}

const idOf = (stream) => stream.getVideoTracks()[0].getSettings().deviceId ?? null;
const indexOf = (wantedId) => lenses.findIndex(({ deviceId }) => deviceId === wantedId);

// The next start of the camera will open the lens that follows the present one.
export function pickNext() {
  const index = indexOf(failedLens?.deviceId ?? openId);
  pickedLens = lenses[(index + 1) % lenses.length];
}

export const hasPickFailed = () => Boolean(failedLens);

// Returns the `count` of the lenses, and the `number` of the lens that was opened last, from 1. The
// number is 0 if none of these lenses has been opened.
export const describe = () => ({ number: indexOf(openId) + 1, count: lenses.length });
