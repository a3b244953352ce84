"""The typefaces of the sheet, the page and the pictures. Each is a package, under the SIL Open Font License."""

from __future__ import annotations

from enum import Enum, StrEnum, auto
from importlib.resources import files


class Face(Enum):
    """The letters of a picture. Its sentences and names are in Roboto, which has more alphabets."""

    PLAIN = auto()
    BOLD = auto()
    DISPLAY = auto()


class Typeface(StrEnum):
    """The values name the files that the page loads, like `display.ttf`."""

    # Headings and big numbers: Lilita One.
    DISPLAY = auto()
    # The page's sentences: Nunito.
    TEXT = auto()

    @property
    def package(self) -> str:
        return {Typeface.DISPLAY: "fontpkg_lilita_one", Typeface.TEXT: "fontpkg_nunito"}[self]

    def read(self) -> bytes:
        name = {Typeface.DISPLAY: "LilitaOne-Regular.ttf", Typeface.TEXT: "Nunito[wght].ttf"}[self]
        return (files(self.package) / "files" / name).read_bytes()

    def licence(self) -> bytes:
        return (files(self.package) / "LICENSE").read_bytes()
