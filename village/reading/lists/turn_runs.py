"""A beam search for runs of words, a turn each: down a column or along a line, in one block or in several."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from heapq import nsmallest
from itertools import product
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.reading.lists.word_grouping import HEIGHT_RATIO, FoundFigure, Lines, Word

BEAM = 70
# In nats: a turn with nothing written; going on in a new block; and starting or leaving a block in its middle.
BLANK_COST, BLOCK_COST, UNEXPLAINED_COST = 6.0, 1.0, 3.0
# The spread of a word's edge from the one above, in heights; and of the logarithm of a step, down and along a line.
ALIGNMENT, DOWN_STEPS, ALONG_STEPS = 0.5, 0.22, 0.4
# In heights: the longest step down a column, and to the next block.
LONGEST_STEP, FURTHEST_BLOCK = 8, 24
NEXT_BLOCKS_TRIED = 5
# In heights, across and down: the spread of a word's offset from its anchor.
IN_STEP = (0.6, 0.35)
# In heights: how far across and down a table's next column or row may be; and the spread of a roll's width.
FURTHEST_BESIDE, SPREADS = (10, 5.5), 0.4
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
    slots: tuple[int | None, ...]
    taken: frozenset[FoundFigure]
    is_down: bool
    # The first word of its current block; and the number of words in that block, and in the one before.
    block: int
    in_block: int
    block_length: int
    # The usual step, once there has been one.
    pitch: float | None


class Runs:
    """Among some words, which may overlap, but for those that have a figure that is `taken`.

    `passing_over` is the cost of each other digit between two of them in a line, as a score may lie between two rolls.
    """

    def __init__(
        self,
        words: Sequence[Word],
        lines: Lines,
        taken: Collection[FoundFigure],
        passing_over: float,
    ) -> None:
        self._words = [word for word in words if word.taken.isdisjoint(taken)]
        self._lines, self._taken, self._passing_over = lines, taken, passing_over
        self._left, top, self._right, bottom = (
            np.array([word.edges for word in self._words]).reshape(-1, 4).T
        )
        self._x, self._y = (self._left + self._right) / 2, (top + bottom) / 2
        self._height = np.array([word.height for word in self._words])
        self._costs = np.array([word.cost for word in self._words])
        # For each pair: what it costs for them to be in one list, by their heights and how they are written.
        ratios, spreads = (
            np.log(self._height / self._height[:, None]),
            np.array([word.spread for word in self._words]),
        )
        unlike = 4 * ratios**2 + np.minimum(
            ((spreads - spreads[:, None]) / SPREADS) ** 2 / 2, UNEXPLAINED_COST
        )
        self._unlike = np.where(abs(ratios) < log(HEIGHT_RATIO), unlike, np.inf)
        self._next_blocks = cache(self._find_next_blocks)

    def beside(self, anchors: Sequence[Word | None]) -> list[Run]:
        """Runs that keep step with another, as the columns of a table do: each word at one offset from its anchor."""
        if not self._words:
            return []
        slots = [slot for slot, anchor in enumerate(anchors) if anchor]
        left, top, right, bottom = np.array([anchor.edges for anchor in anchors if anchor]).T[
            ..., None
        ]
        height, down = (
            float(np.sort(self._height)[len(self._height) // 2]),
            self._y - (top + bottom) / 2,
        )
        found: dict[tuple[Word | None, ...], Run] = {}
        for across in (
            self._left - left,
            self._x - (left + right) / 2,
            self._right - right,
            self._left - right,
        ):
            # (anchors, words), as complex numbers.
            offsets = (across + 1j * down) / height
            is_near = (abs(offsets.real) < FURTHEST_BESIDE[0]) & (
                abs(offsets.imag) < FURTHEST_BESIDE[1]
            )
            for guess in offsets[2::3][is_near[2::3] & (self._costs < PLAIN_WORD)]:
                costs = self._costs_at(offsets, guess)
                usual = offsets[np.arange(len(slots)), costs.argmin(1)][
                    costs.min(1) < BLANK_COST
                ].mean()
                for run in self._in_slots(self._costs_at(offsets, usual), slots, len(anchors)):
                    found[run.words] = min(run, found.get(run.words, run), key=itemgetter(0))
        return list(found.values())

    def _costs_at(self, offsets: Array, offset: complex) -> Array:
        """(anchors, words): the cost of each word's being the one that lies at an offset from each anchor."""
        off = offsets - offset
        return np.asarray(
            self._costs + (off.real / IN_STEP[0]) ** 2 / 2 + (off.imag / IN_STEP[1]) ** 2 / 2
        )

    def _in_slots(self, costs: Array, slots: list[int], length: int) -> Iterator[Run]:
        """The run of each slot's cheapest word; then, if that is nearly whole, the same with one word otherwise."""
        least = np.minimum(costs.min(1), BLANK_COST)
        words: list[Word | None] = [None] * length
        for slot, word, cost in zip(slots, costs.argmin(1).tolist(), least.tolist(), strict=True):
            words[slot] = self._words[word] if cost < BLANK_COST else None
        in_all = float(least.sum()) + BLANK_COST / 2 * (length - len(slots))
        yield Run(in_all, tuple(words))
        for row, word in (
            np.argwhere(costs < BLANK_COST + 2).tolist() if in_all < 3 * BLANK_COST else ()
        ):
            other = (*words[: slots[row]], self._words[word], *words[slots[row] + 1 :])
            yield Run(in_all + float(costs[row, word] - least[row]), other)

    @cached_property
    def _links(self) -> dict[bool, list[list[_Link]]]:
        """By whether they go down."""
        starting_at: dict[FoundFigure, list[int]] = {}
        for index, word in enumerate(self._words):
            starting_at.setdefault(word.figures[0], []).append(index)
        return {
            True: self._links_down(),
            False: [self._links_along(n, starting_at) for n in range(len(self._words))],
        }

    def _links_down(self) -> list[list[_Link]]:
        """From each word to those of the nearest line below that has any under it."""
        height, steps = self._height[:, None], self._y - self._y[:, None]
        offsets = (
            np.min(
                [abs(edge - edge[:, None]) for edge in (self._left, self._x, self._right)], axis=0
            )
            / height
        )
        costs = (offsets / ALIGNMENT) ** 2 / 2 + self._unlike
        is_under = (steps > 0.8 * height) & (steps < LONGEST_STEP * height) & (costs < BLANK_COST)
        nearest = np.where(is_under & (self._costs < PLAIN_WORD), steps, np.inf).min(
            1, keepdims=True, initial=np.inf
        )
        links: list[list[_Link]] = [[] for _ in self._words]
        for word, other in np.argwhere(is_under & (steps < 1.4 * nearest)).tolist():
            links[word].append(_Link(other, float(steps[word, other]), float(costs[word, other])))
        return links

    def _links_along(self, index: int, starting_at: dict[FoundFigure, list[int]]) -> list[_Link]:
        word, links, passed = self._words[index], [], 0.0
        for figure in self._lines.onward(word.figures[0]):
            if figure in word.taken:
                continue
            for other in starting_at.get(figure, ()):
                step = float(self._x[other] - self._x[index])
                # Words that are far apart in a line are likelier the tops of columns.
                cost = (
                    self._passing_over * passed
                    + 0.03 * step / word.height
                    + float(self._unlike[index, other])
                )
                if step > 0 and cost < BLANK_COST:
                    links.append(_Link(other, step, cost))
            passed += figure.digit * (figure not in self._taken)
        return links

    def _is_plain(self, link: _Link) -> bool:
        return bool(link.cost + self._costs[link.word] < PLAIN_WORD)

    @cached_property
    def _continued(self) -> dict[bool, list[int]]:
        """The words that plainly follow another, unless that is a 0, as the setup's score may be."""
        leading = [
            index
            for index, word in enumerate(self._words)
            if word.cost < PLAIN_WORD / 2 and word.text != "0"
        ]
        return {
            is_down: sorted(
                {link.word for index in leading for link in links[index] if self._is_plain(link)}
            )
            for is_down, links in self._links.items()
        }

    def _goes_on(self, partial: _Partial) -> bool:
        """Whether a plain word lies just where its next would."""
        last = partial.slots[-1]
        links = [] if last is None else self._links[partial.is_down][last]
        return any(
            self._is_plain(link) and 0.7 < link.step / (partial.pitch or link.step) < 1.3
            for link in links
        )

    def _find_next_blocks(self, first: int, is_down: bool) -> list[tuple[int, float]]:
        """Words that may start the block after this one's: to the right of a column, or under a line."""
        along, across = (self._y, self._x) if is_down else (self._left, self._y)
        height = self._height[first]
        shift, distance = abs(along - along[first]) / height, (across - across[first]) / height
        is_beside = (
            (distance > 0.8) & (distance < FURTHEST_BLOCK) & (shift < (3.5 if is_down else 7))
        )
        costs = (
            BLOCK_COST / 2
            + 0.06 * distance
            + (0.4 if is_down else 0.2) * shift
            + self._unlike[first]
        )
        costs[self._continued[is_down]] += UNEXPLAINED_COST
        return [
            (other, float(costs[other]))
            for other in np.flatnonzero(is_beside & (costs < np.inf)).tolist()
        ]

    def find(
        self,
        lengths: Collection[int],
        max_cost: float,
        in_slot: Callable[[Word, int], float] = lambda word, slot: 0.0,
        ends_alone: bool = False,
    ) -> list[Run]:
        """`in_slot` is a further cost for a word at a place in the run.

        With `ends_alone`, nothing like its words is expected straight after a run.
        """
        longest = max(lengths)
        by_length: list[list[tuple[float, _Partial]]] = [[] for _ in range(longest + 2)]
        slot_cost = cache(
            lambda word, slot: (
                0 if word is None else self._words[word].cost + in_slot(self._words[word], slot)
            )
        )

        @cache
        def next_blocks(first: int, is_down: bool, slot: int) -> list[tuple[int, float]]:
            starts = self._next_blocks(first, is_down)
            return nsmallest(
                NEXT_BLOCKS_TRIED, starts, key=lambda start: start[1] + slot_cost(start[0], slot)
            )

        def offer(cost: float, partial: _Partial) -> None:
            length = len(partial.slots)
            cost += slot_cost(partial.slots[-1], length - 1)
            # A run's cost is spread along it, so one that has spent most of it early is dropped.
            if cost < max_cost * (length + longest) / (2 * longest):
                by_length[length].append((cost, partial))

        for is_down, index in product((True, False), range(len(self._words))):
            cost, taken = (
                UNEXPLAINED_COST * (index in self._continued[is_down]),
                self._words[index].taken,
            )
            offer(cost, _Partial((index,), taken, is_down, index, 1, 0, None))
            offer(cost + BLANK_COST, _Partial((None, index), taken, is_down, index, 2, 0, None))
        found = []
        for length in range(1, longest + 1):
            # At first every start is as good as another.
            for cost, partial in nsmallest(
                BEAM * (3 if length < 3 else 1), by_length[length], key=itemgetter(0)
            ):
                if length in lengths:
                    words = tuple(
                        None if slot is None else self._words[slot] for slot in partial.slots
                    )
                    found.append(
                        Run(
                            cost + UNEXPLAINED_COST * (ends_alone and self._goes_on(partial)), words
                        )
                    )
                if length < longest:
                    for more, longer in self._extensions(
                        partial,
                        next_blocks(partial.block, partial.is_down, length),
                        may_end=length + 1 in lengths,
                    ):
                        offer(cost + more, longer)
        return found

    def _extensions(
        self, partial: _Partial, next_blocks: list[tuple[int, float]], may_end: bool
    ) -> Iterator[tuple[float, _Partial]]:
        """Each with what it adds to the cost, but for its last word's own."""
        slots, taken, is_down, block, in_block, block_length, pitch = partial
        if (last := slots[-1]) is None:
            return
        # Blocks are about equally long, but the last may be shorter.
        overlong = UNEXPLAINED_COST * (0 < block_length < in_block)
        for word, step, cost in self._links[is_down][last]:
            if not taken.isdisjoint(self._words[word].taken):
                continue
            now, spread = taken | self._words[word].taken, DOWN_STEPS if is_down else ALONG_STEPS
            uneven = min((log(step / pitch) / spread) ** 2 / 2, BLANK_COST + 1) if pitch else 0
            usual = (2 * pitch + min(step, 1.5 * pitch)) / 3 if pitch else step
            yield (
                cost + uneven + overlong,
                _Partial((*slots, word), now, is_down, block, in_block + 1, block_length, usual),
            )
            if pitch and 1.6 < step / pitch < 2.5:
                yield (
                    cost + BLANK_COST,
                    _Partial(
                        (*slots, None, word), now, is_down, block, in_block + 2, block_length, pitch
                    ),
                )
        leaving = UNEXPLAINED_COST * self._goes_on(partial)
        if may_end:
            yield leaving + BLANK_COST, partial._replace(slots=(*slots, None))
        if not block_length:
            leaving += BLOCK_COST * (1 + max(0, 3 - in_block))
        elif in_block != block_length or in_block == 1:
            leaving += BLOCK_COST + UNEXPLAINED_COST * (in_block <= block_length)
        for word, cost in next_blocks:
            if taken.isdisjoint(self._words[word].taken):
                now = taken | self._words[word].taken
                yield (
                    leaving + cost,
                    _Partial((*slots, word), now, is_down, word, 1, in_block, pitch),
                )
