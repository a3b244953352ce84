"""One player's way of drawing a village as pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.art import forests, houses, lakes, squares
from training.simulator.art.parts import Material, Part, Picture, as_unit, lines, placed
from training.simulator.handwriting import Hand, Motif
from training.simulator.pens import Paper, Pen, centred, random_pen
from training.simulator.strokes import Strokes, box, extent, freehand, leaning, resample, warped
from village.game.board import PROJECTS, Project
from village.reading.mark_classes import Shape
from village.sheet.layout import Box

# Each colour lists its channels in OpenCV's order, which is BGR.
RED = (55, 50, 215)
ORANGE = (40, 140, 245)
YELLOW = (70, 220, 248)
PINK = (185, 150, 245)
PURPLE = (160, 70, 135)
BROWN = (45, 85, 135)
GREY = (150, 150, 150)
GREENS = ((60, 130, 35), (80, 190, 100), (110, 215, 160))
BLUES = ((190, 90, 35), (225, 165, 70), (240, 205, 140))
COLOURS = {
    Material.ROOF: (RED, RED, ORANGE, BROWN, PURPLE, GREY),
    Material.WALL: (YELLOW, YELLOW, ORANGE, PINK, RED, BROWN, BLUES[2], GREY),
    Material.WOOD: (BROWN,),
    Material.LEAF: GREENS,
    Material.WATER: BLUES,
    Material.STONE: (GREY, GREY, YELLOW, ORANGE, BROWN, PURPLE),
}
# An artist who gives a project one colour uses the colour of this material.
MAIN_MATERIALS = dict(zip(PROJECTS, (Material.ROOF, Material.LEAF, Material.WATER, Material.STONE), strict=True))
PICTURES: dict[Project, Callable[[Generator], Picture]] = {
    Project.HOUSE: houses.house,
    Project.FOREST: forests.forest,
    Project.LAKE: lakes.lake,
    Project.SQUARE: squares.square,
}


class Colouring(Enum):
    NONE = auto()
    # Each part has the colour of its material: a red roof on yellow walls.
    BY_PART = auto()
    # The whole of a picture has its project's colour.
    BY_PROJECT = auto()
    # Some parts, such as roofs and water, are shaded with the pen that drew them.
    SAME_PEN = auto()
    # The cell behind the picture is coloured too, nearly up to its lines.
    WHOLE_CELL = auto()


# The share of artists who use each kind of `Colouring`, in the order above.
COLOURING_SHARES = (0.36, 0.24, 0.14, 0.14, 0.12)


class Artist:
    """An artist's traits are chosen once, and hold for the whole sheet."""

    def __init__(self, hand: Hand, rng: Generator) -> None:
        self.hand = hand
        self.rng = rng
        # The probability that a picture is a new design. Otherwise it repeats the last design of its project.
        self.inventiveness = float(rng.choice([0, 0.3, 1, 1]))
        # The probability that a new house or forest is taken from Quick, Draw!, if that data set is loaded.
        self.public_share = float(rng.choice([0, 0.3, 0.9]))
        # Whether neighbouring cells of lake get one shore between them.
        self.shares_shores = rng.random() < 0.5
        # Whether pictures use the whole cell, and so run into the place of the turn number.
        self.fills_cells = rng.random() < 0.4
        self.colouring = list(Colouring)[rng.choice(len(Colouring), p=COLOURING_SHARES)]
        self.crayon = self._take_crayon()
        # Whether the outlines are in the player's pen. Otherwise they are in the colours of the picture.
        self.draws_outlines = self.colouring not in (Colouring.BY_PART, Colouring.BY_PROJECT) or rng.random() < 0.75
        self.stroke_degrees = rng.uniform(0, 180)
        # The strokes of colouring are this many widths of the crayon apart.
        self.stroke_pitch = rng.uniform(0.35, 1.7)
        self._palette = self._new_palette()
        self._designs: dict[Project, Picture] = {}

    @property
    def uses_colours(self) -> bool:
        return self.colouring not in (Colouring.NONE, Colouring.SAME_PEN)

    def _take_crayon(self) -> Pen:
        """Return a felt tip, a wax crayon or a coloured pencil, of any colour."""
        pen = random_pen(self.rng, str(self.rng.choice(["felt tip", "crayon", "pencil"])))
        return replace(pen, width_mm=max(pen.width_mm, 0.6), opacity=pen.opacity * self.rng.uniform(0.55, 1))

    def _new_palette(self) -> dict[Material, tuple[int, int, int]]:
        return {material: colours[self.rng.integers(len(colours))] for material, colours in COLOURS.items()}

    def motif(self, project: Project) -> Motif:
        """Return the motif that labels a project's pictures.

        `draw` makes the pictures themselves. The motif's own strokes have no colour, and are used only for a drawing
        that is rubbed out or scribbled over.
        """

        def outlines() -> Strokes:
            return [part.outline for part in self._by_hand(PICTURES[project](self.rng))]

        return Motif(Shape(PROJECTS.index(project)), project.value, outlines)

    def draw(self, paper: Paper, project: Project, pen: Pen, room: Box, whole_cell: Box, size: float) -> Box:
        """Draw one picture, and return where it went.

        `room` is the part of `whole_cell` that is meant for drawing, and `size` is the share of it to fill.
        """
        rng = self.rng
        if self.fills_cells:
            room, size = whole_cell, min(size, 0.95)
        if project is Project.LAKE and self.shares_shores:
            # `draw_shores` adds the shore and the colour, once all the lakes are known.
            place = centred(*room.centre, 0.6 * room.width, 0.55 * room.height)
            water = placed(self._design(project), np.array(place[2:]), *place.centre)
            if water:
                paper.draw([part.outline for part in water], self._fine(pen, place))
            return place

        picture = self._by_hand(self._design(project))
        natural = extent([part.outline for part in picture])
        fit = np.array(room[2:]) / natural
        scale = np.minimum(fit, fit.min() * rng.uniform(1, 1.25)) * size
        place = centred(*(room.centre + rng.normal(0, 0.035, 2) * room[2:]), *(natural * scale))
        picture = placed(picture, scale, *place.centre)
        if self.colouring is Colouring.WHOLE_CELL:
            self._colour_cell(paper, project, whole_cell)
        self._colour_parts(paper, project, picture, pen)
        self._draw_lines(paper, project, picture, self._fine(pen, place))
        return place

    def _design(self, project: Project) -> Picture:
        if project not in self._designs or self.rng.random() < self.inventiveness:
            self._designs[project] = self._new_design(project)
            if project is Project.HOUSE and self.colouring is Colouring.BY_PART:
                self._palette |= {Material.WALL: self._new_palette()[Material.WALL]}
        return self._designs[project]

    def _new_design(self, project: Project) -> Picture:
        if project is Project.LAKE and self.shares_shores:
            return lakes.open_water(self.rng)
        if project in (Project.HOUSE, Project.FOREST) and self.rng.random() < self.public_share:
            strokes = self.hand.public_drawing(project)
            if strokes:
                # A public drawing has no parts, so we colour in the stroke with the largest bounding box.
                largest = max(strokes, key=lambda stroke: float(np.prod(np.ptp(stroke, axis=0))))
                main = MAIN_MATERIALS[project]
                return as_unit([Part(stroke, main if stroke is largest else None) for stroke in strokes])
        return PICTURES[project](self.rng)

    def _by_hand(self, picture: Picture) -> Picture:
        """Return a design as it comes out this time, with a tremor, a bend and a lean."""
        strokes = freehand([part.outline for part in picture], self.rng)
        strokes = warped(strokes, self.rng, self.rng.uniform(0.004, 0.02))
        strokes = leaning(strokes, self.hand.tilt + self.rng.normal(0, 3), self.hand.slant / 3)
        return as_unit([part._replace(outline=stroke) for part, stroke in zip(picture, strokes, strict=True)])

    def _fine(self, pen: Pen, place: Box) -> Pen:
        """Return the pen, made no wider than the details of a picture of this size allow."""
        return replace(pen, width_mm=min(pen.width_mm, max(place.width, place.height) / 17))

    def _crayon_for(self, material: Material) -> Pen:
        return replace(self.crayon, colour=self._palette[material])

    def _colour(self, paper: Paper, outlines: Strokes, pen: Pen) -> None:
        degrees = self.stroke_degrees + self.rng.normal(0, 15)
        paper.colour_in(outlines, pen, degrees, pen.width_mm * self.stroke_pitch)

    def _colour_cell(self, paper: Paper, project: Project, whole_cell: Box) -> None:
        (left, top), _, (right, bottom), _ = whole_cell.inset(whole_cell.width * self.rng.uniform(0, 0.07)).corners
        edge = warped([resample(box(left, top, right, bottom), 1)], self.rng, 0.3, 0.3)
        crayon = self._crayon_for(MAIN_MATERIALS[project])
        self._colour(paper, edge, replace(crayon, opacity=0.7 * crayon.opacity))

    def _colour_parts(self, paper: Paper, project: Project, picture: Picture, pen: Pen) -> None:
        areas = [(part.outline, part.material) for part in picture if part.material]
        if not areas or self.colouring in (Colouring.NONE, Colouring.WHOLE_CELL):
            return
        if self.colouring is Colouring.BY_PROJECT:
            outlines = [outline for outline, _ in areas]
            large = [outline for outline in outlines if _area(outline) > 0.3 * max(map(_area, outlines))]
            self._colour(paper, large, self._crayon_for(MAIN_MATERIALS[project]))
            return
        for outline, material in areas:
            if self.colouring is Colouring.BY_PART:
                self._colour(paper, [outline], self._crayon_for(material))
            elif material in (Material.ROOF, Material.LEAF, Material.WATER, Material.WOOD):
                self._shade(paper, [outline], pen)

    def _shade(self, paper: Paper, outlines: Strokes, pen: Pen) -> None:
        light_pen = replace(pen, width_mm=min(pen.width_mm, 0.5), opacity=0.75 * pen.opacity)
        paper.colour_in(outlines, light_pen, self.stroke_degrees, 0.2 + 0.6 * self.stroke_pitch)

    def _draw_lines(self, paper: Paper, project: Project, picture: Picture, pen: Pen) -> None:
        if self.draws_outlines:
            paper.draw([part.outline for part in picture], pen)
            return
        for part in picture:
            material = part.material if self.colouring is Colouring.BY_PART else None
            crayon = self._crayon_for(material or MAIN_MATERIALS[project])
            paper.draw([part.outline], replace(crayon, width_mm=min(crayon.width_mm, 0.7)))

    def draw_shores(self, paper: Paper, lake_cells: Sequence[int], whole_cells: Sequence[Box], pen: Pen) -> None:
        """Draw one shore around each group of lakes, if that is this artist's way."""
        if not self.shares_shores or not lake_cells:
            return
        shores = lakes.shared_shores({cell: whole_cells[cell] for cell in lake_cells}, whole_cells, self.rng)
        if self.colouring is Colouring.SAME_PEN:
            self._shade(paper, shores, pen)
        elif self.uses_colours:
            self._colour(paper, shores, self._crayon_for(Material.WATER))
        self._draw_lines(paper, Project.LAKE, lines(shores), pen)


def _area(outline: np.ndarray) -> float:
    return float(cv2.contourArea(outline.astype(np.float32)))
