// Starting and stopping the camera's video, and saying why the camera does not work.
import { canReadCanvas } from "./camera_frames.js";
import * as lenses from "./camera_lenses.js";
import { pause } from "./requests.js";

// We ask for about the size at which the program reads a photo. A camera gives the nearest size
// that it has.
const WANTED_SIZE_PX = { width: { ideal: 2560 }, height: { ideal: 1920 } };
// A camera is often busy only because it has not finished closing. We ask again after each of
// these waits, before we trouble the player.
const BUSY_WAITS_MS = [400, 1200];
// We restart a dead video at most this many times within `RESTART_SPAN_MS`, and then give up.
const MAX_RESTARTS = 2;
// This must be longer than it takes to find the video dead three times in a row, or we would never
// give up.
const RESTART_SPAN_MS = 30000;

// This gives the reason for each error of `getUserMedia`. Any other error counts as "stopped".
const REASON_BY_ERROR = {
  NotAllowedError: "notAllowed",
  SecurityError: "notAllowed",
  NotFoundError: "missing",
  OverconstrainedError: "missing",
  NotReadableError: "busy",
  // Firefox reports a busy camera in this way.
  AbortError: "busy",
};

// Browsers offer cameras only over HTTPS and on localhost, so this is undefined under --lan.
const devices = navigator.mediaDevices;
let isCameraOffered = false;
let isCameraDenied = false;
let stream = null;
// These count the calls of `stop` and of `lookForCamera`. An async function notes the count before
// it waits. If the count has changed afterwards, a newer call has taken over, so the function gives
// up.
let stopCount = 0;
let lookCount = 0;
let restartTimesMs = [];

// `reason` is "notAllowed", "missing", "busy", "black", "scrambled" or "stopped". viewfinder.html
// has a message under each of those names.
export class CameraFailure extends Error {
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }

  // A lasting failure comes again every time, until the player changes a setting or plugs in a
  // camera.
  get isLasting() {
    return ["notAllowed", "missing", "scrambled"].includes(this.reason);
  }
}

// Returns whether a camera button opens the viewfinder. Otherwise it opens the camera app.
export const isOffered = () => isCameraOffered;

// Returns whether the viewfinder would be offered, had the player not refused it the camera.
export const isDenied = () => isCameraDenied;

function setOffered(value) {
  isCameraOffered = value;
  document.documentElement.classList.toggle("has-camera", value);
}

// Makes the camera buttons open the camera app. That lasts until a camera is plugged in, the
// permission changes or the page is loaded again.
export const stopOffering = () => setOffered(false);

// Even without permission, a browser says whether it has a camera.
async function lookForCamera() {
  const ownLook = ++lookCount;
  const cameras = await lenses.listCameras();
  const permission = await navigator.permissions?.query({ name: "camera" }).catch(() => null);
  if (ownLook !== lookCount) return;
  if (permission) permission.onchange = lookForCamera;
  // The viewfinder is a <dialog>, which Safari has from version 15.4 and Firefox from version 98.
  const hasDialogs = "HTMLDialogElement" in window;
  const couldBeOffered = hasDialogs && cameras.length > 0;
  isCameraDenied = couldBeOffered && permission?.state === "denied";
  setOffered(couldBeOffered && !isCameraDenied);
}

// Shows the camera in a <video>, or throws `CameraFailure`. A call of `stop` meanwhile cancels it.
export async function start(video) {
  stop();
  const ownStopCount = stopCount;
  const isWanted = () => stopCount === ownStopCount;
  if (!canReadCanvas()) throw new CameraFailure("scrambled");
  const opened = await lenses.openBest((lens) => openPatiently(lens, isWanted));
  if (!isWanted()) return stopTracks(opened);
  stream = opened;
  video.srcObject = stream;
  play(video);
}

// Resolves to a stream from the lens that these constraints describe.
async function openPatiently(lensConstraints, isWanted) {
  const waitsMs = [...BUSY_WAITS_MS];
  while (isWanted()) {
    try {
      return await devices.getUserMedia({ video: { ...lensConstraints, ...WANTED_SIZE_PX } });
    } catch (error) {
      const reason = REASON_BY_ERROR[error.name] ?? "stopped";
      if (reason !== "busy" || !waitsMs.length) throw new CameraFailure(reason);
      await pause(waitsMs.shift());
    }
  }
  throw new CameraFailure("stopped");
}

function stopTracks(anyStream) {
  for (const track of anyStream?.getTracks() ?? []) track.stop();
}

export function stop() {
  stopCount += 1;
  stopTracks(stream);
  stream = null;
}

// A video that will not play is noticed by `isDelivering`, so its error needs no handling.
const play = (video) => video.play().catch(() => {});

export const isOn = () => stream?.getVideoTracks()[0].readyState === "live";

// Returns whether the video has a new frame to copy. After a phone call or a change of app, iOS
// may leave the track muted, or the video paused on its last frame.
export function isDelivering(video) {
  if (video.paused) {
    play(video);
    return false;
  }
  const hasFrame = video.readyState >= video.HAVE_CURRENT_DATA && video.videoWidth > 0;
  return hasFrame && !stream.getVideoTracks()[0].muted;
}

// Call this before a dead video is started again. It throws `CameraFailure` if the video has
// already been restarted `MAX_RESTARTS` times within `RESTART_SPAN_MS`.
export function countRestart() {
  // A camera that we stopped ourselves is not at fault.
  if (!stream) return;
  const nowMs = performance.now();
  restartTimesMs = restartTimesMs.filter((timeMs) => nowMs - timeMs < RESTART_SPAN_MS);
  restartTimesMs.push(nowMs);
  if (restartTimesMs.length <= MAX_RESTARTS) return;
  restartTimesMs = [];
  throw new CameraFailure(isOn() ? "black" : "stopped");
}

devices?.addEventListener?.("devicechange", lookForCamera);
lookForCamera();
