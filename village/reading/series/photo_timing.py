"""Works out in which turn each photo of a sheet was taken.

The number of drawings tells the turn, but some cells are unclear in any photo. So we use a hidden
Markov model, whose hidden state is the true number of drawings in each photo.
"""

from __future__ import annotations

from itertools import pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import CELLS
from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS
from village.reading.costs import Costs
from village.scoring.evidence import BREAK

# The probability that a photo is wrong about a cell, however clear the photo is. We take that to be
# as likely as a rule break by the player.
MISSEEN_PROBABILITY = exp(-BREAK)
# Every number of drawings that a sheet can have.
_COUNTS = np.arange(len(CELLS) + 1)


class PhotoTime(NamedTuple):
    """The stretch of the game within which a photo was taken."""

    # The last turn that was surely finished, or -1 if even the setup may have been unfinished.
    finished: int
    # The last turn that may have begun.
    begun: int


def photo_times(drawn: Array, costs: Costs) -> list[PhotoTime]:
    """Returns the time of each photo.

    `drawn` has the probability that each cell holds a drawing, as (photos, cells), with the
    earliest photo first.

    The forward–backward algorithm weighs each photo's count together with its neighbours' counts.
    That helps because the change between two photos is clearer than the whole of either photo.
    """
    emissions = np.array([_count_probabilities(photo) for photo in drawn])
    transitions = [
        _transitions(after - before) + MISSEEN_PROBABILITY for before, after in pairwise(drawn)
    ]
    forward = np.ones_like(emissions)
    for photo, transition in enumerate(transitions):
        up_to_photo = forward[photo] * emissions[photo]
        forward[photo + 1] = _scaled(up_to_photo @ transition)
    backward = np.ones_like(emissions)
    for photo in reversed(range(len(transitions))):
        from_next_photo = backward[photo + 1] * emissions[photo + 1]
        backward[photo] = _scaled(transitions[photo] @ from_next_photo)
    count_likelihoods = forward * emissions * backward
    return [_time_of(likelihoods, costs) for likelihoods in count_likelihoods]


def _count_probabilities(chances: Array) -> Array:
    """Returns the probability that exactly 0, 1, 2 ... cells count, given each cell's own chance.

    This is the Poisson binomial distribution.
    """
    probabilities: Array = np.ones(1)
    for chance in chances:
        probabilities = np.convolve(probabilities, [1 - chance, chance])
    return probabilities


def _transitions(changes: Array) -> Array:
    """Returns how likely each change of count is, as (count before, count after).

    `changes` says how much each cell's probability of a drawing rose between two photos.
    """
    appeared = _count_probabilities(changes.clip(0, 1))
    vanished = _count_probabilities((-changes).clip(0, 1))
    # The likelihood of each net change. No change at all is at the index `len(CELLS)`.
    net_likelihoods = _scaled(np.convolve(appeared, vanished[::-1]))
    net_changes = _COUNTS - _COUNTS[:, None]
    return np.asarray(net_likelihoods[len(CELLS) + net_changes])


def _scaled(likelihoods: Array) -> Array:
    """Returns the likelihoods scaled so that the highest is 1."""
    return np.asarray(likelihoods / likelihoods.max())


def _time_of(count_likelihoods: Array, costs: Costs) -> PhotoTime:
    """Returns the stretch of the game that covers every plausible number of drawings."""
    plausible_counts = np.flatnonzero(_scaled(count_likelihoods) >= np.exp(-costs.margin))
    fewest = plausible_counts[0]
    most = plausible_counts[-1]
    finished = max((turn for turn in TURNS if DRAWINGS_AFTER[turn] <= fewest), default=-1)
    begun = min((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= most), default=LAST_TURN)
    # We never count the last turn as finished. So a cell that is still bare in this photo always
    # has one turn left that the photo does not rule out.
    return PhotoTime(finished=min(finished, LAST_TURN - 1), begun=begun)
