"""The page asks for a better photo in place of many questions, on made-up probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, seen

from training.simulator import games
from village.game.marks import Game
from village.reading.scan import PhotoAdvice
from village.web.store.photo_files import Upload

GAME, MISREAD = (games.play(np.random.default_rng(seed)) for seed in (3, 4))


@pytest.fixture
def sheet(room, monkeypatch):
    """The address of a sheet whose photo was so shaken that it reads as quite another village."""
    marks = seen(Game(MISREAD.village))
    for cell in MISREAD.village.drawn()[:6]:
        marks.drawings[cell] = probabilities("drawings", "H", "L", 0.45)

    async def read(*_):
        return [Upload(replace(scan_of(marks), advice=PhotoAdvice.STILL), b"")], 0

    with monkeypatch.context() as patch:
        patch.setattr(room.site.intake, "read", read)
        return room.post("/sheets").location.partition("?")[0]


def test_the_advice_takes_the_place_of_the_questions(room, sheet):
    words = room.words(sheet)
    assert "hold still" in words and "Take it again" in words and "What is drawn" not in words
    assert f"{sheet}?asking" in room.get(sheet).text


def test_the_new_photo_replaces_the_poor_one_however_that_was_misread(room, sheet):
    room.upload(f"{sheet}/photo", GAME)
    assert room.totals(sheet.partition("/sheets")[0]) == [(None, GAME.total)]
    assert "hold still" not in room.words(sheet)


def test_a_player_who_answers_is_not_sent_back_to_the_camera(room, sheet):
    room.post(f"{sheet}/answers", set="A1=house")
    assert 'id="retake"' not in room.get(sheet).text


def test_a_player_who_gives_a_roll_is_not_sent_back_to_the_camera(room, sheet):
    room.post(f"{sheet}/answers", mark="roll-4", first=1, second=5)
    assert 'id="retake"' not in room.get(sheet).text
