"""Reading printed text with the optional `tesseract` program.

Only this module runs the program. If `tesseract` is missing or broken, the functions that read text
return nothing and raise no error. `why_tesseract_fails` tells a broken program from a missing one,
for an error message.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from village.array_type import Array

# A run of tesseract that takes longer than this is given up.
TIMEOUT_S = 20
# To test the program, we give it a blank square whose side is this long.
TEST_PICTURE_PX = 32
# pytesseract reports a broken program in many ways: an OSError if the program cannot be started or
# writes no result, a RuntimeError if it fails or hangs, a CalledProcessError if it cannot tell its
# version, and even SystemExit if the version makes no sense. When our code runs inside a browser,
# even importing pytesseract fails.
_FAILURES = (Exception, SystemExit)


class PrintedWord(NamedTuple):
    text: str
    # The distance from the top of the picture to the middle of the word.
    middle_px: int


def block_of_text(ink: Array) -> str:
    """Return the lines of text in some ink. The result is empty if tesseract cannot be used."""
    try:
        return _read_block(ink)
    except _FAILURES:
        return ""


def scattered_words(ink: Array) -> list[PrintedWord]:
    """Return the words in some ink, in no particular order, or none if tesseract cannot be used."""
    try:
        import pytesseract

        # Page segmentation mode 11 looks for scattered words.
        table = pytesseract.image_to_data(
            255 - ink, config="--psm 11", output_type=pytesseract.Output.DICT, timeout=TIMEOUT_S
        )
        rows = zip(table["text"], table["top"], table["height"], strict=True)
        return [PrintedWord(text, top + height // 2) for text, top, height in rows]
    except _FAILURES:
        return []


def why_tesseract_fails() -> str | None:
    """Return the error message that we get from running an installed but broken tesseract.

    The result is `None` if the program works, and also if it is not installed.
    """
    import pytesseract

    try:
        _read_block(np.zeros((TEST_PICTURE_PX, TEST_PICTURE_PX), np.uint8))
    except pytesseract.TesseractNotFoundError:
        return None
    except pytesseract.TesseractError as error:
        return str(error.message or error.status)
    except OSError as error:
        return error.strerror or str(error)
    except _FAILURES as error:
        return str(error)
    return None


def _read_block(ink: Array) -> str:
    import pytesseract

    # Page segmentation mode 6 takes the image for one block of text.
    return str(pytesseract.image_to_string(255 - ink, config="--psm 6", timeout=TIMEOUT_S))
