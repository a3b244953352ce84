"""Deciding when to keep a frame of video as a photo.

A frame is kept once the sheet is whole, sharp and steady, unless the sheet has not changed since
the last frame that was kept. If the sheet is whole but never becomes sharp or steady, we keep the
best frame after a few seconds, and the reader judges whether that frame will do.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from village.array_type import Array
from village.scanner.coordinates import size_of
from village.scanner.quality import DIM_PAPER_LEVEL, is_dark
from village.scanner.recognise.covers import outside
from village.scanner.video import tracking
from village.scanner.video.tracking import Glimpse

# The sheet must be steady for this many frames, and the sharpest of those frames is kept. About
# six frames come each second.
STEADY_FRAMES = 4
# After this many steady frames we accept a poorer frame, because whatever is wrong will not get
# better. It may be a lens that cannot focus, a die that lies on a line, or a dim room.
PATIENT_FRAMES = 18
# We wait for a sharp and steady sheet for at most this many frames in a row. Then we keep the best
# frame, however poor it is, because some lenses cannot focus and some hands cannot keep still.
LONGEST_WAIT_FRAMES = 30
# That best frame is chosen among at least this many frames at the end of the wait. We do not look
# back further while things move, because an older frame may lack the newest drawing.
LAST_CHANCE_FRAMES = 8
# From one steady frame to the next, each corner moves by less than this share of the frame.
STEADY_SHARE = 0.02
# A frame is in focus if its `Glimpse.sharpness` reaches this.
IN_FOCUS_SHARPNESS = 0.53
# A frame with a lower sharpness than this is plainly blurred. We tell the player so, and give the
# player until the end of the longest wait to move the camera.
BLURRED_SHARPNESS = 0.3
# If a frame is at least this much sharper than the best frame so far, the camera is still focusing,
# so we wait for the next frame.
SETTLING_SHARPNESS_GAIN = 0.015
# A die or a crease hides at most this many sides of cells. A hand hides more.
FEW_HIDDEN_LINES = 2
# We ask the player to come closer if the full-size frame has a lower resolution than this.
WANTED_PX_PER_MM = 4.0
# We do not ask the player to come closer if the sheet already spans more than this share of the
# frame's width or height.
FILLS_THE_FRAME_SHARE = 0.7


class Hint(StrEnum):
    """What the viewfinder says to the player."""

    SEARCHING = auto()
    LIGHT = auto()
    WHOLE = auto()
    CLOSER = auto()
    COVERED = auto()
    STILL = auto()
    # The camera has been steady for a while, and the sheet is still far out of focus.
    BLURRED = auto()
    # The sheet looks as it did in the last frame that was kept.
    UNCHANGED = auto()


@dataclass(frozen=True)
class Verdict:
    """What the page should show and do for one frame."""

    hint: Hint
    # These are the sheet's (4, 2) corners, as shares of the frame's width and height.
    outline: Array | None = None
    # If this is true, the frame is the best so far, and the page should hold its full-size copy.
    hold: bool = False
    # If this is true, the page should now send the copy that it holds, to be read as a photo.
    take: bool = False


class Shutter:
    """The judge of one run of frames from one camera."""

    def __init__(self) -> None:
        # A glimpse is the sheet as it appears in one frame. This is the glimpse in which a search
        # found the sheet. We follow the sheet from that frame into each new frame.
        self._anchor: Glimpse | None = None
        self._previous: Glimpse | None = None
        # This is the sharpest glimpse since the sheet became steady. The page holds its frame.
        self._best: Glimpse | None = None
        # This is the glimpse of the last frame that was taken as a photo.
        self._kept: Glimpse | None = None
        self._steady_frames = 0
        # This counts the frames in a row in which only the focus or a movement was wrong.
        self._waited_frames = 0
        self._failed_searches = 0
        self._has_just_searched = False

    def judge(self, frame: Array, whole_side_px: int, is_taken: bool = False) -> Verdict:
        """Return the verdict on the next frame.

        `frame` is a small copy of a full-size frame, whose longer side is `whole_side_px`.
        `is_taken` means that the player has taken this frame as a photo by hand.
        """
        glimpse = self._find(frame)
        if is_taken:
            self._kept = glimpse
        previous = self._previous
        self._previous = glimpse
        if not (glimpse and previous and _is_steady(glimpse, previous)):
            self._steady_frames = 0
            if self._waited_frames <= LONGEST_WAIT_FRAMES - LAST_CHANCE_FRAMES:
                self._best = None
        if not glimpse:
            self._end_the_wait()
            return Verdict(Hint.LIGHT if is_dark(frame) else Hint.SEARCHING)
        if not glimpse.is_outlined:
            self._end_the_wait()
            return Verdict(Hint.WHOLE)

        self._steady_frames += 1
        outline = (glimpse.outline_px + 0.5) / size_of(frame)
        if fault := self._fault(glimpse, whole_side_px / max(frame.shape)):
            self._end_the_wait()
            return Verdict(fault, outline)
        if self._kept and not glimpse.cells_unlike(self._kept):
            self._end_the_wait()
            return Verdict(Hint.UNCHANGED, outline)
        return self._hold_or_take(glimpse, outline)

    def _end_the_wait(self) -> None:
        self._waited_frames = 0
        self._best = None

    def _hold_or_take(self, glimpse: Glimpse, outline: Array) -> Verdict:
        """Return the verdict on a frame that has no fault, except perhaps its focus."""
        best = self._best or glimpse
        gain = glimpse.sharpness - self._best.sharpness if self._best else np.inf
        hold = gain > 0
        if hold:
            best = glimpse
        self._best = best
        is_sharp = best.sharpness >= self._wanted_sharpness(best)
        has_settled = gain < SETTLING_SHARPNESS_GAIN and self._steady_frames >= STEADY_FRAMES
        self._waited_frames += 1
        if (is_sharp and has_settled) or self._waited_frames >= LONGEST_WAIT_FRAMES:
            self._kept = best
            self._steady_frames = 0
            self._end_the_wait()
            return Verdict(Hint.STILL, outline, hold=hold, take=True)
        hint = Hint.BLURRED if self._has_waited and not is_sharp else Hint.STILL
        return Verdict(hint, outline, hold=hold)

    @property
    def _has_waited(self) -> bool:
        return self._steady_frames >= PATIENT_FRAMES

    def _wanted_sharpness(self, glimpse: Glimpse) -> float:
        """Return the sharpness that a frame needs in order to be taken now.

        Some cameras never reach `IN_FOCUS_SHARPNESS`, and we do not want to wait for them every
        time. So once we have kept a frame of a village, a later frame of the same village need
        only be nearly as sharp as that frame.
        """
        wanted = BLURRED_SHARPNESS if self._has_waited else IN_FOCUS_SHARPNESS
        if self._kept and not _is_another_village(glimpse, self._kept):
            nearly_as_sharp = self._kept.sharpness - SETTLING_SHARPNESS_GAIN
            return min(wanted, nearly_as_sharp)
        return wanted

    def _find(self, frame: Array) -> Glimpse | None:
        """Return the sheet in a frame, or `None` if there is none.

        We prefer to follow the sheet from where it was last found. A new search replaces the
        followed sheet only if the search leaves fewer than half as many lines hidden.
        """
        followed = self._anchor.followed_into(frame) if self._anchor else None
        if followed and not self._is_worth_a_search(followed):
            self._has_just_searched = False
            return followed
        self._has_just_searched = True
        found = self._search(frame)
        if followed:
            is_better = found and 2 * found.hidden_lines < followed.hidden_lines
            if not is_better:
                return followed
        self._anchor = found if found and found.is_outlined else None
        return found

    def _is_worth_a_search(self, followed: Glimpse) -> bool:
        """Return whether to search anew. Hidden lines may mean that the followed grid has slipped.

        A grid without markers is slow to find, so it is not sought in two frames in a row.
        """
        if not followed.hidden_lines:
            return False
        return followed.has_markers or not self._has_just_searched

    def _search(self, frame: Array) -> Glimpse | None:
        """Look for markers, and then for a grid.

        One search tries only one of `GRID_SEARCH_PX`. If it fails, the next search tries the next.
        """
        sizes_px = tracking.GRID_SEARCH_PX
        long_side_px = sizes_px[self._failed_searches % len(sizes_px)]
        found = tracking.by_markers(frame) or tracking.by_grid(frame, long_side_px)
        if not found:
            self._failed_searches += 1
        return found

    def _fault(self, glimpse: Glimpse, scale: float) -> Hint | None:
        """Return what the player must put right first, or `None` if nothing is wrong.

        The full-size frame is `scale` times as wide as the glimpse's frame.
        """
        frame_size = size_of(glimpse.frame)
        if outside(glimpse.outline_px, frame_size).any():
            return Hint.WHOLE
        if self._is_covered(glimpse):
            return Hint.COVERED
        if self._has_waited:
            return None
        spans = np.ptp(glimpse.outline_px, axis=0) / frame_size
        fills_the_frame = spans.max() > FILLS_THE_FRAME_SHARE
        if glimpse.warp.px_per_mm * scale < WANTED_PX_PER_MM and not fills_the_frame:
            return Hint.CLOSER
        if glimpse.paper_level < DIM_PAPER_LEVEL:
            return Hint.LIGHT
        return None

    def _is_covered(self, glimpse: Glimpse) -> bool:
        """Return whether something, such as a hand, hides some of the grid's lines.

        Some boards have gaps in their lines. The last frame that was kept of the same board shows
        how many gaps to expect. All our own sheets count as the same board.
        """
        kept = self._kept
        if not kept or (not glimpse.has_markers and _is_another_village(glimpse, kept)):
            return glimpse.hidden_lines > 0 and not self._has_waited
        allowed_lines = 1.5 * kept.hidden_lines
        if self._has_waited:
            allowed_lines += FEW_HIDDEN_LINES
        return glimpse.hidden_lines > allowed_lines


def _is_another_village(glimpse: Glimpse, kept: Glimpse) -> bool:
    """Return whether most cells differ. A hand or a new turn changes only some of the cells."""
    return glimpse.cells_unlike(kept) > glimpse.cell_count / 2


def _is_steady(glimpse: Glimpse, previous: Glimpse) -> bool:
    """Return whether the camera has kept still, and nothing on the sheet has moved either."""
    # A grid may be found either way up, so each corner is paired with the nearest earlier corner.
    steps_px = glimpse.outline_px[:, None] - previous.outline_px
    moves_px = np.linalg.norm(steps_px, axis=2).min(1)
    camera_is_still = moves_px.max() < STEADY_SHARE * max(glimpse.frame.shape)
    return bool(camera_is_still) and not glimpse.cells_unlike(previous)
