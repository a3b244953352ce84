"""Turns the probabilities of a field's figures into the costs of what the whole field may say.

A field holds a turn number, a roll, or a number of points. A figure is one place in a field, so
the score "12" has two figures.
"""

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

# The probabilities of one figure: first the ten digits, and then the classes of `Figure`.
Probabilities = Sequence[float]
# The figures of each field on a sheet, from left to right.
Numbers = Mapping[Mark, Sequence[Probabilities]]
# A figure that is certainly blank.
BLANK: Probabilities = [float(value == Figure.BLANK) for value in range(FIGURE_VALUES)]
# Adding this to a probability keeps its logarithm finite, and keeps a divisor from being 0.
TINY = 1e-30

_Reading = TypeVar("_Reading")


def as_costs(likelihoods: Mapping[_Reading, float]) -> dict[_Reading, float]:
    """Returns the cost of each reading, with the cheapest reading first and at a cost of 0.

    Readings that would cost more than `MAX_COST` are left out.
    """
    best = max(likelihoods.values()) + TINY
    min_likelihood = best * exp(-MAX_COST) - TINY
    kept = [reading for reading in likelihoods if likelihoods[reading] >= min_likelihood]
    kept.sort(key=likelihoods.__getitem__, reverse=True)
    return {reading: log(best / (likelihoods[reading] + TINY)) for reading in kept}


@dataclass(frozen=True)
class TurnNumber:
    """What a cell's turn number says about when the cell was drawn. By default it says nothing."""

    # For each turn, the cost of supposing that the cell was drawn in that turn.
    costs: tuple[float, ...] = ANY_TURN
    # For each turn, the number that we report as written if the cell was drawn in that turn. This
    # is the turn itself, or `None` if the ink is likelier a blank or a scribble than that digit.
    reads_as: tuple[int | None, ...] = (None,) * len(TURNS)
    # The number that the ink looks most like, without any help from the rules.
    face_value: int | None = None

    @classmethod
    def read(cls, figure: Probabilities, blank_weight: float, costs: Costs) -> TurnNumber:
        """Reads a turn number from its ink. `blank_weight` scales the probability of a blank."""
        # A blank or a scribble suits every turn equally well.
        blank = figure[Figure.BLANK] * blank_weight
        scribble = figure[Figure.UNKNOWN] * costs.scribble
        says_nothing = blank + scribble + TINY
        likeliest_turn = max(TURNS, key=figure.__getitem__)
        best = figure[likeliest_turn] + says_nothing
        turn_costs = [log(best / (figure[turn] + says_nothing)) for turn in TURNS]
        reads_as = [turn if figure[turn] > says_nothing else None for turn in TURNS]
        return cls(
            costs=tuple(turn_costs),
            reads_as=tuple(reads_as),
            face_value=reads_as[likeliest_turn],
        )

    @classmethod
    def answered(cls, answer: Value) -> TurnNumber:
        """Returns the turn number that a person gave. The answer `None` allows every turn."""
        if not isinstance(answer, int):
            return cls()
        return cls(
            costs=tuple(0.0 if turn == answer else RULED_OUT for turn in TURNS),
            reads_as=(answer,) * len(TURNS),
            face_value=answer,
        )


def is_written(figures: Sequence[Probabilities]) -> bool:
    """Returns whether any figure of a field is probably neither blank nor a scribble."""
    return any(figure[Figure.BLANK] + figure[Figure.UNKNOWN] < 0.5 for figure in figures)


def _is_hidden(figures: Sequence[Probabilities]) -> bool:
    """Returns whether any figure of a field is probably covered or scribbled over."""
    return any(figure[Figure.UNKNOWN] > 0.5 for figure in figures)


def is_clear(readings: Mapping[_Reading, float], costs: Costs) -> bool:
    """Returns whether a field has exactly one plausible reading."""
    return sum(cost < costs.margin for cost in readings.values()) == 1


def cost_in_either_order(readings: Mapping[Roll, float], roll: Roll) -> float:
    """Returns the cost of reading a field as this roll, whichever die is written first."""
    swapped = Roll(roll.second, roll.first)
    return min(readings.get(roll, inf), readings.get(swapped, inf))


def _roll_fields(numbers: Numbers) -> list[Sequence[Probabilities]]:
    """Returns the figures of each turn's roll."""
    return [numbers.get(Mark(Field.ROLL, turn), ()) for turn in TURNS]


def has_dice_sums(numbers: Numbers) -> bool:
    """Returns whether the player wrote the sum of each roll, and not its two dice.

    We suppose so if at least about half of the written rolls, and more than two, have one figure.
    """
    written_rolls = list(filter(is_written, _roll_fields(numbers)))
    rolls_with_one_figure = 0
    for dice in written_rolls:
        if any(die[Figure.BLANK] > 0.5 for die in dice):
            rolls_with_one_figure += 1
    return rolls_with_one_figure > max(2, len(written_rolls) / 2 - 1)


def roll_costs(numbers: Numbers, costs: Costs, is_fully_numbered: bool = False) -> RollCosts:
    """Returns the rolls that the sheet may show for each turn, with the dice in written order.

    A turn has no readings if its roll is not written. An illegible roll gets no readings either, in
    two cases: if the sheet has too many illegible rolls, or if the drawings have turn numbers
    (`is_fully_numbered`), because the search can then work the roll out from the drawings.
    """
    fields = _roll_fields(numbers)
    if has_dice_sums(numbers):
        sums_by_turn = [number_costs(figures, costs) for figures in fields]
        return tuple(_rolls_that_add_up(sums, costs) for sums in sums_by_turn)

    unwritten_count = sum(not is_written(dice) for dice in fields)
    are_most_written = unwritten_count <= costs.max_illegible_rolls
    rolls = []
    for dice in fields:
        # If the other rolls are written, a roll that is hidden or scribbled over was written too.
        if is_written(dice) or (are_most_written and _is_hidden(dice)):
            rolls.append(_costs_of_one_roll(dice, costs))
        else:
            rolls.append({})

    illegible_turns = [turn for turn in TURNS if _is_illegible(rolls[turn])]
    if is_fully_numbered or len(illegible_turns) > costs.max_illegible_rolls:
        for turn in illegible_turns:
            rolls[turn] = {}
    return tuple(rolls)


def _rolls_that_add_up(sums: NumberCosts, costs: Costs) -> dict[Roll, float]:
    """Returns the cost of each roll, from the readings of the sum of its dice."""
    if not sums:
        return {}
    likelihoods = {}
    for roll in ALL_ROLLS:
        cost_of_sum = sums.get(sum(roll), inf)
        likelihoods[roll] = exp(-cost_of_sum) + costs.miscopied_die
    return as_costs(likelihoods)


def _is_illegible(readings: Mapping[Roll, float]) -> bool:
    """Returns whether the likeliest reading is less likely than all the others together."""
    # The likeliest reading costs 0, so it adds exactly 1 to this sum.
    return sum(exp(-cost) for cost in readings.values()) > 2


def _costs_of_one_roll(dice: Sequence[Probabilities], costs: Costs) -> dict[Roll, float]:
    """Returns the cost of each roll, with its dice in whichever order suits the ink better."""
    left, right = (_face_likelihoods(die, costs) for die in dice)
    likelihoods = {}
    for roll in ALL_ROLLS:
        low, high = roll
        low_first = left[low] * right[high]
        high_first = left[high] * right[low]
        if low_first >= high_first:
            likelihoods[roll] = low_first
        else:
            likelihoods[Roll(high, low)] = high_first
    return as_costs(likelihoods)


def _face_likelihoods(die: Probabilities, costs: Costs) -> dict[int, float]:
    return {face: die[face] + costs.miscopied_die for face in FACES}


def number_costs(figures: Sequence[Probabilities], costs: Costs) -> NumberCosts:
    """Returns the readings of a score, the squares or the total.

    The number may be written as a sum. Both "4+1" and "4+1=5" are read as 5. If there is an equals
    sign, only what follows the sign counts.
    """
    if not is_written(figures):
        return {}
    likelihoods: dict[int | None, float] = {}
    for text, likelihood in _spellings(figures, costs).items():
        if not text.strip():
            # This spelling is all blanks, although the field has ink. The ink must be a scribble.
            likelihoods[None] = likelihoods.get(None, 0) + likelihood * costs.scribble
            continue
        after_equals = text.rpartition("=")[2]
        terms = [term.strip() for term in after_equals.split("+")]
        if all(term.isdigit() for term in terms):
            number = sum(map(int, terms))
            likelihoods[number] = likelihoods.get(number, 0) + likelihood
    return as_costs(likelihoods) if likelihoods else {}


def _spellings(figures: Sequence[Probabilities], costs: Costs) -> dict[str, float]:
    """Returns the likelihood of each text that the figures may spell, such as " 7" or "4+1".

    A blank figure is spelt as a space. Texts that would cost more than `MAX_COST` are left out.
    """
    spellings = {"": 1.0}
    for figure in figures:
        characters = _character_likelihoods(figure, costs)
        best = max(spellings.values()) * max(characters.values())
        min_likelihood = best * exp(-MAX_COST)
        longer_spellings = {}
        for text, text_likelihood in spellings.items():
            for character, character_likelihood in characters.items():
                likelihood = text_likelihood * character_likelihood
                if likelihood >= min_likelihood:
                    longer_spellings[text + character] = likelihood
        spellings = longer_spellings
    return spellings


def _character_likelihoods(figure: Probabilities, costs: Costs) -> dict[str, float]:
    # A scribble may hide any digit, or nothing.
    hidden = figure[Figure.UNKNOWN] * costs.scribble
    characters = {str(digit): figure[digit] + hidden for digit in DIGITS}
    # A stroke means that nothing was scored.
    characters["0"] += figure[Figure.STROKE]
    characters["+"] = figure[Figure.PLUS]
    characters["="] = figure[Figure.EQUALS]
    characters[" "] = figure[Figure.BLANK] + hidden
    return characters
