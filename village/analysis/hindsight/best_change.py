"""The one drawing that a player could best have made otherwise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from village.game.board import BASIC, CELLS, Project, Village, score_squares
from village.game.game_state import GameState, check_game
from village.game.marks import Field, Game, Mark
from village.game.rules import SETUP, points_on_offer
from village.scoring.breakdown import Breakdown


@dataclass(frozen=True)
class BetterMove:
    """One drawing made in another cell, or as another project, with the rest left as played."""

    turn: int
    cell: int
    project: Project
    to_cell: int
    to_project: Project
    gain: int


@dataclass(frozen=True)
class Hindsight:
    # The best game found, which is not proved to be the best.
    game: Game
    breakdown: Breakdown
    # `None` if no single change gains, or the player's own game is not a legal one.
    change: BetterMove | None


def legal_total(game: Game) -> int | None:
    """`None` for a game that breaks a rule, or lacks a roll or a turn number."""
    if None in game.rolls or any(game.turns[cell] is None for cell in game.village.drawn()):
        return None
    ending = check_game(game)
    return ending.total if isinstance(ending, GameState) else None


@lru_cache(maxsize=64)
def best_change(game: Game) -> BetterMove | None:
    played = _points(game)
    options = [(_points(changed) - played, change, changed) for change, changed in _changes(game)]
    for gain, change, changed in sorted(options, key=lambda option: -option[0]):
        if gain > 0 and legal_total(changed) is not None:
            return replace(change, gain=gain)
    return None


def _changes(game: Game) -> Iterator[tuple[BetterMove, Game]]:
    """Legal or not. Only the setup leaves a project free to change alone, since the three bonuses must all differ."""
    for cell, (project, turn) in enumerate(zip(game.village.cells, game.turns, strict=True)):
        if project is None or turn is None:
            continue
        without = game.with_mark(Mark(Field.DRAWING, cell), None)
        for to_cell in (other for other in CELLS if not without.village.cells[other]):
            for to_project in BASIC if turn == SETUP else [project]:
                changed = without.with_mark(Mark(Field.DRAWING, to_cell), to_project)
                change = BetterMove(turn, cell, project, to_cell, to_project, gain=0)
                yield change, changed.with_mark(Mark(Field.TURN, to_cell), turn)


def _points(game: Game) -> int:
    return sum(turn_points(game)) + score_squares(game.village)


def turn_points(game: Game) -> Iterator[int]:
    """What each turn of a numbered game scores, without asking whether it is legal."""
    for turn, roll in enumerate(game.rolls):
        if turn != SETUP and roll:
            built = zip(game.village.cells, game.turns, strict=True)
            village = Village(
                tuple(
                    project if when is not None and when <= turn else None
                    for project, when in built
                )
            )
            yield max(points_on_offer(village, roll))
