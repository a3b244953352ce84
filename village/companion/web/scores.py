"""A saved table, scored by the same functions as the command line, redoing only what has changed."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace
from functools import lru_cache

from village.companion.entry import Entry, Result
from village.companion.table import score_table
from village.companion.web.store import NotFound, SavedTable, Store
from village.scanner.marks import DRAWING_BLANK, Scan
from village.scoring.game import Field, Mark
from village.words import Lang, Text

# Two readings of one sheet differ in a cell or two. Two players' villages differ in about twenty.
SAME_SHEET_CELLS = 3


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
            scans = result.entry.content, other.entry.content
            if (
                isinstance(scans[0], Scan)
                and isinstance(scans[1], Scan)
                and differences(scans[0], scans[1]) <= SAME_SHEET_CELLS
            ):
                return other
        return None


def differences(new: Scan, old: Scan) -> int:
    """The cells that are plainly drawn on in the old scan, and plainly something else in the new one."""
    pairs = zip(new.ways_up[0].drawings, old.ways_up[0].drawings, strict=True)
    return sum(
        max(b[:DRAWING_BLANK]) > 0.9 and max(a[:-1]) > 0.9 and a.index(max(a)) != b.index(max(b)) for a, b in pairs
    )


class Scorer:
    def __init__(self, store: Store) -> None:
        self.store = store
        # An entry remembers its own searches. A photo's name is never reused, so it is a safe key.
        self._entry = lru_cache(maxsize=256)(lambda photo: Entry("", store.scan(photo)))
        self._locks: dict[str, threading.Lock] = {}

    def score(self, table: str, lang: Lang) -> Scored:
        self.store.version(table)
        with self._locks.setdefault(table, threading.Lock()):
            saved = self.store.table(table)
            rolled = {Mark(Field.ROLL, turn): roll for turn, roll in enumerate(saved.rolls) if roll}
            entries = [self._entry(sheet.photo) for sheet in saved.sheets]
            for entry, sheet in zip(entries, saved.sheets, strict=True):
                entry.source = Text("page.sheet_number", number=sheet.number).say(lang)
                entry.player, entry.answers = sheet.player, {**rolled, **sheet.answers}
            # Copies, because the next request changes the entries while this one's page is still being drawn.
            results = [replace(result, entry=replace(result.entry)) for result in score_table(entries)]
            return Scored(saved, {sheet.id: result for sheet, result in zip(saved.sheets, results, strict=True)})
