import numpy as np
import pytest
from made_up import embedding, in_one_hand, probabilities, scan_of, seen
from tables import after_turn

from training.simulator.games import play
from village.game.board import Project
from village.game.marks import Field, Mark
from village.reading.series.retakes import outdated
from village.reading.series.same_sheet import same_sheet

GAME = play(np.random.default_rng(5))


def in_another_hand(game, shapes):
    """`in_one_hand` gives a sign the very same strokes in the same cell of every sheet, as no two people would."""
    marks = in_one_hand(game, shapes)
    for cell in game.village.drawn():
        sign = "HFLS".index(game.village.cells[cell].value)
        marks.looks["drawings"][cell] = embedding(sign, version=100 + cell)
    return marks


@pytest.mark.parametrize("last", [0, 1, 2, 5, 9])
@pytest.mark.parametrize("shapes", ["HFLS", "****"])
def test_a_retake_is_of_the_same_sheet_however_early_the_first_photo(last, shapes):
    early = scan_of(in_one_hand(after_turn(GAME, last), shapes))
    others = [play(np.random.default_rng(seed), GAME.rolls) for seed in range(20, 30)]
    # Before turn 2 there are too few drawings to be sure by their strokes.
    assert same_sheet(early, scan_of(in_one_hand(GAME, shapes))) == (0, True, last >= 2)
    compared = [same_sheet(early, scan_of(in_another_hand(other, shapes))) for other in others]
    passing = [found for found in compared if found.possibly]
    # Early on, another village can look like this one with a turn redone. But we never say so unasked.
    assert all(last <= 2 and 0 < found.lost <= 2 and not found.surely for found in passing)


def test_answers_about_what_was_written_since_are_outdated_and_the_rest_hold():
    (bare, smudged, *_), old = ([c for c in GAME.village.drawn() if GAME.turns[c] == turn] for turn in (9, 1))
    early, unused = seen(after_turn(GAME, 6)), GAME.village.cells.index(None)
    early.drawings[smudged] = probabilities("drawings", GAME.village.cells[smudged].value)
    stale = {Mark(Field.DRAWING, bare): None, Mark(Field.DRAWING, smudged): None, Mark(Field.SCORE, 8): None}
    stale |= {Mark(Field.TURN, bare): 2, Mark(Field.TOTAL): 30}
    sound = {Mark(Field.DRAWING, old[0]): Project.SQUARE, Mark(Field.DRAWING, unused): None, Mark(Field.SCORE, 2): 7}
    assert outdated(stale | sound, scan_of(seen(GAME)), scan_of(early)) == list(stale)
    assert outdated(stale | sound, scan_of(early), scan_of(early)) == []
