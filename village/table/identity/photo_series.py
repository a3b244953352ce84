"""Joins the photos that were taken of one sheet during a game into one entry of a table."""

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
    """Raise `VillageError` if this is more photos than one sheet may have."""
    if count > MAX_PHOTOS_OF_A_SHEET:
        raise VillageError(Text("error.too_many_photos", count=count, limit=MAX_PHOTOS_OF_A_SHEET))


def as_one_entry(entries: Sequence[Entry], costs: Costs = COSTS) -> list[Entry]:
    """Return one entry for all the photos of a sheet, followed by the entries that failed.

    The sheet is named after its latest photo. Raises `VillageError` if an entry is a typed game, or
    if there are too many photos.
    """
    photos = []
    scans = []
    for entry in entries:
        if isinstance(entry.content, Typed):
            raise VillageError(Text("error.same_sheet_record", name=entry.source))
        if isinstance(entry.content, Scan):
            photos.append(entry)
            scans.append(entry.content)
    check_photo_count(len(photos))
    if not photos:
        return list(entries)

    merged = as_one_scan(scans, costs)
    sheet = replace(
        photos[merged.last],
        # The player says that these photos show their sheet, so we accept the grid as a village.
        content=replace(merged.scan, objection=None),
        strangers=tuple(photos[index].source for index in merged.strangers),
    )
    failures = [entry for entry in entries if entry.failure]
    return [sheet, *failures]
