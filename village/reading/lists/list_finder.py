"""The lists of dice and of scores in some free writing.

Turn labels are sought first, then dice, and then scores. Each search leaves out the figures that
the earlier lists have taken. Several readings are *offered*, that is, returned to the caller. The
game's rules later decide which of them fits the village.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from heapq import nsmallest
from math import exp, log
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from village.game.marks import Field, Mark
from village.game.rules import LAST_TURN, SETUP, TURNS
from village.reading.costs import COSTS
from village.reading.lists import listed_scores
from village.reading.lists.runs_in_step import runs_in_step
from village.reading.lists.turn_runs import Run, find_runs
from village.reading.lists.word_grouping import FoundFigure, Lines, Word
from village.reading.lists.word_layout import BLANK_NATS, WordLayout
from village.reading.mark_classes import Figure
from village.reading.marks.field_costs import roll_costs
from village.reading.scan import Prediction
from village.reading.sheet_reading import RollCosts

# A run that costs more than this is no list of labels. At this cost, the run is as likely to be
# unrelated numbers that line up by chance.
MAX_LABELS_NATS = 22.0
# A run that costs more than this is no list of dice. This is also the cost of finding no dice.
MAX_DICE_NATS = 28.0
# A run that costs more than this is no list of scores. This is also the cost of finding no scores.
MAX_SCORES_NATS = 24.0
# A run that keeps step with another list is much likelier to be a list, and costs this much less.
IN_STEP_BONUS_NATS = 5.0
# A list costs this much more if the dice of each roll are written one above the other.
STACKED_DICE_NATS = 6.0
# A game has ten rolls. Reading a list of nine as lacking the setup's roll costs this much.
NO_SETUP_ROLL_NATS = 3.0
# Reading a list of nine rolls as lacking the last roll, which we may have missed, costs this much.
NO_LAST_ROLL_NATS = 8.0

# The probability that a label is misread.
MISREAD_LABEL_PROBABILITY = 0.01
# A run of ten labels is preferred to a run of nine, unless the tenth label costs more than this.
TENTH_LABEL_BONUS_NATS = 4.0
# A label has at most two digits, and one letter or bracket that was taken for a figure.
MAX_FIGURES_IN_A_LABEL = 3
# A list of labels or dice along a line costs this much for each digit that it skips between two of
# its words. The cost is low, because those digits may belong to a list that is not found yet.
PASSING_OVER_NATS = 0.2
# A list of scores costs this much for each digit that it skips. Scores are sought last, so no other
# list can explain such a digit.
SCORES_PASSING_OVER_NATS = 1.5
# The probability that a score that looks like a lone 1 is a slash, which stands for no points.
SLASH_FOR_ONE_PROBABILITY = 0.005

# A page with fewer figures than this cannot hold a list.
FEWEST_FIGURES = 7
# A list of dice must have at least this many rolls.
FEWEST_ROLLS = 8
# Only this many of the cheapest runs are weighed as lists, which limits the time that is taken.
MAX_RUNS_WEIGHED = 120
# A list is offered only if it costs at most this much more than the best list of its kind.
OFFER_MARGIN_NATS = 14.0
# At most this many lists of dice are offered.
MAX_DICE_LISTS = 4
# At most this many lists of scores are offered with each list of dice.
MAX_SCORE_LISTS = 4
# A *pairing* is one list of dice with one list of scores. At most this many pairings are offered,
# because it takes a search to check each of them against the village.
MAX_PAIRINGS = 8
# Two lists that differ in fewer words than this are only variations of one list.
DIFFERENT_LIST_WORDS = 3
# When pairings are ranked, the second list of scores for the same dice counts as costing this much
# more, the third twice this much more, and so on. Without this *setback*, one list of dice could
# fill the whole offer with variations of its scores, and leave no room for other lists of dice.
SAME_DICE_SETBACK_NATS = 3.0

_BY_COST = attrgetter("cost")


class Listed(NamedTuple):
    """One reading of some free writing, which says which word is which mark."""

    cost: float
    words: dict[Mark, Word]

    @property
    def taken(self) -> set[FoundFigure]:
        """All the figures that these words use up."""
        return {figure for word in self.words.values() for figure in word.taken}

    @property
    def figures(self) -> dict[Mark, tuple[Prediction, ...]]:
        """The figures of each mark, with their probabilities in the light of this list."""
        figures = {mark: _predictions_in_list(mark, word) for mark, word in self.words.items()}
        scores = {mark: word for mark, word in self.words.items() if mark.field is Field.SCORE}
        # Most games have a turn that scores nothing. If no score looks like a 0, then a lone 1 may
        # be the slash that the player wrote for that turn.
        if not any(map(_looks_like_zero, scores.values())):
            for mark, word in scores.items():
                if word.text == "1":
                    figures[mark] = (_perhaps_a_slash(figures[mark][0]),)
        return figures

    @property
    def rolls(self) -> RollCosts:
        """The cost of each roll in each turn, by the ink of this list."""
        probabilities = {}
        for mark, figures in self.figures.items():
            probabilities[mark] = [figure.probabilities for figure in figures]
        return roll_costs(probabilities, COSTS)


def _predictions_in_list(mark: Mark, word: Word) -> tuple[Prediction, ...]:
    """Return the predictions for a word's figures, given that the word is this mark of a list.

    A faint figure is much likelier to be real if the list would have a gap without it, so its
    probability of being blank is lowered. That is done for each die, and for a number of one
    figure. It is not done in a longer number, which would still be a number without the figure.
    """
    if mark.field is not Field.ROLL and len(word.figures) > 1:
        return tuple(figure.prediction for figure in word.figures)
    predictions = []
    for figure in word.figures:
        weights = np.array(figure.probabilities)
        weights[Figure.BLANK] *= exp(-BLANK_NATS)
        probabilities = weights / weights.sum()
        predictions.append(Prediction(tuple(probabilities.tolist()), figure.embedding))
    return tuple(predictions)


def _looks_like_zero(score: Word) -> bool:
    ends_in_zero = score.figures[-1].probabilities[0] >= 0.5
    return ends_in_zero and score.value == 0


def _perhaps_a_slash(prediction: Prediction) -> Prediction:
    """Return the prediction with a small share of its probability of a 1 moved to a stroke."""
    probabilities = list(prediction.probabilities)
    probabilities[Figure.STROKE] += SLASH_FOR_ONE_PROBABILITY * probabilities[1]
    probabilities[1] *= 1 - SLASH_FOR_ONE_PROBABILITY
    return Prediction(tuple(probabilities))


def dice_lists(figures: Sequence[FoundFigure]) -> list[Listed]:
    """Return the ways to take some of the figures for a list of dice, the likeliest first."""
    lines = Lines(figures)
    labels = _find_labels(lines.numbers(), lines)
    return _find_dice(lines, labels)


def dice_and_scores(figures: Sequence[FoundFigure]) -> list[Listed]:
    """Return the ways to take some of the figures for dice, scores and a total, likeliest first.

    A way may have no dice, no scores, or no words at all.
    """
    lines = Lines(figures)
    numbers = lines.numbers()
    labels = _find_labels(numbers, lines)
    score_finder = _ScoreFinder(numbers, lines, labels)
    no_dice = Listed(MAX_DICE_NATS, {})
    no_scores = Listed(MAX_SCORES_NATS, {})

    queue = []
    for dice in (*_find_dice(lines, labels), no_dice):
        score_lists = [*score_finder.lists_beside(dice), no_scores]
        for rank, scores in enumerate(score_lists):
            pairing = Listed(dice.cost + scores.cost, dice.words | scores.words)
            queue.append(_Queued(pairing.cost + rank * SAME_DICE_SETBACK_NATS, pairing))
    queue.sort(key=_BY_COST)
    return _pairings_to_offer([queued.pairing for queued in queue])


class _Queued(NamedTuple):
    """A pairing of dice and scores that waits to be offered."""

    # The pairing's own cost plus its setback. This only decides its place in the queue.
    cost: float
    pairing: Listed


def _pairings_to_offer(queue: list[Listed]) -> list[Listed]:
    """Return the first few pairings of the queue, the cheapest first.

    One pairing with no dice is always included, because a list that looks like dice may be running
    totals. For example, "12, 15, 23" can be read as three rolls.
    """
    without_dice = next(pairing for pairing in queue if not _has_dice(pairing))
    others = [pairing for pairing in queue if pairing is not without_dice]
    return sorted([without_dice, *others[: MAX_PAIRINGS - 1]], key=_BY_COST)


def _has_dice(listed: Listed) -> bool:
    return any(mark.field is Field.ROLL for mark in listed.words)


def _find_labels(numbers: list[Word], lines: Lines) -> list[Listed]:
    """Return up to two lists that only number the turns, from 0 or 1 to 9 or 10.

    `Listed` keeps its words by `Mark`, and there is no kind of mark for a label. So each label is
    stored under the mark of its turn's roll.
    """
    short_numbers = [word for word in numbers if len(word.figures) <= MAX_FIGURES_IN_A_LABEL]
    labels: list[Listed] = []
    # The dice and the scores may each have labels of their own. A second list of labels may cost
    # only half as much as the first, because rising running totals could be mistaken for it.
    for max_cost in (MAX_LABELS_NATS, MAX_LABELS_NATS / 2):
        layout = WordLayout(short_numbers, lines, _taken_by(labels), PASSING_OVER_NATS)
        from_zero = find_runs(layout, [len(TURNS)], max_cost, partial(_cost_as_label, 0))
        from_one = find_runs(layout, [LAST_TURN, len(TURNS)], max_cost, partial(_cost_as_label, 1))
        runs = from_zero + from_one
        if not runs:
            break
        best = min(runs, key=lambda run: run.cost - TENTH_LABEL_BONUS_NATS * len(run.words))
        # Ten labels start at the setup, and nine labels start at turn 1.
        first_turn = len(TURNS) - len(best.words)
        labels.append(_as_list(best, Field.ROLL, first_turn))
    return labels


def _cost_as_label(first_label: int, word: Word, slot: int) -> float:
    return -log(word.probability_as_label(first_label + slot) + MISREAD_LABEL_PROBABILITY)


def _find_dice(lines: Lines, labels: list[Listed]) -> list[Listed]:
    """Return the lists of dice that are worth offering, the likeliest first."""
    lists = _dice_among(lines.rolls(), lines, labels, extra_cost=0)
    # A list of stacked dice pays `STACKED_DICE_NATS` on top of its other costs, so such lists are
    # not sought if we already have a list that costs less than that.
    if not any(listed.cost < STACKED_DICE_NATS for listed in lists):
        lists += _dice_among(lines.stacked_rolls(), lines, labels, STACKED_DICE_NATS)
    long_enough = [listed for listed in lists if len(listed.words) >= FEWEST_ROLLS]
    return _lists_to_offer(long_enough, MAX_DICE_LISTS, MAX_DICE_NATS)


def _dice_among(
    rolls: list[Word], lines: Lines, labels: list[Listed], extra_cost: float
) -> list[Listed]:
    """Return the lists that these rolls may form, on their own or in step with some labels."""
    layout = WordLayout(rolls, lines, _taken_by(labels), PASSING_OVER_NATS)
    runs = find_runs(layout, [LAST_TURN, len(TURNS)], MAX_DICE_NATS, ends_alone=True)
    for label_list in labels:
        has_setup = Mark(Field.ROLL, SETUP) in label_list.words
        runs += _runs_beside(layout, label_list, TURNS if has_setup else TURNS[1:])

    lists = []
    for run in _without_parts_of_longer_runs(_cheapest_runs(runs)):
        if len(run.words) == len(TURNS):
            lists.append(_as_list(run, Field.ROLL, SETUP, extra_cost))
        else:
            lists.append(_as_list(run, Field.ROLL, 1, extra_cost + NO_SETUP_ROLL_NATS))
            lists.append(_as_list(run, Field.ROLL, SETUP, extra_cost + NO_LAST_ROLL_NATS))
    return lists


def _without_parts_of_longer_runs(runs: list[Run]) -> list[Run]:
    """Drop each run that is only a part of a likelier run of ten words.

    The exception is a run that is the first nine of the ten words. That run is kept, because the
    tenth word may be a total that only looks like a roll.
    """
    runs_of_ten = [(run, set(run.words)) for run in runs if len(run.words) == len(TURNS)]

    def is_a_part(run: Run) -> bool:
        words = set(run.words)
        for longer, longer_words in runs_of_ten:
            if longer.cost < run.cost and words < longer_words and run.words != longer.words[:-1]:
                return True
        return False

    return [run for run in runs if not is_a_part(run)]


class _ScoreFinder:
    """Finds the lists of scores among the numbers that the labels and a list of dice leave free."""

    def __init__(self, numbers: list[Word], lines: Lines, labels: list[Listed]) -> None:
        self._numbers = numbers
        self._lines = lines
        self._labels = labels
        # Several lists of dice often take the same figures, and can then share one beam search.
        self._runs_by_taken: dict[frozenset[FoundFigure], list[Run]] = {}

    def lists_beside(self, dice: Listed) -> list[Listed]:
        """Return the lists of scores that are worth offering with these dice, likeliest first."""
        taken = _taken_by([dice, *self._labels])
        lists = []
        for run in _cheapest_runs(self._runs(dice, taken)):
            values_cost = listed_scores.cost_of_values(run)
            strays_cost = listed_scores.cost_of_stray_digits(run, self._lines, taken)
            lists.append(_as_list(run, Field.SCORE, 1, values_cost + strays_cost))
        best_lists = _lists_to_offer(lists, MAX_SCORE_LISTS, MAX_SCORES_NATS)
        return [self._completed(scores, taken) for scores in best_lists]

    def _runs(self, dice: Listed, taken: frozenset[FoundFigure]) -> list[Run]:
        layout = WordLayout(self._numbers, self._lines, taken, SCORES_PASSING_OVER_NATS)
        runs = []
        for known_list in (dice, *self._labels):
            if known_list.words:
                runs += _runs_beside(layout, known_list, TURNS[1:])
        # Its bonus can bring a run that keeps step down to a cost of 0 or less. The beam search
        # gives no bonus and could not beat such a run, so it is skipped.
        if any(run.cost <= 0 for run in runs):
            return runs
        if taken not in self._runs_by_taken:
            self._runs_by_taken[taken] = find_runs(layout, [LAST_TURN], MAX_SCORES_NATS)
        return runs + self._runs_by_taken[taken]

    def _completed(self, scores: Listed, taken: frozenset[FoundFigure]) -> Listed:
        """Add the total to a list of scores, and allow for scores that were written again."""
        words = dict(scores.words)
        explained = taken | scores.taken
        total = listed_scores.find_total(list(words.values()), self._numbers, explained)
        if total:
            words[Mark(Field.TOTAL)] = total
            explained |= total.taken
        for mark, word in words.items():
            words[mark] = listed_scores.perhaps_rewritten(word, self._lines, explained)
        return Listed(scores.cost, words)


def _runs_beside(layout: WordLayout, known_list: Listed, turns: range) -> list[Run]:
    """Return the runs that keep step with a list of dice or labels, less the bonus for doing so."""
    anchors = [known_list.words.get(Mark(Field.ROLL, turn)) for turn in turns]
    runs = runs_in_step(layout, anchors)
    return [Run(run.cost - IN_STEP_BONUS_NATS, run.words) for run in runs]


def _taken_by(lists: Iterable[Listed]) -> frozenset[FoundFigure]:
    return frozenset(figure for listed in lists for figure in listed.taken)


def _cheapest_runs(runs: list[Run]) -> list[Run]:
    return nsmallest(MAX_RUNS_WEIGHED, runs, key=_BY_COST)


def _as_list(run: Run, field: Field, first_turn: int, extra_cost: float = 0.0) -> Listed:
    """Return the list in which the run's slots are the turns from `first_turn` on."""
    words = {}
    for turn, word in enumerate(run.words, first_turn):
        if word:
            words[Mark(field, turn)] = word
    return Listed(run.cost + extra_cost, words)


def _lists_to_offer(lists: list[Listed], max_count: int, max_cost: float) -> list[Listed]:
    """Return the best few lists, the cheapest first.

    Lists that really differ are chosen first. A list that says much the same as a chosen list is
    added only if there is still room.
    """
    if not lists:
        return []
    ranked = sorted(lists, key=_BY_COST)
    cost_limit = min(max_cost, ranked[0].cost + OFFER_MARGIN_NATS)
    chosen: list[Listed] = []
    for min_differences in (DIFFERENT_LIST_WORDS, 1):
        for listed in ranked:
            if len(chosen) == max_count or listed.cost > cost_limit:
                break
            if all(_differences(listed, other) >= min_differences for other in chosen):
                chosen.append(listed)
    return sorted(chosen, key=_BY_COST)


def _differences(listed: Listed, other: Listed) -> int:
    """Count the words of `listed` that `other` lacks or reads differently.

    A word for a turn that `other` leaves blank is enough on its own to make a different list.
    """
    differences = 0
    for mark, word in listed.words.items():
        other_word = other.words.get(mark)
        if other_word is None and mark.field is not Field.TOTAL:
            differences += DIFFERENT_LIST_WORDS
        elif other_word is None or word.text.strip() != other_word.text.strip():
            differences += 1
    return differences
