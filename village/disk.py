"""Writing files so that nothing is ever lost. Only `terminal` and `web` may import this."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from village.words import Text, VillageError


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, fsync only hands the data to the drive's cache. Some network drives have nothing stronger.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make new and changed names last. Windows and some network drives can neither do this nor need it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def write_new(path: Path, data: bytes, mode: int = 0o666) -> None:
    """A file that did not exist, on disk but for its name. Raises OSError."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        _sync(file.fileno())


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """The file holds either all of its old bytes or all of the new ones, even after a power cut."""
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".village-{os.urandom(6).hex()}.partial")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        try:
            write_new(partial, data, mode)
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        sync_folder(target.parent)
    except OSError as error:
        raise VillageError(Text("error.unwritable", name=path, cause=error.strerror)) from None
