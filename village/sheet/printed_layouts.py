"""Every layout that a release has printed. Lengths are in sheet millimetres.

Sheets that people have printed must stay readable for ever, so these numbers never change. A new
layout needs markers of its own, because the markers tell the scanner which layout a photo shows.

Any two markers in this file differ in at least four small squares, even if one of them is turned or
mirrored. The scanner can therefore correct one square that it misreads.
"""

from __future__ import annotations

from village.game.board import BASIC
from village.game.rules import SETUP, TURNS
from village.sheet.layout import MARKER_SIDE, Box, Layout, Marker

# The boxes of each field, by the field's name, as in `Layout.fields`.
Fields = dict[str, tuple[Box, ...]]


def _marker(x: float, y: float, rows: str) -> Marker:
    return Marker(Box(x, y, MARKER_SIDE, MARKER_SIDE), tuple(rows.split()))


def _digit_boxes(x: float, y: float, count: int) -> tuple[Box, ...]:
    """Return a row of boxes, one for each digit. The row's top left corner is at `x`, `y`."""
    return tuple(
        Box(round(x + 8 * place, 2), round(y, 2), width=7.6, height=8.4) for place in range(count)
    )


def _dice_fields(turn: int, x: float, y: float) -> Fields:
    first_die, second_die = _digit_boxes(x, y, count=2)
    return {f"die.{turn}.1": (first_die,), f"die.{turn}.2": (second_die,)}


def _fields_in_a_table() -> Fields:
    """Return the fields of layout 1, in which each turn is one line of a table.

    The setup's line is on top. Below it, three blocks of three turns stand side by side.
    """
    fields: Fields = {"name": (Box(x=75, y=0.5, width=42, height=8.5),)}
    fields |= _dice_fields(SETUP, 6.5, 132)
    for turn in TURNS[1:]:
        block, line = divmod(turn - 1, 3)
        left = 44.5 * block
        top = 143.4 + 9.4 * line
        fields |= _dice_fields(turn, left + 6.5, top)
        fields[f"score.{turn}"] = _digit_boxes(left + 25.2, top, count=2)
    for place, project in enumerate(BASIC):
        tick_box = Box(x=87.3 + 18.5 * place, y=133, width=5.5, height=5.5)
        fields[f"bonus.{project.word}"] = (tick_box,)
    fields["squares"] = _digit_boxes(69.7, 172.6, count=2)
    fields["total"] = _digit_boxes(106.2, 172.6, count=3)
    return fields


def _fields_along_a_road() -> Fields:
    """Return the fields of layout 2, in which each turn is a stop on a road.

    A turn has its dice above the road and its score below. The road crosses the sheet twice, with
    six stops each time. Its last two stops are the squares and the total.
    """
    fields: Fields = {"name": (Box(x=41, y=3.2, width=43, height=9.2),)}
    for turn in TURNS:
        stretch, stop = divmod(turn, 6)
        left = 5.6 + 20.2 * stop
        top = 133.4 + 25.2 * stretch
        fields |= _dice_fields(turn, left, top)
        if turn != SETUP:
            fields[f"score.{turn}"] = _digit_boxes(left, top + 13.2, count=2)
    for place, project in enumerate(BASIC):
        tick_box = Box(x=89.8 + 10.4 * place, y=186.4, width=5.5, height=5.5)
        fields[f"bonus.{project.word}"] = (tick_box,)
    fields["squares"] = _digit_boxes(86, 171.8, count=2)
    fields["total"] = _digit_boxes(105, 171.8, count=3)
    return fields


# The first design, which we no longer print.
LAYOUT_1 = Layout(
    version=1,
    # These are the markers 0, 1, 2, 4, 6 and 7 of ArUco's dictionary 4X4_50.
    markers=(
        _marker(0, 0, ".#.. #.#. ##.. ##.#"),
        _marker(121, 0, "#### .... .##. .#.#"),
        _marker(0, 119.5, "##.. ##.. ##.# ..#."),
        _marker(121, 119.5, "#.#. #.## .##. ...#"),
        _marker(0, 187, ".##. ...# ##.# ...#"),
        _marker(121, 187, "..## #.## .... ##.#"),
    ),
    fields=_fields_in_a_table(),
    name_code=None,
)
# The design with a landscape, a road of turns, and a code for the player's name.
LAYOUT_2 = Layout(
    version=2,
    # These are the markers 15, 19, 20, 23, 26 and 27 of the same dictionary.
    markers=(
        _marker(1.7, 5, "##.# #..# ##.. ...#"),
        _marker(119.3, 5, "#... #..# .#.# ...."),
        _marker(1.7, 121.4, ".### #..# .### .#.."),
        _marker(119.3, 121.4, "..#. ..#. .### ##.#"),
        _marker(1.7, 185.4, ".#.# ..## ...# #.##"),
        _marker(119.3, 185.4, ".#.# #.#. #.#. #.##"),
    ),
    fields=_fields_along_a_road(),
    name_code=Box(x=86, y=0.4, width=30, height=12),
)
# Every layout, by its version.
LAYOUTS = {layout.version: layout for layout in (LAYOUT_1, LAYOUT_2)}
# This is the only layout that we still print.
CURRENT_LAYOUT = LAYOUT_2
