"""The shipped networks, and what their outputs mean."""

import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import FIGURE_VALUES, Figure, Shape

MODELS = Path(__file__).parent.with_name("models")
# `cells` has the classes of `Shape`.
# `numbers` has the classes of a figure up to the stroke, then one for each face of a die drawn as pips.
FIRST_PIPS = 13
FIGURE_CLASSES = FIRST_PIPS + 6
# `cells` and `numbers` take each square of this many pixels a side as one position with that many channels.
# A first layer with a single channel would take as long as all the others together.
TILE_PX = 4
# The lengths of the vectors whose angles say how alike two drawings, or two figures, are.
CELL_EMBEDDING, FIGURE_EMBEDDING = 32, 16
# `cells` says where the turn number is on a map with this many places a side.
MAP_SIDE = 8
# `upright`: a cell as it is, turned half round, mirrored, or both. As steps along (rows, columns).
# After their logits come the log-odds that the cell holds a table's label, and is no part of its village.
FLIPS = ((1, 1), (-1, -1), (1, -1), (-1, 1))
# `grid`: for every fourth pixel of a photo's ink, the log-odds that two inner lines of a grid cross there.
GRID_STRIDE = 4
GRID_REACH_PX = 21
# `objects`: for every fourth pixel of `crops.object_picture`, the logits of nothing and of each of `OBJECTS`.
OBJECT_STRIDE = 4
# `writing`: for every fourth pixel, the log-odds that a figure's middle is there; the way to that middle, in those
# steps; the logarithms of its width and height, in `FIGURE_HEIGHT_PX`; and its logits. One that is not upright is
# `UNKNOWN`. Each position of its output holds 2 × 2 such pixels.
WRITING_STRIDE, WRITING_CHANNELS = 4, 5 + FIGURE_VALUES
# It reads figures best at this height, and finds them from a third of it to twice.
FIGURE_HEIGHT_PX = 24
WRITING_REACH_PX = 31

# The least sure crops are looked at again, shifted: a stride of 2 makes a network's answer depend on the odd pixel.
SURE = 0.8
MAX_SHIFTED_CROPS = 4
SHIFTS_PX = ((1, 1), (-1, 0), (0, -1))

# Logits are divided by these, which calibrate the probabilities on the tuning writers.
SHAPE_TEMPERATURE, FIGURE_TEMPERATURE = 1.1, 1.1

# `presence` takes this many features of a cell, and gives the log-odds that it is drawn in.
PRESENCE_FEATURES = 55

# The square root lifts faint pencil towards ink.
INPUT_LEVELS = np.sqrt(np.arange(256, dtype=np.float32) / 255)
# An OpenCV network holds its input and output, so threads must take turns.
_lock = threading.Lock()


@cache
def _network(name: str) -> cv2.dnn.Net:
    # From bytes, because OpenCV cannot open a path with accents on Windows.
    return cv2.dnn.readNetFromONNX(np.frombuffer((MODELS / f"{name}.onnx").read_bytes(), np.uint8))


def forward(name: str, inputs: Array) -> Array:
    """One network's raw outputs for (n, channels, height, width) float32."""
    with _lock:
        network = _network(name)
        network.setInput(inputs)
        return np.array(network.forward(), np.float64)


def run(name: str, inks: Array, tile_px: int = 1) -> Array:
    """The same for (n, height, width) uint8 ink."""
    count, height, width = inks.shape
    rows, columns = height // tile_px, width // tile_px
    tiles = inks.reshape(count, rows, tile_px, columns, tile_px).transpose(0, 2, 4, 1, 3)
    return forward(name, INPUT_LEVELS[tiles.reshape(count, tile_px**2, rows, columns)])


def softmax(logits: Array) -> Array:
    probabilities = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(probabilities / probabilities.sum(-1, keepdims=True))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _with_shifts_averaged(name: str, inks: Array, outputs: Array, sureness: Array) -> Array:
    """The outputs, with those of the least sure crops averaged over a few shifts."""
    unsure = np.argsort(sureness)[: min(MAX_SHIFTED_CROPS, int((sureness < SURE).sum()))]
    averaged = outputs.copy()
    if len(unsure):
        shifted = np.concatenate([np.roll(inks[unsure], shift, (1, 2)) for shift in SHIFTS_PX])
        again = run(name, shifted, TILE_PX).reshape(len(SHIFTS_PX), len(unsure), *outputs.shape[1:])
        averaged[unsure] = (outputs[unsure] + again.sum(0)) / (1 + len(SHIFTS_PX))
    return averaged


class Cells(NamedTuple):
    """What `cells` says. The first axis of each is the cell."""

    probabilities: Array
    embeddings: Array
    # (cells, MAP_SIDE, MAP_SIDE): the odds of a turn number at each place against there being none,
    number_odds: Array
    # and its height there, as a share of the crop's.
    number_heights: Array


def see_cells(inks: Array) -> Cells:
    outputs, shapes = run("cells", inks, TILE_PX), len(Shape)
    averaged = _with_shifts_averaged("cells", inks, outputs, softmax(outputs[:, :shapes]).max(1))
    maps = np.exp(outputs[:, shapes + CELL_EMBEDDING :].reshape(-1, 2, MAP_SIDE, MAP_SIDE))
    probabilities = softmax(averaged[:, :shapes] / SHAPE_TEMPERATURE)
    return Cells(
        probabilities, _unit(averaged[:, shapes : shapes + CELL_EMBEDDING]), maps[:, 0], maps[:, 1]
    )


class FigurePredictions(NamedTuple):
    """What `numbers` says. The classes are the digits and then `Figure`; pips count as their digit."""

    probabilities: Array
    # All zero for pips, which say nothing of how a player writes.
    embeddings: Array


def see_numbers(fields: Array, turn_numbers: Array) -> tuple[FigurePredictions, FigurePredictions]:
    """For (n, 40, 80) fields, the (n, 3) hundreds, tens and units; and for (m, 40, 40) crops, the (m,) figures."""
    even = np.concatenate([turn_numbers, turn_numbers[: len(turn_numbers) % 2]])
    inks = np.concatenate([fields, np.dstack([even[::2], even[1::2]])])
    outputs = (
        run("numbers", inks, TILE_PX)
        if len(inks)
        else np.zeros((0, 5, FIGURE_CLASSES + FIGURE_EMBEDDING))
    )
    sureness = softmax(outputs[..., :FIGURE_CLASSES]).max(2)
    used = np.concatenate([sureness[: len(fields), :3].min(1), sureness[len(fields) :, 3:].min(1)])
    outputs = _with_shifts_averaged("numbers", inks, outputs, used)
    halves = outputs[len(fields) :, 3:].reshape(-1, outputs.shape[2])
    return _figures(outputs[: len(fields), :3]), _figures(halves[: len(turn_numbers)])


def _figures(outputs: Array) -> FigurePredictions:
    probabilities = softmax(outputs[..., :FIGURE_CLASSES] / FIGURE_TEMPERATURE)
    pips = probabilities[..., FIRST_PIPS:]
    probabilities[..., 1:7] += pips
    written = pips.sum(-1) + probabilities[..., Figure.BLANK] < 0.5
    # It knows no sums, and their signs have the places of its first pips.
    probabilities[..., FIRST_PIPS:] = 0
    return FigurePredictions(
        probabilities[..., :FIGURE_VALUES],
        _unit(outputs[..., FIGURE_CLASSES:]) * written[..., None],
    )
