"""Photos taken during play, as made-up probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import probabilities, scan_of, seen

from training.simulator.games import play
from village.game.board import CELL_NAMES, CELLS, COLUMNS, Village
from village.game.marks import Field, Game
from village.play.running_totals import progress, running_totals
from village.table.entry import Entry, Typed
from village.table.identity.photo_series import as_one_entry
from village.table.table_scoring import score_table

GAME = play(np.random.default_rng(3))
DICE = {mark: value for mark, value in GAME.marks().items() if mark.field is Field.ROLL}


def after(turn, game=GAME):
    cells = (
        project if project and game.turns[cell] <= turn else None for cell, project in enumerate(game.village.cells)
    )
    return seen(Game(Village(tuple(cells))))


def told(photos, is_our_layout=True):
    entries = [Entry(f"{n}.jpg", scan_of(marks, is_our_layout=is_our_layout)) for n, marks in enumerate(photos)]
    return score_table([as_one_entry(entries)[0].answered(DICE)])[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_photo_each_turn_in_any_order_gives_the_exact_score(seed):
    result = told([after(turn) for turn in np.random.default_rng(seed).permutation(10)])
    assert (result.status, result.total, result.breakdown.turn_scores) == ("scored", GAME.total, GAME.scores[1:])


def test_fewer_photos_narrow_the_range():
    ranges = [told([after(turn) for turn in turns]).bounds for turns in ([9], [5, 9], [2, 5, 7, 9])]
    widths = [high - low for low, high in ranges]
    assert widths[0] > widths[1] > widths[2] and all(low <= GAME.total <= high for low, high in ranges)


def test_earlier_photos_mend_a_hidden_cell():
    photos, cell = [after(turn) for turn in range(10)], GAME.turns.index(0)
    photos[-1].drawings[cell] = probabilities("drawings", "?")
    assert (told(photos).status, told(photos).game.village) == ("scored", GAME.village)


def test_smudges_do_not_move_a_photo_to_a_later_turn():
    photos = [after(turn) for turn in range(10)]
    for cell in [cell for cell in CELLS if (GAME.turns[cell] or 0) > 7][:4]:
        for photo in photos[: GAME.turns[cell]]:
            photo.drawings[cell] = probabilities("drawings", ".", "*", 0.6)
    low, high = told(photos).bounds
    assert low <= GAME.total <= high


def test_a_board_taken_upside_down_is_turned_round():
    photos = [after(turn) for turn in range(10)]
    photos[2].drawings.reverse()
    assert told([replace(photo, digits={}) for photo in photos], is_our_layout=False).total == GAME.total


def test_a_drawing_that_was_moved_counts_where_it_ends():
    photos, cell = [after(turn) for turn in range(10)], GAME.turns.index(4)
    first_try = next(c for c in CELLS if c % COLUMNS != cell % COLUMNS and not GAME.village.cells[c])
    drawings = photos[4].drawings
    drawings[cell], drawings[first_try] = drawings[first_try], drawings[cell]
    result = told(photos)
    assert (result.game.village, result.breakdown.rule_breaks) == (GAME.village, ())
    assert result.bounds[0] <= GAME.total <= result.bounds[1]
    assert f"{CELL_NAMES[first_try]} was rubbed out" in result.notes[0].say()


def test_another_players_sheet_is_noticed_and_left_out():
    other = play(np.random.default_rng(4), GAME.rolls)
    result = told([*(after(turn) for turn in range(10)), after(6, other)])
    assert (result.status, result.total, result.entry.strangers) == ("review", GAME.total, ("10.jpg",))


def test_running_totals_are_compared_at_the_last_turn_that_all_have_reached():
    ahead, behind = told([after(turn) for turn in range(7)]), told([after(turn) for turn in range(4)])
    assert running_totals(ahead)[6] == (sum(GAME.scores[1:7]),) * 2
    assert (progress([ahead, behind]).common_turn, progress([ahead, behind]).turns) == (3, (3, 4, 5, 6))
    assert progress(score_table([Entry("finished", Typed(GAME))])) is None
