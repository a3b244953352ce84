from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.simulator import games
from training.simulator.misplayed import counted_wrongly, misplayed
from village.game.board import COLUMNS, Project, Row, Village, score_row
from village.game.marks import NO_ROLLS, Field, Mark
from village.game.rule_variants import Building, Counting
from village.reading.sheet_reading import Doubt
from village.reports import phrases
from village.reports.as_html import report_html
from village.reports.feedback.slip_pictures import SlipPicture, _what_was_missed, all_slip_pictures, outline_of
from village.table.claims import with_only_cells
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table
from village.words import Lang


def scored(game):
    (result,) = score_table([Entry("sheet", Typed(game))])
    return result


def with_score(game, turn, written):
    return replace(game.with_mark(Mark(Field.SCORE, turn), written), total=None)


@pytest.mark.parametrize("seed", range(9))
def test_a_miscounted_turn_is_drawn_as_it_stood_and_its_groups_add_up(seed):
    game, turn = games.play(np.random.default_rng(seed)), seed + 1
    (picture,) = all_slip_pictures(scored(with_score(game, turn, game.scores[turn] + 1)))
    assert picture.village.drawn() == [cell for cell in game.village.drawn() if game.turns[cell] <= turn]
    assert picture.points == score_row(picture.village, picture.row) == game.scores[turn]
    assert f"Turn {turn}: you wrote {game.scores[turn] + 1}" in picture.sentence.say() and not picture.caveat


@pytest.mark.parametrize(
    ("written", "hint", "project"),
    [
        (5, "outside_the_row", None),
        (3, "a_group", Project.HOUSE),
        (10, "only_once", None),
        (1, "too_few", None),
        (8, "too_many", None),
    ],
)
def test_the_hint_accounts_for_the_difference(written, hint, project):
    # Row A scores 4 for the houses on A1, B1 and B2, and 3 for the forests on A4, A5 and B5.
    village = Village.parse("H..FF. HH..F. ...... ...... ......")
    picture = SlipPicture(None, village, row=Row.A, groups=list(village.groups()))
    key, group = _what_was_missed(picture, written)
    assert (key, group and group.project) == (hint, project)


def test_a_turn_whose_groups_are_a_guess_says_so_and_blames_no_group():
    for seed in range(12):
        game = games.play(np.random.default_rng(seed))
        result = scored(games.without_turns(with_score(game, 5, 60)))
        picture = next(picture for picture in all_slip_pictures(result) if picture.village)
        if picture.caveat:
            assert "can only make" in picture.sentence.say()
            break
        assert picture.points == game.scores[5]
    else:
        pytest.fail("no game left turn 5 open")


def test_a_misunderstanding_is_explained_once_without_cells_and_each_spoilt_turn_is_drawn():
    result = scored(counted_wrongly(games.play(np.random.default_rng(2)), Counting.WHOLE_VILLAGE))
    first, *others = all_slip_pictures(result)
    assert "whole village" in first.sentence.say() and " on " not in first.sentence.say()
    assert others and [other.sentence for other in others] == [None] * len(others)
    assert {picture.turn.number for picture in (first, *others)} == phrases.miscounted_turns(result)


def test_a_drawing_in_the_wrong_column_is_ringed_beside_its_right_column():
    rng = np.random.default_rng(4)
    (picture,) = all_slip_pictures(scored(games.without_scores(games.with_wrong_column(games.play(rng), rng))))
    (cell,) = picture.ringed_cells
    assert picture.village.cells[cell] and picture.columns and cell % COLUMNS not in picture.columns


@pytest.mark.parametrize("kind", [*Building, *Counting])
def test_every_misunderstanding_has_a_picture_on_screen_and_on_paper(kind):
    _, written = misplayed(kind, np.random.default_rng(5))
    screen, _, paper = report_html([scored(written)], Lang.FR).partition('<div class="hand-back')
    assert 'class="slip-picture"' in screen and 'class="slip-picture"' in paper


def test_an_outline_leaves_out_the_side_that_two_cells_share():
    assert outline_of([0, 1]).count("M") == 6 and "M60 0v" not in outline_of([0, 1])


def test_paper_blames_nobody_for_a_score_that_we_may_have_misread():
    written = games.without_turns(with_score(games.play(np.random.default_rng(1)), 1, 40))
    doubt = Doubt(Mark(Field.SCORE, 1), (40, None))
    (result,) = score_table([Entry("sheet", Typed(written, unsure=(doubt,)))])
    assert result.breakdown.audit_failed and all_slip_pictures(scored(written))
    paper = report_html([result], Lang.EN).partition('<div class="hand-back')[2].partition("</article>")[0]
    assert "may still change" in paper and "you wrote" not in paper and 'class="wrong"' not in paper


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sets(st.sampled_from(range(7)), max_size=3), st.sampled_from(Lang))
def test_any_sheet_gets_one_page_and_no_praise_beside_a_slip(seed, changes, lang):
    rng = np.random.default_rng(seed)
    game = games.play(rng)
    ways_to_change = (
        lambda: games.with_small_miscount(game, rng)[0],
        lambda: games.with_wrong_project(game, rng)[0],
        lambda: replace(game, squares=30, total=7),
        lambda: replace(game, village=game.village.with_drawing(game.village.drawn()[seed % 23], None)),
        lambda: replace(
            game, village=with_only_cells(game.village, [c for c in game.village.drawn() if game.turns[c] < 5])
        ),
        lambda: games.without_turns(game),
        lambda: replace(game, rolls=NO_ROLLS),
    )
    for change in sorted(changes):
        game = ways_to_change[change]()
    result = scored(game)
    paper = report_html([result], lang).split('<div class="hand-back')[1:]
    assert len(paper) == 1
    assert ('class="star"' in paper[0]) == (result.status == "scored" and not result.breakdown.slips)
