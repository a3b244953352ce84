"""The computer's seat at a table."""

from __future__ import annotations

import zlib
from enum import StrEnum, auto

from village.game.board import CELLS
from village.game.game_state import GameState, ways_to_draw
from village.game.marks import Game
from village.game.rules import SETUP, Roll
from village.play.turn_instructions import next_turn


class Strength(StrEnum):
    """Saved tables store these values."""

    EASY = auto()
    MEDIUM = auto()
    STRONG = auto()


# In points, for `engine.play_turn`. docs/benchmarks.md has the totals that they give.
CARELESSNESS = {Strength.EASY: 3.0, Strength.MEDIUM: 1.2, Strength.STRONG: 0.0}
# For a table that has nine rolls and no setup, which is then any legal one.
ANY_SETUP = Roll(3, 4)


def played_on(game: Game, strength: Strength, seed: str) -> Game:
    """With a turn for every roll. What it has drawn stays, up to the first turn that a changed roll makes illegal."""
    import numpy as np

    from village.analysis.engine.move_choice import play_turn

    rolls = tuple(roll or ANY_SETUP for roll in game.rolls[: next_turn(game.rolls)])
    position, turns, is_as_before = GameState(rolls), dict[int, int](), True
    for turn in range(SETUP, len(rolls)):
        cells = [cell for cell in game.village.drawn() if game.turns[cell] == turn]
        is_as_before &= len(cells) == len(position.tasks_left())
        kept = next(ways_to_draw(position, cells, game.village), None) if is_as_before else None
        is_as_before = kept is not None
        rng = np.random.default_rng([zlib.crc32(seed.encode()), turn])
        position = kept or play_turn(position, CARELESSNESS[strength], rng)
        turns = dict.fromkeys(position.village.drawn(), turn) | turns
    return Game(position.village, game.rolls, tuple(map(turns.get, CELLS)))
