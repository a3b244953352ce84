"""Where the words of a page lie, and which word may follow which in a list.

A list goes down a column or along a line. It may be broken into *blocks*, such as two columns of
five rolls each. A word is known here by its index in `WordLayout.words`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from math import log
from typing import NamedTuple

import numpy as np

from village.reading.lists.word_grouping import MAX_HEIGHT_RATIO, FoundFigure, Lines, Word

# The cost of a turn for which the list has nothing written. A link that costs more is not tried.
BLANK_NATS = 6.0
# The usual cost of going on in a new block.
BLOCK_NATS = 1.0
# The cost of something that a list leaves unexplained, such as starting in the middle of a column.
UNEXPLAINED_NATS = 3.0
# A word that costs less than this is *clear*. A word that costs more may well be no part of any
# list, so leaving it out needs no explaining.
CLEAR_WORD_NATS = 1.5
# The standard deviation of the sideways offset of a word from the word above it in a column.
ALIGNMENT_SD_HEIGHTS = 0.5
# The standard deviation of the difference between two rolls of one list in `Word.dice_spacing`.
DICE_SPACING_SD_HEIGHTS = 0.4
# The next word down a column, and the next block, are at least this far away.
MIN_STEP_HEIGHTS = 0.8
# The next word down a column is at most this far away.
MAX_STEP_DOWN_HEIGHTS = 8
# The next block is at most this far away.
MAX_STEP_TO_BLOCK_HEIGHTS = 24
# A word under another word may be linked to it up to this many times as far down as the nearest
# clear word is. A word that is further down belongs to a later line.
MAX_STEP_RATIO_TO_NEXT_LINE = 1.4
# Two words of one list pay this much times the squared logarithm of the ratio of their heights.
UNLIKE_HEIGHTS_NATS = 4
# A step along a line costs this much for each height, because words that are far apart in a line
# are likelier to be the tops of two columns.
STEP_ALONG_NATS_PER_HEIGHT = 0.03
# A step to the next block costs this much for each height, so that nearer blocks are preferred.
STEP_TO_BLOCK_NATS_PER_HEIGHT = 0.06
# The next column starts less than this far above or below the start of the column before it.
MAX_COLUMN_SHIFT_HEIGHTS = 3.5
# The next column costs this much for each height by which its start is higher or lower.
COLUMN_SHIFT_NATS_PER_HEIGHT = 0.4
# The next line starts less than this far to the left or right of the start of the line before it.
MAX_LINE_SHIFT_HEIGHTS = 7
# The next line costs this much for each height by which its start is further left or right.
LINE_SHIFT_NATS_PER_HEIGHT = 0.2


class Link(NamedTuple):
    """A link from one word to a word that may follow it in the same block, which is `word`."""

    word: int
    # The distance between the middles of the two words, in the direction of the block.
    step: float
    cost: float


class BlockStart(NamedTuple):
    """A word that may start the next block of a list."""

    word: int
    cost: float


class WordLayout:
    """The words from which a list may be made, and the links between them.

    The words may overlap. A word is left out if it has a figure that is `taken` by another list.
    `passing_over_cost` is charged for each other digit that lies between two words of a line, as a
    score may lie between two rolls.
    """

    def __init__(
        self,
        words: Sequence[Word],
        lines: Lines,
        taken: Collection[FoundFigure],
        passing_over_cost: float,
    ) -> None:
        self.words = [word for word in words if word.taken.isdisjoint(taken)]
        self._lines = lines
        self._taken = taken
        self._passing_over_cost = passing_over_cost
        self.next_blocks = cache(self._find_next_blocks)

        # Each of these arrays has one entry for each word.
        edges = np.array([word.edges for word in self.words]).reshape(-1, 4)
        self.left, top, self.right, bottom = edges.T
        self.x = (self.left + self.right) / 2
        self.y = (top + bottom) / 2
        self.heights = np.array([word.height for word in self.words])
        self.costs = np.array([word.cost for word in self.words])

        # Two words are less likely to be in one list if they differ in height, or in how far apart
        # their dice are. Each of these arrays has one entry for each pair of words.
        log_height_ratios = np.log(self.heights / self.heights[:, None])
        height_costs = UNLIKE_HEIGHTS_NATS * log_height_ratios**2
        spacings = np.array([word.dice_spacing for word in self.words])
        spacing_deviations = (spacings - spacings[:, None]) / DICE_SPACING_SD_HEIGHTS
        spacing_costs = np.minimum(spacing_deviations**2 / 2, UNEXPLAINED_NATS)
        is_alike = abs(log_height_ratios) < log(MAX_HEIGHT_RATIO)
        self._unlikeness_costs = np.where(is_alike, height_costs + spacing_costs, np.inf)

    @cached_property
    def links(self) -> dict[bool, list[list[Link]]]:
        """The links that leave each word, as `links[is_down][word]`.

        `is_down` is true for a list that goes down a column, and false for one along a line.
        """
        starting_at: dict[FoundFigure, list[int]] = {}
        for index, word in enumerate(self.words):
            starting_at.setdefault(word.figures[0], []).append(index)
        links_along = [self._links_along(index, starting_at) for index in range(len(self.words))]
        return {True: self._links_down(), False: links_along}

    def _links_down(self) -> list[list[Link]]:
        """Link each word to the words under it, as far down as the nearest clear word's line."""
        heights = self.heights[:, None]
        steps = self.y - self.y[:, None]
        # A column may be aligned on its left, in its middle or on its right.
        offsets_by_edge = [abs(edge - edge[:, None]) for edge in (self.left, self.x, self.right)]
        offsets = np.min(offsets_by_edge, axis=0) / heights
        costs = (offsets / ALIGNMENT_SD_HEIGHTS) ** 2 / 2 + self._unlikeness_costs

        is_lower = steps > MIN_STEP_HEIGHTS * heights
        is_near = steps < MAX_STEP_DOWN_HEIGHTS * heights
        is_under = is_lower & is_near & (costs < BLANK_NATS)
        is_clear = self.costs < CLEAR_WORD_NATS
        steps_to_clear_words = np.where(is_under & is_clear, steps, np.inf)
        step_to_next_line = steps_to_clear_words.min(1, keepdims=True, initial=np.inf)
        is_linked = is_under & (steps < MAX_STEP_RATIO_TO_NEXT_LINE * step_to_next_line)

        links: list[list[Link]] = [[] for _ in self.words]
        for upper, lower in np.argwhere(is_linked).tolist():
            step = float(steps[upper, lower])
            cost = float(costs[upper, lower])
            links[upper].append(Link(lower, step, cost))
        return links

    def _links_along(self, index: int, starting_at: dict[FoundFigure, list[int]]) -> list[Link]:
        """Link one word to the words that follow it in its line."""
        word = self.words[index]
        links = []
        digits_passed = 0.0
        for figure in self._lines.onward(word.figures[0]):
            if figure in word.taken:
                continue
            passing_cost = self._passing_over_cost * digits_passed
            for other in starting_at.get(figure, ()):
                step = float(self.x[other] - self.x[index])
                distance_cost = STEP_ALONG_NATS_PER_HEIGHT * step / word.height
                cost = passing_cost + distance_cost + float(self._unlikeness_costs[index, other])
                if step > 0 and cost < BLANK_NATS:
                    links.append(Link(other, step, cost))
            if figure not in self._taken:
                digits_passed += figure.digit
        return links

    def is_clear(self, link: Link) -> bool:
        """Return whether a link leads to a clear word that is also well placed."""
        return bool(link.cost + self.costs[link.word] < CLEAR_WORD_NATS)

    @cached_property
    def followers(self) -> dict[bool, list[int]]:
        """The words that clearly follow another word, as `followers[is_down]`.

        Such a word is unlikely to start a block. A word after a 0 is not counted, because the 0 may
        be a score that the player wrote for the setup, and the list then does start after it.
        """
        leaders = [
            index
            for index, word in enumerate(self.words)
            if word.cost < CLEAR_WORD_NATS / 2 and word.text != "0"
        ]
        followers = {}
        for is_down, links in self.links.items():
            words: set[int] = set()
            for leader in leaders:
                words.update(link.word for link in links[leader] if self.is_clear(link))
            followers[is_down] = sorted(words)
        return followers

    def _find_next_blocks(self, first_word: int, is_down: bool) -> list[BlockStart]:
        """Return the words that may start the block after the block that starts at `first_word`.

        The next column is to the right, and starts about as high up. The next line is below, and
        starts about as far to the left. A word's *shift* is how far it is out of that alignment.
        """
        if is_down:
            along = self.y
            across = self.x
            max_shift_heights = MAX_COLUMN_SHIFT_HEIGHTS
            shift_nats_per_height = COLUMN_SHIFT_NATS_PER_HEIGHT
        else:
            along = self.left
            across = self.y
            max_shift_heights = MAX_LINE_SHIFT_HEIGHTS
            shift_nats_per_height = LINE_SHIFT_NATS_PER_HEIGHT

        height = self.heights[first_word]
        shifts = abs(along - along[first_word]) / height
        distances = (across - across[first_word]) / height
        is_within_reach = (distances > MIN_STEP_HEIGHTS) & (distances < MAX_STEP_TO_BLOCK_HEIGHTS)
        is_beside = is_within_reach & (shifts < max_shift_heights)

        distance_costs = STEP_TO_BLOCK_NATS_PER_HEIGHT * distances
        shift_costs = shift_nats_per_height * shifts
        costs = BLOCK_NATS / 2 + distance_costs + shift_costs + self._unlikeness_costs[first_word]
        costs[self.followers[is_down]] += UNEXPLAINED_NATS
        starts = np.flatnonzero(is_beside & (costs < np.inf)).tolist()
        return [BlockStart(word, float(costs[word])) for word in starts]
