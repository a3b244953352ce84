"""Villages laid out from real cells: marks as a camera or a scanner saw them on other people's pages.

Four of one page's marks stand for the player's four signs. Nothing is drawn again, and no camera is simulated.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.library import CELL_PREFIX, Library
from training.simulator.printer import USUAL_PRINTING, Printing, print_page
from training.simulator.sheets import own_cells
from village.array_type import Array
from village.game.board import COLUMNS, PROJECTS, ROWS, Village
from village.sheet import pages

# At least this much of any cell is bare paper.
PAPER_PERCENTILE = 70


@dataclass(frozen=True)
class RealCells:
    # Where they are from, as "set/page".
    page: str
    # From A1 on, each as a share of its paper's brightness; `None` for an empty cell on a page that has none.
    cells: list[Array | None]
    paper_colour: Array


def real_cells(library: Library, village: Village, rng: Generator) -> RealCells | None:
    """Each set is as likely as each other. `None` if the page has too few of some mark, since none is used twice."""
    samples = {label.removeprefix(CELL_PREFIX): found for label, found in library.items() if CELL_PREFIX in label}
    all_pages = sorted({page for found in samples.values() for page in found})
    source = rng.choice(sorted({page.split("/")[0] for page in all_pages}))
    page = str(rng.choice([page for page in all_pages if page.startswith(source)]))
    marks = {label: found[page] for label, found in sorted(samples.items()) if page in found}
    signs = rng.choice([label for label in marks if label != "blank"], len(PROJECTS), replace=False)
    labels = [str(signs[PROJECTS.index(project)]) if project else "blank" for project in village.cells]
    if any(count > len(marks[label]) for label, count in Counter(labels).items() if label in marks):
        return None
    shuffled = {label: iter(rng.permutation(len(images))) for label, images in marks.items()}
    images = [marks[label][next(shuffled[label])] if label in marks else None for label in labels]
    colour = np.median([_paper_of(image) for image in images if image is not None], axis=0)
    return RealCells(page, [None if image is None else image / _paper_of(image) for image in images], colour)


def _paper_of(image: Array) -> Array:
    return np.asarray(np.percentile(image, PAPER_PERCENTILE, axis=(0, 1)))


def _lay(page: Array, cell: Array | None, left: float, top: float, side: float) -> None:
    """All in pixels. The cell fades out at its rim, so that no seam shows which cells were laid in."""
    if cell is None:
        return
    x, y, size = round(left), round(top), round(side)
    fade = np.clip(np.minimum(np.arange(size), np.arange(size)[::-1]) / (0.05 * size), 0, 1)
    resized = cv2.resize(cell, (size, size), interpolation=cv2.INTER_CUBIC)
    page[y : y + size, x : x + size] *= 1 + (resized - 1) * np.outer(fade, fade)[..., None]


def _on_paper(page: Array, colour: Array) -> Array:
    return np.asarray(np.clip(page * colour, 0, 255), np.uint8)


def on_a_plain_grid(real: RealCells, rng: Generator) -> Array:
    """Lines and nothing else: no points or labels say that it is a village, or which way is up."""
    side, margin = int(rng.integers(90, 150)), int(rng.integers(60, 160))
    page = np.ones((ROWS * side + 2 * margin, COLUMNS * side + 2 * margin, 3), np.float32)
    inset, thickness, darkness = side * rng.uniform(0.03, 0.14), int(rng.integers(1, 5)), rng.uniform(0.15, 0.55)
    for index, cell in enumerate(real.cells):
        top, left = margin + side * np.array(divmod(index, COLUMNS))
        _lay(page, cell, left + inset, top + inset, side - 2 * inset)
        cv2.rectangle(page, (left, top), (left + side, top + side), (darkness,) * 3, thickness)
    return _on_paper(cv2.GaussianBlur(page, (0, 0), 0.6), real.paper_colour)


def on_our_sheet(real: RealCells, rng: Generator, printing: Printing = USUAL_PRINTING) -> Array:
    """Each mark is in its cell's box for the drawing, from that box's width to a little more."""
    plan = pages.plan_page(list(pages.Paper)[rng.integers(2)], 1)
    paper = print_page(plan, rng, 7, printing)
    page, size = paper.image.astype(np.float32) / 255, rng.uniform(1, 1.25)
    for place, cell in zip(own_cells(plan.sheets[0]), real.cells, strict=True):
        side = place.symbol.width * size * paper.px_per_mm
        left, top = np.array(place.symbol.centre) * paper.px_per_mm - side / 2
        _lay(page, cell, left, top, side)
    return _on_paper(page, real.paper_colour)
