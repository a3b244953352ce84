from dataclasses import replace

import numpy as np
import pytest

from training.simulator import games
from training.simulator.strategies import FITTED
from village.analysis.engine import move_choice
from village.analysis.engine.coach import coach
from village.analysis.engine.coach_reasons import reason_for
from village.analysis.engine.value_network import WEIGHTS
from village.analysis.hindsight.best_change import legal_total
from village.game import village_masks
from village.game.board import Project, Village
from village.game.game_state import GameState
from village.game.marks import Game
from village.game.rules import ALL_ROLLS, LAST_TURN, Roll
from village.play.computer_player import Strength, played_on


def endings(position):
    """Every way to finish the turn, by the plain rules."""
    for move in position.legal_moves():
        after = position.play(move)
        yield from endings(after) if after.turn == position.turn else [after]


def reached(seed, turn, carelessness=5):
    rng = np.random.default_rng(seed)
    position = GameState(games.random_rolls(rng))
    while position.turn < turn:
        position = move_choice.play_turn(position, carelessness, rng)
    return position


@pytest.mark.parametrize("seed", range(30))
def test_it_tries_exactly_the_ways_that_the_plain_rules_allow_and_scores_them_alike(seed):
    position = reached(seed, (0, 2, 5, 6, 7, 8, 9)[seed % 7])
    found = move_choice.turn_outcomes(position)
    ours = set(zip(map(village_masks.village_of, found.games.boards), found.turn_scores.tolist(), strict=True))
    assert ours == {(end.village, end.turn_scores[-1] if position.turn else 0) for end in endings(position)}


@pytest.mark.parametrize("seed", range(5))
def test_the_last_turn_is_exact(seed):
    position = reached(seed, LAST_TURN)
    so_far = sum(position.turn_scores)
    assert so_far + move_choice.turn_outcomes(position).values.max() == max(end.total for end in endings(position))


def test_before_the_last_turn_the_network_is_on_average_within_a_point_of_the_exact_value():
    errors = []
    for position in (reached(seed, LAST_TURN) for seed in range(20)):
        best = [
            move_choice.turn_outcomes(replace(position, rolls=(*position.rolls[:-1], one))).values.max()
            for one in ALL_ROLLS
        ]
        errors.append(
            move_choice.points_to_come(position) - np.average(best, weights=[roll.ways for roll in ALL_ROLLS])
        )
    assert np.abs(errors).mean() < 1


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 500_000


def test_the_three_strengths_are_apart_and_legal():
    dice = [games.random_rolls(np.random.default_rng(seed)) for seed in range(15)]
    easy, medium, strong = (
        np.mean([legal_total(played_on(Game(Village(), rolls), strength, "")) for rolls in dice])
        for strength in Strength
    )
    assert easy + 5 < medium < strong - 5 and strong > 68


def test_the_computer_knows_no_later_roll_and_redraws_only_from_a_changed_one():
    rolls = games.random_rolls(np.random.default_rng(0))
    whole = played_on(Game(Village(), rolls), Strength.MEDIUM, "a")
    begun = played_on(Game(Village(), (*rolls[:5], *[None] * 5)), Strength.MEDIUM, "a")
    assert all(whole.turns[cell] == begun.turns[cell] for cell in begun.village.drawn())
    other = next(roll for roll in ALL_ROLLS if not set(roll) & set(rolls[5]))
    changed = played_on(replace(whole, rolls=(*rolls[:5], other, *rolls[6:])), Strength.EASY, "b")
    assert legal_total(changed) and all(changed.turns[cell] == begun.turns[cell] for cell in begun.village.drawn())


@pytest.mark.parametrize("kind", FITTED)
def test_par_and_luck_less_the_points_lost_are_the_total(kind):
    rng = np.random.default_rng(0)
    game = FITTED[kind](rng, games.random_rolls(rng))
    coached = coach(game)
    assert coached.par + coached.luck - coached.lost == pytest.approx(game.total)
    assert all(turn.lost >= 0 and bool(turn.reason) == bool(turn.lost) for turn in coached.turns)
    assert coached.lessons[0].lost == max(turn.lost for turn in coached.turns)


def test_the_engines_own_game_loses_nothing_and_is_praised():
    coached = coach(played_on(Game(Village(), games.random_rolls(np.random.default_rng(1))), Strength.STRONG, ""))
    assert (coached.lost, coached.lessons) == (0, []) and coached.finest


@pytest.mark.parametrize(
    ("played", "best", "said"),
    [
        ("..F... ...... ..F... ...... ..F...", "..F... ..F... ..F... ...... ......", "it joins the forests"),
        ("HS.... .F.... ...... ...... .....L", "HSL... .F.... ...... ...... ......", "the square on A2 then scores"),
        ("HSH... .F.... ...... ...... ......", "HS.... .F.... ...... ...... ..H...", "room for a lake"),
        ("...... L..... ...... ...... ......", "...... ...... L..... ...... ......", "the lakes will score more on C1"),
    ],
)
def test_a_reason_is_in_the_games_words(played, best, said):
    ends = (GameState((Roll(3, 4),) * 10, Village.parse(text), turn=4) for text in (played, best))
    assert said in reason_for(*ends, 0).say()


def test_a_bonus_that_is_better_kept_is_named():
    played = GameState((Roll(3, 4),) * 10, turn=4, bonuses_used=frozenset([Project.LAKE]))
    best = replace(played, bonuses_used=frozenset([Project.HOUSE]))
    assert reason_for(played, best, 0).say() == "it keeps a lake for a later bonus"
