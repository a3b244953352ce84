"""Turning the bytes of a dice log or a record into text, in whichever encoding it was saved."""

from __future__ import annotations

from village.words import Text, VillageError

# The encodings that editors and spreadsheets use for English and French. chardet, the library that
# guesses a file's encoding, may choose only among these. A list of dice is too short for chardet to
# pick the right one from all the encodings that it knows.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "cp1252",
    "iso-8859-1",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
)
# Some programs end a text file with zero bytes or with Ctrl-Z. This padding is not part of the
# text, and chardet would take a short file that holds it for a binary file.
_PADDING = "\0\x1a"
_BYTE_ORDER_MARK = "\ufeff"
# Each key is an encoding that is unfit for appending to a file: it writes a byte order mark before
# every text that it encodes, and for UTF-16 and UTF-32 it uses this computer's byte order. The
# values are the forms of that encoding that write no mark and have a fixed byte order.
_ENCODINGS_WITHOUT_MARK = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}


def too_large(name: str, limit: int) -> VillageError:
    """Return the error which says that the file `name` holds more than `limit` bytes."""
    size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 10**3} kB"
    return VillageError(Text("error.too_large", name=name, limit=size))


def decode(data: bytes, name: str) -> tuple[str, str]:
    """Return the text of a file, and the encoding in which more text can be appended to the file.

    Raises VillageError if the file is not text.
    """
    # chardet is slow to load, and the static site does not carry it.
    import chardet

    unpadded_length = len(data.rstrip(_PADDING.encode()))
    # chardet would take a note that starts with "GIF89a" or "%PDF-" for a picture. So we give
    # chardet the bytes in lower case, where it does not recognise those words. The case of ASCII
    # letters does not affect the encoding.
    encoding = chardet.detect(
        data.lower(), include_encodings=_ENCODINGS, max_bytes=max(unpadded_length, 1)
    )["encoding"]
    not_text = VillageError(Text("error.not_text", name=name))
    if encoding is None:
        raise not_text
    try:
        text = data.decode(encoding).replace(_BYTE_ORDER_MARK, "").rstrip(_PADDING)
    except UnicodeDecodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text, _encoding_for_appending(data, encoding.lower())


def _encoding_for_appending(data: bytes, encoding: str) -> str:
    """Return the form of `encoding` that keeps the file's byte order and writes no second mark."""
    for without_mark in _ENCODINGS_WITHOUT_MARK.get(encoding, ()):
        if data.startswith(_BYTE_ORDER_MARK.encode(without_mark)):
            return without_mark
    return encoding
