"""Where the time of a further photo goes, step by step. The unit is the time that decoding the whole photo takes."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from typing import Any, NamedTuple
from unittest.mock import patch

import cv2
import numpy as np

import village
from village.scanner import pipeline
from village.scanner.decode.picture import Picture
from village.scanner.locate import find_sheets
from village.scanner.locate.located_village import Flat
from village.scanner.recognise import networks


class Step(StrEnum):
    DECODING = "decoding at half size"
    MARKERS = "finding the markers"
    ALIGNING = "aligning to the printed lines"
    FLATTENING = "flattening and lighting"
    NETWORKS = "the networks"
    READING = "reading and scoring"
    REST = "the rest"


# The most that each step of a clean photo should take, in decodes.
BUDGETS_DECODES = {
    Step.DECODING: 0.36,
    Step.MARKERS: 0.06,
    Step.ALIGNING: 0.10,
    Step.FLATTENING: 0.13,
    Step.NETWORKS: 0.25,
    Step.READING: 0.25,
    Step.REST: 0.25,
}
# A step is the time spent in one function, without the time of the other steps that the function calls. Each
# function is given by the module or class through which it is called, and its name there.
STEP_FUNCTIONS = {
    Step.DECODING: (Picture, "pixels"),
    Step.MARKERS: (find_sheets, "find_marked_sheets"),
    Step.ALIGNING: (find_sheets, "align"),
    Step.FLATTENING: (Flat, "of"),
    Step.NETWORKS: (networks, "forward"),
    Step.READING: (village, "score"),
    Step.REST: (pipeline, "scan_file"),
}


class TimedPhoto(NamedTuple):
    """The processor time that one photo took, and the status that its sheet got."""

    decode_seconds: float
    step_seconds: dict[Step, float]
    status: str

    @property
    def seconds(self) -> float:
        return sum(self.step_seconds.values())


def time_photo(path: str) -> TimedPhoto:
    """Decode a photo whole and then score it, so that both meet the same load on the machine."""
    start = time.process_time()
    cv2.imread(path)
    decode_seconds = time.process_time() - start
    with _timing_steps() as step_seconds:
        status = village.score(path)["sheets"][0]["status"]
    return TimedPhoto(decode_seconds, step_seconds, status)


@contextmanager
def _timing_steps() -> Iterator[dict[Step, float]]:
    """Add up the seconds of each step while the block runs. A profiler would slow the steps that are in Python."""
    step_seconds: dict[Step, float] = defaultdict(float)
    running: list[Step] = []

    def timed(step: Step, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            running.append(step)
            start = time.process_time()
            try:
                return function(*arguments)
            finally:
                seconds = time.process_time() - start
                step_seconds[running.pop()] += seconds
                if running:
                    step_seconds[running[-1]] -= seconds

        return call

    with ExitStack() as patches:
        for step, (owner, name) in STEP_FUNCTIONS.items():
            patches.enter_context(patch.object(owner, name, timed(step, getattr(owner, name))))
        yield step_seconds


def table_of_steps(groups: dict[str, list[TimedPhoto]]) -> str:
    """Return a Markdown table of the mean time of each step, with a column for each group of photos."""
    decodes = {name: np.mean([photo.decode_seconds for photo in photos]) for name, photos in groups.items()}

    def row(label: str, steps: list[Step]) -> list[str]:
        cells = [label, f"{sum(BUDGETS_DECODES[step] for step in steps):.2f}"]
        for name, photos in groups.items():
            seconds = np.mean([sum(photo.step_seconds[step] for step in steps) for photo in photos])
            cells.append(f"{seconds / decodes[name]:.2f}")
        return cells

    heading = ["step, in decodes", "budget", *(f"{name} ({len(photos)})" for name, photos in groups.items())]
    rows = [heading, ["---"] * len(heading), *(row(step, [step]) for step in Step), row("in all", list(Step))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
