"""What each network is taught: a batch of examples, and the losses on it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from training.examples import PLACES, Examples
from training.models import FIGURE_COLUMNS, FIGURE_ROWS
from training.simulator.library import Split
from village.array_type import Array
from village.reading.mark_classes import NEUTRAL_COSINE, OBJECTS, SHARPNESS, Cover, Figure, Shape
from village.scanner.recognise import presence
from village.scanner.recognise.networks import (
    CELL_EMBEDDING,
    FIGURE_CLASSES,
    FIGURE_HEIGHT_PX,
    FLIPS,
    INPUT_LEVELS,
    MAP_SIDE,
    PRESENCE_FEATURES,
    TILE_PX,
    WRITING_STRIDE,
    see_cells,
)

# Named losses, and named shares of right answers. Only the first are added up and descended.
Report = tuple[dict[str, Any], dict[str, Any]]
# Another player's version of a mark is pushed away this gently, so that an embedding keeps some of its writer's style.
OTHER_HAND = 0.05
# The share of sheets on which `presence` is told that signs are bare paper, and the noise that keeps it from
# learning sheets by heart.
OVERLOOKED_SHARE, FEATURE_NOISE = 0.3, 0.1
PRESENCE_SHEETS = 4_000
DIE_WEIGHT = 3


def _levels(inks: Array) -> Any:
    return torch.as_tensor(INPUT_LEVELS)[torch.as_tensor(inks).int()]


def _seen(inks: Array, training: bool, stray: float = 0.04, warp_px: float = 0) -> tuple[Any, Any]:
    """Crops as inputs, changed a little for training; and for each the affine map from the new crop to the old."""
    x, count = _levels(inks)[:, None], len(inks)
    theta = torch.eye(2, 3).repeat(count, 1, 1)
    if training:
        # A third stay as they are: resampling blurs, and the scanner's crops are sharp.
        moved = count * 2 // 3
        rows = torch.randperm(count)[:moved]
        theta[rows] += torch.randn(moved, 2, 3) * stray * torch.tensor([[1, x.shape[2] / x.shape[3], 1], [1, 1, 1.2]])
        grid = functional.affine_grid(theta[rows], [moved, *x.shape[1:]], align_corners=False)
        if warp_px:
            # Writers lean and bend their figures in more ways than the public sets show.
            grid[..., 0] += grid[..., 1] * torch.randn(moved, 1, 1) * 0.07
            bends = torch.randn(moved, 2, x.shape[2] // 9, x.shape[3] // 9) * 2 * warp_px
            smooth = functional.interpolate(bends, x.shape[2:], mode="bilinear").permute(0, 2, 3, 1)
            grid += smooth / torch.tensor([x.shape[3], x.shape[2]])
        x[rows] = functional.grid_sample(x[rows], grid, align_corners=False)
        contrast, gain = (
            torch.empty(count, 1, 1, 1).uniform_(-0.2, 0.4),
            torch.empty(count, 1, 1, 1).uniform_(0.7, 1.15),
        )
        x = x * (1 - contrast + contrast * x) * gain
    return x, theta


def has_quick_bfloat16(tensor: Any) -> bool:
    """Return whether the device that holds the tensor computes in bfloat16 itself, and does not emulate it."""
    return bool(tensor.is_cuda or torch.cpu._is_avx512_bf16_supported())


def _run(model: Callable[[Any], Any], x: Any, tiled: bool = True) -> Any:
    x = functional.pixel_unshuffle(x, TILE_PX) if tiled else x
    with torch.autocast(x.device.type, torch.bfloat16, enabled=has_quick_bfloat16(x)):
        return model(x.contiguous(memory_format=torch.channels_last))


def _spots(places: Array, theta: Any, rows: int, columns: int) -> Any:
    """(crops, places, rows * columns): each place, from 0 to 1 in the old crop, shared among its nearest positions."""
    old = torch.as_tensor(places) * 2 - 1
    new = (old - theta[:, None, :, 2]) @ torch.linalg.inv(theta[:, :, :2]).mT
    size = torch.tensor([columns, rows])
    at = torch.minimum(((new + 1) / 2 * size - 0.5).clamp(min=0), size - 1)
    across = (1 - (at[..., :1] - torch.arange(columns)).abs()).clamp(min=0)
    down = (1 - (at[..., 1:] - torch.arange(rows)).abs()).clamp(min=0)
    return (down[..., None] * across[..., None, :]).flatten(2)


def _likeness(embeddings: Any, sheet: Array, motif: Array, family: Array) -> tuple[Any, Any]:
    """A loss that draws one player's like marks together; and how often the nearest on its sheet is the same motif."""
    unit = functional.normalize(embeddings, dim=1)
    logits = SHARPNESS * (unit @ unit.T - NEUTRAL_COSINE)
    together, same_motif, kin = (key[:, None] == key for key in map(torch.as_tensor, (sheet, motif, family)))
    same = together & same_motif & ~torch.eye(len(unit), dtype=torch.bool)
    different = together & ~kin
    pairs = functional.softplus(-logits[same]).mean() + functional.softplus(logits[different]).mean()
    weights = torch.where(kin, OTHER_HAND * ~together, 1.0)
    rivals = (logits.exp() * weights).sum(1, keepdim=True)
    contrast = torch.log1p(rivals / logits.exp())[same].mean()
    nearest = logits.masked_fill(~(same | different), -99).argmax(1)
    return 0.5 * pairs + 0.15 * contrast, same[torch.arange(len(unit)), nearest][same.any(1)].float().mean()


def _some(rng: Generator, sheets: Array, marks: int, count: int) -> tuple[Array, Array]:
    """Indices of `count` of the `marks` on each of some sheets."""
    return np.repeat(sheets, count), np.concatenate([rng.permutation(marks)[:count] for _ in sheets])


def _cells(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    sheets, cells = _some(rng, rng.integers(len(data["cells"]), size=8 * scale), 30, 15)
    x, theta = _seen(data["cells"][sheets, cells], model.training)
    (shape, motif, family), at = data["cells_y"][sheets, cells].T, data["cells_at"][sheets, cells]
    logits, embeddings, where, height = (
        _run(model, x).float().split([len(Shape), CELL_EMBEDDING, MAP_SIDE**2, MAP_SIDE**2], 1)
    )

    numbered, labels = torch.as_tensor(at[:, 2:] > 0), torch.as_tensor(shape).long()
    spots = _spots(at[:, None, :2], theta, MAP_SIDE, MAP_SIDE)[:, 0] * numbered
    places = functional.pad(where, (0, 1))
    log_height = torch.as_tensor(np.log(np.abs(at[:, 2:])))
    likeness, nearest = _likeness(embeddings[motif > 0], sheets[motif > 0], motif[motif > 0], family[motif > 0])
    losses = {
        "shape": functional.cross_entropy(logits, labels),
        "likeness": likeness,
        "place": 0.4 * functional.cross_entropy(places, torch.cat([spots, ~numbered], 1)),
        "height": 0.3 * (spots * (height - log_height).abs()).sum(1).mean(),
    }
    found = torch.cat([spots > 0, ~numbered], 1).gather(1, places.argmax(1, keepdim=True))
    return losses, {
        "shape": (logits.argmax(1) == labels).float().mean(),
        "nearest": nearest,
        "place": found.float().mean(),
    }


def _numbers(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    own, boards = np.flatnonzero(data["own"]), np.flatnonzero(~data["own"])
    chosen = rng.integers(len(own), size=8 * scale)
    sheets, fields = _some(rng, chosen, data["numbers"].shape[1], 9)
    turn_sheets, cells = _some(rng, np.concatenate([own[chosen], rng.choice(boards, 4 * scale)]), 30, 6)
    halves = data["turns"][turn_sheets, cells]
    x, theta = _seen(
        np.concatenate([data["numbers"][sheets, fields], np.dstack([halves[::2], halves[1::2]])]),
        model.training,
        0.04,
        1.1,
    )
    out, attention = _run(model.attend, x)

    count = len(sheets)
    figures = torch.cat([out[:count, :PLACES].flatten(0, 1), out[count:, PLACES:].flatten(0, 1)]).float()
    label = np.concatenate([data["numbers_y"][sheets, fields].ravel(), data["turns_y"][turn_sheets, cells]])
    sheet = np.concatenate([np.repeat(own[sheets], PLACES), turn_sheets])
    logits, labels = figures[:, :FIGURE_CLASSES], torch.as_tensor(label).long()
    written = (label >= 0) & (label != Figure.BLANK) & (label != Figure.UNKNOWN)
    likeness, nearest = _likeness(figures[written, FIGURE_CLASSES:], sheet[written], label[written], label[written])
    spots = _spots(data["numbers_at"][sheets, fields], theta[:count], FIGURE_ROWS, FIGURE_COLUMNS)
    astray = -(spots * (attention[:count, :PLACES].float() + 1e-6).log()).sum(2).flatten()
    losses = {
        "figure": 1.5 * functional.cross_entropy(logits, labels, ignore_index=-1),
        "likeness": 0.4 * likeness,
        "place": 0.08 * astray[written[: count * PLACES]].mean(),
    }
    right = (logits.argmax(1) == labels).float()
    in_field = np.arange(len(label)) < count * PLACES
    return losses, {
        "field": right[written & in_field].mean(),
        "turn": right[written & ~in_field].mean(),
        "nearest": nearest,
    }


def _upright(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    """A table may be taken a quarter turn out, so labels are told from a village's cells that way too."""
    cells = data["upright"][
        _some(rng, rng.integers(len(data["upright"]), size=64 * scale), data["upright"].shape[1], 2)
    ]
    labels = data["labels"][_some(rng, rng.integers(len(data["labels"]), size=24 * scale), data["labels"].shape[1], 1)]
    flips, upright = rng.integers(len(FLIPS), size=len(cells) + len(labels)), len(cells) * 7 // 8
    inks = [ink[:: FLIPS[flip][0], :: FLIPS[flip][1]] for ink, flip in zip([*cells, *labels], flips, strict=True)]
    inks[upright : len(cells) + len(labels) // 4] = [ink.T for ink in inks[upright : len(cells) + len(labels) // 4]]
    logits = _run(model, _seen(np.stack(inks), model.training)[0], tiled=False).float()
    ways, true_ways = logits[:upright, : len(FLIPS)], torch.as_tensor(flips[:upright])
    is_label = torch.arange(len(inks)) >= len(cells)
    losses = {
        "way": functional.cross_entropy(ways, true_ways),
        "label": functional.binary_cross_entropy_with_logits(logits[:, -1], is_label.float()),
    }
    shares = {"way": ways.argmax(1) == true_ways, "label": (logits[:, -1] > 0) == is_label}
    return losses, {name: right.float().mean() for name, right in shares.items()}


def _objects(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    """Most of each batch is sheets with something on them."""
    sheets = np.concatenate(
        [rng.choice(data["with_objects"], 8 * scale), rng.integers(len(data["objects"]), size=4 * scale)]
    )
    x = _levels(data["objects"][sheets])
    kinds, counted = (torch.as_tensor(data[key][sheets]) / 255 for key in ("objects_y", "objects_at"))
    if model.training:
        x = x ** torch.empty(len(x), 1, 1, 1).uniform_(0.8, 1.25) * torch.empty(len(x), 3, 1, 1).uniform_(0.96, 1.04)
    shares = torch.cat([(1 - kinds.sum(1, keepdim=True)).clamp(min=0), kinds], 1)
    logits = _run(model, x, tiled=False).float()
    # A white die is small and much like a drawn square, and to miss one is to blame a player for it.
    weights = counted * (1 + DIE_WEIGHT * kinds[:, OBJECTS.index(Cover.DIE)])
    loss = (functional.cross_entropy(logits, shares, reduction="none") * weights).mean()
    hidden, seen = (shares[:, 0] < 0.5) & (counted > 0), (logits.softmax(1)[:, 0] < 0.5) & (counted > 0)
    return {"objects": 10 * loss}, {
        "found": seen[hidden].float().mean(),
        "die found": seen[(kinds[:, OBJECTS.index(Cover.DIE)] > 0.5) & (counted > 0)].float().mean().nan_to_num(1),
        "truly": hidden[seen].sum() / seen.sum().clamp(min=1),
        "kind": (logits[:, 1:].argmax(1) == kinds.argmax(1))[hidden].float().mean(),
    }


def _with_objects(data: Examples) -> Examples:
    return data | {"with_objects": np.flatnonzero(data["objects_y"].any((1, 2, 3)))}


def _presence(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    rows = rng.integers(len(data["features"]), size=1024 * scale)
    x = torch.as_tensor(data["features"][rows])[:, :, None, None]
    logits = model(x + torch.randn_like(x) * FEATURE_NOISE * model.training).flatten()
    drawn = torch.as_tensor(data["drawn"][rows])
    loss = functional.binary_cross_entropy_with_logits(logits, drawn.float())
    return {"drawn": 10 * loss}, {"drawn": ((logits > 0) == drawn).float().mean()}


def _as_cells_sees_them(data: Examples) -> Examples:
    """By the shipped `cells`, which knows these writers too well. So on some sheets it is made to overlook some signs.

    Sheets with objects are left out: the scanner finds those, and they would teach that strong ink is no mark.
    """
    rng, rows, drawn = Split.TRAIN.rng(3), [], []
    for sheet in np.flatnonzero(~data["objects_y"].any((1, 2, 3)))[:PRESENCE_SHEETS]:
        crops, (shape, motif, _) = data["cells"][sheet], data["cells_y"][sheet].T
        probabilities, embeddings, _, _ = see_cells(crops)
        if rng.random() < OVERLOOKED_SHARE and (motif == 0).any():
            overlooked = (rng.random(motif.max() + 1) < rng.uniform(0.2, 1))[motif] & (motif > 0)
            probabilities[overlooked, Shape.BLANK] += np.exp(rng.normal(rng.uniform(0, 8), 2, overlooked.sum()))
            embeddings[overlooked] = embeddings[rng.choice(np.flatnonzero(motif == 0), overlooked.sum())]
        shapes = probabilities / probabilities.sum(1, keepdims=True)
        rows.append(presence.features(shapes, embeddings, presence.CellInk(crops, data["own"][sheet])))
        drawn.append(shape != Shape.BLANK)
    return {"features": np.concatenate(rows), "drawn": np.concatenate(drawn)}


def _grid(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    rows = _some(rng, rng.integers(len(data["grid"]), size=16 * scale), data["grid"].shape[1], 1)
    x, y = _seen(data["grid"][rows], model.training, stray=0)[0], torch.as_tensor(data["grid_y"][rows])[:, None] / 255
    if rng.random() < 0.5:
        x, y = x.mT, y.mT
    logits = _run(model, x, tiled=False).float()
    return {"crossings": functional.binary_cross_entropy_with_logits(logits, y, weight=1 + 2 * y)}, {}


def _figure_targets(figures: Any, theta: Any, side_px: int) -> tuple[Any, Any, Any]:
    """For each position: how near it is to a figure's middle, from 0 to 1; that figure's box; and its class."""
    old = (figures[..., :2] + 0.5) / side_px * 2 - 1
    middles = ((old - theta[:, None, :, 2]) @ torch.linalg.inv_ex(theta[:, :, :2])[0].mT + 1) / 2 * side_px - 0.5
    steps = (torch.arange(side_px // WRITING_STRIDE) + 0.5) * WRITING_STRIDE - 0.5
    heights, classes = figures[..., 3:4].abs(), figures[..., 4]
    across = ((steps - middles[..., :1]) / (0.11 * heights).clamp(min=2.3)).square()
    down = ((steps - middles[..., 1:]) / (0.16 * heights).clamp(min=2.6)).square()
    bumps = (-down / 2).exp()[..., None] * ((-across / 2).exp() * (classes >= 0)[..., None])[..., None, :]
    nearness, nearest = bumps.max(1)
    table = torch.cat([middles, (figures[..., 2:4].clamp(min=2) / FIGURE_HEIGHT_PX).log(), classes[..., None]], 2)
    x, y, *sizes, label = table[torch.arange(len(table))[:, None, None], nearest].unbind(3)
    box = torch.stack([(x - steps) / WRITING_STRIDE, (y - steps[:, None]) / WRITING_STRIDE, *sizes], 1)
    return nearness, box, label.long().clamp(min=0)


def _writing(model: Any, data: Examples, rng: Generator, scale: int) -> Report:
    rows = _some(rng, rng.integers(len(data["writing"]), size=8 * scale), data["writing"].shape[1], 1)
    x, theta = _seen(data["writing"][rows], model.training, 0.05, 0.8)
    nearness, box, label = _figure_targets(torch.as_tensor(data["writing_y"][rows]), theta, x.shape[2])
    # Figures that the patch's edge cuts are not judged.
    inner = np.s_[..., 3:-3, 3:-3]
    nearness, box, label = nearness[inner], box[inner], label[inner]
    out = functional.pixel_shuffle(_run(model, x).float(), 2)[inner]
    heat, found_box, logits = out[:, 0], out[:, 1:5], out[:, 5:]
    weights = nearness.square() / nearness.square().sum().clamp(min=1)
    losses = {
        "middle": 12 * functional.binary_cross_entropy_with_logits(heat, nearness, weight=1 + 2 * nearness),
        "box": 0.2 * (weights * (found_box - box).abs().sum(1)).sum(),
        "figure": (weights * functional.cross_entropy(logits, label, reduction="none")).sum(),
    }
    of_digits = weights * (label < Figure.BLANK) * (nearness > 0.7)
    return losses, {
        "digit": (of_digits * (logits.argmax(1) == label)).sum() / of_digits.sum().clamp(min=1e-6),
        "found": (of_digits * (heat > -1)).sum() / of_digits.sum().clamp(min=1e-6),
    }


class Lesson(NamedTuple):
    # The last argument multiplies the size of a batch.
    report: Callable[[Any, Examples, Generator, int], Report]
    source: str
    arrays: tuple[str, ...]
    steps: int
    # (channels, height, width) of one input.
    shape: tuple[int, int, int]
    # Works out once what the batches need, from the arrays.
    prepare: Callable[[Examples], Examples] = dict


LESSONS = {
    "cells": Lesson(_cells, "marks", ("cells", "cells_y", "cells_at"), 19_500, (16, 16, 16)),
    "numbers": Lesson(
        _numbers, "marks", ("own", "numbers", "numbers_y", "numbers_at", "turns", "turns_y"), 42_000, (16, 10, 20)
    ),
    "upright": Lesson(_upright, "marks", ("upright", "labels"), 6_000, (1, 56, 56)),
    "objects": Lesson(
        _objects, "marks", ("objects", "objects_y", "objects_at"), 4_500, (3, 204, 136), prepare=_with_objects
    ),
    "grid": Lesson(_grid, "grids", ("grid", "grid_y"), 10_000, (1, 192, 192)),
    "writing": Lesson(_writing, "writing", ("writing", "writing_y"), 12_000, (16, 56, 56)),
    "presence": Lesson(
        _presence,
        "marks",
        ("cells", "cells_y", "own", "objects_y"),
        3_000,
        (PRESENCE_FEATURES, 1, 1),
        prepare=_as_cells_sees_them,
    ),
}
