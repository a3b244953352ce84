"""Photos that were taken of one sheet during a game, as one entry of a table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from village.limits import MAX_PHOTOS_OF_A_SHEET
from village.reading.costs import COSTS, Costs
from village.reading.scan import Scan
from village.reading.series.same_sheet import as_one_scan
from village.table.entry import Entry, Typed
from village.words import Text, VillageError


def check_photo_count(count: int) -> None:
    if count > MAX_PHOTOS_OF_A_SHEET:
        raise VillageError(Text("error.too_many_photos", count=count, limit=MAX_PHOTOS_OF_A_SHEET))


def as_one_entry(entries: Sequence[Entry], costs: Costs = COSTS) -> list[Entry]:
    """The sheet, named after its last photo, and then the inputs that failed. It is a village, on the player's word."""
    for entry in entries:
        if isinstance(entry.content, Typed):
            raise VillageError(Text("error.same_sheet_record", name=entry.source))
    photos = [(entry, entry.content) for entry in entries if isinstance(entry.content, Scan)]
    check_photo_count(len(photos))
    if not photos:
        return list(entries)
    merged = as_one_scan([scan for _, scan in photos], costs)
    strangers = tuple(photos[place][0].source for place in merged.strangers)
    sheet = replace(
        photos[merged.last][0], content=replace(merged.scan, objection=None), strangers=strangers
    )
    return [sheet, *(entry for entry in entries if entry.failure)]
