// Looking at the camera's frames until one is worth taking. The program judges a small copy of each
// frame (see viewfinder.py), while we hold on to the best full-size frame.
import * as camera from "./camera.js";
import { Frame, isBlack } from "./camera_frames.js";
import { exchange } from "./host.js";
import { newKey, pause } from "./requests.js";
import { words } from "./toast.js";

// We look about six times a second. The waits in shutter.py are counted in frames at this rate.
const FRAME_MS = 160;
// If a verdict takes longer than this, we say that the program does not answer.
const JUDGING_MS = 10000;
// A camera may show nothing for a moment as it starts. After this long we count it as off.
const NO_PICTURE_MS = 3000;
// If a picture is unreadable, we take the unchanged sheet again up to this many times. After that,
// we take another picture only when the sheet looks different.
const MAX_RETAKES = 2;

export class Watcher {
  constructor(video) {
    this.video = video;
    this.latest = new Frame();
    this.best = new Frame();
    // The program remembers the frames that were sent under this key, and does not take a sheet
    // twice while it looks the same. A new key makes the program forget those frames.
    this.key = newKey();
    this.unreadableCount = 0;
    this.isShutterPressed = false;
  }

  // The next frame that is not black will be taken, whatever the program's verdict on it is.
  pressShutter() {
    this.isShutterPressed = true;
  }

  // The program will judge the next frame afresh, so it may take the same sheet again.
  forgetFrames() {
    this.key = newKey();
    this.unreadableCount = 0;
    this.isShutterPressed = false;
  }

  countAccepted() {
    this.unreadableCount = 0;
  }

  countUnreadable() {
    this.unreadableCount += 1;
    if (this.unreadableCount <= MAX_RETAKES) this.key = newKey();
  }

  freeFrames() {
    this.latest.free();
    this.best.free();
  }

  // Resolves to the `jpeg` of the next picture, and whether it `isAutomatic`. Resolves to null if
  // the camera is off or shows nothing, or as soon as `isCurrent` returns false.
  async nextPicture({ isCurrent, onVerdict, onNoVerdict }) {
    let blankSinceMs = null;
    while (isCurrent() && camera.isOn()) {
      const nextFrameIsDue = pause(FRAME_MS);
      const small = this.copyFrame();
      if (small) {
        blankSinceMs = null;
        const isByHand = this.isShutterPressed;
        const { verdict, problem } = await this.judge(small, isByHand);
        if (!isCurrent()) break;
        if (verdict) onVerdict(verdict);
        else onNoVerdict(problem);
        // `hold` means that this is the best frame so far, and `take` means to send the best frame.
        if (verdict?.hold || isByHand) [this.latest, this.best] = [this.best, this.latest];
        // The shutter works even with no verdict. The picture then waits until it can be sent.
        if (verdict?.take || isByHand) return this.takeBest(isByHand);
      } else {
        blankSinceMs ??= performance.now();
        if (performance.now() - blankSinceMs > NO_PICTURE_MS) break;
      }
      await nextFrameIsDue;
    }
    return null;
  }

  // Copies the video's frame, and returns a small copy of it. Returns null if there is no picture.
  copyFrame() {
    if (!camera.isDelivering(this.video)) return null;
    this.latest.copy(this.video);
    const small = this.latest.small();
    return isBlack(small) ? null : small;
  }

  // Resolves to the program's `verdict` on the latest frame, or else to the `problem` to show.
  async judge({ width, height, data }, isByHand) {
    const query = new URLSearchParams({ width, height, whole: this.latest.longSidePx });
    if (isByHand) query.set("taken", "1");
    const request = { body: data, headers: { "X-Village": "1" }, patience: JUDGING_MS };
    try {
      const reply = await exchange(`/viewfinder/${this.key}?${query}`, request);
      return reply.status === 200 ? { verdict: JSON.parse(reply.text) } : { problem: reply.text };
    } catch {
      // The program may have judged this frame the best, in a verdict that never reached us. We
      // would then hold a different frame than it thinks, so it must start afresh.
      this.key = newKey();
      return { problem: words.offline };
    }
  }

  async takeBest(isByHand) {
    if (isByHand) this.isShutterPressed = false;
    const jpeg = await this.best.jpeg();
    // A browser that is short of memory makes no JPEG.
    if (!jpeg) throw new camera.CameraFailure("stopped");
    return { jpeg, isAutomatic: !isByHand };
  }
}
