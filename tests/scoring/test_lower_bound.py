"""The search's invariants, on random evidence: pruning and the budget never lose a plan without saying so."""

from dataclasses import replace
from math import inf
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from training.simulator.games import play, random_rolls, without_scores, without_turns
from village.game.board import CELLS, PROJECTS
from village.game.marks import Field, Mark
from village.game.rules import ALL_ROLLS, TURNS, Roll
from village.scoring.breakdown import score_game
from village.scoring.evidence import BREAK, Evidence
from village.scoring.search.budget import Budget
from village.scoring.search.game_search import GAME_WORK
from village.scoring.search.lower_bound import LowerBound
from village.scoring.search.order_graph import find_orders
from village.scoring.search.plans import Limits, find_plans, least_cost

UNLIMITED = 10**12


def misread(rng, true, choices):
    """Costs for a mark that may have been taken for something else."""
    other = choices[rng.integers(len(choices))]
    likeliest, second = (true, other) if rng.random() < 0.5 else (other, true)
    return {second: rng.uniform(0, 4), likeliest: 0.0}


@st.composite
def evidence(draw):
    """A game, with a slip or none, of which a few marks are unclear. Short games have fewer turn numbers."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    game, last_turn = without_scores(play(rng)), draw(st.sampled_from([3, 4, 9, 9]))
    for cell in game.village.drawn():
        if game.turns[cell] > last_turn:
            game = game.with_mark(Mark(Field.DRAWING, cell), None)
        elif rng.random() < (0.1 if last_turn == 9 else 0.5):
            game = game.with_mark(Mark(Field.TURN, cell), None)
    if draw(st.booleans()):
        game = game.with_mark(Mark(Field.DRAWING, int(rng.integers(30))), [*PROJECTS, None][rng.integers(5)])
    typed = Evidence.of(game)
    drawings, rolls = list(typed.drawings), list(typed.rolls)
    for cell in rng.choice(CELLS, 4):
        drawings[cell] = misread(rng, game.village.cells[cell], [*PROJECTS, None])
    for turn in rng.choice(TURNS, 2):
        rolls[turn] = misread(rng, game.rolls[turn], ALL_ROLLS)
    return replace(typed, drawings=tuple(drawings), rolls=tuple(rolls)), last_turn


@settings(max_examples=60)
@given(evidence(), st.floats(1, 2 * BREAK))
def test_the_bound_never_prunes_a_plan_within_the_limit(case, max_cost):
    with (
        patch.object(LowerBound, "by_counts", lambda *_: 0.0),
        patch.object(LowerBound, "by_number_of_drawings", lambda *_: 0.0),
        patch.object(LowerBound, "by_turn_numbers", lambda *_: 0.0),
    ):
        unpruned = find_plans(*case, Limits(max_cost), Budget(UNLIMITED))
    assert states_of(find_plans(*case, Limits(max_cost), Budget(UNLIMITED))) == states_of(unpruned)


@settings(max_examples=60)
@given(evidence())
def test_the_bound_is_never_above_a_states_true_cost_to_go(case):
    plans = find_plans(*case, Limits(3 * BREAK), Budget(UNLIMITED))
    assert all(state.min_to_go <= state.to_go + 1e-9 for layer in plans.layers for state in layer)


@settings(max_examples=40)
@given(evidence(), st.integers(0, 6000))
def test_a_search_that_the_budget_cuts_short_says_so(case, work):
    def search(budget):
        limits = Limits(2 * BREAK)
        return find_orders(case[0], find_plans(*case, limits, budget), limits, budget)

    whole, cut = search(Budget(UNLIMITED)), search(Budget(work))
    assert whole.width == inf
    assert (cut.cost, len(cut.moves)) == (whole.cost, len(whole.moves)) or cut.width < inf


def test_one_lacking_drawing_costs_the_whole_of_another_roll_and_not_half():
    game = without_scores(without_turns(play(np.random.default_rng(7))))
    typed = Evidence.of(game)
    # This game has no doubles, so its village has no square. If we misread turn 5 as doubles, a square is lacking.
    assert not any(roll.doubles for roll in game.rolls[1:])
    true_roll = game.rolls[5]
    rolls = list(typed.rolls)
    rolls[5] = {Roll(true_roll.first, true_roll.first): 0.0, true_roll: 5.0}
    assert least_cost(replace(typed, rolls=tuple(rolls)), 9) == 5.0


@pytest.mark.parametrize("seed", range(4))
def test_no_typed_game_goes_far_beyond_its_budget(seed):
    rng = np.random.default_rng(seed)
    game = without_turns(play(rng))
    half_wrong = (None, *game.rolls[1:7], *random_rolls(rng)[7:9], None)
    meter = Budget(0)
    score_game(replace(game, rolls=half_wrong), meter)
    assert 0 < meter.spent < 1.1 * GAME_WORK


def states_of(plans):
    """Those on a whole plan, each with the cheapest plan through it."""
    return [
        {
            (s.unbuilt, s.bonuses, s.roll, s.to_do, s.setup_drawn, s.faults): round(s.cost + s.to_go, 6)
            for s in layer
            if s.onward
        }
        for layer in plans.layers
    ]
