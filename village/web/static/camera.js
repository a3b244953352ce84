// The camera's video, and copies of its frames.
// The longer side of the frames that the program tracks in. scanner/video/tracking.py has the same.
const FRAME_PX = 640;
// About what a photo is read at. A camera gives the nearest that it has.
const WANTED = { facingMode: "environment", width: { ideal: 2560 }, height: { ideal: 1920 } };
const JPEG_QUALITY = 0.92;
// Browsers offer this only over HTTPS and on localhost, so never under --lan.
const devices = navigator.mediaDevices;
let isOffered = false;
let stream = null;
// A promise of one.
let wakeLock = null;
// Only the latest of each counts.
let starts = 0;
let looks = 0;

// Without permission a browser still says whether it has a camera.
async function lookForOne() {
  const ownLook = ++looks;
  const found = (await devices?.enumerateDevices?.()) ?? [];
  const permission = await navigator.permissions?.query({ name: "camera" }).catch(() => null);
  if (ownLook !== looks) return;
  isOffered = found.some(({ kind }) => kind === "videoinput") && permission?.state !== "denied";
  document.documentElement.classList.toggle("has-camera", isOffered);
}

export const hasCamera = () => isOffered;

// Resolves to false if the camera was stopped meanwhile. It rejects if there is none, or no permission.
export async function start(video, onLost) {
  stop();
  const ownStart = starts;
  // Before anything is awaited, since Safari grants it only just after a tap. A phone that is saving power refuses.
  wakeLock = navigator.wakeLock?.request("screen").catch(() => null);
  const opened = await devices.getUserMedia({ video: WANTED }).catch((error) => {
    isOffered = false;
    document.documentElement.classList.remove("has-camera");
    throw error;
  });
  if (ownStart !== starts) {
    for (const track of opened.getTracks()) track.stop();
    return false;
  }
  stream = opened;
  stream.getVideoTracks()[0].addEventListener("ended", onLost);
  video.srcObject = stream;
  video.play().catch(() => {});
  return true;
}

export function stop() {
  starts += 1;
  for (const track of stream?.getTracks() ?? []) track.stop();
  wakeLock?.then((lock) => lock?.release());
  stream = null;
  wakeLock = null;
}

function draw(source, canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, width, height);
  return pen;
}

// One frame, whole. Its small copy is made from that, so that the frame that is judged is the one that is read.
export class Frame {
  constructor() {
    this.canvas = document.createElement("canvas");
  }

  copy(video) {
    draw(video, this.canvas, video.videoWidth, video.videoHeight);
  }

  get longSide() {
    return Math.max(this.canvas.width, this.canvas.height);
  }

  small() {
    const scale = Math.min(1, FRAME_PX / this.longSide);
    const [width, height] = [this.canvas.width, this.canvas.height].map((side) => Math.round(side * scale));
    return draw(this.canvas, smallCanvas, width, height).getImageData(0, 0, width, height);
  }

  jpeg() {
    return new Promise((resolve) => this.canvas.toBlob(resolve, "image/jpeg", JPEG_QUALITY));
  }

  // Safari is slow to free a canvas.
  empty() {
    Object.assign(this.canvas, { width: 0, height: 0 });
  }
}

const smallCanvas = document.createElement("canvas");
devices?.addEventListener?.("devicechange", lookForOne);
lookForOne().catch(() => {});
