"""From the paths that a user gives to a table's entries, spread over the cores."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from village.formats.sheets import entries_of
from village.limits import MAX_PHOTO_BYTES, MAX_RECORD_BYTES
from village.reading.verdict import Answers, Reading
from village.reports import CARD_MARK
from village.table.entry import Entry, Failure
from village.table.reader import Reader
from village.terminal.files import read_bytes
from village.tuning import tune_process
from village.words import Text, VillageError, listing

SUFFIX = re.compile(r"\.(jpe?g|jfif|png|hei[cf]|avif|webp|tiff?|bmp|gif|pdf|json)$", re.IGNORECASE)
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


@dataclass(frozen=True)
class Job:
    """What to do with each file, besides finding its sheets."""

    answers: Answers
    keep_pictures: bool = False
    # The folder for `--debug`.
    debug: Path | None = None


# The entries of one file, each with its own reading unless it failed. A worker sends both back.
Loaded = list[tuple[Entry, Reading | None]]


def _load(job: Job, number: int, name: str) -> Loaded:
    recorder = None
    if job.debug:
        from village.terminal.debug import Recorder

        recorder = Recorder(job.debug, number, name)
    try:
        entries = [entry.answered(job.answers) for entry in entries_of(_read(name), name, job.keep_pictures, recorder)]
        if recorder:
            recorder.odds(entries)
        return [(entry, None if entry.failure else Reader().read(entry)) for entry in entries]
    except Exception as error:  # One file must never cost the table its other scores.
        if recorder:
            recorder.failure(error)
        crashed = Text("error.crashed", name=name, cause=type(error).__name__)
        return [(Entry(name, Failure(error.text if isinstance(error, VillageError) else crashed)), None)]


def _read(name: str) -> bytes:
    if os.path.isdir(name):  # noqa: PTH112  (Path's raises on a long name)
        raise VillageError(Text("error.empty_folder", name=name))
    return read_bytes(name, MAX_RECORD_BYTES if name.lower().endswith(".json") else MAX_PHOTO_BYTES)


def _start_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def load(names: list[str], job: Job, parallel: bool) -> Iterator[Loaded]:
    """Each file in turn. One that fails gives an entry that says why."""
    one, numbers = partial(_load, job), range(1, len(names) + 1)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, MAX_WORKERS, len(names) // FILES_PER_WORKER)
    done = 0
    if parallel and workers > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
        try:
            for entries in pool.map(one, numbers, names):
                done += 1
                yield entries
        except BrokenProcessPool:
            pass  # A worker was killed, most likely for want of memory. One at a time needs less.
        finally:
            pool.shutdown(cancel_futures=True)
    yield from map(one, numbers[done:], names[done:])
