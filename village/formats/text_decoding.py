"""Text as people save it, in any of the usual encodings."""

from __future__ import annotations

from village.words import Text, VillageError

# Every text of ours has digits, so it has zero bytes if and only if it is in one of the wide encodings.
_NARROW = ["utf_8", "cp1252", "latin_1"]
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# A list of dice is no language, and the library's usual limit would reject it as noise.
_ANY_NOISE = 100


def too_large(name: str, limit: int) -> VillageError:
    size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 10**3} kB"
    return VillageError(Text("error.too_large", name=name, limit=size))


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, and the encoding in which to add to it."""
    from charset_normalizer import from_bytes

    encodings = _WIDE if b"\0" in data.rstrip(b"\0") else _NARROW
    matches = from_bytes(
        data, cp_isolation=encodings, threshold=_ANY_NOISE, preemptive_behaviour=False
    )
    # Bytes that are valid UTF-8 are never anything else, though a short text may score better as Windows-1252.
    match = next((match for match in matches if match.encoding == "utf_8"), matches.best())
    text = str(match).replace("\ufeff", "").rstrip("\0\x1a")
    if match is None or "\0" in text:
        raise VillageError(Text("error.not_text", name=name))
    return text, match.encoding
