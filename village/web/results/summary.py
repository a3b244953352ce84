"""A scored table in a few numbers, which are kept so that no other page has to score it."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

from village.game.marks import NO_ROLLS, Rolls
from village.game.rules import Roll
from village.table.claims import Status
from village.table.result import Result
from village.web.store.saved_tables import ListedSheet, Listing

# A release that changes this must also add a migration that marks every stored summary as stale.
SUMMARY_FORMAT = 2


@dataclass(frozen=True)
class SheetSummary:
    """The defaults are those of a sheet that has not been scored yet."""

    # `None` until it is finished.
    points: int | None = None
    # False for an estimate, and for a total that is still to be checked.
    exact: bool = False
    # Which of the table's games it counts in. `None` if it is set aside, or is a second photo.
    game: int | None = None
    won: bool = False
    in_play: bool = False

    @classmethod
    def loaded(cls, stored: dict[str, Any]) -> SheetSummary:
        """A summary from an earlier release may have further keys. It is shown until its table is scored again."""
        return cls(
            **{known.name: stored[known.name] for known in fields(cls) if known.name in stored}
        )

    @classmethod
    def of(cls, result: Result, has_won: bool) -> SheetSummary:
        finished = result.status is not Status.INCOMPLETE
        return cls(
            points=(result.estimate.total if result.estimate else result.total)
            if finished
            else None,
            exact=result.assurance is not None,
            game=None if result.set_aside or result.copy_of else result.game_number,
            won=has_won,
            in_play=result.in_play,
        )


@dataclass(frozen=True)
class Summary:
    rolls: Rolls = NO_ROLLS
    # By id, the best first. Names are not kept here, so a renamed player needs no scoring.
    sheets: dict[str, SheetSummary] = field(default_factory=dict)

    @cached_property
    def main_game(self) -> int | None:
        """The one with the most sheets. A pile of photos may hold several."""
        sizes = Counter(sheet.game for sheet in self.sheets.values() if sheet.game)
        return max(sorted(sizes), key=sizes.__getitem__, default=None)

    def dumps(self) -> str:
        return json.dumps({"format": SUMMARY_FORMAT, **asdict(self)})

    @classmethod
    def loads(cls, text: str | None) -> Summary:
        """Empty if none is kept in this format."""
        stored = json.loads(text or "{}")
        if stored.get("format") != SUMMARY_FORMAT:
            return cls()
        rolls = tuple(roll and Roll(*roll) for roll in stored["rolls"])
        return cls(
            rolls,
            {sheet: SheetSummary.loaded(values) for sheet, values in stored["sheets"].items()},
        )


class SheetLine(NamedTuple):
    sheet: ListedSheet
    score: SheetSummary


@dataclass(frozen=True)
class PastGame:
    """A table's sheets and players as they are now, with its scores as they were last kept."""

    table: Listing

    @cached_property
    def summary(self) -> Summary:
        return Summary.loads(self.table.summary)

    @property
    def is_being_counted(self) -> bool:
        return bool(self.table.sheets) and not self.table.is_fresh

    @cached_property
    def lines(self) -> list[SheetLine]:
        """The best first."""
        scores = self.summary.sheets
        places = {sheet: place for place, sheet in enumerate(scores)}
        sheets = sorted(self.table.sheets, key=lambda sheet: places.get(sheet.id, len(places)))
        return [SheetLine(sheet, scores.get(sheet.id, SheetSummary())) for sheet in sheets]

    @cached_property
    def finishers_by_game(self) -> dict[int, list[SheetLine]]:
        games: dict[int, list[SheetLine]] = {}
        for line in self.lines:
            if line.score.game and line.score.points is not None:
                games.setdefault(line.score.game, []).append(line)
        return games

    @property
    def finishers(self) -> list[SheetLine]:
        return self.finishers_by_game.get(self.summary.main_game or 0, [])

    @property
    def winners(self) -> list[SheetLine]:
        """Nobody, while someone may still be drawing."""
        is_open = self.table.is_recent and any(line.score.in_play for line in self.lines)
        return [] if is_open else [line for line in self.finishers if line.score.won]
