"""An entry, scored."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from village.reading.scan import View
from village.scoring.breakdown import Breakdown
from village.scoring.game import Game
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

    @property
    def total(self) -> int | None:
        return self.breakdown.total if self.breakdown else None

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The total twice, or else the lowest and the highest that it can be."""
        if self.total is not None:
            return self.total, self.total
        return self.breakdown.total_range if self.breakdown else None
