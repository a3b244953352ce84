"""What `--debug` writes: each stage of the scanner, the networks' outputs, and any traceback."""

from __future__ import annotations

import json
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path, PurePath

import cv2

from village.array_type import Array
from village.disk import write_atomically
from village.formats.saved_scan import scan_to_json
from village.reading.scan import Scan
from village.scanner.observer import Observer, ScanStage
from village.table.entry import printable
from village.words import Text, VillageError

# A folder is named after this much of its photo's name, which keeps its path short on Windows.
MAX_STEM_LENGTH = 40


def prepare(folder: Path) -> None:
    """Make the folder, before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VillageError(Text("error.unwritable", name=folder, cause=error.strerror)) from None


class Recorder(Observer):
    """Writes the debug files of one input into a new folder, numbered in the order of writing."""

    def __init__(self, parent: Path, number: int, name: str) -> None:
        stem = re.sub(r"[^\w-]", "_", PurePath(name).stem)[:MAX_STEM_LENGTH]
        self.written = 0
        self.folder = parent / f"{number}-{stem}"
        attempt = 1
        while self.folder.exists():
            attempt += 1
            self.folder = parent / f"{number}-{stem}-{attempt}"
        prepare(self.folder)

    def _write(self, name: str, data: bytes) -> None:
        self.written += 1
        write_atomically(self.folder / f"{self.written:02}-{name}", data)

    def picture(self, stage: ScanStage, draw: Callable[[], Array]) -> None:
        self._write(f"{stage}.png", cv2.imencode(".png", draw())[1].tobytes())

    def scanned(self, scan: Scan, pictures: list[Array]) -> None:
        self._write("odds.json", json.dumps(scan_to_json(scan)).encode())

    def failure(self, error: Exception) -> None:
        lines = [
            printable(line) for line in "".join(traceback.format_exception(error)).splitlines()
        ]
        print(*lines, sep="\n", file=sys.stderr)
        self._write("traceback.txt", "\n".join([*lines, ""]).encode())
