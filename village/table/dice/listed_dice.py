"""Decides what a photographed list of rolls says, by checking it against the sheets' drawings."""

from __future__ import annotations

from collections.abc import Sequence

from village.game.marks import Field, Rolls
from village.reading.scan import Scan
from village.reading.sheet_reading import Reading, RollCosts
from village.scoring.breakdown import Basis
from village.scoring.search.game_search import MANY_BREAKS
from village.table.asking.better_photo import retake_advice
from village.table.dice.dice_pool import likeliest_rolls
from village.table.dice.game_sorting import FEW_BREAKS
from village.table.entry import Entry
from village.table.reading_cache import Reader
from village.words import Text, VillageError

# We accept a list as soon as one sheet fits it. A list can often be read in several ways, and we
# try all of them on each of the first sheets, up to this many. One sheet would be too few, since it
# may be from another game or be hard to read. Trying every way is slow, so we try only the
# likeliest way on the remaining sheets.
MAX_SHEETS_TRIED_FULLY = 3
# Almost any numbers fit a small village with a rule break or two. So a village confirms a list
# only if it has at least this many drawings for each rule break.
DRAWINGS_PER_BREAK = 5
# If a list has fewer than ten rolls, we may have missed a roll and put others in the wrong turns.
# Such a shift shows up as two or more rule breaks. So a village confirms a short list only if it
# has at most this many rule breaks.
MAX_BREAKS_WITH_A_SHORT_LIST = 1


def settled_rolls(
    lists: Sequence[RollCosts], entries: Sequence[Entry], reader: Reader, name: str = "--rolls"
) -> Rolls:
    """Return the rolls of a photographed list. `lists` are the ways to read it, likeliest first.

    A roll is `None` if it stays in doubt and matters to the sheet that we check the list against.
    If there is no legible sheet to check the list against, we return the rolls that the handwriting
    alone makes likeliest.

    Raise VillageError if there are legible sheets and the list fits none of them. The error blames
    the list's photo, which it calls `name`, and never a village. That is because the photo may show
    something else: a row of a golf score card looks just like a list of dice.
    """
    sheets = [entry.without_rolls() for entry in entries if not entry.failure]
    for index, sheet in enumerate(sheets):
        ways = lists if index < MAX_SHEETS_TRIED_FULLY else lists[:1]
        listed, reading = _best_fitting_list(ways, sheet, reader)
        if _confirms_the_list(listed, reading):
            return _confirmed_rolls(listed, reading)
    if any(_is_legible(sheet, reader) for sheet in sheets):
        raise VillageError(Text("error.list_fits_no_sheet", name=name))
    return likeliest_rolls(lists[0])


def _confirms_the_list(listed: RollCosts, reading: Reading) -> bool:
    """Whether a sheet fits the dice that it was read with better than it would by chance."""
    breakdown = reading.breakdown
    if not all(listed):
        max_breaks = MAX_BREAKS_WITH_A_SHORT_LIST
    elif breakdown.basis is Basis.TURNS:
        # Turn numbers tie each drawing to one roll, so other dice would break many more rules.
        max_breaks = MANY_BREAKS
    else:
        max_breaks = FEW_BREAKS
    max_breaks = min(max_breaks, len(reading.game.village.drawn()) // DRAWINGS_PER_BREAK)
    return bool(breakdown.turns) and len(breakdown.rule_breaks) <= max_breaks


def _is_legible(sheet: Entry, reader: Reader) -> bool:
    """Whether we read a village so well that, if a list does not fit it, the list is at fault."""
    if not isinstance(sheet.content, Scan):
        return True
    return not sheet.content.objection and not retake_advice(sheet, reader.read(sheet))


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
