"""Keeping the pictures of a sheet's earlier turns small.

When the camera follows a game, it photographs the sheet after each turn. That makes about ten
photos of one sheet, and the page shows only the picture of the latest. An earlier picture is seen
again only after an undo, so we save it again at a lower quality. That changes no score: a sheet is
scored from its scan, which the neural networks made when the photo arrived.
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
    """Wrap a block that adds photos, and then shrink the pictures that the page no longer shows.

    Shrinking cannot be rolled back. So the block must commit its own transaction: if a new photo is
    refused, the block raises an exception, and we shrink nothing.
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
    """Return the photos to shrink, given one sheet's photos before the change and now.

    We consider the photos that the page showed before and the new photos, and return those that it
    does not show now. But a photo of a finished village keeps its quality, since a player may well
    go back to that photo.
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
