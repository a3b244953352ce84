"""What each sheet of a call is called, and which sheet a typed name means.

Every sheet has a *file label*, such as `anna.jpg` or `week1.pdf#3`. It depends only on the files, so it stays the same
whichever sheets are given a player's name. A sheet is shown under its player's name if it has one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from village.table.entry import Entry, name_key, short


def file_labels(entries: Sequence[Entry]) -> list[str]:
    """Files of one name in different folders are told apart by their paths."""
    sources = {entry.source for entry in entries}
    file_names = Counter(name_key(_file_name(source)) for source in sources)
    found = []
    for entry in entries:
        name = _file_name(entry.source)
        shown = short(name if file_names[name_key(name)] == 1 else entry.source)
        found.append(shown if entry.place_in_file is None else f"{shown}#{entry.place_in_file}")
    return _all_different(found)


def labels(entries: Sequence[Entry]) -> list[str]:
    """A name for each sheet that no other sheet has. Two players called Anna each get their file label too."""
    by_file = file_labels(entries)
    players = Counter(name_key(short(entry.player)) for entry in entries if entry.player)
    # A player could be called "2" or "ben.jpg", which would then mean another sheet.
    reserved = {name_key(name) for way in _fixed_names(entries) for name in way}
    found = []
    for entry, file_label in zip(entries, by_file, strict=True):
        name = short(entry.player or "")
        is_unique = players[name_key(name)] == 1 and name_key(name) not in reserved
        found.append(name if is_unique else _in_full(entry, file_label))
    return _all_different(found)


def sheets_called(name: str, entries: Sequence[Entry]) -> list[int]:
    """The indices of the sheets that a typed name may mean. The first way of naming that fits any sheet decides."""
    ways = [
        *_fixed_names(entries),
        labels(entries),
        list(map(_in_full, entries, file_labels(entries))),
        [entry.player or "" for entry in entries],
        *_paths(entries),
    ]
    for way in ways:
        if found := [
            index for index, called in enumerate(way) if name_key(called) == name_key(name)
        ]:
            return found
    return []


def _file_name(source: str) -> str:
    return PurePath(source).name or source


def _fixed_names(entries: Sequence[Entry]) -> list[list[str]]:
    """The ways to name each sheet that no player's name can change: `a.jpg`, `2`, and `scans/week1.pdf#3`."""
    numbers = [str(number) for number in range(1, len(entries) + 1)]
    places = [f"#{entry.place_in_file or 1}" for entry in entries]
    with_places = [
        [path + place for path, place in zip(way, places, strict=True)] for way in _paths(entries)
    ]
    return [file_labels(entries), numbers, *with_places]


def _paths(entries: Sequence[Entry]) -> list[list[str]]:
    """Each sheet's file by its whole path, by its name, and by its name without the ending."""
    paths = [PurePath(entry.source) for entry in entries]
    return [
        [entry.source for entry in entries],
        [path.name for path in paths],
        [path.stem for path in paths],
    ]


def _in_full(entry: Entry, file_label: str) -> str:
    return f"{short(entry.player)} ({file_label})" if entry.player else file_label


def _all_different(names: list[str]) -> list[str]:
    """The second `a.jpg` becomes `a.jpg (2)`, or takes the next number if a sheet is called that already."""
    taken, seen, found = set(map(name_key, names)), Counter[str](), []
    for name in names:
        key, unique = name_key(name), name
        seen[key] += 1
        if seen[key] > 1:
            while name_key(unique := f"{name} ({seen[key]})") in taken:
                seen[key] += 1
            taken.add(name_key(unique))
        found.append(unique)
    return found
