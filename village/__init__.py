"""An unofficial companion for Rolling Village.

The public names are `score`, `Position`, `advise` and `VillageError`.
Every submodule is private, and may change in any release.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from village.bots import Position, advise
from village.words import Lang as _Lang
from village.words import Text as _Text
from village.words import VillageError

__all__ = ["Position", "VillageError", "advise", "score"]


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
    """The game record that `village score --json` prints for the same inputs and options.

    An input is a path, a photo's bytes, or a record as a dict. One that cannot be read gets a sheet with the status
    `error`. A bad option, or an argument of the wrong type, raises VillageError.
    """
    from village.formats.record_reader import parse_rolls
    from village.formats.record_writer import record
    from village.game.marks import Rolls
    from village.table.add_coaching import with_coach
    from village.table.add_hindsight import with_hindsight
    from village.table.reading_cache import Reader
    from village.table.table_scoring import score_table
    from village.terminal.folders import expand
    from village.terminal.gather_entries import TypedOptions, gather
    from village.terminal.inputs import InMemory, Input

    if not isinstance(lang, str) or lang not in list(_Lang):
        raise VillageError(_Text("error.bad_lang", lang=lang))
    _require(
        "corrections",
        corrections,
        "a list of str",
        not isinstance(corrections, str) and isinstance(corrections, Iterable),
    )
    corrections = list(corrections)
    for correction in corrections:
        _require("each correction", correction, "a str", isinstance(correction, str))
    _require("scores", scores, "a str", isinstance(scores, str | None))
    for name, flag in {
        "separate": separate,
        "same_sheet": same_sheet,
        "hindsight": hindsight,
        "coach": coach,
    }.items():
        _require(name, flag, "a bool", isinstance(flag, int | None))
    sources: list[Input] = []
    for number, given in enumerate(inputs, 1):
        if isinstance(given, bytes | bytearray | memoryview):
            sources.append(InMemory(f"photo {number}", bytes(given)))
        elif isinstance(given, Mapping):
            sources.append(
                InMemory(f"record {number}", _as_json("each record", dict(given)).encode())
            )
        else:
            sources += expand([_path("each input", given, "a path, bytes or a dict")])
    log: str | Rolls | None = None
    if isinstance(rolls, list | tuple) or hasattr(rolls, "tolist"):
        listed = parse_rolls(json.loads(_as_json("rolls", rolls)))
        # A result's rolls are all unknown if its sheet had none, and must not then wipe out another sheet's.
        log = listed if any(listed) else None
    elif rolls is not None:
        log = _path("rolls", rolls, "a str, a path or a list of pairs")
    typed = TypedOptions(log, [] if scores is None else [scores], corrections, same_sheet)
    reader = Reader()
    entries = gather(sources, typed, reader)
    results = score_table(entries, separate, reader)
    if hindsight:
        results = [with_hindsight(result, results) for result in results]
    return record(list(map(with_coach, results)) if coach else results, _Lang(lang))


def _require(name: str, value: object, wanted: str, holds: bool) -> None:
    if not holds:
        raise VillageError(
            _Text("error.bad_argument", name=name, wanted=wanted, found=type(value).__name__)
        )


def _as_json(name: str, value: object) -> str:
    """NumPy's numbers and arrays count as plain ones."""
    try:
        return json.dumps(value, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise VillageError(_Text("error.not_json", name=name)) from None


def _path(name: str, value: Any, wanted: str) -> str:
    _require(name, value, wanted, isinstance(value, str | os.PathLike))
    path = os.fsdecode(value)
    _require(name, value, "text without a NUL", "\0" not in path)
    return path
