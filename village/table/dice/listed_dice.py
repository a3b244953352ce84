"""Decides what a photographed list of rolls says, by checking it against the sheets' drawings."""

from __future__ import annotations

from collections.abc import Sequence

from village.game.marks import Field, Rolls
from village.reading.sheet_reading import Reading, RollCosts
from village.table.dice.dice_pool import likeliest_rolls
from village.table.dice.game_sorting import FEW_BREAKS
from village.table.entry import Entry
from village.table.reading_cache import Reader

# One sheet that fits the list is enough. We try up to this many sheets, in case the first sheets
# are from another game or are hard to read.
MAX_SHEETS_TRIED = 3


def settled_rolls(lists: Sequence[RollCosts], entries: Sequence[Entry], reader: Reader) -> Rolls:
    """Return the rolls of a photographed list. `lists` are the ways to read it, likeliest first.

    A roll is `None` if it stays in doubt and matters to the sheet that we check the list against.
    If no sheet fits the list, we return the rolls that are likeliest by their ink alone.
    """
    sheets = [entry for entry in entries if not entry.failure]
    for sheet in sheets[:MAX_SHEETS_TRIED]:
        listed, reading = _best_fitting_list(lists, sheet.without_rolls(), reader)
        breakdown = reading.breakdown
        if breakdown.turns and len(breakdown.rule_breaks) <= FEW_BREAKS:
            return _confirmed_rolls(listed, reading)
    return likeliest_rolls(lists[0])


def _best_fitting_list(
    lists: Sequence[RollCosts], sheet: Entry, reader: Reader
) -> tuple[RollCosts, Reading]:
    """Return the way to read the list that suits a sheet best, and the sheet as read with it."""
    readings = []
    for listed in lists:
        reading = reader.read(sheet, listed)
        if _fault_count(reading) == 0:
            return listed, reading
        readings.append(reading)
    best_reading = min(readings, key=_fault_count)
    return lists[readings.index(best_reading)], best_reading


def _confirmed_rolls(listed: RollCosts, reading: Reading) -> Rolls:
    """Return the reading's roll for each turn that is on the list and is not in doubt."""
    doubted_turns = {doubt.mark.at for doubt in reading.doubts if doubt.mark.field is Field.ROLL}
    return tuple(
        roll if listed[turn] and turn not in doubted_turns else None
        for turn, roll in enumerate(reading.game.rolls)
    )


def _fault_count(reading: Reading) -> int:
    """Return the number of signs that a sheet was read with the wrong dice."""
    return (
        len(reading.breakdown.slips)
        + len(reading.breakdown.missing_rolls)
        + len(reading.overruled)
        + int(reading.hard_to_read)
    )
