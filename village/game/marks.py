"""What one player's sheet says, right or wrong: its drawings, turn numbers, dice and scores."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

from village.game.board import CELL_NAMES, CELLS, Project, Village, score_squares
from village.game.rules import TURNS, Roll

# A game's rolls by turn, starting with the setup. An unknown roll is `None`.
Rolls = tuple[Roll | None, ...]
# The rolls of a sheet that shows no dice.
NO_ROLLS: Rolls = (None,) * len(TURNS)
# The largest score or total that we accept as written. The sheet's widest field has three digits.
MAX_WRITTEN = 999


class Window(NamedTuple):
    """The first and the last turn in which a cell may have been drawn."""

    first: int
    last: int


# The window of a cell that may have been drawn in any turn.
ANY_TIME = Window(TURNS[0], TURNS[-1])
# The windows of a game in which every cell may have been drawn in any turn.
NO_WINDOWS = (ANY_TIME,) * len(CELLS)


class Field(StrEnum):
    """The kinds of thing that a player writes on a sheet."""

    DRAWING = "drawing"
    TURN = "turn"
    ROLL = "roll"
    SCORE = "score"
    SQUARES = "squares"
    TOTAL = "total"


class Mark(NamedTuple):
    """One thing that a player writes, such as the drawing in B4 or the score of turn 7."""

    field: Field
    # Which mark of its kind this is. For a drawing or a turn number, `at` is the cell. For a roll
    # or a score, `at` is the turn. For the squares' points and for the total, `at` is 0.
    at: int = 0

    @property
    def cell(self) -> str | None:
        """The name of the mark's cell, or `None` if the mark is not in a cell."""
        if self.field in (Field.DRAWING, Field.TURN):
            return CELL_NAMES[self.at]
        return None

    @property
    def turn(self) -> int | None:
        """The turn of a roll or a score, or `None` for any other mark."""
        if self.field in (Field.ROLL, Field.SCORE):
            return self.at
        return None


# The value of a mark. When we ask a player in which turn a cell was drawn, the answer may be a
# window instead of a number, such as "some time up to turn 5".
Value = Project | Roll | Window | int | None
_T = TypeVar("_T")


@dataclass(frozen=True)
class Game:
    """Everything that one player wrote. A value that is unknown or not written is `None`."""

    village: Village
    rolls: Rolls = NO_ROLLS
    # For each cell, the turn number that is written beside its drawing.
    turns: tuple[int | None, ...] = (None,) * len(CELLS)
    # For each turn, the written score. The setup has no score, so `scores[0]` is always `None`.
    scores: tuple[int | None, ...] = (None,) * len(TURNS)
    # The written points for the squares.
    squares: int | None = None
    total: int | None = None
    # For each cell, the turns in which it may have been drawn, according to photos taken during
    # play or to the player's memory. A cell's turn number overrides its window.
    windows: tuple[Window, ...] = NO_WINDOWS

    @property
    def own_total(self) -> int | None:
        """The nine written scores, right or wrong, plus what the squares really score.

        This is `None` if one of the nine scores is missing.
        """
        if None in self.scores[1:]:
            return None
        return sum(filter(None, self.scores)) + score_squares(self.village)

    @property
    def can_be_replayed(self) -> bool:
        """Whether all ten rolls are known, and every drawing has a turn number."""
        if None in self.rolls:
            return False
        return all(self.turns[cell] is not None for cell in self.village.drawn())

    def cells_numbered(self, turn: int) -> tuple[int, ...]:
        """Return the cells whose drawings carry this turn number, in reading order."""
        return tuple(cell for cell in self.village.drawn() if self.turns[cell] == turn)

    def marks(self) -> dict[Mark, Value]:
        """Return the value of every mark on the sheet, including the blank marks."""
        values_by_field: dict[Field, tuple[Value, ...]] = {
            Field.DRAWING: self.village.cells,
            Field.TURN: self.turns,
            Field.ROLL: self.rolls,
            Field.SCORE: self.scores,
            Field.SQUARES: (self.squares,),
            Field.TOTAL: (self.total,),
        }
        return {
            Mark(field, at): value
            for field, values in values_by_field.items()
            for at, value in enumerate(values)
        }

    def with_mark(self, mark: Mark, value: Value) -> Game:
        """Return a copy of the game in which one mark has a new value. `None` erases the mark."""
        number = value if isinstance(value, int) else None
        match mark.field:
            case Field.DRAWING:
                return self._with_drawing(mark.at, value)
            case Field.TURN if isinstance(value, Window):
                return replace(self, windows=_with_item(self.windows, mark.at, value))
            case Field.TURN:
                return replace(self, turns=_with_item(self.turns, mark.at, number))
            case Field.ROLL:
                roll = value if isinstance(value, Roll) else None
                return replace(self, rolls=_with_item(self.rolls, mark.at, roll))
            case Field.SCORE:
                return replace(self, scores=_with_item(self.scores, mark.at, number))
            case Field.SQUARES:
                return replace(self, squares=number)
            case Field.TOTAL:
                return replace(self, total=number)

    def _with_drawing(self, cell: int, value: Value) -> Game:
        project = value if isinstance(value, Project) else None
        village = self.village.with_drawing(cell, project)
        if value:
            return replace(self, village=village)
        # An erased drawing takes its turn number and its window with it.
        return replace(
            self,
            village=village,
            turns=_with_item(self.turns, cell, None),
            windows=_with_item(self.windows, cell, ANY_TIME),
        )


def _with_item(items: tuple[_T, ...], index: int, item: _T) -> tuple[_T, ...]:
    """Return a copy of the tuple in which `item` replaces the item at `index`."""
    changed = list(items)
    changed[index] = item
    return tuple(changed)
