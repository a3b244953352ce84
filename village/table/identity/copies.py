"""A sheet that comes more than once is ranked once. It may come as two photos, or as a photo and its saved result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import PureWindowsPath

from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet
from village.table.claims import Status
from village.table.dice.fingerprints import cell_bits
from village.table.entry import Entry, Typed, name_key
from village.table.result import Claimant, Result
from village.words import Text

# Two readings of one village differ in at most this many drawings. Two players' villages differ in some 17.
MOST_CHANGED = 6
# Where only a file's name suggests that two sheets are one, they may differ in at most this many drawings.
MOST_CHANGED_WITHOUT_PROOF = 2


def with_copies_marked(results: Sequence[Result]) -> list[Result]:
    """The best of one sheet's results is ranked. If the results name different players, we ask whose sheet it is."""
    marked = list(results)
    for kept, *copies in _sets_of_copies(results):
        claimants = _claimants([results[index] for index in sorted((kept, *copies))])
        marked[kept] = replace(results[kept], claimants=claimants)
        for index in copies:
            notes = (Text("report.copy", name=results[kept].label), *results[index].notes)
            marked[index] = replace(
                results[index], copy_of=marked[kept], notes=notes, claimants=claimants
            )
    return marked


def _sets_of_copies(results: Sequence[Result]) -> list[list[int]]:
    """The indices of each sheet that comes more than once, the result to keep first.

    Being a copy carries over. If a photo's twin and its saved result are both copies of it, all three are one sheet.
    """
    games: dict[int | None, list[int]] = {}
    for index in sorted(range(len(results)), key=lambda index: _preference(results[index])):
        if results[index].game:
            games.setdefault(results[index].game_number, []).append(index)

    sets: list[list[int]] = []
    for indices in games.values():
        sheet_of = {index: [index] for index in indices}
        for one, other in _linked_pairs(indices, results):
            joined = sorted({*sheet_of[one], *sheet_of[other]}, key=indices.index)
            sheet_of.update(dict.fromkeys(joined, joined))
        sets += [
            joined for index, joined in sheet_of.items() if len(joined) > 1 and joined[0] == index
        ]
    return sets


def _preference(result: Result) -> tuple[int, bool, bool, bool]:
    """The furthest on; then one that no record calls a copy; then one that is scored; then a photo."""
    last_turn = result.breakdown.last_turn if result.breakdown else 0
    is_typed = isinstance(result.entry.content, Typed)
    return (
        -last_turn,
        _said_to_copy(result.entry) is not None,
        result.status is not Status.SCORED,
        is_typed,
    )


def _linked_pairs(indices: list[int], results: Sequence[Result]) -> Iterator[tuple[int, int]]:
    """`indices` are the sheets of one game, the furthest on first."""
    cells = {index: cell_bits(game.village) for index in indices if (game := results[index].game)}

    def changed(one: int, other: int) -> int:
        """A photo from earlier in the game lacks drawings, and those do not count as changed."""
        return min(
            (cells[one] & ~cells[other]).bit_count(), (cells[other] & ~cells[one]).bit_count()
        )

    for one, other in combinations(indices, 2):
        if changed(one, other) <= MOST_CHANGED and _are_one_sheet(
            results[one], results[other], changed(one, other)
        ):
            yield one, other

    # A record names only the file of a sheet's original, and that file may hold a whole class.
    for copy in indices:
        if source := _said_to_copy(results[copy].entry):
            in_file = [
                other
                for other in indices
                if other != copy and _is_from(source, results[other].entry)
            ]
            ranked = [
                (
                    changed(copy, other),
                    _are_two_players(results[copy].entry, results[other].entry),
                    other,
                )
                for other in in_file
            ]
            if ranked and min(ranked)[0] <= MOST_CHANGED:
                yield min(ranked)[-1], copy


def _are_one_sheet(one: Result, other: Result, changed_drawings: int) -> bool:
    ours, theirs = one.entry, other.entry
    if ours.identity and ours.identity == theirs.identity:
        return True
    are_two_players = _are_two_players(ours, theirs)
    if are_two_players and ours.is_in_a_finished_game and theirs.is_in_a_finished_game:
        # Their game was saved with both of them ranked, and only a person may change that.
        return False

    our_scan, their_scan = _as_read(one), _as_read(other)
    if our_scan and their_scan:
        sameness = same_sheet(our_scan, their_scan)
        is_one_players = bool(ours.player_id) and ours.player_id == theirs.player_id
        return sameness.possibly if is_one_players else sameness.surely
    if ours.identity and theirs.identity:
        return False
    # A typed game has no identity, and nor has a record from an earlier release. Its place in its file stands in.
    is_from_one_place = _is_from(ours.source, theirs) and ours.place_in_file == theirs.place_in_file
    is_typed_twice = not (our_scan or their_scan)
    if is_typed_twice and ours.source != theirs.source:
        return False
    return (
        is_from_one_place and changed_drawings <= MOST_CHANGED_WITHOUT_PROOF and not are_two_players
    )


def _player_of(entry: Entry) -> str:
    """Empty if the sheet is nobody's yet."""
    return entry.player_id or name_key(entry.player or "")


def _are_two_players(one: Entry, other: Entry) -> bool:
    return bool(_player_of(one) and _player_of(other)) and _player_of(one) != _player_of(other)


def _claimants(copies: list[Result]) -> tuple[Claimant, ...]:
    """Empty unless the copies name different players."""
    named = [result for result in copies if result.entry.player]
    claimants = {}
    for result in named:
        others = tuple(
            other.file_label for other in named if _are_two_players(result.entry, other.entry)
        )
        claimants[_player_of(result.entry)] = Claimant(
            result.entry.player or "", result.entry.player_id, others
        )
    return tuple(claimants.values()) if len(claimants) > 1 else ()


def _as_read(result: Result) -> Scan | None:
    """The sheet's photo, only the way up that it was read."""
    scan = result.entry.content
    return replace(scan, views=(result.view,)) if isinstance(scan, Scan) and result.view else None


def _said_to_copy(entry: Entry) -> str | None:
    return entry.content.same_sheet_as if isinstance(entry.content, Typed) else None


def _is_from(source: str, entry: Entry) -> bool:
    """By the file's name alone, since a record may have been saved in another folder, or on Windows."""
    return PureWindowsPath(source).name == PureWindowsPath(entry.source).name
