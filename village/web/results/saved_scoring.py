"""Scoring a saved table, with the same functions that the command line uses.

Scans, readings and results are cached, so that we redo only the work that a change affects.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from village.analysis.hindsight.best_change import Hindsight
from village.game.board import Village
from village.game.marks import NO_ROLLS, Game, Rolls
from village.play.followed_rolls import followed_rolls
from village.play.screen_turn import whole_turns
from village.reading.scan import Scan
from village.reading.series.same_sheet import as_one_scan
from village.reading.sheet_reading import RollCosts
from village.reports.phrases import by_rank
from village.scoring.findings import Slip, when
from village.table.add_hindsight import with_hindsight
from village.table.dice.dice_pool import DicePool
from village.table.dice.game_sorting import MIN_IDENTIFYING_ROLLS, game_of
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

# A scan is what the networks saw on one photo. The cache of scans has room for all the photos that
# a school class takes of one game.
SCANS_KEPT = 300
# A reading is the game that we make out from a scan. A sheet needs several readings: with its own
# dice and with its table's dice, and both before and after an answer. This cache has room for those
# readings for a whole class.
READINGS_KEPT = 768
# Only the tables that people are looking at need their results. Other pages use the summaries.
TABLES_KEPT = 8


@dataclass(frozen=True)
class Scored:
    """A saved table together with its results. Every `sheet` here is the id of a sheet."""

    table: SavedTable
    # The results are by sheet id, in the order in which the sheets arrived.
    results: dict[str, Result]

    def result(self, sheet: str) -> Result:
        if sheet not in self.results:
            raise NotFound
        return self.results[sheet]

    @cached_property
    def _sheets_by_entry(self) -> dict[int, str]:
        # `with_hindsight` and others return a changed copy of a result. The copy still has the same
        # entry object, so the entry's `id()` finds the sheet of the copy too.
        return {id(result.entry): sheet for sheet, result in self.results.items()}

    def sheet_id(self, result: Result) -> str:
        return self._sheets_by_entry[id(result.entry)]

    def link(self, result: Result) -> str:
        """Return the path of the page that shows this result."""
        return f"/tables/{self.table.id}/sheets/{self.sheet_id(result)}"

    @property
    def set_aside(self) -> list[str]:
        """The sheets that were not played with the dice that were rolled at this table."""
        return [sheet for sheet, result in self.results.items() if result.set_aside]

    @property
    def player_sheets(self) -> list[str]:
        """The sheets that count in the table's main game."""
        main_game = self.summary.main_game
        if not main_game:
            return []
        return [sheet for sheet in self.results if self.summary.sheets[sheet].game == main_game]

    @property
    def players(self) -> list[Result]:
        """The results of the sheets that count in the table's main game."""
        return [self.results[sheet] for sheet in self.player_sheets]

    def follows_the_rolls(self, sheet: str) -> bool:
        """Return whether this sheet's dice are the table's rolls, even in turns that have none yet.

        A sheet in play may be a turn or two ahead of the rolls. But a finished sheet at a table
        with only a few rolls may well be from another game, which those few rolls cannot show.
        """
        result = self.result(sheet)
        if self.table.sheet(sheet).is_on_screen:
            return True
        if result.set_aside:
            return False
        roll_count = sum(roll is not None for roll in self.table.rolls)
        return roll_count >= MIN_IDENTIFYING_ROLLS or (result.in_play and self.table.playing)

    def game_mates(self, sheet: str) -> list[str]:
        """Return the other sheets that are in the same game as this sheet."""
        game_number = self.result(sheet).game_number
        if not game_number:
            return []
        return [
            other
            for other, result in self.results.items()
            if result.game_number == game_number and other != sheet
        ]

    def same_paper(self, sheet: str) -> list[str]:
        """Return this sheet, and every other sheet that is a further photo of the same paper."""

        def original(result: Result) -> str:
            return self.sheet_id(result.copy_of or result)

        own_original = original(self.result(sheet))
        return [other for other, result in self.results.items() if original(result) == own_original]

    def opponents(self, sheet: str) -> list[str]:
        """Return the sheets of this sheet's game that are not the same paper as this sheet."""
        same_paper = self.same_paper(sheet)
        return [other for other in self.game_mates(sheet) if other not in same_paper]

    def twins(self, sheet: str) -> list[Result]:
        """Return this sheet's result and the result of another photo of the same paper sheet.

        The two are in the order of arrival. The list is empty if there is no such other photo.
        """
        for copy, result in self.results.items():
            if not result.copy_of:
                continue
            pair = (copy, self.sheet_id(result.copy_of))
            if sheet in pair:
                return [self.results[twin] for twin in self.results if twin in pair]
        return []

    @cached_property
    def summary(self) -> Summary:
        """The table's summary. A table without rolls takes the rolls of its main game's sheets."""
        ranked = by_rank(list(self.results.values()))
        winning_sheets = {self.sheet_id(winner) for winner in _winners_of_each_game(ranked)}
        scores = {}
        for result in ranked:
            sheet = self.sheet_id(result)
            scores[sheet] = SheetSummary.of(result, has_won=sheet in winning_sheets)

        rolls = self.table.rolls
        if not any(rolls):
            rolls = self._rolls_of_game(Summary(sheets=scores).main_game)
        return Summary(rolls, scores)

    def _rolls_of_game(self, game_number: int | None) -> Rolls:
        for result in self.results.values():
            if result.game and result.game_number == game_number:
                return result.game.rolls
        return NO_ROLLS


def _winners_of_each_game(results: list[Result]) -> list[Result]:
    """Return the winners among the finished sheets. Sheets that are still in play are ignored."""
    finished_by_game: dict[int | None, list[Result]] = {}
    for result in results:
        if not (result.set_aside or result.in_play):
            finished_by_game.setdefault(result.game_number, []).append(result)
    all_winners = []
    for finished in finished_by_game.values():
        all_winners += winners(finished)
    return all_winners


@dataclass(frozen=True)
class _CacheKey:
    """A table as a key in the cache of results.

    Two keys are equal if the table's revision and its sheets' players are the same. The players
    count because results show their names, and renaming a player does not change the revision.
    """

    table: SavedTable = field(compare=False)
    identity: tuple[object, ...]

    @classmethod
    def of(cls, table: SavedTable) -> _CacheKey:
        players = [sheet.player for sheet in table.sheets]
        return cls(table, (table.id, table.revision, *players))


class TableScorer:
    """Scores the tables of one store, for any number of threads.

    Each table has its own locks, so that no table waits for the work on another table.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self._reader = Reader(READINGS_KEPT)
        # A photo's id is never reused, so it is a safe key for these two caches of scans. The
        # reader needs both caches: it reuses a reading only if it gets the very same `Scan` object
        # again, and not if it gets an equal copy.
        self.scan = lru_cache(maxsize=SCANS_KEPT)(store.scan)
        self.as_one = lru_cache(maxsize=SCANS_KEPT)(self._as_one_scan)
        self._cached_results = lru_cache(maxsize=TABLES_KEPT)(self._score_and_save)
        self._scoring_locks: dict[str, threading.Lock] = {}
        self._hindsight_locks: dict[str, threading.Lock] = {}
        # This holds the id and the revision of each table that `catch_up` has tried to score.
        self._tried_revisions: set[tuple[str, str]] = set()

    def score(self, table: str, lang: Lang) -> Scored:
        """Return the table with this id and its results, or raise `NotFound`."""
        # This raises `NotFound` for an unknown id, before we make a lock that would stay for ever.
        self.store.version(table)
        # Phones that ask at the same time wait for one scoring, rather than each repeating it.
        with self._scoring_locks.setdefault(table, threading.Lock()):
            saved = self.store.table(table)
            results = self._cached_results(_CacheKey.of(saved), lang)
            return Scored(saved, results)

    def trial(self, table: SavedTable, new_scans: Mapping[str, Scan] | None = None) -> Scored:
        """Score a table with edits that are not committed yet, and save none of the results.

        The store cannot load a photo that the open transaction has added. So the caller passes the
        scans of such photos in `new_scans`, by photo id.
        """
        new_scans = new_scans or {}

        def as_one(photos: tuple[str, ...]) -> Scan:
            if new_scans.keys().isdisjoint(photos):
                return self.as_one(photos)
            return _as_one([new_scans.get(photo) or self.scan(photo) for photo in photos])

        return Scored(table, self._results(table, Lang.EN, as_one))

    def catch_up(self) -> bool:
        """Score the newest table whose summary is stale. Returns `False` if there is none.

        We try each revision of a table only once, so a table that fails cannot block the others.
        """
        for table, revision in self.store.stale_tables():
            if (table, revision) not in self._tried_revisions:
                self._tried_revisions.add((table, revision))
                try:
                    self._save(self.score(table, Lang.EN))
                except NotFound:
                    # Somebody has deleted the table in the meantime.
                    pass
                except Exception:
                    logging.getLogger(__name__).exception("A table could not be scored")
                return True
        return False

    def hindsight(self, scored: Scored, sheet: str) -> Hindsight | None:
        """Return the best game that the sheet's dice allowed, as far as our search can find.

        The sheets of one game need the same search, whose answer is cached. So we run one search at
        a time for each table, and a second request waits for the answer rather than searching too.
        """
        with self._hindsight_locks.setdefault(scored.table.id, threading.Lock()):
            all_results = list(scored.results.values())
            return with_hindsight(scored.result(sheet), all_results).hindsight

    def past_games(self, only: Collection[str] | None = None) -> list[PastGame]:
        """Return all the games, or only these games, with the newest first. Nothing is scored."""
        return [PastGame(listing) for listing in self.store.listings(only)]

    def game_among(self, entry: Entry, games: Iterable[PastGame]) -> PastGame | None:
        """Return the game that a sheet clearly belongs to, judging by the games' dice."""
        games_by_dice = {
            DicePool(game.summary.rolls): game for game in games if any(game.summary.rolls)
        }
        dice = game_of(entry, list(games_by_dice), self._reader)
        return games_by_dice[dice] if dice else None

    def settled_rolls(self, lists: list[RollCosts], results: Iterable[Result]) -> Rolls:
        """Return the rolls of a photographed list of dice, checked against these sheets.

        `lists` are the possible ways to read that one list, with the likeliest first.
        """
        entries = [result.entry for result in results]
        return settled_rolls(lists, entries, self._reader)

    def _score_and_save(self, key: _CacheKey, lang: Lang) -> dict[str, Result]:
        results = self._results(key.table, lang, self.as_one)
        self._save(Scored(key.table, results))
        return results

    def _results(
        self, table: SavedTable, lang: Lang, as_one: Callable[[tuple[str, ...]], Scan]
    ) -> dict[str, Result]:
        settled = self.store.settled(table)
        entries = []
        for sheet in table.sheets:
            scan = as_one(sheet.photos) if sheet.photos else None
            entry = _entry(sheet, scan, table.rolls, settled.get(sheet.id), lang)
            followed = followed_rolls(entry, table.rolls, table.other_rolls, self._reader)
            entries.append(replace(entry, followed_rolls=followed))
        results = score_table(entries, reader=self._reader, rolls=table.rolls, only_finished=True)
        return {
            sheet.id: _with_notes_on_followed_rolls(result, table.rolls)
            for sheet, result in zip(table.sheets, results, strict=True)
        }

    def _save(self, scored: Scored) -> None:
        self.store.keep_scores(scored.table, scored.results, scored.summary.dumps())

    def _as_one_scan(self, photos: tuple[str, ...]) -> Scan:
        return _as_one([self.scan(photo) for photo in photos])


def _as_one(scans: list[Scan]) -> Scan:
    """Return one scan that combines all the photos of a sheet."""
    if len(scans) > 1:
        return as_one_scan(scans).scan
    return scans[0]


def _entry(
    sheet: SavedSheet, scan: Scan | None, rolls: Rolls, settled: Settled | None, lang: Lang
) -> Entry:
    """Return a saved sheet in the form that `score_table` takes."""
    return Entry(
        source=Text("page.sheet_number", number=sheet.number).say(lang),
        content=scan or Typed(Game(sheet.village or Village())),
        player=sheet.player.label if sheet.player else None,
        answers=whole_turns(sheet.answers, rolls) if sheet.is_on_screen else sheet.answers,
        forgotten=sheet.forgotten,
        player_id=sheet.player.id if sheet.player else None,
        identity=sheet.id,
        settled=settled,
        hints=sheet.hints + sheet.earlier_hints,
    )


def _with_notes_on_followed_rolls(result: Result, rolls: Rolls) -> Result:
    """Return the result with a note for each turn whose roll is not the one in the game's list."""
    followed = result.entry.followed_rolls or rolls
    notes = [
        Text("page.followed_roll", when=when(turn), own=own_roll, listed=rolls[turn])
        for turn, own_roll in enumerate(followed)
        if own_roll != rolls[turn]
    ]
    return replace(result, notes=(*result.notes, *notes)) if notes else result


def dice_misfit(result: Result) -> bool:
    """Return whether the sheet's drawings do not fit the dice that it was scored with."""
    if not result.breakdown:
        return False
    return any(slip.kind is Slip.DICE for slip in result.breakdown.rule_breaks)
