"""Reading a user's files within their limits."""

from __future__ import annotations

import stat
from pathlib import Path

from village.formats.text_decoding import too_large
from village.words import Text, VillageError


def read_bytes(name: str, limit: int) -> bytes:
    """Return the bytes of a file or a pipe. A file over the limit is refused without reading it."""
    try:
        status = Path(name).stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
            raise VillageError(Text("error.not_a_file", name=name))
        if status.st_size > limit:
            raise too_large(name, limit)
        with Path(name).open("rb") as file:
            # A pipe has no size, so we read just enough of it to know whether it is over the limit.
            data = file.read() if status.st_size else file.read(limit + 1)
    except FileNotFoundError:
        raise VillageError(Text("error.missing", name=name)) from None
    except OSError as error:
        raise VillageError(Text("error.unreadable", name=name, cause=error.strerror)) from None
    if len(data) > limit:
        raise too_large(name, limit)
    return data
