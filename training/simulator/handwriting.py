"""Public handwriting as strokes, split by writer, and the simulated players who write with it."""

from __future__ import annotations

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import shapes
from training.simulator.strokes import Strokes, extent, leaning, resample, smooth, unit, warped
from village.scanner.arrays import Array
from village.scoring.board import Project


class Split(StrEnum):
    TRAIN = "train"
    TUNE = "tune"
    TEST = "test"

    def rng(self, *seed: int) -> Generator:
        """No seed is shared between splits."""
        return np.random.default_rng([list(Split).index(self), *seed])


LABELS = {"house": "H", "tree": "F", "triangle": "F", "circle": "L", "square": "S"}
# Samples by label, then by "set/writer". An empty library leaves only the procedural strokes.
Library = dict[str, dict[str, list[Strokes]]]
# Their writers are not named and may also be pendigits' writers, so nothing is measured on them.
TRAINING_ONLY = ("optdigits", "semeion")


def _split(position: float) -> Split:
    return Split.TRAIN if position < 0.76 else Split.TUNE if position < 0.85 else Split.TEST


def _traced(image: Array, source: str) -> Strokes:
    """A bitmap's centre lines. The outline of a skeleton walks each of its branches there and back."""
    from skimage.morphology import skeletonize

    size = (56, 80) if source == "semeion" else (84, 84)
    large = np.pad(cv2.resize(image, size, interpolation=cv2.INTER_CUBIC), 6)
    large = cv2.GaussianBlur(large, (0, 0), {"hds_shapes": 0.8, "quickdraw": 0.8, "mnist_test": 1.3}.get(source, 2.2))
    skeleton = skeletonize(large > large.max() * (0.3 if source == "hds_shapes" else 0.5)).astype(np.uint8)
    walks, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [smooth(np.vstack([walk[:, 0], walk[0]]), 3)[::2] for walk in walks if len(walk) > 6]


def _samples(data: Path) -> Iterator[tuple[Split, str, str, Strokes]]:
    for source in ("pendigits", "quickdraw"):
        with gzip.open(data / "strokes" / f"{source}.jsonl.gz") as lines:
            rows = [json.loads(line) for line in lines]
        writers = sorted({row["writer"] for row in rows})
        for index, row in enumerate(rows):
            strokes = [np.array(stroke, float) for stroke in row["strokes"] if len(stroke) > 1]
            # These houses and trees are also the first of the bitmaps, which are trained on.
            by_position = 0 if row["label"] in ("house", "tree") else index % 20 / 20
            position = writers.index(row["writer"]) / len(writers) if row["writer"] else by_position
            yield _split(position), row["label"], f"{source}/{row['writer']}", strokes
    for source in ("hds_shapes", "quickdraw", "mnist_test", *TRAINING_ONLY):
        with np.load(data / "bitmaps" / f"{source}.npz") as arrays:
            images, labels, names = arrays["images"], arrays["labels"], arrays["writers"]
        writers = sorted(set(names))
        for index, (image, label, name) in enumerate(zip(images, labels, names, strict=True)):
            alike = labels == label
            position = writers.index(name) / len(writers) if name else alike[:index].sum() / alike.sum()
            split = Split.TRAIN if source in TRAINING_ONLY else _split(position)
            yield split, str(label), f"{source}/{name}", _traced(image, source)


def load_libraries(data: Path) -> dict[Split, Library]:
    libraries: dict[Split, Library] = {split: {} for split in Split}
    for split, label, writer, strokes in _samples(data):
        if strokes:
            strokes = [resample(stroke, 0.03).astype(np.float32) for stroke in unit(strokes)]
            libraries[split].setdefault(LABELS.get(label, label), defaultdict(list))[writer].append(strokes)
    return libraries


class Hand:
    """One player's way of writing. A `steady` hand keeps to one writer or style for each symbol."""

    def __init__(self, library: Library, rng: Generator, steady: bool = True) -> None:
        self.library, self.rng, self.steady = library, rng, steady
        self.slant, self.tilt = rng.normal(0.04, 0.11), rng.normal(0, 3)
        self.habits: dict[str, tuple[list[Strokes], int]] = {}
        self.pick = rng.random(2)

    def _habit(self, label: str, real_share: float) -> tuple[list[Strokes], int]:
        if label not in self.habits or not self.steady:
            # The same two numbers pick the writer of all ten digits.
            real, which = self.pick if self.steady and label.isdigit() else self.rng.random(2)
            writers = self.library.get(label, {})
            pool: list[Strokes] = []
            if writers and real < real_share:
                names = sorted(writers)
                weights = np.cumsum([len(writers[name]) for name in names])
                pool = writers[names[int(np.searchsorted(weights, which * weights[-1]))]]
            self.habits[label] = pool, int(self.rng.integers(10_000))
        return self.habits[label]

    def drawing(self, project: Project) -> Strokes:
        rng = self.rng
        pool, style = self._habit(project.value, 0.35 if project is Project.SQUARE else 0.5)
        strokes = pool[rng.integers(len(pool))] if pool else shapes.drawing(project, rng, style)
        width, height = extent(strokes)
        # Players draw to fit a cell, so the long shapes of the public sets are squared up.
        stretch = np.clip(width / height, 0.65, 1.6) / (width / height) * rng.uniform(0.88, 1.14)
        strokes = [stroke * (stretch, 1) for stroke in strokes]
        return unit(warped(leaning(strokes, self.tilt + rng.normal(0, 4), self.slant / 3), rng, rng.uniform(0, 0.014)))

    def digit(self, value: int) -> Strokes:
        rng = self.rng
        pool, style = self._habit(str(value), 0.8)
        strokes = pool[rng.integers(len(pool))] if pool else shapes.digit(value, rng, style)
        strokes = leaning(strokes, self.tilt + rng.normal(0, 3), self.slant * (0.6 if pool else 1.4))
        return unit(warped([stroke * (rng.uniform(0.85, 1.15), 1) for stroke in strokes], rng, rng.uniform(0, 0.014)))

    def doodle(self) -> Strokes:
        pool, _ = self._habit("other", 0.3)
        return pool[self.rng.integers(len(pool))] if pool else shapes.doodle(self.rng)
