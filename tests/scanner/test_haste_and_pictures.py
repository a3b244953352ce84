"""Hasty digits and villages drawn as pictures. Every photo is simulated, in procedural strokes."""

import cv2
import numpy as np
import pytest

from training.benchmarks.accuracy import Outcome, judge
from training.benchmarks.scenes import Setting, with_habits
from training.simulator import signs
from training.simulator.art.lakes import shared_shores
from training.simulator.habits import Habit
from training.simulator.haste import HASTY_FORMS, hasty_digit
from training.simulator.library import Split
from training.simulator.pens import Paper, Pen
from village.game.board import CELL_NAMES
from village.reading.mark_classes import Figure
from village.scanner.recognise.free_writing import as_upright, figures_in
from village.scanner.recognise.ink import ink_of
from village.scanner.recognise.networks import WRITING_REACH_PX
from village.sheet.layout import CELL_BOXES, Box

BALLPOINT = Pen("ballpoint", (35, 30, 30), 0.45, 0.9, 0.25)


def read_alone(glyphs, rng):
    """Write the glyphs well apart on one line, and return the likeliest class of each, other than a blank."""
    paper = Paper(np.full((64, 48 * len(glyphs), 3), 255, np.uint8), 4, rng)
    for index, glyph in enumerate(glyphs):
        paper.write(glyph, Box(12 * index + 3, 5, 6, 6), BALLPOINT, 1, stray=0.1)
    as_through_a_lens = cv2.GaussianBlur(paper.image, (0, 0), 0.7)
    figures = as_upright(figures_in(ink_of(as_through_a_lens, WRITING_REACH_PX)))
    classes = {}
    for figure in reversed(figures):
        probabilities = np.array(figure.probabilities)
        probabilities[Figure.BLANK] = 0
        classes[int(figure.x // 48)] = int(probabilities.argmax())
    return [classes.get(index) for index in range(len(glyphs))]


@pytest.mark.parametrize("digit", HASTY_FORMS)
def test_most_hasty_forms_of_a_digit_are_read(digit):
    rng = np.random.default_rng(digit)
    read = read_alone([hasty_digit(digit, rng, style) for style in range(40)], rng)
    assert read.count(digit) >= 34


@pytest.mark.parametrize("among_digits", [False, True])
def test_a_backslash_is_a_stroke_and_not_a_digit(among_digits):
    rng = np.random.default_rng(0)
    glyphs = []
    for degrees in range(125, 150, 2):
        backslash = signs.stroke(degrees)
        glyphs += [backslash, hasty_digit(degrees % 10, rng, 0) if among_digits else backslash]
    assert set(read_alone(glyphs, rng)[::2]) == {Figure.STROKE}


@pytest.mark.parametrize("habit", [Habit.HASTY, Habit.PICTURES])
def test_such_sheets_are_mostly_read_and_never_blamed(habit):
    settings = [Setting({}, np.random.default_rng([5, seed]), Split.TUNE) for seed in range(8)]
    outcomes = [judge(with_habits(setting, habit)).outcome for setting in settings]
    assert outcomes.count(Outcome.RIGHT) >= 6 and set(outcomes) <= {Outcome.RIGHT, Outcome.ASKED}


def test_lakes_share_a_shore_only_where_they_touch():
    lakes = {CELL_NAMES.index(name): CELL_BOXES[CELL_NAMES.index(name)] for name in ("A1", "A2", "B2", "D4")}
    shores = shared_shores(lakes, CELL_BOXES, np.random.default_rng(0))
    enclosed = [
        {
            name
            for name, box in zip(CELL_NAMES, CELL_BOXES, strict=True)
            if cv2.pointPolygonTest(shore.astype(np.float32), box.centre, False) > 0
        }
        for shore in shores
    ]
    assert sorted(enclosed, key=len) == [{"D4"}, {"A1", "A2", "B2"}]
