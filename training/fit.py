"""Training one network on one core, with a checkpoint after every epoch."""

import copy
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from training import datasets
from training.models import build
from training.simulator.handwriting import Split
from training.workspace import WORK
from village.scanner.arrays import Array
from village.scanner.networks import FLIPS, INPUT_LEVELS

# (epochs, batch size)
SCHEDULES = {"drawings": (16, 128), "grid": (7, 16), "digits": (14, 128), "upright": (6, 128)}


def _batch(name: str, inks: Array, labels: Array, rng: np.random.Generator, augment: bool) -> tuple[Any, Any]:
    if name == "upright":
        labels = rng.integers(len(FLIPS), size=len(inks))
        inks = np.stack([ink[:: FLIPS[flip][0], :: FLIPS[flip][1]] for ink, flip in zip(inks, labels, strict=True)])
    x, count = torch.from_numpy(INPUT_LEVELS[inks])[:, None], len(inks)
    if augment:
        x = x ** torch.empty(count, 1, 1, 1).uniform_(0.8, 1.3) * torch.empty(count, 1, 1, 1).uniform_(0.75, 1.15)
    if name == "grid":
        y = torch.from_numpy(labels)[:, None] / 255
        return (x.mT, y.mT) if augment and rng.random() < 0.5 else (x, y)
    if augment:
        theta = torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor([0.045, 0.045, 0.04])
        grid = functional.affine_grid(theta, list(x.shape), align_corners=False)
        # A third stay as they are: resampling blurs, and the scanner's crops are sharp.
        x = torch.where(torch.rand(count, 1, 1, 1) < 0.33, x, functional.grid_sample(x, grid, align_corners=False))
    return x, torch.from_numpy(labels).long()


def _loss(name: str, logits: Any, y: Any) -> Any:
    if name == "grid":
        return functional.binary_cross_entropy_with_logits(logits, y, weight=1 + 2 * y)
    return functional.cross_entropy(logits, y)


def _calibrated(name: str, model: Any, inks: Array, labels: Array) -> tuple[Any, float]:
    """A copy with the temperature that best fits the tuning writers, and its loss on them."""
    model, rng = copy.deepcopy(model).eval(), np.random.default_rng(0)
    with torch.no_grad():
        batches = (_batch(name, inks[at : at + 64], labels[at : at + 64], rng, False) for at in range(0, len(inks), 64))
        logits, y = (torch.cat(parts) for parts in zip(*((model(x), y) for x, y in batches), strict=True))
        temperatures = [1.0] if name == "grid" else np.linspace(0.7, 2, 27).tolist()
        loss, temperature = min((float(_loss(name, logits / t, y)), t) for t in temperatures)
        model[-1].weight /= temperature
        model[-1].bias /= temperature
    right = "" if name == "grid" else f", {float((logits.argmax(1) == y).float().mean()):.2%} right"
    print(f"{name}: loss {loss:.5f} at temperature {temperature:.2f}{right}", flush=True)
    return model, loss


def _export(name: str, model: Any, side: int, path: Path) -> None:
    axes = {0: "n", 2: "height", 3: "width"} if name == "grid" else {0: "n"}
    with warnings.catch_warnings(action="ignore"):
        example = (torch.zeros(1, 1, side, side),)
        torch.onnx.export(model, example, path, input_names=["ink"], dynamic_axes={"ink": axes}, dynamo=False)


def fit(name: str) -> Path:
    """Train, and return the ONNX file of the epoch that did best on the tuning writers."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    (inks, labels), tuning = datasets.load(name, Split.TRAIN), datasets.load(name, Split.TUNE)
    epochs, size = SCHEDULES[name]
    steps = len(inks) // size
    model = build(name).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 6e-3 if name == "grid" else 3e-3, epochs * steps, pct_start=0.1
    )
    parts = {"model": model, "optimiser": optimiser, "schedule": schedule}
    checkpoint, result = WORK / f"{name}.pt", WORK / f"{name}.onnx"
    done, best = 0, float("inf")
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done, best = saved["done"], saved["best"]
        for key, part in parts.items():
            part.load_state_dict(saved[key])
    for epoch in range(done, epochs):
        rng = Split.TRAIN.rng(1, epoch)
        for rows in rng.permutation(len(inks))[: steps * size].reshape(steps, size):
            x, y = _batch(name, inks[rows], labels[rows], rng, True)
            optimiser.zero_grad()
            _loss(name, model(x.contiguous(memory_format=torch.channels_last)), y).backward()
            optimiser.step()
            schedule.step()
        candidate, loss = _calibrated(name, model, *tuning)
        if loss < best:
            best = loss
            _export(name, candidate, inks.shape[1], result)
        state = {key: part.state_dict() for key, part in parts.items()}
        torch.save({"done": epoch + 1, "best": best, **state}, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
    return result
