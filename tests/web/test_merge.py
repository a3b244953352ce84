"""Restoring a backup into saved tables that have moved on, or have not."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest
from rooms import Room, id_of
from tables import ROLLS, game_of, rolls_at, table_with, type_dice

from village.game.marks import NO_ROLLS
from village.web.store.saved_tables import timestamp

ONE, OTHER = (replace(game_of(seed, ROLLS), rolls=NO_ROLLS) for seed in range(2))


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_backups_of_one_game_give_the_latest_in_any_order(room, tmp_path, order):
    table = table_with(room, ROLLS[:4])
    backups = [room.copy()]
    sheet = room.upload(f"{type_dice(room, table, ROLLS)}/sheets", ONE)
    backups.append(room.copy())
    room.post(f"{sheet}/name", player="Zoé")
    backups.append(room.copy())
    new_phone = Room(tmp_path / "new")
    said = [new_phone.restore(backups[number]) for number in order]
    assert new_phone.totals(table) == [("Zoé", ONE.total)] and len(rolls_at(new_phone, table)) == 10
    assert [merged.games for merged in said] == [1, 0, 0]
    assert [merged.updated for merged in said[1:]] == [order[1] > order[0], order[2] == 2]


def test_sheets_added_on_both_sides_are_all_kept(room):
    table = table_with(room)
    elsewhere = room.copy()
    room.post(room.upload(f"{table}/sheets", ONE) + "/name", player="Anna")
    elsewhere.post(elsewhere.upload(f"{table}/sheets", OTHER) + "/name", player="Ben")
    assert room.restore(elsewhere) == (0, 1, 0, 1)
    assert room.totals(table) == [("Anna", ONE.total), ("Ben", OTHER.total)]
    assert [sheet.number for sheet in room.store.table(id_of(table)).sheets] == [1, 2]


def test_a_game_that_went_on_differently_is_kept_both_ways_and_only_once(room):
    table = table_with(room, ROLLS[:4])
    elsewhere = room.copy()
    room.post(f"{table}/roll", turn=4, first=6, second=6)
    elsewhere.upload(f"{type_dice(elsewhere, table, ROLLS)}/sheets", ONE)
    assert [room.restore(elsewhere) for _ in range(2)] == [(0, 0, 1, 1), (0, 0, 0, 0)]
    (copy,) = {listing.id for listing in room.store.listings()} - {id_of(table)}
    assert (rolls_at(room, table)[4:], room.totals(table), room.totals(copy)) == (["66"], [], [(None, ONE.total)])
    assert len(list(room.store.photos.iterdir())) == len(list(elsewhere.store.photos.iterdir())) > 0


def test_restored_games_take_their_place_by_date(room, tmp_path):
    old_phone = Room(tmp_path / "old")
    earlier = table_with(old_phone, ROLLS[:2])
    with closing(sqlite3.connect(old_phone.store.path)) as db, db:
        db.execute("UPDATE tables SET created = ?", (timestamp(timedelta(hours=1)),))
    in_play = table_with(room, ROLLS[:5])
    room.restore(old_phone)
    assert [listing.id for listing in room.store.listings()] == [id_of(in_play), id_of(earlier)]
    assert room.store.table_in_play(None).id == id_of(in_play)


@pytest.mark.parametrize("had_a_sheet", [False, True], ids=["a new sheet", "a sheet that gets a name"])
def test_another_sheet_for_one_player_on_each_side_keeps_the_game_both_ways(room, had_a_sheet):
    table = table_with(room)
    unnamed = had_a_sheet and room.upload(f"{table}/sheets", ONE)
    elsewhere = room.copy()
    room.post((unnamed or room.upload(f"{table}/sheets", ONE)) + "/name", player="Anna")
    elsewhere.post(elsewhere.upload(f"{table}/sheets", OTHER) + "/name", player="Anna")
    assert room.players() == elsewhere.players()
    assert [room.restore(elsewhere).doubled for _ in range(2)] == [1, 0]
    (copy,) = {listing.id for listing in room.store.listings()} - {id_of(table)}
    assert room.totals(table) == [("Anna", ONE.total)]
    assert room.totals(copy) == elsewhere.totals(table)
    assert "two sheets" not in room.words(table) + room.words(f"/tables/{copy}")


def test_a_name_that_has_moved_to_another_sheet_is_merged(room):
    table = table_with(room)
    first = room.upload(f"{table}/sheets", ONE)
    room.post(f"{first}/name", player="Anna")
    elsewhere = room.copy()
    elsewhere.post(elsewhere.upload(f"{table}/sheets", OTHER) + "/name", player_id=room.players()["Anna"])
    assert elsewhere.names(table) == [None, "Anna"]
    assert room.restore(elsewhere) == (0, 1, 0, 1)
    assert room.totals(table) == elsewhere.totals(table)


def test_a_pile_with_two_games_of_one_player_is_merged(room):
    table = room.upload("/sheets?many", game_of(0, ROLLS)).partition("/names")[0]
    elsewhere = room.copy()
    elsewhere.upload(f"{table}/sheets?many", game_of(1, ROLLS[::-1]))
    for sheet in elsewhere.store.table(id_of(table)).sheets:
        elsewhere.post(f"{table}/sheets/{sheet.id}/name", player="Anna")
    assert room.restore(elsewhere) == (0, 1, 0, 1)
    assert room.names(table) == ["Anna", "Anna"]


def test_a_sheet_that_was_moved_here_and_named_in_the_backup_is_no_second_sheet(room):
    first, second = table_with(room), table_with(room)
    moved = room.upload(f"{first}/sheets", ONE)
    elsewhere = room.copy()
    elsewhere.post(f"{moved}/name", player="Anna")
    room.post(room.upload(f"{second}/sheets", OTHER) + "/name", player="Anna")
    room.post(f"{moved}/move", to=id_of(second))
    assert room.restore(elsewhere).doubled == 1
    assert sorted(room.names(second), key=bool) == [None, "Anna"]
