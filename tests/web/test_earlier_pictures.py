"""The pictures of a followed game's earlier turns are kept small, and no score depends on them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from conftest import SAVED
from made_up import in_one_hand, scan_of
from rooms import Room, id_of
from tables import ROLLS, after_turn, game_of, last_change, table_with

from village.game.marks import NO_ROLLS
from village.reports import photo_crops
from village.web.store.photo_files import PhotoFiles, Upload
from village.web.uploads import Intake

GAME = replace(game_of(0, ROLLS), rolls=NO_ROLLS)
FLAT = next((SAVED / "tables-8/photos").iterdir()).read_bytes()


class Follower(Intake):
    """Each upload shows the game after the turn that its body names, with a picture of its own."""

    count = 0

    async def read(self, request, lang):
        self.count += 1
        scan = scan_of(in_one_hand(after_turn(GAME, int(await request.body()))))
        # A decoder ignores whatever follows the end of a JPEG.
        view = replace(scan.views[0], picture=FLAT + bytes(self.count))
        return [Upload(replace(scan, views=(view,)), b"")], 0


def follow(room, turns):
    room.site.intake = Follower()
    table = table_with(room)
    for turn in turns:
        sheet = room.request("POST", f"{table}/sheets?mine&in_play", str(turn).encode()).location
    return table, sheet.partition("?")[0]


def are_small(room, sheet):
    pictures = [room.store.scan(photo).views[0].picture for photo in room.store.photos_of(id_of(sheet))]
    return [len(picture) < len(FLAT) / 3 for picture in pictures]


def record(room, table, sheet):
    """As a server gives it that has just been started, and so has no picture in its caches."""
    return Room(room.folder).get(f"{table}/export.json").text.replace(id_of(sheet), "")


def test_only_the_latest_picture_stays_large_and_the_score_is_the_same(room, tmp_path, monkeypatch):
    table, sheet = follow(room, range(10))
    assert are_small(room, sheet) == [True] * 9 + [False]
    monkeypatch.setattr(PhotoFiles, "shrink", lambda *_: None)
    unshrunk = Room(tmp_path / "unshrunk")
    other_table, other_sheet = follow(unshrunk, range(10))
    assert are_small(unshrunk, other_sheet) == [False] * 10
    assert record(room, table, sheet) == record(unshrunk, other_table, other_sheet)
    assert room.totals(table) == [(None, GAME.total)]


@pytest.mark.parametrize(
    ("turns", "small"), [((5, 3), [False, True]), ((3, 5, 4), [True, False, True]), ((4, 4), [False])], ids=str
)
def test_the_picture_that_is_shown_stays_large_in_any_order(room, turns, small):
    assert are_small(room, follow(room, turns)[1]) == small


@pytest.mark.parametrize(("turns", "small"), [((3, 4), [True]), ((9, 9), [False])], ids=str)
def test_an_undo_shows_the_picture_before(room, turns, small):
    table, sheet = follow(room, turns)
    room.post(last_change(room, table))
    assert are_small(room, sheet) == small
    (result,) = Room(room.folder).scored(table).results.values()
    shown = photo_crops.snippet(result, photo_crops.whole_box(result))
    large = replace(result, view=replace(result.view, picture=FLAT))
    assert np.mean(cv2.absdiff(shown, photo_crops.snippet(large, photo_crops.whole_box(large)))) < 8
