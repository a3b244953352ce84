"""Reads the dice and scores on a sheet from their ink alone, which needs no search."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from village.game.marks import Field, Mark, Value
from village.game.rules import TURNS
from village.reading.costs import COSTS
from village.reading.marks.field_costs import has_dice_sums, is_clear, number_costs, roll_costs
from village.reading.marks.figure_costs import Figures
from village.reading.scan import Scan, View
from village.reading.sheet_reading import RollCosts, cheapest


class Written(NamedTuple):
    """What the ink of a sheet's dice and scores says."""

    rolls: RollCosts
    # The value of each roll and each score that has only one plausible reading.
    clear: dict[Mark, Value]


# A table is scored again after every change, and each time it asks what is written on every sheet.
# So we remember the result for the likeliest view of each scan.
_likeliest_view_cache: WeakKeyDictionary[Scan, Written] = WeakKeyDictionary()


def written_on(scan: Scan, view_index: int = 0) -> Written:
    """Returns the dice and scores that are written in one view of the scan."""
    if view_index != 0:
        return _read(scan.views[view_index])
    if scan not in _likeliest_view_cache:
        _likeliest_view_cache[scan] = _read(scan.views[0])
    return _likeliest_view_cache[scan]


def _read(view: View) -> Written:
    numbers = Figures(view).numbers(COSTS.figure_weight)
    # If the player wrote only the sum of each roll, we report no dice at all. Sums are not enough
    # to tell which game a sheet is from, or to stand in for the missing dice of another sheet.
    rolls = ({},) * len(TURNS) if has_dice_sums(numbers) else roll_costs(numbers, COSTS)
    clear: dict[Mark, Value] = {}
    for turn in TURNS:
        if is_clear(rolls[turn], COSTS):
            clear[Mark(Field.ROLL, turn)] = cheapest(rolls[turn])
        score_mark = Mark(Field.SCORE, turn)
        scores = number_costs(numbers.get(score_mark, ()), COSTS)
        if is_clear(scores, COSTS):
            clear[score_mark] = cheapest(scores)
    return Written(rolls, clear)
