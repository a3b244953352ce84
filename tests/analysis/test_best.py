import numpy as np
import pytest

from training.simulator.games import play
from village.analysis.hindsight.best_change import best_change, legal_total
from village.analysis.hindsight.best_village import best_game
from village.game.marks import Field, Mark
from village.game.rules import Roll

GAMES = [play(np.random.default_rng(seed)) for seed in range(5)]
NARROW = 150


@pytest.mark.parametrize("game", GAMES)
def test_the_best_game_is_legal_beats_a_player_and_is_the_same_each_time(game):
    best = best_game(game.rolls, NARROW)
    assert best.rolls == game.rolls and legal_total(best) > game.total
    assert best_game.__wrapped__(game.rolls, NARROW) == best


@pytest.mark.parametrize("rolls", [(Roll(1, 1),) * 10, (Roll(6, 5),) * 10, (None, *[Roll(3, 4)] * 9)])
def test_full_columns_and_a_missing_setup_still_give_a_legal_game(rolls):
    assert legal_total(best_game(rolls, NARROW)) is not None


@pytest.mark.parametrize("game", GAMES)
def test_the_best_change_gains_what_it_says(game):
    change = best_change(game)
    changed = game.with_mark(Mark(Field.DRAWING, change.cell), None)
    changed = changed.with_mark(Mark(Field.DRAWING, change.to_cell), change.to_project)
    changed = changed.with_mark(Mark(Field.TURN, change.to_cell), change.turn)
    assert legal_total(changed) - game.total == change.gain > 0
