"""Draws the curve of wrong results against questions, for the benchmark in risk.py."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from village.reports.easel import Canvas, encoded
from village.sheet.art import INK
from village.sheet.typefaces import Face

WIDTH_PX = 760
HEIGHT_PX = 440
# The edges of the plot, within the picture.
LEFT_PX = 60
RIGHT_PX = 730
TOP_PX = 50
BOTTOM_PX = 380
# The plot shows up to this share of sheets that ask, and up to this many wrong results.
MAX_ASKED_PERCENT = 16
MAX_WRONG = 40
TEXT_PX = 15
DOT_PX = 10
GRID_COLOUR = "#e2e2e2"
TOTALS_COLOUR = "#b3261e"
ACCUSATIONS_COLOUR = "#1f5fa8"


class CurvePoint(NamedTuple):
    """What one way of asking does to rightly played sheets."""

    asked_share: float
    wrong_totals: int
    accusations: int


def chart(points: Mapping[float, CurvePoint], chosen_threshold: float, earlier: CurvePoint) -> bytes:
    """Returns a PNG of the points, which are given by their thresholds, and of the earlier reader."""
    canvas = Canvas(WIDTH_PX, HEIGHT_PX, "white")
    _draw_axes(canvas)
    shown = [point for point in points.values() if 100 * point.asked_share <= MAX_ASKED_PERCENT]
    _draw_curve(canvas, [(point.asked_share, point.wrong_totals) for point in shown], TOTALS_COLOUR)
    _draw_curve(canvas, [(point.asked_share, point.accusations) for point in shown], ACCUSATIONS_COLOUR)

    _draw_dot(canvas, earlier.asked_share, earlier.wrong_totals, TOTALS_COLOUR, fill="white")
    _draw_dot(canvas, earlier.asked_share, earlier.accusations, ACCUSATIONS_COLOUR, fill="white")
    _draw_label(canvas, earlier, "the earlier reader")
    _draw_label(canvas, points[chosen_threshold], f"our threshold, {chosen_threshold:.1%}")

    canvas.text(RIGHT_PX - 10, TOP_PX + 20, "wrong totals given as certain", TEXT_PX, TOTALS_COLOUR, Face.BOLD, "right")
    canvas.text(RIGHT_PX - 10, TOP_PX + 42, "players wrongly blamed", TEXT_PX, ACCUSATIONS_COLOUR, Face.BOLD, "right")
    return encoded(canvas.rgb(HEIGHT_PX), ".png", "village")


def _position(asked_share: float, wrong: float) -> tuple[float, float]:
    x = LEFT_PX + (RIGHT_PX - LEFT_PX) * 100 * asked_share / MAX_ASKED_PERCENT
    y = BOTTOM_PX - (BOTTOM_PX - TOP_PX) * wrong / MAX_WRONG
    return x, y


def _draw_axes(canvas: Canvas) -> None:
    for percent in range(0, MAX_ASKED_PERCENT + 1, 2):
        x, _ = _position(percent / 100, 0)
        canvas.outline([(x, TOP_PX), (x, BOTTOM_PX)], GRID_COLOUR, 1)
        canvas.text(x, BOTTOM_PX + 18, f"{percent}%", TEXT_PX, INK, align="center")
    for wrong in range(0, MAX_WRONG + 1, 10):
        _, y = _position(0, wrong)
        canvas.outline([(LEFT_PX, y), (RIGHT_PX, y)], GRID_COLOUR, 1)
        canvas.text(LEFT_PX - 12, y, str(wrong), TEXT_PX, INK, align="right")
    canvas.text(LEFT_PX, TOP_PX - 25, "Wrong results with no question, on simulated sheets", TEXT_PX, INK, Face.BOLD)
    canvas.text((LEFT_PX + RIGHT_PX) / 2, BOTTOM_PX + 42, "sheets that ask", TEXT_PX, INK, Face.BOLD, "center")


def _draw_curve(canvas: Canvas, points: list[tuple[float, int]], colour: str) -> None:
    shown = [(asked_share, wrong) for asked_share, wrong in points if wrong <= MAX_WRONG]
    for start, end in pairwise(shown):
        canvas.outline([_position(*start), _position(*end)], colour, 2)
    for asked_share, wrong in shown:
        _draw_dot(canvas, asked_share, wrong, colour, fill=colour)


def _draw_dot(canvas: Canvas, asked_share: float, wrong: int, colour: str, fill: str) -> None:
    x, y = _position(asked_share, wrong)
    canvas.box(x - DOT_PX / 2, y - DOT_PX / 2, DOT_PX, DOT_PX, fill, colour, thick=2)


def _draw_label(canvas: Canvas, point: CurvePoint, words: str) -> None:
    """Writes the words above the point's two dots, with a line that leads down to the dots."""
    x, y = _position(point.asked_share, max(point.wrong_totals, point.accusations))
    canvas.outline([(x, y - DOT_PX), (x, y - 6 * DOT_PX)], INK, 1)
    canvas.text(x - DOT_PX, y - 7 * DOT_PX, words, TEXT_PX, INK)
