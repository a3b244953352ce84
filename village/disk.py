"""Writing files so that a crash or a power cut loses nothing.

Only `terminal` and `web` may import this module, because only they touch a user's files.
"""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from village.words import Text, VillageError


def _sync(descriptor: int) -> None:
    """Wait until an open file or folder has been written to the drive."""
    if sys.platform == "darwin":
        import fcntl

        # On macOS, fsync only hands the data to the drive's cache, and F_FULLFSYNC empties that
        # cache too. Some network drives do not have F_FULLFSYNC, so fsync must do for them.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Write a folder's list of names to the drive, so that new and renamed files survive a crash.

    Errors are ignored, because Windows and some network drives neither allow this nor need it.
    """
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def write_new(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Create a file that does not exist yet, and wait until its bytes are on the drive.

    The file's name is safe only after `sync_folder` has been called too. Raises OSError.
    """

    def open_with_mode(name: str, flags: int) -> int:
        return os.open(name, flags, mode)

    with open(path, "xb", opener=open_with_mode) as file:
        file.write(data)
        file.flush()
        _sync(file.fileno())


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file so that, even after a power cut, it holds all its old bytes or all the new ones.

    A new file gets the permissions `mode`, and an existing file keeps its own. Raises VillageError.
    """
    # If the path is a symbolic link, we replace the file that it points to and keep the link.
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".village-{os.urandom(6).hex()}.partial")
    try:
        # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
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
