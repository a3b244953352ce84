"""Keeping our outputs from destroying a user's files.

An output may replace only an empty file, or an earlier output of the same kind.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path

from village.file_kind import is_zip
from village.formats.input_entries import is_card
from village.words import Text, VillageError

# To recognise a score card, a report or a layout file, we read this many bytes from each end.
HEAD_BYTES = 1024
# A blank sheet and a CSV are read whole, to see if they were edited. Ours are never this large.
MAX_WHOLE_BYTES = 20 * 10**6
# Every HTML report of ours has both of these near its start.
HTML_MARKS = (b"default-src &#39;none&#39;", b"<title>Rolling Village</title>")
# Every PDF of ours has one of these subjects in its metadata.
PDF_SUBJECTS = (b"/Subject (Sheet layout ", b"/Subject (Rules)")
# The name of a zip's first file starts this many bytes into the zip.
FIRST_ZIP_NAME_OFFSET = 30


class Output(Enum):
    CARD = auto()
    HTML = auto()
    CSV = auto()
    STANDINGS = auto()
    SHEET = auto()
    LAYOUT = auto()
    REPORT = auto()


def check_outputs(outputs: Mapping[Output, Path | None], inputs: Iterable[str] = ()) -> None:
    """Raise VillageError if an output would replace an input, another output or a user's file."""
    taken = {_identity(Path(name)) for name in inputs}
    for kind, path in outputs.items():
        if path is None:
            continue
        if _identity(path) in taken:
            raise VillageError(Text("error.overwrite", name=path))
        # We avoid `Path.is_dir`, which raises if the name is too long.
        if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112
            raise VillageError(Text("error.unwritable", name=path, cause=Text("error.no_place")))
        if is_users_file(path, kind):
            raise VillageError(Text("error.not_ours", name=path))
        taken.add(_identity(path))


def is_users_file(path: Path, kind: Output) -> bool:
    """Whether writing this kind of output to the path would destroy something of the user's."""
    # Writing does not destroy a pipe or a device. We avoid `Path.is_file`, which raises if the name
    # is too long.
    holds_something = os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113
    return holds_something and not is_ours(path, kind)


def _identity(path: Path) -> object:
    """Return a value that is equal for two paths to one file, by any link or spelling."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    except ValueError:
        return path
    return status.st_dev, status.st_ino


def is_ours(path: Path, kind: Output) -> bool:
    """Whether village wrote this file as this kind of output.

    A CSV or a blank sheet that somebody has edited since is no longer ours. For the other kinds, we
    look only for the marks that we put in the file, and do not notice edits.
    """
    is_read_whole = kind in (Output.SHEET, Output.CSV, Output.STANDINGS)
    try:
        with path.open("rb") as file:
            head = file.read(MAX_WHOLE_BYTES if is_read_whole else HEAD_BYTES)
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - HEAD_BYTES))
            tail = file.read()
    except OSError:
        return False

    match kind:
        case Output.CARD:
            return is_card(head + tail)
        case Output.HTML:
            return all(mark in head for mark in HTML_MARKS)
        case Output.CSV | Output.STANDINGS:
            from village.reports.as_csv import holds_standings, is_as_written

            return is_as_written(head) and holds_standings(head) == (kind is Output.STANDINGS)
        case Output.SHEET:
            return _is_our_blank_pdf(head)
        case Output.LAYOUT:
            return bool(re.match(rb'{"format": \d+, "page_mm": ', head))
        case Output.REPORT:
            from village.formats.misreading_zip import INDEX_NAME

            return is_zip(head) and head.startswith(INDEX_NAME.encode(), FIRST_ZIP_NAME_OFFSET)


def _is_our_blank_pdf(data: bytes) -> bool:
    """Whether a PDF is one that we wrote, and that nobody has filled in.

    A sheet that was filled in on a tablet keeps our metadata. But it gains annotations, or a second
    `%%EOF` after the changes that were appended to it.
    """
    is_untouched = data.count(b"%%EOF") == 1 and b"/Annots" not in data
    is_by_reportlab = b"ReportLab" in data[:100]
    return is_untouched and is_by_reportlab and any(subject in data for subject in PDF_SUBJECTS)
