"""From the inputs and options of a call to the entries of its table.

The command `village score` and the function `village.score` both come through here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from village.formats.corrections import parse_scores, parse_set
from village.game.marks import Rolls
from village.reading.scan import Scan
from village.reading.sheet_reading import Answers
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry
from village.table.identity.photo_series import as_one_entry, check_photo_count
from village.table.reading_cache import Reader
from village.terminal import inputs, options
from village.terminal.inputs import Job, Loaded


@dataclass(frozen=True)
class TypedOptions:
    """The options `--rolls`, `--scores`, `--set` and `--same-sheet`, as the user typed them."""

    rolls: str | Rolls | None
    scores: list[str]
    corrections: list[str]
    same_sheet: bool = False


class Origin(NamedTuple):
    """What one entry was made from. A misreading report keeps these apart from the corrections."""

    # The scan of each of the sheet's photos. A typed game and a refused photo have none.
    scans: tuple[Scan, ...]
    # The answers that came from `--rolls` and `--scores`.
    typed: Answers


class Gathered(NamedTuple):
    """The entries of a table, and the origin of each entry, in the same order."""

    entries: list[Entry]
    origins: list[Origin]


def gather(
    names: Sequence[inputs.Input],
    typed: TypedOptions,
    reader: Reader,
    pictures: bool = False,
    debug: Path | None = None,
    progress: Callable[[Iterator[Loaded]], Iterator[Loaded]] | None = None,
) -> Gathered:
    """Return an entry for each sheet in the files, with the typed options applied to it.

    The readings are left in `reader`, so that scoring need not make them again.

    `progress` takes the iterator of loaded files and yields the same files, so that it can show a
    progress bar. Only the command passes `progress`, and only then may the files be read on several
    cores.
    """
    scores = list(map(parse_scores, typed.scores))
    givens = [*scores, *map(parse_set, typed.corrections)]
    if isinstance(typed.rolls, str):
        dice = options.read_rolls(typed.rolls)
    else:
        dice = options.GivenRolls(typed.rolls)
    if typed.same_sheet:
        check_photo_count(sum(map(inputs.picture_count, names)))

    rolls = options.roll_answers(dice.rolls or ())
    answers = dict(rolls)
    if len(names) == 1:
        # With one file, a correction that names no sheet must be for that file. Applying it now
        # spares us a first reading without it.
        for given in givens:
            if not given.sheet:
                answers |= given.answers

    job = Job(answers, pictures, debug, scan_only=typed.same_sheet or bool(dice.lists))
    files = inputs.load(names, job, parallel=progress is not None)
    photos = _entries_in(progress(files) if progress else files, reader)
    entries = as_one_entry(photos) if typed.same_sheet else photos
    # The typed options come after this, so that a typed name replaces a printed name.
    entries = [replace(entry, player=entry.player or entry.printed_name) for entry in entries]
    if dice.lists:
        sheets = options.apply(entries, givens)
        listed_rolls = settled_rolls(dice.lists, sheets, reader, name=str(typed.rolls))
        rolls = options.roll_answers(listed_rolls)
        entries = [entry.answered(rolls) for entry in entries]
    corrected = options.apply(entries, givens)
    options.check_turn_numbers(corrected, reader)

    # The names are applied too, because `--scores` may call a sheet by its new name.
    names_and_scores = [*scores, *(given for given in givens if given.player is not None)]
    with_rolls = [replace(entry, answers=rolls) for entry in entries]
    origins = [
        Origin(_scans_of(entry, photos if typed.same_sheet else [entry]), entry.answers)
        for entry in options.apply(with_rolls, names_and_scores)
    ]
    return Gathered(corrected, origins)


def _scans_of(sheet: Entry, photos: list[Entry]) -> tuple[Scan, ...]:
    if sheet.failure:
        return ()
    return tuple(photo.content for photo in photos if isinstance(photo.content, Scan))


def _entries_in(files: Iterator[Loaded], reader: Reader) -> list[Entry]:
    """Collect the entries of all files, and hand the readings that came with them to `reader`."""
    entries = []
    for file in files:
        for entry, reading in file:
            entries.append(entry)
            if reading:
                reader.remember(entry, reading)
    return entries
