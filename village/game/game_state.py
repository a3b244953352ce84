"""The game played forward, one drawing at a time, as the rulebook tells it.

The search in `scoring/` works backward from a finished sheet, and the tests check its answers by
replaying them here. The search and this file both learn from `rules.py` what a roll asks for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from village.game.board import BASIC, CELLS, COLUMNS, Project, Village, score_squares
from village.game.marks import Game
from village.game.rules import BONUS, SETUP, Roll, Task, open_columns, points_on_offer, turn_tasks

# Every game starts from this village.
EMPTY_VILLAGE = Village()


class Placement(NamedTuple):
    """One drawing, and the task of the turn that the drawing fulfils."""

    cell: int
    project: Project
    task: Task


@dataclass(frozen=True)
class GameState:
    """One player's game in progress. A state never changes: each move returns a new state."""

    # The rolls by turn, starting with the setup. There may be fewer than ten. `is_over` is true as
    # soon as all of these rolls have been played.
    rolls: tuple[Roll, ...]
    village: Village = EMPTY_VILLAGE
    # The turn that is being played. It goes up as soon as the turn's last drawing is played.
    turn: int = SETUP
    # What has been drawn so far in this turn.
    drawn: tuple[Placement, ...] = ()
    bonuses_used: frozenset[Project] = frozenset()
    # For each finished turn from turn 1, the set of scores that the player could write. The set
    # holds the active row's score, or every row's score on a sum of 2 or 12.
    offers: tuple[frozenset[int], ...] = ()

    @property
    def is_over(self) -> bool:
        return self.turn == len(self.rolls)

    @property
    def turn_scores(self) -> tuple[int, ...]:
        """The score of each finished turn from turn 1. On 2 or 12, the best row is taken."""
        return tuple(max(offer) for offer in self.offers)

    @property
    def total(self) -> int:
        return sum(self.turn_scores) + score_squares(self.village)

    def tasks_left(self) -> list[Task]:
        """Return the drawings that this turn still asks for."""
        tasks = list(turn_tasks(self.turn, self.rolls[self.turn]))
        for placement in self.drawn:
            tasks.remove(placement.task)
        return tasks

    def legal_moves(self) -> list[Placement]:
        """Return every drawing that may come next.

        The two drawings of the dice may be made in either order. On doubles, however, the basic
        project comes before the square. The bonus always comes last.
        """
        if self.is_over:
            return []
        next_task, *later_tasks = self.tasks_left()
        tasks = [next_task]
        for task in later_tasks:
            is_other_die = task.column is not None and task != next_task
            if is_other_die:
                tasks.append(task)
        return [
            Placement(cell, project, task)
            for task in tasks
            for project in self._projects_for(task)
            for cell in self._cells_for(task)
        ]

    def play(self, move: Placement) -> GameState:
        """Return the state after a move. If the move ends the turn, the turn is scored.

        An illegal move raises ValueError.
        """
        if move not in self.legal_moves():
            raise ValueError(f"{move} is not legal in turn {self.turn} of {self.village}")
        after = self.with_drawing(move)
        return after if after.tasks_left() else after._end_turn()

    def with_drawing(self, move: Placement) -> GameState:
        """Return the state with the drawing added, without checking it or ending the turn."""
        bonuses_used = self.bonuses_used
        if move.task == BONUS:
            bonuses_used |= {move.project}
        return replace(
            self,
            village=self.village.with_drawing(move.cell, move.project),
            drawn=(*self.drawn, move),
            bonuses_used=bonuses_used,
        )

    def _projects_for(self, task: Task) -> list[Project]:
        if task.project:
            return [task.project]
        if task == BONUS:
            return [project for project in BASIC if project not in self.bonuses_used]
        # This is the setup, whose two projects must differ.
        already_drawn = {placement.project for placement in self.drawn}
        return [project for project in BASIC if project not in already_drawn]

    def _cells_for(self, task: Task) -> list[int]:
        empty_cells = [cell for cell in CELLS if not self.village.cells[cell]]
        if task.column is None:
            return empty_cells
        columns = open_columns(task.column, self.village.room())
        return [cell for cell in empty_cells if cell % COLUMNS in columns]

    def _end_turn(self) -> GameState:
        offers = self.offers
        if self.turn != SETUP:
            offers += (points_on_offer(self.village, self.rolls[self.turn]),)
        return replace(self, turn=self.turn + 1, drawn=(), offers=offers)


@dataclass(frozen=True)
class Illegal:
    """The first turn of a game whose drawings cannot be made legally in any order."""

    turn: int
    # The cells that carry this turn's number.
    cells: tuple[int, ...]


def check_game(game: Game) -> GameState | Illegal:
    """Replay a game, and return its final state or its first illegal turn.

    A game that lacks a roll or a turn number raises ValueError.
    """
    if not game.can_be_replayed:
        raise ValueError("only a game with every roll and every turn number can be played forward")
    state = GameState(tuple(roll for roll in game.rolls if roll))
    while not state.is_over:
        cells = game.cells_numbered(state.turn)
        if len(cells) != len(state.tasks_left()):
            return Illegal(state.turn, cells)
        after = next(ways_to_draw(state, cells, game.village), None)
        if after is None:
            return Illegal(state.turn, cells)
        state = after
    return state


def ways_to_draw(state: GameState, cells: Sequence[int], village: Village) -> Iterator[GameState]:
    """Yield the state after each legal way to draw these cells next, in any order.

    `village` says which project goes in each of the cells.
    """
    if not cells:
        yield state
        return
    for move in state.legal_moves():
        if move.cell not in cells:
            continue
        if move.project is village.cells[move.cell]:
            other_cells = [cell for cell in cells if cell != move.cell]
            yield from ways_to_draw(state.play(move), other_cells, village)
