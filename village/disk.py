"""Writing a file so that nothing is ever lost. Only `terminal` and `web` may import this."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from village.words import Text, VillageError


def write_atomically(path: Path, data: bytes) -> None:
    """The file holds either all of its old bytes or all of the new ones, even after a power cut."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".village-{os.urandom(6).hex()}.partial")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        try:
            with partial.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise VillageError(Text("error.unwritable", name=path, cause=error.strerror)) from None
