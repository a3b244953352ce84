"""An unofficial companion for Rolling Village.

The public names are `score` and `VillageError`. Every submodule is private, and may change in any release.
"""

import os
from collections.abc import Iterable
from typing import Any

from village.words import Lang as _Lang
from village.words import Text as _Text
from village.words import VillageError

__all__ = ["VillageError", "score"]


def score(
    *inputs: str | os.PathLike[str],
    rolls: str | os.PathLike[str] | None = None,
    scores: str | None = None,
    corrections: Iterable[str] = (),
    separate: bool = False,
    lang: str = "en",
) -> dict[str, Any]:
    """The game record that `village score --json` prints for the same inputs and options.

    An input that cannot be read gets a sheet with the status `error`. A bad option raises VillageError.
    """
    from village.reports.as_json import record
    from village.table.reader import Reader
    from village.table.scorer import score_table
    from village.terminal.gather import Told, gather
    from village.terminal.inputs import expand

    if lang not in list(_Lang):
        raise VillageError(_Text("error.bad_lang", lang=lang))
    told = Told(None if rolls is None else os.fspath(rolls), [] if scores is None else [scores], list(corrections))
    reader = Reader()
    entries = gather(expand(os.fspath(path) for path in inputs), told, reader)
    return record(score_table(entries, separate, reader), _Lang(lang))
