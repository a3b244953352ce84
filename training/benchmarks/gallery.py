"""Remake the gallery of photos beyond the hard row, in procedural strokes alone, and say what became of each."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from training.benchmarks.accuracy import Outcome, judge
from training.benchmarks.scenes import Scene
from training.simulator import games
from training.simulator.camera import HARD, photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.sheets import played_sheet
from village.array_type import Array

BEYOND = replace(HARD, tilt_degrees=50, bend=0.06, shadow=0.8, blur_px=2.6, fill=(0.45, 0.97), quality=(35, 55))
PHOTOS, SHOWN = 100, 6
IMAGES = Path(__file__).parents[2] / "docs" / "images"


def _tile(jpeg: bytes, caption: str) -> Array:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert image is not None
    upright = cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE) if image.shape[1] > image.shape[0] else image
    tile = np.vstack(
        [cv2.resize(upright, (420, 560), interpolation=cv2.INTER_AREA), np.full((34, 420, 3), 255, np.uint8)]
    )
    cv2.putText(tile, caption, (8, 584), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (0, 0, 0))
    return np.pad(tile, ((3, 3), (3, 3), (0, 0)), constant_values=255)


def main() -> None:
    outcomes: dict[str, list[bytes]] = {outcome: [] for outcome in Outcome}
    for seed in range(PHOTOS):
        rng = Split.TEST.rng(5, seed)
        game = games.play(rng)
        jpeg = photograph(played_sheet(game, Player({}, rng, messy=True), rng), rng, BEYOND).jpeg
        outcomes[judge(Scene(jpeg, game, game)).outcome].append(jpeg)
    print({str(outcome): len(found) for outcome, found in outcomes.items()})

    def detail(jpeg: bytes) -> float:
        grey = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_GRAYSCALE_4)
        assert grey is not None
        return float(np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean())

    failed = [
        _tile(jpeg, name) for name in ("silently wrong", "refused", "asked") for jpeg in outcomes[name][: SHOWN // 2]
    ]
    read = [_tile(jpeg, "right, no question") for jpeg in sorted(outcomes["right"], key=detail)[:SHOWN]]
    for name, tiles in (("still-read", read), ("not-read", failed[:SHOWN])):
        tiles += [np.full_like(tiles[0], 255)] * (SHOWN - len(tiles))
        sheet = np.vstack([np.hstack(tiles[: SHOWN // 2]), np.hstack(tiles[SHOWN // 2 :])])
        cv2.imwrite(str(IMAGES / f"{name}.jpg"), sheet, [cv2.IMWRITE_JPEG_QUALITY, 75])


if __name__ == "__main__":
    main()
