"""The game played forward, one drawing at a time, as the rulebook tells it.

The tests check the search against it. Both take what a roll asks for from `rules.py`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from village.game.board import BASIC, CELLS, COLUMNS, Project, Village, score_squares
from village.game.marks import Game
from village.game.rules import BONUS, SETUP, Roll, Task, open_columns, points_on_offer, turn_tasks

UNBUILT = Village()


class Placement(NamedTuple):
    """One drawing, and the task of the turn that it fulfils."""

    cell: int
    project: Project
    task: Task


@dataclass(frozen=True)
class GameState:
    """A game in progress. `rolls` starts with the setup, and the game is over when they run out."""

    rolls: tuple[Roll, ...]
    village: Village = UNBUILT
    turn: int = SETUP
    # What has been drawn so far in this turn.
    drawn: tuple[Placement, ...] = ()
    bonuses_used: frozenset[Project] = frozenset()
    # For each finished turn after the setup, the points on offer: one row's, or on 2 and 12 every row's.
    offers: tuple[frozenset[int], ...] = ()

    @property
    def is_over(self) -> bool:
        return self.turn == len(self.rolls)

    @property
    def turn_scores(self) -> tuple[int, ...]:
        """Where the player chooses the row, the best."""
        return tuple(max(offer) for offer in self.offers)

    @property
    def total(self) -> int:
        return sum(self.turn_scores) + score_squares(self.village)

    def tasks_left(self) -> list[Task]:
        """What this turn still asks for."""
        tasks = list(turn_tasks(self.turn, self.rolls[self.turn]))
        for placement in self.drawn:
            tasks.remove(placement.task)
        return tasks

    def legal_moves(self) -> list[Placement]:
        """The two dice may be built in either order. The square of doubles comes after its project, the bonus last."""
        if self.is_over:
            return []
        first, *others = self.tasks_left()
        tasks = [first, *(task for task in others if task.column is not None and task != first)]
        return [
            Placement(cell, project, task)
            for task in tasks
            for project in self._projects_for(task)
            for cell in self._cells_for(task)
        ]

    def play(self, move: Placement) -> GameState:
        """The position after a legal move, with the turn scored if that ends it. Raises ValueError on any other."""
        if move not in self.legal_moves():
            raise ValueError(f"{move} is not legal in turn {self.turn} of {self.village}")
        after = self.with_drawing(move)
        return after if after.tasks_left() else after._end_turn()

    def with_drawing(self, move: Placement) -> GameState:
        """Still in this turn, even if nothing is left of it."""
        after = replace(
            self,
            village=self.village.with_drawing(move.cell, move.project),
            drawn=(*self.drawn, move),
        )
        return (
            replace(after, bonuses_used=self.bonuses_used | {move.project})
            if move.task == BONUS
            else after
        )

    def _projects_for(self, task: Task) -> list[Project]:
        if task.project:
            return [task.project]
        taken = (
            self.bonuses_used if task == BONUS else {placement.project for placement in self.drawn}
        )
        return [project for project in BASIC if project not in taken]

    def _cells_for(self, task: Task) -> list[int]:
        columns = (
            range(COLUMNS)
            if task.column is None
            else open_columns(task.column, self.village.room())
        )
        return [
            cell for cell in CELLS if cell % COLUMNS in columns and not self.village.cells[cell]
        ]

    def _end_turn(self) -> GameState:
        offers = self.offers
        if self.turn != SETUP:
            offers += (points_on_offer(self.village, self.rolls[self.turn]),)
        return replace(self, turn=self.turn + 1, drawn=(), offers=offers)


@dataclass(frozen=True)
class Illegal:
    """The first turn that its drawings, in any order, do not play by the rules."""

    turn: int
    cells: tuple[int, ...]


def check_game(game: Game) -> GameState | Illegal:
    """Play a game that has all its rolls and turn numbers, and return where it ends."""
    position = GameState(tuple(roll for roll in game.rolls if roll))
    drawn = game.village.drawn()
    if None in game.rolls or any(game.turns[cell] is None for cell in drawn):
        raise ValueError("only a game with every roll and every turn number can be played forward")
    while not position.is_over:
        cells = tuple(cell for cell in drawn if game.turns[cell] == position.turn)
        is_whole = len(cells) == len(position.tasks_left())
        after = next(ways_to_draw(position, cells, game.village), None) if is_whole else None
        if after is None:
            return Illegal(position.turn, cells)
        position = after
    return position


def ways_to_draw(
    position: GameState, cells: Sequence[int], village: Village
) -> Iterator[GameState]:
    """Each legal way to draw these cells of the village next."""
    if not cells:
        yield position
        return
    for move in position.legal_moves():
        if move.cell in cells and move.project is village.cells[move.cell]:
            after, rest = position.play(move), [cell for cell in cells if cell != move.cell]
            yield from ways_to_draw(after, rest, village)
