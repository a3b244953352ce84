"""Finding the sheets in a folder that the user names as an input."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from village.file_kind import HEAD_BYTES, is_picture
from village.formats.zip_files import PASSED_OVER, READ, counted_order
from village.terminal.outputs.output_safety import Output, is_ours
from village.words import Text, listing

# A note about the files that were left out names at most this many, so that it stays readable.
MAX_NAMES_LISTED = 30
# The file descriptor of standard output.
STDOUT_DESCRIPTOR = 1

_Item = os.DirEntry[str]


def expand(inputs: Iterable[str], note: Callable[[Text], object] = lambda _: None) -> list[str]:
    """Replace each folder by its photos, scans and records, with 2.jpg before 10.jpg.

    Anything else in a folder that could be a player's sheet is named in a call to `note`. An input
    that is no folder, or a folder with nothing to read, is returned as it is.
    """
    paths = []
    for name in inputs:
        paths += _sheets_in_folder(name, note) or [name]
    return paths


def _sheets_in_folder(folder: str, note: Callable[[Text], object]) -> list[str]:
    try:
        with os.scandir(folder) as items:
            visible = [item for item in items if not item.name.startswith(".")]
        visible.sort(key=lambda item: counted_order(item.name))
        files = [item for item in visible if item.is_file() and not _is_our_output(item)]
        subfolders = [item for item in visible if item.is_dir()]
    except OSError:
        return []

    readable = [file for file in files if READ.search(file.name)]
    earlier_results = _earlier_results(readable)
    passed_over = [file for file in files if file not in readable and _may_be_a_sheet(file)]
    left_out = {
        "report.left_out": earlier_results,
        "report.passed_over": passed_over,
        "report.subfolders": subfolders,
    }
    for message, left in left_out.items():
        if left:
            note(Text(message, names=_names_of(left), folder=folder))
    return [file.path for file in readable if file not in earlier_results]


def _earlier_results(files: list[_Item]) -> list[_Item]:
    """Return the files that hold results from an earlier run, and so are not players' sheets.

    These are our score cards, and any record that is named like a photo, such as `anna.json` beside
    `anna.jpg`.
    """
    photo_stems = {Path(file).stem for file in files if not _is_record(file)}

    def is_a_result(file: _Item) -> bool:
        if _is_record(file):
            return Path(file).stem in photo_stems
        return is_ours(Path(file), Output.CARD)

    return list(filter(is_a_result, files))


def _names_of(items: list[_Item]) -> Text:
    names = [item.name for item in items[:MAX_NAMES_LISTED]]
    if len(items) > MAX_NAMES_LISTED:
        names.append("…")
    return listing(names)


def _is_our_output(file: _Item) -> bool:
    """Whether we are writing to this file, as in `village score night > night/results.json`."""
    try:
        # We call `os.stat`, because `DirEntry.stat` gives no inode number on Windows.
        return os.path.samestat(os.stat(file), os.fstat(STDOUT_DESCRIPTOR))  # noqa: PTH116
    except OSError:
        return False


def _is_record(file: _Item) -> bool:
    return file.name.lower().endswith(".json")


def _may_be_a_sheet(file: _Item) -> bool:
    """Whether a file that we do not read is a picture or an archive, by its name or its bytes."""
    if PASSED_OVER.search(file.name):
        return True
    try:
        with Path(file).open("rb") as opened:
            return is_picture(opened.read(HEAD_BYTES))
    except OSError:
        return False
