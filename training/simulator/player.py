"""A simulated player with a pen, marking the cells of a village."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from training.simulator import shapes, signs
from training.simulator.art.artist import Artist
from training.simulator.habits import Habit
from training.simulator.handwriting import Hand, Motif
from training.simulator.library import Glyph, Library
from training.simulator.pens import BRIGHT, DARK, Paper, Pen, centred, random_pen
from training.simulator.strokes import extent, hatching, line, moved, scribble, unit
from village.game.board import PROJECTS, Project
from village.game.rules import LAST_TURN
from village.reading.mark_classes import Shape
from village.sheet.layout import Box

# Initials in English, French, German, Spanish and Polish, for house, forest, lake and square.
INITIALS = ("hfls", "mflp", "hwsp", "cblp", "dljp")


class Cell(NamedTuple):
    """A cell of any board. Only our own sheet has a `turn_box`."""

    whole: Box
    symbol: Box
    turn_box: Box | None = None


class Player:
    """A `messy` player crosses lines, rubs out pencil, and scribbles drawings out to draw them again."""

    def __init__(
        self,
        library: Library,
        rng: Generator,
        messy: bool,
        kind: str | None = None,
        habits: frozenset[Habit] = frozenset(),
    ) -> None:
        self.rng, self.messy, self.habits = rng, messy, habits
        self.hand = Hand(library, rng, habits)
        self._take_pens(kind)
        self.motifs = dict(zip(PROJECTS, self._choose_motifs(), strict=True))
        self.unused_motif = self._choose_unused_motif() if Habit.EMPTIES_STRUCK in habits else None
        self.fill = rng.uniform(0.25, 1) if rng.random() < 0.1 or Habit.COLOUR_ONLY in habits else 0.0
        self.drawing_size = rng.uniform(0.68, 1.08 if messy else 0.95)
        if Habit.SLOPPY in habits and rng.random() < 0.5:
            self.drawing_size = rng.uniform(0.42, 0.7) if rng.random() < 0.7 else rng.uniform(1, 1.2)
        if Habit.SMALL in habits:
            self.drawing_size = rng.uniform(0.28, 0.6)
        if Habit.OVER_LINES in habits:
            self.drawing_size = rng.uniform(0.85, 1.15)
        if Habit.TURN_INSIDE in habits:
            self.drawing_size, self.fill = max(self.drawing_size, 0.75), min(self.fill, 0.3)
        self.digit_size = rng.uniform(0.6, 1.0 if messy else 0.85)
        self.stray = 0.075 if messy else 0.045
        self.shading = rng.uniform(20, 160), rng.uniform(0.9, 2.2), rng.random() < 0.4
        # Where this player puts a turn number that has no box, from (-1, -1) at the cell's top left, and its height.
        self.corner = np.array([(1, 1), (-1, -1), (-1, 1), (1, -1), (1, 1), (1, 0), (0, 1)][rng.integers(7)])
        self.turn_height = rng.uniform(0.2, 0.34)
        # A hurried hand writes larger, and minds the lines of a box less.
        self.digit_stray = self.stray
        if Habit.HASTY in habits:
            self.digit_size = rng.uniform(0.6, 1.12)
            self.digit_stray = rng.uniform(0.05, 0.11)
        self.artist = Artist(self.hand, rng) if Habit.PICTURES in habits else None
        if self.artist:
            self.motifs = {project: self.artist.motif(project) for project in PROJECTS}
            self.drawing_size = rng.uniform(0.75, 1.05)
        if self.artist and self.artist.uses_colours:
            # Somebody with a box of colours draws outlines, and writes, with something dark.
            self.pen = random_pen(rng, str(rng.choice(["pencil", "ballpoint"])))
            if rng.random() < 0.25:
                self.pen = replace(random_pen(rng, "felt tip"), colour=DARK[0])
            self.pens = dict.fromkeys(PROJECTS, self.pen)

    def _take_pens(self, kind: str | None) -> None:
        rng = self.rng
        self.pen = random_pen(rng, kind)
        if Habit.SLOPPY in self.habits and rng.random() < 0.4 and self.pen.kind in ("pencil", "ballpoint"):
            self.pen = replace(self.pen, width_mm=rng.uniform(0.2, 0.35), opacity=rng.uniform(0.4, 0.7))
        colours = self.pen.kind in ("felt tip", "crayon") and rng.random() < 0.5 and not kind
        self.pens = {project: random_pen(rng, self.pen.kind) if colours else self.pen for project in PROJECTS}
        if colours and rng.random() < 0.6:
            self.pen = random_pen(rng, str(rng.choice(["pencil", "ballpoint"])))
        if Habit.COLOUR_ONLY in self.habits:
            red_green_blue_orange = (BRIGHT[3], BRIGHT[8], BRIGHT[7], BRIGHT[6])
            felt_tips = [replace(random_pen(rng, "felt tip"), colour=colour) for colour in red_green_blue_orange]
            self.pens = dict(zip(PROJECTS, felt_tips, strict=True))

    def _choose_motifs(self) -> list[Motif]:
        rng, hand = self.rng, self.hand
        characters = hand.characters()
        if Habit.COLOUR_ONLY in self.habits:
            return [hand.project_motif(Project.LAKE)] * len(PROJECTS)
        if Habit.DIGIT_SIGNS in self.habits:
            return [hand.digit_motif(int(digit)) for digit in rng.permutation(10)[: len(PROJECTS)]]
        if Habit.LETTERS in self.habits:
            initials = INITIALS[rng.integers(len(INITIALS))]
            latin = [f"sign:latin.{ord(letter) - ord('a') + 1:02}" for letter in initials]
            if set(latin) <= set(characters):
                return [hand.character_motif(label) for label in latin]
            if not characters:
                capitals = [letter if letter in signs.CAPITALS else "T" for letter in initials.upper()]
                return [hand.exemplar_motif(Shape.SIGN, letter, signs.capital(letter)) for letter in capitals]
        if self.habits & {Habit.LETTERS, Habit.SIGNS}:
            if characters and (Habit.LETTERS in self.habits or rng.random() < 0.6):
                return [hand.character_motif(label) for label in rng.choice(characters, len(PROJECTS), replace=False)]
            return [hand.invented_motif() for _ in PROJECTS]
        return [hand.project_motif(project) for project in PROJECTS]

    def _choose_unused_motif(self) -> Motif:
        rng, chance = self.rng, self.rng.random()
        if chance < 0.3 and self.motifs[Project.SQUARE].shape is not Shape.CROSS:
            return self.hand.cross_motif()
        if chance < 0.42:
            return Motif(Shape.UNKNOWN, "scribble", lambda: scribble(rng))
        return self.hand.line_motif(float(rng.choice([45, 50, 55, 135, 0])))

    def earlier_player(self) -> Player:
        """Whoever used this sheet before it was wiped, with the same pen or another of its kind."""
        earlier = Player(self.hand.library, self.rng, False, self.pen.kind)
        if self.rng.random() < 0.5:
            earlier.pen, earlier.pens = self.pen, self.pens
        return earlier

    def rubs_out(self) -> bool:
        return self.messy and self.pen.kind == "pencil" and self.rng.random() < 0.12

    def mark(self, paper: Paper, project: Project | None, turn: int | None, cell: Cell) -> None:
        """One cell of a finished game."""
        motif = self.motifs[project] if project else self.unused_motif
        self.mark_as(paper, motif, self.pens[project] if project else self.pen, turn, cell)

    def mark_as(self, paper: Paper, motif: Motif | None, pen: Pen, turn: int | Glyph | None, cell: Cell) -> Box | None:
        """A drawing and its turn number. Returns where the number went."""
        inside = Habit.TURN_INSIDE in self.habits
        room = cell.symbol
        if turn is not None and not inside and (Habit.TURN_CORNER in self.habits or not cell.turn_box):
            x, y = np.array(cell.whole.centre) - self.corner * 0.09 * cell.whole.width
            room = centred(x, y, 0.66 * cell.whole.width, 0.66 * cell.whole.height)
        if motif is self.unused_motif and self.rng.random() < 0.5 and self.corner[0] > 0:
            room = cell.whole
        if Habit.OVER_LINES in self.habits:
            room = cell.whole
        if self.artist and motif and motif in self.motifs.values():
            size = self.drawing_size * self.rng.uniform(0.88, 1.12)
            drawn = self.artist.draw(paper, Project(motif.family), pen, room, cell.whole, size)
        else:
            drawn = self.draw(paper, motif, pen, room)
        if turn is None:
            return None
        if isinstance(turn, int) and Habit.TURNS_FROM_ONE in self.habits:
            turn = self.hand.digit(turn + 1) if turn < LAST_TURN else self._ten()
        if isinstance(turn, int):
            turn = signs.roman(turn) if turn and Habit.ROMAN_TURNS in self.habits else self.hand.digit(turn)
        return self._number(paper, turn, cell, drawn if inside else None)

    def _ten(self) -> Glyph:
        """In the hand's own strokes, or in procedural ones if its digits are pictures."""
        one, zero = (self.hand.digit(value) for value in (1, 0))
        if not (isinstance(one, list) and isinstance(zero, list)):
            one, zero = (shapes.digit(value, self.rng, 0) for value in (1, 0))
        apart = (extent(one)[0] + extent(zero)[0]) * 0.4 + self.rng.uniform(0.08, 0.25)
        return unit(moved(one, np.array([0.8, 1]), 0, 0) + moved(zero, np.array([0.8, 1]), apart, 0))

    def draw(self, paper: Paper, motif: Motif | None, pen: Pen, box: Box) -> Box:
        rng = self.rng
        size = self.drawing_size * rng.uniform(0.88, 1.12)
        mistake = self.motifs[PROJECTS[rng.integers(len(PROJECTS))]]
        if self.rubs_out():
            paper.write(mistake.make(), box, self.pen.rubbed_out(rng), size, self.stray)
        if motif is None:
            return box
        glyph, pen = motif.make(), replace(pen, opacity=pen.opacity * rng.uniform(0.85, 1))
        if Habit.UNEVEN in self.habits:
            pressure, width = rng.uniform(0.4, 1), rng.uniform(0.7, 1.5)
            smear_mm = float(rng.choice([0, 0.1, 0.25]))
            pen = replace(pen, opacity=pen.opacity * pressure, width_mm=pen.width_mm * width, smear_mm=smear_mm)
        if self.messy and rng.random() < 0.03:
            return paper.redraw(mistake.make(), glyph, box, pen)
        closed = motif.family in ("H", "F", "L", "S")
        stray = self.stray / 2 if Habit.OVER_LINES in self.habits else self.stray
        place = paper.write(glyph, box, pen, size, stray, self.fill * closed)
        if closed and isinstance(glyph, list):
            self._decorate(paper, glyph, place, pen)
        return place

    def _decorate(self, paper: Paper, strokes: list[np.ndarray], place: Box, pen: Pen) -> None:
        scale = np.array([place.width, place.height]) / extent(strokes)
        if Habit.SHADED in self.habits and Habit.TURN_INSIDE not in self.habits:
            degrees, pitch_mm, joined = self.shading
            outline = moved(strokes, scale, *place.centre)
            if lines := hatching(outline, degrees + self.rng.normal(0, 6), pitch_mm, joined):
                paper.draw(lines, replace(pen, width_mm=min(pen.width_mm, pitch_mm / 2.2)))
        if Habit.DOUBLE_LINES in self.habits:
            paper.draw(moved(strokes, scale * 0.7, *place.centre), pen)
        if Habit.FACES in self.habits:
            paper.draw(moved(signs.face(self.rng), scale, *place.centre), replace(pen, width_mm=pen.width_mm * 0.7))

    def _number(self, paper: Paper, glyph: Glyph, cell: Cell, inside: Box | None) -> Box:
        rng, whole = self.rng, cell.whole
        size, stray = rng.uniform(0.9, 1.1), 0.06
        if inside:
            height = max(0.17 * whole.height, inside.height * (0.13 + self.turn_height))
            box = centred(
                inside.centre[0], inside.centre[1] + inside.height * rng.uniform(0, 0.13), 0.8 * height, height
            )
        elif cell.turn_box and Habit.TURN_CORNER not in self.habits:
            box, size, stray = cell.turn_box, self.digit_size * rng.uniform(0.88, 1.14), self.digit_stray
        else:
            height = self.turn_height * whole.height
            # Our sheet's points are printed at the top right.
            corner = np.array([-1, -1]) if cell.turn_box and tuple(self.corner) == (1, -1) else self.corner
            x, y = whole.centre + corner * (np.array([whole.width - 0.8 * height, whole.height - height]) * 0.43)
            box = centred(x, y, 0.8 * height, height)
        if self.rubs_out() and rng.random() < 0.5:
            paper.write(self.hand.digit(int(rng.integers(10))), box, self.pen.rubbed_out(rng), size, stray)
        place = paper.write(glyph, box, self.pen, size, stray)
        if Habit.RINGED in self.habits and not inside:
            self.ring(paper, place)
        return place

    def ring(self, paper: Paper, around: Box) -> None:
        width, height = max(around.width + 2.4, around.height * 1.1), around.height + 2.2
        ring = unit([shapes.ring(self.rng, 0.03, self.rng.uniform(0.95, 1.15))])
        paper.put(ring, centred(*around.centre, width, height), replace(self.pen, width_mm=min(0.5, self.pen.width_mm)))

    def link(self, paper: Paper, first: Cell, second: Cell) -> None:
        """A line that joins two drawings of one group."""
        ends = np.array([first.symbol.centre, second.symbol.centre]) + self.rng.normal(0, 0.7, (2, 2))
        short = (ends[1] - ends[0]) * (0.25 if self.corner[1] < 0 else self.rng.uniform(0, 0.08))
        paper.draw([line(*(ends[0] + short), *(ends[1] - short))], self.pen)

    def finish_lakes(self, paper: Paper, lake_cells: Sequence[int], cells: Sequence[Cell]) -> None:
        """Draw the shores that lakes share, if this player is an artist who does so."""
        if self.artist:
            self.artist.draw_shores(paper, lake_cells, [cell.whole for cell in cells], self.pens[Project.LAKE])
