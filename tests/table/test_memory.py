import numpy as np

from training.simulator.games import play, without_turns
from village.game.marks import Field, Game, Mark
from village.scoring.breakdown import score_game
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table


def test_a_wrong_answer_from_memory_is_named_and_is_no_miscount():
    checked = 0
    for game in (play(np.random.default_rng(seed)) for seed in range(6)):
        by_dice, by_scores = (
            score_game(one).turns_by_cell for one in (Game(game.village, game.rolls), without_turns(game))
        )
        misremembered = [(cell, turn) for cell in by_dice for turn in by_dice[cell] if turn not in by_scores[cell]]
        for cell, turn in misremembered[:2]:
            mark = Mark(Field.TURN, cell)
            (result,) = score_table([Entry("", Typed(without_turns(game)), answers={mark: turn})])
            assert (result.status, result.total, result.breakdown.miscounts) == ("review", game.total, ())
            assert result.questions[0].mark == mark and mark.cell in result.questions[0].text.say()
            checked += 1
    assert checked > 5
