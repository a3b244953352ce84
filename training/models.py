"""The networks. Each is some ten million multiplications a crop at most, so that a sheet takes milliseconds."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from village.reading.mark_classes import OBJECTS, Shape
from village.scanner.recognise.networks import (
    CELL_EMBEDDING,
    FIGURE_CLASSES,
    FIGURE_EMBEDDING,
    FLIPS,
    PRESENCE_FEATURES,
    TILE_PX,
    WRITING_CHANNELS,
)

# The map that `numbers` attends to.
FIGURE_ROWS, FIGURE_COLUMNS = 5, 10


def _layer(channels: int, out: int, kernel: int = 3, stride: int = 1, dilation: tuple[int, int] = (1, 1)) -> Any:
    padding = (dilation[0] * (kernel // 2), dilation[1] * (kernel // 2))
    convolution = nn.Conv2d(channels, out, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(out), nn.ReLU(inplace=True))


def _stem() -> Any:
    """From tiles to a map of every eighth pixel."""
    return nn.Sequential(_layer(TILE_PX**2, 32), _layer(32, 32), _layer(32, 64, stride=2))


class Cells(nn.Module):  # type: ignore[misc]
    """For each cell: the logits of its shape, its embedding, then maps of its turn number's place and height.

    The first map is in log-odds against there being no number. The second is the logarithm of a share of the crop.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = _stem()
        self.middle = nn.Sequential(_layer(64, 64), _layer(64, 64, dilation=(2, 2)))
        self.maps = nn.Sequential(_layer(64, 32, 1), nn.Conv2d(32, 2, 1))
        self.down = _layer(64, 96, stride=2)
        self.deep = nn.Sequential(_layer(96, 96), _layer(96, 96))
        self.wide = _layer(96, 256, 1)
        self.head = nn.Linear(256, len(Shape) + CELL_EMBEDDING)

    def forward(self, tiles: Any) -> Any:
        fine = self.stem(tiles)
        fine = fine + self.middle(fine)
        coarse = self.down(fine)
        pooled = nn.functional.adaptive_avg_pool2d(self.wide(coarse + self.deep(coarse)), 1).flatten(1)
        return torch.cat([self.head(pooled), self.maps(fine).flatten(1)], 1)


class Numbers(nn.Module):  # type: ignore[misc]
    """For each of five places, the logits of a figure and its embedding.

    The first three are the hundreds, tens and units of a field, wherever in it they were written. The other two are
    the middles of the crop's halves, so that two turn numbers side by side can go in the same batch as the fields.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = _stem()
        self.near = nn.Sequential(_layer(64, 64), _layer(64, 64))
        self.far = nn.Sequential(_layer(64, 64, dilation=(1, 2)), _layer(64, 64, dilation=(1, 2)))
        # OpenCV 5.0 gets a kernel of 1 × 9 wrong.
        self.where = nn.Conv2d(64, 5, (1, 11), padding=(0, 5))
        self.wide = _layer(64, 192, 1)
        self.head = nn.Linear(192, FIGURE_CLASSES + FIGURE_EMBEDDING)
        allowed = torch.full((5, FIGURE_ROWS, FIGURE_COLUMNS), -30.0)
        allowed[:3] = allowed[3, 1:4, 1:4] = allowed[4, 1:4, 6:9] = 0
        self.register_buffer("allowed", allowed[None])

    def attend(self, tiles: Any) -> tuple[Any, Any]:
        """The outputs, and for each place the share of its attention on each part of the map."""
        features = self.stem(tiles)
        features = features + self.near(features)
        features = features + self.far(features)
        # Sizes are spelt out, because OpenCV 4 fixes the batch at one wherever a shape is computed.
        places = FIGURE_ROWS * FIGURE_COLUMNS
        attention = (self.where(features) + self.allowed).reshape(-1, 5, places).softmax(2)
        return self.head(attention @ self.wide(features).reshape(-1, 192, places).transpose(1, 2)), attention

    def forward(self, tiles: Any) -> Any:
        return self.attend(tiles)[0]


class Writing(nn.Module):  # type: ignore[misc]
    """A detector of figures by their middles, in the manner of CenterNet."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _stem()
        self.blocks = nn.ModuleList(
            nn.Sequential(_layer(64, 64, dilation=(step, step)), _layer(64, 64)) for step in (1, 2, 3)
        )
        self.head = nn.Sequential(_layer(64, 192, 1), nn.Conv2d(192, 4 * WRITING_CHANNELS, 1))

    def forward(self, tiles: Any) -> Any:
        features = self.stem(tiles)
        for block in self.blocks:
            features = features + block(features)
        return self.head(features)


def _upright() -> Any:
    body = [_layer(1, 16, 5, 2), _layer(16, 24, 3, 2), _layer(24, 32, 3, 2), _layer(32, 32, 3, 2)]
    head = [nn.Dropout(0.15), nn.Linear(512, 96), nn.ReLU(), nn.Linear(96, len(FLIPS) + 1)]
    return nn.Sequential(*body, nn.Flatten(), *head)


def _grid() -> Any:
    wide = [_layer(16, 16, dilation=(step, step)) for step in (1, 2, 4, 8, 2, 1)]
    return nn.Sequential(_layer(1, 8, 5, 2), _layer(8, 16, 3, 2), *wide, nn.Conv2d(16, 1, 1))


def _objects() -> Any:
    wide = [_layer(24, 24, dilation=(step, step)) for step in (1, 2, 4, 1)]
    return nn.Sequential(_layer(3, 12, 3, 2), _layer(12, 24, 3, 2), *wide, nn.Conv2d(24, 1 + len(OBJECTS), 1))


def _presence() -> Any:
    return nn.Sequential(_layer(PRESENCE_FEATURES, 32, 1), _layer(32, 16, 1), nn.Conv2d(16, 1, 1))


BUILDERS: dict[str, Callable[[], Any]] = {
    "cells": Cells,
    "numbers": Numbers,
    "upright": _upright,
    "grid": _grid,
    "objects": _objects,
    "presence": _presence,
    "writing": Writing,
}
