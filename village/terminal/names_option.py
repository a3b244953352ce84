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

# An argument was meant as a file if it ends like a list or a spreadsheet. Without a comma, it was
# also meant as a file if it has any other ending, as "class.tx" has, or if it has a slash.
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
        # A workbook may be larger than any list, and its owner needs other advice than its size.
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
    """Whether a file is something else than plain text. An .xlsx, an .ods and a .docx are zips."""
    return is_zip(data) or is_picture(data) or data.lstrip().startswith(_DOCUMENT_STARTS)
