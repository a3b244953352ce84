"""A smudge that looks like the first drawing of the next turn must not make us ask for that turn's dice."""

import io

import pytest
from made_up import probabilities, scan_of, seen
from tables import ROLLS, after_turn, game_of, table_with

from village.game.board import CELL_NAMES
from village.game.marks import Game
from village.table.entry import Entry
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.terminal.asking import ask
from village.words import Lang

PLAYED = after_turn(game_of(1, ROLLS), 1)
SMUDGED_CELL = PLAYED.village.cells.index(None)
# These are the probabilities of being blank of a faint mark, a nearly clear mark and a clear drawing.
FAINT, NEARLY_CLEAR, CLEAR = 0.3, 1e-4, 1e-8
QUESTION = f"What is drawn on {CELL_NAMES[SMUDGED_CELL]}"


def scan_with_a_square(share_of_blank, rolls=(None,) * 10):
    marks = seen(Game(PLAYED.village, rolls))
    marks.drawings[SMUDGED_CELL] = probabilities("drawings", "S", ".", share_of_blank)
    return scan_of(marks)


def send(room, scan):
    return room.upload(f"{table_with(room, ROLLS[:2])}/sheets?in_play", scan).partition("?")[0]


def test_the_page_asks_about_the_smudge_and_then_scores_the_turn(room):
    sheet = send(room, scan_with_a_square(NEARLY_CLEAR))
    assert f"<h2 data-announce>{QUESTION}" in room.get(sheet).text
    room.post(f"{sheet}/answers", set=f"{CELL_NAMES[SMUDGED_CELL]}=empty")
    assert f"+{PLAYED.scores[1]} in turn 1" in room.words(sheet)


def test_a_faint_mark_is_not_taken_for_a_turn_that_nobody_rolled(room):
    sheet = send(room, scan_with_a_square(FAINT))
    assert f"+{PLAYED.scores[1]} in turn 1" in room.words(sheet)


def test_the_page_asks_for_the_dice_of_a_clear_drawing(room):
    page = room.get(send(room, scan_with_a_square(CLEAR))).text
    assert 'id="missing-roll"' in page


@pytest.mark.parametrize(("answer", "needs_the_dice"), [("empty", False), ("square", True)])
def test_a_terminal_asks_for_the_dice_only_if_the_cell_is_drawn_in(monkeypatch, capsys, answer, needs_the_dice):
    results = score_table([Entry("photo", scan_with_a_square(NEARLY_CLEAR, (*ROLLS[:2], *[None] * 8)))])
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{answer}\n"))
    ask(results, False, Reader(), Lang.EN)
    asked = capsys.readouterr().err
    assert QUESTION in asked
    assert ("rolled in turn 2" in asked) == needs_the_dice
