"""Running the neural networks in `scanner/models`, and what the output of each network means.

- `grid` takes the ink of a photo. For every fourth pixel, it gives the log-odds that two inner
  lines of a grid cross there.
- `upright` takes a crop of a cell. It gives a logit for each of the `FLIPS`, and then the log-odds
  that the cell holds a table's label and so is not part of the village.
- `cells` takes a crop of a cell. It gives a logit for each `Shape`, an embedding of the drawing,
  and two maps that say where the turn number is and how high it is.
- `presence` takes features of a cell, and gives the log-odds that the cell is drawn in.
- `numbers` takes a wide crop, and gives logits and an embedding for each of five figures. Three
  are the hundreds, tens and units of one number. The other two read the left half and the right
  half of the crop as separate turn numbers.
- `objects` takes `crops.object_picture`. For every fourth pixel, it gives the logit of there being
  nothing on the sheet, and then a logit for each of `OBJECTS`.
- `writing` takes the ink of a page. For every fourth pixel, it gives these values in order:
  1. the log-odds that the middle of a figure is there;
  2. the x and y offsets to that middle, in steps of four pixels;
  3. the logarithms of the figure's width and height, in units of `FIGURE_HEIGHT_PX`;
  4. a logit for each digit and each `Figure`. A figure that is not upright counts as `UNKNOWN`.

  Its raw output has only one position for every eighth pixel. The channels of that position hold
  the values for 2 × 2 of the pixels above, and `free_writing.py` unpacks them.
"""

import threading
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import FIGURE_VALUES, Figure, Shape

MODELS = Path(__file__).parent.with_name("models")

# The classes of `numbers` are the digits and the `Figure` values up to `STROKE`. From this index
# on, there follows one class for each face of a die that is drawn as pips.
FIRST_PIPS = 13
FIGURE_CLASSES = FIRST_PIPS + 6
# The first three figures that `numbers` gives are the places of one number.
NUMBER_PLACES = 3
# The input of `cells`, `numbers` and `writing` is cut into square tiles with this side, and the
# pixels of a tile become channels ("space to depth"). For example, a 64 × 64 crop becomes 16 × 16
# with 16 channels. Without this, the first layer would take as long as all the others together.
TILE_PX = 4
# The embedding of a drawing has this length. Similar drawings have embeddings that point in
# nearly the same direction.
CELL_EMBEDDING = 32
# The embedding of a figure has this length.
FIGURE_EMBEDDING = 16
# The maps of `cells` have this many places a side.
MAP_SIDE = 8
# A cell may be upright, turned half round, mirrored, or both turned and mirrored. Each pair gives
# the steps along the rows and the columns, so `cell[::down, ::across]` applies or undoes the flip.
FLIPS = ((1, 1), (-1, -1), (1, -1), (-1, 1))
# `presence` takes this many features of each cell.
PRESENCE_FEATURES = 55

# The outputs of `grid` are this many pixels apart.
GRID_STRIDE = 4
# In the input of `grid`, a dark patch wider than this has been removed as a shadow.
GRID_REACH_PX = 21
# The outputs of `objects` are this many pixels apart.
OBJECT_STRIDE = 4
# The outputs of `writing` are this many pixels apart.
WRITING_STRIDE = 4
# Each output of `writing` has five values for a figure's place and size, and then its logits.
WRITING_CHANNELS = 5 + FIGURE_VALUES
# In the input of `writing`, a dark patch wider than this has been removed as a shadow.
WRITING_REACH_PX = 31
# `writing` reads figures best at this height. It can find figures from a third of this height up
# to twice this height.
FIGURE_HEIGHT_PX = 24

# A crop whose likeliest class has a lower probability than this may get a second look, shifted.
# The networks have strides of 2, so their answer can change when a crop moves by one pixel.
SURE_PROBABILITY = 0.8
# To bound the time, only this many of the least sure crops get the second look.
MAX_SHIFTED_CROPS = 4
# The second look shifts a crop by each of these (rows, columns).
SHIFTS_PX = ((1, 1), (-1, 0), (0, -1))

# The logits of shapes are divided by this, so that their probabilities are not overconfident. The
# value was calibrated on the handwriting that is kept out of training for tuning.
SHAPE_TEMPERATURE = 1.1
# The logits of figures are divided by this, which was calibrated in the same way.
FIGURE_TEMPERATURE = 1.1

# This table gives a network's input for each level of ink. The square root lifts faint pencil
# towards the level of a pen.
INPUT_LEVELS = np.sqrt(np.arange(256, dtype=np.float32) / 255)
# An OpenCV network holds its own input and output, so threads must take turns.
_lock = threading.Lock()


@cache
def _network(name: str) -> cv2.dnn.Net:
    # We read the file ourselves, because OpenCV cannot open a path with accents on Windows.
    data = (MODELS / f"{name}.onnx").read_bytes()
    return cv2.dnn.readNetFromONNX(np.frombuffer(data, np.uint8))


def forward(name: str, inputs: Array) -> Array:
    """Return one network's raw outputs for float32 inputs of shape (n, channels, height, width)."""
    with _lock:
        network = _network(name)
        network.setInput(inputs)
        return np.array(network.forward(), np.float64)


def run(name: str, inks: Array, tile_px: int = 1) -> Array:
    """Return one network's raw outputs for uint8 ink of shape (n, height, width)."""
    count, height, width = inks.shape
    rows = height // tile_px
    columns = width // tile_px
    tiles = inks.reshape(count, rows, tile_px, columns, tile_px)
    # The axes become: the image, the row and column within a tile, and the tile's row and column.
    by_pixel_of_tile = tiles.transpose(0, 2, 4, 1, 3)
    channels = by_pixel_of_tile.reshape(count, tile_px**2, rows, columns)
    return forward(name, INPUT_LEVELS.take(channels))


def sigmoid(log_odds: Array) -> Array:
    """Return the probabilities that have these log-odds."""
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def softmax(logits: Array) -> Array:
    """Return the probabilities that have these logits, along the last axis."""
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def _unit_vectors(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths)


def _with_shifts_averaged(name: str, inks: Array, outputs: Array, sureness: Array) -> Array:
    """Return a copy of `outputs`, improved by a second look at the least sure crops.

    The network runs on shifted copies of each such crop, and the crop's outputs are averaged.
    """
    averaged = outputs.copy()
    count = min(MAX_SHIFTED_CROPS, int((sureness < SURE_PROBABILITY).sum()))
    if not count:
        return averaged
    unsure = np.argsort(sureness)[:count]
    shifted_inks = [np.roll(inks[unsure], shift, (1, 2)) for shift in SHIFTS_PX]
    shifted_outputs = run(name, np.concatenate(shifted_inks), TILE_PX)
    by_shift = shifted_outputs.reshape(len(SHIFTS_PX), count, *outputs.shape[1:])
    averaged[unsure] = (outputs[unsure] + by_shift.sum(0)) / (1 + len(SHIFTS_PX))
    return averaged


class Cells(NamedTuple):
    """What the `cells` network says. The first axis of each array is the cell."""

    # Each cell has a probability for each `Shape`.
    probabilities: Array
    embeddings: Array
    # Each cell has a map of (MAP_SIDE, MAP_SIDE) places. A value is the odds that the turn number
    # is at that place, against there being no turn number.
    number_odds: Array
    # This map gives the height of a turn number at each place, as a share of the crop's height.
    number_heights: Array


def see_cells(inks: Array) -> Cells:
    """Return what the `cells` network sees in some crops from `crops.cell_crops`."""
    embedding_start = len(Shape)
    maps_start = embedding_start + CELL_EMBEDDING
    outputs = run("cells", inks, TILE_PX)
    sureness = softmax(outputs[:, :embedding_start]).max(1)
    averaged = _with_shifts_averaged("cells", inks, outputs, sureness)
    # The maps say where things are, so they come from the crops that were not shifted.
    maps = np.exp(outputs[:, maps_start:].reshape(-1, 2, MAP_SIDE, MAP_SIDE))
    return Cells(
        probabilities=softmax(averaged[:, :embedding_start] / SHAPE_TEMPERATURE),
        embeddings=_unit_vectors(averaged[:, embedding_start:maps_start]),
        number_odds=maps[:, 0],
        number_heights=maps[:, 1],
    )


class FigurePredictions(NamedTuple):
    """What the `numbers` network says of some figures."""

    # The classes are the digits and then `Figure`. A die drawn as pips counts as its digit.
    probabilities: Array
    # The embedding is all zeros for pips and for a blank, which do not show how a player writes.
    embeddings: Array


def see_numbers(fields: Array, turn_numbers: Array) -> tuple[FigurePredictions, FigurePredictions]:
    """Read the crops of whole numbers and the crops of single figures, in one run of the network.

    `fields` has the shape (n, 40, 80), and the first result has their (n, 3) hundreds, tens and
    units. `turn_numbers` has the shape (m, 40, 40), and the second result has their (m,) figures.
    """
    inks = np.concatenate([fields, _in_pairs(turn_numbers)])
    output_length = FIGURE_CLASSES + FIGURE_EMBEDDING
    if len(inks):
        outputs = run("numbers", inks, TILE_PX)
    else:
        outputs = np.zeros((0, NUMBER_PLACES + 2, output_length))
    of_fields = np.s_[: len(fields), :NUMBER_PLACES]
    of_pairs = np.s_[len(fields) :, NUMBER_PLACES:]

    # The network gives five figures for every crop. We want the first three from a field, and the
    # last two from a pair. A crop is only as sure as the least sure of the figures that we want.
    sureness = softmax(outputs[..., :FIGURE_CLASSES]).max(2)
    crop_sureness = np.concatenate([sureness[of_fields].min(1), sureness[of_pairs].min(1)])
    outputs = _with_shifts_averaged("numbers", inks, outputs, crop_sureness)
    singles = outputs[of_pairs].reshape(-1, output_length)[: len(turn_numbers)]
    return _figures(outputs[of_fields]), _figures(singles)


def _in_pairs(squares: Array) -> Array:
    """Return square crops joined side by side in pairs. A spare half repeats the first crop."""
    if len(squares) % 2:
        squares = np.concatenate([squares, squares[:1]])
    return np.dstack([squares[::2], squares[1::2]])


def _figures(outputs: Array) -> FigurePredictions:
    probabilities = softmax(outputs[..., :FIGURE_CLASSES] / FIGURE_TEMPERATURE)
    pips = probabilities[..., FIRST_PIPS:]
    # The six faces of a die count as the digits 1 to 6.
    probabilities[..., 1:7] += pips
    is_handwriting = pips.sum(-1) + probabilities[..., Figure.BLANK] < 0.5
    # `Figure.PLUS` and `Figure.EQUALS` have the same indices as the first two classes of pips.
    # This network knows neither sign, so both must have no probability.
    probabilities[..., FIRST_PIPS:] = 0
    embeddings = _unit_vectors(outputs[..., FIGURE_CLASSES:]) * is_handwriting[..., None]
    return FigurePredictions(probabilities[..., :FIGURE_VALUES], embeddings)
