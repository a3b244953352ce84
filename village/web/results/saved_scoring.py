"""A saved table, scored by the same functions as the command line, redoing only what has changed."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from village.analysis.hindsight.best_change import Hindsight
from village.game.board import Village
from village.game.marks import NO_ROLLS, Game, Rolls
from village.play.screen_turn import whole_turns
from village.reading.scan import Scan
from village.reading.series.same_sheet import as_one_scan
from village.reading.sheet_reading import RollCosts
from village.reports.phrases import by_rank
from village.scoring.findings import Slip
from village.table.add_hindsight import with_hindsight
from village.table.dice.dice_pool import DicePool
from village.table.dice.game_sorting import game_of
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry, Settled, Typed
from village.table.ranking.winners import winners
from village.table.reading_cache import Reader
from village.table.result import Result
from village.table.table_scoring import score_table
from village.web.results.summary import PastGame, SheetSummary, Summary
from village.web.store import Store
from village.web.store.saved_tables import NotFound, SavedSheet, SavedTable
from village.words import Lang, Text

# A class's photos of one game, each sheet read by its own dice and by its table's, before and after an answer.
SCANS_KEPT, READINGS_KEPT, TABLES_KEPT = 300, 768, 8


@dataclass(frozen=True)
class Scored:
    table: SavedTable
    # By sheet id, in the order that the sheets came.
    results: dict[str, Result]

    def result(self, sheet: str) -> Result:
        if sheet not in self.results:
            raise NotFound
        return self.results[sheet]

    @cached_property
    def _ids(self) -> dict[int, str]:
        return {id(result.entry): sheet for sheet, result in self.results.items()}

    def sheet_id(self, result: Result) -> str:
        return self._ids[id(result.entry)]

    def link(self, result: Result) -> str:
        return f"/tables/{self.table.id}/sheets/{self.sheet_id(result)}"

    @property
    def set_aside(self) -> list[str]:
        return [sheet for sheet, result in self.results.items() if result.set_aside]

    @property
    def player_sheets(self) -> list[str]:
        """Those of the table's main game."""
        summary = self.summary
        return [
            sheet
            for sheet in self.results
            if summary.main_game and summary.sheets[sheet].game == summary.main_game
        ]

    @property
    def players(self) -> list[Result]:
        return [self.results[sheet] for sheet in self.player_sheets]

    def game_mates(self, sheet: str) -> list[str]:
        """The other sheets of its game."""
        game = self.result(sheet).game_number
        return [
            other
            for other, result in self.results.items()
            if game and result.game_number == game and other != sheet
        ]

    def twins(self, sheet: str) -> list[Result]:
        """This sheet and another that is a photo of the same, in the order that they came. Empty if there is none."""
        for other, result in self.results.items():
            if result.copy_of and sheet in (pair := (other, self.sheet_id(result.copy_of))):
                return [twin for known, twin in self.results.items() if known in pair]
        return []

    @cached_property
    def summary(self) -> Summary:
        """Where no dice were rolled, it has those of the main game's sheets."""
        results = by_rank(list(self.results.values()))
        finished_by_game: dict[int | None, list[Result]] = {}
        for result in results:
            if not (result.set_aside or result.in_play):
                finished_by_game.setdefault(result.game_number, []).append(result)
        won = {
            self.sheet_id(result)
            for finished in finished_by_game.values()
            for result in winners(finished)
        }
        by_id = {self.sheet_id(result): result for result in results}
        sheets = {
            sheet: SheetSummary.of(result, has_won=sheet in won) for sheet, result in by_id.items()
        }
        if any(self.table.rolls):
            return Summary(self.table.rolls, sheets)
        main_game = Summary(sheets=sheets).main_game
        games = (result.game for result in self.results.values() if result.game_number == main_game)
        return Summary(next((game.rolls for game in games if game), NO_ROLLS), sheets)


@dataclass(frozen=True)
class _Revision:
    """A table, which equals any other that has the same scores and names."""

    table: SavedTable = field(compare=False)
    key: tuple[object, ...]

    @classmethod
    def of(cls, table: SavedTable) -> _Revision:
        return cls(table, (table.id, table.revision, *(sheet.player for sheet in table.sheets)))


class TableScorer:
    """Each table has its own locks, so that none waits for another's work."""

    def __init__(self, store: Store) -> None:
        self.store, self._reader = store, Reader(READINGS_KEPT)
        # A photo's name is never reused, so it is a safe key. The reader knows a scan by its identity.
        self.scan = lru_cache(maxsize=SCANS_KEPT)(store.scan)
        self.as_one = lru_cache(maxsize=SCANS_KEPT)(self._as_one)
        self._results = lru_cache(maxsize=TABLES_KEPT)(self._score)
        self._scoring: dict[str, threading.Lock] = {}
        self._searching: dict[str, threading.Lock] = {}
        self._tried: set[tuple[str, str]] = set()

    def score(self, table: str, lang: Lang) -> Scored:
        self.store.version(table)
        # Phones that ask at once wait for one scoring, rather than each repeating it.
        with self._scoring.setdefault(table, threading.Lock()):
            saved = self.store.table(table)
            return Scored(saved, self._results(_Revision.of(saved), lang))

    def catch_up(self) -> bool:
        """Score the newest table whose summary is stale; False if there is none. One that fails is not tried again."""
        for table, revision in self.store.stale_tables():
            if (table, revision) not in self._tried:
                self._tried.add((table, revision))
                self._keep(self.score(table, Lang.EN))
                return True
        return False

    def hindsight(self, found: Scored, sheet: str) -> Hindsight | None:
        """One search at a time at a table, since the sheets of a game share its answer."""
        with self._searching.setdefault(found.table.id, threading.Lock()):
            return with_hindsight(found.result(sheet), list(found.results.values())).hindsight

    def past_games(self, only: Collection[str] | None = None) -> list[PastGame]:
        """The newest first. Nothing is scored for this."""
        return [PastGame(table) for table in self.store.listings(only)]

    def game_among(self, entry: Entry, games: Iterable[PastGame]) -> PastGame | None:
        """The one that a sheet is plainly of."""
        by_dice = {DicePool(game.summary.rolls): game for game in games if any(game.summary.rolls)}
        found = game_of(entry, list(by_dice), self._reader)
        return by_dice[found] if found else None

    def settled_rolls(self, lists: list[RollCosts], results: Iterable[Result]) -> Rolls:
        return settled_rolls(lists, [result.entry for result in results], self._reader)

    def _score(self, revision: _Revision, lang: Lang) -> dict[str, Result]:
        table = revision.table
        settled = self.store.settled(table)
        entries = {
            sheet.id: self._entry(sheet, table.rolls, settled.get(sheet.id), lang)
            for sheet in table.sheets
        }
        scored = score_table(
            list(entries.values()), reader=self._reader, rolls=table.rolls, only_finished=True
        )
        results = {
            sheet.id: _with_hints(result, sheet)
            for sheet, result in zip(table.sheets, scored, strict=True)
        }
        self._keep(Scored(table, results))
        return results

    def _keep(self, found: Scored) -> None:
        self.store.keep_scores(found.table, found.results, found.summary.dumps())

    def _as_one(self, photos: tuple[str, ...]) -> Scan:
        scans = [self.scan(photo) for photo in photos]
        return as_one_scan(scans).scan if len(scans) > 1 else scans[0]

    def _entry(self, sheet: SavedSheet, rolls: Rolls, settled: Settled | None, lang: Lang) -> Entry:
        return Entry(
            source=Text("page.sheet_number", number=sheet.number).say(lang),
            content=self.as_one(sheet.photos)
            if sheet.photos
            else Typed(Game(sheet.village or Village())),
            player=sheet.player.label if sheet.player else None,
            answers=whole_turns(sheet.answers, rolls) if sheet.is_on_screen else sheet.answers,
            forgotten=sheet.forgotten,
            player_id=sheet.player.id if sheet.player else None,
            identity=sheet.id,
            settled=settled,
        )


def _with_hints(result: Result, sheet: SavedSheet) -> Result:
    return (
        replace(result, notes=(*result.notes, Text("coach.hints", count=sheet.hints)))
        if sheet.hints
        else result
    )


def dice_misfit(result: Result) -> bool:
    return bool(
        result.breakdown and any(found.kind is Slip.DICE for found in result.breakdown.rule_breaks)
    )
