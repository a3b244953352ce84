"""Every legal way to play a turn, for many games at once.

The engine and the hindsight search both get their moves here. `GameState.legal_moves` applies the
same rules to one game in plain steps, and the tests check that the two agree.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from village.array_type import Array
from village.game import village_masks
from village.game.board import BASIC, COLUMNS, PROJECTS, ROWS
from village.game.rules import BONUS, SETUP, Task, open_columns


@dataclass(frozen=True)
class Games:
    """Many games at the same moment of play. Each array has one entry for each game.

    `games[indices]` selects some of the games, and `games + others` joins two sets of games. Both
    also carry along any arrays that a subclass adds.
    """

    # The villages, as an array (games, projects) of masks. `village_masks.py` describes them.
    boards: Array
    # The bonuses that each game has used. Bit n is set if `BASIC[n]` has been drawn as a bonus.
    bonuses: Array
    # For each game, which of the games given to `starting_from` it continues, as an index.
    origins: Array

    @staticmethod
    def starting_from(boards: Array, bonuses: Array) -> Games:
        """Return the games with these boards and bonuses. Each game is its own origin."""
        return Games(boards, bonuses, origins=np.arange(len(boards)))

    def __getitem__(self, kept: Array | slice) -> Self:
        arrays = [array[kept] for array in vars(self).values()]
        return type(self)(*arrays)

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))


class LegalDrawings(NamedTuple):
    """The legal drawings for one task in many games. Each array has one entry for each drawing."""

    # The index of the game in which the drawing is made.
    parents: Array
    cells: Array
    # The index of the drawing's project in `PROJECTS`.
    projects: Array
    # The game's board and its used bonuses, after the drawing.
    boards: Array
    bonuses: Array


_GamesT = TypeVar("_GamesT", bound=Games)


def ways_to_finish(games: Games, turn: int, tasks: Sequence[Task]) -> Games:
    """Return the games that result from every legal way to do the turn's remaining tasks."""

    def keep_every_drawing(before: Games, task: Task, _waiting: Sequence[Task]) -> Games:
        drawings = legal_drawings(before, turn, task)
        return Games(drawings.boards, drawings.bonuses, before.origins[drawings.parents])

    return do_tasks(games, tasks, keep_every_drawing)


def do_tasks(
    games: _GamesT,
    tasks: Sequence[Task],
    draw: Callable[[_GamesT, Task, Sequence[Task]], _GamesT],
) -> _GamesT:
    """Do a turn's tasks in every order that matters, and return the games that result.

    `draw(games, task, waiting)` does one task in every game and returns the games that result. It
    may drop unpromising games. To help it judge them, `waiting` holds the turn's tasks that name a
    column and come after `task`. That is the other die's task, or nothing.
    """

    def draw_in_order(before: _GamesT, ordered_tasks: Sequence[Task]) -> _GamesT:
        for done, task in enumerate(ordered_tasks, 1):
            before = draw(before, task, ordered_tasks[done:])
        return before

    column_tasks = [task for task in tasks if task.column is not None]
    after = draw_in_order(games, column_tasks)

    # The order of the two dice matters only if one of their columns is full, because then one
    # drawing changes how much room the other drawing finds nearby.
    if len(column_tasks) == 2:
        columns = [task.column for task in tasks if task.column is not None]
        room = village_masks.room(games.boards)[:, columns]
        crowded = np.flatnonzero((room == 0).any(1))
        if len(crowded):
            after += draw_in_order(games[crowded], column_tasks[::-1])

    # The square of doubles and the bonus may go anywhere, and always come last.
    for task in tasks:
        if task.column is None:
            after = draw(after, task, [])
    return after


def legal_drawings(games: Games, turn: int, task: Task) -> LegalDrawings:
    """Return every legal drawing for one task, sorted by game, then by cell, then by project."""
    parents, cells = village_masks.each_cell(_open_cells(games.boards, task.column))
    if task.project:
        projects = np.full(len(cells), PROJECTS.index(task.project))
    else:
        may_choose = _projects_to_choose_from(games, turn)
        placements, projects = np.nonzero(may_choose[parents])
        parents = parents[placements]
        cells = cells[placements]

    boards = games.boards[parents]
    each_drawing = np.arange(len(parents))
    boards[each_drawing, projects] |= village_masks.BITS[cells]
    bonuses = games.bonuses[parents]
    # If the roll of the setup is unknown, its tasks allow any basic project in any cell. Those
    # tasks are equal to `BONUS`, but they must not use up a bonus.
    if task == BONUS and turn != SETUP:
        bonuses |= 1 << projects
    return LegalDrawings(parents, cells, projects, boards, bonuses)


def _projects_to_choose_from(games: Games, turn: int) -> Array:
    """Return an array (games, basic projects) that says which projects the player may pick.

    The two projects of the setup must differ, and so must the three bonuses.
    """
    basic = np.arange(len(BASIC))
    if turn == SETUP:
        return np.asarray(games.boards[:, basic] == 0)
    was_bonus = (games.bonuses[:, None] >> basic) & 1
    return np.asarray(was_bonus == 0)


def _open_cells(boards: Array, column: int | None) -> Array:
    """Return a mask for each village: the cells that may take a drawing meant for `column`."""
    empty = village_masks.empty(boards)
    if column is None:
        return empty
    cells = empty & village_masks.IN_COLUMN[column]

    # In the villages where the column is full, `open_columns` chooses other columns. It is slow, so
    # we call it only once for each distinct pattern of room, that is, of empty cells per column. To
    # find the distinct patterns, each one is packed into a number with one digit for each column.
    crowded = np.flatnonzero(cells == 0)
    rooms = village_masks.room(boards[crowded])
    place_values = (ROWS + 1) ** np.arange(COLUMNS)
    room_keys = rooms @ place_values
    _, examples, pattern_of = np.unique(room_keys, return_index=True, return_inverse=True)
    allowed_by_pattern = [
        village_masks.in_columns(open_columns(column, tuple(room)))
        for room in rooms[examples].tolist()
    ]
    allowed = np.array(allowed_by_pattern, np.uint32)[pattern_of]
    cells[crowded] = empty[crowded] & allowed
    return np.asarray(cells)
