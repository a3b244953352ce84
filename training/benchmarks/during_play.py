"""How often simulated photos taken during play, with only drawings on the sheet, give the exact total."""

from __future__ import annotations

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2

from training.benchmarks.accuracy import Outcome, outcome_of
from training.benchmarks.scenes import Scene, Setting, during_play
from training.simulator.library import Split
from training.simulator.sheets import BOARDS
from training.workspace import arguments, library
from village.formats.input_entries import entries_of
from village.game.marks import Field, Game
from village.table.entry import Entry
from village.table.identity.photo_series import as_one_entry
from village.table.result import Result
from village.table.table_scoring import score_table


def photographed(data: Path, split: Split, board: str, seed: int) -> tuple[Game, list[Entry]]:
    """A game, and its sheet after the setup and after each turn."""
    shown = during_play(Setting(library(data, split), split.rng(6, BOARDS.index(board), seed), split), board)
    photos = (*shown.earlier, shown.jpeg)
    return shown.truth, [entries_of(jpeg, f"{turn}.jpg")[0] for turn, jpeg in enumerate(photos)]


def scored(game: Game, photos: list[Entry]) -> Result:
    """The dice are typed."""
    dice = {mark: value for mark, value in game.marks().items() if mark.field is Field.ROLL}
    return score_table([as_one_entry(photos)[0].answered(dice)])[0]


def _run(data: Path, split: Split, board: str, seed: int) -> tuple[Outcome, int, list[int]]:
    """The outcome with every photo, the photos refused, and the legal range with one, two and three photos."""
    game, photos = photographed(data, split, board, seed)
    shuffled = [photos[place] for place in split.rng(seed).permutation(len(photos))]
    bounds = (scored(game, [photos[turn] for turn in turns]).bounds for turns in ([9], [5, 9], [3, 6, 9]))
    outcome = outcome_of(scored(game, shuffled), Scene(b"", game, Game(game.village)))
    return outcome, sum(bool(photo.failure) for photo in photos), [b[1] - b[0] if b else 0 for b in bounds]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("boards", nargs="*", default=BOARDS, help=f"any of: {' '.join(BOARDS)}")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    options = parser.parse_args()
    # Before OpenCV starts any thread, which a forked worker would wait for without end.
    cv2.setNumThreads(0)
    library(options.data, options.split)
    with ProcessPoolExecutor() as pool:
        for board in options.boards:
            run = partial(_run, options.data, options.split, board)
            outcomes, refused, widths = zip(*pool.map(run, range(options.games)), strict=True)
            counts = ", ".join(f"{outcome} {count}" for outcome, count in Counter(outcomes).most_common())
            medians = [sorted(column)[len(column) // 2] for column in zip(*widths, strict=True)]
            print(f"{board}: {counts}; {sum(refused)} photos refused; median range by photos {medians}", flush=True)


if __name__ == "__main__":
    main()
