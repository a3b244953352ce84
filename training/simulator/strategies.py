"""Kinds of simulated player, by how they choose a cell. They use the plain rules, and nothing from the estimate."""

from __future__ import annotations

from collections.abc import Callable

from numpy.random import Generator

from training.simulator import games
from village.game.board import BASIC, CELLS, COLUMNS, NEIGHBOURS, POINTS, Project, Row, Village, score_squares
from village.game.game_state import GameState, Placement
from village.game.marks import Game
from village.game.rules import LAST_TURN, ROW_CHANCES, SETUP, Roll, rows_on_offer

# How much a player likes a move, in points or thereabouts, given the village that it makes.
Liking = Callable[[GameState, Placement, Village], float]


def _rows(village: Village) -> dict[Row, int]:
    groups = list(village.groups())
    return {row: sum(group.points for group in groups if group.touches(row)) for row in Row}


def _this_turn(position: GameState, rows: dict[Row, int]) -> int:
    if position.turn == SETUP:
        return 0
    return max(rows[row] for row in rows_on_offer(position.rolls[position.turn]))


def _square_hopes(village: Village) -> float:
    hopes = 0.0
    for square in village.squares():
        room = sum(village.cells[cell] is None for cell in NEIGHBOURS[square.cell])
        hopes += (4 + 2 * len(square.neighbours)) * (len(square.neighbours) + room >= len(BASIC))
    return hopes


def _group(village: Village, cell: int) -> tuple[int, ...]:
    return next((group.cells for group in village.groups() if cell in group.cells), ())


def _hasty(position: GameState, move: Placement, after: Village) -> float:
    """This turn's points, and no thought for the next."""
    return _this_turn(position, _rows(after)) + score_squares(after) / 2


def _planner(position: GameState, move: Placement, after: Village) -> float:
    rows = _rows(after)
    later = (LAST_TURN - position.turn) * sum(ROW_CHANCES[row] * points for row, points in rows.items())
    return _this_turn(position, rows) + later + _square_hopes(after)


def _collector(position: GameState, move: Placement, after: Village) -> float:
    """The cell with the most points printed on it."""
    return _square_hopes(after) / 2 - POINTS[move.cell] if move.project is Project.SQUARE else POINTS[move.cell]


def _expander(position: GameState, move: Placement, after: Village) -> float:
    """Tall groups, with points still to reach."""
    group = _group(after, move.cell)
    beside = {other for cell in group for other in NEIGHBOURS[cell] if not after.cells[other]}
    points = sum(POINTS[cell] for cell in group) + sum(POINTS[cell] for cell in beside) / 2
    return points * len({cell // COLUMNS for cell in group}) / 2 + _square_hopes(after) / 2


def _tidy(position: GameState, move: Placement, after: Village) -> float:
    """Like beside like, from the top down."""
    return 2 * sum(after.cells[cell] is move.project for cell in NEIGHBOURS[move.cell]) - move.cell // COLUMNS / 2


def _gardener(position: GameState, move: Placement, after: Village) -> float:
    """Squares first, then the middle of the village."""
    return 2 * _square_hopes(after) + len(_group(after, move.cell)) / 2 - abs(move.cell // COLUMNS - Row.C) / 2


def _playing(*likings: Liking) -> Callable[[Generator, tuple[Roll, ...]], Game]:
    """With several likings, each drawing follows one of them at random."""

    def play(rng: Generator, rolls: tuple[Roll, ...]) -> Game:
        position, turns, care = GameState(rolls), dict[int, int](), rng.uniform(0.4, 2.5)
        while not position.is_over:
            moves, liking = position.legal_moves(), likings[rng.integers(len(likings))]
            task = moves[rng.integers(len(moves))].task
            liked = {
                move: care * liking(position, move, position.village.with_drawing(move.cell, move.project))
                for move in moves
                if move.task == task
            }
            move = max(liked, key=lambda move: liked[move] + rng.gumbel())
            turns[move.cell], position = position.turn, position.play(move)
        return games.counted(Game(position.village, rolls, tuple(map(turns.get, CELLS))))

    return play


# The estimate is fitted on the first of these, and measured on both.
FITTED = {
    "random": _playing(lambda position, move, after: 0),
    "grouper": games.play,
    "hasty": _playing(_hasty),
    "planner": _playing(_planner),
    "collector": _playing(_collector),
}
HELD_OUT = {
    "expander": _playing(_expander),
    "tidy": _playing(_tidy),
    "gardener": _playing(_gardener),
    "moody": _playing(_hasty, _planner, _expander, _tidy),
}
