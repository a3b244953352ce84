"""A saved table, scored by the same functions as the command line, redoing only what has changed."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import lru_cache

from village.reading.scan import Scan
from village.scoring.game import Field, Mark
from village.table.entry import Entry
from village.table.reader import Reader
from village.table.result import Result
from village.table.retakes import TWIN_SHARE, disagreement
from village.table.scorer import score_table
from village.web.store import NotFound, SavedSheet, SavedTable, Store
from village.words import Lang, Text

# Several evenings' sheets, each read by its own dice and by its table's, before and after an answer.
SCANS_KEPT, READINGS_KEPT = 256, 768


@dataclass(frozen=True)
class Scored:
    table: SavedTable
    # By sheet id, in the order that the sheets came.
    results: dict[str, Result]

    def result(self, sheet: str) -> Result:
        if sheet not in self.results:
            raise NotFound
        return self.results[sheet]

    def link(self, result: Result) -> str:
        sheet = next(sheet for sheet, other in self.results.items() if other is result)
        return f"/tables/{self.table.id}/sheets/{sheet}"

    def twin(self, result: Result) -> Result | None:
        """An earlier sheet of which this one, still unnamed, looks like a second photo."""
        for other in self.results.values():
            if other is result or result.entry.player:
                break
            new, old = result.entry.content, other.entry.content
            if isinstance(new, Scan) and isinstance(old, Scan) and disagreement(new, old) <= TWIN_SHARE:
                return other
        return None


class Scorer:
    def __init__(self, store: Store) -> None:
        self.store, self._reader = store, Reader(READINGS_KEPT)
        # A photo's name is never reused, so it is a safe key. The reader knows a scan by its identity.
        self._scan = lru_cache(maxsize=SCANS_KEPT)(store.scan)
        self._locks: dict[str, threading.Lock] = {}

    def score(self, table: str, lang: Lang) -> Scored:
        self.store.version(table)
        # Phones that ask at once wait for one scoring, rather than each repeating it.
        with self._locks.setdefault(table, threading.Lock()):
            saved = self.store.table(table)
            results = score_table([self._entry(saved, sheet, lang) for sheet in saved.sheets], reader=self._reader)
        return Scored(saved, {sheet.id: result for sheet, result in zip(saved.sheets, results, strict=True)})

    def _entry(self, table: SavedTable, sheet: SavedSheet, lang: Lang) -> Entry:
        rolled = {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(table.rolls) if roll}
        source = Text("page.sheet_number", number=sheet.number).say(lang)
        return Entry(source, self._scan(sheet.photo), sheet.player, {**rolled, **sheet.answers})
