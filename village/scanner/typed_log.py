"""A photo of a typed dice log, through the optional `tesseract` program."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from village.array_type import Array
from village.game.marks import Rolls
from village.scanner.coordinates import shrink
from village.scanner.decode.picture import Picture
from village.scanner.locate.printed_sums import TIMEOUT_S
from village.scanner.recognise.ink import ink_of

# Tesseract errs differently at different sizes, and its own confidence says little about digits.
LETTER_HEIGHTS_PX = (24, 20, 28, 17, 34, 44)
# Handwriting gives no reading at any size.
TRIES_FOR_A_FIRST_READING = 3


def _levelled(ink: Array) -> Array:
    """Turned so that the lines of text run across."""
    small = shrink(ink, 500 / max(ink.shape))

    def turned(image: Array, degrees: float) -> Array:
        height, width = image.shape
        return cv2.warpAffine(
            image, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height)
        )

    angles = np.arange(-12, 12.1, 0.5).tolist()
    return turned(
        ink,
        max(
            angles,
            key=lambda degrees: np.square(
                np.diff(turned(small, degrees).sum(1, dtype=float))
            ).sum(),
        ),
    )


def _text_of(ink: Array) -> str:
    import pytesseract

    try:
        return str(pytesseract.image_to_string(255 - ink, config="--psm 6", timeout=TIMEOUT_S))
    except (pytesseract.TesseractNotFoundError, RuntimeError):
        return ""


def _letters_only(ink: Array) -> tuple[Array, float]:
    """Without the paper's edges and specks, cropped to the text; and the height of its letters in pixels."""
    _, dark = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(dark)
    sizes, solid = stats[:, 2:4].max(1), stats[:, 4] > 25
    height = float(np.median(sizes[solid])) if solid.any() else 1.0
    letters = (
        (sizes < 4 * height) & (stats[:, 4] > height**2 / 150) & (np.arange(len(stats)) > 0)
    )[parts]
    near = cv2.dilate(letters.astype(np.uint8), np.ones((5, 5), np.uint8))
    x, y, width, tall = cv2.boundingRect(near)
    return ((ink * near)[y : y + tall, x : x + width] if width else ink), max(8.0, height)


def read_typed_log(picture: Picture, parse: Callable[[str], Rolls | None]) -> Rolls | None:
    """The rolls in a photo of a typed log, any way up, once two readings agree on them."""
    image = picture.pixels(1600)
    ink, letter_px = _letters_only(ink_of(shrink(image, min(3, 1800 / max(image.shape))), 41))
    ink = np.pad(ink, max(ink.shape) // 6)
    ways_up, seen = [0, 1, 3, 2], set[Rolls]()
    for tries, height_px in enumerate(LETTER_HEIGHTS_PX):
        if tries == TRIES_FOR_A_FIRST_READING and not seen:
            break
        sized = shrink(ink, min(2, height_px / letter_px, 2400 / max(ink.shape)))
        for quarters in ways_up:
            if rolls := parse(_text_of(_levelled(np.ascontiguousarray(np.rot90(sized, quarters))))):
                if rolls in seen:
                    return rolls
                ways_up, seen = [quarters], seen | {rolls}
                break
    return None
