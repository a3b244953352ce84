"""Sheets whose dice are missing, or written only as sums."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
from made_up import probabilities, scored, seen

from training.simulator import games
from village.game.marks import NO_ROLLS, Field, Mark
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table

GAMES = [games.play(np.random.default_rng(seed)) for seed in range(12)]
GAME = GAMES[0]


def without_dice(game):
    return replace(game, rolls=NO_ROLLS)


def typed(*sheets, **answers):
    return score_table([Entry(f"sheet {n}", Typed(game), **answers) for n, game in enumerate(sheets)])


def with_dice_sums(game):
    marks = seen(game)
    for turn, roll in enumerate(game.rolls):
        for die, figure in enumerate(str(sum(roll)).rjust(2, "."), 1):
            marks.digits[f"die.{turn}.{die}"] = [probabilities("digits", figure)]
    return marks


def test_turn_numbers_and_scores_give_the_total():
    for game in GAMES:
        (result,) = typed(without_dice(game))
        assert (result.status, result.total, result.inferred_rolls) == ("scored", game.total, tuple(range(1, 10)))
        assert result.game.rolls == NO_ROLLS


def test_turn_numbers_alone_give_the_total_or_a_range_that_questions_about_the_dice_settle():
    statuses = set()
    for game in GAMES:
        bare, answers = without_dice(games.without_scores(game)), {}
        (result,) = typed(bare)
        statuses.add(result.status)
        while result.total is None:
            assert result.bounds[0] <= game.total <= result.bounds[1] and result.estimate is None
            (question,) = result.doubts
            answers[question.mark] = game.marks()[question.mark]
            assert answers[question.mark].ordered() in question.options
            (result,) = typed(bare, answers=dict(answers))
        assert result.total == game.total
    assert statuses == {"scored", "range"}


def test_a_slip_is_never_blamed_on_dice_that_we_made_up():
    rng = np.random.default_rng(0)
    results = [typed(without_dice(games.with_wrong_project(game, rng)[0]))[0] for game in GAMES]
    assert not any(result.breakdown.rule_breaks for result in results)
    assert sum(result.status == "incomplete" for result in results) >= 10


def test_the_tables_dice_come_first():
    other = games.play(np.random.default_rng(99), GAME.rolls)
    for result in (typed(GAME, without_dice(other))[1], scored(seen(GAME), with_dice_sums(other))[1]):
        assert (result.total, result.inferred_rolls, result.game.rolls) == (other.total, (), GAME.rolls)


def test_a_sheet_of_another_game_has_its_own_total_and_no_rank():
    _, stranger = typed(GAME, without_dice(GAMES[1]))
    assert (stranger.total, stranger.rank, stranger.game_number) == (GAMES[1].total, None, None)


def test_dice_that_are_written_as_sums_are_worked_out():
    for game in GAMES[:4]:
        for written in (games.without_scores(game), games.without_turns(game)):
            (result,) = scored(with_dice_sums(written))
            assert (result.status, result.total, result.inferred_rolls) == ("scored", game.total, tuple(range(10)))


def test_with_only_scores_the_total_is_the_players_own_and_gives_no_rank():
    sheets = [without_dice(games.without_turns(game)) for game in GAMES[:3]]
    for result, game in zip(scored(*map(seen, sheets)), GAMES, strict=False):
        assert (result.status, result.unchecked_total, result.total, result.rank) == (
            "incomplete",
            game.total,
            None,
            None,
        )
        assert "not checked" in result.notes[0].say()


def test_running_totals_are_not_added_up_for_want_of_dice():
    running = replace(without_dice(games.without_turns(GAME)), scores=(None, *accumulate(GAME.scores[1:])), total=None)
    assert scored(seen(running))[0].unchecked_total == typed(running)[0].unchecked_total == GAME.total


def test_an_unclear_score_is_asked_about_unless_the_total_settles_it():
    sheet, right = without_dice(games.without_turns(GAME)), GAME.scores[5] % 10
    for total, asked in ((None, [Mark(Field.SCORE, 5)]), (GAME.total, [])):
        marks = seen(replace(sheet, total=total))
        marks.digits["score.5"][1] = probabilities("digits", str(right), str((right + 1) % 10), 0.3)
        assert [question.mark for question in scored(marks)[0].doubts] == asked
