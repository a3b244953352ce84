"""Reading a photo that shows only a handwritten list of dice, whichever way up the list is."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.lists.list_finder import FEWEST_FIGURES, Listed, dice_lists
from village.reading.lists.word_grouping import FoundFigure
from village.scanner.coordinates import project, size_of
from village.scanner.decode.picture import Picture
from village.scanner.pipeline import WORKING_PX
from village.scanner.recognise import free_writing
from village.scanner.recognise.ink import is_dark_mode
from village.sheet.layout import Box

# We read a photo twice. The *first look* finds roughly where the figures are, and a closer look
# then reads them. For the first look, we resize the photo's longer side to each of these lengths in
# turn, until we find a list. In order, the lengths suit a list that fills the photo, a list that is
# small in the photo, a close-up, and a close-up whose digits are more than a tenth of the photo's
# side.
SEARCH_PX = (900, 1500, 450, 225)
# A list's cost, in nats, says how unlikely it is that the writing is that list. Writing that costs
# less than this is almost always a list of dice. If the list also has all ten rolls, the caller
# need not try to read the photo as a typed log.
PLAIN_LIST = 12
# A list of dice may have this many other digits around it at no cost, such as the turns' numbers.
FREE_STRAY_DIGITS = 14
# Each further digit costs this much. The more numbers a page has, the likelier it is that some of
# them line up like a list of dice by chance, as they do on a score card or in homework.
STRAY_DIGIT_NATS = 0.5
# We refuse a list if its own cost and the cost of its stray digits add up to more than this. The
# limit leaves room for a clear list that has a column of scores and a column of running totals
# beside it.
MAX_LIST_NATS = 22.0


class _Found(NamedTuple):
    """The ways to read some writing as a list of dice, and all the figures of that writing."""

    lists: list[Listed]
    figures: list[FoundFigure]


def read_dice_list(picture: Picture) -> list[Listed]:
    """Return the ways to read the list, the likeliest first, or nothing if there is no list."""
    image = picture.pixels(WORKING_PX)
    if is_dark_mode(image):
        image = cv2.bitwise_not(image)
    whole_photo = Box(0, 0, *size_of(image))
    for long_side_px in SEARCH_PX:
        scale = long_side_px / max(size_of(image))
        first_look = free_writing.figures_on(image, np.eye(3), whole_photo, scale)
        figures = free_writing.believable(first_look)
        if len(figures) < 2 * FEWEST_FIGURES:
            continue
        if found := _lists_any_way_up(image, figures):
            # If the page as a whole is not a list of dice, we do not try the other sizes. At
            # another size we might see only some of its numbers, and take those for a list.
            return found.lists if is_a_list(found.lists[0], found.figures) else []
    return []


def is_a_list(listed: Listed, figures: list[FoundFigure]) -> bool:
    """Return whether a page with these figures is likelier a list of dice than some other numbers.

    Some score cards of other games pass this test, because they look just like a list of dice.
    `village.table.dice.listed_dice` catches them later, when their numbers fit no village.
    """
    stray_digits = sum(figure.digit > 0.5 for figure in set(figures) - listed.taken)
    stray_cost = STRAY_DIGIT_NATS * max(0, stray_digits - FREE_STRAY_DIGITS)
    return listed.cost + stray_cost <= MAX_LIST_NATS


def _lists_any_way_up(image: Array, first_look: list[FoundFigure]) -> _Found | None:
    """Turn the writing each of four ways, and return the lists of the first way that has any."""
    slant = _slant(first_look)
    for quarter_turns in (0, 1, 3, 2):
        angle = slant + quarter_turns * np.pi / 2
        figures = _read_turned(image, first_look, angle)
        if not free_writing.are_upright(figures):
            continue
        upright = free_writing.as_upright(figures)
        if lists := dice_lists(upright):
            return _Found(lists, upright)
    return None


def _slant(figures: list[FoundFigure]) -> float:
    """Return the angle of the lines of writing in radians, up to an eighth of a turn either way.

    The three nearest neighbours of a figure are mostly in its own line or its own column. So the
    directions to them are the slant plus a whole number of quarter turns. Multiplying each angle
    by four makes those quarter turns into whole turns. We can then take the circular mean of the
    angles, and divide it by four.
    """
    middles = np.array([complex(figure.x, figure.y) for figure in figures])
    steps = middles - middles[:, None]
    nearest_first = abs(steps).argsort(1)
    # The nearest figure of all is the figure itself.
    neighbours = nearest_first[:, 1:4]
    steps_to_neighbours = np.take_along_axis(steps, neighbours, 1)
    directions = np.angle(steps_to_neighbours)
    resultant = np.exp(4j * directions).sum()
    return float(np.angle(resultant)) / 4


def _read_turned(image: Array, first_look: list[FoundFigure], angle: float) -> list[FoundFigure]:
    """Read the figures again, supposing that the writing is turned by `angle` radians."""
    cosine = np.cos(angle)
    sine = np.sin(angle)
    rotation = np.array(
        [
            [cosine, -sine, 0],
            [sine, cosine, 0],
            [0, 0, 1],
        ]
    )
    middles = project(rotation.T, free_writing.middles_of(first_look)).tolist()
    turned = []
    for figure, (x, y) in zip(first_look, middles, strict=True):
        turned.append(figure._replace(x=x, y=y))
    return free_writing.read_closely(image, rotation, turned)
