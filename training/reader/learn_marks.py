"""Fits the functions "drawings" and "figures", and the table "shapes", by maximum likelihood on saved scans."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from training.reader import perceptron
from training.reader.cases import Case
from training.reader.perceptron import Function, Tensor
from training.simulator.habits import UNTRAINED, Habit
from village.array_type import Array
from village.game.marks import Field, Mark, Value
from village.game.rules import Roll
from village.reading.costs import COSTS
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, UNLABELLED, Drawings
from village.reading.marks.figure_costs import STROKE, WRITTEN, Figures
from village.reading.scan import View

# How many marks are in each batch of training.
BATCH = 2_048
WEIGHT_PENALTY = 2e-5
# Some public samples do not show what their label says, such as a 5 that is labelled 6, or a "house" that is nearly a
# triangle. The loss allows for this share of such samples. Otherwise the fitted functions would give even the clearest
# ink that chance of being wrong.
MISLABELLED = 0.01
# Every fifth sheet is kept out, to report on.
KEPT_OUT = 5
# The share of sheets that are also shown with their projects' signs swapped, and of labels that are spoilt.
SWAPPED_SHARE, SPOILT_SHARE = 0.1, 0.12
# A view is the right way up if at most this many of its cells are wrongly blank or marked.
MAX_CELLS_AMISS = 3
# In these rows the boxes of the player's count do not hold the game's numbers in their usual places.
OTHER_COUNTS = (Habit.RUNNING, Habit.SQUARES_COUNT, Habit.LEFT_ALIGNED)


class Examples(NamedTuple):
    """Choices among classes. The first axis of each is the example."""

    features: Array
    # (examples, classes): log-priors, which the function is not to learn, since the search has its own.
    offsets: Array
    truth: Array
    weights: Array


def _upright_view(case: Case) -> View | None:
    drawn = np.array([project is not None for project in case.scene.written.village.cells])

    def amiss(view: View) -> float:
        return float(np.abs(np.array([1 - cell.probabilities[Shape.BLANK] for cell in view.drawings]) - drawn).sum())

    view = min(case.scans[-1].views, key=amiss)
    return view if len(case.scans[-1].views) == 1 or amiss(view) <= MAX_CELLS_AMISS else None


def _true_labels(case: Case) -> Array:
    return np.array([MEANINGS.index(project) for project in case.scene.written.village.cells])


def shape_shares(sheets: list[tuple[Case, View]]) -> Array:
    """(meanings, shapes): each sheet votes with the shape that most of a meaning's cells have. One vote is added."""
    votes = np.ones((len(MEANINGS), len(Shape)))
    for case, view in sheets:
        probabilities, labels = np.array([cell.probabilities for cell in view.drawings]), _true_labels(case)
        for meaning in set(labels):
            votes[meaning, probabilities[labels == meaning].sum(0).argmax()] += 1
    return np.asarray(votes / votes.sum(1, keepdims=True))


def _labellings(truth: Array, drawings: Drawings, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """The kinds of labelling that the reader tries, each with the meanings that are true under it."""
    spoilt = np.where(rng.random(len(truth)) < SPOILT_SHARE, rng.integers(UNLABELLED, len(MEANINGS), len(truth)), truth)
    yield truth, truth
    yield spoilt, truth
    usual = drawings.conventional()
    if (usual == truth).mean() > 1 - SPOILT_SHARE:
        yield usual, truth
    if rng.random() < SWAPPED_SHARE:
        swapped = np.append(rng.permutation(EMPTY), EMPTY)[truth]
        yield swapped, swapped


def drawing_examples(case: Case, view: View, rng: Generator) -> Iterator[Examples]:
    drawings = Drawings(view.drawings, COSTS)
    for labels, truth in _labellings(_true_labels(case), drawings, rng):
        priors = np.log(np.bincount(truth, minlength=len(MEANINGS)) + 0.5)
        used = drawings.weights > 0.05
        offsets = np.tile(priors, (used.sum(), 1))
        yield Examples(drawings.features(labels)[used], offsets, truth[used], drawings.weights[used])


def _true_figure(row: str, mark: Mark, value: Value, place: int, places: int) -> int | None:
    if isinstance(value, Roll):
        return value[place]
    if not isinstance(value, int) or (row in OTHER_COUNTS and mark.field is not Field.TURN):
        return None
    if value == 0 and row == Habit.ZERO_SLASH and mark.field is not Field.TURN:
        return STROKE if place == places - 1 else None
    digit = str(value).rjust(places)[place]
    return int(digit) if digit.isdigit() else None


def figure_examples(case: Case, view: View, rng: Generator) -> Iterator[Examples]:
    figures, written = Figures(view), case.scene.written.marks()
    found = [
        _true_figure(case.row, mark, written[mark], place, len(view.figures[mark])) for mark, place in figures.places
    ]
    truth = np.array([-1 if figure is None else figure for figure in found], int)
    used = (truth >= 0) & ((truth != STROKE) | figures.alone)
    offsets = np.zeros((len(truth), len(WRITTEN)))
    offsets[~figures.alone, STROKE] = -100
    if used.any():
        yield Examples(figures.features()[used], offsets[used], truth[used], np.ones(used.sum()))


def _loss(function: Function, examples: Examples) -> Tensor:
    logits = function(examples.features) + examples.offsets
    right = logits.softmax(1).gather(1, examples.truth[:, None])[:, 0]
    return -(torch.log(right + MISLABELLED / logits.shape[1]) * examples.weights).sum() / examples.weights.sum()


def _joined(parts: list[Examples]) -> Examples:
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True))
    return Examples(*(column.float() if column.is_floating_point() else column for column in columns))


def _trained(examples: Examples) -> perceptron.Weights:
    def batch_loss(function: Function) -> Tensor:
        rows = torch.randint(len(examples.truth), (BATCH,))
        return _loss(function, Examples(*(column[rows] for column in examples)))

    return perceptron.trained(examples.features, batch_loss, WEIGHT_PENALTY)


def learn_marks(cases: Iterable[Case]) -> None:
    """Rewrites their files. The habits that no network is trained on are left out here too."""
    usable = (case for case in cases if case.scans and case.row not in UNTRAINED)
    sheets = [(case, view) for case in usable if (view := _upright_view(case))]
    perceptron.save("shapes", {"shares": shape_shares(sheets)})
    for name, examples_of in (("drawings", drawing_examples), ("figures", figure_examples)):
        rng = np.random.default_rng(0)
        training: list[Examples] = []
        kept_out: list[Examples] = []
        for number, (case, view) in enumerate(sheets):
            (training if number % KEPT_OUT else kept_out).extend(examples_of(case, view, rng))
        weights = _trained(_joined(training))
        function = perceptron.function_of(weights)
        losses = (float(_loss(function, _joined(examples))) for examples in (training, kept_out))
        print("{}: log-loss {:.4f}, and {:.4f} on the sheets kept out".format(name, *losses), flush=True)
        perceptron.save(name, weights)
