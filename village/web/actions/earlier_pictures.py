"""Keeping the pictures of a sheet's earlier turns small.

A game that the camera follows has about ten photos of one sheet, and the page shows only the
latest. An earlier picture is seen again only after an undo. No score depends on a picture: a sheet
is scored from what the networks saw, which is saved when the photo arrives.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from village.game.rules import LAST_TURN
from village.reading.series.same_sheet import turn_shown
from village.web.results.saved_scoring import TableScorer
from village.web.store.saved_tables import NotFound
from village.words import VillageError


@contextmanager
def shrinking_earlier_pictures(scorer: TableScorer, table_id: str | None) -> Iterator[None]:
    """Shrink the pictures that the `with` block outdates, by adding later photos of their sheets.

    The block must commit its own transaction, so that a refused photo shrinks nothing.
    """
    if table_id is None:
        yield
        return
    photos_before = {sheet.id: sheet.photos for sheet in scorer.store.table(table_id).sheets}
    yield
    # The new photo is saved by now. So it is no failure if the disk has no room for a smaller
    # picture, or if somebody has just deleted the table.
    with suppress(VillageError, NotFound):
        for sheet in scorer.store.table(table_id).sheets:
            for photo in _outdated(scorer, photos_before.get(sheet.id, ()), sheet.photos):
                scorer.store.files.shrink(photo, scorer.scan(photo))


def _outdated(scorer: TableScorer, before: tuple[str, ...], now: tuple[str, ...]) -> list[str]:
    """Return the photos of one sheet that were shown before or are new, and are not shown now.

    A photo of a finished village keeps its quality, since a player may well go back to that photo.
    """
    new_photos = [photo for photo in now if photo not in before]
    if not new_photos:
        return []
    shown_now = _shown(scorer, now)
    return [
        photo
        for photo in _shown(scorer, before) + new_photos
        if photo not in shown_now and turn_shown(scorer.scan(photo)) < LAST_TURN
    ]


def _shown(scorer: TableScorer, photos: tuple[str, ...]) -> list[str]:
    """Return those of a sheet's photos whose picture the page shows, which is usually one photo."""
    if not photos:
        return []
    pictures = {view.picture for view in scorer.as_one(photos).views}
    return [photo for photo in photos if scorer.scan(photo).views[0].picture in pictures]
