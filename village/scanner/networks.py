"""The shipped networks, and what their outputs mean."""

import threading
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from village.scanner.arrays import Array

MODELS = Path(__file__).with_name("models")
# `drawings` and `digits` have the classes that `marks` names.
# `numbers` has the classes of a figure, then one for each face of a die drawn as pips.
FIRST_PIPS = 13
# `cells` and `numbers` take each square of this many pixels a side as one position with that many channels.
# A first layer with a single channel would take as long as all the others together.
TILE_PX = 4
# The lengths of the vectors whose angles say how alike two drawings, or two figures, are.
CELL_LOOK, FIGURE_LOOK = 32, 16
# `cells` says where the turn number is on a map with this many places a side.
MAP_SIDE = 8
# `upright`: a cell as it is, turned half round, mirrored, or both. As steps along (rows, columns).
FLIPS = ((1, 1), (-1, -1), (1, -1), (-1, 1))
# `grid`: for every fourth pixel of a photo's ink, the log-odds that two inner lines of a grid cross there.
GRID_STRIDE = 4
GRID_REACH_PX = 21

# The least sure crops are looked at again, shifted: a stride of 2 makes a network's answer depend on the odd pixel.
SURE = 0.998
MAX_SECOND_LOOKS = 6
SHIFTS_PX = ((1, 1), (-1, 0), (0, -1))

# The square root lifts faint pencil towards ink.
INPUT_LEVELS = np.sqrt(np.arange(256, dtype=np.float32) / 255)
# An OpenCV network holds its input and output, so threads must take turns.
_lock = threading.Lock()


@cache
def _network(name: str) -> cv2.dnn.Net:
    # From bytes, because OpenCV cannot open a path with accents on Windows.
    return cv2.dnn.readNetFromONNX(np.frombuffer((MODELS / f"{name}.onnx").read_bytes(), np.uint8))


def run(name: str, inks: Array) -> Array:
    """One network's raw outputs for (n, height, width) uint8 ink."""
    with _lock:
        network = _network(name)
        network.setInput(INPUT_LEVELS[inks][:, None])
        return np.array(network.forward())


def _softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def classify(name: str, inks: Array) -> Array:
    """Calibrated probabilities, (n, classes)."""
    logits = run(name, inks).astype(np.float64)
    sureness = _softmax(logits).max(1)
    unsure = np.argsort(sureness)[: min(MAX_SECOND_LOOKS, int((sureness < SURE).sum()))]
    if len(unsure):
        shifted = np.concatenate([np.roll(inks[unsure], shift, (1, 2)) for shift in SHIFTS_PX])
        again = run(name, shifted).reshape(len(SHIFTS_PX), len(unsure), -1)
        logits[unsure] = (logits[unsure] + again.sum(0)) / (1 + len(SHIFTS_PX))
    return _softmax(logits)
