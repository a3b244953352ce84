"""Reading a photo of a typed dice log, with the optional `tesseract` program."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from village.array_type import Array
from village.game.marks import Rolls
from village.scanner.coordinates import shrink, size_of, square_kernel
from village.scanner.decode.picture import Picture
from village.scanner.printed_text import block_of_text, why_tesseract_fails
from village.scanner.recognise.ink import ink_of
from village.words import Text, VillageError

# The text is resized to each of these letter heights in turn, until two readings agree. Tesseract
# makes different mistakes at different sizes, and its own confidence says little about digits.
LETTER_HEIGHTS_PX = (24, 20, 28, 17, 34, 44)
# We give up if this many sizes yield no reading at all. Handwriting yields none at any size.
TRIES_FOR_A_FIRST_READING = 3
# The lines of text may slope by this much either way.
MAX_SLOPE_DEGREES = 12
# A blob of ink with no more pixels than this is a speck, and says nothing of the letters' height.
SPECK_PIXELS = 25


def read_typed_log(picture: Picture, parse: Callable[[str], Rolls | None]) -> Rolls | None:
    """Return the rolls in a photo of a typed log, or `None` unless two readings agree on them.

    The photo may be any way up. `parse` returns the rolls in some text, or `None` if it has none.
    """
    image = picture.pixels(1600)
    image = shrink(image, min(3, 1800 / max(image.shape)))
    ink, letter_height_px = _letters_only(ink_of(image, reach_px=41))
    # The margin leaves room to turn the text without cutting off its corners.
    ink = np.pad(ink, max(ink.shape) // 6)
    turns_to_try = [0, 1, 3, 2]
    readings: set[Rolls] = set()
    for tries, wanted_height_px in enumerate(LETTER_HEIGHTS_PX):
        if tries == TRIES_FOR_A_FIRST_READING and not readings:
            break
        scale = min(2, wanted_height_px / letter_height_px, 2400 / max(ink.shape))
        resized = shrink(ink, scale)
        for quarter_turns in turns_to_try:
            turned = np.ascontiguousarray(np.rot90(resized, quarter_turns))
            rolls = parse(block_of_text(_levelled(turned)))
            if not rolls:
                continue
            if rolls in readings:
                return rolls
            readings.add(rolls)
            # Now we know which way is up, so the remaining sizes try no other way.
            turns_to_try = [quarter_turns]
            break
    return None


def why_no_log(name: str) -> VillageError:
    """Return the error for a photo in which neither our network nor tesseract found any rolls."""
    reason = Text("error.log_photo", name=name)
    if cause := why_tesseract_fails():
        return VillageError(Text("error.and_no_tesseract", reason=reason, cause=cause))
    return VillageError(reason)


def _letters_only(ink: Array) -> tuple[Array, float]:
    """Return the ink cropped to the text, and the height of the letters in pixels.

    Blobs that are too large or too small to be letters, such as the paper's edges and specks, are
    erased.
    """
    _, dark = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)
    _, blob_of_pixel, stats, _ = cv2.connectedComponentsWithStats(dark)
    _, _, widths_px, heights_px, areas = stats.T
    # The text may lie on its side, so a blob's longer side stands for its height.
    sizes_px = np.maximum(widths_px, heights_px)
    is_solid = areas > SPECK_PIXELS
    letter_height_px = float(np.median(sizes_px[is_solid])) if is_solid.any() else 1.0

    is_small_enough = sizes_px < 4 * letter_height_px
    is_large_enough = areas > letter_height_px**2 / 150
    is_letter = is_small_enough & is_large_enough
    # Blob 0 is the background.
    is_letter[0] = False
    letter_pixels = is_letter[blob_of_pixel].astype(np.uint8)
    near_letters = cv2.dilate(letter_pixels, square_kernel(5))
    x, y, width, height = cv2.boundingRect(near_letters)
    if width:
        ink = (ink * near_letters)[y : y + height, x : x + width]
    return ink, max(8.0, letter_height_px)


def _levelled(ink: Array) -> Array:
    """Return the ink turned so that the lines of text are horizontal.

    This is the projection-profile method: when the text is level, the amount of ink changes most
    sharply from one row of pixels to the next.
    """
    small = shrink(ink, 500 / max(ink.shape))

    def row_contrast(degrees: float) -> float:
        ink_by_row = _turned(small, degrees).sum(1, dtype=float)
        return float(np.square(np.diff(ink_by_row)).sum())

    angles = np.arange(-MAX_SLOPE_DEGREES, MAX_SLOPE_DEGREES + 0.1, 0.5).tolist()
    return _turned(ink, max(angles, key=row_contrast))


def _turned(image: Array, degrees: float) -> Array:
    width, height = size_of(image)
    rotation = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(image, rotation, (width, height))
