"""Time and memory, each beside its floor from the same run. Linux only; run it on an idle machine."""

from __future__ import annotations

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import pillow_heif
from PIL import Image

import village
from training.simulator import games
from training.simulator.camera import KITCHEN, photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.sheets import played_board, played_sheet
from village.formats.record import parse_record
from village.scoring.breakdown import score_game
from village.scoring.game import Game
from village.table.entry import Typed

# More different games than any cache in the product remembers would take minutes to simulate; this many are cycled.
PHOTOS = 10
SCORE = ["-m", "village", "score", "--separate"]
HEIC = {"quality": 30, "enc_params": {"preset": "ultrafast"}}
LARGE: tuple[tuple[int, str, dict[str, Any]], ...] = (
    (48, "jpg", {}),
    (48, "png", {"compress_level": 1}),
    (48, "heic", HEIC),
    (219, "jpg", {}),
    (200, "heic", HEIC),
    (109, "jpg", {"progressive": True, "subsampling": 0}),
    (109, "png", {"compress_level": 1}),
    (109, "tif", {"compression": "jpeg"}),
    (51, "webp", {"method": 0}),
    (51, "avif", {"speed": 10}),
)
# A child starts with its parent's peak memory, so a small process in between does the measuring.
MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode
print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)"""


def run(arguments: list[str], cores: int = 1, repeats: int = 1) -> tuple[float, float]:
    """The median seconds of a Python process, and the peak megabytes of the largest process in it."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = ["taskset", "-c", ",".join(map(str, allowed)), sys.executable, "-c", MEASURE, sys.executable, *arguments]
    runs = [subprocess.check_output(command, stdin=subprocess.DEVNULL).split() for _ in range(repeats)]
    assert all(int(code) in (0, 1) for code, _, _ in runs), f"a photo was not read: {arguments[:6]}"
    return median(float(seconds) for _, seconds, _ in runs), max(float(peak) for _, _, peak in runs)


def make_photo(folder: Path, seed: int, board: bool = False) -> tuple[str, Game]:
    """12 megapixels. Even seeds have turn numbers; odd ones have only written scores, a longer search."""
    rng = Split.TEST.rng(3, seed)
    game, player = games.play(rng), Player({}, rng, messy=False)
    written = games.without_turns(game) if seed % 2 else game
    page = (
        played_board(games.without_turns(game), player, rng, Split.TEST, False)
        if board
        else played_sheet(written, player, rng, 11)
    )
    path = folder / f"{'board' if board else 'sheet'}-{seed}.jpg"
    path.write_bytes(photograph(page, rng, replace(KITCHEN, long_side_px=(4000, 4000), quality=(92, 92))).jpeg)
    return str(path), game


def search(path: Path) -> None:
    sheets = json.loads(path.read_text())["sheets"]
    seconds, exact = [], [0, 0]
    for sheet, entry in zip(sheets, parse_record(path.read_text(), path.name), strict=True):
        assert isinstance(entry.content, Typed)
        numbered = score_game(entry.content.game)
        start = time.perf_counter()
        bare = score_game(games.without_turns(entry.content.game))
        seconds.append(time.perf_counter() - start)
        exact[0] += (numbered.total, list(numbered.turn_scores)) == (sheet["total"], sheet["turn_scores"])
        exact[1] += bare.total_range == tuple(sheet["range_without_turns"])
    print(f"{len(sheets)} games: {exact[0]} scores and {exact[1]} ranges exact")
    print(f"search with no evidence: median {median(seconds):.3f} s, worst {max(seconds):.3f} s")


def photos(folder: Path, paths: list[str]) -> None:
    read = "import cv2, sys\nfor path in sys.argv[1:]: cv2.imread(path)"
    pairs = [(run(["-c", read, path], repeats=3)[0], *run([*SCORE, path], repeats=3)) for path in paths[:4]]
    floor, one, peak = (median(column) for column in zip(*pairs, strict=True))
    print(f"one photo: {one:.3f} s, floor {floor:.3f} s, ratio {one / floor:.2f}; peak {peak:.0f} MB")
    decode = (run(["-c", read, *paths, paths[0]], repeats=3)[0] - run(["-c", read, paths[0]], repeats=3)[0]) / len(
        paths
    )
    further = (run([*SCORE, *paths], repeats=3)[0] - run([*SCORE, paths[0]], repeats=3)[0]) / (len(paths) - 1)
    print(f"each further photo: {further:.3f} s, floor {decode:.3f} s, ratio {further / decode:.2f}")

    ratios = []
    for seed in range(4):
        board, game = make_photo(folder, seed, board=True)
        given = ["--rolls", " ".join(str(roll) for roll in game.rolls), "--scores", " ".join(map(str, game.scores[1:]))]
        ratios.append(run([*SCORE, board, *given], repeats=3)[0] / one)
    print(f"a board without markers: {median(ratios):.2f} times our own sheet, at worst {max(ratios):.2f}")


def many(paths: list[str]) -> None:
    results = {
        (count, cores): run([*SCORE, *paths * (count // len(paths))], cores) for count in (20, 200) for cores in (1, 2)
    }
    for (count, cores), (seconds, peak) in results.items():
        print(f"{count} photos on {cores}: {seconds:.1f} s, {seconds / count * 1000:.0f} ms each, peak {peak:.0f} MB")
    print(f"two cores: {results[200, 1][0] / results[200, 2][0]:.2f} times one core's rate")


def large(folder: Path, path: str) -> None:
    """A phone's 48 megapixels, then each format just within its limit."""
    photo = Image.open(path)
    # As phones save it.
    pillow_heif.options.GRID_TILE_SIZE = 512
    for megapixels, suffix, options in LARGE:
        scale, file = (megapixels * 1e6 / photo.width / photo.height) ** 0.5, folder / f"large.{suffix}"
        image = photo.resize((int(photo.width * scale), int(photo.height * scale)), Image.Resampling.NEAREST)
        (pillow_heif.from_pillow(image) if suffix == "heic" else image).save(file, **options)
        seconds, peak = run([*SCORE, str(file)])
        print(f"{megapixels} megapixels, {suffix} {options}: {seconds:.2f} s, peak {peak:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "games", type=Path, help="a record of games with `total`, `turn_scores` and `range_without_turns`"
    )
    search(parser.parse_args().games)
    # As installing does.
    compileall.compile_dir(Path(village.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [make_photo(folder, seed)[0] for seed in range(PHOTOS)]
        print(f"photos of {median(Path(path).stat().st_size for path in paths) / 1e6:.1f} MB")
        photos(folder, paths)
        many(paths)
        large(folder, paths[0])


if __name__ == "__main__":
    main()
