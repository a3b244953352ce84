"""When each of a sheet's photos was taken, by a hidden Markov model of its number of drawings."""

from __future__ import annotations

from functools import reduce
from itertools import pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from village.array_type import Array
from village.game.board import CELLS
from village.game.rules import DRAWINGS_AFTER, LAST_TURN, TURNS
from village.reading.costs import Costs
from village.scoring.evidence import BREAK

# However clear a photo, it is as likely to be wrong about a cell as a player is to break a rule there.
MISSEEN = exp(-BREAK)
_COUNTS = np.arange(len(CELLS) + 1)


class PhotoTime(NamedTuple):
    """The last turn that was surely finished, and the last that may have begun."""

    finished: int
    begun: int


def photo_times(drawn: Array, costs: Costs) -> list[PhotoTime]:
    """`drawn` is (photos, cells): the probability of a drawing. The earliest photo is first.

    The forward–backward algorithm weighs each photo's count with its neighbours', since what came between two photos
    is plainer than all that is on either.
    """
    emissions = np.array([_count_probabilities(photo) for photo in drawn])
    transitions = [_transitions(after - before) + MISSEEN for before, after in pairwise(drawn)]
    forward, backward = np.ones_like(emissions), np.ones_like(emissions)
    for photo, transition in enumerate(transitions):
        forward[photo + 1] = _scaled((forward[photo] * emissions[photo]) @ transition)
    for photo, transition in reversed(list(enumerate(transitions))):
        backward[photo] = _scaled(transition @ (backward[photo + 1] * emissions[photo + 1]))
    return [_time_of(counts, costs) for counts in forward * emissions * backward]


def _count_probabilities(chances: Array) -> Array:
    """Of each number of cells, where each counts with its own chance: a Poisson binomial distribution."""
    return reduce(np.convolve, ([1 - chance, chance] for chance in chances), np.ones(1))


def _transitions(changes: Array) -> Array:
    """(count before, count after): how well that change suits the drawings that came and went."""
    came, went = (
        _count_probabilities(changes.clip(0, 1)),
        _count_probabilities((-changes).clip(0, 1)),
    )
    net = _scaled(np.convolve(came, went[::-1]))
    return np.asarray(net[len(CELLS) + _COUNTS - _COUNTS[:, None]])


def _scaled(likelihoods: Array) -> Array:
    return np.asarray(likelihoods / likelihoods.max())


def _time_of(count_likelihoods: Array, costs: Costs) -> PhotoTime:
    plausible = np.flatnonzero(_scaled(count_likelihoods) >= np.exp(-costs.margin))
    finished = max((turn for turn in TURNS if DRAWINGS_AFTER[turn] <= plausible[0]), default=-1)
    begun = next((turn for turn in TURNS if DRAWINGS_AFTER[turn] >= plausible[-1]), LAST_TURN)
    # Whatever the last photo lacks was never drawn, so the last turn is never ruled out.
    return PhotoTime(min(finished, LAST_TURN - 1), begun)
