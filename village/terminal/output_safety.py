"""Keeping outputs off a user's files. An output may replace only an earlier output of its own kind."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path

from village.formats.input_entries import is_card
from village.words import Text, VillageError

# Each kind shows within this much of a file's start or end, but a blank sheet and a CSV are read whole, up to a limit.
HEAD_BYTES, MAX_WHOLE_BYTES = 1024, 20 * 10**6


class Output(Enum):
    CARD = auto()
    HTML = auto()
    CSV = auto()
    SHEET = auto()
    LAYOUT = auto()


def check_outputs(outputs: Mapping[Output, Path | None], inputs: Iterable[str] = ()) -> None:
    """Refuse one that would replace an input or another output, by any link or spelling, or any file of the user's."""
    taken = {_identity(Path(name)) for name in inputs}
    for kind, path in outputs.items():
        if path is None:
            continue
        if _identity(path) in taken:
            raise VillageError(Text("error.overwrite", name=path))
        if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112  (Path's raises on a long name)
            raise VillageError(Text("error.unwritable", name=path, cause=Text("error.no_place")))
        if _holds_something(path) and not is_ours(path, kind):
            raise VillageError(Text("error.not_ours", name=path))
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    except ValueError:
        return path
    return status.st_dev, status.st_ino


def _holds_something(path: Path) -> bool:
    """False for a pipe or a device, which writing does not destroy."""
    return os.path.isfile(path) and path.stat().st_size > 0  # noqa: PTH113  (Path's raises on a long name)


def is_ours(path: Path, kind: Output) -> bool:
    """Whether any release of village wrote this file as that kind. One that was edited or saved again is not."""
    try:
        with path.open("rb") as file:
            head = file.read(MAX_WHOLE_BYTES if kind in (Output.SHEET, Output.CSV) else HEAD_BYTES)
            file.seek(max(0, file.seek(0, os.SEEK_END) - HEAD_BYTES))
            tail = file.read()
    except OSError:
        return False
    match kind:
        case Output.CARD:
            return is_card(head + tail)
        case Output.HTML:
            return all(
                part in head
                for part in (b"default-src &#39;none&#39;", b"<title>Rolling Village</title>")
            )
        case Output.CSV:
            from village.reports.as_csv import is_as_written

            return is_as_written(head)
        case Output.SHEET:
            # A sheet filled in on a tablet keeps its metadata, but gains a second ending or annotations.
            untouched = (
                head.count(b"%%EOF") == 1 and b"/Annots" not in head and b"ReportLab" in head[:100]
            )
            return untouched and any(
                subject in head for subject in (b"/Subject (Sheet layout ", b"/Subject (Rules)")
            )
        case Output.LAYOUT:
            return bool(re.match(rb'{"format": \d+, "page_mm": ', head))
