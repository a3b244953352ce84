"""Runs that keep step with a list that is already known, as the columns of a table do.

Each word of the known list is the *anchor* of one slot. A run keeps step if each of its words lies
at about the same offset from its anchor. For example, each score may be three heights to the right
of its roll. An offset is held as a complex number, in heights: across is real, down is imaginary.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from village.array_type import Array
from village.reading.lists.turn_runs import Run
from village.reading.lists.word_grouping import Word
from village.reading.lists.word_layout import BLANK_NATS, CLEAR_WORD_NATS, WordLayout

# The standard deviation of a word's sideways offset from its anchor, within one run.
OFFSET_ACROSS_SD_HEIGHTS = 0.6
# The standard deviation of a word's vertical offset from its anchor, within one run.
OFFSET_DOWN_SD_HEIGHTS = 0.35
# The next column of a table is at most this far to the side of the known list.
MAX_OFFSET_ACROSS_HEIGHTS = 10
# The next row of a table is at most this far above or below the known list.
MAX_OFFSET_DOWN_HEIGHTS = 5.5
# A run that costs less than this is nearly whole, and is also offered with one word changed.
NEARLY_WHOLE_RUN_NATS = 3 * BLANK_NATS
# In such a variation, the new word must cost less than this, which is a little more than a blank.
MAX_CHANGED_WORD_NATS = BLANK_NATS + 2


def runs_in_step(layout: WordLayout, anchors: Sequence[Word | None]) -> list[Run]:
    """Return the runs that keep step with `anchors`, which has a word or `None` for each slot."""
    if not layout.words:
        return []
    anchored_slots = [slot for slot, anchor in enumerate(anchors) if anchor]
    cheapest_by_words: dict[tuple[Word | None, ...], Run] = {}
    for offsets in _offsets_by_alignment(layout, [anchor for anchor in anchors if anchor]):
        for guess in _guesses(layout, offsets):
            usual_offset = _refined(layout, offsets, guess)
            costs = _costs_at(layout, offsets, usual_offset)
            for run in _fill_slots(layout, costs, anchored_slots, len(anchors)):
                known_run = cheapest_by_words.get(run.words)
                if known_run is None or run.cost <= known_run.cost:
                    cheapest_by_words[run.words] = run
    return list(cheapest_by_words.values())


def _offsets_by_alignment(layout: WordLayout, anchors: list[Word]) -> Iterator[Array]:
    """Yield the offset of each word from each anchor, in shape (anchors, words).

    We do not know how the table is aligned, so the sideways offsets are measured in four ways.
    """
    edges = np.array([anchor.edges for anchor in anchors])
    left, top, right, bottom = edges.T[..., None]
    median_height = float(np.sort(layout.heights)[len(layout.heights) // 2])
    down = layout.y - (top + bottom) / 2

    between_left_edges = layout.left - left
    between_middles = layout.x - (left + right) / 2
    between_right_edges = layout.right - right
    gap_after_anchor = layout.left - right
    for across in (between_left_edges, between_middles, between_right_edges, gap_after_anchor):
        yield (across + 1j * down) / median_height


def _guesses(layout: WordLayout, offsets: Array) -> Array:
    """Return the offsets worth trying: from every third anchor to each clear word near it."""
    sample = offsets[2::3]
    is_near_across = abs(sample.real) < MAX_OFFSET_ACROSS_HEIGHTS
    is_near_down = abs(sample.imag) < MAX_OFFSET_DOWN_HEIGHTS
    is_clear = layout.costs < CLEAR_WORD_NATS
    return np.asarray(sample[is_near_across & is_near_down & is_clear])


def _refined(layout: WordLayout, offsets: Array, guess: complex) -> complex:
    """Return the mean offset of the words that fit a guess, with at most one word for an anchor."""
    costs = _costs_at(layout, offsets, guess)
    best_offsets = offsets[np.arange(len(offsets)), costs.argmin(1)]
    has_a_word = costs.min(1) < BLANK_NATS
    mean_offset: complex = best_offsets[has_a_word].mean()
    return mean_offset


def _costs_at(layout: WordLayout, offsets: Array, usual_offset: complex) -> Array:
    """Return the cost of each word in each anchor's slot, in shape (anchors, words)."""
    errors = offsets - usual_offset
    across_costs = (errors.real / OFFSET_ACROSS_SD_HEIGHTS) ** 2 / 2
    down_costs = (errors.imag / OFFSET_DOWN_SD_HEIGHTS) ** 2 / 2
    return np.asarray(layout.costs + across_costs + down_costs)


def _fill_slots(
    layout: WordLayout, costs: Array, anchored_slots: list[int], length: int
) -> Iterator[Run]:
    """Yield the run with the cheapest word in each slot, and then the variations of that run.

    A variation has another word in one slot. Only a run that is nearly whole is varied.
    """
    best_words = costs.argmin(1).tolist()
    slot_costs = np.minimum(costs.min(1), BLANK_NATS)
    words: list[Word | None] = [None] * length
    for slot, index, cost in zip(anchored_slots, best_words, slot_costs.tolist(), strict=True):
        if cost < BLANK_NATS:
            words[slot] = layout.words[index]
    # A slot with no anchor stays blank, at half the usual cost.
    slots_without_anchor = length - len(anchored_slots)
    run_cost = float(slot_costs.sum()) + BLANK_NATS / 2 * slots_without_anchor
    yield Run(run_cost, tuple(words))

    if run_cost >= NEARLY_WHOLE_RUN_NATS:
        return
    for anchor, index in np.argwhere(costs < MAX_CHANGED_WORD_NATS).tolist():
        varied_words = words.copy()
        varied_words[anchored_slots[anchor]] = layout.words[index]
        added_cost = float(costs[anchor, index] - slot_costs[anchor])
        yield Run(run_cost + added_cost, tuple(varied_words))
