"""What the dice of a sheet's game allowed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from village.analysis.estimate.total_estimate import highest_order
from village.analysis.hindsight.best_change import Hindsight, best_change, legal_total
from village.game.board import CELLS, COLUMNS
from village.game.marks import Game, Rolls
from village.game.rules import SETUP, Roll
from village.scoring.breakdown import score_game
from village.table.result import Result


def has_hindsight(result: Result) -> bool:
    """It takes all nine rolls, and a village that was built with them."""
    return bool(
        result.game and all(result.game.rolls[1:]) and result.breakdown and result.breakdown.turns
    )


def with_hindsight(result: Result, table: Sequence[Result]) -> Result:
    if not (result.game and has_hindsight(result)):
        return result
    from village.analysis.hindsight.best_village import best_game

    rolls = result.game.rolls
    best = _with_rolls(best_game(_unordered(rolls)), rolls)
    best_total = legal_total(best) or 0
    for other in table:
        highest = (
            other.breakdown.total_range[1] if other.breakdown and other.breakdown.total_range else 0
        )
        if (
            other.game
            and highest > best_total
            and _unordered(other.game.rolls[1:]) == _unordered(rolls[1:])
        ):
            theirs = _with_rolls(highest_order(other.game), rolls)
            if (total := legal_total(theirs) or 0) > best_total:
                best, best_total = theirs, total
    own = as_played(result)
    change = best_change(own) if legal_total(own) is not None else None
    return replace(result, hindsight=Hindsight(best, score_game(best), change))


def _unordered(rolls: Rolls) -> Rolls:
    return tuple(roll and roll.ordered() for roll in rolls)


def _with_rolls(game: Game, rolls: Rolls) -> Game:
    """Only the village and its turns, with these dice. A setup that has none is given those that it was built with."""
    faces = [cell % COLUMNS + 1 for cell in CELLS if game.turns[cell] == SETUP]
    setup = rolls[SETUP] or (Roll(*faces) if len(faces) == 2 else None)
    return Game(game.village, (setup, *rolls[1:]), game.turns)


def as_played(result: Result) -> Game:
    """In the order that the breakdown shows."""
    assert result.game and result.shown
    turns = {cell: turn.number for turn in result.shown.turns for cell in turn.built}
    return _with_rolls(replace(result.game, turns=tuple(map(turns.get, CELLS))), result.game.rolls)
