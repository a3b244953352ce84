from dataclasses import replace

import numpy as np
from made_up import scan_of, scored, seen

from training.simulator.games import play
from village.game.marks import NO_ROLLS, Field, Mark
from village.reading import reconstruct
from village.table.entry import Entry
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table

GAME = play(np.random.default_rng(5))


def test_dice_on_one_sheet_serve_the_table():
    other = play(np.random.default_rng(6), GAME.rolls)
    results = scored(seen(replace(other, rolls=NO_ROLLS)), seen(GAME))
    assert [(result.status, result.total) for result in results] == [("scored", other.total), ("scored", GAME.total)]


def test_sheets_of_different_games_keep_their_own_dice():
    other = play(np.random.default_rng(7))
    results = scored(seen(other), seen(GAME))
    assert [result.total for result in results] == [other.total, GAME.total]
    assert "--separate" in results[0].notes[-1].say()


def test_scoring_again_reads_only_the_sheet_that_changed(monkeypatch):
    real, read = reconstruct.reconstruct, []
    monkeypatch.setattr(reconstruct, "reconstruct", lambda scan, *more: read.append(scan) or real(scan, *more))
    games = GAME, play(np.random.default_rng(6), GAME.rolls)
    (first, second), reader = (Entry("photo", scan_of(seen(game))) for game in games), Reader()
    score_table([first, second], reader=reader)
    results = score_table([first, second.answered({Mark(Field.TOTAL): 1})], reader=reader)
    assert read == [first.content, second.content, second.content]
    assert (results[1].game.total, second.answers) == (1, {})
