"""A rule that a player had wrong all game, on typed games."""

from dataclasses import replace

import numpy as np
import pytest

from training.simulator import games
from training.simulator.misplayed import counted_wrongly, misplayed
from village.game.marks import Field, Mark
from village.game.rule_variants import Building, Counting
from village.scoring.breakdown import score_game
from village.words import Lang

KINDS = (*Building, *Counting)


def kinds_in(result):
    return [found.kind for found in result.misunderstandings]


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_named_once_with_the_total_as_drawn(kind):
    rng = np.random.default_rng(1)
    for _ in range(6):
        truth, written = misplayed(kind, rng)
        result = score_game(written)
        assert (kinds_in(result), len(result.slips), result.total) == ([kind], 1, truth.total)
        assert result.breaks_a_rule == isinstance(kind, Building)
        assert all(str(result.slips[0].turn) in result.slips[0].text.say(lang) for lang in Lang)


def test_the_example_is_a_turn_of_the_players_own_village():
    truth, written = misplayed(Counting.ROW_ONLY, np.random.default_rng(0))
    (example,) = score_game(written).slips
    right, wrote = truth.scores[example.turn], written.scores[example.turn]
    assert right != wrote and f"turn {example.turn} you wrote {wrote}, and it’s worth {right}" in example.message


@pytest.mark.parametrize("written", [lambda game: game, games.without_turns])
def test_a_right_game_or_one_slip_is_no_misunderstanding(written):
    rng = np.random.default_rng(2)
    for _ in range(12):
        game = games.play(rng)
        for played in (game, games.with_small_miscount(game, rng)[0], games.with_wrong_project(game, rng)[0]):
            assert score_game(written(played)).misunderstandings == ()


def test_a_game_stopped_at_any_drawing_is_no_misunderstanding():
    game = games.without_scores(games.play(np.random.default_rng(3)))
    for cell in sorted(game.village.drawn(), key=lambda cell: -game.turns[cell])[:-2]:
        game = game.with_mark(Mark(Field.DRAWING, cell), None)
        assert score_game(game).misunderstandings == score_game(games.without_turns(game)).misunderstandings == ()


def test_another_games_dice_are_no_misunderstanding():
    rng = np.random.default_rng(4)
    for _ in range(4):
        assert score_game(replace(games.play(rng), rolls=games.random_rolls(rng))).misunderstandings == ()


def test_a_miscount_besides_is_named_too():
    truth, written = misplayed(Counting.WHOLE_VILLAGE, np.random.default_rng(5))
    result = score_game(replace(written.with_mark(Mark(Field.SCORE, 9), written.scores[9] + 1), total=None))
    assert (kinds_in(result), [found.turn for found in result.miscounts]) == ([Counting.WHOLE_VILLAGE], [9])
    assert result.total == truth.total


def test_one_player_may_build_and_count_wrongly():
    truth, _ = misplayed(Building.OWN_COLUMN, np.random.default_rng(6))
    result = score_game(counted_wrongly(truth, Counting.WHOLE_VILLAGE))
    assert (kinds_in(result), result.total) == ([Building.OWN_COLUMN, Counting.WHOLE_VILLAGE], truth.total)


@pytest.mark.parametrize("kind", [Building.OWN_COLUMN, Building.NO_BONUS, Counting.WHOLE_VILLAGE])
def test_it_is_found_with_no_turn_numbers(kind):
    truth, written = misplayed(kind, np.random.default_rng(7))
    result = score_game(games.without_turns(written))
    assert kinds_in(result) == [kind] and result.total_range[0] <= truth.total <= result.total_range[1]
