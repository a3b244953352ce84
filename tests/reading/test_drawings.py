"""The invariants of comparing a sheet's marks with each other."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import in_one_hand, scan_of

from training.simulator.games import play
from village.game.board import CELLS
from village.reading.costs import COSTS
from village.reading.marks.drawing_costs import MEANINGS, UNLABELLED, Drawings
from village.reading.marks.likeness import nearness

GAME = play(np.random.default_rng(5))
VIEWS = [scan_of(in_one_hand(GAME, shapes)).views[0] for shapes in ("HFLS", "****", "HL/X")]
labels = st.integers(UNLABELLED, len(MEANINGS) - 1)


@settings(max_examples=60)
@given(st.sampled_from(VIEWS), st.lists(labels, min_size=30, max_size=30), st.sampled_from(CELLS), labels)
def test_a_cells_own_label_never_changes_its_fit(view, labelling, cell, other_label):
    drawings, relabelled = Drawings(view.drawings, COSTS), np.array(labelling)
    relabelled[cell] = other_label
    fit = drawings.fit(np.array(labelling))
    assert np.isfinite(fit).all()
    assert np.allclose(fit[cell], drawings.fit(relabelled)[cell])


@given(st.integers(0, 10**6))
def test_a_mark_is_never_its_own_example(seed):
    rng = np.random.default_rng(seed)
    distances, members, mark = rng.random((8, 8)), rng.random((8, 3)) ** 4, rng.integers(8)
    changed = members.copy()
    changed[mark] = rng.random(3)
    for before, after in zip(nearness(distances, members), nearness(distances, changed), strict=True):
        assert np.allclose(before[mark], after[mark])
