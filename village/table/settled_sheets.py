"""Keeps a finished game as it was when it finished.

A later release may read the same photo differently, or find a new question to ask about the photo.
So a saved sheet keeps the marks and the total that it was settled with, and is read again only when
a person gives new evidence.
"""

from __future__ import annotations

from dataclasses import replace

from village.game.marks import Game
from village.game.rules import LAST_TURN, TURNS
from village.reading.sheet_reading import Reading
from village.scoring.breakdown import Breakdown
from village.table.claims import Claims, Status, claims_about
from village.table.dice.dice_pool import RollSource
from village.table.entry import Entry, SettledMarks
from village.table.reading_cache import read_as_typed


def marks_to_keep(reading: Reading, roll_sources: tuple[RollSource, ...]) -> SettledMarks | None:
    """Return the marks to save, or `None` while the game is incomplete or any mark is in doubt."""
    if reading.doubts or reading.hard_to_read:
        return None
    if reading.breakdown.missing_rolls or reading.breakdown.last_turn < LAST_TURN:
        return None
    borrowed_rolls = tuple(
        turn for turn in TURNS if roll_sources[turn] in (RollSource.TABLE, RollSource.OTHER_SHEETS)
    )
    return SettledMarks(
        game=reading.game,
        borrowed_rolls=borrowed_rolls,
        view_index=reading.view_index,
        overruled=reading.overruled,
        habits=reading.habits,
        summed_rolls=reading.summed_rolls,
    )


def total_that_stands(entry: Entry, reading: Reading) -> int | None:
    """Return the total that the sheet was saved with, or `None` if we must count the sheet anew.

    A saved total stands while its table is unchanged. After another sheet has changed, the total
    still stands as long as this sheet is read with the same marks and the same dice as before.
    """
    settled = entry.settled
    if not settled:
        return None
    keeps_its_marks = settled.marks is not None and _is_same_game(settled.marks.game, reading.game)
    if settled.is_table_unchanged or keeps_its_marks:
        return settled.total
    return None


def _is_same_game(first: Game, second: Game) -> bool:
    """Whether two games have the same marks, apart from the order of each roll's two dice."""

    def with_lower_dice_first(game: Game) -> Game:
        return replace(game, rolls=tuple(roll.ordered() if roll else None for roll in game.rolls))

    return with_lower_dice_first(first) == with_lower_dice_first(second)


def with_settled_total(reading: Reading, total: int) -> tuple[Reading, Claims]:
    """Return the reading and the claims for a sheet that was saved as `scored` with this total.

    Earlier releases saved only the total, and not the marks. So if we are now in doubt about a
    mark, we try each of its options, and take the option that gives the saved total. If no option
    gives that total, we still state the total, but show no turns for it.
    """
    without_doubts = replace(reading, doubts=(), hard_to_read=False)
    for game in _games_within_doubts(reading):
        candidate = without_doubts if game == reading.game else read_as_typed(game, without_doubts)
        claims = claims_about(candidate)
        is_scored = claims.status(has_questions=False) is Status.SCORED
        if is_scored and claims.breakdown.total == total:
            return candidate, claims

    as_saved = Breakdown(
        basis=reading.breakdown.basis,
        squares=reading.breakdown.squares,
        last_turn=LAST_TURN,
        missing_rolls=(),
        total=total,
        total_range=(total, total),
    )
    return replace(without_doubts, overruled=()), Claims(as_saved, own_total=reading.game.own_total)


def _games_within_doubts(reading: Reading) -> list[Game]:
    """Return the game as read, and then each game that differs from it in one doubted mark."""
    games = [reading.game]
    for doubt in reading.doubts:
        for option in doubt.options:
            game = reading.game.with_mark(doubt.mark, option)
            if game not in games:
                games.append(game)
    return games
