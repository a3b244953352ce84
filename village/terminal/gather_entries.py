"""From the inputs and options of a call to the entries of its table. `village.score` comes through here too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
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
    """What a call says besides its inputs, as typed: `--rolls`, `--scores`, `--set` and `--same-sheet`."""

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
    """Read the files, and leave their readings with `reader`. A command shows `progress`, and uses all the cores."""
    givens = [*map(parse_scores, typed.scores), *map(parse_set, typed.corrections)]
    rolls, lists = (
        options.read_rolls(typed.rolls)
        if isinstance(typed.rolls, str)
        else options.GivenRolls(typed.rolls)
    )
    answers = options.roll_answers(rolls or ())
    # With one file, these can only be for its sheet. Knowing them now spares a search without them.
    for given in givens if len(names) == 1 else ():
        answers |= {} if given.sheet else given.answers
    if typed.same_sheet:
        check_photo_count(sum(map(inputs.picture_count, names)))
    job = Job(answers, pictures, debug, scan_only=typed.same_sheet or bool(lists))
    files = inputs.load(names, job, parallel=progress is not None)
    loaded = [sheet for file in (progress(files) if progress else files) for sheet in file]
    for entry, reading in loaded:
        if reading:
            reader.remember(entry, reading)
    entries = [entry for entry, _ in loaded]
    entries = as_one_entry(entries) if typed.same_sheet else entries
    if lists:
        listed = options.roll_answers(settled_rolls(lists, options.apply(entries, givens), reader))
        entries = [entry.answered(listed) for entry in entries]
    entries = options.apply(entries, givens)
    options.check_turn_numbers(entries, reader)
    return entries
