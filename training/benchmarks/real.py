"""The two checks on real ink: circles from hand-drawn diagrams, and photos that show no village."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import cv2
import numpy as np

import village
from training.benchmarks.accuracy import CLASSES
from training.simulator.library import Split
from training.simulator.printer import print_page
from training.workspace import arguments
from village.scanner import crops, networks
from village.scanner.ink import ink_of
from village.scoring.board import CELL_NAMES
from village.sheet.layout import FIELDS, SHEET
from village.sheet.pages import Page, Placement


def circles(path: Path) -> Counter[str]:
    """Each crop, with its own paper and arrows, is laid into a drawing box of the printed sheet."""
    images, rng = np.load(path)["images"], Split.TEST.rng(4)
    border = crops.BORDER_MM
    page = Page(SHEET.width + 2 * border, SHEET.height + 2 * border, (Placement(border, border, 1),))
    read: Counter[str] = Counter()
    for start in range(0, len(images), len(CELL_NAMES)):
        flat, batch = print_page(page, rng, crops.FLAT_PX_PER_MM).image, images[start : start + len(CELL_NAMES)]
        for name, image in zip(CELL_NAMES, batch, strict=False):
            patch = crops.cut(flat, FIELDS[f"symbol.{name}"][0])
            patch[:] = patch * (
                1 - cv2.resize(image, patch.shape[1::-1], interpolation=cv2.INTER_AREA)[..., None] / 255
            )
        cells = crops.crops(ink_of(flat, crops.REACH_PX), crops.OWN_DRAWING_WINDOWS[: len(batch)], crops.DRAWING_PX)
        read.update(CLASSES["drawings"][label] for label in networks.classify("drawings", cells).argmax(1))
    return read


def main() -> None:
    data = arguments(__doc__).parse_args().data
    read = circles(data / "bitmaps" / "bpmn_circles.npz")
    print(
        f"real circles: {read['L']} of {read.total()} read as lakes ({read['L'] / read.total():.1%}); all: {dict(read)}"
    )
    sheets = village.score(*sorted((data / "photos").glob("*/*.jpg")))["sheets"]
    refused = sum(sheet["status"] == "error" and "no village was found" in sheet["message"] for sheet in sheets)
    print(f"real photos with no village: {refused} of {len(sheets)} refused")


if __name__ == "__main__":
    main()
