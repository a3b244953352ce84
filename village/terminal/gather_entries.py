"""From the inputs and options of a call to the entries of its table.

The command `village score` and the function `village.score` both come through here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from village.formats.corrections import parse_scores, parse_set
from village.game.marks import Rolls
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


def gather(
    names: Sequence[inputs.Input],
    typed: TypedOptions,
    reader: Reader,
    pictures: bool = False,
    debug: Path | None = None,
    progress: Callable[[Iterator[Loaded]], Iterator[Loaded]] | None = None,
) -> list[Entry]:
    """Return an entry for each sheet in the files, with the typed options applied to it.

    The readings are left in `reader`, so that scoring need not make them again.

    `progress` takes the iterator of loaded files and yields the same files, so that it can show a
    progress bar. Only the command passes `progress`, and only then may the files be read on several
    cores.
    """
    givens = [*map(parse_scores, typed.scores), *map(parse_set, typed.corrections)]
    if isinstance(typed.rolls, str):
        dice = options.read_rolls(typed.rolls)
    else:
        dice = options.GivenRolls(typed.rolls)
    if typed.same_sheet:
        check_photo_count(sum(map(inputs.picture_count, names)))

    answers = options.roll_answers(dice.rolls or ())
    if len(names) == 1:
        # With one file, a correction that names no sheet must be for that file. Applying it now
        # spares us a first reading without it.
        for given in givens:
            if not given.sheet:
                answers |= given.answers

    job = Job(answers, pictures, debug, scan_only=typed.same_sheet or bool(dice.lists))
    files = inputs.load(names, job, parallel=progress is not None)
    entries = _entries_in(progress(files) if progress else files, reader)
    if typed.same_sheet:
        entries = as_one_entry(entries)
    # The typed options come after this, so that a typed name replaces a printed name.
    entries = [replace(entry, player=entry.player or entry.printed_name) for entry in entries]
    if dice.lists:
        rolls = settled_rolls(dice.lists, options.apply(entries, givens), reader)
        entries = [entry.answered(options.roll_answers(rolls)) for entry in entries]
    entries = options.apply(entries, givens)
    options.check_turn_numbers(entries, reader)
    return entries


def _entries_in(files: Iterator[Loaded], reader: Reader) -> list[Entry]:
    """Collect the entries of all files, and hand the readings that came with them to `reader`."""
    entries = []
    for file in files:
        for entry, reading in file:
            entries.append(entry)
            if reading:
                reader.remember(entry, reading)
    return entries
