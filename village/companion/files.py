"""Reading files as people save them, and writing them so that nothing is ever lost."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from village.words import Text, VillageError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def too_large(name: str, limit: int) -> VillageError:
    size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 10**3} kB"
    return VillageError(Text("error.too_large", name=name, limit=size))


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


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 with or without a byte-order mark, or else Windows-1252."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if data.count(0) > len(data) / 4:
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def decode(data: bytes, name: str) -> str:
    text = data.decode(encoding_of(data), errors="replace").replace("\ufeff", "").rstrip("\x00\x1a")
    if "\x00" in text:
        raise VillageError(Text("error.not_text", name=name))
    return text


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
