"""The lists of dice and of scores in some free writing. Several are offered, and the rules choose among them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from heapq import nsmallest
from itertools import pairwise
from math import exp, inf, log, log1p
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from village.game.board import SQUARE_POINTS
from village.game.marks import Field, Mark
from village.game.rules import LAST_TURN, SETUP, TURNS
from village.reading.costs import COSTS
from village.reading.lists.turn_runs import BLANK_COST, UNEXPLAINED_COST, Run, Runs
from village.reading.lists.word_grouping import FoundFigure, Lines, Word
from village.reading.mark_classes import Figure
from village.reading.marks.field_costs import roll_costs
from village.reading.scan import Prediction
from village.reading.sheet_reading import RollCosts

# In nats: how much likelier a flawless run is to be a list of that kind than to be chance. One that costs more is not.
LABELS_WORTH, DICE_WORTH, SCORES_WORTH = 22.0, 28.0, 24.0
# A run that keeps step with another list costs this much less, and dice that lie one above the other that much more.
IN_STEP_WORTH, STACKED_COST = 5.0, 6.0
# The probability that a label is misread; and by how much a run of ten of them may cost more than one of nine.
MISREAD_LABEL, LABEL_WORTH = 0.01, 4.0
# For each digit in a line that labels or dice pass over. Scores are sought last, and should have none left to pass.
PASSING_OVER, SCORES_PASSING_OVER = 0.2, 1.5
# Nine rolls with no setup, and nine with the last turn's not found.
NO_SETUP_COST, NO_LAST_ROLL_COST = 3.0, 8.0
# A list is offered if it costs at most this much more than the best of its kind; and at most so many are.
WITHIN, DICE_OFFERED, SCORES_OFFERED, PAIRINGS_OFFERED = 14.0, 4, 4, 8
# So many differences make another list, and not a variation of one. Each further one waits behind other dice.
PLAINLY_DIFFERENT, WAITING_COST = 3, 3.0
# The fewest figures that a list can have, and the fewest rolls.
FEWEST_FIGURES, FEWEST_ROLLS = 7, 8
RUNS_WEIGHED = 120
# The probabilities that a lone 1 is a slash for nothing, and that a stray digit beside a score replaces it.
SLASH_FOR_ONE, REWRITTEN = 0.005, 0.2
# A total is within this of the scores' sum, but for the squares, which make at most so much.
TOTAL_OFF_BY, MOST_FOR_SQUARES = 12, 4 * SQUARE_POINTS


class Listed(NamedTuple):
    """Which words are which marks."""

    cost: float
    words: dict[Mark, Word]

    @property
    def taken(self) -> set[FoundFigure]:
        return {figure for word in self.words.values() for figure in word.taken}

    @property
    def figures(self) -> dict[Mark, tuple[Prediction, ...]]:
        """Most games have a turn that scores nothing. Where none seems to, a lone 1 may be a slash for it."""
        figures = {mark: _in_its_place(mark, word) for mark, word in self.words.items()}
        scores = {mark: word for mark, word in self.words.items() if mark.field is Field.SCORE}
        if all(word.figures[-1].probabilities[0] < 0.5 or _value(word) for word in scores.values()):
            figures |= {
                mark: (_or_a_slash(figures[mark][0]),)
                for mark, word in scores.items()
                if word.text == "1"
            }
        return figures

    @property
    def rolls(self) -> RollCosts:
        numbers = {
            mark: [figure.probabilities for figure in figures]
            for mark, figures in self.figures.items()
        }
        return roll_costs(numbers, COSTS)


def _in_its_place(mark: Mark, word: Word) -> tuple[Prediction, ...]:
    """A faint figure is much likelier to be there if a list would have a gap without it."""
    if mark.field is not Field.ROLL and len(word.figures) > 1:
        return tuple(figure.prediction for figure in word.figures)
    weighed = []
    for figure in word.figures:
        classes = np.array(figure.probabilities)
        classes[Figure.BLANK] *= exp(-BLANK_COST)
        weighed.append(Prediction(tuple((classes / classes.sum()).tolist()), figure.embedding))
    return tuple(weighed)


def _or_a_slash(one: Prediction) -> Prediction:
    classes = list(one.probabilities)
    classes[Figure.STROKE] += SLASH_FOR_ONE * classes[1]
    classes[1] *= 1 - SLASH_FOR_ONE
    return Prediction(tuple(classes))


def dice_lists(figures: Sequence[FoundFigure]) -> list[Listed]:
    """The likeliest first."""
    lines = Lines(figures)
    return _dice(lines, _labels(lines.numbers(), lines))


def dice_and_scores(figures: Sequence[FoundFigure]) -> list[Listed]:
    """Ways to take some of the figures for dice, scores and a total, the likeliest first. One may take none."""
    lines = Lines(figures)
    numbers = lines.numbers()
    labels = _labels(numbers, lines)
    # Each with its place in the queue to be offered, where the next way to take the dice comes early.
    pairings: list[tuple[float, Listed]] = []
    free_runs: dict[frozenset[FoundFigure], list[Run]] = {}
    for dice in (*_dice(lines, labels), Listed(DICE_WORTH, {})):
        taken = _taken_by([dice, *labels])
        runs = Runs(numbers, lines, taken, SCORES_PASSING_OVER)
        found = [
            run
            for table in (dice, *labels)
            if table.words
            for run in _in_step(runs, table, TURNS[1:])
        ]
        if min((run.cost for run in found), default=inf) > 0:
            if taken not in free_runs:
                free_runs[taken] = runs.find([LAST_TURN], SCORES_WORTH)
            found += free_runs[taken]
        lists = (
            _listed(run, Field.SCORE, 1, _as_scores(run) + _left_out(run, lines, taken))
            for run in _cheapest(found)
        )
        spare = [word for word in numbers if word.taken.isdisjoint(taken)]
        best = _best(lists, SCORES_OFFERED, SCORES_WORTH)
        offered = [_or_rewritten(_with_total(scores, spare), lines, taken) for scores in best]
        for rank, scores in enumerate([*offered, Listed(SCORES_WORTH, {})]):
            both = Listed(dice.cost + scores.cost, dice.words | scores.words)
            pairings.append((both.cost + rank * WAITING_COST, both))
    queue = [both for _, both in sorted(pairings, key=itemgetter(0))]
    # What looks like dice may be running totals, so one way with no dice is always among them.
    no_dice = next(
        both for both in queue if all(mark.field is not Field.ROLL for mark in both.words)
    )
    chosen = [no_dice, *[both for both in queue if both is not no_dice][: PAIRINGS_OFFERED - 1]]
    return sorted(chosen, key=lambda both: both.cost)


def _taken_by(lists: Iterable[Listed]) -> frozenset[FoundFigure]:
    return frozenset(figure for listed in lists for figure in listed.taken)


def _labels(numbers: list[Word], lines: Lines) -> list[Listed]:
    """The runs that only number the turns, from 0 or 1 to 9 or 10. Each label is given as its turn's roll."""
    labels: list[Listed] = []
    # The dice and the scores may each have their own. The second must be plainer, since running totals go up too.
    for worth in (LABELS_WORTH, LABELS_WORTH / 2):
        runs = Runs(
            [word for word in numbers if len(word.figures) <= 3],
            lines,
            _taken_by(labels),
            PASSING_OVER,
        )
        from_zero = runs.find([len(TURNS)], worth, partial(_as_label, 0))
        from_one = runs.find([LAST_TURN, len(TURNS)], worth, partial(_as_label, 1))
        if not (from_zero or from_one):
            break
        best = min(from_zero + from_one, key=lambda run: run.cost - LABEL_WORTH * len(run.words))
        labels.append(_listed(best, Field.ROLL, len(TURNS) - len(best.words)))
    return labels


def _as_label(first: int, word: Word, slot: int) -> float:
    return -log(word.probability_of(first + slot) + MISREAD_LABEL)


def _in_step(runs: Runs, table: Listed, turns: range) -> list[Run]:
    """A run beside the words of a list, turn for turn, is much likelier to be a list too."""
    found = runs.beside([table.words.get(Mark(Field.ROLL, turn)) for turn in turns])
    return [run._replace(cost=run.cost - IN_STEP_WORTH) for run in found]


def _dice(lines: Lines, labels: list[Listed]) -> list[Listed]:
    found: list[Listed] = []
    for words, cost in ((lines.rolls, 0), (lines.stacked_rolls, STACKED_COST)):
        if any(listed.cost < cost for listed in found):
            break
        runs = Runs(words(), lines, _taken_by(labels), PASSING_OVER)
        either = runs.find([LAST_TURN, len(TURNS)], DICE_WORTH, ends_alone=True)
        for table in labels:
            either += _in_step(
                runs, table, TURNS if Mark(Field.ROLL, SETUP) in table.words else TURNS[1:]
            )
        for run in _without_parts(_cheapest(either)):
            if len(run.words) == len(TURNS):
                found.append(_listed(run, Field.ROLL, 0, cost))
            else:
                found.append(_listed(run, Field.ROLL, 1, cost + NO_SETUP_COST))
                found.append(_listed(run, Field.ROLL, 0, cost + NO_LAST_ROLL_COST))
    return _best(
        (listed for listed in found if len(listed.words) >= FEWEST_ROLLS), DICE_OFFERED, DICE_WORTH
    )


def _without_parts(runs: list[Run]) -> list[Run]:
    """Nine words out of a likelier run of ten are no other list, unless the tenth may be a total."""
    whole = [(run, set(run.words)) for run in runs if len(run.words) == len(TURNS)]
    return [
        run
        for run in runs
        if not any(
            other.cost < run.cost and words > set(run.words) and run.words != other.words[:-1]
            for other, words in whole
        )
    ]


def _cheapest(runs: list[Run]) -> list[Run]:
    return nsmallest(RUNS_WEIGHED, runs, key=itemgetter(0))


def _left_out(run: Run, lines: Lines, taken: Collection[FoundFigure]) -> float:
    """For each digit close by one of its words that no list explains."""
    words = [word for word in run.words if word]
    explained = {*taken, *(figure for word in words for figure in word.taken)}
    close_by = {figure for word in words for figure in lines.close_by(word)}
    return UNEXPLAINED_COST * sum(figure.digit for figure in close_by - explained)


def _or_rewritten(scores: Listed, lines: Lines, taken: Collection[FoundFigure]) -> Listed:
    """A score may be struck out so lightly that it still reads. A stray digit close by may then be the one meant."""
    words, explained = dict(scores.words), {*taken, *scores.taken}
    for mark, word in scores.words.items():
        strays = [
            figure
            for figure in lines.close_by(word)
            if figure not in explained and figure.digit > 0.9
        ]
        if strays and len(word.figures) == 1:
            (figure,) = word.figures
            weights = (1 - REWRITTEN, REWRITTEN)
            either = np.average(
                [figure.probabilities, strays[-1].probabilities], axis=0, weights=weights
            )
            words[mark] = replace(
                word,
                figures=(figure._replace(probabilities=tuple(either.tolist()), embedding=None),),
            )
    return Listed(scores.cost, words)


def _as_scores(run: Run) -> float:
    """The cost of its values, as each turn's points or as running totals. Early turns score little."""
    values = [(slot, _value(word)) for slot, word in enumerate(run.words) if word]
    as_points = sum(log1p(max(0, value - 8 - 2 * slot)) for slot, value in values)
    gains = [after - before for (_, before), (_, after) in pairwise([(0, 0), *values])]
    as_totals = 1 + sum(
        UNEXPLAINED_COST if gain < 0 else log1p(max(0, gain - 20)) for gain in gains
    )
    # Labels that were not found as such go up by one.
    return min(as_points, as_totals) + sum(
        first == second == 1 for first, second in pairwise(gains)
    )


def _with_total(scores: Listed, numbers: list[Word]) -> Listed:
    """The largest other number that is about what the scores and some squares would make."""
    values, taken = [_value(word) for word in scores.words.values()], scores.taken
    sums = [sum(values), values[-1]] if values == sorted(values) else [sum(values)]
    totals = [
        word
        for word in numbers
        if word.cost < 2
        and len(word.figures) > 1
        and word.text.isdigit()
        and word.taken.isdisjoint(taken)
        if any(
            -TOTAL_OFF_BY <= _value(word) - added <= MOST_FOR_SQUARES + TOTAL_OFF_BY
            for added in sums
        )
    ]
    total = max(totals, key=_value, default=None)
    return Listed(scores.cost, scores.words | {Mark(Field.TOTAL): total}) if total else scores


def _value(word: Word) -> int:
    terms = word.text.replace(" ", "").rpartition("=")[2].split("+")
    return sum(int(term) for term in terms if term.isdigit())


def _listed(run: Run, field: Field, first_turn: int, cost: float = 0.0) -> Listed:
    return Listed(
        run.cost + cost,
        {Mark(field, turn): word for turn, word in enumerate(run.words, first_turn) if word},
    )


def _best(lists: Iterable[Listed], count: int, worth: float) -> list[Listed]:
    """The cheapest first. Those that say much the same as a cheaper one are kept only if there is room."""
    ranked = sorted(lists, key=lambda listed: listed.cost)
    kept: list[Listed] = []
    for fewest_differences in (PLAINLY_DIFFERENT, 1):
        for listed in ranked:
            if len(kept) == count or listed.cost > min(worth, ranked[0].cost + WITHIN):
                break
            if all(_differences(listed, other) >= fewest_differences for other in kept):
                kept.append(listed)
    return sorted(kept, key=lambda listed: listed.cost)


def _differences(one: Listed, other: Listed) -> int:
    """What the first says that the other does not. To fill one of its blanks is to say much more."""
    theirs = {mark: word.text.strip() for mark, word in other.words.items()}
    differing = [mark for mark, word in one.words.items() if word.text.strip() != theirs.get(mark)]
    return sum(
        1 if mark in theirs or mark.field is Field.TOTAL else PLAINLY_DIFFERENT
        for mark in differing
    )
