"""A stand-in for the camera, which shows whatever picture a test puts before it."""

import base64
from functools import cache

import numpy as np
from tables import ROLLS, game_of

from training.simulator import sheets, video
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.player import Player

# `window.film(jpeg)` changes the picture. `window.streams` are those handed out, and `window.awake` the wake locks.
CAMERA = """
  const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
  let picture = null;
  Object.assign(canvas, { width: 640, height: 480 });
  window.film = async (jpeg) => {
    picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0))]));
    if (canvas.width !== picture.width) Object.assign(canvas, { width: picture.width, height: picture.height });
  };
  setInterval(() => (picture ? pen.drawImage(picture, 0, 0) : pen.fillRect(0, 0, 640, 480)), 200);
  window.streams = [];
  window.awake = new Set();
  // WebKit forgets what is set on an object that nothing holds on to.
  window.devices = navigator.mediaDevices;
  devices.enumerateDevices = async () => [{ kind: "videoinput" }];
  devices.getUserMedia = async () => {
    if (window.isRefused) throw new DOMException("", "NotAllowedError");
    return streams[streams.push(canvas.captureStream()) - 1];
  };
  navigator.permissions.query = async () => ({ state: "prompt" });
  Object.defineProperty(navigator, "wakeLock", { value: { request: async () => {
    const lock = { release: () => awake.delete(lock) };
    return awake.add(lock) && lock;
  } } });
  devices.dispatchEvent(new Event("devicechange"));
"""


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
