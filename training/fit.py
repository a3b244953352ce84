"""Training one network on one core, with a checkpoint every few minutes."""

import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from training import datasets
from training.examples import Examples
from training.lessons import LESSONS, Lesson
from training.models import build
from training.simulator.library import Split
from training.workspace import WORK

STEPS_PER_CHECKPOINT, TUNING_BATCHES, WARM_UP_STEPS = 1_500, 80, 200
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.06


class _Descent:
    """Muon for the inner convolutions, which needs about half of AdamW's steps here; AdamW for the rest."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.kernels = [weight for weight in model.parameters() if weight.ndim == 4 and len(weight) >= 16]
        # Muon takes only matrices. These share the kernels' memory, which is channels-last.
        self.matrices = [torch.nn.Parameter(w.data.permute(0, 2, 3, 1).view(len(w), -1)) for w in self.kernels]
        rest = [weight for weight in model.parameters() if not any(weight is kernel for kernel in self.kernels)]
        self.optimisers = [
            torch.optim.Muon(self.matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=0.01, fused=True),
        ]

    def step(self, loss: Any, rate: float) -> None:
        self.model.zero_grad()
        loss.backward()
        for matrix, kernel in zip(self.matrices, self.kernels, strict=True):
            matrix.grad = kernel.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()


def _tuning_loss(name: str, model: Any, data: Examples) -> float:
    """On the tuning writers, with the same batches each time."""
    figures, rng, total = defaultdict(list), Split.TUNE.rng(1), 0.0
    model.eval()
    with torch.no_grad():
        for _ in range(TUNING_BATCHES):
            losses, shares = LESSONS[name].report(model, data, rng)
            total += float(sum(losses.values())) / TUNING_BATCHES
            for key, value in (losses | {f"{key} right": share for key, share in shares.items()}).items():
                figures[key].append(float(value))
    model.train()
    print(
        f"{time.strftime('%X')} {name}:", ", ".join(f"{key} {np.mean(v):.4f}" for key, v in figures.items()), flush=True
    )
    return total


def _export(model: Any, lesson: Lesson, path: Path) -> None:
    axes = {0: "n", 2: "height", 3: "width"} if lesson.source == "grids" else {0: "n"}
    partial = path.with_suffix(".exporting")
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(2, *lesson.shape),)
        torch.onnx.export(model, example, partial, input_names=["ink"], dynamic_axes={"ink": axes}, dynamo=False)
    partial.replace(path)


def fit(name: str) -> Path:
    """Train, and return the ONNX file of the checkpoint that did best on the tuning writers."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    lesson = LESSONS[name]
    training, tuning = (datasets.load(lesson.source, split, *lesson.arrays) for split in (Split.TRAIN, Split.TUNE))
    model = build(name).to(memory_format=torch.channels_last)
    checkpoint, result = WORK / f"{name}.pt", WORK / f"{name}.onnx"
    done, best = 0, float("inf")
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done, best = saved["done"], saved["best"]
        model.load_state_dict(saved["model"])
    descent, rng, resumed = _Descent(model), Split.TRAIN.rng(1, done), done
    while done < lesson.steps:
        done += 1
        rate = LEARNING_RATE * min((done - resumed) / WARM_UP_STEPS, 1.01 - done / lesson.steps)
        descent.step(sum(lesson.report(model, training, rng)[0].values()), rate)
        if done % STEPS_PER_CHECKPOINT == 0 or done == lesson.steps:
            loss = _tuning_loss(name, model, tuning)
            if loss < best:
                best = loss
                _export(model, lesson, result)
            torch.save({"done": done, "best": best, "model": model.state_dict()}, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
    return result
