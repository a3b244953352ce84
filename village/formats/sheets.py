"""The sheets in a file of any kind, which is known by its bytes and not by its name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from village.formats.record import parse_record
from village.formats.text import decode, encoding_of, too_large
from village.limits import MAX_RECORD_BYTES
from village.table.entry import Entry, Failure
from village.words import VillageError

if TYPE_CHECKING:
    from village.scanner.witness import Witness

# This much of a file's start shows whether it is text.
HEAD_BYTES = 400


def entries_of(data: bytes, name: str, keep_pictures: bool = False, witness: Witness | None = None) -> list[Entry]:
    """Raises VillageError for a bad record. A photo that cannot be read gives an entry that says why."""
    if _is_record(data, name):
        if len(data) > MAX_RECORD_BYTES:
            raise too_large(name, MAX_RECORD_BYTES)
        return parse_record(decode(data, name), name)
    from village.scanner.pipeline import scan_file
    from village.scanner.witness import NOBODY

    found = scan_file(data, name, keep_pictures, witness or NOBODY)
    return [Entry(name, Failure(one.text) if isinstance(one, VillageError) else one) for one in found]


def _is_record(data: bytes, name: str) -> bool:
    head = data[:HEAD_BYTES]
    start = head.decode(encoding_of(head), errors="ignore").lstrip("\ufeff \t\r\n")
    named_so = "{" in start and "".join(start.split()).isprintable() and name.lower().endswith(".json")
    return start.startswith(("{", "[")) or named_so
