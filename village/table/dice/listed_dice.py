"""Dice that were read from a photo of a list. The sheets' drawings vouch for them."""

from __future__ import annotations

from collections.abc import Sequence

from village.game.marks import Field, Rolls
from village.reading.sheet_reading import Reading, RollCosts
from village.table.dice.game_sorting import FEW_BREAKS
from village.table.entry import Entry
from village.table.reading_cache import Reader

# One sheet that fits is enough. So many are tried, in case the first are of another game or hard to read.
SHEETS_TRIED = 3


def settled_rolls(lists: Sequence[RollCosts], entries: Sequence[Entry], reader: Reader) -> Rolls:
    """`lists` are the ways to read it, the likeliest first. A roll that stays in doubt, and matters, is unknown."""
    for entry in [entry for entry in entries if not entry.failure][:SHEETS_TRIED]:
        tried: list[tuple[RollCosts, Reading]] = []
        for listed in lists:
            tried.append((listed, reader.read(entry.without_rolls(), listed)))
            if not _faults(tried[-1][1]):
                break
        listed, reading = min(tried, key=lambda pair: _faults(pair[1]))
        if reading.breakdown.turns and len(reading.breakdown.rule_breaks) <= FEW_BREAKS:
            doubted = {doubt.mark.at for doubt in reading.doubts if doubt.mark.field is Field.ROLL}
            pairs = enumerate(zip(listed, reading.game.rolls, strict=True))
            return tuple(
                roll if costs and turn not in doubted else None for turn, (costs, roll) in pairs
            )
    return tuple(next(iter(costs), None) for costs in lists[0])


def _faults(reading: Reading) -> int:
    found = reading.breakdown
    return (
        len(found.slips) + len(found.missing_rolls) + len(reading.overruled) + reading.hard_to_read
    )
