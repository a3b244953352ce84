"""Fits the weights of the risk by maximum likelihood on saved scans.

In this file, a *reading* is the likeliest game of one sheet. A rival's odds are its probability divided by the
probability of that reading. So the reading is right with the probability 1 / (1 + S), where S is the sum of the odds of
all its rivals. If the reading was wrong, its likelihood is the share of 1 + S that belongs to the true rivals.

The log-odds are linear in the features. A perceptron did no better on sheets that it had not seen, because only a few
hundred readings are wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from training.reader import perceptron
from training.reader.perceptron import Tensor
from training.reader.risk_examples import RiskExample
from village.reading.questions.risk_features import Situation

# The weights of each `Situation` are a sum of four parts, so that a rare situation can learn from the common ones.
# Each number says how much of a part the situation uses. The parts are: shared by all, for a lone rival, for blame, and
# for both. All parts pay the same penalty, so a part with the factor 0.5 needs more evidence to have the same effect.
PARTS_OF_EACH_SITUATION = {
    Situation.FOUND: (1.0, 0.0, 0.0, 0.0),
    Situation.LONE: (1.0, 1.0, 0.0, 0.0),
    Situation.FOUND_WHEN_WE_BLAME: (1.0, 0.0, 0.5, 0.0),
    Situation.LONE_WHEN_WE_BLAME: (1.0, 1.0, 0.5, 0.5),
}
# Each squared weight of a part costs this many nats, beside the negative log-likelihood of all the readings.
WEIGHT_PENALTY = 0.05
# The fit starts from these log-odds for every rival, which is about their mean.
FIRST_LOG_ODDS = -7.0
# Log-odds are kept within this limit during the fit, so that the odds never overflow.
MAX_LOG_ODDS = 40.0
# The fit has settled after this many steps of L-BFGS.
STEPS = 300


class _Readings(NamedTuple):
    """The rivals of all the readings, one after another."""

    # (rivals, features)
    features: Tensor
    # (rivals,): the `Situation` of each rival.
    situations: Tensor
    # (rivals,): 1 for a rival that points at a misread mark of a wrong reading, and otherwise 0.
    is_true: Tensor
    # (rivals,): the index of the reading that each rival belongs to.
    reading: Tensor
    # (readings,): 1 for a reading that was right, and 0 for a reading that was wrong.
    is_right: Tensor
    # (readings,): how much each reading counts.
    weights: Tensor


def _joined(examples: Sequence[RiskExample]) -> _Readings:
    rival_counts = torch.tensor([len(example.is_true) for example in examples])
    return _Readings(
        features=torch.from_numpy(np.concatenate([example.features for example in examples])),
        situations=torch.from_numpy(np.concatenate([example.situations for example in examples])),
        is_true=torch.from_numpy(np.concatenate([example.is_true for example in examples])).float(),
        reading=torch.repeat_interleave(rival_counts),
        is_right=torch.tensor([float(not example.is_true.any()) for example in examples]),
        weights=torch.tensor([example.weight for example in examples]),
    )


def _negative_log_likelihood(weights: Tensor, offsets: Tensor, readings: _Readings) -> Tensor:
    in_each_situation = readings.features @ weights.T + offsets
    log_odds = in_each_situation.gather(1, readings.situations[:, None])[:, 0]
    odds = log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS).exp()
    all_odds = torch.ones_like(readings.is_right).index_add(0, readings.reading, odds)
    odds_of_the_truth = readings.is_right.index_add(0, readings.reading, odds * readings.is_true)
    return ((all_odds.log() - odds_of_the_truth.log()) * readings.weights).sum()


def fitted_risk(examples: Sequence[RiskExample]) -> dict[str, Tensor]:
    """Returns the "weights", as (situations, features), and the "offsets", as (situations,)."""
    readings = _joined(examples)
    # The fit settles sooner on features whose mean is 0.
    mean = readings.features.mean(0)
    readings.features.sub_(mean)
    mixture = torch.tensor([PARTS_OF_EACH_SITUATION[situation] for situation in Situation])
    parts = torch.zeros(mixture.shape[1], len(mean), requires_grad=True)
    offsets = torch.full((len(Situation),), FIRST_LOG_ODDS, requires_grad=True)
    optimiser = torch.optim.LBFGS([parts, offsets], max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss_with_gradient() -> Tensor:
        optimiser.zero_grad()
        loss = _negative_log_likelihood(mixture @ parts, offsets, readings) + WEIGHT_PENALTY * parts.square().sum()
        loss.backward()
        return loss

    optimiser.step(loss_with_gradient)
    weights = mixture @ parts.detach()
    return {"weights": weights, "offsets": offsets.detach() - weights @ mean}


def learn_risk(examples: Sequence[RiskExample]) -> None:
    """Rewrites fitted/risk.json."""
    wrong = sum(bool(example.is_true.any()) for example in examples)
    print(f"Fitting the risk on {len(examples)} readings, of which {wrong} were wrong.", flush=True)
    perceptron.save("risk", fitted_risk(examples))
