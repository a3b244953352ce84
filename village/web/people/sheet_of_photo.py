"""Whose sheet a photo shows, and whether we have that sheet already.

There are two kinds of evidence. The button that took the photo *asks* for one player's sheet, and
the paper may have a *printed name*. If the two disagree, the printed name wins, because people
photograph sheets in whatever order the sheets are lying. A name that a person gives to the sheet
afterwards wins over both, and no later photo changes that name.
"""

from __future__ import annotations

from typing import NamedTuple

from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet
from village.table.entry import name_key
from village.web.people.player_by_name import player_printed_as
from village.web.results.saved_scoring import TableScorer
from village.web.site import Visit
from village.web.store.editor import Editor
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedSheet, SavedTable


class Asked(NamedTuple):
    """Whose sheet the page asked for. The defaults describe a photo that may be anybody's."""

    player: Player | None = None
    # This is true if the page asked for the sheet of the person who holds the phone.
    is_own: bool = False
    # If the person who was asked for already has a sheet at the table, this is that sheet.
    sheet: SavedSheet | None = None
    # This is true if the photo was sent to the address of `sheet` itself. We then add the photo to
    # that sheet or refuse it, and never look for another sheet with the photo's printed name.
    insists: bool = False


def printed_player(editor: Editor, table: SavedTable, scan: Scan) -> Player | None:
    """Return the player whose name is printed on the sheet, if we know such a player."""
    if not scan.printed_name:
        return None
    with_sheets = [sheet.player for sheet in table.sheets if sheet.player]
    at_table = {player.id for player in (*table.guests, *table.seated, *with_sheets)}
    return player_printed_as(editor, scan.printed_name, preferred=at_table)


def existing_sheet(
    scorer: TableScorer, table: SavedTable, scan: Scan, asked: Asked, printed: Player | None
) -> SavedSheet | None:
    """Return the sheet that this photo should be added to, or `None` if it shows a new sheet.

    `printed` is the player whom the photo's printed name means, if we know such a player.

    A photo without a printed name goes to the sheet that was asked for. For a photo with a printed
    name, we look for a sheet that may show the same village and has the same printed name. A sheet
    without a printed name will also do, if it belongs to `printed`, was asked for, or has the very
    same pen strokes.
    """
    if asked.insists or not scan.printed_name:
        return asked.sheet
    # Early in a game two villages can look alike, so we try the sheet that was asked for first.
    for sheet in sorted(table.sheets, key=lambda sheet: sheet != asked.sheet):
        if not sheet.photos:
            continue
        earlier_name = printed_name_on(scorer, sheet)
        sameness = same_sheet(scorer.as_one(sheet.photos), scan)
        if earlier_name:
            is_expected = name_key(earlier_name) == name_key(scan.printed_name)
        else:
            is_the_players = printed is not None and sheet.player == printed
            is_expected = is_the_players or sheet == asked.sheet or sameness.surely
        if is_expected and sameness.possibly:
            return sheet
    if asked.sheet and printed and asked.sheet.player == printed and not asked.sheet.photos:
        # The player began on the screen, and has gone on with a pencil.
        return asked.sheet
    return None


def printed_name_on(scorer: TableScorer, sheet: SavedSheet) -> str | None:
    """Return the name that is printed on a saved sheet, if any of its photos shows one."""
    names = (scorer.scan(photo_id).printed_name for photo_id in sheet.photos)
    return next(filter(None, names), None)


def awaits_a_printed_name(scorer: TableScorer, sheet: SavedSheet) -> bool:
    """Return whether this sheet should get its player from the printed name on a new photo.

    That is so only if the sheet has no player, and none of its photos has shown a printed name. If
    an earlier photo did show one, the sheet is unnamed on purpose: somebody removed the name, or
    that player already had a sheet in the game.
    """
    return not sheet.player and not printed_name_on(scorer, sheet)


def shows_a_mix_up(editor: Editor, scorer: TableScorer, table: SavedTable, scan: Scan) -> bool:
    """Return whether the scan's printed name is that of a player who was given an unnamed paper.

    Suppose that this photo says "Ben", and that Ben's sheet so far has no printed name. The two
    sheets were then probably photographed in the wrong order. This sheet must not go to whoever
    the page asked for. It stays unnamed, so that the page asks whose it is.
    """
    printed = printed_player(editor, table, scan)
    sheet = table.sheet_of(printed.id) if printed else None
    return sheet is not None and not printed_name_on(scorer, sheet)


def sheets_with_these_strokes(
    scorer: TableScorer, table: SavedTable, scan: Scan
) -> list[SavedSheet]:
    """Return the sheets at the table that are surely the very paper that this scan shows."""
    return [
        sheet
        for sheet in table.sheets
        if sheet.photos and same_sheet(scorer.as_one(sheet.photos), scan).surely
    ]


def has_another_own_village(visit: Visit, table: SavedTable, scan: Scan) -> bool:
    """Return whether this phone's own sheet at the table is a different sheet from the scan's.

    This is false if the phone has no own sheet there. An own sheet without photos, such as one that
    was played on the screen, always counts as different.
    """
    sheet = table.own_sheet(visit.phone)
    if not sheet:
        return False
    if not sheet.photos:
        return True
    return not same_sheet(visit.site.scorer.as_one(sheet.photos), scan).possibly
