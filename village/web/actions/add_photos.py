"""The routes that save a photo: of a new sheet, of a later turn, or of the same turn again.

The page describes an upload with these fields in its address:

- `mine`: the sheet is this phone's own.
- `player_id`: the sheet belongs to this other player.
- `in_play`: the game is not over, so the village may be unfinished.
- `last`: this is the last sheet that the table is waiting for.
- `many`: the photo is one of a batch, whose unnamed sheets will be named afterwards.
- `pile`: the viewfinder is photographing a pile of sheets one by one, and may see a sheet twice.
- `viewfinder`: the viewfinder took the photo, so no message calls it a file.
- `automatic`: the viewfinder chose the moment for the photo, and the player did not.
- `watched`: the viewfinder chose the moment, and stays open over one sheet for the whole game.
"""

from __future__ import annotations

from dataclasses import replace

from village.formats.corrections import correction
from village.game.marks import NO_ROLLS
from village.game.rules import LAST_TURN
from village.reading.scan import Scan
from village.reading.series.retakes import outdated
from village.reading.series.same_sheet import (
    is_midway,
    same_sheet,
    strangers_among,
    turn_begun,
    turn_shown,
)
from village.table.entry import Entry, name_key, short
from village.table.table_scoring import score_table
from village.web.actions.earlier_pictures import shrinking_earlier_pictures
from village.web.actions.redrawn_paper import put_away_redrawn_turns
from village.web.people.game_of_photo import table_for_late_sheet, table_for_photo_from_home
from village.web.people.one_sheet_each import give_where_free
from village.web.people.sheet_of_photo import (
    Asked,
    awaits_a_printed_name,
    existing_sheet,
    has_another_own_village,
    printed_name_on,
    printed_player,
    sheets_with_these_strokes,
    shows_a_mix_up,
)
from village.web.results.saved_scoring import TableScorer
from village.web.site import Visit, bad_form
from village.web.store.changes import Action
from village.web.store.editor import Editor
from village.web.store.photo_files import Kept, Upload
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedSheet, SavedTable
from village.web.store.slots import Place, Slot, answer_place
from village.web.uploads import Refused, name_of_upload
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
            name = name_of_upload(visit.request, visit.lang)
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
            raise Refused(409, Text("camera.finder_last_turn"))


def add(visit: Visit, uploads: list[Upload], unread_count: int, table_id: str | None = None) -> str:
    """Save the sheets of one uploaded file at a table. `unread_count` sheets could not be read.

    A photo from the home page has no `table_id`. With the flag `mine` or `many`, that photo joins
    the game that it was played in, if we can find that game. Otherwise it starts a new table. If
    `existing_sheet` finds the photo's sheet at the table, the photo is added to that sheet.
    """
    # A button can ask for one player's sheet only if the upload has exactly one sheet.
    is_single = len(uploads) == 1 and not visit.has("many")
    first_scan = uploads[0].scan
    is_from_home = table_id is None
    if table_id and is_single:
        table_id = table_for_late_sheet(visit, table_id, first_scan)
    elif is_from_home and (visit.has("mine") or visit.has("many")):
        table_id = table_for_photo_from_home(visit, first_scan)

    if table_id and visit.has("pile"):
        uploads = _not_yet_at_table(visit, table_id, uploads)
        if not uploads:
            return f"/tables/{table_id}/names?known"
    if table_id and is_single and visit.has("automatic") and not is_from_home:
        _refuse_another_players_sheet(visit, table_id, first_scan)
    set_aside = visit.scored(table_id).set_aside if table_id else []

    with (
        shrinking_earlier_pictures(visit.site.scorer, table_id),
        visit.store.keeping(uploads) as photos,
        visit.editing() as editor,
    ):
        table_id = table_id or editor.new_table(playing=False)
        table = editor.table(table_id)
        asked = Asked()
        if is_single:
            # A sheet that is set aside belongs to another game, so no button asks for it.
            asked = _asked_for(visit, editor, table.without(set_aside))
            if is_from_home and has_another_own_village(visit, table, first_scan):
                # The phone's user already has another village in this game, so we take this photo
                # to show somebody else's sheet.
                asked = Asked()
        location = _save_photos(visit, editor, table, photos, asked, unread_count)
        return editor.redirect_to(_podium_if_last(visit, location))


def _asked_for(visit: Visit, editor: Editor, table: SavedTable) -> Asked:
    """Return whose sheet the page asked for, when the upload shows exactly one sheet."""
    if "player_id" in visit.form:
        player = editor.player(visit.form["player_id"])
        return Asked(player, sheet=table.sheet_of(player.id))
    phone = visit.phone
    if visit.has("mine") or table.may_be_late(phone):
        return Asked(phone.player, is_own=True, sheet=table.own_sheet(phone))
    return Asked()


def _save_photos(
    visit: Visit,
    editor: Editor,
    table: SavedTable,
    photos: list[Kept],
    asked: Asked,
    unread_count: int,
) -> str:
    """Give each photo to its sheet, record all that as one change, and return the next address."""
    scorer = visit.site.scorer
    sheet_ids = []
    new_sheet_ids = []
    printed_players: dict[str, str] = {}
    earlier_turn = None
    for photo in photos:
        printed = printed_player(editor, table, photo.scan)
        sheet = existing_sheet(scorer, table, photo.scan, asked, printed)
        if sheet:
            sheet_id = sheet.id
            earlier_turn = _add_photo(editor, scorer, table, sheet, photo)
        else:
            sheet_id = editor.new_sheet(table.id, visit.phone.id, player=None, own=False)
            editor.add_photo(sheet_id, photo)
            new_sheet_ids.append(sheet_id)
        sheet_ids.append(sheet_id)
        if photo.scan.printed_name and (not sheet or awaits_a_printed_name(scorer, sheet)):
            name = short(photo.scan.printed_name)
            printed_players[sheet_id] = printed.id if printed else editor.new_player(name)

    give_where_free(editor, scorer, table.id, printed_players, photos)
    is_mixed_up = not asked.is_own and shows_a_mix_up(editor, scorer, table, photos[0].scan)
    if new_sheet_ids and not asked.sheet and not is_mixed_up:
        _give_as_asked(visit, editor, table.id, new_sheet_ids[0], asked, photos)

    only_sheet_id = sheet_ids[0] if len(sheet_ids) == 1 else None
    editor.record(table.id, Action.ADDED if new_sheet_ids else Action.PHOTO, only_sheet_id)
    query = "?unread" if unread_count else ""
    if visit.has("many"):
        all_are_named = all(sheet.player for sheet in editor.table(table.id).sheets)
        page = "" if all_are_named else "/names"
        return f"/tables/{table.id}{page}{query}"
    if only_sheet_id and not (unread_count and new_sheet_ids):
        return _page_after_photo(table.id, only_sheet_id, earlier_turn)
    return f"/tables/{table.id}{query}"


def _give_as_asked(
    visit: Visit, editor: Editor, table_id: str, sheet_id: str, asked: Asked, photos: list[Kept]
) -> None:
    """Give a new sheet to the person whom the page asked for, unless the sheet has a player by now.

    The caller has already given the sheet to the player whose name is printed on it, if it could.
    A sheet that says "Anna" is still unnamed if Anna has another sheet in the game. We then assume
    that the person who was asked for has played on a spare copy of Anna's sheet.
    """
    player_place = Place(Slot.PLAYER, sheet_id)
    if asked.player and not editor.get(player_place):
        give_where_free(editor, visit.site.scorer, table_id, {sheet_id: asked.player.id}, photos)
    is_somebody_elses = asked.player and editor.get(player_place) != asked.player.id
    if asked.is_own and not is_somebody_elses:
        editor.set(Place(Slot.OWNER, sheet_id), visit.phone.id)


def _podium_if_last(visit: Visit, location: str) -> str:
    """Return the table's address if the upload has the flag `last`, and otherwise `location`.

    A query in `location` means that its page has a warning to show, so that page is not skipped.
    """
    if visit.has("last") and "?" not in location:
        table_url, _, _ = location.partition("/sheets/")
        return table_url
    return location


def _not_yet_at_table(visit: Visit, table_id: str, uploads: list[Upload]) -> list[Upload]:
    """Return the uploads that show a new sheet, or a printed name that we missed the first time."""
    table = visit.store.table(table_id)
    scorer = visit.site.scorer

    def is_news(scan: Scan) -> bool:
        known_sheets = sheets_with_these_strokes(scorer, table, scan)
        if not known_sheets:
            return True
        return bool(scan.printed_name) and awaits_a_printed_name(scorer, known_sheets[0])

    return [upload for upload in uploads if is_news(upload.scan)]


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
    matches = sheets_with_these_strokes(visit.site.scorer, table, scan)
    if not matches or expected in matches:
        return
    if player := matches[0].player:
        raise Refused(409, Text("camera.finder_still_theirs", name=player.label))
    raise Refused(409, Text("camera.finder_known"))


def add_to_sheet(
    visit: Visit, uploads: list[Upload], unread_count: int, table_id: str, sheet_id: str
) -> str:
    """Add a photo to a sheet, after a further turn or to replace a poor photo.

    If the photo shows several sheets, we keep only the one that is most like this sheet.

    If we asked for a better photo, the poor photo is put away first. It may be so misread that the
    better photo would look like another village. The flag `retake` does the same for a player who
    first went on with the poor photo.
    """
    scorer = visit.site.scorer
    upload = uploads[0]
    earlier_photos = visit.store.table(table_id).sheet(sheet_id).photos
    if earlier_photos and len(uploads) > 1:
        upload = _most_alike(uploads, scorer.as_one(earlier_photos))
    result = visit.scored(table_id).result(sheet_id) if earlier_photos else None
    is_retake = result and (result.retake or (visit.has("retake") and result.has_a_poor_photo))
    with (
        shrinking_earlier_pictures(scorer, table_id),
        visit.store.keeping([upload]) as photos,
        visit.editing() as editor,
    ):
        if is_retake:
            editor.set(Place(Slot.PHOTO_HIDDEN, earlier_photos[-1]), 1)
        table = editor.table(table_id)
        asked = Asked(sheet=table.sheet(sheet_id), insists=True)
        location = _save_photos(visit, editor, table, photos, asked, unread_count=0)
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
    editor: Editor, scorer: TableScorer, table: SavedTable, sheet: SavedSheet, photo: Kept
) -> int | None:
    """Add a photo to an existing sheet, or raise `Refused` if the photo shows another sheet.

    If the sheet already has a photo of a later turn, we return the turn that the new photo shows,
    so that the page can warn about it. Otherwise we return `None`.
    """
    earlier_name = printed_name_on(scorer, sheet)
    new_name = photo.scan.printed_name
    if earlier_name and new_name and name_key(earlier_name) != name_key(new_name):
        raise Refused(422, Text("page.another_printed_name", name=new_name))
    if put_away_redrawn_turns(editor, scorer, table, sheet, photo.scan):
        sheet = editor.table(table.id).sheet(sheet.id)
    for photo_id in _photos_of_another_sheet(scorer, sheet, photo.scan):
        editor.set(Place(Slot.PHOTO_HIDDEN, photo_id), 1)
    earlier_turn = _drop_outdated(editor, scorer, sheet, photo.scan)
    # The photo is added hidden and then shown, so that undoing the change hides it again.
    editor.add_photo(sheet.id, photo, hidden=True)
    editor.set(Place(Slot.PHOTO_HIDDEN, photo.id), None)
    return earlier_turn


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
        if not newer.photos or older.computer:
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
