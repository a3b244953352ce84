"""The folder where training keeps what is slow to make: traced strokes, examples and checkpoints."""

import argparse
import pickle
from functools import cache
from pathlib import Path

import cv2

from training.simulator.library import Library, Split, load_libraries

WORK = Path(__file__).with_name("work")


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public handwriting (see docs/training.md)")
    return parser


@cache
def library(data: Path, split: Split) -> Library:
    path = WORK / f"strokes-{split}.pickle"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        # Callers go on to fork workers, which hang if OpenCV has started threads here.
        cv2.setNumThreads(1)
        for name, loaded in load_libraries(data).items():
            (WORK / f"strokes-{name}.pickle").write_bytes(pickle.dumps(loaded))
    found: Library = pickle.loads(path.read_bytes())
    return found
