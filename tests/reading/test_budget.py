"""A sheet has one budget, and one that uses it up is called hard to read. Nobody is blamed for that."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import in_one_hand, scan_of, scored, seen

from training.simulator.games import play, random_rolls, without_turns
from village.game.marks import NO_ROLLS, Field, Mark
from village.reading.costs import COSTS
from village.reading.reconstruct import reconstruct
from village.scoring.search.game_search import GAME_WORK
from village.table.entry import Entry, Typed
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table

GAME = play(np.random.default_rng(5))


def scribbled(game, seed=0):
    """Each drawing is a little like every project, and like no other drawing."""
    marks, rng = seen(game), np.random.default_rng(seed)
    for cell in game.village.drawn():
        marks.drawings[cell] = [*rng.dirichlet(np.ones(4)).tolist(), 0, 0, 0, 0, 0]
    return marks


def notes_of(result):
    return " ".join(note.say() for note in result.notes)


@pytest.mark.parametrize("seed", range(2))
def test_scribbles_are_hard_to_read_and_the_dice_are_not_blamed(seed):
    entry, reader = Entry("photo", scan_of(scribbled(without_turns(GAME), seed))), Reader()
    (result,) = score_table([entry], reader=reader)
    assert (result.status, result.breakdown.rule_breaks, result.breakdown.miscounts) == ("review", (), ())
    assert "hard to read" in notes_of(result) and result.questions and result.game.village.drawn()
    assert reader.read(entry).work < COSTS.work + GAME_WORK


def test_answering_makes_a_hard_sheet_plain():
    answers = {Mark(Field.DRAWING, cell): GAME.village.cells[cell] for cell in GAME.village.drawn()}
    (result,) = scored(scribbled(without_turns(GAME)), answers=answers)
    assert (result.status, result.total, notes_of(result)) == ("scored", GAME.total, "")


def test_a_hard_sheet_without_dice_stays_at_its_table():
    hard = Entry("photo", scan_of(scribbled(replace(without_turns(GAME), rolls=NO_ROLLS))))
    result, _ = score_table([hard, Entry("typed", Typed(GAME))])
    assert result.game_number == 1 and "another game" not in notes_of(result)


def test_clear_drawings_still_show_that_dice_are_another_games():
    for shapes in ("HFLS", "****"):
        (result,) = scored(in_one_hand(replace(GAME, rolls=random_rolls(np.random.default_rng(1))), shapes))
        assert [found.kind for found in result.breakdown.rule_breaks] == ["dice"]


@pytest.mark.parametrize("work", [0, 5_000, 10_000, 20_000])
def test_however_small_the_budget_a_total_is_right_or_in_doubt_and_it_repeats(work):
    marks = scribbled(GAME)
    marks.drawings[:15] = seen(GAME).drawings[:15]
    scan, costs, truth = scan_of(marks), replace(COSTS, work=work), GAME.marks()
    first, again = (reconstruct(scan_of(marks), {}, costs=costs) for _ in range(2))
    assert (first.game, first.doubts, first.work) == (again.game, again.doubts, again.work)

    # A wrong total must come with a question about a mark that is really misread.
    misread = {mark for mark, value in first.game.marks().items() if value != truth[mark]}
    answers = {doubt.mark: truth[doubt.mark] for doubt in first.doubts}
    assert first.breakdown.total == GAME.total or misread & answers.keys()
    # True answers must then lead to the right total, with at most one question for each scribbled drawing.
    answered = reconstruct(scan, answers, costs=costs)
    while answered.doubts:
        answers |= {doubt.mark: truth[doubt.mark] for doubt in answered.doubts}
        answered = reconstruct(scan, answers, costs=costs)
    assert answered.breakdown.total == GAME.total
    assert len(answers) <= sum(cell >= 15 for cell in GAME.village.drawn())
