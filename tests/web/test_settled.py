"""A finished game stays as it was finished, and one sheet never counts for two players."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from conftest import SAVED
from made_up import in_one_hand, probabilities, scan_of, seen
from rooms import Room, id_of
from tables import ROLLS, game_of, table_of, table_with

from training.simulator import games
from village.formats.saved_scan import scan_to_json
from village.game.board import BASIC
from village.game.marks import Field, Mark
from village.reading import reconstruct
from village.reading.sheet_reading import Doubt
from village.web.store.photo_files import Upload

GAME, OTHER = game_of(1, ROLLS), game_of(2, ROLLS)
SETUP_CELL = GAME.turns.index(0)


def standing(room, table):
    return [(result.status, result.total, result.rank) for result in room.scored(table).results.values()]


@pytest.fixture
def doubtful_reader(monkeypatch):
    """A later release, which asks about a drawing on every photo. It lists the photos that it reads."""
    read, original = [], reconstruct.reconstruct

    def with_a_doubt(scan, *arguments):
        read.append(scan)
        return replace(original(scan, *arguments), doubts=(Doubt(Mark(Field.DRAWING, SETUP_CELL), BASIC),))

    def upgrade():
        monkeypatch.setattr(reconstruct, "reconstruct", with_a_doubt)
        return read

    return upgrade


@pytest.mark.parametrize("rolled_at_the_table", [False, True])
def test_an_upgrade_reads_no_settled_sheet_again(room, doubtful_reader, rolled_at_the_table):
    address = f"{table_with(room)}/sheets" if rolled_at_the_table else "/sheets"
    table = table_of(room.upload(address, GAME, replace(OTHER, rolls=(None,) * 10)))
    before = room.get(f"{table}/export.json").text
    read, upgraded = doubtful_reader(), Room(room.folder)
    assert (upgraded.get(f"{table}/export.json").text, read) == (before, [])


def test_only_new_evidence_about_a_sheet_has_it_read_again_and_undoing_that_settles_it_again(room, doubtful_reader):
    table = table_of(room.upload("/sheets", GAME, OTHER))
    before, (first, second) = standing(room, table), room.scored(table).results
    doubtful_reader()
    upgraded = Room(room.folder)
    upgraded.post(f"{table}/sheets/{first}/name", player="Anna")
    assert standing(upgraded, table) == before
    upgraded.post(f"{table}/sheets/{second}/answers", set=f"total={OTHER.total}")
    assert [status for status, _, _ in standing(upgraded, table)] == ["scored", "review"]
    upgraded.post(f"{table}/changes/{upgraded.store.changes(id_of(table), 1)[0].id}/undo")
    assert standing(upgraded, table) == before


def test_a_corrected_roll_on_one_sheet_reaches_the_settled_sheet_that_borrowed_it(room):
    table = table_of(room.upload("/sheets", GAME, replace(OTHER, rolls=(None,) * 10)))
    first, _ = room.scored(table).results
    room.post(f"{table}/sheets/{first}/answers", set="roll1=26")
    assert [result.game.rolls[1].ordered() for result in room.scored(table).results.values()] == [(2, 6)] * 2


def test_a_backup_brings_its_settled_sheets_along(room, doubtful_reader, tmp_path):
    table = table_of(room.upload("/sheets", GAME, OTHER))
    before, (first, _) = standing(room, table), room.scored(table).results
    backup = room.copy()
    for side, name in ((room, "Anna"), (backup, "Ben")):
        side.post(f"{table}/sheets/{first}/name", player=name)
    doubtful_reader()
    for here in (Room(tmp_path / "new"), Room(room.folder)):
        here.restore(backup)
        assert all(standing(here, listing.id) == before for listing in here.store.listings())
    assert len(room.store.listings()) == 2


def saved_by(schema, folder, scans, totals):
    """A table as a release with this schema left it, with these sheets saved as `scored`. Returns its id."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "village.sqlite3")) as db, db:
        db.executescript((SAVED / f"tables-{schema}" / "dump.sql").read_text(encoding="utf-8"))
        db.execute(
            "INSERT INTO tables (id, created, playing, evening) VALUES ('old', '2026-01-01T10:00:00+00:00', 0, 'old')"
        )
        for number, scan in enumerate(scans, 1):
            db.execute("INSERT INTO sheets (id, table_id, number) VALUES (?, 'old', ?)", (f"s{number}", number))
            db.execute(
                "INSERT INTO photos VALUES (?, ?, NULL, ?)",
                (f"p{number}", f"s{number}", json.dumps(scan_to_json(scan))),
            )
        lines = [{"number": number, "points": total, "exact": True} for number, total in enumerate(totals, 1)]
        if schema == 3:
            db.execute("INSERT INTO summaries VALUES ('old', 0, ?)", (json.dumps({"format": 1, "lines": lines}),))
        else:
            sheets = {f"s{line.pop('number')}": line for line in lines}
            summary = json.dumps({"format": 2, "rolls": [None] * 10, "sheets": sheets})
            db.execute("INSERT INTO summaries VALUES ('old', '', 'code', ?)", (summary,))
    return "old"


@pytest.mark.parametrize("schema", [3, 4, 5, 6])
def test_a_game_that_an_earlier_release_saved_as_scored_keeps_its_status_totals_and_ranks(tmp_path, schema):
    # Today, the first sheet would be asked about its setup, and the second about a turn that could decide the game.
    unclear, drawn = seen(games.without_scores(GAME)), GAME.village.cells[SETUP_CELL]
    rivals = (games.counted(GAME.with_mark(Mark(Field.DRAWING, SETUP_CELL), project)) for project in BASIC)
    rival = next(
        other
        for other in rivals
        if other.total != GAME.total and len({other.village.cells[c] for c in range(30) if other.turns[c] == 0}) == 2
    )
    unclear.drawings[SETUP_CELL] = probabilities("drawings", rival.village.cells[SETUP_CELL].value, drawn.value, 0.4)
    scans = [scan_of(unclear), scan_of(seen(games.without_turns(GAME)))]
    table = saved_by(schema, tmp_path / "tables", scans, [GAME.total] * 2)
    for _ in range(2):
        room = Room(tmp_path / "tables")
        assert standing(room, table) == [("scored", GAME.total, 1)] * 2
        assert [result.game.village for result in room.scored(table).results.values()] == [GAME.village] * 2
    room.post(f"/tables/{table}/sheets/s1/answers", set="squares=?")
    assert standing(room, table)[0][0] == "review"


def test_a_saved_total_that_no_reading_gives_any_more_stands_without_a_breakdown(tmp_path):
    table = saved_by(6, tmp_path / "tables", [scan_of(seen(GAME))], [GAME.total + 1])
    for _ in range(2):
        room = Room(tmp_path / "tables")
        assert standing(room, table) == [("scored", GAME.total + 1, 1)]
        assert "counted when the game was saved" in room.words(f"/tables/{table}/sheets/s1")
    assert [room.get(f"/tables/{table}/export.{kind}").status for kind in ("json", "csv", "html")] == [200] * 3


def test_first_place_is_asked_about_with_a_picture_and_the_answer_is_kept(room):
    table = table_of(room.upload("/sheets", games.without_turns(GAME), GAME))
    sheet = next(iter(room.scored(table).results))
    assert "share the win" not in room.words(table) and "no winner yet" in room.words(table)
    while doubts := room.scored(table).result(sheet).doubts:
        page = room.get(f"{table}/sheets/{sheet}").text
        assert f"When you counted turn {doubts[0].counted_turn}" in page and 'class="lit chosen"' in page
        earlier, later = doubts[0].options
        window = earlier if GAME.turns[doubts[0].mark.at] <= earlier.last else later
        answer = f"{doubts[0].mark.cell}@{window.first}-{window.last}"
        assert f'value="{answer}"' in page
        room.post(f"{table}/sheets/{sheet}/answers", set=answer)
    assert "share the win" in room.words(table) and "a turn from" in room.words(f"{table}/history")
    assert standing(Room(room.folder), table) == [("scored", GAME.total, 1)] * 2


@pytest.fixture
def two_players(room, monkeypatch):
    """A table, and the ids of Anna and Ben. Every photo is of one sheet, stroke for stroke."""

    async def same_sheet(request, lang):
        return [Upload(scan_of(in_one_hand(GAME)), b"")], 0

    monkeypatch.setattr(room.site.intake, "read", same_sheet)
    table = table_with(room)
    for name in ("Anna", "Ben"):
        room.post(f"{table}/players", player=name)
    return table, {player.name: player.id for player in room.store.players().values()}


@pytest.mark.parametrize(("owner", "other"), [("Anna", "Ben"), ("Ben", "Anna")])
def test_one_sheet_sent_for_two_players_asks_whose_it_is_and_then_waits_for_the_other(room, two_players, owner, other):
    table, ids = two_players
    first, second = (room.post(f"{table}/sheets?player_id={player}").location for player in ids.values())
    assert "Whose is it?" in room.words(first) and "Whose is it?" in room.words(second)
    assert "win" not in room.words(table).replace("no winner yet", "")
    assert not room.site.scorer.past_games()[0].winners
    room.post(f"{second}/replace", sheet=id_of(first), player_id=ids[owner])
    assert room.totals(table) == [(owner, GAME.total)]
    assert f"Photograph {other}" in room.words(table)


def test_the_viewfinder_waits_while_the_last_players_sheet_is_under_it(room, two_players):
    table, ids = two_players
    room.post(f"{table}/sheets?player_id={ids['Anna']}&automatic")
    refusal = room.post(f"{table}/sheets?player_id={ids['Ben']}&automatic")
    assert (refusal.status, "still Anna’s sheet" in refusal.text, room.totals(table)) == (
        409,
        True,
        [("Anna", GAME.total)],
    )
    assert room.post(f"{table}/sheets?player_id={ids['Anna']}&automatic").status == 200
