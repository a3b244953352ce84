"""The four networks. Each is a few million multiplications a crop, so that a sheet takes milliseconds."""

from typing import Any

from torch import nn


def _convolutions(channels: int, *layers: tuple[int, int, int, int]) -> list[Any]:
    """Each layer is (channels, kernel, stride, dilation)."""
    modules: list[Any] = []
    for out, kernel, stride, dilation in layers:
        convolution = nn.Conv2d(channels, out, kernel, stride, dilation * (kernel // 2), dilation, bias=False)
        modules += [convolution, nn.BatchNorm2d(out), nn.ReLU(inplace=True)]
        channels = out
    return modules


def _classifier(classes: int, *layers: tuple[int, int, int]) -> Any:
    """The layers must end at 4 × 4."""
    body = _convolutions(1, *((*layer, 1) for layer in layers))
    head = [nn.Flatten(), nn.Dropout(0.15), nn.Linear(layers[-1][0] * 16, 96), nn.ReLU(), nn.Linear(96, classes)]
    return nn.Sequential(*body, *head)


def build(name: str) -> Any:
    if name == "drawings":
        return _classifier(6, (16, 5, 2), (32, 3, 2), (32, 3, 1), (48, 3, 2), (64, 3, 1), (64, 3, 2), (48, 3, 1))
    if name == "digits":
        return _classifier(12, (24, 5, 2), (24, 3, 1), (48, 3, 2), (48, 3, 1), (64, 3, 2), (48, 3, 1))
    if name == "upright":
        return _classifier(4, (16, 5, 2), (24, 3, 2), (32, 3, 2), (32, 3, 2))
    layers = (
        (8, 5, 2, 1),
        (16, 3, 2, 1),
        (16, 3, 1, 1),
        (16, 3, 1, 2),
        (16, 3, 1, 4),
        (16, 3, 1, 8),
        (16, 3, 1, 2),
        (16, 3, 1, 1),
    )
    return nn.Sequential(*_convolutions(1, *layers), nn.Conv2d(16, 1, 1))
