"""When to keep a frame of video: once the sheet is whole, sharp and steady, and not as it was last kept."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from village.array_type import Array
from village.scanner.quality import DIM_PAPER, is_dark
from village.scanner.recognise.covers import outside
from village.scanner.video import tracking
from village.scanner.video.tracking import Glimpse

# Frames come about six a second. The sheet must be steady for so many, and the sharpest of them is kept.
STEADY_FRAMES = 4
# After so many, what is wrong will not get better: a lens that cannot focus, a die on a line, a dim room.
PATIENT_FRAMES = 18
# Between steady frames, no corner moves by more than this share of the frame.
STEADY_SHARE = 0.02
# `Glimpse.sharpness` of a frame that is in focus; and below which it is not worth reading.
SHARP, BLURRED = 0.53, 0.3
# The focus is still settling while each frame is this much sharper than the best before.
STILL_SHARPENING = 0.015
# A die or a crease hides at most this many sides of cells, and a hand more.
FEW_HIDDEN_LINES = 2
# The whole frame should have this many pixels to a millimetre, unless the sheet spans this share of it already.
WANTED_PX_PER_MM, FILLS_THE_FRAME = 4.0, 0.7


class Hint(StrEnum):
    """What the viewfinder says."""

    SEARCHING = auto()
    LIGHT = auto()
    WHOLE = auto()
    CLOSER = auto()
    COVERED = auto()
    STILL = auto()
    # The sheet is as it was last kept.
    UNCHANGED = auto()


@dataclass(frozen=True)
class Verdict:
    hint: Hint
    # (4, 2): the sheet's corners, as shares of the frame's width and height.
    outline: Array | None = None
    # Whether this frame is the best so far, and so should be held; and whether the held one is to be read now.
    hold: bool = False
    take: bool = False


class Shutter:
    """For one run of frames, from one camera."""

    def __init__(self) -> None:
        self._found: Glimpse | None = None
        self._last: Glimpse | None = None
        self._best: Glimpse | None = None
        self._kept: Glimpse | None = None
        self._steady_frames = 0
        self._misses = 0
        self._has_just_searched = False

    def judge(self, frame: Array, whole_side_px: int, is_taken: bool = False) -> Verdict:
        """`frame` is a small copy of one whose longer side is `whole_side_px`. The player may have taken it already."""
        seen = self._find(frame)
        if is_taken:
            self._kept = seen
        before, self._last = self._last, seen
        if not (seen and before and _is_steady(seen, before)):
            self._steady_frames, self._best = 0, None
        if not seen:
            return Verdict(Hint.LIGHT if is_dark(frame) else Hint.SEARCHING)
        if not seen.is_outlined:
            return Verdict(Hint.WHOLE)

        self._steady_frames += 1
        outline = (seen.outline_px + 0.5) / frame.shape[1::-1]
        if fault := self._fault(seen, whole_side_px / max(frame.shape)):
            self._best = None
            return Verdict(fault, outline)
        if self._kept and not seen.cells_unlike(self._kept):
            self._best = None
            return Verdict(Hint.UNCHANGED, outline)

        gain = seen.sharpness - self._best.sharpness if self._best else np.inf
        self._best = best = self._best if self._best and gain <= 0 else seen
        is_sharp = best.sharpness >= self._wanted_sharpness(best)
        take = is_sharp and gain < STILL_SHARPENING and self._steady_frames >= STEADY_FRAMES
        if take:
            self._kept, self._best, self._steady_frames = best, None, 0
        return Verdict(Hint.STILL, outline, hold=gain > 0, take=take)

    @property
    def _has_waited(self) -> bool:
        return self._steady_frames >= PATIENT_FRAMES

    def _wanted_sharpness(self, seen: Glimpse) -> float:
        """A soft lens is waited for once. After that, the frame kept of this village shows the best that it can do."""
        if self._has_waited:
            return BLURRED
        if self._kept and not _is_another_village(seen, self._kept):
            return float(np.clip(self._kept.sharpness - STILL_SHARPENING, BLURRED, SHARP))
        return SHARP

    def _find(self, frame: Array) -> Glimpse | None:
        """The sheet is followed from where it was found, unless finding it again shows more of its lines."""
        followed = self._found.followed_into(frame) if self._found else None
        # A grid without markers is slow to find, so it is not sought in two frames running while it can be followed.
        if followed and (
            not followed.hidden_lines or (self._has_just_searched and not followed.has_markers)
        ):
            self._has_just_searched = False
            return followed
        self._has_just_searched = True
        sizes = tracking.GRID_SEARCH_PX
        found = tracking.by_markers(frame) or tracking.by_grid(
            frame, sizes[self._misses % len(sizes)]
        )
        self._misses += not found
        if followed and not (found and 2 * found.hidden_lines < followed.hidden_lines):
            return followed
        self._found = found if found and found.is_outlined else None
        return found

    def _fault(self, seen: Glimpse, scale: float) -> Hint | None:
        size = seen.frame.shape[1::-1]
        if outside(seen.outline_px, size).any():
            return Hint.WHOLE
        if self._is_covered(seen):
            return Hint.COVERED
        if self._has_waited:
            return None
        fills_the_frame = (np.ptp(seen.outline_px, axis=0) / size).max() > FILLS_THE_FRAME
        if seen.warp.px_per_mm * scale < WANTED_PX_PER_MM and not fills_the_frame:
            return Hint.CLOSER
        return Hint.LIGHT if seen.paper_level < DIM_PAPER else None

    def _is_covered(self, seen: Glimpse) -> bool:
        """Some boards have gaps in their lines. The frame that was last kept of this board shows how many."""
        if not self._kept or (not seen.has_markers and _is_another_village(seen, self._kept)):
            return seen.hidden_lines > 0 and not self._has_waited
        return (
            seen.hidden_lines > 1.5 * self._kept.hidden_lines + FEW_HIDDEN_LINES * self._has_waited
        )


def _is_another_village(seen: Glimpse, kept: Glimpse) -> bool:
    """A hand or a turn changes some of the cells, and another village most of them."""
    return seen.cells_unlike(kept) > seen.columns * seen.rows / 2


def _is_steady(seen: Glimpse, before: Glimpse) -> bool:
    """Neither the camera has moved, nor anything on the sheet."""
    distances_px = np.linalg.norm(seen.outline_px[:, None] - before.outline_px, axis=2).min(1)
    return bool(
        distances_px.max() < STEADY_SHARE * max(seen.frame.shape)
    ) and not seen.cells_unlike(before)
