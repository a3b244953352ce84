"""Saved scans of simulated photos, each with the game that it shows.

`python -m training.reader.cases DATA` makes those of the tuning split. Without DATA, it makes the committed set again.
"""

from __future__ import annotations

import argparse
import json
import lzma
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import cv2

from training.benchmarks.scenes import MORE_ROWS, NEEDS_DATA, ROWS, Scene, scene
from training.simulator.library import Split
from training.workspace import WORK, library
from village.formats.input_entries import entries_of
from village.formats.saved_scan import scan_from_json, scan_to_json
from village.game.board import Project, Village
from village.game.marks import Field, Game, Mark, Value
from village.game.rules import Roll
from village.reading.scan import Objection, Scan
from village.tuning import tune_process

# The first is drawn with the project's own strokes. The second has public handwriting, and is never committed.
COMMITTED, TUNING = Path(__file__).with_name("cases.jsonl.xz"), WORK / "cases.jsonl.xz"
# Each set has this share of the sheets of each row of the benchmark.
COMMITTED_SHARE, TUNING_SHARE = 0.07, 0.5
# Significant digits kept of each number.
DIGITS_KEPT = 3


@dataclass(frozen=True)
class Case:
    row: str
    seed: int
    # Without its photos.
    scene: Scene
    # One for each photo that was not refused.
    scans: tuple[Scan, ...]


def scanned(row: str, seed: int, shown: Scene) -> Case:
    entries = [entries_of(jpeg, "photo.jpg")[0] for jpeg in (*shown.earlier, shown.jpeg)]
    scans = tuple(entry.content for entry in entries if isinstance(entry.content, Scan))
    return Case(row, seed, replace(shown, jpeg=b"", earlier=()), scans)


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
    }
    rounded = json.loads(json.dumps(saved), parse_float=lambda text: float(f"{float(text):.{DIGITS_KEPT}g}"))
    return json.dumps(rounded, separators=(",", ":"))


def _from_line(line: str) -> Case:
    saved = json.loads(line)
    truth, written = _game_from_json(saved["truth"]), _game_from_json(saved["written"])
    shown = Scene(b"", truth, written, _marks_from_json(saved["given"]), saved["slipped"])
    shown = replace(shown, misunderstood=saved.get("misunderstood", ""))
    return Case(saved["row"], saved["seed"], shown, tuple(map(_scan_from_json, saved["scans"])))


def _scan_from_json(saved: dict[str, Any]) -> Scan:
    scan = scan_from_json(saved, [None] * len(saved["ways_up"]))
    return replace(scan, objection=saved["objection"] and Objection(saved["objection"]))


def save(cases: Iterable[Case], path: Path) -> None:
    """A photo that was refused leaves the reader nothing to do, and is left out."""
    lines = [_to_line(case) for case in cases if case.scans]
    path.write_bytes(lzma.compress("\n".join(lines).encode(), preset=9 if path == COMMITTED else 0))


def load(path: Path) -> list[Case]:
    return [_from_line(line) for line in lzma.decompress(path.read_bytes()).decode().splitlines()]


def _make(data: Path | None, row: str, seed: int) -> Case:
    cv2.setNumThreads(1)
    strokes = library(data, Split.TUNE) if data else {}
    return scanned(row, seed, scene(row, seed, strokes, Split.TUNE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of public handwriting (see docs/training.md)")
    data = parser.parse_args().data
    share, path = (TUNING_SHARE, TUNING) if data else (COMMITTED_SHARE, COMMITTED)
    if data:
        library(data, Split.TUNE)
    cases: list[Case] = []
    with ProcessPoolExecutor(initializer=tune_process) as pool:
        for name, row in (ROWS | MORE_ROWS).items():
            # A case has no place for a second photo, of the dice.
            if name not in ("dice-list", "hasty-lists") and (data or name not in NEEDS_DATA):
                cases += pool.map(partial(_make, data, name), range(round(share * row.sheets)))
    save(cases, path)


if __name__ == "__main__":
    main()
