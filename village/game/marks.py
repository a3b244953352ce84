"""What one player's sheet says, with nothing computed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

from village.game.board import CELL_NAMES, CELLS, Project, Village, score_squares
from village.game.rules import TURNS, Roll

Rolls = tuple[Roll | None, ...]
NO_ROLLS: Rolls = (None,) * len(TURNS)
MAX_WRITTEN = 999


class Window(NamedTuple):
    """The first and the last turn in which a cell may have been drawn."""

    first: int
    last: int


ANY_TIME = Window(TURNS[0], TURNS[-1])
NO_WINDOWS = (ANY_TIME,) * len(CELLS)


class Field(StrEnum):
    DRAWING = "drawing"
    TURN = "turn"
    ROLL = "roll"
    SCORE = "score"
    SQUARES = "squares"
    TOTAL = "total"


class Mark(NamedTuple):
    """One thing that a player writes. `at` is a cell for drawings and turn numbers, a turn for rolls and scores."""

    field: Field
    at: int = 0

    @property
    def cell(self) -> str | None:
        return CELL_NAMES[self.at] if self.field in (Field.DRAWING, Field.TURN) else None

    @property
    def turn(self) -> int | None:
        return self.at if self.field in (Field.ROLL, Field.SCORE) else None


# An answer about a cell's turn may be a window, such as "some time up to turn 5".
Value = Project | Roll | Window | int | None
_T = TypeVar("_T")


@dataclass(frozen=True)
class Game:
    """`None` is unknown or not written. `rolls` and `scores` go by turn, so `scores[0]` is always `None`."""

    village: Village
    rolls: Rolls = NO_ROLLS
    turns: tuple[int | None, ...] = (None,) * len(CELLS)
    scores: tuple[int | None, ...] = (None,) * len(TURNS)
    squares: int | None = None
    total: int | None = None
    # What photos taken during play, or the player's memory, say of each cell. A turn number overrides it.
    windows: tuple[Window, ...] = NO_WINDOWS

    @property
    def own_total(self) -> int | None:
        """The player's nine scores, right or wrong, and what the squares truly make."""
        if None in self.scores[1:]:
            return None
        return sum(filter(None, self.scores)) + score_squares(self.village)

    def marks(self) -> dict[Mark, Value]:
        columns: dict[Field, tuple[Value, ...]] = {
            Field.DRAWING: self.village.cells,
            Field.TURN: self.turns,
            Field.ROLL: self.rolls,
            Field.SCORE: self.scores,
            Field.SQUARES: (self.squares,),
            Field.TOTAL: (self.total,),
        }
        return {
            Mark(field, at): value
            for field, values in columns.items()
            for at, value in enumerate(values)
        }

    def with_mark(self, mark: Mark, value: Value) -> Game:
        number = value if isinstance(value, int) else None
        match mark.field:
            case Field.DRAWING:
                village = self.village.with_drawing(
                    mark.at, value if isinstance(value, Project) else None
                )
                if value:
                    return replace(self, village=village)
                turns, windows = (
                    _put(self.turns, mark.at, None),
                    _put(self.windows, mark.at, ANY_TIME),
                )
                return replace(self, village=village, turns=turns, windows=windows)
            case Field.TURN if isinstance(value, Window):
                return replace(self, windows=_put(self.windows, mark.at, value))
            case Field.TURN:
                return replace(self, turns=_put(self.turns, mark.at, number))
            case Field.ROLL:
                return replace(
                    self,
                    rolls=_put(self.rolls, mark.at, value if isinstance(value, Roll) else None),
                )
            case Field.SCORE:
                return replace(self, scores=_put(self.scores, mark.at, number))
            case Field.SQUARES:
                return replace(self, squares=number)
            case Field.TOTAL:
                return replace(self, total=number)


def _put(values: tuple[_T, ...], at: int, value: _T) -> tuple[_T, ...]:
    return (*values[:at], value, *values[at + 1 :])
