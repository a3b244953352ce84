"""A scored table in a few numbers.

We store this summary, so that the pages that only mention a table do not have to score it.
"""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from village.game.marks import NO_ROLLS, Rolls
from village.game.rules import Roll
from village.reports.photo_crops import shows_a_name
from village.table.ranking.standings import GameScore
from village.table.result import Result
from village.web.store.saved_tables import ListedSheet, Listing

# A summary in any other format is ignored. A release that changes this number must therefore also
# add a migration that marks every stored summary as stale.
SUMMARY_FORMAT = 2


@dataclass(frozen=True)
class SheetSummary:
    """One sheet's score. The defaults describe a sheet that has not been scored yet.

    The names of the fields are keys in the stored JSON, so they must not be renamed.
    """

    # This is the total or its estimate. It is `None` if the sheet is unfinished, or has neither.
    points: int | None = None
    # This is false for an estimate, and for a total that still has to be checked.
    exact: bool = False
    # This says which of the table's games the sheet counts in. A sheet that is set aside, or that
    # is a second photo of another sheet, counts in no game.
    game: int | None = None
    won: bool = False
    in_play: bool = False
    # This is the number of rule breaks and miscounts on the sheet.
    slips: int = 0
    is_estimate: bool = False
    # This is the village of a photographed sheet, as text. The standings compare these texts to
    # find a paper that was sent to two tables.
    village: str | None = None
    # This is true if the photo shows something written or printed in the sheet's name box.
    shows_a_name: bool = False
    # The player took this many hints on the screen.
    hints: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> SheetSummary:
        """Return a stored summary, ignoring any key that only an earlier release knew.

        Such an old summary is shown until its table is scored again.
        """
        names = [known_field.name for known_field in fields(cls)]
        return cls(**{name: stored[name] for name in names if name in stored})

    @classmethod
    def of(cls, result: Result, has_won: bool) -> SheetSummary:
        score = GameScore.of(result, has_won)
        return cls(
            points=score.total,
            exact=score.is_exact,
            game=None if result.set_aside or result.copy_of else result.game_number,
            won=has_won,
            in_play=result.in_play,
            slips=score.slips,
            is_estimate=score.is_estimate,
            village=str(result.game.village) if result.game and result.view else None,
            shows_a_name=shows_a_name(result),
            hints=score.hints,
        )

    @property
    def game_score(self) -> GameScore:
        return GameScore(
            self.points, self.exact, self.won, self.slips, self.is_estimate, self.hints
        )


@dataclass(frozen=True)
class Summary:
    """One table's rolls and scores. It holds no names, so renaming a player leaves it valid."""

    rolls: Rolls = NO_ROLLS
    # The scores are by sheet id, with the best sheet first.
    sheets: dict[str, SheetSummary] = field(default_factory=dict)

    @cached_property
    def main_game(self) -> int | None:
        """The number of the game with the most sheets. On a tie, the lowest number wins.

        A table usually holds one game, but a pile of photos may hold several.
        """
        sheet_counts = Counter(sheet.game for sheet in self.sheets.values() if sheet.game)
        return max(sorted(sheet_counts), key=lambda game: sheet_counts[game], default=None)

    def dumps(self) -> str:
        """Return the summary as JSON, for the store."""
        return json.dumps({"format": SUMMARY_FORMAT, **asdict(self)})

    @classmethod
    def loads(cls, text: str | None) -> Summary:
        """Return the summary in this JSON. It is empty if the JSON is missing or is too old."""
        stored = json.loads(text or "{}")
        if stored.get("format") != SUMMARY_FORMAT:
            return cls()
        rolls = tuple(Roll(*dice) if dice else None for dice in stored["rolls"])
        sheets = {sheet: SheetSummary.from_json(score) for sheet, score in stored["sheets"].items()}
        return cls(rolls, sheets)


class SheetLine(NamedTuple):
    """A sheet and its score, as one line of a past game's ranking."""

    sheet: ListedSheet
    score: SheetSummary


@dataclass(frozen=True)
class PastGame:
    """A table's sheets and players as they are now, with the scores from its stored summary."""

    table: Listing

    @cached_property
    def summary(self) -> Summary:
        return Summary.loads(self.table.summary)

    @property
    def is_being_counted(self) -> bool:
        """Whether the table has sheets, and is waiting to be scored again."""
        return bool(self.table.sheets) and not self.table.is_fresh

    @cached_property
    def lines(self) -> list[SheetLine]:
        """A line for each sheet, with the best first. Sheets that the summary lacks come last."""
        scores = self.summary.sheets
        positions = {sheet: position for position, sheet in enumerate(scores)}
        last_position = len(positions)
        sheets = sorted(self.table.sheets, key=lambda sheet: positions.get(sheet.id, last_position))
        return [SheetLine(sheet, scores.get(sheet.id, SheetSummary())) for sheet in sheets]

    @cached_property
    def finishers(self) -> list[SheetLine]:
        """The lines of the table's main game that have points."""
        main_game = self.summary.main_game
        if not main_game:
            return []
        in_main_game = [line for line in self.lines if line.score.game == main_game]
        return [line for line in in_main_game if line.score.points is not None]

    @property
    def winners(self) -> list[SheetLine]:
        """The winners of the main game. There are none while somebody may still be drawing."""
        if self.table.is_recent and any(line.score.in_play for line in self.lines):
            return []
        return [line for line in self.finishers if line.score.won]
