"""One sheet at a table: what was read or typed, and apart from it what a person answered."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field
from enum import StrEnum
from functools import reduce

from village.limits import MAX_NAME_LENGTH
from village.scanner.marks import Marks, Scan
from village.scanner.reconstruct import Doubt, Reading, reconstruct
from village.scanner.weights import RollCosts
from village.scoring.breakdown import Breakdown, score_game
from village.scoring.game import Game, Mark, Value
from village.words import Text


class Status(StrEnum):
    SCORED = "scored"
    REVIEW = "review"
    RANGE = "range"
    INCOMPLETE = "incomplete"
    ERROR = "error"


@dataclass
class Entry:
    """`content` is a photo's marks, a typed game, or the reason that there is neither."""

    source: str
    content: Scan | Game | Text
    player: str | None = None
    answers: dict[Mark, Value] = field(default_factory=dict)
    # A typed game's open doubts. Each stands until its mark is answered, or edited away from its first option.
    unsure: tuple[Doubt, ...] = ()
    _readings: dict[str, Reading] = field(default_factory=dict, repr=False, compare=False)
    _scored: tuple[Game, Breakdown] | None = field(default=None, repr=False, compare=False)

    def reading(self, rolls: RollCosts | None = None) -> Reading:
        """The game with the answers applied, by the sheet's own dice or by the table's `rolls`."""
        assert not isinstance(self.content, Text)
        if isinstance(self.content, Game):
            # Drawings come first in this order, because emptying a cell clears its turn number.
            answers = sorted(self.answers.items(), key=lambda answer: answer[0])
            game = reduce(lambda game, answer: game.with_mark(*answer), answers, self.content)
            unanswered = (doubt for doubt in self.unsure if doubt.mark not in self.answers)
            return Reading(game, tuple(doubt for doubt in unanswered if game.marks()[doubt.mark] == doubt.options[0]))
        key = repr((self.answers, rolls))
        if key not in self._readings:
            self._readings = dict(list(self._readings.items())[-2:]) | {
                key: reconstruct(self.content, self.answers, rolls)
            }
        return self._readings[key]

    def score(self, game: Game) -> Breakdown:
        if not self._scored or self._scored[0] != game:
            self._scored = game, score_game(game)
        return self._scored[1]


@dataclass(frozen=True)
class Question:
    """A mark that a person should settle, and its likely values."""

    mark: Mark
    options: tuple[Value, ...]
    text: Text
    # True if it is about the order of building, and not about what the sheet says.
    on_order: bool = False


@dataclass(frozen=True)
class Result:
    """An entry, scored. `game` and `breakdown` are `None` for an error."""

    entry: Entry
    status: Status
    game: Game | None = None
    breakdown: Breakdown | None = None
    questions: tuple[Question, ...] = ()
    notes: tuple[Text, ...] = ()
    marks: Marks | None = None
    rank: int | None = None
    label: str = ""

    @property
    def total(self) -> int | None:
        return self.breakdown.total if self.breakdown else None

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The total twice, or else the lowest and the highest that it can be."""
        if self.total is not None:
            return self.total, self.total
        return self.breakdown.total_range if self.breakdown else None


def printable(text: str) -> str:
    """Text from a user, without the characters that steer a terminal or cannot be encoded."""
    steering = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") or c in steering else c for c in text)


def short(name: str) -> str:
    return printable(name[:MAX_NAME_LENGTH])
