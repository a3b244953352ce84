"""What `--names` says: either the names themselves, or the path of a file that lists them."""

from __future__ import annotations

import os
import re

from village.file_kind import is_picture, is_zip
from village.formats.name_list import parse_names
from village.formats.text_decoding import decode, too_large
from village.limits import MAX_NAME_LIST_BYTES, MAX_PHOTO_BYTES
from village.terminal.read_files import read_bytes
from village.words import Text, VillageError

# A mistyped path must not be printed as a player's name. We take an argument for a path if it has
# the extension of a list or a document, such as ".csv". If it has no comma, semicolon or line
# break, then any other extension, as in "class.tx", or a slash is enough.
_FILE_NAME = re.compile(
    r".*\.(txt|[ct]sv|xlsx?|ods|numbers|docx?|pdf)|[^,;\n]*(\.[a-z]\w{1,4}|[/\\][^,;\n]*)",
    re.IGNORECASE,
)
# The first bytes of an .xls or a .doc, of rich text or JSON, and of a web page.
_DOCUMENT_STARTS = (b"\xd0\xcf\x11\xe0", b"{", b"<")


def read_names(argument: str) -> list[str]:
    """Return the names, in their order. Raises VillageError."""
    # We avoid `Path.exists`, which raises if the argument is too long to be a file name.
    if os.path.exists(argument):  # noqa: PTH110
        source = argument
        # We read past the size limit for lists, so that the owner of a large workbook is told to
        # save it as CSV, and not that it is too large.
        data = read_bytes(argument, MAX_PHOTO_BYTES)
        if _is_a_document(data):
            raise VillageError(Text("error.names_document", name=source))
    elif _FILE_NAME.fullmatch(argument):
        raise VillageError(Text("error.names_missing", name=argument))
    else:
        source = "--names"
        data = os.fsencode(argument)

    if len(data) > MAX_NAME_LIST_BYTES:
        raise too_large(source, MAX_NAME_LIST_BYTES)
    text = decode(data, source)[0] if data else ""
    return parse_names(text, source)


def _is_a_document(data: bytes) -> bool:
    """Whether a file is something other than plain text. An .xlsx, an .ods and a .docx are zips."""
    return is_zip(data) or is_picture(data) or data.lstrip().startswith(_DOCUMENT_STARTS)
