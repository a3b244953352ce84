"""Examples in bulk: made in parallel, kept in shards, so that an interrupted run goes on where it stopped."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from training import examples, grid_examples, writing_examples
from training.examples import Examples
from training.simulator.library import Library, Split
from training.workspace import WORK, library
from village.tuning import tune_process


class Source(NamedTuple):
    """What one shard is made of, and how many shards each split has."""

    own_sheet: Callable[[Library, Generator], Examples]
    own_sheets: int
    board: Callable[[Library, Generator, Split], Examples]
    boards: int
    shards: dict[Split, int]


SOURCES = {
    "marks": Source(examples.from_own_sheet, 110, examples.from_board, 90, {Split.TUNE: 6, Split.TRAIN: 50}),
    "grids": Source(grid_examples.from_own_sheet, 18, grid_examples.from_board, 100, {Split.TUNE: 4, Split.TRAIN: 48}),
    "writing": Source(
        writing_examples.from_own_sheet, 6, writing_examples.from_page, 94, {Split.TUNE: 8, Split.TRAIN: 48}
    ),
}


def _shard_path(source: str, split: Split, shard: int) -> Path:
    return WORK / f"{source}-{split}-{shard}.npz"


def _make_shard(data: Path, name: str, split: Split, shard: int) -> None:
    cv2.setNumThreads(1)
    source, strokes, rng = SOURCES[name], library(data, split), split.rng(0, list(SOURCES).index(name), shard)
    made = [source.own_sheet(strokes, rng) for _ in range(source.own_sheets)]
    made += [source.board(strokes, rng, split) for _ in range(source.boards)]
    keys = {key for sheet in made for key in sheet}
    arrays = {key: np.stack([sheet[key] for sheet in made if key in sheet]) for key in keys}
    arrays["own"] = np.arange(len(made)) < source.own_sheets
    partial = WORK / f"partial-{name}-{split}-{shard}.npz"
    np.savez(partial, allow_pickle=False, **arrays)
    partial.replace(_shard_path(name, split, shard))


def make(data: Path, source: str, times: int = 1) -> None:
    """With `times` the usual number of training shards."""
    library(data, Split.TRAIN)
    counts = SOURCES[source].shards | {Split.TRAIN: times * SOURCES[source].shards[Split.TRAIN]}
    wanted = [(split, shard) for split, count in counts.items() for shard in range(count)]
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        missing = [place for place in wanted if not _shard_path(source, *place).exists()]
        for job in [pool.submit(_make_shard, data, source, *place) for place in missing]:
            job.result()


def load(source: str, split: Split, *keys: str) -> Examples:
    """Each array's first axis is the sheet. `own` says which are our own sheets, the only ones with `numbers`."""
    shards = [np.load(path) for path in sorted(WORK.glob(f"{source}-{split}-*.npz"))]
    return {key: np.concatenate([shard[key] for shard in shards]) for key in keys}
