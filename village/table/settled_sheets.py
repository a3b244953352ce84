"""Keeping a finished game as it was finished.

A later release may read the same photo differently, or find a new question to ask about it. So a saved sheet keeps the
marks and the total that it was settled with, and is read again only when a person gives new evidence.
"""

from __future__ import annotations

from dataclasses import replace

from village.game.rules import LAST_TURN, TURNS
from village.reading.sheet_reading import Reading
from village.scoring.breakdown import Breakdown
from village.table.claims import Claims, Status, claims_about
from village.table.dice.dice_pool import RollSource
from village.table.entry import SettledMarks
from village.table.reading_cache import read_as_typed


def marks_to_keep(reading: Reading, roll_sources: tuple[RollSource, ...]) -> SettledMarks | None:
    """Returns `None` while the game is unfinished, or any of its marks is in doubt."""
    breakdown = reading.breakdown
    if (
        reading.doubts
        or reading.hard_to_read
        or breakdown.missing_rolls
        or breakdown.last_turn < LAST_TURN
    ):
        return None
    borrowed = [
        turn for turn in TURNS if roll_sources[turn] in (RollSource.TABLE, RollSource.OTHER_SHEETS)
    ]
    return SettledMarks(
        game=reading.game,
        borrowed_rolls=tuple(borrowed),
        view_index=reading.view_index,
        overruled=reading.overruled,
        habits=reading.habits,
        summed_rolls=reading.summed_rolls,
    )


def with_settled_total(reading: Reading, total: int) -> tuple[Reading, Claims]:
    """The reading and the claims for a sheet that was saved as `scored` with this total.

    Earlier releases saved only the total, and not the marks. If today's reader is in doubt about a mark, the total
    shows which value the mark was settled with. If no reading gives the total, it stands without a breakdown.
    """
    alternatives = (
        reading.game.with_mark(doubt.mark, option)
        for doubt in reading.doubts
        for option in doubt.options
    )
    without_doubts = replace(reading, doubts=(), hard_to_read=False)
    for game in dict.fromkeys((reading.game, *alternatives)):
        tried = without_doubts if game == reading.game else read_as_typed(game, without_doubts)
        claims = claims_about(tried)
        if claims.status(has_questions=False) is Status.SCORED and claims.breakdown.total == total:
            return tried, claims
    found = reading.breakdown
    as_saved = Breakdown(
        found.basis, found.squares, LAST_TURN, (), total=total, total_range=(total, total)
    )
    return replace(without_doubts, overruled=()), Claims(as_saved)
