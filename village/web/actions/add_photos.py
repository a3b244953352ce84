"""Photos: a new sheet, a later photo of a sheet, or one taken again."""

from __future__ import annotations

from dataclasses import replace

from village.formats.corrections import correction
from village.game.marks import NO_ROLLS
from village.game.rules import LAST_TURN
from village.play.turn_instructions import next_turn
from village.reading.scan import Scan
from village.reading.series.retakes import outdated
from village.reading.series.same_sheet import (
    as_one_scan,
    is_midway,
    same_sheet,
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


def villages_among(uploads: list[Upload], visit: Visit, table: str | None) -> list[Upload]:
    """Without the grids that do not look like a village, unless the game's dice explain them. Raises if none is left.

    A photo taken during play is a village on the player's word. One that the viewfinder `watched` for is refused
    midway through the last turn, where it would pass for a finished village with drawings missing.
    """
    is_in_last_turn = any(
        is_midway(upload.scan) and turn_begun(upload.scan) == LAST_TURN for upload in uploads
    )
    if is_in_last_turn and visit.has("watched"):
        raise Refused(409, Text("page.finder_last_turn"))
    villages, refusals = [], []
    for upload in uploads:
        if upload.scan.objection and not visit.has("in_play"):
            rolls = visit.scored(table).summary.rolls if table else NO_ROLLS
            entry = Entry(Text("page.your_photo").say(visit.lang), upload.scan)
            if refusal := score_table([entry], rolls=rolls)[0].entry.failure:
                refusals.append(refusal)
                continue
        villages.append(replace(upload, scan=replace(upload.scan, objection=None)))
    if not villages:
        raise VillageError(refusals[0])
    return villages


def add(visit: Visit, uploads: list[Upload], unread: int, table: str | None = None) -> str:
    """With `mine` or `player_id`, the photo of a player who has a sheet here joins that sheet's history.

    With `pile`, a sheet that is here already is left out. With `automatic`, the viewfinder chose the moment, and the
    last player's sheet may still be lying under it. Such a sheet is refused, and the viewfinder waits for a new one.
    """
    if table and visit.has("pile") and not (uploads := _not_yet_at(visit, table, uploads)):
        return f"/tables/{table}/names?known"
    alone = len(uploads) == 1 and not visit.has("many")
    own = alone and visit.has("mine")
    table = _late_sheets_table(visit, table, uploads[0].scan) if table and alone else table
    set_aside = visit.scored(table).set_aside if table and alone else ()
    if table and alone and visit.has("automatic"):
        _refuse_anothers_sheet(visit, table, uploads[0].scan)
    with visit.store.keeping(uploads) as photos, visit.editing() as editor:
        saved = editor.table(table or editor.new_table(playing=False)).without(set_aside)
        here, player = f"/tables/{saved.id}", _sent_for(visit, editor) if alone else None
        if known := saved.own_sheet(visit.phone) if own else saved.sheet_of(player):
            location = _add_to(editor, visit.site.scorer, saved, known, photos[0])
            return editor.redirect_to(_landing(visit, location))
        sheets = [editor.new_sheet(saved.id, visit.phone.id, player, own) for _ in photos]
        for sheet, photo in zip(sheets, photos, strict=True):
            editor.add_photo(sheet, photo)
        editor.record(saved.id, Action.ADDED, sheets[0] if len(sheets) == 1 else None)
        page = (
            "/names"
            if visit.has("many")
            else f"/sheets/{sheets[0]}"
            if alone and not unread
            else ""
        )
        return editor.redirect_to(_landing(visit, here + page + "?unread" * bool(unread)))


def _sheets_with_these_strokes(visit: Visit, table: SavedTable, scan: Scan) -> list[SavedSheet]:
    photographed = (sheet for sheet in table.sheets if sheet.photos)
    return [
        sheet
        for sheet in photographed
        if same_sheet(visit.site.scorer.as_one(sheet.photos), scan).surely
    ]


def _not_yet_at(visit: Visit, table: str, uploads: list[Upload]) -> list[Upload]:
    saved = visit.store.table(table)
    return [
        upload for upload in uploads if not _sheets_with_these_strokes(visit, saved, upload.scan)
    ]


def _refuse_anothers_sheet(visit: Visit, table: str, scan: Scan) -> None:
    saved = visit.store.table(table)
    wanted = (
        saved.own_sheet(visit.phone)
        if visit.has("mine")
        else saved.sheet_of(visit.form.get("player_id"))
    )
    known = _sheets_with_these_strokes(visit, saved, scan)
    if known and wanted not in known:
        owner = known[0].player
        raise Refused(
            409,
            Text("page.finder_still_theirs", name=owner.label)
            if owner
            else Text("page.finder_known"),
        )


def _landing(visit: Visit, location: str) -> str:
    """The `last` sheet of a game leads straight to the podium, unless its own page has something to say."""
    return (
        location.partition("/sheets/")[0] if visit.has("last") and "?" not in location else location
    )


def _sent_for(visit: Visit, editor: Editor) -> str | None:
    if visit.has("mine"):
        return visit.phone.player.id if visit.phone.player else None
    return editor.player(visit.form["player_id"]).id if "player_id" in visit.form else None


def _late_sheets_table(visit: Visit, table: str, scan: Scan) -> str:
    """A finished sheet that comes just after "Play again" goes to the last game, if it is of that game."""
    saved, scorer = visit.store.table(table), visit.site.scorer
    if not saved.earlier or next_turn(saved.played) > LAST_TURN or turn_shown(scan) < LAST_TURN:
        return table
    last = scorer.game_among(Entry("", scan), scorer.past_games(saved.earlier[-1:]))
    return last.table.id if last else table


def add_to_sheet(visit: Visit, uploads: list[Upload], unread: int, table: str, sheet: str) -> str:
    """A photo after a further turn, or one taken again. Of several sheets in it, the most like this one counts."""
    scorer = visit.site.scorer
    if earlier := visit.store.table(table).sheet(sheet).photos:
        uploads = sorted(
            uploads, key=lambda upload: _unlikeness(scorer.as_one(earlier), upload.scan)
        )
    with visit.store.keeping(uploads[:1]) as (photo,), visit.editing() as editor:
        saved = editor.table(table)
        location = _add_to(editor, scorer, saved, saved.sheet(sheet), photo)
        return editor.redirect_to(_landing(visit, location))


def _unlikeness(old: Scan, new: Scan) -> tuple[bool, int]:
    sameness = same_sheet(old, new)
    return not sameness.surely, sameness.lost


def _add_to(
    editor: Editor, scorer: TableScorer, table: SavedTable, sheet: SavedSheet, photo: Kept
) -> str:
    """Returns where to go next."""
    for displaced in _displaced(photo.scan, sheet, scorer) if sheet.photos else ():
        editor.set(Place(Slot.PHOTO_HIDDEN, displaced), 1)
    query = _make_way(editor, scorer, sheet, photo.scan)
    editor.add_photo(sheet.id, photo, hidden=True)
    editor.set(Place(Slot.PHOTO_HIDDEN, photo.id), None)
    editor.record(table.id, Action.PHOTO, sheet.id)
    return f"/tables/{table.id}/sheets/{sheet.id}{query}"


def _displaced(new: Scan, sheet: SavedSheet, scorer: TableScorer) -> list[str]:
    """The photos that the new one shows to be somebody else's: early in a game, two villages can pass for one.

    Raises if it is the new one that is, since the sheet's name and answers would falsify it.
    """
    old, earlier = scorer.as_one(sheet.photos), [scorer.scan(photo) for photo in sheet.photos]
    strangers = as_one_scan([*earlier, new]).strangers
    builds_on_some = len(earlier) not in strangers and len(strangers) < len(earlier)
    if builds_on_some:
        return [sheet.photos[place] for place in strangers]
    if not same_sheet(old, new).possibly:
        raise Refused(422, Text("page.another_sheet"))
    return []


def _make_way(editor: Editor, scorer: TableScorer, sheet: SavedSheet, new: Scan) -> str:
    """A new photo replaces any of the same turn, and the answers about marks that have changed since.

    It also replaces all that was drawn on the screen. One of an earlier turn only joins the sheet's history.
    Returns the query that has the sheet's page say so.
    """
    turns, turn = {photo: turn_shown(scorer.scan(photo)) for photo in sheet.photos}, turn_shown(new)
    for photo, shown in turns.items():
        # A photo from midway through a turn says less than the one from the end of the last.
        if shown == turn and (is_midway(scorer.scan(photo)) or not is_midway(new)):
            editor.set(Place(Slot.PHOTO_HIDDEN, photo), 1)
    if turn < max(turns.values(), default=turn):
        return f"?earlier={turn}"
    stale = outdated(sheet.answers, new, scorer.as_one(sheet.photos)) if turns else ()
    for mark in sheet.answers if sheet.is_on_screen else stale:
        editor.set(answer_place(sheet.id, mark), None)
    return ""


def replace_older(visit: Visit, table: str, sheet: str) -> str:
    """Join a new photo that was first saved as a sheet of its own to the older sheet.

    If the two were given for different players, `player_id` says whose the sheet is.
    """
    if visit.form.get("sheet", sheet) == sheet:
        raise bad_form()
    scorer = visit.site.scorer
    with visit.editing() as editor:
        saved = editor.table(table)
        newer, older = saved.sheet(sheet), saved.sheet(visit.form["sheet"])
        if not newer.photos:
            raise bad_form()
        query = _make_way(editor, scorer, older, scorer.as_one(newer.photos))
        for photo in newer.photos:
            editor.set(Place(Slot.PHOTO_SHEET, photo), older.id)
        for mark, value in () if query else newer.answers.items():
            editor.set(answer_place(older.id, mark), correction(mark, value))
        player, owner = _player_and_owner(visit, older, newer)
        editor.set(Place(Slot.PLAYER, older.id), player.id if player else None)
        editor.set(Place(Slot.OWNER, older.id), owner)
        editor.set(Place(Slot.SHEET_HIDDEN, newer.id), 1)
        editor.record(table, Action.PHOTO, older.id)
        return editor.redirect_to(f"/tables/{table}/sheets/{older.id}{query}")


def _player_and_owner(
    visit: Visit, older: SavedSheet, newer: SavedSheet
) -> tuple[Player | None, str | None]:
    """Whose the joined sheet is, and which phone has it as its own."""
    if "player_id" not in visit.form:
        return newer.player or older.player, newer.owner or older.owner
    for sheet in (older, newer):
        if sheet.player and sheet.player.id == visit.form["player_id"]:
            return sheet.player, sheet.owner
    raise bad_form()
