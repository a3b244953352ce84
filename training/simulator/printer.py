"""The product's own PDF, as home printers print it."""

from functools import cache

import cv2
import numpy as np
import pypdfium2
from numpy.random import Generator

from training.simulator.pens import Paper
from village.array_type import Array
from village.sheet.pages import Page
from village.sheet.pdf import sheet_pdf
from village.words import Lang


@cache
def _rendered(page: Page, lang: Lang, px_per_mm: float) -> Array:
    with pypdfium2.PdfDocument(sheet_pdf(page, 1, lang)) as document:
        return np.array(document[0].render(scale=px_per_mm * 25.4 / 72).to_numpy()[..., :3])


def print_page(page: Page, rng: Generator, px_per_mm: float) -> Paper:
    """In either language; in colour, grey or pure black; with a full or a failing cartridge."""
    image = _rendered(page, list(Lang)[rng.integers(2)], px_per_mm)
    if rng.random() < 0.5:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    black = rng.uniform(0, 70)
    tone = black + (255 - black) * (np.arange(256) / 255) ** rng.choice([0.7, 1, 1, 1.4, 3])
    return Paper(cv2.LUT(image, tone.astype(np.uint8)), px_per_mm, rng)
