"""The game as a program plays it. `village` exports `Position`, `Move` and `advise` from here.

`Position` wraps `GameState`, so that a program can use the names that players use, such as "A3" and
"house". Every `import village` loads this file. To keep that quick, the engine (our computer
player) and the record parser are imported only when they are needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral
from typing import Any

from village.formats.python_values import type_name
from village.formats.version import RECORD_FORMAT
from village.game.board import CELL_NAMES, CELLS, POINTS, Row, in_rows, score_row
from village.game.game_state import GameState, Placement, ways_to_draw
from village.game.marks import Game
from village.game.rules import FACES, TURNS, Roll
from village.words import Text, VillageError


@dataclass(frozen=True)
class Move:
    """One drawing, such as `Move("B4", "house")`."""

    cell: str
    # "house", "forest", "lake" or "square".
    project: str

    def __post_init__(self) -> None:
        if not isinstance(self.cell, str):
            raise _wrong_type("village.Move", "cell", "a str", self.cell)
        if not isinstance(self.project, str):
            raise _wrong_type("village.Move", "project", "a str", self.project)


@dataclass(frozen=True)
class NamedGroup:
    """Houses, forests or lakes that are joined side to side. One drawing is enough."""

    project: str
    # The names of the group's cells, in reading order.
    cells: tuple[str, ...]
    # What the group scores whenever it reaches into the row that the dice name.
    points: int


@dataclass(frozen=True)
class Advice:
    """A legal move, and what the engine thinks of it."""

    move: Move
    # The mean final total after this move, with strong play from there on.
    expected_total: float


class Position:
    """One player's game. `Position()` is the empty village, before the roll of the setup.

    A position never changes: `roll` and `play` return a new position. Two positions are equal if
    they have the same rolls, and the same drawings in the same turns.
    """

    __slots__ = ("_states", "_turn_of_cell")

    def __init__(self) -> None:
        # A `Move` does not say which die it is for, and beside a full column it may fit both. For
        # example, 1 and 4 ask for houses in columns 4 and 1. If columns 1 to 3 are full, a house in
        # column 4 may be either of the two. We keep one state for each possibility, and all the
        # states have the same village.
        self._states: tuple[GameState, ...] = (GameState(rolls=()),)
        self._turn_of_cell: tuple[int | None, ...] = (None,) * len(CELLS)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Position:
        """Return the position that a game record reaches. The game may stop in mid-turn.

        The record may come from `record()` or from `village.score`. It must have only one sheet. If
        it has several, pass one of them, such as `record["sheets"][0]`. Any rolls after the first
        unfinished turn are left out.

        This raises VillageError if the record is malformed, if it does not settle in which turn
        each drawing was made, or if the game breaks a rule.
        """
        from village.formats.ordered_record import ordered_game

        if not isinstance(record, Mapping):
            raise _wrong_type("Position.from_record", "record", "a dict", record)
        return _replay(ordered_game(record))

    @property
    def cells(self) -> dict[str, str | None]:
        """The project in each cell, such as `cells["A3"] == "house"`. An empty cell is `None`."""
        return {
            name: project.word if project else None
            for name, project in zip(CELL_NAMES, self._state.village.cells, strict=True)
        }

    @property
    def points(self) -> dict[str, int]:
        """The points that are printed in each cell, such as `points["A3"] == 2`."""
        return dict(zip(CELL_NAMES, POINTS, strict=True))

    @property
    def rolls(self) -> tuple[tuple[int, int], ...]:
        """The rolls so far, starting with the setup."""
        return tuple((roll.first, roll.second) for roll in self._state.rolls)

    @property
    def turn(self) -> int | None:
        """The turn of the latest roll. The setup is turn 0. Before any roll, this is `None`."""
        if not self._state.rolls:
            return None
        return len(self._state.rolls) - 1

    @property
    def is_over(self) -> bool:
        return self._state.turn == len(TURNS)

    @property
    def total(self) -> int:
        """The finished turns' scores, plus the squares that score as the village stands."""
        return self._state.total

    def groups(self) -> list[NamedGroup]:
        """Return every group, in the reading order of their first cells. Squares form no groups."""
        return [
            NamedGroup(
                project=group.project.word,
                cells=tuple(CELL_NAMES[cell] for cell in group.cells),
                points=group.points,
            )
            for group in self._state.village.groups()
        ]

    def row_score(self, row: str) -> int:
        """Return what a row, from "A" to "E", would score as the village stands."""
        if not isinstance(row, str):
            raise _wrong_type("Position.row_score", "row", "a str", row)
        if row not in Row.__members__:
            raise VillageError(Text("play.not_a_row", row=repr(row)))
        return score_row(self._state.village, Row[row])

    def roll(self, first: int, second: int) -> Position:
        """Return the position after the next roll.

        This raises VillageError unless a roll is due and each die is a whole number from 1 to 6.
        """
        if self.is_over:
            raise VillageError(Text("error.position_over"))
        if self._is_mid_turn:
            raise VillageError(Text("error.roll_not_due"))
        if not (_is_die(first) and _is_die(second)):
            raise VillageError(Text("error.not_dice", first=repr(first), second=repr(second)))
        roll = Roll(int(first), int(second))
        rolled = replace(self._state, rolls=(*self._state.rolls, roll))
        return self._after([rolled], new_cells=())

    def legal_moves(self) -> list[Move]:
        """Return every drawing that may come next: none if a roll is due or the game is over."""
        moves = [_as_move(placement) for state in self._states for placement in state.legal_moves()]
        return list(dict.fromkeys(moves))

    def play(self, move: Move | tuple[str, str]) -> Position:
        """Return the position after a drawing, given as a `Move` or as a pair ("A3", "house").

        This raises VillageError unless the drawing is one of `legal_moves()`.
        """
        if self.is_over:
            raise VillageError(Text("error.position_over"))
        if not self._is_mid_turn:
            raise VillageError(Text("error.roll_due"))
        move = _checked_move(move)
        states = [
            state.play(placement)
            for state in self._states
            for placement in state.legal_moves()
            if _as_move(placement) == move
        ]
        if not states:
            raise VillageError(Text("error.illegal_move", move=repr(move)))
        return self._after(states, new_cells=[CELL_NAMES.index(move.cell)])

    def record(self) -> dict[str, Any]:
        """Return the game so far as a game record, for `village.score` or `from_record`."""
        rolls: list[list[int] | None] = [None] * len(TURNS)
        for turn, roll in enumerate(self._state.rolls):
            rolls[turn] = list(roll)
        turn_letters = ""
        for drawn_in in self._turn_of_cell:
            turn_letters += "." if drawn_in is None else str(drawn_in)
        sheet = {
            "rolls": rolls,
            "village": str(self._state.village).split(),
            "turns": in_rows(turn_letters),
        }
        return {"format": RECORD_FORMAT, "sheets": [sheet]}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"<Position after {len(self._state.rolls)} rolls: {self._state.village}>"

    @property
    def _state(self) -> GameState:
        """Any one of the states. They agree on the village, the rolls, the turn and the scores."""
        return self._states[0]

    @property
    def _is_mid_turn(self) -> bool:
        """Whether the latest roll still asks for a drawing."""
        return self._state.turn < len(self._state.rolls)

    @property
    def _identity(self) -> object:
        """What `==` compares. Like a record, it ignores the order of the drawings within a turn."""
        return self._state.rolls, self._state.village, self._turn_of_cell

    def _after(self, states: Iterable[GameState], new_cells: Iterable[int]) -> Position:
        """Return a new position with these states. `new_cells` get the current turn's number."""
        turn_of_cell = list(self._turn_of_cell)
        for cell in new_cells:
            turn_of_cell[cell] = self.turn
        position = Position()
        position._states = tuple(dict.fromkeys(states))
        position._turn_of_cell = tuple(turn_of_cell)
        return position


def advise(position: Position) -> list[Advice]:
    """Return advice on every legal move, best first. The engine does not know the later rolls."""
    if not isinstance(position, Position):
        raise _wrong_type("village.advise", "position", "a Position", position)

    from village.analysis.engine.move_choice import move_values

    points_so_far = sum(position._state.turn_scores)
    advice_by_move: dict[Move, Advice] = {}
    # `move_values` lists a drawing twice if it fits either die. The list is sorted best first, so
    # keeping the first entry keeps the better value.
    for placement, value in move_values(position._states).items():
        move = _as_move(placement)
        if move not in advice_by_move:
            advice_by_move[move] = Advice(move, expected_total=points_so_far + value)
    return list(advice_by_move.values())


def _replay(game: Game) -> Position:
    """Play a game in which every drawing has its turn number, and return where it stops."""
    position = Position()
    drawings_left = len(game.village.drawn())
    for turn, roll in enumerate(game.rolls):
        if roll is None:
            if drawings_left:
                raise VillageError(Text("play.record_lacks_roll", turn=turn))
            break
        position = position.roll(*roll)
        cells = game.cells_numbered(turn)
        drawings_left -= len(cells)
        states = list(ways_to_draw(position._state, cells, game.village))
        if not states:
            raise VillageError(Text("play.record_has_illegal_turn", turn=turn))
        position = position._after(states, new_cells=cells)
        if position._is_mid_turn:
            # Only the last turn that was begun may lack a drawing.
            if drawings_left:
                raise VillageError(Text("play.record_has_illegal_turn", turn=turn))
            break
    return position


@cache
def _as_move(placement: Placement) -> Move:
    return Move(CELL_NAMES[placement.cell], placement.project.word)


def _checked_move(given: object) -> Move:
    """Return the `Move` that a caller means by a `Move`, or by a pair of a cell and a project."""
    match given:
        case Move():
            return given
        case [str() as cell, str() as project]:
            return Move(cell, project)
    raise VillageError(Text("play.not_a_move", found=type_name(given)))


def _is_die(value: Any) -> bool:
    """Return whether the value is an integer from 1 to 6. A NumPy integer is, but not a bool."""
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) in FACES


def _wrong_type(function: str, name: str, wanted: str, value: object) -> VillageError:
    found = type_name(value)
    return VillageError(
        Text("play.wrong_type", function=function, name=name, wanted=wanted, found=found)
    )
