"""Training one network, on one core or on a GPU, with a checkpoint every few minutes."""

import copy
import time
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from training import datasets
from training.examples import Examples
from training.lessons import LESSONS, Lesson, has_quick_bfloat16
from training.models import BUILDERS
from training.simulator.library import Split
from training.warm_start import averaged, load_shipped
from training.workspace import WORK
from village.scanner.recognise.networks import MODELS

STEPS_PER_CHECKPOINT, TUNING_BATCHES, WARM_UP_STEPS = 1_500, 80, 200
LEARNING_RATE, WEIGHT_DECAY, MOMENTUM = 3e-3, 0.06, 0.95
# Muon's published coefficients, and the root mean square of an AdamW step, which its own are scaled to.
NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, ADAM_STEP_SIZE = (3.4445, -4.775, 2.0315), 5, 0.2
# A network that starts from its shipped weights learns at this share of the rate, so as not to forget them.
FURTHER_RATE = 0.4
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# A GPU takes batches this many times the size, in less time than one core takes for a plain one.
BATCH_SCALE = 16 if DEVICE.type == "cuda" else 1


def _orthogonalised(matrix: Any) -> Any:
    """By Newton–Schulz iteration. PyTorch's own Muon always uses bfloat16, which many processors only emulate."""
    tall = len(matrix) > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / matrix.norm().clamp(min=1e-7)
    if has_quick_bfloat16(wide):
        wide = wide.bfloat16()
    first, third, fifth = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.T
        wide = first * wide + (third * gram + fifth * gram @ gram) @ wide
    return wide.T if tall else wide


class _Descent:
    """Muon for the inner convolutions, which needs about half of AdamW's steps here; AdamW for the rest."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.kernels = [weight for weight in model.parameters() if weight.ndim == 4 and len(weight) >= 16]
        self.momenta = [torch.zeros_like(kernel) for kernel in self.kernels]
        rest = [weight for weight in model.parameters() if not any(weight is kernel for kernel in self.kernels)]
        self.adam = torch.optim.AdamW(rest, weight_decay=0.01, fused=True)

    def step(self, loss: Any, rate: float) -> None:
        self.model.zero_grad()
        loss.backward()
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for kernel, momentum in zip(self.kernels, self.momenta, strict=True):
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            update = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
            size = ADAM_STEP_SIZE * max(update.shape) ** 0.5
            kernel.data.mul_(1 - rate * WEIGHT_DECAY).sub_(update.reshape(kernel.shape), alpha=rate * size)


def _tuning_loss(name: str, model: Any, data: Examples) -> float:
    """On the tuning writers, with the same batches each time."""
    figures, rng, total = defaultdict(list), Split.TUNE.rng(1), 0.0
    model.eval()
    with torch.no_grad(), DEVICE:
        for _ in range(TUNING_BATCHES):
            losses, shares = LESSONS[name].report(model, data, rng, BATCH_SCALE)
            total += float(sum(losses.values())) / TUNING_BATCHES
            for key, value in (losses | {f"{key} right": share for key, share in shares.items()}).items():
                figures[key].append(float(value))
    model.train()
    print(
        f"{time.strftime('%X')} {name}:", ", ".join(f"{key} {np.mean(v):.4f}" for key, v in figures.items()), flush=True
    )
    return total


def _export(model: Any, lesson: Lesson, path: Path) -> None:
    axes = {0: "n", 2: "height", 3: "width"} if lesson.source in ("grids", "writing") else {0: "n"}
    unfinished = path.with_suffix(".exporting")
    with warnings.catch_warnings(action="ignore"):
        on_cpu, example = copy.deepcopy(model).cpu(), (torch.zeros(2, *lesson.shape),)
        torch.onnx.export(on_cpu, example, unfinished, input_names=["ink"], dynamic_axes={"ink": axes}, dynamo=False)
    unfinished.replace(path)


def fit(name: str, further_steps: int | None = None) -> Path:
    """Train, and return the ONNX file of the checkpoint that did best on the tuning writers.

    With `further_steps`, training starts from the shipped weights. If that is fewer steps than the network's whole
    lesson, the result is averaged with the shipped weights, because a short run loses some skills and has too
    few steps to learn them again.
    """
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    lesson = LESSONS[name]
    training, tuning = (
        lesson.prepare(datasets.load(lesson.source, split, *lesson.arrays)) for split in (Split.TRAIN, Split.TUNE)
    )
    model = BUILDERS[name]().to(DEVICE, memory_format=torch.channels_last)
    steps, top_rate = further_steps or lesson.steps, LEARNING_RATE * (FURTHER_RATE if further_steps else 1)
    checkpoint, result = WORK / f"{name}.pt", WORK / f"{name}.onnx"
    done, best = 0, float("inf")
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        done, best = saved["done"], saved["best"]
        model.load_state_dict(saved["model"])
    elif further_steps:
        with DEVICE:
            run_a_batch = partial(lesson.report, model, training, Split.TRAIN.rng(1), BATCH_SCALE)
            load_shipped(model, MODELS / f"{name}.onnx", run_a_batch)
        _tuning_loss(name, model, tuning)
    descent, rng, resumed = _Descent(model), Split.TRAIN.rng(1, done), done
    while done < steps:
        done += 1
        rate = top_rate * min((done - resumed) / WARM_UP_STEPS, 1.01 - done / steps)
        with DEVICE:
            losses, _ = lesson.report(model, training, rng, BATCH_SCALE)
        descent.step(sum(losses.values()), rate)
        if done % STEPS_PER_CHECKPOINT == 0 or done == steps:
            loss = _tuning_loss(name, model, tuning)
            if loss < best:
                best = loss
                _export(model, lesson, result)
            torch.save({"done": done, "best": best, "model": model.state_dict()}, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
    if steps < lesson.steps:
        return averaged(result, MODELS / f"{name}.onnx")
    return result
