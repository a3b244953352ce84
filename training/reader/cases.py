"""Saved scans of simulated photos, each with the game that it shows. A saved scan is called a *case*.

`python -m training.reader.cases DATA` makes the cases of the tuning split, and `--split test` makes those of the test
split. A run that was stopped goes on where it left off. Without DATA, the command makes the committed cases again.
"""

from __future__ import annotations

import argparse
import json
import lzma
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import cv2

from training.benchmarks.accuracy import dice_lists_in
from training.benchmarks.scenes import MORE_ROWS, NEEDS_DATA, ROWS, Scene, scene
from training.simulator.library import Split
from training.simulator.sheets import BOARDS
from training.workspace import WORK, library
from village.formats.input_entries import entries_of
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.board import Project, Village
from village.game.marks import Field, Game, Mark, Value
from village.game.rule_variants import Building, Counting
from village.game.rules import Roll
from village.reading.scan import Objection, Scan
from village.reading.sheet_reading import RollCosts
from village.tuning import tune_process

# These cases are drawn with the project's own strokes. All others have public handwriting, and are never committed.
COMMITTED = Path(__file__).with_name("cases.jsonl.xz")
# The committed cases have this share of the sheets of each row of the benchmark.
COMMITTED_SHARE = 0.04
# Cases are saved in batches of about 800. A batch has sheets from many rows of the benchmark, which are kinds of sheet.
# The test split has exactly the sheets of the accuracy benchmark, a tenth of them in each batch.
TEST_BATCHES = 10
# This many batches give the tuning split more than 20,000 cases.
TUNING_BATCHES = 26
# A batch of the tuning split has this share of the sheets of most rows.
TUNING_SHARE = 1 / 8
# The rows in `SLOW_ROWS` take several times as long to scan or to read. So they have a smaller share, and they are
# only in this many of the batches.
SLOW_ROW_SHARE = 1 / 16
BATCHES_WITH_SLOW_ROWS = 11
SLOW_ROWS = {
    *("real-grid", "numbered-boards", "boards", "ruled", "labels-in-cells"),
    *("listed", "score-row", "dice-list", "hasty-lists"),
    *(f"during-play-{kind}" for kind in BOARDS),
    *(kind.replace("_", "-") for kind in (*Building, *Counting)),
}
# Significant digits kept of each number.
DIGITS_KEPT = 3


@dataclass(frozen=True)
class Case:
    row: str
    seed: int
    # Without its photos.
    scene: Scene
    # One for each photo that was not refused. So there are none if the only photo was refused.
    scans: tuple[Scan, ...]
    # Each way to read the scene's photo of a list of dice, if the scene has such a photo.
    dice_lists: tuple[RollCosts, ...] = ()


def scanned(row: str, seed: int, shown: Scene) -> Case:
    entries = [entries_of(jpeg, "photo.jpg")[0] for jpeg in (*shown.earlier, shown.jpeg)]
    scans = tuple(entry.content for entry in entries if isinstance(entry.content, Scan))
    return Case(row, seed, replace(shown, jpeg=b"", earlier=(), dice_photo=b""), scans, dice_lists_in(shown))


def _marks_to_json(marks: dict[Mark, Value]) -> list[Any]:
    return [[*mark, value.value if isinstance(value, Project) else value] for mark, value in marks.items()]


def _value_from_json(saved: str | list[int] | int | None) -> Value:
    if isinstance(saved, list):
        return Roll(*saved)
    return Project(saved) if isinstance(saved, str) else saved


def _marks_from_json(saved: list[Any]) -> dict[Mark, Value]:
    return {Mark(Field(field), at): _value_from_json(value) for field, at, value in saved}


def _game_from_json(saved: list[Any]) -> Game:
    return reduce(lambda game, mark: game.with_mark(*mark), _marks_from_json(saved).items(), Game(Village()))


def _to_line(case: Case) -> str:
    saved = {
        "row": case.row,
        "seed": case.seed,
        "truth": _marks_to_json(case.scene.truth.marks()),
        "written": _marks_to_json(case.scene.written.marks()),
        "given": _marks_to_json(case.scene.given),
        "slipped": case.scene.slipped,
        "misunderstood": case.scene.misunderstood,
        "scans": [scan_to_json(scan) | {"objection": scan.objection} for scan in case.scans],
        "dice_lists": [[list(costs.items()) for costs in rolls] for rolls in case.dice_lists],
    }
    rounded = json.loads(json.dumps(saved), parse_float=lambda text: float(f"{float(text):.{DIGITS_KEPT}g}"))
    return json.dumps(rounded, separators=(",", ":"))


def _from_line(line: str) -> Case:
    saved = json.loads(line)
    truth, written = _game_from_json(saved["truth"]), _game_from_json(saved["written"])
    shown = Scene(b"", truth, written, _marks_from_json(saved["given"]), saved["slipped"])
    shown = replace(shown, misunderstood=saved["misunderstood"])
    scans = tuple(map(_scan_from_json, saved["scans"]))
    return Case(saved["row"], saved["seed"], shown, scans, tuple(map(_dice_list_from_json, saved["dice_lists"])))


def _dice_list_from_json(saved: list[Any]) -> RollCosts:
    return tuple({Roll(*dice): cost for dice, cost in turn} for turn in saved)


def _scan_from_json(saved: dict[str, Any]) -> Scan:
    scan = scan_from_json(saved, [None] * len(saved["ways_up"]))
    return replace(scan, objection=saved["objection"] and Objection(saved["objection"]))


def load(path: Path) -> list[Case]:
    return [_from_line(line) for line in lzma.decompress(path.read_bytes()).decode().splitlines()]


def saved_batches(split: Split) -> list[Path]:
    """Returns the files of a split's cases. Load them one at a time, since together they fill several gigabytes."""
    batches = sorted(WORK.glob(f"cases-{split}-*.jsonl.xz"))
    if not batches:
        raise SystemExit(f"There are no saved scans. Run: python -m training.reader.cases DATA --split {split}")
    return batches


def _new_line(data: Path | None, split: Split, row_and_seed: tuple[str, int]) -> str:
    cv2.setNumThreads(1)
    row, seed = row_and_seed
    strokes = library(data, split) if data else {}
    return _to_line(scanned(row, seed, scene(row, seed, strokes, split)))


def _make(pool: Executor, path: Path, data: Path | None, split: Split, sheets: list[tuple[str, int]]) -> None:
    """Simulates, scans and saves the sheets, each of which is given by its row and its seed."""
    lines = pool.map(partial(_new_line, data, split), sheets)
    # A run that is stopped must not leave half a file, which the next run would take for a finished batch.
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(lzma.compress("\n".join(lines).encode(), preset=9 if path == COMMITTED else 0))
    unfinished.replace(path)


def _committed_sheets() -> list[tuple[str, int]]:
    sheets = []
    for name, row in (ROWS | MORE_ROWS).items():
        if name not in NEEDS_DATA:
            sheets += [(name, seed) for seed in range(round(COMMITTED_SHARE * row.sheets))]
    return sheets


def _sheets_of_batch(split: Split, batch: int) -> list[tuple[str, int]]:
    if split is Split.TEST:
        counts = {name: row.sheets // TEST_BATCHES for name, row in ROWS.items()}
    else:
        slow_share = SLOW_ROW_SHARE if batch < BATCHES_WITH_SLOW_ROWS else 0
        counts = {
            name: int(row.sheets * (slow_share if name in SLOW_ROWS else TUNING_SHARE))
            for name, row in (ROWS | MORE_ROWS).items()
        }
    return [(name, batch * count + index) for name, count in counts.items() for index in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of public handwriting (see docs/training.md)")
    parser.add_argument("--split", type=Split, choices=[Split.TUNE, Split.TEST], default=Split.TUNE)
    options = parser.parse_args()
    data, split = options.data, options.split
    if split is Split.TEST and not data:
        parser.error("the test split needs DATA")
    if data:
        # The workers share the strokes if we load them first.
        library(data, split)
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        if not data:
            _make(pool, COMMITTED, None, Split.TUNE, _committed_sheets())
            return
        for batch in range(TEST_BATCHES if split is Split.TEST else TUNING_BATCHES):
            path = WORK / f"cases-{split}-{batch:02}.jsonl.xz"
            if not path.exists():
                _make(pool, path, data, split, _sheets_of_batch(split, batch))
                print(f"Saved {path.name}", flush=True)


if __name__ == "__main__":
    main()
