"""Reading a user's files within their limits, and keeping outputs off them."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from village.formats.text import too_large
from village.words import Text, VillageError


def read_bytes(name: str, limit: int) -> bytes:
    """A file or a pipe. One over the limit is refused without being read."""
    try:
        status = Path(name).stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
            raise VillageError(Text("error.not_a_file", name=name))
        if status.st_size > limit:
            raise too_large(name, limit)
        with Path(name).open("rb") as file:
            data = file.read() if status.st_size else file.read(limit + 1)
    except FileNotFoundError:
        raise VillageError(Text("error.missing", name=name)) from None
    except OSError as error:
        raise VillageError(Text("error.unreadable", name=name, cause=error.strerror)) from None
    if len(data) > limit:
        raise too_large(name, limit)
    return data


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work, an output that would replace an input or another output, by any link or spelling."""
    taken = {_identity(Path(name)) for name in inputs}
    for path in filter(None, outputs):
        if _identity(path) in taken:
            raise VillageError(Text("error.overwrite", name=path))
        if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112  (Path's raises on a long name)
            raise VillageError(Text("error.unwritable", name=path, cause=Text("error.no_place")))
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    except ValueError:
        return path
    return status.st_dev, status.st_ino
