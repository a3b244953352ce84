"""A step that a phone can take next, which `templates/controls.html` shows as a button."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto

from village.words import Text


class Control(StrEnum):
    """How a step is shown on the page. The templates compare these values."""

    LINK = auto()
    # This is a button that posts a form with no fields.
    FORM = auto()
    # This is a button that takes or chooses a photo, and uploads the photo.
    CAMERA = auto()
    # This is the Roll button, which ignores taps for a moment after each roll.
    ROLL = auto()
    # This is a form in which a player picks the faces of two real dice.
    REAL_DICE = auto()


@dataclass(frozen=True)
class NextStep:
    control: Control
    url: str
    text: Text
    # This names one of the glyphs in the template `pictures.html`.
    icon: str
    # If the text names a sheet that has no player, this is the address of its handwritten name.
    name_picture: str | None = None


def link_step(url: str, text: Text, icon: str) -> NextStep:
    return NextStep(Control.LINK, url, text, icon)


def form_step(url: str, text: Text, icon: str) -> NextStep:
    return NextStep(Control.FORM, url, text, icon)


def camera_step(url: str, text: Text) -> NextStep:
    return NextStep(Control.CAMERA, url, text, "camera")
