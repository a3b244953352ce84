"""What each sheet of a table is called, and which sheet a user means by a name that they type.

Every sheet has a *file label*, such as `anna.jpg` or `week1.pdf#3`. A file label depends only on
the files, so it stays the same whichever sheets are given a player's name. A sheet is shown under
its *label*, which is its player's name if the sheet has a player. A player has the same label in
every game, so a sheet also has an *address*, which no other sheet of the table has.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from village.table.entry import Entry, name_key, short
from village.table.result import Result

# One way to name the sheets, such as by their numbers. It holds a name for each entry, in order.
Naming = list[str]


def labelled(results: Sequence[Result]) -> list[Result]:
    """Return the results, each with its label, its address and its file label."""
    entries = [result.entry for result in results]
    shown_names = labels(entries, [result.game_number for result in results])
    names = zip(shown_names, addresses(entries), file_labels(entries), strict=True)
    return [
        replace(result, label=label, address=address, file_label=file_label)
        for result, (label, address, file_label) in zip(results, names, strict=True)
    ]


def file_labels(entries: Sequence[Entry]) -> Naming:
    """Return each sheet's file label. Files that have the same name are shown with their paths."""
    sources = {entry.source for entry in entries}
    files_by_name = Counter(name_key(_file_name(source)) for source in sources)
    names = []
    for entry in entries:
        file_name = _file_name(entry.source)
        is_unique = files_by_name[name_key(file_name)] == 1
        name = short(file_name if is_unique else entry.source)
        if entry.place_in_file is not None:
            name += f"#{entry.place_in_file}"
        names.append(name)
    return _with_repeats_numbered(names)


def labels(entries: Sequence[Entry], game_numbers: Sequence[int | None]) -> Naming:
    """Return a label for each sheet that no other sheet of the same game has."""
    players = [name_key(short(entry.player or "")) for entry in entries]
    sheets_in_game = Counter(zip(players, game_numbers, strict=True))
    reserved_keys = _reserved_keys(entries)
    names = addresses(entries)
    for index, (player, game_number) in enumerate(zip(players, game_numbers, strict=True)):
        is_alone_in_game = game_number and sheets_in_game[player, game_number] == 1
        if player and is_alone_in_game and player not in reserved_keys:
            names[index] = short(entries[index].player or "")
    return names


def addresses(entries: Sequence[Entry]) -> Naming:
    """Return a name for each sheet that no other sheet has.

    If two sheets are Anna's, their addresses are `Anna (a.jpg)` and `Anna (b.jpg)`.
    """
    sheets_by_player = Counter(name_key(short(entry.player)) for entry in entries if entry.player)
    reserved_keys = _reserved_keys(entries)
    names = []
    for entry, file_label in zip(entries, file_labels(entries), strict=True):
        player = short(entry.player or "")
        key = name_key(player)
        if sheets_by_player[key] == 1 and key not in reserved_keys:
            names.append(player)
        else:
            names.append(_full_label(entry, file_label))
    return _with_repeats_numbered(names)


def _reserved_keys(entries: Sequence[Entry]) -> set[str]:
    """Return the names, such as "2" or "ben.jpg", that mean a sheet whatever a player is called."""
    return {name_key(name) for naming in _fixed_namings(entries) for name in naming}


def sheets_called(name: str, entries: Sequence[Entry]) -> list[int]:
    """Return the indices of the sheets that a user may mean by a name.

    We try the namings in order, and the first naming that fits any sheet decides.
    """
    full_labels = list(map(_full_label, entries, file_labels(entries)))
    players = [entry.player or "" for entry in entries]
    namings = [
        *_fixed_namings(entries),
        addresses(entries),
        full_labels,
        players,
        *_path_namings(entries),
    ]
    key = name_key(name)
    for naming in namings:
        matches = [index for index, called in enumerate(naming) if name_key(called) == key]
        if matches:
            return matches
    return []


def _file_name(source: str) -> str:
    return PurePath(source).name or source


def _fixed_namings(entries: Sequence[Entry]) -> list[Naming]:
    """Return the namings that no player's name can change: `a.jpg`, `2` and `scans/week1.pdf#3`."""
    numbers = [str(number) for number in range(1, len(entries) + 1)]
    namings = [file_labels(entries), numbers]
    for paths in _path_namings(entries):
        paths_with_places = [
            f"{path}#{entry.place_in_file or 1}" for path, entry in zip(paths, entries, strict=True)
        ]
        namings.append(paths_with_places)
    return namings


def _path_namings(entries: Sequence[Entry]) -> list[Naming]:
    """Return the three namings by file alone: `scans/week1.pdf`, `week1.pdf` and `week1`."""
    paths = [PurePath(entry.source) for entry in entries]
    return [
        [entry.source for entry in entries],
        [path.name for path in paths],
        [path.stem for path in paths],
    ]


def _full_label(entry: Entry, file_label: str) -> str:
    """Return a label such as `Anna (a.jpg)`, or only the file label if the sheet has no player."""
    if not entry.player:
        return file_label
    return f"{short(entry.player)} ({file_label})"


def _with_repeats_numbered(names: Naming) -> Naming:
    """Return the names, with a number added to each name that has come before.

    The second `a.jpg` becomes `a.jpg (2)`, or takes the next number if that name is in use too.
    """
    taken_keys = set(map(name_key, names))
    last_number: Counter[str] = Counter()
    unique_names = []
    for name in names:
        key = name_key(name)
        last_number[key] += 1
        if last_number[key] == 1:
            unique_names.append(name)
            continue
        while name_key(f"{name} ({last_number[key]})") in taken_keys:
            last_number[key] += 1
        numbered_name = f"{name} ({last_number[key]})"
        taken_keys.add(name_key(numbered_name))
        unique_names.append(numbered_name)
    return unique_names
