"""From the probabilities of a field's figures to the costs of what it may say: a turn, a roll or a number."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, inf, log
from typing import TypeVar

from village.game.marks import Field, Mark, Value
from village.game.rules import ALL_ROLLS, FACES, TURNS, Roll
from village.reading.costs import MAX_COST, Costs
from village.reading.mark_classes import DIGITS, FIGURE_VALUES, Figure
from village.reading.sheet_reading import NumberCosts, RollCosts
from village.scoring.evidence import ANY_TURN, RULED_OUT

# Of one figure: the digits, then the classes of `Figure`.
Probabilities = Sequence[float]
# The figures of each number, left to right.
Numbers = Mapping[Mark, Sequence[Probabilities]]
BLANK: Probabilities = [float(value == Figure.BLANK) for value in range(FIGURE_VALUES)]
# Keeps a logarithm finite.
TINY = 1e-30
_K = TypeVar("_K")


def as_costs(likelihoods: Mapping[_K, float], max_cost: float = MAX_COST) -> dict[_K, float]:
    """The cheapest first, at 0."""
    best = max(likelihoods.values()) + TINY
    least = best * exp(-max_cost) - TINY
    kept = sorted(
        [key for key in likelihoods if likelihoods[key] >= least],
        key=likelihoods.__getitem__,
        reverse=True,
    )
    return {key: log(best / (likelihoods[key] + TINY)) for key in kept}


@dataclass(frozen=True)
class TurnNumber:
    """`costs[t]` is the cost of the cell being from turn t, and `reads_as[t]` what is then written in it."""

    costs: tuple[float, ...] = ANY_TURN
    reads_as: tuple[int | None, ...] = (None,) * len(TURNS)
    plainest: int | None = None

    @classmethod
    def read(cls, figure: Probabilities, blank_weight: float, costs: Costs) -> TurnNumber:
        says_nothing = (
            figure[Figure.BLANK] * blank_weight + figure[Figure.UNKNOWN] * costs.scribble + TINY
        )
        likeliest = max(TURNS, key=figure.__getitem__)
        turn_costs = [
            log((figure[likeliest] + says_nothing) / (figure[turn] + says_nothing))
            for turn in TURNS
        ]
        reads_as = [turn if figure[turn] > says_nothing else None for turn in TURNS]
        return cls(tuple(turn_costs), tuple(reads_as), reads_as[likeliest])

    @classmethod
    def answered(cls, answer: Value) -> TurnNumber:
        if not isinstance(answer, int):
            return cls()
        return cls(
            tuple(RULED_OUT * (turn != answer) for turn in TURNS), (answer,) * len(TURNS), answer
        )


def is_written(figures: Sequence[Probabilities]) -> bool:
    return any(figure[Figure.BLANK] + figure[Figure.UNKNOWN] < 0.5 for figure in figures)


def _is_hidden(figures: Sequence[Probabilities]) -> bool:
    return any(figure[Figure.UNKNOWN] > 0.5 for figure in figures)


def is_clear(readings: Mapping[Roll, float] | NumberCosts, costs: Costs) -> bool:
    return sum(cost < costs.margin for cost in readings.values()) == 1


def has_dice_sums(numbers: Numbers) -> bool:
    """Whether most rolls are one figure, and so the sum of the two dice."""
    written = [
        dice for turn in TURNS if is_written(dice := numbers.get(Mark(Field.ROLL, turn), ()))
    ]
    single = sum(any(die[Figure.BLANK] > 0.5 for die in dice) for dice in written)
    return single > max(2, len(written) / 2 - 1)


def roll_costs(numbers: Numbers, costs: Costs, is_numbered: bool = False) -> RollCosts:
    """For each turn, the rolls that the sheet may show, each with its dice in the order written.

    Where the drawings are numbered, a roll that cannot be read is left out, to be worked out from them.
    """
    written = [numbers.get(Mark(Field.ROLL, turn), ()) for turn in TURNS]
    if has_dice_sums(numbers):
        return tuple(_rolls_that_add_up(number_costs(figures, costs), costs) for figures in written)
    # Where the other rolls are written, one that is hidden or scribbled over was written too.
    nearly_all = sum(not is_written(dice) for dice in written) <= costs.max_illegible_rolls
    rolls = [
        _one_roll(dice, costs) if is_written(dice) or (nearly_all and _is_hidden(dice)) else {}
        for dice in written
    ]
    illegible = [turn for turn in TURNS if _is_illegible(rolls[turn])]
    missing = illegible if is_numbered or len(illegible) > costs.max_illegible_rolls else []
    return tuple({} if turn in missing else rolls[turn] for turn in TURNS)


def _rolls_that_add_up(sums: NumberCosts, costs: Costs) -> dict[Roll, float]:
    likelihoods = {roll: exp(-sums.get(sum(roll), inf)) + costs.miscopied_die for roll in ALL_ROLLS}
    return as_costs(likelihoods) if sums else {}


def _is_illegible(readings: Mapping[Roll, float]) -> bool:
    """Whether even its likeliest reading is less likely than all the others together."""
    return sum(exp(-cost) for cost in readings.values()) > 2


def _one_roll(dice: Sequence[Probabilities], costs: Costs) -> dict[Roll, float]:
    first, second = (_faces(die, costs) for die in dice)
    likelihoods = {}
    for roll in ALL_ROLLS:
        low, high = roll
        as_listed, swapped = first[low] * second[high], first[high] * second[low]
        likelihoods[roll if as_listed >= swapped else Roll(high, low)] = max(as_listed, swapped)
    return as_costs(likelihoods)


def _faces(die: Probabilities, costs: Costs) -> dict[int, float]:
    return {face: die[face] + costs.miscopied_die for face in FACES}


def number_costs(figures: Sequence[Probabilities], costs: Costs) -> NumberCosts:
    """A score, the squares or the total. It may be written as a sum."""
    if not is_written(figures):
        return {}
    numbers: dict[int | None, float] = {}
    for text, likelihood in _spellings(figures, costs).items():
        # Of `4+1=5`, the 5 counts.
        terms = [term.strip() for term in text.rpartition("=")[2].split("+")]
        if not text.strip() or all(term.isdigit() for term in terms):
            number = sum(map(int, terms)) if text.strip() else None
            numbers[number] = numbers.get(number, 0) + likelihood * (
                costs.scribble if number is None else 1
            )
    return as_costs(numbers) if numbers else {}


def _spellings(figures: Sequence[Probabilities], costs: Costs) -> dict[str, float]:
    """The likelihood of each plausible text, with a space for a blank box."""
    spellings = {"": 1.0}
    for figure in figures:
        hidden = figure[Figure.UNKNOWN] * costs.scribble
        letters = {str(digit): figure[digit] + hidden for digit in DIGITS}
        letters["0"] += figure[Figure.STROKE]
        letters["+"], letters["="] = figure[Figure.PLUS], figure[Figure.EQUALS]
        letters[" "] = figure[Figure.BLANK] + hidden
        least = max(spellings.values()) * max(letters.values()) * exp(-MAX_COST)
        spellings = {
            text + letter: before * here
            for text, before in spellings.items()
            for letter, here in letters.items()
            if before * here >= least
        }
    return spellings
