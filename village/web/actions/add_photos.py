"""The routes that save a photo: of a new sheet, of a later turn, or of the same turn again.

The page describes an upload with these fields in its address:

- `mine`: the sheet is this phone's own.
- `player_id`: the sheet belongs to this other player.
- `in_play`: the game is not over, so the village may be unfinished.
- `last`: this is the last sheet that the table is waiting for.
- `many`: the photo is one of a batch, whose sheets will be named afterwards.
- `pile`: the viewfinder is photographing a pile of sheets one by one, and may see a sheet twice.
- `automatic`: the viewfinder chose the moment for the photo, and the player did not.
- `watched`: the viewfinder chose the moment, and stays open over one sheet for the whole game.
"""

from __future__ import annotations

from dataclasses import replace

from village.formats.corrections import correction
from village.game.marks import NO_ROLLS
from village.game.rules import LAST_TURN
from village.play.turn_instructions import next_turn
from village.reading.scan import Scan
from village.reading.series.retakes import outdated
from village.reading.series.same_sheet import (
    is_midway,
    same_sheet,
    strangers_among,
    turn_begun,
    turn_shown,
)
from village.table.entry import Entry
from village.table.table_scoring import score_table
from village.web.results.saved_scoring import TableScorer
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.photo_files import Kept, Upload
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot, answer_place
from village.web.uploads import Refused
from village.words import Text, VillageError


def villages_among(uploads: list[Upload], visit: Visit, table_id: str | None) -> list[Upload]:
    """Return the uploads that show a village. Raise `VillageError` if there is none.

    The scanner objects to a grid that does not look like a village. We overrule the objection if
    the game's dice explain the grid. We also overrule it if the upload has the flag `in_play`,
    which says that the village may be unfinished.
    """
    if visit.has("watched"):
        _refuse_half_drawn_last_turn(uploads)
    villages = []
    refusals = []
    for upload in uploads:
        if upload.scan.objection and not visit.has("in_play"):
            rolls = visit.scored(table_id).summary.rolls if table_id else NO_ROLLS
            name = Text("page.your_photo").say(visit.lang)
            result = score_table([Entry(name, upload.scan)], rolls=rolls)[0]
            if result.entry.failure:
                refusals.append(result.entry.failure)
                continue
        accepted_scan = replace(upload.scan, objection=None)
        villages.append(replace(upload, scan=accepted_scan))
    if not villages:
        raise VillageError(refusals[0])
    return villages


def _refuse_half_drawn_last_turn(uploads: list[Upload]) -> None:
    """Refuse a photo that the viewfinder took while the player was drawing the last turn.

    Such a photo would be scored as a finished village in which some drawings are missing.
    """
    for upload in uploads:
        if is_midway(upload.scan) and turn_begun(upload.scan) == LAST_TURN:
            raise Refused(409, Text("page.finder_last_turn"))


def add(visit: Visit, uploads: list[Upload], unread_count: int, table_id: str | None = None) -> str:
    """Save the sheets of one uploaded file at a table, or at a new table if none is given.

    If the file shows one sheet, and its player already has a sheet here, the photo is added to
    that sheet. `unread_count` is the number of sheets in the file that could not be read.
    """
    if table_id and visit.has("pile"):
        uploads = _not_yet_at_table(visit, table_id, uploads)
        if not uploads:
            return f"/tables/{table_id}/names?known"

    # We know whose sheet it is only if the upload has exactly one sheet.
    is_single = len(uploads) == 1 and not visit.has("many")
    is_own = is_single and visit.has("mine")
    set_aside: list[str] = []
    if table_id and is_single:
        scan = uploads[0].scan
        table_id = _table_for_late_sheet(visit, table_id, scan)
        set_aside = visit.scored(table_id).set_aside
        if visit.has("automatic"):
            _refuse_another_players_sheet(visit, table_id, scan)

    with visit.store.keeping(uploads) as photos, visit.editing() as editor:
        table_id = table_id or editor.new_table(playing=False)
        # A sheet that is set aside belongs to another game, so a new photo never joins it.
        table = editor.table(table_id).without(set_aside)
        player_id = _player_sent_for(visit, editor) if is_single else None
        existing = table.own_sheet(visit.phone) if is_own else table.sheet_of(player_id)
        if existing:
            location = _add_photo(editor, visit.site.scorer, table_id, existing, photos[0])
        else:
            sheet_ids = []
            for photo in photos:
                sheet_id = editor.new_sheet(table_id, visit.phone.id, player_id, is_own)
                editor.add_photo(sheet_id, photo)
                sheet_ids.append(sheet_id)
            only_sheet_id = sheet_ids[0] if len(sheet_ids) == 1 else None
            editor.record(table_id, Action.ADDED, only_sheet_id)
            location = _page_for_new_sheets(visit, table_id, only_sheet_id, unread_count)
        return editor.redirect_to(_podium_if_last(visit, location))


def _page_for_new_sheets(
    visit: Visit, table_id: str, only_sheet_id: str | None, unread_count: int
) -> str:
    table_url = f"/tables/{table_id}"
    query = "?unread" if unread_count else ""
    if visit.has("many"):
        return f"{table_url}/names{query}"
    if only_sheet_id and not unread_count:
        return f"{table_url}/sheets/{only_sheet_id}"
    return table_url + query


def _podium_if_last(visit: Visit, location: str) -> str:
    """Return the table's address if the upload has the flag `last`, and otherwise `location`.

    A query in `location` means that its page has a warning to show, so that page is not skipped.
    """
    if visit.has("last") and "?" not in location:
        table_url, _, _ = location.partition("/sheets/")
        return table_url
    return location


def _player_sent_for(visit: Visit, editor: Editor) -> str | None:
    """Return the id of the player whose sheet the upload is said to be, if it names one."""
    if visit.has("mine"):
        player = visit.phone.player
        return player.id if player else None
    if "player_id" in visit.form:
        return editor.player(visit.form["player_id"]).id
    return None


def _sheets_with_these_strokes(visit: Visit, table: SavedTable, scan: Scan) -> list[SavedSheet]:
    """Return the sheets at the table that are surely the very paper that this scan shows."""
    scorer = visit.site.scorer
    return [
        sheet
        for sheet in table.sheets
        if sheet.photos and same_sheet(scorer.as_one(sheet.photos), scan).surely
    ]


def _not_yet_at_table(visit: Visit, table_id: str, uploads: list[Upload]) -> list[Upload]:
    table = visit.store.table(table_id)
    return [
        upload for upload in uploads if not _sheets_with_these_strokes(visit, table, upload.scan)
    ]


def _refuse_another_players_sheet(visit: Visit, table_id: str, scan: Scan) -> None:
    """Refuse a photo of a sheet that is already here, unless it is the sheet that was asked for.

    When the viewfinder opens for the next player, the previous player's sheet may still be lying
    under the camera. After this refusal the viewfinder waits for a new sheet.
    """
    table = visit.store.table(table_id)
    if visit.has("mine"):
        expected = table.own_sheet(visit.phone)
    else:
        expected = table.sheet_of(visit.form.get("player_id"))
    matches = _sheets_with_these_strokes(visit, table, scan)
    if not matches or expected in matches:
        return
    if player := matches[0].player:
        raise Refused(409, Text("page.finder_still_theirs", name=player.label))
    raise Refused(409, Text("page.finder_known"))


def _table_for_late_sheet(visit: Visit, table_id: str, scan: Scan) -> str:
    """Return the id of the previous table if this sheet belongs there, and otherwise `table_id`.

    A slow player may send a finished sheet after the others have tapped "Play again". The sheet
    goes to the previous game if this game's last turn has not been rolled yet, and the sheet fits
    the previous game's dice.
    """
    table = visit.store.table(table_id)
    game_is_finished = next_turn(table.played) > LAST_TURN
    if not table.earlier or game_is_finished or turn_shown(scan) < LAST_TURN:
        return table_id
    scorer = visit.site.scorer
    previous_games = scorer.past_games(table.earlier[-1:])
    fitting_game = scorer.game_among(Entry("", scan), previous_games)
    return fitting_game.table.id if fitting_game else table_id


def add_to_sheet(
    visit: Visit, uploads: list[Upload], unread_count: int, table_id: str, sheet_id: str
) -> str:
    """Add a photo to a sheet, after a further turn or to replace a poor photo.

    If the photo shows several sheets, we keep only the one that is most like this sheet.
    """
    scorer = visit.site.scorer
    upload = uploads[0]
    earlier_photos = visit.store.table(table_id).sheet(sheet_id).photos
    if earlier_photos and len(uploads) > 1:
        upload = _most_alike(uploads, scorer.as_one(earlier_photos))
    with visit.store.keeping([upload]) as (photo,), visit.editing() as editor:
        sheet = editor.table(table_id).sheet(sheet_id)
        location = _add_photo(editor, scorer, table_id, sheet, photo)
        return editor.redirect_to(_podium_if_last(visit, location))


def _most_alike(uploads: list[Upload], earlier: Scan) -> Upload:
    """Return the upload that most likely shows the same paper as the scan `earlier`.

    We prefer an upload with the very same pen strokes, and then the upload in which the fewest of
    the earlier drawings are gone or changed.
    """

    def unlikeness(upload: Upload) -> tuple[bool, int]:
        sameness = same_sheet(earlier, upload.scan)
        return not sameness.surely, sameness.lost

    return min(uploads, key=unlikeness)


def _add_photo(
    editor: Editor, scorer: TableScorer, table_id: str, sheet: SavedSheet, photo: Kept
) -> str:
    """Record a photo as part of an existing sheet, and return the address to show next."""
    for photo_id in _photos_of_another_sheet(scorer, sheet, photo.scan):
        editor.set(Place(Slot.PHOTO_HIDDEN, photo_id), 1)
    earlier_turn = _drop_outdated(editor, scorer, sheet, photo.scan)
    # The photo is added hidden and then shown, so that undoing the change hides it again.
    editor.add_photo(sheet.id, photo, hidden=True)
    editor.set(Place(Slot.PHOTO_HIDDEN, photo.id), None)
    editor.record(table_id, Action.PHOTO, sheet.id)
    return _page_after_photo(table_id, sheet.id, earlier_turn)


def _page_after_photo(table_id: str, sheet_id: str, earlier_turn: int | None) -> str:
    """Return the sheet's address. The page warns if the new photo shows an earlier turn."""
    url = f"/tables/{table_id}/sheets/{sheet_id}"
    return url if earlier_turn is None else f"{url}?earlier={earlier_turn}"


def _photos_of_another_sheet(scorer: TableScorer, sheet: SavedSheet, new: Scan) -> list[str]:
    """Return the ids of the sheet's photos that the new photo shows to be somebody else's.

    Early in a game two players' villages can look alike, so we may have accepted a photo of the
    wrong one. If it is the new photo that shows another village, this raises `Refused`, because the
    sheet's name and answers would be false for that village.
    """
    if not sheet.photos:
        return []
    earlier = [scorer.scan(photo_id) for photo_id in sheet.photos]
    stranger_indexes = strangers_among([*earlier, new])
    new_index = len(earlier)
    keeps_an_earlier_photo = len(stranger_indexes) < len(earlier)
    if new_index not in stranger_indexes and keeps_an_earlier_photo:
        return [sheet.photos[index] for index in stranger_indexes]
    if not same_sheet(scorer.as_one(sheet.photos), new).possibly:
        raise Refused(422, Text("page.another_sheet"))
    return []


def _drop_outdated(editor: Editor, scorer: TableScorer, sheet: SavedSheet, new: Scan) -> int | None:
    """Hide the photos and drop the answers that a new photo of the sheet makes out of date.

    A new photo replaces the other photos of the same turn, and the answers about marks that have
    changed on the paper. It also replaces everything that was drawn on the screen.

    If the sheet already has a photo of a later turn, all the answers stay. In that case we return
    the turn that the new photo shows, and otherwise `None`.
    """
    new_turn = turn_shown(new)
    has_later_photo = False
    for photo_id in sheet.photos:
        old = scorer.scan(photo_id)
        old_turn = turn_shown(old)
        if old_turn > new_turn:
            has_later_photo = True
        elif old_turn == new_turn:
            # A photo from midway through a turn lacks drawings, so it does not replace a photo from
            # the end of a turn.
            old_says_more = is_midway(new) and not is_midway(old)
            if not old_says_more:
                editor.set(Place(Slot.PHOTO_HIDDEN, photo_id), 1)
    if has_later_photo:
        return new_turn

    outdated_marks = []
    if sheet.is_on_screen:
        outdated_marks = list(sheet.answers)
    elif sheet.photos:
        outdated_marks = outdated(sheet.answers, new, scorer.as_one(sheet.photos))
    for mark in outdated_marks:
        editor.set(answer_place(sheet.id, mark), None)
    return None


def replace_older(visit: Visit, table_id: str, sheet_id: str) -> str:
    """Join two saved sheets that turned out to be photos of the same paper.

    The address names the newer sheet, and the field `sheet` names the older sheet, which is the
    one that remains. If the two have different players, `player_id` says which player is right.
    """
    older_id = visit.form.get("sheet")
    if not older_id or older_id == sheet_id:
        raise bad_form()
    scorer = visit.site.scorer
    with visit.editing() as editor:
        table = editor.table(table_id)
        newer = table.sheet(sheet_id)
        older = table.sheet(older_id)
        if not newer.photos:
            raise bad_form()

        earlier_turn = _drop_outdated(editor, scorer, older, scorer.as_one(newer.photos))
        for photo_id in newer.photos:
            editor.set(Place(Slot.PHOTO_SHEET, photo_id), older_id)
        # If the newer sheet shows an earlier turn than the older sheet, its answers may no longer
        # be true, so we do not copy them.
        if earlier_turn is None:
            for mark, value in newer.answers.items():
                editor.set(answer_place(older_id, mark), correction(mark, value))

        player, owner = _player_and_owner(visit, older, newer)
        editor.set(Place(Slot.PLAYER, older_id), player.id if player else None)
        editor.set(Place(Slot.OWNER, older_id), owner)
        editor.set(Place(Slot.SHEET_HIDDEN, sheet_id), 1)
        editor.record(table_id, Action.PHOTO, older_id)
        return editor.redirect_to(_page_after_photo(table_id, older_id, earlier_turn))


def _player_and_owner(
    visit: Visit, older: SavedSheet, newer: SavedSheet
) -> tuple[Player | None, str | None]:
    """Return the player of the joined sheet, and the id of the phone that has it as its own."""
    chosen_id = visit.form.get("player_id")
    if not chosen_id:
        return newer.player or older.player, newer.owner or older.owner
    for sheet in (older, newer):
        if sheet.player and sheet.player.id == chosen_id:
            return sheet.player, sheet.owner
    raise bad_form()
