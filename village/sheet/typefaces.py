"""The typefaces of the sheet, the web page and the pictures.

Each typeface is installed as a Python package, and is under the SIL Open Font License.
"""

from __future__ import annotations

from enum import Enum, StrEnum, auto
from importlib.resources import files


class Face(Enum):
    """The style of a text in a picture, such as a score card.

    PLAIN and BOLD are set in Roboto, which has more alphabets for players' names than the display
    typeface has.
    """

    PLAIN = auto()
    BOLD = auto()
    DISPLAY = auto()


class Typeface(StrEnum):
    """A typeface of the web page. Its value names the file that the page loads: `display.ttf`."""

    # Headings and big numbers are set in Lilita One.
    DISPLAY = auto()
    # Sentences are set in Nunito.
    TEXT = auto()

    @property
    def package(self) -> str:
        return _PACKAGES[self]

    def read(self) -> bytes:
        """Return the bytes of the TrueType file."""
        path = files(self.package) / "files" / _FILE_NAMES[self]
        return path.read_bytes()

    def licence(self) -> bytes:
        return (files(self.package) / "LICENSE").read_bytes()


_PACKAGES = {
    Typeface.DISPLAY: "fontpkg_lilita_one",
    Typeface.TEXT: "fontpkg_nunito",
}
_FILE_NAMES = {
    Typeface.DISPLAY: "LilitaOne-Regular.ttf",
    Typeface.TEXT: "Nunito[wght].ttf",
}
