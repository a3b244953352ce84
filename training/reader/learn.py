"""The reader's learnt functions and its table of shapes, by maximum likelihood on saved scans."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from training.reader.cases import Case
from training.simulator.habits import UNTRAINED, Habit
from village.array_type import Array
from village.game.marks import Field, Mark, Value
from village.game.rules import Roll
from village.reading import learnt_functions
from village.reading.costs import COSTS, FITTED
from village.reading.mark_classes import Shape
from village.reading.marks.drawing_costs import EMPTY, MEANINGS, UNLABELLED, Drawings
from village.reading.marks.figure_costs import STROKE, WRITTEN, Figures
from village.reading.scan import View

HIDDEN_UNITS, STEPS, BATCH, LEARNING_RATE, WEIGHT_PENALTY = 16, 3_000, 2_048, 0.02, 2e-5
# Some public samples are mislabelled. The loss allows for this share, or the clearest ink would be doubted as much.
MISLABELLED = 0.002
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


def _loss(weights: dict[str, Any], examples: Examples) -> Any:
    """As `learnt_functions.predict` works, with a softmax over the classes."""
    hidden = torch.tanh(examples.features @ weights["hidden"] + weights["bias"])
    logits = examples.features @ weights["linear"] + hidden @ weights["output"] + examples.offsets
    right = logits.softmax(1).gather(1, examples.truth[:, None])[:, 0]
    return -(torch.log(right + MISLABELLED / logits.shape[1]) * examples.weights).sum() / examples.weights.sum()


def _joined(parts: list[Examples]) -> Examples:
    columns = (torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True))
    return Examples(*(column.float() if column.is_floating_point() else column for column in columns))


def _trained(examples: Examples) -> dict[str, Any]:
    """By Adam, on standardised features. The weights that it returns are for the features as they are."""
    torch.manual_seed(0)
    flat = examples.features.reshape(-1, examples.features.shape[-1])
    mean, spread = flat.mean(0), flat.std(0) + 1e-3
    standard = examples._replace(features=(examples.features - mean) / spread)
    weights = {
        "hidden": torch.randn(len(mean), HIDDEN_UNITS) / len(mean),
        "bias": torch.zeros(HIDDEN_UNITS),
        "output": torch.zeros(HIDDEN_UNITS),
        "linear": torch.zeros(len(mean)),
    }
    adam = torch.optim.Adam([weight.requires_grad_() for weight in weights.values()])
    for step in range(STEPS):
        adam.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        rows = torch.randint(len(standard.truth), (BATCH,))
        penalty = WEIGHT_PENALTY * (weights["hidden"].square().sum() + weights["output"].square().sum())
        adam.zero_grad()
        (_loss(weights, Examples(*(column[rows] for column in standard))) + penalty).backward()
        adam.step()
    hidden, bias, output, linear = (weight.detach() for weight in weights.values())
    return {
        "hidden": hidden / spread[:, None],
        "bias": bias - (mean / spread) @ hidden,
        "output": output,
        "linear": linear / spread,
    }


def _write(name: str, arrays: dict[str, Any]) -> None:
    lines = [f' "{key}": {json.dumps(np.round(array.tolist(), 4).tolist())}' for key, array in arrays.items()]
    (FITTED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    learnt_functions.arrays.cache_clear()


def learn(cases: list[Case]) -> None:
    """Rewrites their files. The habits that no network is trained on are left out here too."""
    torch.set_num_threads(1)
    sheets = [(case, view) for case in cases if case.row not in UNTRAINED and (view := _upright_view(case))]
    _write("shapes", {"shares": shape_shares(sheets)})
    for name, examples_of in (("drawings", drawing_examples), ("figures", figure_examples)):
        rng = np.random.default_rng(0)
        training: list[Examples] = []
        kept_out: list[Examples] = []
        for number, (case, view) in enumerate(sheets):
            (training if number % KEPT_OUT else kept_out).extend(examples_of(case, view, rng))
        weights = _trained(_joined(training))
        losses = (float(_loss(weights, _joined(examples))) for examples in (training, kept_out))
        print("{}: log-loss {:.4f}, and {:.4f} on the sheets kept out".format(name, *losses), flush=True)
        _write(name, weights)
