"""The lists of dice and of scores in some free writing. Several are offered, and the rules choose among them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from math import log, log1p
from typing import NamedTuple

from village.reading.costs import COSTS
from village.reading.fields import roll_costs
from village.reading.runs import Run, Runs
from village.reading.spacing import Lines, Sighting, Word
from village.reading.verdict import RollCosts
from village.scoring.board import SQUARE_POINTS
from village.scoring.game import Field, Mark
from village.scoring.rules import LAST_TURN, TURNS

# In nats: how much likelier a flawless run is to be a list of that kind than to be chance. One that costs more is not.
LABELS_WORTH, DICE_WORTH, SCORES_WORTH = 22.0, 34.0, 26.0
# Nine rolls with no setup, and nine with the last turn's not found.
NO_SETUP_COST, NO_LAST_ROLL_COST = 2.5, 7.0
# A list is offered if it costs at most this much more than the best of its kind; and at most so many are.
WITHIN, DICE_OFFERED, SCORES_OFFERED, PAIRINGS_OFFERED = 10.0, 3, 4, 6
# The fewest figures that a list can have.
FEWEST_FIGURES = 7
# A total is within this of the scores' sum, but for the squares, which make at most so much.
TOTAL_OFF_BY, MOST_FOR_SQUARES = 12, 4 * SQUARE_POINTS


class Listed(NamedTuple):
    """Which words are which marks."""

    cost: float
    words: dict[Mark, Word]

    @property
    def taken(self) -> set[Sighting]:
        return {figure for word in self.words.values() for figure in word.taken}

    @property
    def rolls(self) -> RollCosts:
        numbers = {mark: [figure.probabilities for figure in word.figures] for mark, word in self.words.items()}
        return roll_costs(numbers, COSTS)


def dice_lists(figures: Sequence[Sighting]) -> list[Listed]:
    """The likeliest first."""
    lines = Lines(figures)
    return _dice(lines, _labels(lines.numbers(), lines))


def dice_and_scores(figures: Sequence[Sighting]) -> list[Listed]:
    """Ways to take some of the figures for dice, scores and a total, the likeliest first. One may take none."""
    lines = Lines(figures)
    numbers = lines.numbers()
    labels = _labels(numbers, lines)
    pairings: list[Listed] = []
    score_lists: dict[frozenset[Sighting], list[Listed]] = {}
    for dice in (*_dice(lines, labels), Listed(DICE_WORTH, {})):
        if pairings and dice.cost > pairings[0].cost + SCORES_WORTH:
            continue
        taken = frozenset(labels | dice.taken)
        if taken not in score_lists:
            score_lists[taken] = _scores(numbers, lines, taken)
        for scores in (*score_lists[taken], Listed(SCORES_WORTH, {})):
            pairings.append(Listed(dice.cost + scores.cost, dice.words | scores.words))
    return _best(pairings, PAIRINGS_OFFERED, within=SCORES_WORTH)


def _labels(numbers: list[Word], lines: Lines) -> set[Sighting]:
    """The figures that only number the turns: from 0 or 1, to 9 or 10."""
    runs = Runs([word for word in numbers if len(word.figures) < 3], lines)
    found = []
    for first, lengths in ((0, [len(TURNS)]), (1, [LAST_TURN, len(TURNS)])):

        def misread(word: Word, slot: int, first: int = first) -> float:
            return -log(word.probability_of(first + slot) + 0.003)

        found += runs.find(lengths, LABELS_WORTH, misread)
    best = min(found, key=lambda run: run.cost - 2 * len(run.words), default=None)
    return {figure for word in best.words if word for figure in word.taken} if best else set()


def _dice(lines: Lines, labels: Collection[Sighting]) -> list[Listed]:
    found = []
    for run in Runs(lines.rolls(), lines, labels).find([LAST_TURN, len(TURNS)], DICE_WORTH, ends_alone=True):
        if len(run.words) == len(TURNS):
            found.append(_listed(run, Field.ROLL, 0))
        else:
            found += [_listed(run, Field.ROLL, 1, NO_SETUP_COST), _listed(run, Field.ROLL, 0, NO_LAST_ROLL_COST)]
    return _best(found, DICE_OFFERED, WITHIN)


def _scores(numbers: list[Word], lines: Lines, taken: Collection[Sighting]) -> list[Listed]:
    def too_large(word: Word, slot: int) -> float:
        """Gently, since they may be running totals."""
        return 0.5 * log1p(max(0, _value(word) - 12 * (slot + 1)))

    runs = Runs(numbers, lines, taken).find([LAST_TURN], SCORES_WORTH, too_large)
    found = _best((_listed(run, Field.SCORE, 1) for run in runs), SCORES_OFFERED, WITHIN)
    return [_with_total(scores, [word for word in numbers if word.taken.isdisjoint(taken)]) for scores in found]


def _with_total(scores: Listed, numbers: list[Word]) -> Listed:
    """The largest other number that is about what the scores and some squares would make."""
    values, taken = [_value(word) for word in scores.words.values()], scores.taken
    sums = [sum(values), values[-1]] if values == sorted(values) else [sum(values)]
    totals = [
        word
        for word in numbers
        if word.cost < 2 and len(word.figures) > 1 and word.text.isdigit() and word.taken.isdisjoint(taken)
        if any(-TOTAL_OFF_BY <= _value(word) - added <= MOST_FOR_SQUARES + TOTAL_OFF_BY for added in sums)
    ]
    total = max(totals, key=_value, default=None)
    return Listed(scores.cost, scores.words | {Mark(Field.TOTAL): total}) if total else scores


def _value(word: Word) -> int:
    terms = word.text.replace(" ", "").rpartition("=")[2].split("+")
    return sum(int(term) for term in terms if term.isdigit())


def _listed(run: Run, field: Field, first_turn: int, cost: float = 0.0) -> Listed:
    return Listed(run.cost + cost, {Mark(field, turn): word for turn, word in enumerate(run.words, first_turn) if word})


def _best(lists: Iterable[Listed], count: int, within: float) -> list[Listed]:
    """Of those that say the same, only the cheapest."""
    kept: dict[object, Listed] = {}
    for listed in sorted(lists, key=lambda listed: listed.cost):
        least = next(iter(kept.values()), listed).cost
        if len(kept) == count or listed.cost > least + within:
            break
        kept.setdefault(tuple((mark, word.text.strip()) for mark, word in listed.words.items()), listed)
    return list(kept.values())
