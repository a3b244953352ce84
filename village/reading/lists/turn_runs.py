"""A beam search for *runs*: sequences of words, with one word for each turn.

A run goes down a column or along a line, in one block or in several. Each turn has a *slot* in the
run, which is blank if the player wrote nothing for that turn.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cache
from heapq import nsmallest
from math import log
from operator import itemgetter
from typing import NamedTuple

from village.reading.lists.word_grouping import FoundFigure, Word
from village.reading.lists.word_layout import (
    BLANK_NATS,
    BLOCK_NATS,
    UNEXPLAINED_NATS,
    BlockStart,
    WordLayout,
)

# The search goes on from this many partial runs of each length.
BEAM_RUNS = 70
# At first every start is about as good as any other, so the beam is wider for one or two slots.
EARLY_BEAM_RUNS = 3 * BEAM_RUNS
# A *step* is the distance from one word of a run to the next, and the *usual step* is a running
# mean of the steps so far. This is the standard deviation of log(step / usual step) down a column.
LOG_STEP_DOWN_SD = 0.22
# This is the same standard deviation along a line, where the steps are less even.
LOG_STEP_ALONG_SD = 0.4
# A step is cut down to this many usual steps before it goes into the running mean.
MAX_STEP_RATIO_IN_MEAN = 1.5
# A step that differs from the usual step costs at most this much.
MAX_UNEVEN_STEP_NATS = BLANK_NATS + 1
# A step of about two usual steps may pass over a blank. This is the shortest such step.
MIN_STEP_RATIO_OVER_A_BLANK = 1.6
# This is the longest step, in usual steps, that may pass over a single blank.
MAX_STEP_RATIO_OVER_A_BLANK = 2.5
# A word lies where a run's next word is expected if it is at least this many usual steps away.
MIN_EXPECTED_STEP_RATIO = 0.7
# A word that is this many usual steps away, or more, is beyond where the next word is expected.
MAX_EXPECTED_STEP_RATIO = 1.3
# A first block with fewer slots than this is unlikely, and costs more for each slot that it lacks.
SHORT_BLOCK_SLOTS = 3
# Where a block ends, the search tries only this many of the likeliest starts for the next block.
NEXT_BLOCKS_TRIED = 5


class Run(NamedTuple):
    cost: float
    # The word in each slot, or `None` for a turn with nothing written.
    words: tuple[Word | None, ...]


class _PartialRun(NamedTuple):
    """The first few slots of a run."""

    # The index of the word in each slot, or `None` for a blank.
    slots: tuple[int | None, ...]
    taken: frozenset[FoundFigure]
    is_down: bool
    # The index of the first word of the current block.
    block_start: int
    # The number of slots in the current block so far.
    block_length: int
    # The number of slots in the block before, or 0 while the run is in its first block.
    previous_block_length: int
    # The usual distance from one word to the next, once the run has made a step.
    usual_step: float | None


# A partial run, as (cost, run). The search makes these by the thousand, so they are plain tuples.
_Costed = tuple[float, _PartialRun]


def find_runs(
    layout: WordLayout,
    lengths: Collection[int],
    max_cost: float,
    cost_in_slot: Callable[[Word, int], float] | None = None,
    ends_alone: bool = False,
) -> list[Run]:
    """Return the runs that have one of these lengths. Runs that cost too much are dropped.

    `cost_in_slot` gives a further cost for a word in a slot, such as a 7 as the third label.
    With `ends_alone`, a run costs more if its column or line goes on with a further clear word.
    """
    search = _RunSearch(layout, max(lengths), max_cost, cost_in_slot)
    search.start_at_every_word()
    runs = []
    for length in range(1, search.longest + 1):
        for cost, partial in search.beam(length):
            if length in lengths:
                runs.append(search.finish(cost, partial, ends_alone))
            if length < search.longest:
                search.extend(cost, partial, may_end=length + 1 in lengths)
    return runs


class _RunSearch:
    """The partial runs that one search has found so far, by their length."""

    def __init__(
        self,
        layout: WordLayout,
        longest: int,
        max_cost: float,
        cost_in_slot: Callable[[Word, int], float] | None,
    ) -> None:
        self.longest = longest
        self._layout = layout
        self._max_cost = max_cost
        # A step over a blank adds two slots, so a partial run can be one slot too long.
        self._by_length: list[list[_Costed]] = [[] for _ in range(longest + 2)]

        @cache
        def word_cost(index: int | None, slot: int) -> float:
            if index is None:
                return 0
            word = layout.words[index]
            if cost_in_slot is None:
                return word.cost
            return word.cost + cost_in_slot(word, slot)

        @cache
        def likeliest_next_blocks(block_start: int, is_down: bool, slot: int) -> list[BlockStart]:
            return nsmallest(
                NEXT_BLOCKS_TRIED,
                layout.next_blocks(block_start, is_down),
                key=lambda start: start.cost + word_cost(start.word, slot),
            )

        self._word_cost = word_cost
        self._likeliest_next_blocks = likeliest_next_blocks

    def start_at_every_word(self) -> None:
        """Start runs in both directions, with each word in the first slot and in the second."""
        for is_down in (True, False):
            for index, word in enumerate(self._layout.words):
                starts_midway = index in self._layout.followers[is_down]
                cost = UNEXPLAINED_NATS if starts_midway else 0.0
                for blanks, slots in enumerate([(index,), (None, index)]):
                    start = _PartialRun(
                        slots=slots,
                        taken=word.taken,
                        is_down=is_down,
                        block_start=index,
                        block_length=len(slots),
                        previous_block_length=0,
                        usual_step=None,
                    )
                    self._offer(cost + blanks * BLANK_NATS, start)

    def beam(self, length: int) -> list[_Costed]:
        """Return the cheapest partial runs of this length."""
        width = EARLY_BEAM_RUNS if length < 3 else BEAM_RUNS
        return nsmallest(width, self._by_length[length], key=itemgetter(0))

    def finish(self, cost: float, partial: _PartialRun, ends_alone: bool) -> Run:
        if ends_alone and self._column_or_line_goes_on(partial):
            cost += UNEXPLAINED_NATS
        words = self._layout.words
        return Run(cost, tuple(None if index is None else words[index] for index in partial.slots))

    def extend(self, cost: float, partial: _PartialRun, may_end: bool) -> None:
        """Offer every way to go on from a partial run.

        `may_end` says that one more slot would make a whole run. That slot may then be left blank.
        """
        last_word = partial.slots[-1]
        if last_word is None:
            return
        for added_cost, longer in self._within_block(partial, last_word):
            self._offer(cost + added_cost, longer)
        for added_cost, longer in self._beyond_block(partial, may_end):
            self._offer(cost + added_cost, longer)

    def _offer(self, cost: float, partial: _PartialRun) -> None:
        """Add the cost of a partial run's last word, and keep the run if it is cheap enough."""
        length = len(partial.slots)
        cost += self._word_cost(partial.slots[-1], length - 1)
        # The cost of a real list is spread over all its words, so a run that is already expensive
        # after a few words is dropped. The limit grows from about half of `max_cost` at the first
        # slot to all of it at the last slot.
        limit = self._max_cost * (length + self.longest) / (2 * self.longest)
        if cost < limit:
            self._by_length[length].append((cost, partial))

    def _within_block(self, partial: _PartialRun, last_word: int) -> Iterator[_Costed]:
        """Yield each way to go on in the same block, with its cost apart from the new word's."""
        slots, taken, is_down, block_start, block_length, previous_length, usual_step = partial
        # Blocks are about equally long, although the last block may be shorter.
        is_overlong = 0 < previous_length < block_length
        overlong_cost = UNEXPLAINED_NATS if is_overlong else 0.0
        log_step_sd = LOG_STEP_DOWN_SD if is_down else LOG_STEP_ALONG_SD

        for word, step, link_cost in self._layout.links[is_down][last_word]:
            word_figures = self._layout.words[word].taken
            if not taken.isdisjoint(word_figures):
                continue
            now_taken = taken | word_figures

            uneven_cost = 0.0
            new_usual_step = step
            step_ratio = 1.0
            if usual_step:
                step_ratio = step / usual_step
                deviation = log(step_ratio) / log_step_sd
                uneven_cost = min(deviation**2 / 2, MAX_UNEVEN_STEP_NATS)
                limited_step = min(step, MAX_STEP_RATIO_IN_MEAN * usual_step)
                new_usual_step = (2 * usual_step + limited_step) / 3
            longer = _PartialRun(
                (*slots, word),
                now_taken,
                is_down,
                block_start,
                block_length + 1,
                previous_length,
                new_usual_step,
            )
            yield link_cost + uneven_cost + overlong_cost, longer

            if MIN_STEP_RATIO_OVER_A_BLANK < step_ratio < MAX_STEP_RATIO_OVER_A_BLANK:
                over_a_blank = _PartialRun(
                    (*slots, None, word),
                    now_taken,
                    is_down,
                    block_start,
                    block_length + 2,
                    previous_length,
                    usual_step,
                )
                yield link_cost + BLANK_NATS, over_a_blank

    def _beyond_block(self, partial: _PartialRun, may_end: bool) -> Iterator[_Costed]:
        """Yield each way to leave the block, with its cost apart from the new word's."""
        slots, taken, is_down, block_start, block_length, previous_length, usual_step = partial
        leaving_cost = UNEXPLAINED_NATS if self._column_or_line_goes_on(partial) else 0.0
        if may_end:
            yield leaving_cost + BLANK_NATS, partial._replace(slots=(*slots, None))

        leaving_cost += _cost_of_block_length(block_length, previous_length)
        for word, start_cost in self._likeliest_next_blocks(block_start, is_down, len(slots)):
            word_figures = self._layout.words[word].taken
            if taken.isdisjoint(word_figures):
                in_next_block = _PartialRun(
                    (*slots, word), taken | word_figures, is_down, word, 1, block_length, usual_step
                )
                yield leaving_cost + start_cost, in_next_block

    def _column_or_line_goes_on(self, partial: _PartialRun) -> bool:
        """Return whether a clear word lies just where the run's next word would lie."""
        last_word = partial.slots[-1]
        if last_word is None:
            return False
        for link in self._layout.links[partial.is_down][last_word]:
            usual_step = partial.usual_step or link.step
            step_ratio = link.step / usual_step
            is_expected = MIN_EXPECTED_STEP_RATIO < step_ratio < MAX_EXPECTED_STEP_RATIO
            if is_expected and self._layout.is_clear(link):
                return True
        return False


def _cost_of_block_length(length: int, previous_length: int) -> float:
    """Return the cost of ending a block after this many slots, to go on in another block."""
    if not previous_length:
        slots_short = max(0, SHORT_BLOCK_SLOTS - length)
        return BLOCK_NATS * (1 + slots_short)
    if length > previous_length:
        return BLOCK_NATS
    if length < previous_length or length == 1:
        return BLOCK_NATS + UNEXPLAINED_NATS
    return 0.0
