"""Reading each input file into entries, with several files at once on several cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from village.formats.input_entries import count_pictures, entries_of
from village.formats.text_decoding import too_large
from village.limits import MAX_PHOTO_BYTES, MAX_RECORD_BYTES
from village.reading.sheet_reading import Answers, Reading
from village.table.entry import Entry, Failure
from village.table.reading_cache import Reader
from village.terminal.read_files import read_bytes
from village.tuning import tune_process
from village.words import Text, VillageError

# A worker process takes a moment to start, so we start at most one worker for this many files.
FILES_PER_WORKER = 3
# Each worker needs about 200 MB, so a computer with many cores does not use them all.
MAX_WORKERS = 8


@dataclass(frozen=True)
class Job:
    """What to do with each file, besides finding its sheets."""

    # The answers that apply to every sheet, such as the rolls from `--rolls`.
    answers: Answers
    keep_pictures: bool = False
    # The folder that `--debug` names.
    debug: Path | None = None
    # True if we should scan the photos but not make their `Reading` yet. That is so if the photos
    # must first be joined as one sheet, or if the dice are still to be read from a photo of a list.
    scan_only: bool = False


@dataclass(frozen=True)
class InMemory:
    """A file's bytes, given in place of its path."""

    name: str
    data: bytes

    def __str__(self) -> str:
        return self.name


Input = str | InMemory
# The entries of one file, each with its reading if it was read. A worker process sends back both.
Loaded = list[tuple[Entry, Reading | None]]


def load(sources: Sequence[Input], job: Job, parallel: bool) -> Iterator[Loaded]:
    """Yield the entries of each file, in order. A file that fails gives an entry that says why."""
    load_one = partial(_load, job)
    numbers = range(1, len(sources) + 1)
    workers = min(_usable_cores(), MAX_WORKERS, len(sources) // FILES_PER_WORKER)
    done = 0
    if parallel and workers > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
        try:
            for entries in pool.map(load_one, numbers, sources):
                done += 1
                yield entries
        except BrokenProcessPool:
            # A worker was killed, most likely for want of memory. We read the remaining files one
            # at a time below, which needs less.
            pass
        finally:
            pool.shutdown(cancel_futures=True)
    yield from map(load_one, numbers[done:], sources[done:])


def picture_count(source: Input) -> int:
    """Count a file's pictures without decoding them. A file that we fail to read has none.

    A path that is not a regular file, such as a pipe or a missing file, counts as one picture.
    """
    # A pipe can be read only once, so we do not look into it. We avoid `Path.is_file`, which raises
    # if the name is too long.
    if isinstance(source, str) and not os.path.isfile(source):  # noqa: PTH113
        return 1
    try:
        return count_pictures(_read(source), str(source))
    except VillageError:
        return 0


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _start_worker() -> None:
    """Leave Ctrl-C to the main process, and keep OpenCV to the one core that this worker has."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def _load(job: Job, number: int, source: Input) -> Loaded:
    """Return one file's entries. `number` counts the inputs, and names the `--debug` folder."""
    name = str(source)
    recorder = None
    if job.debug:
        from village.terminal.outputs.debug import Recorder

        recorder = Recorder(job.debug, number, name)
    try:
        entries = entries_of(_read(source), name, job.keep_pictures, recorder)
        return [_with_reading(entry.answered(job.answers), job) for entry in entries]
    # We catch everything, because one file must never cost the table its other scores.
    except Exception as error:
        if recorder:
            recorder.failure(error)
        if isinstance(error, VillageError):
            reason = error.text
        else:
            reason = Text("error.crashed", name=name, cause=type(error).__name__)
        return [(Entry(name, Failure(reason)), None)]


def _with_reading(entry: Entry, job: Job) -> tuple[Entry, Reading | None]:
    if entry.failure or job.scan_only:
        return entry, None
    return entry, Reader().read(entry)


def _read(source: Input) -> bytes:
    if isinstance(source, InMemory):
        if len(source.data) > MAX_PHOTO_BYTES:
            raise too_large(source.name, MAX_PHOTO_BYTES)
        return source.data
    # `folders.expand` has replaced every folder by its files, unless the folder has nothing to
    # read. We avoid `Path.is_dir`, which raises if the name is too long.
    if os.path.isdir(source):  # noqa: PTH112
        raise VillageError(Text("error.empty_folder", name=source))
    is_record = source.lower().endswith(".json")
    return read_bytes(source, MAX_RECORD_BYTES if is_record else MAX_PHOTO_BYTES)
