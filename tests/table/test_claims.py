"""Nothing is stated that the sheet does not prove."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.simulator import games
from training.simulator.memory import truthful_answer
from training.simulator.misplayed import counted_wrongly
from village.game.marks import NO_ROLLS, Field, Game, Mark
from village.game.rule_variants import Counting
from village.game.rules import Roll
from village.reading.sheet_reading import Reading
from village.reports import phrases
from village.reports.as_text import table_text
from village.scoring.breakdown import score_game
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import cheapest_orders
from village.table.claims import claims_about
from village.table.entry import Entry, Typed
from village.table.ranking.winners import winners
from village.table.table_scoring import score_table
from village.words import Lang


def game_of(seed, rolls=None):
    return games.play(np.random.default_rng(seed), rolls)


def typed(*sheets, **fields):
    return score_table([Entry(f"sheet {n}", Typed(game), **fields) for n, game in enumerate(sheets)])


def with_score(game, turn, error):
    return replace(game.with_mark(Mark(Field.SCORE, turn), game.scores[turn] + error), total=None)


def answered(results, truths):
    """The results after every question has been answered truthfully."""
    entries = [result.entry for result in results]
    while asking := [index for index, result in enumerate(results) if result.doubts]:
        question = results[asking[0]].doubts[0]
        answer = {question.mark: truthful_answer(question, truths[asking[0]])}
        entries[asking[0]] = entries[asking[0]].answered(answer)
        results = score_table(entries)
    return results


def miscounts_that_pass(game):
    """Each way to miscount one turn by 1 that some other building order explains, with that turn."""
    for turn in range(1, 10):
        for error in (-1, 1):
            written = with_score(game, turn, error)
            is_wrong = game.scores[turn] + error >= 0 and score_game(written).miscounts
            if is_wrong and not score_game(games.without_turns(written)).slips:
                yield games.without_turns(written), turn


@settings(max_examples=120)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([300, 3_000, 10_000, 30_000]))
def test_a_legal_game_is_never_blamed_or_misscored_whatever_is_hidden_and_however_small_the_budget(seed, doubles, work):
    rng = np.random.default_rng(seed)
    rolls = tuple(Roll(roll.first, roll.first) if doubles else roll for roll in games.random_rolls(rng))
    game = games.play(rng, rolls)
    with patch("village.table.reading_cache.score_game", partial(score_game, max_work=work)):
        (result,) = typed(games.partly_hidden(game, rng))
    assert not result.breakdown.slips
    low, high = result.bounds or (game.total, game.total)
    assert low <= game.total <= high
    assert result.status != "scored" or result.total == game.total
    assert all(ours in (None, true) for ours, true in zip(result.breakdown.turn_scores, game.scores[1:], strict=True))


def test_a_search_that_ran_out_says_what_would_settle_the_game_and_names_no_winner():
    rolls = (Roll(1, 1), Roll(6, 6)) * 5
    game, other = game_of(1, rolls), game_of(2, rolls)
    with patch("village.table.reading_cache.score_game", partial(score_game, max_work=3_000)):
        cut_short, numbered = typed(games.without_turns(game), other)
    assert (cut_short.status, cut_short.bounds, cut_short.unchecked_total) == ("review", None, game.total)
    assert "Give the turn of a few drawings" in cut_short.notes[0].say()
    assert numbered.status == "scored" and winners([cut_short, numbered]) == []


def test_a_turn_is_proved_only_if_every_building_order_gives_its_score():
    for game in map(game_of, range(8)):
        by_dice_alone = score_game(Game(game.village, game.rolls)).turn_scores
        (result,) = typed(games.without_turns(game))
        open_turns = [turn for turn, score in enumerate(by_dice_alone, 1) if score is None]
        chosen_rows = {turn for turn in range(1, 10) if sum(game.rolls[turn]) in (2, 12)}
        assert set(result.trusted_turns) - chosen_rows == set(open_turns) - chosen_rows != set()
        assert sorted(result.trusted_turns + result.proved_turns) == list(range(1, 10))
        assert typed(game)[0].trusted_turns == ()


def test_a_miscount_that_passes_is_in_a_trusted_turn():
    passing = [found for seed in range(4) for found in miscounts_that_pass(game_of(seed))]
    assert len(passing) >= 5
    assert all(turn in typed(written)[0].trusted_turns for written, turn in passing)


def test_only_a_recounted_sheet_is_called_counted():
    game = game_of(0)
    sheets = (game, games.without_turns(game), games.without_turns(with_score(game, 9, 1)))
    assert [phrases.status_text(typed(sheet)[0]).say() for sheet in sheets] == ["counted", "adds up", "corrected"]


def test_a_miscount_never_decides_the_winner():
    checked = 0
    for seed in range(4):
        game = game_of(seed)
        for written, _ in miscounts_that_pass(game):
            # The opponent has the very same total, so a point either way changes first place.
            first = typed(written, game)
            assert first[0].doubts and winners(first) == []
            last = answered(first, [game, game])
            assert [(result.total, result.rank) for result in last] == [(game.total, 1)] * 2
            checked += 1
    assert checked >= 5


def test_a_player_who_does_not_remember_keeps_their_own_count():
    game = game_of(0)
    written, _ = next(miscounts_that_pass(game))
    forgotten = frozenset()
    while doubts := (result := typed(written, game, forgotten=forgotten)[0]).doubts:
        assert doubts[0].counted_turn not in forgotten
        forgotten |= {doubts[0].counted_turn}
    assert forgotten and (result.status, result.total) == ("scored", written.own_total)


def test_a_clear_leader_is_not_asked():
    game = game_of(0)
    far_behind = min((game_of(seed, game.rolls) for seed in range(1, 12)), key=lambda other: other.total)
    assert game.total - far_behind.total > 15
    assert [result.status for result in typed(games.without_turns(game), far_behind)] == ["scored"] * 2


@pytest.mark.parametrize("counting", Counting)
def test_a_misunderstanding_never_passes_far_off(counting):
    for game in map(game_of, range(12)):
        (result,) = typed(games.without_turns(counted_wrongly(game, counting)))
        assert result.status != "scored" or abs(result.total - game.total) < 5
        assert [found.kind for found in result.breakdown.misunderstandings] in ([], [counting])


def test_a_failed_audit_names_only_turns_that_are_wrong_and_never_claims_to_have_found_all():
    rng, unsure = np.random.default_rng(0), 0
    for game in map(game_of, range(25)):
        once, first = games.with_small_miscount(game, rng)
        twice, second = games.with_small_miscount(once, rng)
        for written, wrong_turns in ((once, {first}), (twice, {first, second})):
            (result,) = typed(games.without_turns(written))
            found = result.breakdown.miscounts
            assert {finding.turn for finding in found} <= {None, *wrong_turns}
            assert sum(finding.count for finding in found) <= len(wrong_turns)
            assert all("at least" in text.say() for text in phrases.slips_in_short(result))
            if written is once and found and found[0].turn is None:
                assert first in found[0].suspects
                unsure += 1
    assert unsure


def test_after_a_miscount_nothing_is_asked_if_the_total_does_not_depend_on_it():
    game = game_of(0)
    (result,) = typed(games.without_turns(with_score(game, 9, 2)))
    assert (result.total, result.questions, [found.turn for found in result.breakdown.miscounts]) == (
        game.total,
        (),
        [9],
    )


def test_a_guess_is_marked_where_it_stands():
    game = game_of(0)
    (result,) = typed(games.without_turns(game))
    for turn in result.breakdown.turns:
        guesses = phrases.guesses_in(result, turn)
        assert all(game.turns[cell] == turn.number for cell in turn.built if cell not in guesses.cells)
        counted = [cell for group in turn.groups if group.points for cell in group.cells]
        assert all(game.turns[cell] <= turn.number for cell in counted if cell not in guesses.counted_cells)
    text = table_text([result], Lang.EN)
    assert text.index("A ? marks our guess") < text.index("Built") and text.count("?") > len(
        result.claims.guessed_cells
    )
    assert "?" not in table_text(typed(game), Lang.EN)


def wrong_columns(count):
    """Games with a drawing in the wrong column, where it looks like a roll that would have scored otherwise."""
    rng, found = np.random.default_rng(0), []
    while len(found) < count:
        game = games.with_wrong_column(games.play(rng), rng)
        if game and score_game(replace(games.without_scores(game), rolls=NO_ROLLS)).total not in (None, game.total):
            found.append(game)
    return found


@pytest.mark.parametrize("game", wrong_columns(6))
def test_a_score_that_disagrees_with_a_worked_out_roll_gets_a_question_about_the_roll(game):
    (result,) = typed(replace(game, rolls=NO_ROLLS))
    assert (result.status, result.total, result.breakdown.slips) == ("review", None, ())
    (question,) = result.doubts
    assert game.marks()[question.mark].ordered() in question.options
    (last,) = answered([result], [game])
    assert not last.breakdown.miscounts and (last.total or last.unchecked_total) == game.total


@pytest.mark.parametrize("game", wrong_columns(3))
def test_a_written_total_or_another_sheet_can_contradict_a_worked_out_roll_too(game):
    bare = replace(games.without_scores(game), rolls=NO_ROLLS)
    (with_total,) = typed(replace(bare, total=game.total))
    assert with_total.doubts and not with_total.breakdown.slips
    opponent = replace(game_of(1, game.rolls), rolls=NO_ROLLS)
    assert [question.mark.field for question in typed(bare, opponent)[0].doubts] == [Field.ROLL]
    assert phrases.status_text(typed(bare)[0]).say() == "dice worked out"


def test_an_answer_that_empties_a_cell_takes_an_answered_turn_number_with_it():
    game = game_of(0)
    cell = game.turns.index(9)
    answers = {Mark(Field.TURN, cell): 9, Mark(Field.DRAWING, cell): None}
    (result,) = score_table([Entry("typed", Typed(game), answers=answers)])
    assert (result.game.village.cells[cell], result.game.turns[cell]) == (None, None)


def test_a_cell_is_a_guess_if_the_search_for_its_turns_ran_out():
    right = game_of(3)
    written = games.without_turns(with_score(right, 5, 40))
    (complete,) = typed(written)
    assert complete.breakdown.audit_failed and complete.breakdown.total_range

    # The search that ignores the written scores is the one that runs out here.
    def out_of_budget(evidence, plans, _):
        return cheapest_orders(evidence, plans, Budget(0))

    with patch("village.scoring.audit.cheapest_orders", out_of_budget):
        breakdown = score_game(written)
    found = {cell for cell, turns in breakdown.turns_by_cell.items() if len(turns) > 1}
    assert breakdown.total_range is None and not complete.claims.guessed_cells <= found

    claims = claims_about(Reading(written, breakdown))
    assert complete.claims.guessed_cells <= claims.guessed_cells
    assert all(right.turns[cell] in turns for cell, turns in claims.breakdown.turns_by_cell.items())
