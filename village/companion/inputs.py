"""From the paths that a user gives to a table's entries, spread over the cores."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from village.companion.entry import Entry
from village.companion.files import decode, encoding_of, read_bytes, too_large
from village.companion.record import parse_record
from village.limits import MAX_PHOTO_BYTES, MAX_RECORD_BYTES
from village.scoring.game import Mark, Value
from village.tuning import tune_process
from village.words import Text, VillageError, listing

SUFFIX = re.compile(r"\.(jpe?g|jfif|png|hei[cf]|avif|webp|tiff?|bmp|gif|pdf|json)$", re.IGNORECASE)
CARD_MARK = "village score card"
# Each worker takes a moment to start and 200 MB to run.
FILES_PER_WORKER = 3
MAX_WORKERS = 8


def expand(inputs: Iterable[str], left_out: Callable[[Text], object] = lambda _: None) -> list[str]:
    """Each folder replaced by its photos, scans and records, in the order a person would count them."""
    names = []
    for name in inputs:
        try:
            with os.scandir(name) as folder:
                found = [f.path for f in folder if f.is_file() and f.name[0] != "." and SUFFIX.search(f.name)]
        except OSError:
            found = []
        found.sort(key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(12), path.casefold()))
        photos = {Path(path).stem for path in found if not path.lower().endswith(".json")}
        # Earlier results are not more players: a record named like a photo, or a score card.
        results = [p for p in found if (Path(p).stem in photos if p.lower().endswith(".json") else _is_card(p))]
        if results:
            left_out(Text("report.left_out", names=listing(Path(path).name for path in results)))
        names += [path for path in found if path not in results] or [name]
    return names


def _is_card(path: str) -> bool:
    """Its mark is in its metadata, which is at one end of the file or the other."""
    try:
        with Path(path).open("rb") as file:
            head = file.read(512)
            file.seek(max(0, file.seek(0, os.SEEK_END) - 512))
            return CARD_MARK.encode() in head + file.read()
    except OSError:
        return False


def entries_of(data: bytes, name: str, keep_pictures: bool = False) -> list[Entry]:
    """The sheets in a file, which is known by its bytes and not by its name. Raises VillageError for a bad record."""
    start = data[:400].decode(encoding_of(data[:400]), errors="ignore").lstrip("\ufeff \t\r\n")
    if start.startswith(("{", "[")) or (
        "{" in start and "".join(start.split()).isprintable() and name.lower().endswith(".json")
    ):
        if len(data) > MAX_RECORD_BYTES:
            raise too_large(name, MAX_RECORD_BYTES)
        return parse_record(decode(data, name), name)
    from village.scanner.scan import scan_file

    return [
        Entry(name, found.text if isinstance(found, VillageError) else found)
        for found in scan_file(data, name, keep_pictures)
    ]


def _load(name: str, answers: dict[Mark, Value], keep_pictures: bool) -> list[Entry]:
    try:
        if os.path.isdir(name):  # noqa: PTH112  (Path's raises on a long name)
            raise VillageError(Text("error.empty_folder", name=name))
        limit = MAX_RECORD_BYTES if name.lower().endswith(".json") else MAX_PHOTO_BYTES
        entries = entries_of(read_bytes(name, limit), name, keep_pictures)
        for entry in entries:
            entry.answers |= answers
            if not isinstance(entry.content, Text):
                # Done here so that it is done on this core; the entry remembers it.
                entry.score(entry.reading().game)
        return entries
    except VillageError as error:
        return [Entry(name, error.text)]
    except Exception as error:  # One file must never cost the table its other scores.
        return [Entry(name, Text("error.crashed", name=name, cause=type(error).__name__))]


def _start_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def load(names: list[str], answers: dict[Mark, Value], keep_pictures: bool, parallel: bool) -> Iterator[list[Entry]]:
    """The entries of each file in turn, starting with `answers`. A file that fails gives an entry that says why."""
    one = partial(_load, answers=answers, keep_pictures=keep_pictures)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, MAX_WORKERS, len(names) // FILES_PER_WORKER)
    done = 0
    if parallel and workers > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
        try:
            for entries in pool.map(one, names):
                done += 1
                yield entries
        except BrokenProcessPool:
            pass  # A worker was killed, most likely for want of memory. One at a time needs less.
        finally:
            pool.shutdown(cancel_futures=True)
    yield from map(one, names[done:])
