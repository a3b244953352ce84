"""A beam search for runs of words, a turn each: down a column or along a line, in one block or in several."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from heapq import nsmallest
from math import log
from typing import NamedTuple

import numpy as np

from village.reading.spacing import HEIGHT_RATIO, Lines, Word

BEAM = 160
# In nats: a turn with nothing written; going on in a new block; and starting or leaving a block in its middle.
BLANK_COST, BLOCK_COST, UNEXPLAINED_COST = 6.0, 1.5, 3.0
# In nats, for each digit in a line that a run passes over, as its dice do their scores.
PASSED_OVER_COST = 0.7
# The spread of a word's edge from the one above, in heights; and of the logarithm of a step, down and along a line.
ALIGNMENT, DOWN_STEPS, ALONG_STEPS = 0.5, 0.22, 0.4
# In heights: the longest step down a column, and to the next block.
LONGEST_STEP, FURTHEST_BLOCK = 8, 16
NEXT_BLOCKS_TRIED = 8
# A word that costs more than this may well be no part of a run, so leaving it out needs no explaining.
PLAIN_WORD = 1.5


class Run(NamedTuple):
    cost: float
    # `None` for a turn with nothing written.
    words: tuple[Word | None, ...]


class _Link(NamedTuple):
    word: int
    step: float
    cost: float


class _Partial(NamedTuple):
    cost: float
    slots: tuple[int | None, ...]
    is_down: bool
    # The first word of its current block, and the number of words in that block.
    block: int
    in_block: int
    # The usual step, once there has been one.
    pitch: float | None


class Runs:
    """Among some words, which may overlap. `passed_over` is the cost of each digit between two of them in a line."""

    def __init__(self, words: Sequence[Word], lines: Lines, taken: Collection[object] = ()) -> None:
        self._words = [word for word in words if word.taken.isdisjoint(taken)]
        self._lines, self._taken = lines, taken
        self._left, self._top, self._right, bottom = np.array([word.edges for word in self._words]).reshape(-1, 4).T
        self._x, self._y = (self._left + self._right) / 2, (self._top + bottom) / 2
        self._height = np.array([word.height for word in self._words])
        self._costs = np.array([word.cost for word in self._words])
        self._starting_at: dict[object, list[int]] = {}
        for index, word in enumerate(self._words):
            self._starting_at.setdefault(word.figures[0], []).append(index)
        places = range(len(self._words))
        # By whether they go down.
        self._links = {True: list(map(self._links_down, places)), False: list(map(self._links_along, places))}
        self._has_word_before = {is_down: self._continued(links) for is_down, links in self._links.items()}
        self._next_blocks = cache(self._find_next_blocks)

    def _links_down(self, index: int) -> list[_Link]:
        """To the words of the nearest line below that has any under this one."""
        height, step = self._height[index], self._y - self._y[index]
        edges = (self._left, self._x, self._right)
        offset = np.min([abs(edge - edge[index]) for edge in edges], axis=0) / height
        ratio = np.log(self._height / height)
        is_under = (step > 0.8 * height) & (step < LONGEST_STEP * height) & (offset < 1.3)
        is_under &= abs(ratio) < log(HEIGHT_RATIO)
        nearest = step[is_under & (self._costs < PLAIN_WORD)].min(initial=np.inf)
        costs = (offset / ALIGNMENT) ** 2 / 2 + 3 * ratio**2
        others = np.flatnonzero(is_under & (step < 1.4 * nearest))
        return list(map(_Link, others.tolist(), step[others].tolist(), costs[others].tolist()))

    def _links_along(self, index: int) -> list[_Link]:
        word, links, passed = self._words[index], [], 0.0
        last = max(word.figures, key=lambda figure: figure.x - figure.y)
        for figure in self._lines.onward(last):
            for other in self._starting_at.get(figure, ()):
                if word.taken.isdisjoint(self._words[other].taken) and self._x[other] > self._x[index]:
                    links.append(_Link(other, self._x[other] - self._x[index], PASSED_OVER_COST * passed))
            passed += figure.digit * (figure not in self._taken)
            if passed > 4.5:
                break
        return links

    def _is_plain(self, link: _Link) -> bool:
        return bool(link.cost < PASSED_OVER_COST / 2 + 0.3 and self._costs[link.word] < PLAIN_WORD)

    def _continued(self, links: list[list[_Link]]) -> set[int]:
        """The words that plainly follow another, unless that is a 0, as the setup's score may be."""
        leading = (index for index, word in enumerate(self._words) if word.cost < PLAIN_WORD and word.text != "0")
        return {link.word for index in leading for link in links[index] if self._is_plain(link)}

    def _goes_on(self, partial: _Partial) -> bool:
        """Whether a plain word lies just where its next would."""
        last = next(slot for slot in reversed(partial.slots) if slot is not None)
        links = self._links[partial.is_down][last]
        return any(self._is_plain(link) and link.step < 1.3 * (partial.pitch or link.step) for link in links)

    def _find_next_blocks(self, first: int, is_down: bool) -> list[tuple[int, float]]:
        """Words that may start the block after this one's: to the right of a column, or under a line."""
        along, across = (self._y, self._x) if is_down else (self._left, self._y)
        height = self._height[first]
        shift, distance = abs(along - along[first]) / height, (across - across[first]) / height
        is_beside = (distance > 0.8) & (distance < FURTHEST_BLOCK) & (shift < (3.5 if is_down else 6))
        is_beside &= abs(np.log(self._height / height)) < log(HEIGHT_RATIO)
        costs = BLOCK_COST + 0.08 * distance + (0.4 if is_down else 0.25) * shift
        costs[list(self._has_word_before[is_down])] += UNEXPLAINED_COST
        beside = sorted(np.flatnonzero(is_beside).tolist(), key=lambda other: costs[other] + self._costs[other])
        return [(other, float(costs[other])) for other in beside[:NEXT_BLOCKS_TRIED]]

    def find(
        self,
        lengths: Collection[int],
        max_cost: float,
        in_slot: Callable[[Word, int], float] = lambda word, slot: 0.0,
        ends_alone: bool = False,
    ) -> list[Run]:
        """The cheapest first. `in_slot` is a further cost for a word at a place in the run.

        With `ends_alone`, nothing like its words is expected straight after a run.
        """
        by_length: list[list[_Partial]] = [[] for _ in range(max(lengths) + 3)]

        def offer(partial: _Partial) -> None:
            last, length = partial.slots[-1], len(partial.slots)
            cost = partial.cost
            if last is not None:
                cost += self._words[last].cost + in_slot(self._words[last], length - 1)
            if cost < max_cost:
                by_length[length].append(partial._replace(cost=cost))

        for is_down, index in np.ndindex(2, len(self._words)):
            cost = UNEXPLAINED_COST * (index in self._has_word_before[bool(is_down)])
            offer(_Partial(cost, (index,), bool(is_down), index, 1, None))
            offer(_Partial(cost + BLANK_COST, (None, index), bool(is_down), index, 2, None))
        found = []
        for length in range(1, max(lengths) + 1):
            # At first every start is as good as another.
            for partial in nsmallest(BEAM * (4 if length < 3 else 1), by_length[length], key=lambda kept: kept.cost):
                if length in lengths:
                    cost = partial.cost + UNEXPLAINED_COST * (ends_alone and self._goes_on(partial))
                    found.append(
                        Run(cost, tuple(None if slot is None else self._words[slot] for slot in partial.slots))
                    )
                if length < max(lengths):
                    for longer in self._extensions(partial, may_end=length + 1 in lengths):
                        offer(longer)
        return sorted((run for run in found if run.cost < max_cost), key=lambda run: run.cost)

    def _extensions(self, partial: _Partial, may_end: bool) -> Iterator[_Partial]:
        cost, slots, is_down, block, in_block, pitch = partial
        if (last := slots[-1]) is None:
            return
        used = frozenset().union(*(self._words[slot].taken for slot in slots if slot is not None))
        spread = DOWN_STEPS if is_down else ALONG_STEPS
        for word, step, link_cost in self._links[is_down][last]:
            if not used.isdisjoint(self._words[word].taken):
                continue
            uneven = min((log(step / pitch) / spread) ** 2 / 2, BLANK_COST + 1) if pitch else 0
            usual = (2 * pitch + min(step, 1.5 * pitch)) / 3 if pitch else step
            yield _Partial(cost + link_cost + uneven, (*slots, word), is_down, block, in_block + 1, usual)
            if pitch and 1.6 < step / pitch < 2.5:
                yield _Partial(cost + link_cost + BLANK_COST, (*slots, None, word), is_down, block, in_block + 2, pitch)
        leaving = UNEXPLAINED_COST * (self._goes_on(partial) + (in_block == 1))
        for word, block_cost in self._next_blocks(block, is_down):
            if used.isdisjoint(self._words[word].taken):
                yield _Partial(cost + leaving + block_cost, (*slots, word), is_down, word, 1, pitch)
        if may_end:
            yield partial._replace(cost=cost + leaving + BLANK_COST, slots=(*slots, None))
