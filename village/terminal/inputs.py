"""From the paths that a user gives to a table's entries, spread over the cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from village.file_kind import HEAD_BYTES, is_picture
from village.formats.input_entries import count_pictures, entries_of
from village.formats.text_decoding import too_large
from village.formats.zip_files import PASSED_OVER, READ, counted_order
from village.limits import MAX_PHOTO_BYTES, MAX_RECORD_BYTES
from village.reading.sheet_reading import Answers, Reading
from village.table.entry import Entry, Failure
from village.table.reading_cache import Reader
from village.terminal.output_safety import Output, is_ours
from village.terminal.read_files import read_bytes
from village.tuning import tune_process
from village.words import Text, VillageError, listing

# Each worker takes a moment to start and 200 MB to run.
FILES_PER_WORKER = 3
MAX_WORKERS = 8
MAX_NAMES_LISTED = 30


def expand(inputs: Iterable[str], note: Callable[[Text], object] = lambda _: None) -> list[str]:
    """Each folder replaced by its photos, scans and records, in the order a person would count them."""
    return [path for name in inputs for path in _in_folder(name, note) or [name]]


def _in_folder(name: str, note: Callable[[Text], object]) -> list[str]:
    """Whatever else in it could be a player's sheet is named."""
    try:
        with os.scandir(name) as folder:
            listed = sorted(
                (item for item in folder if item.name[0] != "."),
                key=lambda item: counted_order(item.name),
            )
        files, subfolders = (
            [item for item in listed if item.is_file()],
            [item for item in listed if item.is_dir()],
        )
    except OSError:
        return []
    files = [file for file in files if not _is_our_output(file)]
    readable = [file for file in files if READ.search(file.name)]
    photos = {Path(file).stem for file in readable if not _is_record(file)}
    # Earlier results are not more players: a record named like a photo, or a score card.
    results = [
        f
        for f in readable
        if (Path(f).stem in photos if _is_record(f) else is_ours(Path(f), Output.CARD))
    ]
    others = [
        file
        for file in files
        if file not in readable and (PASSED_OVER.search(file.name) or _is_picture(file))
    ]
    for key, items in (
        ("report.left_out", results),
        ("report.passed_over", others),
        ("report.subfolders", subfolders),
    ):
        if items:
            names = [item.name for item in items[:MAX_NAMES_LISTED]] + ["…"] * (
                len(items) > MAX_NAMES_LISTED
            )
            note(Text(key, names=listing(names), folder=name))
    return [file.path for file in readable if file not in results]


def _is_our_output(file: os.DirEntry[str]) -> bool:
    """As in `village score night --json > night/results.json`."""
    try:
        return os.path.samestat(os.stat(file), os.fstat(1))  # noqa: PTH116
    except OSError:
        return False


def _is_record(file: os.DirEntry[str]) -> bool:
    return file.name.lower().endswith(".json")


def _is_picture(file: os.DirEntry[str]) -> bool:
    try:
        with Path(file).open("rb") as opened:
            return is_picture(opened.read(HEAD_BYTES))
    except OSError:
        return False


@dataclass(frozen=True)
class Job:
    """What to do with each file, besides finding its sheets."""

    answers: Answers
    keep_pictures: bool = False
    # The folder for `--debug`.
    debug: Path | None = None
    # No sheet is read yet: the photos are of one sheet, or their dice are still to be settled.
    scan_only: bool = False


# The entries of one file, each with its own reading if it has one. A worker sends both back.
Loaded = list[tuple[Entry, Reading | None]]


@dataclass(frozen=True)
class InMemory:
    """A file's bytes, given in place of its path."""

    name: str
    data: bytes

    def __str__(self) -> str:
        return self.name


Input = str | InMemory


def _load(job: Job, number: int, source: Input) -> Loaded:
    recorder, name = None, str(source)
    if job.debug:
        from village.terminal.debug import Recorder

        recorder = Recorder(job.debug, number, name)
    try:
        found = entries_of(_read(source), name, job.keep_pictures, recorder)
        entries = [entry.answered(job.answers) for entry in found]
        return [
            (entry, None if entry.failure or job.scan_only else Reader().read(entry))
            for entry in entries
        ]
    except Exception as error:  # One file must never cost the table its other scores.
        if recorder:
            recorder.failure(error)
        crashed = Text("error.crashed", name=name, cause=type(error).__name__)
        return [
            (Entry(name, Failure(error.text if isinstance(error, VillageError) else crashed)), None)
        ]


def _read(name: Input) -> bytes:
    if isinstance(name, InMemory):
        if len(name.data) > MAX_PHOTO_BYTES:
            raise too_large(name.name, MAX_PHOTO_BYTES)
        return name.data
    if os.path.isdir(name):  # noqa: PTH112  (Path's raises on a long name)
        raise VillageError(Text("error.empty_folder", name=name))
    return read_bytes(name, MAX_RECORD_BYTES if name.lower().endswith(".json") else MAX_PHOTO_BYTES)


def picture_count(name: Input) -> int:
    """A pipe can be read only once, so it counts as one."""
    if isinstance(name, str) and not os.path.isfile(name):  # noqa: PTH113  (Path's raises on a long name)
        return 1
    try:
        return count_pictures(_read(name), str(name))
    except VillageError:
        return 0


def _start_worker() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def load(names: Sequence[Input], job: Job, parallel: bool) -> Iterator[Loaded]:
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
