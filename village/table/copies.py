"""A sheet that is in a call twice, as two photos or as a photo and its saved result, is ranked once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from village.reading.scan import Scan
from village.table.entry import Entry, Typed, name_key
from village.table.fingerprints import cell_bits
from village.table.result import Result, Status
from village.table.same_sheet import same_sheet
from village.words import Text

# Two readings of one village differ in fewer drawings than this. Two players' villages differ in some 17.
MOST_CHANGED = 6


def with_copies_marked(results: Sequence[Result]) -> list[Result]:
    """Of one sheet's results, the best read is kept: the furthest on, then one that is scored, then the first."""
    marked = list(results)
    kept: dict[int | None, list[tuple[int, Result]]] = {}
    for index in sorted(range(len(results)), key=lambda index: _preference(results[index])):
        result = results[index]
        if result.game is None:
            continue
        cells, others = cell_bits(result.game.village), kept.setdefault(result.game_number, [])
        alike = (other for theirs, other in others if (cells & ~theirs).bit_count() <= MOST_CHANGED)
        if original := next((other for other in alike if _is_copy(result, other)), None):
            note = Text("report.copy", name=original.label)
            marked[index] = replace(result, copy_of=original, notes=(note, *result.notes))
        else:
            others.append((cells, result))
    return marked


def _preference(result: Result) -> tuple[int, bool, bool]:
    last_turn = result.breakdown.last_turn if result.breakdown else 0
    return -last_turn, result.status is not Status.SCORED, _photo_named(result.entry) is not None


def _is_copy(one: Result, other: Result) -> bool:
    if _are_two_players(one.entry, other.entry):
        return False
    ours, theirs = _as_read(one), _as_read(other)
    if ours and theirs:
        sameness, is_one_players = same_sheet(ours, theirs), bool(one.entry.player_id and other.entry.player_id)
        return sameness.possibly if is_one_players else sameness.surely
    return _was_read_from(one.entry, other.entry) or _was_read_from(other.entry, one.entry)


def _are_two_players(one: Entry, other: Entry) -> bool:
    ours, theirs = (entry.player_id or name_key(entry.player or "") for entry in (one, other))
    return bool(ours and theirs) and ours != theirs


def _as_read(result: Result) -> Scan | None:
    """Its photo, only the way up that it was read."""
    scan = result.entry.content
    return replace(scan, views=(result.view,)) if isinstance(scan, Scan) and result.view else None


def _photo_named(entry: Entry) -> str | None:
    return entry.content.photo if isinstance(entry.content, Typed) else None


def _was_read_from(record: Entry, other: Entry) -> bool:
    """By the file's name alone, since the record may have been saved in another folder, or on Windows."""
    photo = _photo_named(record)
    return photo is not None and PureWindowsPath(photo).name == PureWindowsPath(other.source).name
