"""How plausible the numbers of a run are as a list of scores, and which number is the total."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from math import log1p

import numpy as np

from village.game.board import SQUARE_POINTS
from village.reading.lists.turn_runs import Run
from village.reading.lists.word_grouping import FoundFigure, Lines, Word
from village.reading.lists.word_layout import UNEXPLAINED_NATS

# Early turns score little. In the first turn, a score costs nothing up to this many points.
USUAL_FIRST_TURN_POINTS = 8
# With each later turn, a score may be this much higher at no cost.
USUAL_RISE_PER_TURN_POINTS = 2
# In a list of running totals, one turn's gain costs nothing up to this many points.
USUAL_GAIN_POINTS = 20
# Reading a list as running totals costs this much more than reading it as each turn's points.
RUNNING_TOTALS_NATS = 1
# The probability that a stray digit beside a score was written to replace that score.
REWRITTEN_PROBABILITY = 0.2
# A stray figure can replace a score only if it is a digit with more than this probability.
MIN_REWRITTEN_DIGIT_PROBABILITY = 0.9
# Apart from the squares, a written total is within this many points of the sum of the scores.
MAX_TOTAL_ERROR_POINTS = 12
# The squares are taken to add at most this many points to the total.
MAX_SQUARES_POINTS = 4 * SQUARE_POINTS
# A word must cost less than this to be taken for the total. The limit is strict because the total
# is not part of a run, so its place on the page is no evidence that it is a real number.
MAX_TOTAL_WORD_NATS = 2


def cost_of_values(run: Run) -> float:
    """Return the cost of taking a run's values for scores.

    The values may be each turn's points or running totals, and the cheaper of the two counts.
    """
    values = {slot: word.value for slot, word in enumerate(run.words) if word}
    cost_as_points = sum(_cost_as_turn_points(value, slot) for slot, value in values.items())

    gains = [after - before for before, after in pairwise([0, *values.values()])]
    cost_as_totals = RUNNING_TOTALS_NATS + sum(map(_cost_as_gain, gains))

    # A run such as 4, 5, 6 is probably turn labels that the search for labels missed. So a run
    # costs 1 more wherever its values go up by one twice in a row.
    label_like_steps = sum(gain == next_gain == 1 for gain, next_gain in pairwise(gains))
    return min(cost_as_points, cost_as_totals) + label_like_steps


def _cost_as_turn_points(points: int, slot: int) -> float:
    usual_most = USUAL_FIRST_TURN_POINTS + USUAL_RISE_PER_TURN_POINTS * slot
    return log1p(max(0, points - usual_most))


def _cost_as_gain(gain: int) -> float:
    if gain < 0:
        return UNEXPLAINED_NATS
    return log1p(max(0, gain - USUAL_GAIN_POINTS))


def cost_of_stray_digits(run: Run, lines: Lines, taken: Collection[FoundFigure]) -> float:
    """Return the cost of the digits close by a run's words that no list explains."""
    explained = set(taken)
    close_by: set[FoundFigure] = set()
    for word in run.words:
        if word:
            explained.update(word.taken)
            close_by.update(lines.close_by(word))
    return UNEXPLAINED_NATS * sum(figure.digit for figure in close_by - explained)


def perhaps_rewritten(score: Word, lines: Lines, explained: Collection[FoundFigure]) -> Word:
    """Return a score of one figure with the probabilities of a stray digit beside it mixed in.

    A score may be struck out so lightly that it can still be read. A stray digit close by may then
    be the score that the player meant. Any other word is returned as it is.
    """
    strays = [
        figure
        for figure in lines.close_by(score)
        if figure not in explained and figure.digit > MIN_REWRITTEN_DIGIT_PROBABILITY
    ]
    if not strays or len(score.figures) != 1:
        return score
    figure = score.figures[0]
    mixed = np.average(
        [figure.probabilities, strays[-1].probabilities],
        axis=0,
        weights=(1 - REWRITTEN_PROBABILITY, REWRITTEN_PROBABILITY),
    )
    either_figure = figure._replace(probabilities=tuple(mixed.tolist()), embedding=None)
    return replace(score, figures=(either_figure,))


def find_total(
    scores: Sequence[Word], numbers: Sequence[Word], taken: Collection[FoundFigure]
) -> Word | None:
    """Return the number that is taken for the written total, or `None` if there is no such number.

    It is the largest number that no list has taken and that is near the sum of the scores, allowing
    for the points of the squares.
    """
    values = [score.value for score in scores]
    turn_sums = [sum(values)]
    # Scores that never fall may be running totals, and then the last of them is the sum.
    if values == sorted(values):
        turn_sums.append(values[-1])

    totals = [
        word
        for word in numbers
        if _looks_like_a_total(word)
        and word.taken.isdisjoint(taken)
        and any(_is_near(word.value, turn_sum) for turn_sum in turn_sums)
    ]
    return max(totals, key=lambda word: word.value, default=None)


def _looks_like_a_total(word: Word) -> bool:
    return word.cost < MAX_TOTAL_WORD_NATS and len(word.figures) > 1 and word.text.isdigit()


def _is_near(total: int, turn_sum: int) -> bool:
    lowest = turn_sum - MAX_TOTAL_ERROR_POINTS
    highest = turn_sum + MAX_SQUARES_POINTS + MAX_TOTAL_ERROR_POINTS
    return lowest <= total <= highest
