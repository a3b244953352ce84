"""The game as a program plays it. `GameState` and `advise` are public, through the package itself."""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex

from village.formats.version import RECORD_FORMAT
from village.game import game_state as rules
from village.game.board import CELL_NAMES, CELLS, in_rows
from village.game.rules import FACES, TURNS, Roll
from village.words import Text, VillageError


@dataclass(frozen=True)
class Move:
    """One drawing, such as a "house" on "B4"."""

    cell: str
    project: str


@dataclass(frozen=True)
class Advice:
    """`expected_total` is the mean final total after this move, with strong play from there on."""

    move: Move
    expected_total: float


@dataclass(frozen=True)
class _State:
    # A drawing beside a full column may have served either die, so there is one for each way.
    ways: tuple[rules.GameState, ...] = (rules.GameState(()),)
    turns: tuple[int | None, ...] = (None,) * len(CELLS)


class Position:
    """One player's game, from before the setup's roll. It never changes: each step returns a new one."""

    __slots__ = ("_state",)

    def __init__(self) -> None:
        self._state = _State()

    @property
    def is_over(self) -> bool:
        return self._now.turn == len(TURNS)

    @property
    def total(self) -> int:
        """The finished turns' scores, and the squares that score as the village stands."""
        return self._now.total

    def roll(self, first: int, second: int) -> Position:
        """Raises VillageError unless a roll is due, and each die is from 1 to 6."""
        if self.is_over or self._now.turn < len(self._now.rolls):
            raise VillageError(
                Text("error.position_over" if self.is_over else "error.roll_not_due")
            )
        if not all(
            isinstance(die, SupportsIndex) and not isinstance(die, bool) and die in FACES
            for die in (first, second)
        ):
            raise VillageError(Text("error.not_dice", first=repr(first), second=repr(second)))
        rolls = (*self._now.rolls, Roll(operator.index(first), operator.index(second)))
        return self._with(replace(self._state, ways=(replace(self._now, rolls=rolls),)))

    def legal_moves(self) -> list[Move]:
        """Empty when a roll is due, or the game is over."""
        return list(
            dict.fromkeys(
                _move(placement) for way in self._state.ways for placement in way.legal_moves()
            )
        )

    def play(self, move: Move) -> Position:
        """Raises VillageError unless the move is one of `legal_moves()`."""
        if self._now.is_over:
            raise VillageError(Text("error.position_over" if self.is_over else "error.roll_due"))
        ways = [
            way.play(one)
            for way in self._state.ways
            for one in way.legal_moves()
            if _move(one) == move
        ]
        if not ways:
            raise VillageError(Text("error.illegal_move", move=repr(move)))
        turns = list(self._state.turns)
        turns[CELL_NAMES.index(move.cell)] = self._now.turn
        return self._with(_State(tuple(dict.fromkeys(ways)), tuple(turns)))

    def record(self) -> dict[str, Any]:
        """The game so far as a game record, which `village.score` takes."""
        rolls: list[list[int] | None] = [list(roll) for roll in self._now.rolls]
        sheet = {
            "rolls": rolls + [None] * (len(TURNS) - len(rolls)),
            "village": str(self._now.village).split(),
            "turns": in_rows(
                "".join("." if turn is None else str(turn) for turn in self._state.turns)
            ),
        }
        return {"format": RECORD_FORMAT, "sheets": [sheet]}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._state == other._state

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<Position after {len(self._now.rolls)} rolls: {self._now.village}>"

    @property
    def _now(self) -> rules.GameState:
        return self._state.ways[0]

    @staticmethod
    def _with(state: _State) -> Position:
        position = Position()
        position._state = state
        return position


def advise(position: Position) -> list[Advice]:
    """Every legal move, the best first. It knows no later roll."""
    from village.analysis.engine.move_choice import move_values

    if not isinstance(position, Position):
        found = type(position).__name__
        raise VillageError(
            Text("error.bad_argument", name="position", wanted="a Position", found=found)
        )
    scored, advice = sum(position._now.turn_scores), dict[Move, Advice]()
    for placement, value in move_values(position._state.ways).items():
        advice.setdefault(_move(placement), Advice(_move(placement), scored + value))
    return list(advice.values())


def _move(placement: rules.Placement) -> Move:
    return Move(CELL_NAMES[placement.cell], placement.project.word)
