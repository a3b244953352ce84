"""The one drawing that a player would have gained most by changing."""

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
    """One drawing made in another cell or as another project. The rest stays as it was played."""

    turn: int
    cell: int
    project: Project
    to_cell: int
    to_project: Project
    # How many points the change adds to the total.
    gain: int


@dataclass(frozen=True)
class Hindsight:
    """What a player could have done with the same dice."""

    # The best game that we found. A better game may exist.
    game: Game
    # How `game` scores, turn by turn.
    breakdown: Breakdown
    # This is `None` if no single change gains points, or if the player's own game is not legal.
    change: BetterMove | None


def legal_total(game: Game) -> int | None:
    """Return the total, or `None` if the game breaks a rule or lacks a roll or a turn number."""
    if not game.can_be_replayed:
        return None
    ending = check_game(game)
    return ending.total if isinstance(ending, GameState) else None


@lru_cache(maxsize=64)
def best_change(game: Game) -> BetterMove | None:
    """Return the legal change of one drawing that gains most, or `None` if no change gains."""
    played_total = _unchecked_total(game)
    gainful: list[tuple[BetterMove, Game]] = []
    for change, changed_game in _all_changes(game):
        gain = _unchecked_total(changed_game) - played_total
        if gain > 0:
            gainful.append((replace(change, gain=gain), changed_game))

    # Checking the rules is slower than counting, so we check only until one change is legal.
    gainful.sort(key=lambda option: option[0].gain, reverse=True)
    for change, changed_game in gainful:
        if legal_total(changed_game) is not None:
            return change
    return None


def _all_changes(game: Game) -> Iterator[tuple[BetterMove, Game]]:
    """Yield each change of one drawing, legal or not, with the game that results.

    Only a drawing of the setup can become another project. The dice fix the other projects, and one
    bonus cannot change alone, because the three bonuses must all differ.
    """
    for cell in CELLS:
        project = game.village.cells[cell]
        turn = game.turns[cell]
        if project is None or turn is None:
            continue
        erased = game.with_mark(Mark(Field.DRAWING, cell), None)
        empty_cells = [other for other in CELLS if not erased.village.cells[other]]
        projects = BASIC if turn == SETUP else (project,)
        for to_cell in empty_cells:
            for to_project in projects:
                redrawn = erased.with_mark(Mark(Field.DRAWING, to_cell), to_project)
                renumbered = redrawn.with_mark(Mark(Field.TURN, to_cell), turn)
                yield BetterMove(turn, cell, project, to_cell, to_project, gain=0), renumbered


def _unchecked_total(game: Game) -> int:
    return sum(turn_points(game)) + score_squares(game.village)


def turn_points(game: Game) -> Iterator[int]:
    """Yield the score of each turn that has a roll, from turn 1, by the game's turn numbers.

    A turn scores as it does in `GameState`, but the game does not have to be legal.
    """
    for turn, roll in enumerate(game.rolls):
        if turn != SETUP and roll:
            yield max(points_on_offer(_village_after(game, turn), roll))


def _village_after(game: Game, turn: int) -> Village:
    """Return the village as it stood at the end of a turn. Unnumbered drawings are left out."""
    cells = []
    for project, drawn_in in zip(game.village.cells, game.turns, strict=True):
        is_drawn = drawn_in is not None and drawn_in <= turn
        cells.append(project if is_drawn else None)
    return Village(tuple(cells))
