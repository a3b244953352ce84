"""A stand-in for the camera, which shows whatever picture a test puts before it."""

import base64
from functools import cache

import numpy as np
from playwright.sync_api import expect
from tables import ROLLS, game_of

from training.simulator import sheets, video
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.player import Player

# A test drives the stand-in through these names on `window`:
# - `film(jpeg)` changes the picture. Until then the camera sees a dark room.
# - `streams` are the streams that were handed out, and `awake` the wake locks that are held.
# - `faults` says what goes wrong at each of the next requests for the camera: the name of an error,
#   or "black", "muted" or "silent". A silent camera never sends a frame.
# - `lenses` are the cameras. The browser's own choice is the first. A lens may have a lasting
#   `fault`. With `hidesLenses`, they have no id and no label until the camera has been opened.
# - `permission` is the state of the permission, and `savesPower` makes the wake lock fail.
CAMERA = """
  const canvas = document.createElement("canvas");
  const blackCanvas = document.createElement("canvas");
  let picture = null;
  Object.assign(canvas, { width: 640, height: 480 });
  window.film = async (jpeg) => {
    const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
    picture = await createImageBitmap(new Blob([bytes]));
    if (canvas.width !== picture.width) {
      Object.assign(canvas, { width: picture.width, height: picture.height });
    }
  };
  setInterval(() => {
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#111";
    if (picture) pen.drawImage(picture, 0, 0);
    else pen.fillRect(0, 0, 640, 480);
    blackCanvas.getContext("2d").fillRect(0, 0, 300, 150);
  }, 200);

  window.streams = [];
  window.faults ??= [];
  window.lenses ??= [{ deviceId: "only", label: "Webcam" }];
  // WebKit forgets what is set on an object that nothing holds on to.
  window.devices = navigator.mediaDevices;
  window.tracks = [];
  devices.enumerateDevices = async () => lenses.map((lens) => {
    const isHidden = window.hidesLenses && !streams.length;
    return { kind: "videoinput", ...(isHidden ? { deviceId: "", label: "" } : lens) };
  });
  devices.getUserMedia = async ({ video }) => {
    const wantedId = video.deviceId?.exact ?? lenses[0].deviceId;
    const lens = lenses.find(({ deviceId }) => deviceId === wantedId);
    const fault = lens ? (lens.fault ?? faults.shift()) : "OverconstrainedError";
    if (fault?.endsWith("Error")) throw new DOMException("", fault);
    // A phone cannot open a second lens while the first is open.
    if (streams.some((stream) => stream.active)) throw new DOMException("", "NotReadableError");
    const sources = { black: blackCanvas, silent: document.createElement("canvas") };
    const stream = (sources[fault] ?? canvas).captureStream();
    const [track] = stream.getVideoTracks();
    track.getSettings = () => ({ deviceId: wantedId });
    if (fault === "muted") Object.defineProperty(track, "muted", { value: true });
    tracks.push(track);
    streams.push(stream);
    return stream;
  };
  window.permission ??= { state: "prompt" };
  navigator.permissions.query = async () => permission;

  window.awake = new Set();
  async function requestLock() {
    if (window.savesPower) throw new DOMException("", "NotAllowedError");
    const lock = new EventTarget();
    lock.release = async () => {
      awake.delete(lock);
      lock.dispatchEvent(new Event("release"));
    };
    awake.add(lock);
    return lock;
  }
  const wakeLock = { value: { request: requestLock }, configurable: true };
  Object.defineProperty(navigator, "wakeLock", wakeLock);
  devices.dispatchEvent(new Event("devicechange"));
"""
IS_FILMING = "() => streams.some((stream) => stream.active)"


def with_camera(page, setup=""):
    """Give a page the stand-in, also after a reload. The script `setup` runs before it."""
    page.add_init_script(f"{{ {setup}; {CAMERA} }}")
    page.evaluate(f"() => {{ {setup}; {CAMERA} }}")
    expect(page.locator("html.has-camera")).to_be_attached()
    return page


def film(page, photo):
    page.evaluate("(jpeg) => film(jpeg)", encoded(photo.jpeg))


def set_hidden(page, is_hidden):
    """Make the page believe that it has gone out of sight, or has come back."""
    script = """(value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    page.evaluate(script, is_hidden)


def encoded(jpeg):
    return base64.b64encode(jpeg).decode()


@cache
def from_above(seed, game=None):
    """A game on the samples' dice, and from one place: its bare sheet, then for each turn each stage of it."""
    game, rng = game or game_of(seed, ROLLS), np.random.default_rng(seed)
    turns = sheets.turn_by_turn(game, Player({}, rng, False, kind="ballpoint"), rng, Split.TUNE, "ours")
    return game, [[photograph(page, np.random.default_rng(seed), video.VIDEO) for page in pages] for pages in turns]


@cache
def finished(seed):
    """A game on the samples' dice, and a photo of its sheet with everything written."""
    game, rng = game_of(seed, ROLLS), np.random.default_rng(seed)
    page = sheets.played_sheet(game, Player({}, rng, False, kind="ballpoint"), rng, per_page=1)
    return game, photograph(page, np.random.default_rng(1), video.VIDEO)
