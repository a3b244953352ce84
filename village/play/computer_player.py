"""The computer as a player at a table."""

from __future__ import annotations

import zlib
from enum import StrEnum, auto

from village.game.board import CELLS
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Game
from village.game.rules import SETUP, Roll
from village.play.turn_instructions import next_turn


class Strength(StrEnum):
    """How well the computer plays. Saved tables store these values, so they must not change."""

    EASY = auto()
    MEDIUM = auto()
    STRONG = auto()


# A move that is worse by this many points is e (about 2.7) times less likely to be played. With 0,
# the computer always plays its best move. docs/benchmarks.md has the totals that each strength
# reaches.
CARELESSNESS_POINTS = {
    Strength.EASY: 3.0,
    Strength.MEDIUM: 1.2,
    Strength.STRONG: 0.0,
}
# A table may have nine rolls and no roll for the setup. Any legal setup is then allowed, and the
# computer plays its setup with this roll.
STAND_IN_ROLL = Roll(3, 4)


def played_on(game: Game, strength: Strength, seed: str) -> Game:
    """Return the computer's game, with a turn played for every roll so far.

    The computer keeps what it has already drawn, up to the first turn that a corrected roll makes
    illegal. It plays that turn and all later turns anew. The same seed gives the same choices.
    """
    import numpy as np

    from village.analysis.engine.move_choice import play_turn

    rolls = tuple(roll or STAND_IN_ROLL for roll in game.rolls[: next_turn(game.rolls)])
    seed_number = zlib.crc32(seed.encode())
    position = GameState(rolls)
    turn_by_cell: dict[int, int] = {}
    keeps_its_drawings = True
    for turn in range(SETUP, len(rolls)):
        replayed = _replay_turn(game, turn, position) if keeps_its_drawings else None
        if replayed:
            position = replayed
        else:
            keeps_its_drawings = False
            rng = np.random.default_rng([seed_number, turn])
            position = play_turn(position, CARELESSNESS_POINTS[strength], rng)
        for cell in position.village.drawn():
            turn_by_cell.setdefault(cell, turn)
    turns = tuple(turn_by_cell.get(cell) for cell in CELLS)
    return Game(position.village, game.rolls, turns)


def _replay_turn(game: Game, turn: int, position: GameState) -> GameState | None:
    """Return the position after the game's drawings of a turn, if they make a whole legal turn."""
    cells = [cell for cell in game.village.drawn() if game.turns[cell] == turn]
    if len(cells) != len(position.tasks_left()):
        return None
    return next(ways_to_draw(position, cells, game.village), None)
