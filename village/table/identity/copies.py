"""Finds the sheets that come more than once, so that each sheet is ranked only once.

A sheet may come as two photos, or as a photo and the saved result of that photo. Throughout this
file, an index is the position of a result among the results of the table.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PureWindowsPath
from typing import NamedTuple

from village.game.rules import LAST_TURN
from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet
from village.table.claims import Status
from village.table.dice.fingerprints import cell_bits
from village.table.entry import Entry, Typed, name_key
from village.table.identity.sheet_labels import labelled
from village.table.result import Claimant, Result
from village.words import Text

# Two readings of one village differ in at most this many drawings. The villages of two players
# differ in about 17 drawings.
MAX_CHANGED_DRAWINGS = 6
# If only the name of a file suggests that two results are one sheet, we allow fewer differences.
MAX_CHANGED_DRAWINGS_WITHOUT_PROOF = 2


def with_copies_marked(results: Sequence[Result]) -> list[Result]:
    """Return the labelled results, with `copy_of` set on all but the best result of each sheet.

    If the results of one sheet name different players, they all get `claimants`, so that we ask
    whose sheet it is.
    """
    sets_of_copies = _sets_of_copies(results)
    results = labelled(_with_printed_names_shared(results, sets_of_copies))
    marked = list(results)
    for indices in sets_of_copies:
        claimants = _claimants([results[index] for index in sorted(indices)])
        kept_index, *copy_indices = indices
        kept = replace(results[kept_index], claimants=claimants)
        marked[kept_index] = kept
        for index in copy_indices:
            copy = results[index]
            notes = (Text("report.copy", name=kept.label), *copy.notes)
            marked[index] = replace(copy, copy_of=kept, notes=notes, claimants=claimants)
    return marked


def _with_printed_names_shared(
    results: Sequence[Result], sets_of_copies: list[list[int]]
) -> list[Result]:
    """Return the results with one name on all the copies of each sheet that has a printed name.

    The code may be readable in only one of two photos. And a name that a person typed for one copy
    replaces the printed name on the other copies too.
    """
    shared = list(results)
    for indices in sets_of_copies:
        entries = [results[index].entry for index in indices]
        printed = [entry for entry in entries if _has_only_a_printed_name(entry)]
        typed = [entry for entry in entries if entry.player and not _has_only_a_printed_name(entry)]
        if not printed:
            continue
        player = (typed or printed)[0].player
        for index, entry in zip(indices, entries, strict=True):
            if not entry.player or _has_only_a_printed_name(entry):
                shared[index] = replace(results[index], entry=replace(entry, player=player))
    return shared


def _has_only_a_printed_name(entry: Entry) -> bool:
    return bool(entry.player) and entry.player == entry.printed_name and not entry.player_id


def _sets_of_copies(results: Sequence[Result]) -> list[list[int]]:
    """Return the indices of each sheet that comes more than once, with the result to keep first.

    Two results need not match each other directly. If a second photo and a saved result are both
    copies of the first photo, then all three are one sheet.
    """
    sets_of_copies = []
    for indices in _indices_by_game(results):
        # Each result starts as a sheet of its own, and each linked pair joins two such sheets.
        copies_of = {index: [index] for index in indices}
        for first, second in _linked_pairs(indices, results):
            joined = sorted({*copies_of[first], *copies_of[second]}, key=indices.index)
            for index in joined:
                copies_of[index] = joined
        for index, copies in copies_of.items():
            if len(copies) > 1 and index == copies[0]:
                sets_of_copies.append(copies)
    return sets_of_copies


def _indices_by_game(results: Sequence[Result]) -> list[list[int]]:
    """Return the indices of each game's sheets, starting with the result we would rather keep."""
    preferred_first = sorted(range(len(results)), key=lambda index: _drawbacks(results[index]))
    by_game: dict[int | None, list[int]] = {}
    for index in preferred_first:
        result = results[index]
        if result.game:
            by_game.setdefault(result.game_number, []).append(index)
    return list(by_game.values())


class _Drawbacks(NamedTuple):
    """The reasons not to keep a result, weightiest first. We keep the copy that sorts lowest."""

    turns_unplayed: int
    # True for a record that itself says that it is a copy of another sheet.
    is_called_a_copy: bool
    is_not_scored: bool
    is_typed: bool


def _drawbacks(result: Result) -> _Drawbacks:
    last_turn = result.breakdown.last_turn if result.breakdown else 0
    return _Drawbacks(
        turns_unplayed=LAST_TURN - last_turn,
        is_called_a_copy=_source_of_original(result.entry) is not None,
        is_not_scored=result.status is not Status.SCORED,
        is_typed=isinstance(result.entry.content, Typed),
    )


def _linked_pairs(indices: list[int], results: Sequence[Result]) -> Iterator[tuple[int, int]]:
    """Yield each pair of indices that are the same sheet. `indices` are the sheets of one game."""
    drawings = {}
    for index in indices:
        if game := results[index].game:
            drawings[index] = cell_bits(game.village)

    for first, second in combinations(indices, 2):
        changed = _changed_drawings(drawings[first], drawings[second])
        if changed > MAX_CHANGED_DRAWINGS:
            continue
        if _are_one_sheet(results[first], results[second], changed):
            yield first, second

    for copy in indices:
        original = _original_named_by_record(copy, results, drawings)
        if original is not None:
            yield original, copy


def _changed_drawings(first_bits: int, second_bits: int) -> int:
    """Return the number of drawings in which two villages differ, given their `cell_bits`.

    A photo from earlier in the game lacks some drawings, and those do not count as changed.
    """
    only_in_first = (first_bits & ~second_bits).bit_count()
    only_in_second = (second_bits & ~first_bits).bit_count()
    return min(only_in_first, only_in_second)


class _Candidate(NamedTuple):
    """A sheet that may be the original of a record. The likeliest candidate sorts lowest."""

    changed_drawings: int
    is_another_players: bool
    result_index: int


def _original_named_by_record(
    copy: int, results: Sequence[Result], drawings: dict[int, int]
) -> int | None:
    """Return the index of the sheet that a record says it is a copy of, if that sheet is here.

    A record names only the file of the original, and that file may hold the sheets of a whole
    class. `drawings` has the `cell_bits` of each sheet in the record's game, by index.
    """
    copy_entry = results[copy].entry
    source = _source_of_original(copy_entry)
    if not source:
        return None
    candidates = []
    for index in drawings:
        entry = results[index].entry
        if index == copy or not _is_from_file(source, entry):
            continue
        changed = _changed_drawings(drawings[copy], drawings[index])
        if changed <= MAX_CHANGED_DRAWINGS:
            candidates.append(_Candidate(changed, _are_two_players(copy_entry, entry), index))
    return min(candidates).result_index if candidates else None


def _are_one_sheet(first_result: Result, second_result: Result, changed_drawings: int) -> bool:
    """Whether two results with similar villages come from the same sheet of paper."""
    first = first_result.entry
    second = second_result.entry
    if first.identity and first.identity == second.identity:
        return True
    if first.printed_name and second.printed_name and first.printed_name != second.printed_name:
        return False
    are_two_players = _are_two_players(first, second)
    if are_two_players and first.is_in_a_finished_game and second.is_in_a_finished_game:
        # The game was saved with both players ranked, and only a person may change that.
        return False

    first_scan = _scan_as_read(first_result)
    second_scan = _scan_as_read(second_result)
    if first_scan and second_scan:
        sameness = same_sheet(first_scan, second_scan)
        # If one player handed in both photos, or one name is printed on both, we need less proof
        # that they show the same sheet.
        is_same_player = bool(first.player_id) and first.player_id == second.player_id
        is_same_name = bool(first.printed_name) and first.printed_name == second.printed_name
        return sameness.possibly if is_same_player or is_same_name else sameness.surely
    if first.identity and second.identity:
        return False

    # A record that a person wrote has no identity, and nor has a record from an early release. The
    # sheet's file and its place in that file then stand in for the identity.
    are_both_typed = not (first_scan or second_scan)
    if are_both_typed and first.source != second.source:
        return False
    return (
        _is_from_file(first.source, second)
        and first.place_in_file == second.place_in_file
        and changed_drawings <= MAX_CHANGED_DRAWINGS_WITHOUT_PROOF
        and not are_two_players
    )


def _player_key(entry: Entry) -> str:
    """Return a key for the sheet's player, which is empty if the sheet is nobody's yet."""
    return entry.player_id or name_key(entry.player or "")


def _are_two_players(first: Entry, second: Entry) -> bool:
    """Whether both sheets have a player, and the players are different."""
    first_player = _player_key(first)
    second_player = _player_key(second)
    return bool(first_player and second_player) and first_player != second_player


def _claimants(copies: list[Result]) -> tuple[Claimant, ...]:
    """Return the players that the copies of a sheet name, or nothing unless there are several."""
    named_copies = [copy for copy in copies if copy.entry.player]
    claimants = {}
    for copy in named_copies:
        entry = copy.entry
        other_copies = tuple(
            other.file_label for other in named_copies if _are_two_players(entry, other.entry)
        )
        claimants[_player_key(entry)] = Claimant(entry.player or "", entry.player_id, other_copies)
    if len(claimants) < 2:
        return ()
    return tuple(claimants.values())


def _scan_as_read(result: Result) -> Scan | None:
    """Return the sheet's scan with only the view that was read, or `None` for a typed game."""
    scan = result.entry.content
    if isinstance(scan, Scan) and result.view:
        return replace(scan, views=(result.view,))
    return None


def _source_of_original(entry: Entry) -> str | None:
    """Return the source of the sheet that a record says it is a copy of, if the record says so."""
    return entry.content.same_sheet_as if isinstance(entry.content, Typed) else None


def _is_from_file(source: str, entry: Entry) -> bool:
    """Whether the entry comes from a file with the same name as `source`.

    We ignore the folders, since a record may have been saved in another folder, or on Windows. A
    Windows path accepts both kinds of slash.
    """
    return PureWindowsPath(source).name == PureWindowsPath(entry.source).name
