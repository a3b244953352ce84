"""Our sheet as home printers and copiers put it on paper.

The `village` package no longer draws layout 1, so that layout is printed from the two PDFs beside this file. There is
one PDF for each language, and each holds one sheet at its true size.
"""

from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pypdfium2
from numpy.random import Generator

from training.simulator.pens import Paper
from village.array_type import Array
from village.sheet.layout import SHEET, Layout
from village.sheet.pages import Page
from village.sheet.pdf import sheet_pdf
from village.sheet.printed_layouts import CURRENT_LAYOUT, LAYOUTS
from village.words import Lang

# The PDF of an earlier layout has a margin of this width around its sheet.
KEPT_MARGIN_MM = 5
# A PDF measures lengths in points, of which there are 72 to the inch.
POINTS_PER_MM = 72 / 25.4


class Toner(StrEnum):
    """Whether a page comes out in colour, in grey, or in pure black and white."""

    # Each page is in colour or in grey, with equal chances.
    EITHER = auto()
    COLOUR = auto()
    GREY = auto()
    # The page is printed in colour, and then goes through a black-and-white copier.
    COPIER = auto()


class Printing(NamedTuple):
    """What is printed, and how."""

    layout: Layout = CURRENT_LAYOUT
    toner: Toner = Toner.EITHER
    # The first sheet of the page is printed for the player of this name.
    name: str | None = None


# The current layout, in colour or in grey, with no printed name.
USUAL_PRINTING = Printing()


def any_printing(rng: Generator) -> Printing:
    """Return a random printing to train on. Most have the current layout, and some are photocopied or have a name."""
    layouts = [*LAYOUTS.values(), CURRENT_LAYOUT]
    layout = layouts[rng.integers(len(layouts))]
    toner = Toner.COPIER if rng.random() < 0.2 else Toner.EITHER
    is_named = layout.name_code and rng.random() < 0.3
    return Printing(layout, toner, "Anna" if is_named else None)


def _pixels(page: pypdfium2.PdfPage, px_per_mm: float) -> Array:
    return np.array(page.render(scale=px_per_mm / POINTS_PER_MM).to_numpy()[..., :3])


@lru_cache(maxsize=32)
def _rendered(page: Page, lang: Lang, px_per_mm: float, layout: Layout, name: str | None) -> Array:
    """Return a perfect image of a page, before any printer has changed its colours."""
    if layout == CURRENT_LAYOUT:
        with pypdfium2.PdfDocument(sheet_pdf(page, 1, lang, [name] if name else [])) as document:
            return _pixels(document[0], px_per_mm)

    kept = pypdfium2.PdfDocument(Path(__file__).with_name(f"layout-{layout.version}-{lang}.pdf"))
    with kept, pypdfium2.PdfDocument.new() as document:
        new_page = document.new_page(page.width_mm * POINTS_PER_MM, page.height_mm * POINTS_PER_MM)
        kept_page = kept.page_as_xobject(0, document)
        for sheet in page.sheets:
            with_margin = sheet.on_page(SHEET.inset(-KEPT_MARGIN_MM))
            left = with_margin.x * POINTS_PER_MM
            bottom = (page.height_mm - with_margin.bottom) * POINTS_PER_MM
            placed = kept_page.as_pageobject()
            placed.transform(pypdfium2.PdfMatrix().scale(sheet.scale, sheet.scale).translate(left, bottom))
            new_page.insert_obj(placed)
        new_page.gen_content()
        pixels = _pixels(new_page, px_per_mm)
        # pypdfium2 5.0 fails if it has to close these two by itself.
        kept_page.close()
        new_page.close()
        return pixels


def print_page(page: Page, rng: Generator, px_per_mm: float, printing: Printing = USUAL_PRINTING) -> Paper:
    """Print a page in either language, with a cartridge that may be faint or heavy.

    Whatever `printing` is, this takes the same random numbers from `rng`. With the same seed, the simulated player then
    writes the same on any printing, so two printings can be compared fairly.
    """
    lang = list(Lang)[rng.integers(2)]
    image = _rendered(page, lang, px_per_mm, printing.layout, printing.name)
    happens_to_be_grey = rng.random() < 0.5
    black = rng.uniform(0, 70)
    gamma = rng.choice([0.7, 1, 1, 1.4, 3])
    if printing.toner is Toner.COPIER:
        image = photocopied(image, rng.spawn(1)[0])
    elif printing.toner is Toner.GREY or (printing.toner is Toner.EITHER and happens_to_be_grey):
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    tone = black + (255 - black) * (np.arange(256) / 255) ** gamma
    return Paper(cv2.LUT(image, tone.astype(np.uint8)), px_per_mm, rng)


def photocopied(image: Array, rng: Generator) -> Array:
    """Return a page in pure black and white, as a copier prints or scans it, with some specks of toner.

    Two copiers in three are set for text, and turn each grey into black or white. The others are set for photos, and
    turn a grey into scattered dots.
    """
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (0, 0), rng.uniform(0.3, 0.7))
    # A copier's dots are finer than our pixels, so we decide them at twice the resolution.
    fine = cv2.resize(grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    chance = rng.integers(0, 256, fine.shape, np.uint8)
    # Each dot is white if its grey reaches a random threshold between `lowest` and `lowest + spread`. The narrow spread
    # is the setting for text, and the wide spread is the setting for photos.
    if rng.random() < 2 / 3:
        lowest, spread = rng.uniform(150, 200), 25.0
    else:
        lowest, spread = rng.uniform(30, 70), rng.uniform(175, 190)
    thresholds = cv2.convertScaleAbs(chance, alpha=spread / 255, beta=lowest)
    dots = np.where(fine >= thresholds, np.uint8(255), np.uint8(0))
    for _ in range(rng.integers(150)):
        speck = rng.integers(0, dots.shape[::-1]).tolist()
        cv2.circle(dots, speck, int(rng.integers(1, 3)), 0, -1)
    copy = cv2.resize(dots, grey.shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(copy, cv2.COLOR_GRAY2BGR)
