"""The checks on real photographs: pencilled digits, and pictures that show no village."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

import village
from training.workspace import arguments
from village.array_type import Array
from village.reading.mark_classes import Figure
from village.scanner.recognise import crops, networks
from village.scanner.recognise.ink import ink_of

BATCH = 200
# A box's rim has its printed lines, and a number on our sheet fills less of its crop than these do.
MARGIN_PX = 6


def _as_crop(box: Array) -> Array:
    ink = ink_of(cv2.cvtColor(box, cv2.COLOR_GRAY2BGR), len(box) // 2)
    return cv2.resize(np.pad(ink, MARGIN_PX), (crops.FIGURE_PX,) * 2, interpolation=cv2.INTER_AREA)


def pencilled_digits(path: Path) -> tuple[int, int]:
    """How many boxes are read right as turn numbers, by the network alone, and how many there are."""
    with np.load(path) as arrays:
        inks = np.stack([_as_crop(box) for box in arrays["images"]])
        labels = [int(label) if label.isdigit() else Figure.BLANK for label in arrays["labels"]]
    no_fields = np.zeros((0, crops.FIGURE_PX, 2 * crops.FIGURE_PX), np.uint8)
    probabilities = [
        networks.see_numbers(no_fields, inks[at : at + BATCH])[1].probabilities for at in range(0, len(inks), BATCH)
    ]
    return int((np.concatenate(probabilities).argmax(1) == labels).sum()), len(labels)


def main() -> None:
    data = arguments(__doc__).parse_args().data
    right, boxes = pencilled_digits(data / "ink" / "sudoku_pencil.npz")
    print(f"photographed pencil: {right} of {boxes} boxes read right ({right / boxes:.1%})")
    sheets = village.score(*sorted((data / "photos").glob("*/*.jpg")))["sheets"]
    refused = sum(sheet["status"] == "error" and "no village was found" in sheet["message"] for sheet in sheets)
    print(f"real photos with no village: {refused} of {len(sheets)} refused")


if __name__ == "__main__":
    main()
