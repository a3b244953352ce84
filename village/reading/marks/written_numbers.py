"""The dice and scores on a sheet by their ink alone, which takes no search."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from village.game.marks import Field, Mark, Value
from village.game.rules import TURNS, Roll
from village.reading.costs import COSTS
from village.reading.marks.field_costs import has_dice_sums, is_clear, number_costs, roll_costs
from village.reading.marks.figure_costs import Figures
from village.reading.scan import Scan, View
from village.reading.sheet_reading import NumberCosts, RollCosts


class Written(NamedTuple):
    rolls: RollCosts
    # The rolls and scores that are clear on their own.
    clear: dict[Mark, Value]


# A table is scored again after each change, and asks this of every sheet.
_known: WeakKeyDictionary[Scan, Written] = WeakKeyDictionary()


def written_on(scan: Scan, view_index: int = 0) -> Written:
    if view_index:
        return _read(scan.views[view_index])
    if scan not in _known:
        _known[scan] = _read(scan.views[0])
    return _known[scan]


def _read(view: View) -> Written:
    numbers = Figures(view).numbers(COSTS.figure_weight)
    # A sum does not say which game a sheet is from, nor tell another sheet its dice.
    rolls = ({},) * len(TURNS) if has_dice_sums(numbers) else roll_costs(numbers, COSTS)
    readings: dict[Mark, Mapping[Roll, float] | NumberCosts] = {}
    for turn in TURNS:
        score = Mark(Field.SCORE, turn)
        readings[Mark(Field.ROLL, turn)] = rolls[turn]
        readings[score] = number_costs(numbers.get(score, ()), COSTS)
    return Written(
        rolls,
        {mark: next(iter(found)) for mark, found in readings.items() if is_clear(found, COSTS)},
    )
