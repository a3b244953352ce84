"""Adds hindsight to a scored sheet: the best village that we can find for the same dice."""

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
    """Whether the sheet has all nine rolls, and a village that we could score with those rolls."""
    if not (result.game and result.breakdown):
        return False
    return all(result.game.rolls[1:]) and bool(result.breakdown.turns)


def with_hindsight(result: Result, table: Sequence[Result]) -> Result:
    """Return the result with its `hindsight`, or unchanged if the sheet cannot have any.

    `table` holds the results of all the sheets that were scored together with this sheet.
    """
    if not (result.game and has_hindsight(result)):
        return result
    best = _best_known_game(result.game.rolls, table)
    played = as_played(result)
    is_legal = legal_total(played) is not None
    change = best_change(played) if is_legal else None
    return replace(result, hindsight=Hindsight(best, score_game(best), change))


def as_played(result: Result) -> Game:
    """Return the sheet's game, with turn numbers from the building order that reports show."""
    assert result.game and result.shown
    turn_by_cell = {}
    for turn in result.shown.turns:
        for cell in turn.built:
            turn_by_cell[cell] = turn.number
    turns = tuple(turn_by_cell.get(cell) for cell in CELLS)
    return _with_rolls(replace(result.game, turns=turns), result.game.rolls)


def _best_known_game(rolls: Rolls, table: Sequence[Result]) -> Game:
    """Return the game that our search finds for these rolls, or a player's game that beats it.

    The search may miss the best village. We must not call a village the best when a player at the
    same table built a better village with the same dice.
    """
    from village.analysis.hindsight.best_village import best_game

    best = _with_rolls(best_game(_lower_die_first(rolls)), rolls)
    best_total = legal_total(best) or 0
    for other in table:
        if not other.game or _highest_possible_total(other) <= best_total:
            continue
        if _lower_die_first(other.game.rolls[1:]) != _lower_die_first(rolls[1:]):
            continue
        players_game = _with_rolls(highest_order(other.game), rolls)
        players_total = legal_total(players_game) or 0
        if players_total > best_total:
            best = players_game
            best_total = players_total
    return best


def _highest_possible_total(result: Result) -> int:
    if not (result.breakdown and result.breakdown.total_range):
        return 0
    _, highest = result.breakdown.total_range
    return highest


def _lower_die_first(rolls: Rolls) -> Rolls:
    return tuple(roll.ordered() if roll else None for roll in rolls)


def _with_rolls(game: Game, rolls: Rolls) -> Game:
    """Return a game that has only this game's village and turn numbers, and the given rolls.

    If the setup has no roll, we take its dice from the columns of the two setup drawings.
    """
    setup_roll = rolls[SETUP]
    if not setup_roll:
        faces = [cell % COLUMNS + 1 for cell in CELLS if game.turns[cell] == SETUP]
        if len(faces) == 2:
            setup_roll = Roll(*faces)
    return Game(game.village, (setup_roll, *rolls[1:]), game.turns)
