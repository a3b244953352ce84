"""What `--debug` writes: a picture of each scanner stage, what the networks said, and the tracebacks behind errors."""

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

MAX_STEM_LENGTH = 40


def prepare(folder: Path) -> None:
    """Make the folder, before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VillageError(Text("error.unwritable", name=folder, cause=error.strerror)) from None


class Recorder(Observer):
    """Writes the files for one input, numbered by stage, into a new folder: it never replaces anything."""

    def __init__(self, parent: Path, number: int, name: str) -> None:
        stem = re.sub(r"[^\w-]", "_", PurePath(name).stem)[:MAX_STEM_LENGTH]
        self.folder, self.written, again = parent / f"{number}-{stem}", 0, 1
        while self.folder.exists():
            again += 1
            self.folder = parent / f"{number}-{stem}-{again}"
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
