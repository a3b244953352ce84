"""Several games in one call, and dice that fit none."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import in_one_hand, scan_of, seen

from training.simulator.games import play, random_rolls, without_scores, without_turns
from village.game.board import CELL_NAMES, COLUMNS
from village.game.marks import NO_ROLLS, Field, Mark
from village.scoring.breakdown import score_game
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table


def games_of(seed, players):
    rng = np.random.default_rng(seed)
    rolls = random_rolls(rng)
    return [play(rng, rolls) for _ in range(players)]


KINDS = {
    "typed": Typed,
    "scores only": lambda game: Typed(without_turns(game)),
    "photo": lambda game: scan_of(seen(game)),
    "signs": lambda game: scan_of(in_one_hand(game, "****")),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_sheet_without_dice_joins_the_game_that_its_drawings_fit_and_ranks_there(kind):
    tables = [games_of(seed, 3) for seed in range(3)]
    seats = [(number, place) for place in (1, 0, 2) for number in range(3)]
    games = [tables[number][place] for number, place in seats]
    shown = [replace(game, rolls=NO_ROLLS) if place else game for game, (_, place) in zip(games, seats, strict=True)]
    results = score_table([Entry("sheet", KINDS[kind](game)) for game in shown])
    for result, game, (number, _) in zip(results, games, seats, strict=True):
        rank = 1 + sum(other.total > game.total for other in tables[number])
        assert (result.total, result.game_number, result.rank) == (game.total, number + 1, rank)
        assert result.status == "scored" or [question.counted_turn is None for question in result.doubts] == [False]


@pytest.mark.parametrize("others", [1, 2])
def test_a_sheet_that_fits_no_game_is_incomplete_and_blamed_for_nothing(others):
    stranger = replace(without_turns(games_of(9, 1)[0]), rolls=NO_ROLLS)
    *_, result = score_table(
        [Entry("", Typed(g)) for g in (*(games_of(seed, 1)[0] for seed in range(others)), stranger)]
    )
    assert (result.status, result.total, result.rank, result.breakdown.rule_breaks) == ("incomplete", None, None, ())
    assert sum("do not fit" in note.say() for note in result.notes) == 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("basis", [without_scores, without_turns])
def test_dice_that_do_not_fit_get_one_message_and_no_total_outside_the_range(seed, basis):
    game = replace(basis(games_of(seed, 1)[0]), rolls=random_rolls(np.random.default_rng(100 + seed)))
    found = score_game(game)
    assert not (found.total and found.total_range) or found.total_range[0] <= found.total <= found.total_range[1]
    (result,) = score_table([Entry("", Typed(game))])
    assert (result.status, result.total, result.breakdown.miscounts) == ("review", None, ())
    assert [found.kind for found in result.breakdown.rule_breaks] == ["dice"]


def test_twin_turn_numbers_are_both_named_and_an_answer_settles_the_total():
    checked = 0
    for game in (games_of(seed, 1)[0] for seed in range(12)):
        plain = [cell for cell in game.village.drawn() if game.turns[cell] % 3]
        alike = lambda a, b, cells=game.village.cells: a % COLUMNS == b % COLUMNS and cells[a] is cells[b]  # noqa: E731
        for a, b in [(a, b) for a in plain for b in plain if a < b and alike(a, b)][:1]:
            entry = Entry("", Typed(without_scores(game).with_mark(Mark(Field.TURN, a), game.turns[b])))
            (result,) = score_table([entry])
            (found,) = result.breakdown.rule_breaks
            assert CELL_NAMES[a] in found.message and CELL_NAMES[b] in found.message
            low, high = result.breakdown.total_range
            assert bool(result.questions) == (low < high) and low <= game.total <= high
            assert score_table([entry.answered({Mark(Field.TURN, a): game.turns[a]})])[0].total == game.total
            checked += 1
    assert checked > 5


@pytest.mark.parametrize("kept", [range(2), range(4), range(5, 10)])
def test_a_few_rolls_join_a_game_only_if_the_drawings_fit_it_too(kept):
    ours, stranger = games_of(0, 2), games_of(1, 1)[0]

    def partly(game, turns):
        return Entry("", Typed(replace(game, rolls=tuple(r if t in turns else None for t, r in enumerate(game.rolls)))))

    whole, partial = score_table([partly(ours[0], range(10)), partly(stranger, kept)])
    assert (whole.status, partial.total, partial.breakdown.rule_breaks) == ("scored", stranger.total, ())
    assert partial.game_number != whole.game_number
    halves = score_table([partly(ours[0], set(range(10)) - set(kept)), partly(ours[1], kept)])
    assert [(result.status, result.total) for result in halves] == [("scored", game.total) for game in ours]
