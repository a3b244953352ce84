"""Text as people save it, in any of the usual encodings."""

from __future__ import annotations

import codecs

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
