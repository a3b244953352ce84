"""An unofficial companion for Rolling Village.

`score` takes photos of players' sheets, or game records, and returns a game record with the scores.
A *game record* is our JSON format for sheets and their results; `docs/formats.md` describes it.
`Position`, `Move` and `advise` let a program play the game, and are defined in `bots.py`. Bad input
raises `VillageError`. Every submodule is private, and may change in any release.

The scanner and the scorer are imported only when `score` is called, so that the import is quick.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from village.bots import Move, Position, advise
from village.formats.python_values import as_json as _as_json
from village.formats.python_values import type_name as _type_name
from village.game.marks import Rolls as _Rolls
from village.words import Lang as _Lang
from village.words import Text as _Text
from village.words import VillageError

if TYPE_CHECKING:
    from village.terminal.inputs import Input

__all__ = ["Move", "Position", "VillageError", "advise", "score"]


def score(
    *inputs: str | os.PathLike[str] | bytes | Mapping[str, Any],
    rolls: str | os.PathLike[str] | Sequence[Sequence[int] | None] | None = None,
    scores: str | None = None,
    corrections: Iterable[str] = (),
    separate: bool = False,
    lang: str = "en",
    same_sheet: bool = False,
    hindsight: bool = False,
    coach: bool = False,
) -> dict[str, Any]:
    """Return the game record that `village score --json` prints for the same inputs and options.

    An input is a path, a photo's bytes, or a record as a dict. An input that cannot be read gets a
    sheet with the status `error`. A bad option, or an argument of the wrong type, raises
    VillageError.
    """
    from village.formats.json_record_writer import record
    from village.table.add_coaching import with_coach
    from village.table.add_hindsight import with_hindsight
    from village.table.reading_cache import Reader
    from village.table.table_scoring import score_table
    from village.terminal.gather_entries import TypedOptions, gather

    if not isinstance(lang, str) or lang not in list(_Lang):
        raise VillageError(_Text("error.bad_lang", lang=lang))
    corrections = _checked_corrections(corrections)
    if not isinstance(scores, str | None):
        raise _wrong_type("scores", "a str", scores)
    _check_flags(
        separate=separate,
        same_sheet=same_sheet,
        hindsight=hindsight,
        coach=coach,
    )
    sources = _checked_inputs(inputs)
    typed = TypedOptions(
        rolls=_checked_rolls(rolls),
        scores=[] if scores is None else [scores],
        corrections=corrections,
        same_sheet=same_sheet,
    )

    reader = Reader()
    entries = gather(sources, typed, reader).entries
    results = score_table(entries, separate, reader)
    if hindsight:
        results = [with_hindsight(result, results) for result in results]
    if coach:
        results = [with_coach(result) for result in results]
    return record(results, _Lang(lang))


def _checked_inputs(inputs: Iterable[object]) -> list["Input"]:
    """Convert the inputs of `score` into the inputs that the command line's loader takes.

    A path stays a path, and a folder becomes the paths of its sheets. A photo's bytes or a record
    become a file in memory, named by its place among the inputs, such as "photo 2".
    """
    from village.terminal.folders import expand
    from village.terminal.inputs import InMemory

    sources: list[Input] = []
    for number, given in enumerate(inputs, 1):
        if isinstance(given, bytes | bytearray | memoryview):
            sources.append(InMemory(f"photo {number}", bytes(given)))
        elif isinstance(given, Mapping):
            text = _as_json("each record", dict(given))
            sources.append(InMemory(f"record {number}", text.encode()))
        else:
            path = _checked_path("each input", "a path, bytes or a dict", given)
            sources += expand([path])
    return sources


def _checked_rolls(rolls: object) -> str | _Rolls | None:
    """Check the `rolls` argument of `score`, and return `None` if it gives no rolls.

    A list, a tuple or an array of dice is parsed here. A string or a path is returned as a string,
    which is read later just like the value of `--rolls`.
    """
    from village.formats.json_record_reader import parse_rolls

    if rolls is None:
        return None
    # NumPy's own strings also have `tolist`, but they are text.
    is_array = hasattr(rolls, "tolist") and not isinstance(rolls, str)
    if not (isinstance(rolls, list | tuple) or is_array):
        return _checked_path("rolls", "a str, a path or a list of pairs", rolls)
    parsed = parse_rolls(json.loads(_as_json("rolls", rolls)))
    # A caller may pass on the rolls of an earlier result. If that result had no dice, every roll is
    # `None`. Such a list counts as no rolls, or it would wipe out the dice of this call's sheets.
    return parsed if any(parsed) else None


def _checked_corrections(corrections: Any) -> list[str]:
    """Return the corrections as a list. A lone string is refused: each letter would be an item."""
    if isinstance(corrections, str):
        raise _wrong_type("corrections", "a list of str", corrections)
    try:
        each_correction = iter(corrections)
    except TypeError:
        raise _wrong_type("corrections", "a list of str", corrections) from None
    checked = []
    for correction in each_correction:
        if not isinstance(correction, str):
            raise _wrong_type("each correction", "a str", correction)
        checked.append(correction)
    return checked


def _check_flags(**flags: object) -> None:
    """Refuse a flag that is not a bool, an integer or `None`. The string "no" would be true."""
    for name, flag in flags.items():
        if not isinstance(flag, int | None):
            raise _wrong_type(name, "a bool", flag)


def _checked_path(name: str, wanted: str, value: object) -> str:
    """Return a string or a path as a string. `name` and `wanted` go into the error message."""
    if not isinstance(value, str | os.PathLike):
        raise _wrong_type(name, wanted, value)
    path = os.fsdecode(value)
    if "\0" in path:
        raise _wrong_type(name, "text without a NUL", value)
    return path


def _wrong_type(name: str, wanted: str, value: object) -> VillageError:
    found = _type_name(value)
    return VillageError(_Text("error.bad_argument", name=name, wanted=wanted, found=found))
