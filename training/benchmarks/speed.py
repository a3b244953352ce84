"""Time and memory, each beside its floor from the same run. Linux only; run it on an idle machine."""

from __future__ import annotations

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
import pillow_heif
from PIL import Image

import village
from training.benchmarks.timed_inputs import awkward_games, awkward_photos, board_photo, ordinary_photo, ordinary_sheet
from training.benchmarks.timed_steps import table_of_steps, time_photo
from training.simulator import games
from training.simulator.library import Library, Split
from training.workspace import arguments, library
from village.formats.json_record_reader import parse_record
from village.scoring.breakdown import score_game
from village.table.entry import Typed
from village.tuning import tune_process

PARTS = ("search", "photos", "many", "large")
SCORED_GAMES = Path(__file__).parents[2] / "tests" / "games.json"
# How many ordinary photos are made, and how many of each kind are timed as whole processes.
PHOTOS, FEW = 61, 5
SCORE = ["-m", "village", "score", "--separate"]
DECODE = "import cv2, sys; cv2.imread(sys.argv[1])"
IMPORT_LIBRARIES = "import cv2, typer, PIL.JpegImagePlugin"
IMPORT_OUR_MODULES = (
    "import village.cli; village.cli.tune_process(); "
    "import village.terminal.score_command, village.scanner.pipeline, village.reading.reconstruct"
)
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


def run(words: list[str], cores: int = 1, repeats: int = 1, may_fail: bool = False) -> tuple[float, float]:
    """The median seconds of a Python process, and the peak megabytes of the largest process in it."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = ["taskset", "-c", ",".join(map(str, allowed)), sys.executable, "-c", MEASURE, sys.executable, *words]
    runs = [subprocess.check_output(command, stdin=subprocess.DEVNULL).split() for _ in range(repeats)]
    assert all(int(code) in (0, 1) or may_fail for code, _, _ in runs), f"a photo was not read: {words[:6]}"
    return median(float(seconds) for _, seconds, _ in runs), max(float(peak) for _, _, peak in runs)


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


def first_photo(folder: Path, paths: list[str], strokes: Library) -> float:
    """Returns the seconds of a clean photo's whole process: the median of a few."""
    pairs = [(run(["-c", DECODE, path], repeats=3)[0], *run([*SCORE, path], repeats=3)) for path in paths[:FEW]]
    floor, one, peak = (median(column) for column in zip(*pairs, strict=True))
    print(f"one photo: {one:.3f} s, floor {floor:.3f} s, ratio {one / floor:.2f}; peak {peak:.0f} MB")
    libraries, _ = run(["-c", IMPORT_LIBRARIES], repeats=FEW)
    everything, _ = run(["-c", f"{IMPORT_LIBRARIES}; {IMPORT_OUR_MODULES}"], repeats=FEW)
    ours = everything - libraries
    print(f"of which, times the floor: Python and libraries {libraries / floor:.2f}, our modules {ours / floor:.2f}")
    ratios = [run([*SCORE, *board_photo(folder, seed, strokes)], repeats=3)[0] / one for seed in range(FEW)]
    print(f"a board without markers: {median(ratios):.2f} times our own sheet, at worst {max(ratios):.2f}")
    return float(one)


def further_photos(paths: list[str]) -> None:
    """In this process, on one core. The path at each index is the ordinary photo with that seed."""
    cv2.setNumThreads(1)
    village.score(paths[0])
    by_seed = {seed: time_photo(paths[seed]) for seed in range(1, len(paths))}
    photos = list(by_seed.values())
    decode = np.mean([photo.decode_seconds for photo in photos])
    ratios = np.array([photo.seconds for photo in photos]) / decode
    print(f"each further photo, in decodes of {decode:.3f} s: mean {ratios.mean():.2f}", end="")
    print(f", 95th percentile {np.percentile(ratios, 95):.2f}, worst {ratios.max():.2f}", end="")
    print(f"; {dict(Counter(photo.status for photo in photos))}")

    clean = {seed: photo for seed, photo in by_seed.items() if ordinary_sheet(seed).is_clean}
    numbered = [photo for seed, photo in clean.items() if ordinary_sheet(seed).has_turn_numbers]
    print(table_of_steps({"clean, with turn numbers": numbered, "clean": list(clean.values()), "mixed": photos}))


def slowest(folder: Path, strokes: Library, clean: float) -> None:
    worst: dict[str, float] = {}
    for seed in range(FEW):
        for name, inputs in chain(awkward_photos(folder, seed, strokes), awkward_games(folder, seed)):
            worst[name] = max(worst.get(name, 0), run([*SCORE, *inputs], may_fail=True)[0])
    for name, seconds in worst.items():
        print(f"{name}: at worst {seconds:.2f} s, {seconds / clean:.1f} times a clean photo's whole process")


def many(paths: list[str]) -> None:
    results = {
        (count, cores): run([*SCORE, *islice(cycle(paths), count)], cores) for count in (20, 200) for cores in (1, 2)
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
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of: {' '.join(PARTS)}")
    options = parser.parse_args()
    tune_process()
    strokes = library(options.data, Split.TEST)
    # As installing does.
    compileall.compile_dir(Path(village.__file__).parent, quiet=1)
    if "search" in options.parts:
        search(SCORED_GAMES)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [ordinary_photo(folder, seed, strokes) for seed in range(PHOTOS)]
        sizes = [Path(path).stat().st_size / 1e6 for path in paths]
        print(f"{PHOTOS} photos of {min(sizes):.1f} to {max(sizes):.1f} MB, median {median(sizes):.1f}")
        if "photos" in options.parts:
            further_photos(paths)
            slowest(folder, strokes, first_photo(folder, paths, strokes))
        if "many" in options.parts:
            many(paths)
        if "large" in options.parts:
            large(folder, paths[0])


if __name__ == "__main__":
    main()
