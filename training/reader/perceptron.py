"""Trains the kind of function that `village.reading.learnt_functions.predict` applies, and saves it."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from village.reading import learnt_functions
from village.reading.costs import FITTED

HIDDEN_UNITS = 16
# With 3,000 steps, the function "drawings" made 1.06 times as many mistakes on sheets that it had not seen.
STEPS = 12_000
# Adam's learning rate falls in a straight line from this value to 0.
LEARNING_RATE = 0.02

# PyTorch has no types that mypy can follow here.
Tensor = Any
# A function from features, as (..., features), to one number for each set of features.
Function = Callable[[Tensor], Tensor]
Weights = dict[str, Tensor]


def function_of(weights: Weights) -> Function:
    def function(features: Tensor) -> Tensor:
        hidden = torch.tanh(features @ weights["hidden"] + weights["bias"])
        return features @ weights["linear"] + hidden @ weights["output"]

    return function


def trained(features: Tensor, batch_loss: Callable[[Function], Tensor], penalty: float) -> Weights:
    """Returns the weights that minimise a loss. `batch_loss` measures a function on a random batch of examples.

    Training works on standardised features, so it needs a sample of the `features`. `penalty` is the cost of the
    squared weights of the perceptron.
    """
    torch.set_num_threads(1)
    torch.manual_seed(0)
    flat = features.reshape(-1, features.shape[-1])
    mean = flat.mean(0)
    spread = flat.std(0) + 1e-3
    weights = {
        "hidden": torch.randn(len(mean), HIDDEN_UNITS) / len(mean),
        "bias": torch.zeros(HIDDEN_UNITS),
        "output": torch.zeros(HIDDEN_UNITS),
        "linear": torch.zeros(len(mean)),
    }
    adam = torch.optim.Adam([weight.requires_grad_() for weight in weights.values()])
    for step in range(STEPS):
        adam.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / STEPS)
        squared_weights = weights["hidden"].square().sum() + weights["output"].square().sum()
        loss = batch_loss(function_of(_for_raw_features(weights, mean, spread))) + penalty * squared_weights
        adam.zero_grad()
        loss.backward()
        adam.step()
    return {name: weight.detach() for name, weight in _for_raw_features(weights, mean, spread).items()}


def _for_raw_features(weights: Weights, mean: Tensor, spread: Tensor) -> Weights:
    """Returns weights for features as they are, given the weights for standardised features.

    The two functions differ by a constant, which does not matter when we choose among classes.
    """
    return {
        "hidden": weights["hidden"] / spread[:, None],
        "bias": weights["bias"] - (mean / spread) @ weights["hidden"],
        "output": weights["output"],
        "linear": weights["linear"] / spread,
    }


def save(name: str, arrays: dict[str, Any]) -> None:
    """Writes the arrays to village/reading/fitted/NAME.json."""
    lines = [f' "{key}": {json.dumps(np.round(array.tolist(), 4).tolist())}' for key, array in arrays.items()]
    (FITTED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    learnt_functions.arrays.cache_clear()
