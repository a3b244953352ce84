"""A photo of a list of dice on its own, any way up."""

from __future__ import annotations

import cv2
import numpy as np

from village.array_type import Array
from village.reading.lists.list_finder import FEWEST_FIGURES, Listed, dice_lists
from village.reading.lists.word_grouping import FoundFigure
from village.scanner.coordinates import project
from village.scanner.decode.picture import Picture
from village.scanner.pipeline import WORKING_PX
from village.scanner.recognise import free_writing
from village.scanner.recognise.ink import is_dark_mode
from village.sheet.layout import Box

# The photo's longer side for a first look: for a list that fills it, for a small one, and for a close one.
SEARCH_PX = (900, 1500, 450)
# A list that costs less than this is hardly anything else.
PLAIN_LIST = 12


def read_dice_list(picture: Picture) -> list[Listed]:
    """The ways to read it, the likeliest first; none if it shows no list."""
    image = picture.pixels(WORKING_PX)
    image = cv2.bitwise_not(image) if is_dark_mode(image) else image
    whole = Box(0, 0, image.shape[1], image.shape[0])
    for long_side_px in SEARCH_PX:
        seen = free_writing.clear(
            free_writing.figures_on(image, np.eye(3), whole, long_side_px / max(whole))
        )
        if len(seen) < 2 * FEWEST_FIGURES:
            continue
        slant = _slant(seen)
        for quarter_turns in (0, 1, 3, 2):
            figures = _read_turned(image, seen, slant + quarter_turns * np.pi / 2)
            if free_writing.are_upright(figures) and (
                lists := dice_lists(free_writing.as_upright(figures))
            ):
                return lists
    return []


def _slant(figures: list[FoundFigure]) -> float:
    """In radians, within an eighth of a turn: most figures have their nearest neighbours in their line or column."""
    middles = np.array([complex(figure.x, figure.y) for figure in figures])
    steps = middles - middles[:, None]
    nearest = np.take_along_axis(steps, abs(steps).argsort(1)[:, 1:4], 1)
    return float(np.angle(np.exp(4j * np.angle(nearest)).sum())) / 4


def _read_turned(image: Array, seen: list[FoundFigure], angle: float) -> list[FoundFigure]:
    turning = np.array(
        [[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
    )
    middles = project(turning.T, np.array([figure[:2] for figure in seen])).tolist()
    turned = [figure._replace(x=x, y=y) for figure, (x, y) in zip(seen, middles, strict=True)]
    return free_writing.read_closely(image, turning, turned)
