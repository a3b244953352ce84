"""Printed text, through the optional `tesseract` program."""

from __future__ import annotations

import re

import cv2
import numpy as np

from village.scanner.arrays import Array, resample, shrink
from village.scanner.ink import ink_of
from village.scanner.photo import open_pictures
from village.scanner.warp import Warp
from village.scoring.board import ROW_SUMS
from village.sheet.layout import CELL_HEIGHT, CELL_WIDTH, GRID
from village.words import Text, VillageError

TIMEOUT_S = 20
# Tesseract's own confidence in a word, out of 100. Below it, a die is not taken on trust.
MIN_CONFIDENCE = 60


def sums_beside(image: Array, warp: Warp) -> int:
    """How many rows have their dice sums legibly to their left. 0 without `tesseract`."""
    import pytesseract

    x_mm, y_mm = np.arange(GRID.x - 1.2 * CELL_WIDTH, GRID.x, 1 / 7), np.arange(0, CELL_HEIGHT * len(ROW_SUMS), 1 / 7)
    strip = resample(image, warp(np.stack(np.meshgrid(x_mm[4::8], GRID.y + y_mm[4::8]), -1)), (len(x_mm), len(y_mm)))
    try:
        words = pytesseract.image_to_data(
            255 - ink_of(strip, 41), config="--psm 11", output_type=pytesseract.Output.DICT, timeout=TIMEOUT_S
        )
    except (OSError, RuntimeError):
        return 0
    digits = [""] * len(ROW_SUMS)
    for text, top, height in zip(words["text"], words["top"], words["height"], strict=True):
        digits[min(len(digits) - 1, (top + height // 2) * len(digits) // len(y_mm))] += re.sub(r"\D", "", text)
    return sum("".join(map(str, sums)) in read for sums, read in zip(ROW_SUMS.values(), digits, strict=True))


def _levelled(ink: Array) -> Array:
    """Turned so that the lines of text run across."""
    small = shrink(ink, 500 / max(ink.shape))

    def turned(image: Array, degrees: float) -> Array:
        height, width = image.shape
        return cv2.warpAffine(image, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height))

    angles = np.arange(-12, 12.1, 0.5).tolist()
    return turned(
        ink, max(angles, key=lambda degrees: np.square(np.diff(turned(small, degrees).sum(1, dtype=float))).sum())
    )


def read_typed_log(data: bytes, name: str) -> list[str]:
    """What a photo of a typed dice log may say, the surest reading first. Raises VillageError."""
    import pytesseract

    image = open_pictures(data, name)[0].pixels(1600)
    ink = ink_of(shrink(image, 1600 / max(image.shape)), 41)
    readings = []
    for quarters in (0, 1, 3, 2):
        page = 255 - _levelled(np.ascontiguousarray(np.rot90(ink, quarters)))
        try:
            words = pytesseract.image_to_data(
                page, config="--psm 6", output_type=pytesseract.Output.DICT, timeout=TIMEOUT_S
            )
        except pytesseract.TesseractNotFoundError:
            raise VillageError(Text("error.no_tesseract", name=name)) from None
        except RuntimeError:
            continue
        lines: dict[tuple[int, int, int], str] = {}
        sure = unsure = 0
        for index, word in enumerate(words["text"]):
            if word.strip():
                numeric, trusted = bool(re.search(r"\d", word)), float(words["conf"][index]) >= MIN_CONFIDENCE
                sure, unsure = sure + (numeric and trusted), unsure + (numeric and not trusted)
                key = words["block_num"][index], words["par_num"][index], words["line_num"][index]
                lines[key] = f"{lines.get(key, '')} {word}"
        if sure > 2 * unsure:
            readings.append((unsure - sure, "\n".join(lines.values())))
        if sure >= 9 and not unsure:
            break
    return [text for _, text in sorted(readings)]
