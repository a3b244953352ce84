"""An entry, scored."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from village.reading.scan import View
from village.scoring.breakdown import Breakdown
from village.scoring.coach import Coaching
from village.scoring.estimate import Estimate, Recall
from village.scoring.game import Game
from village.scoring.hindsight import Hindsight
from village.scoring.rules import LAST_TURN
from village.table.dicepool import RollSource
from village.table.entry import Entry
from village.table.questions import Question
from village.words import Text


class Status(StrEnum):
    SCORED = "scored"
    REVIEW = "review"
    RANGE = "range"
    INCOMPLETE = "incomplete"
    ERROR = "error"


@dataclass(frozen=True)
class Result:
    """`game` and `breakdown` are `None` for an error, and `view` for all but a photo."""

    entry: Entry
    status: Status
    game: Game | None = None
    breakdown: Breakdown | None = None
    questions: tuple[Question, ...] = ()
    notes: tuple[Text, ...] = ()
    view: View | None = None
    rank: int | None = None
    label: str = ""
    # Which of the call's games it is in, from 1. `None` for an error, and for a sheet that fits none.
    game_number: int | None = None
    # True if the table has dice, and the sheet is not of their game.
    set_aside: bool = False
    # For each turn, where its roll comes from.
    roll_sources: tuple[RollSource, ...] = ()
    # The turns whose dice were worked out, from the drawings and any sums.
    inferred_rolls: tuple[int, ...] = ()
    # The result that is ranked instead, if this one is of the same sheet.
    copy_of: Result | None = None
    # Where the game is finished and its total open.
    estimate: Estimate | None = None
    # Where any total of its game is estimated.
    chance_to_win: float | None = None
    # Only on request.
    hindsight: Hindsight | None = None
    coaching: Coaching | None = None

    @property
    def shown(self) -> Breakdown | None:
        """The breakdown to step through: that of the likeliest order, if the total is estimated."""
        return self.estimate.breakdown if self.estimate else self.breakdown

    @property
    def recall(self) -> Recall | None:
        """The next question about the order, for a player who wants a narrower estimate."""
        recalls = self.estimate.recalls if self.estimate else ()
        return next((recall for recall in recalls if recall.turn not in self.entry.forgotten), None)

    @property
    def doubts(self) -> tuple[Question, ...]:
        """The questions to put first: all but those that an estimate stands in for."""
        return tuple(question for question in self.questions if not (question.on_order and self.estimate))

    @property
    def in_play(self) -> bool:
        """Whether the village stops before the last turn."""
        return bool(self.breakdown and self.breakdown.last_turn < LAST_TURN)

    @property
    def total(self) -> int | None:
        return self.breakdown.total if self.breakdown else None

    @property
    def unchecked_total(self) -> int | None:
        """The player's own total, where the dice are missing and so it is the only one."""
        is_unchecked = self.breakdown and self.breakdown.missing_rolls and not self.in_play
        return self.game.own_total if self.game and is_unchecked else None

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The total twice, or else the lowest and the highest that it can be."""
        if self.total is not None:
            return self.total, self.total
        return self.breakdown.total_range if self.breakdown else None
