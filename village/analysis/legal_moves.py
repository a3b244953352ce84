"""Every legal way to go on from many games at once. `position.py` says the same of one game, in plain steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, COLUMNS, PROJECTS, ROWS
from village.game.rules import BONUS, SETUP, Task, open_columns


@dataclass(frozen=True)
class Games:
    """Games at the same moment of play, one in each row of these arrays."""

    boards: Array
    # A bit for each basic project that has been the bonus.
    bonuses: Array
    # The number of the game that each one came from.
    origins: Array

    @classmethod
    def starting_from(cls, boards: Array, bonuses: Array) -> Games:
        return cls(boards, bonuses, np.arange(len(boards)))

    def __getitem__(self, kept: Array | slice) -> Games:
        return Games(self.boards[kept], self.bonuses[kept], self.origins[kept])

    def __add__(self, other: Games) -> Games:
        return Games(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )


def ways_to_finish(games: Games, turn: int, tasks: Sequence[Task]) -> Games:
    """The games after every way to do what is left of the turn."""
    finished = _in_order(games, turn, tasks)
    dice_columns = [task.column for task in tasks if task.column is not None]
    if len(dice_columns) < 2:
        return finished
    crowded = games[has_full_column(games.boards, dice_columns)]
    first, second, *bonus = tasks
    return finished + _in_order(crowded, turn, [second, first, *bonus])


def has_full_column(boards: Array, columns: list[int]) -> Array:
    """The order of the two dice matters only where one of their columns is full."""
    return np.asarray((village_masks.room(boards)[:, columns] == 0).any(1))


def legal_drawings(
    boards: Array, bonuses: Array, turn: int, task: Task
) -> tuple[Array, Array, Array]:
    """For each legal drawing: the index of its game, its cell, and its project's index."""
    parents, cells = village_masks.each_cell(_open_cells(boards, task.column))
    if task.project:
        return parents, cells, np.full(len(cells), PROJECTS.index(task.project))
    basic = np.arange(len(BASIC))
    unused = boards[:, basic] == 0 if turn == SETUP else bonuses[:, None] >> basic & 1 == 0
    moves, projects = np.nonzero(unused[parents])
    return parents[moves], cells[moves], projects


def _in_order(games: Games, turn: int, tasks: Sequence[Task]) -> Games:
    for task in tasks:
        parents, cells, projects = legal_drawings(games.boards, games.bonuses, turn, task)
        games = games[parents]
        games.boards[np.arange(len(parents)), projects] |= village_masks.BITS[cells]
        if task == BONUS:
            games.bonuses[:] |= 1 << projects
    return games


def _open_cells(boards: Array, column: int | None) -> Array:
    empty = village_masks.empty(boards)
    if column is None:
        return empty
    cells = empty & village_masks.IN_COLUMN[column]
    full = np.flatnonzero(cells == 0)
    rooms = village_masks.room(boards[full])
    room_keys = rooms @ (ROWS + 1) ** np.arange(COLUMNS)
    _, examples, places = np.unique(room_keys, return_index=True, return_inverse=True)
    nearest = [
        village_masks.in_columns(open_columns(column, tuple(room)))
        for room in rooms[examples].tolist()
    ]
    cells[full] = empty[full] & np.array(nearest, np.uint32)[places]
    return np.asarray(cells)
