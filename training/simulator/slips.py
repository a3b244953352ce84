"""A game with one slip of any kind.

The reader learns from these games how likely it is that a slip is real. If a kind of slip were missing here, the
reader would learn that such a slip is always its own misreading. Only a wrong turn number is left out, because the
reader takes the number that fits and says so in a note.
"""

from __future__ import annotations

from dataclasses import replace

from numpy.random import Generator

from training.simulator import games
from village.game.board import SQUARE_POINTS
from village.game.marks import Field, Game, Mark
from village.game.rules import LAST_TURN


def _wrong_project(game: Game, rng: Generator) -> Game:
    return games.with_wrong_project(game, rng, bonus_turns=True)[0]


def _wrong_drawing(game: Game, rng: Generator) -> Game:
    """The player draws the wrong project by accident, but counts as if it were the right one."""
    return replace(game, village=_wrong_project(game, rng).village)


def _wrong_column(game: Game, rng: Generator) -> Game:
    return games.with_wrong_column(game, rng) or _wrong_project(game, rng)


def _forgotten_drawing(game: Game, rng: Generator) -> Game:
    cell = int(rng.choice(game.village.drawn()))
    return games.counted(game.with_mark(Mark(Field.DRAWING, cell), None))


def _small_miscount(game: Game, rng: Generator) -> Game:
    return games.with_small_miscount(game, rng)[0]


def _large_miscount(game: Game, rng: Generator) -> Game:
    """The player counts a group that does not score, and carries its points into the total."""
    turn = int(rng.integers(1, LAST_TURN + 1))
    error = int(rng.integers(3, 9))
    miscounted = game.with_mark(Mark(Field.SCORE, turn), (game.scores[turn] or 0) + error)
    return replace(miscounted, total=(game.total or 0) + error)


def _wrong_squares(game: Game, rng: Generator) -> Game:
    """The player forgets a square that scores or, if no square scores, counts one that does not."""
    error = -SQUARE_POINTS if game.squares else SQUARE_POINTS
    return replace(game, squares=(game.squares or 0) + error, total=(game.total or 0) + error)


def _misadded_total(game: Game, rng: Generator) -> Game:
    error = int(rng.choice([-10, -2, -1, 1, 2, 10]))
    return replace(game, total=max(0, (game.total or 0) + error))


# Each kind of slip, with its share of all slips. The shares are our guess, since no real games have been measured.
_SHARES = {
    _wrong_project: 0.13,
    _wrong_drawing: 0.07,
    _wrong_column: 0.15,
    _forgotten_drawing: 0.15,
    _small_miscount: 0.2,
    _large_miscount: 0.1,
    _wrong_squares: 0.07,
    _misadded_total: 0.13,
}


def with_any_slip(game: Game, rng: Generator) -> Game:
    kinds = list(_SHARES)
    kind = kinds[rng.choice(len(kinds), p=list(_SHARES.values()))]
    return kind(game, rng)
