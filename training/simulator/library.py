"""Public handwriting, split by writer: as strokes to draw again, and as ink to lay in.

The data folder holds these kinds of file:

- `strokes/NAME.jsonl.gz` has one drawing on each line, as `{"label", "writer", "strokes"}`, with y pointing down.
- `bitmaps/NAME.npz` has `images` (uint8, with ink high), `labels` and `writers`.
- `ink/NAME.npz` has the same arrays, but its images are as they were scanned, with light paper.
- `cells/NAME.npz` has `images` (96 by 96, BGR), `labels` and `pages`. The images are the insides of the cells of
  other grids, as a phone saw them.
- `photos/NAME/*.jpg` are whole photos.
- `cards/` has parts of played score cards, which `training/benchmarks/cards.py` describes.

A label is a digit, `house`, `tree`, `triangle`, `circle`, `square`, `blank` or `other`. Omniglot's labels name an
alphabet and a letter, such as `latin.08`.
"""

from __future__ import annotations

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.strokes import Strokes, resample, smooth, unit
from village.array_type import Array


class Split(StrEnum):
    TRAIN = "train"
    TUNE = "tune"
    TEST = "test"

    def rng(self, *seed: int) -> Generator:
        """No seed is shared between splits."""
        return np.random.default_rng([list(Split).index(self), *seed])


# Unit strokes, or a uint8 picture with the ink high.
Glyph = Strokes | Array
# Samples by label, then by "set/writer". An empty library leaves only the procedural strokes.
# A label is a digit, a project's letter or `other`. `ink:` marks pictures, and `sign:` an alphabet's character.
# `cell:` marks real cells, in colour and with their paper, by "set/page".
Library = dict[str, dict[str, list[Any]]]
Sample = tuple[Split, str, str, Glyph]

LABELS = {"house": "H", "tree": "F", "triangle": "F", "circle": "L", "square": "S"}
# Their writers are not named and may also be pendigits' writers, so nothing is measured on them.
TRAINING_ONLY = ("optdigits", "semeion")
# Every other alphabet is trained on.
ALPHABETS = {"greek": Split.TUNE, "latin": Split.TEST, "tagalog": Split.TEST}
# With only 14 writers, the usual shares would leave one to tune on.
SWISS_WRITERS = {"0003": Split.TUNE, "0009": Split.TUNE, "0004": Split.TEST, "0008": Split.TEST, "0013": Split.TEST}
CELL_PREFIX = "cell:"
# Real cells are split by their source. Training has only the digits of `swiss_digits`, which it takes as ink.
CELL_SOURCES = {"felt": Split.TUNE, "persian": Split.TEST, "sudoku": Split.TEST}
# Of each digit by each of its writers.
SWISS_CELLS = 30


def _split(position: float) -> Split:
    return Split.TRAIN if position < 0.76 else Split.TUNE if position < 0.85 else Split.TEST


def traced(image: Array, source: str) -> Strokes:
    """A bitmap's centre lines. The outline of a skeleton walks each of its branches there and back."""
    from skimage.morphology import skeletonize

    size = (56, 80) if source == "semeion" else (84, 84)
    large = np.pad(cv2.resize(image, size, interpolation=cv2.INTER_CUBIC), 6)
    sigma = {"optdigits": 1.6, "semeion": 2.0, "mnist_test": 1.1}.get(source, 0.8)
    large = cv2.GaussianBlur(large, (0, 0), sigma)
    inked = large > large.max() * (0.3 if source == "hds_shapes" else 0.45)
    # The eye of a thickly written 6, 8 or 9 is only paler than its loop, and a threshold alone would fill it.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
    pale = cv2.morphologyEx(large, cv2.MORPH_BLACKHAT, disc) > 0.25 * large.max()
    skeleton = skeletonize(inked & ~pale).astype(np.uint8)
    walks, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [smooth(np.vstack([walk[:, 0], walk[0]]), 3)[::2] for walk in walks if len(walk) > 6]


def trimmed(image: Array) -> Array:
    """Ink at full strength, cropped to what was written, without the scanner's specks around it."""
    ink = np.clip(image * (255 / max(1.0, float(np.percentile(image[image > 0.25 * image.max()], 90)))), 0, 255)
    _, parts, stats, _ = cv2.connectedComponentsWithStats((ink > 60).astype(np.uint8))
    written = (stats[:, cv2.CC_STAT_AREA] >= 0.08 * stats[1:, cv2.CC_STAT_AREA].max()) & (np.arange(len(stats)) > 0)
    x, y, width, height = cv2.boundingRect(written[parts].astype(np.uint8))
    return np.pad(ink[y : y + height, x : x + width].astype(np.uint8), 1)


def _rows(data: Path, source: str) -> list[dict[str, Any]]:
    with gzip.open(data / "strokes" / f"{source}.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    return [row | {"strokes": [np.array(part, float) for part in row["strokes"] if len(part) > 1]} for row in rows]


def _stroke_samples(data: Path) -> Iterator[Sample]:
    for source in ("pendigits", "quickdraw"):
        rows = _rows(data, source)
        writers = sorted({row["writer"] for row in rows})
        for index, row in enumerate(rows):
            # These houses and trees are also the first of the bitmaps, which are trained on.
            by_position = 0 if row["label"] in ("house", "tree") else index % 20 / 20
            position = writers.index(row["writer"]) / len(writers) if row["writer"] else by_position
            yield _split(position), LABELS.get(row["label"], row["label"]), f"{source}/{row['writer']}", row["strokes"]
    for row in _rows(data, "omniglot"):
        split = ALPHABETS.get(row["label"].split(".")[0], Split.TRAIN)
        yield split, f"sign:{row['label']}", "omniglot/", row["strokes"]


def _pictures(path: Path) -> Iterator[tuple[Split, str, str, Array]]:
    with np.load(path) as arrays:
        images, labels, names = arrays["images"], arrays["labels"].tolist(), arrays["writers"].tolist()
    writers, seen = sorted(set(names)), dict.fromkeys(labels, 0)
    counts = {label: labels.count(label) for label in seen}
    for image, label, name in zip(images, labels, names, strict=True):
        position = writers.index(name) / len(writers) if name else seen[label] / counts[label]
        seen[label] += 1
        yield _split(position), LABELS.get(label, label), name, image


def _picture_samples(data: Path) -> Iterator[Sample]:
    for source in ("hds_shapes", "quickdraw", "quickdraw_shapes", "mnist_test", *TRAINING_ONLY):
        for split, label, name, image in _pictures(data / "bitmaps" / f"{source}.npz"):
            yield Split.TRAIN if source in TRAINING_ONLY else split, label, f"{source}/{name}", traced(image, source)
            if source == "hds_shapes" or (source == "mnist_test" and split is Split.TRAIN):
                yield split, f"ink:{label}", f"{source}/{name}", trimmed(image)
    for split, _, name, image in _pictures(data / "bitmaps" / "bpmn_circles.npz"):
        yield split, "ink:ring", f"bpmn/{name}", image
    for _, label, name, image in _pictures(data / "ink" / "swiss_digits.npz"):
        if image.min() < 200:
            yield SWISS_WRITERS.get(name, Split.TRAIN), f"ink:{label}", f"swiss/{name}", trimmed(255 - image)


def _cell_samples(data: Path) -> Iterator[Sample]:
    for source, split in CELL_SOURCES.items():
        with np.load(data / "cells" / f"{source}.npz") as arrays:
            for image, label, page in zip(arrays["images"], arrays["labels"], arrays["pages"], strict=True):
                yield split, f"{CELL_PREFIX}{label}", f"{source}/{page}", image
    taken: Counter[tuple[str, str]] = Counter()
    for _, label, name, image in _pictures(data / "ink" / "swiss_digits.npz"):
        if name in SWISS_WRITERS and image.min() < 200 and taken[name, label] < SWISS_CELLS:
            taken[name, label] += 1
            yield SWISS_WRITERS[name], CELL_PREFIX + label, f"swiss/{name}", cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def load_libraries(data: Path) -> dict[Split, Library]:
    libraries: dict[Split, Library] = {split: {} for split in Split}
    for split, label, writer, glyph in (*_stroke_samples(data), *_picture_samples(data), *_cell_samples(data)):
        if isinstance(glyph, list):
            glyph = glyph and [resample(stroke, 0.03).astype(np.float32) for stroke in unit(glyph)]
        if len(glyph):
            libraries[split].setdefault(label, defaultdict(list))[writer].append(glyph)
    return libraries
