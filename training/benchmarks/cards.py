"""How well the digits of real, played golf cards are found and read.

In the data folder, `cards/labels.json` gives the text of each number and a loose box around it. A model transcribed
those numbers, so a few may be wrong.
"""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from training.workspace import arguments
from village.reading.lists.word_grouping import FoundFigure
from village.reading.mark_classes import DIGITS
from village.scanner.coordinates import size_of
from village.scanner.recognise import free_writing
from village.sheet.layout import Box

# To find the figures, we resize a card so that its longer side is this long, as the scanner does with a close-up.
FIRST_LOOK_PX = 450


def digits_on(path: Path) -> list[FoundFigure]:
    """Return a picture's digits from left to right. As for a list of dice, one look finds and a second reads them."""
    image = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_COLOR)
    assert image is not None, f"{path} is not a picture"
    whole = Box(0, 0, *size_of(image))
    first_look = free_writing.figures_on(image, np.eye(3), whole, FIRST_LOOK_PX / max(size_of(image)))
    figures = free_writing.as_upright(free_writing.read_closely(image, np.eye(3), first_look))
    return sorted((figure for figure in figures if figure.digit > 0.5), key=lambda figure: figure.x)


def text_in(edges: list[int], digits: list[FoundFigure]) -> str:
    left, top, right, bottom = edges
    inside = [digit for digit in digits if left <= digit.x < right and top <= digit.y < bottom]
    return "".join(str(np.argmax(digit.probabilities[: len(DIGITS)])) for digit in inside)


def main() -> None:
    folder = arguments(__doc__).parse_args().data / "cards"
    on_all_cards: Counter[str] = Counter()
    for name, numbers in json.loads((folder / "labels.json").read_text(encoding="utf-8")).items():
        digits = digits_on(folder / name)
        counts: Counter[str] = Counter()
        for number in numbers:
            # A number that the model could not transcribe has the text "?".
            if number["text"].isdigit():
                read = text_in(number["box"], digits)
                counts.update(numbers=1, found=bool(read), right=read == number["text"])
        print(f"{name}: of {counts['numbers']} numbers, {counts['found']} found and {counts['right']} right")
        on_all_cards += counts
    print(f"all: of {on_all_cards['numbers']} numbers, {on_all_cards['found']} found and {on_all_cards['right']} right")


if __name__ == "__main__":
    main()
