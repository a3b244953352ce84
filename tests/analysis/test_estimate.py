import numpy as np
import pytest

from training.simulator.games import play
from village.analysis.estimate.total_estimate import estimate
from village.analysis.hindsight.best_change import legal_total
from village.game.board import CELL_NAMES
from village.game.marks import Field, Game, Mark
from village.scoring.breakdown import score_game

GAMES = [play(np.random.default_rng(seed)) for seed in range(12)]


def drawings_only(game):
    return Game(game.village, game.rolls)


@pytest.mark.parametrize("game", GAMES[:6])
def test_the_likeliest_order_is_legal_and_gives_the_estimate(game):
    found, (lowest, highest) = estimate(drawings_only(game)), score_game(drawings_only(game)).total_range
    assert lowest <= found.likely[0] <= found.total <= found.likely[1] <= highest
    assert legal_total(found.order) == found.total == found.breakdown.total
    assert sum(share for _, share in found.chances) == pytest.approx(1)
    assert estimate.__wrapped__(drawings_only(game)) == found


def test_the_estimate_is_nearer_than_the_middle_of_the_range():
    errors = [abs(estimate(drawings_only(game)).total - game.total) for game in GAMES]
    middles = [abs(sum(score_game(drawings_only(game)).total_range) / 2 - game.total) for game in GAMES]
    assert sum(errors) < sum(middles)


@pytest.mark.parametrize("game", GAMES[:4])
def test_every_question_has_a_true_answer_and_they_end_at_the_true_total(game):
    known = drawings_only(game)
    while score_game(known).total is None:
        recall = estimate(known).recalls[0]
        true = [cell for cell in recall.cells if game.turns[cell] == recall.turn]
        assert true, [CELL_NAMES[cell] for cell in recall.cells]
        known = known.with_mark(Mark(Field.TURN, true[0]), recall.turn)
    assert score_game(known).total == game.total
