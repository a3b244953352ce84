"""How often the name in a sheet's code is read from a simulated photo or scan, and how long reading it takes."""

from __future__ import annotations

import argparse
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.printer import Printing, Toner, photocopied
from training.simulator.sheets import played_sheet
from village.array_type import Array
from village.formats.input_entries import entries_of
from village.scanner.decode.photo_file import open_pictures
from village.scanner.locate.find_sheets import by_markers
from village.scanner.pipeline import WORKING_PX
from village.scanner.recognise.printed_name import printed_name
from village.sheet import name_code
from village.sheet.printed_layouts import CURRENT_LAYOUT
from village.table.table_scoring import score_table
from village.tuning import tune_process

# The letters of the made-up names. Most of the names are in the first alphabet.
ALPHABETS = ("abcdefghijklmnopqrstuvwxyzaeiouéł", "абвгдеклмнопрстя", "明华伟芳山田中村")
# A copier scans at 200 dots to the inch.
SCAN_PX_PER_MM = 200 / 25.4


class Capture(StrEnum):
    """How a played sheet becomes an image."""

    # A tidy player's sheet is photographed in the camera's `KITCHEN` conditions.
    ORDINARY = auto()
    # The blank sheet is a photocopy, and the played sheet is scanned in black and white.
    COPIER = auto()
    # A messy player's sheet is photographed in the camera's `HARD` conditions.
    HARD = auto()


class Trial(NamedTuple):
    # The name that the sheet was printed for.
    name: str
    # The name that the scanner read, or `None` if it read none.
    read: str | None


def made_up_name(rng: Generator) -> str:
    """Return one to four words of random letters, from two letters in all up to the longest name that fits."""
    letters = list(ALPHABETS[rng.choice(len(ALPHABETS), p=(0.8, 0.12, 0.08))])
    word_count = rng.choice([1, 2, 3, 4], p=(0.35, 0.35, 0.15, 0.15))
    words = ["".join(rng.choice(letters, rng.integers(2, 13))).title() for _ in range(word_count)]
    name = " ".join(words)
    while not name_code.fits(name):
        name = name[:-1].strip()
    return name


def _scanned(page: Array, rng: Generator) -> bytes:
    """Return a black-and-white scan of a page that was fed in slightly askew, and either way up."""
    height, width = page.shape[:2]
    degrees = rng.normal(0, 1) + 180 * rng.integers(2)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    askew = cv2.warpAffine(page, turn, (width, height), borderValue=(255, 255, 255))
    return cv2.imencode(".png", photocopied(askew, rng))[1].tobytes()


def _captured(capture: Capture, name: str, rng: Generator) -> bytes:
    game = games.play(rng)
    if capture is Capture.COPIER:
        # The player gets a pencil or a ballpoint. A black-and-white scan loses a yellow pen altogether, and the sheet
        # would then be refused as blank.
        player = Player({}, rng, messy=False, kind=str(rng.choice(["pencil", "ballpoint"])))
        page = played_sheet(game, player, rng, SCAN_PX_PER_MM, printing=Printing(toner=Toner.COPIER), name=name)
        return _scanned(page, rng)
    page = played_sheet(game, Player({}, rng, messy=capture is Capture.HARD), rng, name=name)
    return photograph(page, rng, HARD if capture is Capture.HARD else KITCHEN).jpeg


def _trial(split: Split, capture: Capture, seed: int) -> Trial:
    cv2.setNumThreads(1)
    rng = split.rng(29, list(Capture).index(capture), seed)
    name = made_up_name(rng)
    (entry, *_) = entries_of(_captured(capture, name, rng), "photo")
    return Trial(name, getattr(entry.content, "printed_name", None))


def _summary(label: str, trials: list[Trial]) -> str:
    outcomes = Counter("right" if read == name else "WRONG" if read else "unread" for name, read in trials)
    return f"{label}: {len(trials)} sheets, {dict(outcomes)}, {outcomes['right'] / max(1, len(trials)):.1%} right"


def _time_shares(split: Split, sheets: int) -> Array:
    """Return, for each of `sheets` photos, the time to read its name divided by the time for all its other work."""
    assert CURRENT_LAYOUT.name_code
    shares = []
    for seed in range(sheets + 1):
        rng = split.rng(30, seed)
        jpeg = _captured(Capture.ORDINARY, made_up_name(rng), rng)
        start = time.process_time()
        score_table(entries_of(jpeg, "photo"))
        whole_s = time.process_time() - start

        image = open_pictures(jpeg, "photo")[0].pixels(WORKING_PX)
        (located,), _ = by_markers(image)
        start = time.process_time()
        printed_name(image, located.warp, CURRENT_LAYOUT.name_code)
        name_s = time.process_time() - start
        shares.append(name_s / (whole_s - name_s))
    # We leave out the first photo, because its time includes loading the networks.
    return np.array(shares[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--sheets", type=int, default=700, help="sheets for each kind of capture")
    options = parser.parse_args()
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        for capture in Capture:
            trials = list(pool.map(partial(_trial, options.split, capture), range(options.sheets)))
            missed = [seed for seed, (name, read) in enumerate(trials) if read != name]
            print(_summary(capture, trials), f"; see {missed}" if missed else "")
            long_names = [trial for trial in trials if name_code.size_for(trial.name) == name_code.MAX_NAME_BYTES]
            print(_summary("  names of the largest size", long_names), flush=True)
    tune_process()
    cv2.setNumThreads(1)
    shares = _time_shares(options.split, sheets=30)
    print(f"Reading the name adds {shares.mean():.1%} to the time for a photo, and {shares.max():.1%} at worst.")


if __name__ == "__main__":
    main()
