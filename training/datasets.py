"""Examples in bulk: made in parallel, kept in shards, so that an interrupted run goes on where it stopped."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from training.examples import from_board, from_own_sheet
from training.simulator.handwriting import Split
from training.workspace import WORK, library
from village.scanner.arrays import Array

SHARDS = {Split.TUNE: 4, Split.TRAIN: 48}
SHEETS_PER_SHARD = 100


def _shard_path(split: Split, shard: int) -> Path:
    return WORK / f"examples-{split}-{shard}.npz"


def _make_shard(data: Path, split: Split, shard: int) -> None:
    cv2.setNumThreads(1)
    strokes, rng = library(data, split), split.rng(0, shard)
    made = [from_own_sheet(strokes, rng) for _ in range(SHEETS_PER_SHARD)]
    made += [from_board(strokes, rng, split) for _ in range(SHEETS_PER_SHARD)]
    names = {name for examples in made for name in examples}
    arrays = {name: np.concatenate([examples[name] for examples in made if name in examples]) for name in names}
    partial = WORK / f"partial-{split}-{shard}.npz"
    np.savez(partial, allow_pickle=False, **arrays)
    partial.replace(_shard_path(split, shard))


def make(data: Path) -> None:
    library(data, Split.TRAIN)
    with ProcessPoolExecutor() as pool:
        missing = [
            (split, n) for split, count in SHARDS.items() for n in range(count) if not _shard_path(split, n).exists()
        ]
        for job in [pool.submit(_make_shard, data, split, shard) for split, shard in missing]:
            job.result()


def load(name: str, split: Split) -> tuple[Array, Array]:
    """The inputs and labels of one network."""
    shards = [np.load(_shard_path(split, shard)) for shard in range(SHARDS[split])]
    return np.concatenate([shard[name] for shard in shards]), np.concatenate([shard[f"{name}_y"] for shard in shards])
