"""The rule that no player has two sheets in one game.

A player may well have two sheets at one table: a pile of photos can hold several games, and the
same paper can be there twice until somebody joins its photos. Only scoring tells those cases apart.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet
from village.web.results.saved_scoring import Scored, TableScorer
from village.web.store.editor import Editor
from village.web.store.photo_files import Kept
from village.web.store.player_rows import SheetPair
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot
from village.web.uploads import Refused
from village.words import Text


@contextmanager
def one_sheet_each(
    editor: Editor, scorer: TableScorer, message_key: str, scored: Scored | None = None
) -> Iterator[None]:
    """Raise `Refused` if the edits in the `with` block give any player a second sheet in a game.

    `message_key` names the refusal's text, whose field `name` we fill with that player's label. We
    score a table only if some player has two sheets there, which is rare.

    Edits to dice or to drawings can make one game out of two, although no sheet changes hands. For
    such edits, pass the table as it was `scored` before them.
    """
    settled_pairs = editor.pairs_of_one_player()
    if scored:
        settled_pairs -= {pair for pair in settled_pairs if _are_kept_apart(pair, scored)}
    yield
    new_pairs = editor.pairs_of_one_player() - settled_pairs
    for table_id in {pair.table for pair in new_pairs}:
        trial = scorer.trial(editor.table(table_id))
        for pair in new_pairs:
            if pair.table == table_id and pair.second in trial.opponents(pair.first):
                raise Refused(409, Text(message_key, name=editor.player(pair.player).label))


def _are_kept_apart(pair: SheetPair, scored: Scored) -> bool:
    """Return whether both sheets are at this table, but are not opponents in one game."""
    is_here = pair.first in scored.results and pair.second in scored.results
    return is_here and pair.second not in scored.opponents(pair.first)


def give_where_free(
    editor: Editor,
    scorer: TableScorer,
    table_id: str,
    players_by_sheet: dict[str, str],
    new_photos: list[Kept],
) -> None:
    """Give each of these unnamed sheets to its player, unless that player has a sheet in its game.

    `players_by_sheet` maps the id of each sheet to the id of its player. If it gives one player two
    sheets of one game, only the first of those sheets gets the name. `new_photos` are the photos
    that this transaction has added.
    """
    # We name all the sheets first. Then we take the name off again wherever it is a player's second
    # in a game, starting from the last sheet.
    for sheet_id, player_id in players_by_sheet.items():
        editor.set(Place(Slot.PLAYER, sheet_id), player_id)
    pairs = [
        {pair.first, pair.second}
        for pair in editor.pairs_of_one_player()
        if pair.first in players_by_sheet or pair.second in players_by_sheet
    ]
    unnamed: set[str] = set()
    if pairs:
        new_scans = {photo.id: photo.scan for photo in new_photos}
        scored = scorer.trial(editor.table(table_id), new_scans)
        for sheet_id in reversed(players_by_sheet):
            opponents = set(scored.opponents(sheet_id)) - unnamed
            if any(sheet_id in pair and pair & opponents for pair in pairs):
                editor.set(Place(Slot.PLAYER, sheet_id), None)
                unnamed.add(sheet_id)
    for sheet_id in players_by_sheet.keys() - unnamed:
        editor.bring_back(table_id, players_by_sheet[sheet_id])


def other_villages_of(
    player_id: str, table: SavedTable, scored: Scored, sheet_id: str
) -> list[SavedSheet]:
    """Return the player's sheets that are in the same game as `sheet_id`, but show another village.

    We leave out a sheet that may be just another photo of the same paper. We look up each sheet's
    player in `table`, because names may have changed since `scored` was worked out.
    """
    content = scored.result(sheet_id).entry.content
    opponents = scored.opponents(sheet_id)
    others = []
    for other in table.sheets:
        if other.id not in opponents or not other.player or other.player.id != player_id:
            continue
        other_content = scored.results[other.id].entry.content
        may_be_the_same_paper = (
            isinstance(content, Scan)
            and isinstance(other_content, Scan)
            and same_sheet(content, other_content).possibly
        )
        if not may_be_the_same_paper:
            others.append(other)
    return others


def give_or_swap(editor: Editor, scored: Scored, sheet_id: str, player_id: str) -> None:
    """Give a sheet to a player. If that player has a sheet in the game, the two sheets swap names.

    The same paper may have been saved as several sheets. Each of those copies gets the new player
    too, if it had the same player as this sheet.
    """
    table = editor.table(scored.table.id)
    previous = table.sheet(sheet_id).player
    for other in other_villages_of(player_id, table, scored, sheet_id):
        editor.set(Place(Slot.PLAYER, other.id), previous.id if previous else None)
    same_paper = scored.same_paper(sheet_id)
    for sheet in table.sheets:
        if sheet.id in same_paper and sheet.player == previous:
            editor.set(Place(Slot.PLAYER, sheet.id), player_id)
    editor.bring_back(table.id, player_id)
