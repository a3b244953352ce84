"""A simulated player with a pen, marking cells and boxes."""

from __future__ import annotations

from dataclasses import replace

from numpy.random import Generator

from training.simulator.handwriting import Hand, Library
from training.simulator.pens import Paper, random_pen
from village.scoring.board import PROJECTS, Project
from village.sheet.layout import Box


class Player:
    """A `messy` player crosses lines, rubs out pencil, and scribbles drawings out to draw them again."""

    def __init__(
        self, library: Library, rng: Generator, messy: bool, steady: bool = True, kind: str | None = None
    ) -> None:
        self.rng, self.messy = rng, messy
        self.hand = Hand(library, rng, steady)
        self.pen = random_pen(rng, kind)
        colours = self.pen.kind in ("felt tip", "crayon") and rng.random() < 0.5 and not kind
        self.pens = {project: random_pen(rng, self.pen.kind) if colours else self.pen for project in PROJECTS}
        if colours and rng.random() < 0.6:
            self.pen = random_pen(rng, str(rng.choice(["pencil", "ballpoint"])))
        self.fill = rng.uniform(0.25, 1) if rng.random() < 0.1 else 0.0
        self.drawing_size = rng.uniform(0.68, 1.08 if messy else 0.95)
        self.digit_size = rng.uniform(0.6, 1.0 if messy else 0.85)
        self.stray = 0.075 if messy else 0.045

    def _rubs_out(self) -> bool:
        return self.messy and self.pen.kind == "pencil" and self.rng.random() < 0.12

    def draw(self, paper: Paper, project: Project | None, box: Box) -> None:
        rng = self.rng
        size = self.drawing_size * rng.uniform(0.88, 1.12)
        if self._rubs_out():
            paper.write(self.hand.drawing(PROJECTS[rng.integers(4)]), box, self.pen.rubbed_out(rng), size, self.stray)
        if project is None:
            return
        pen = replace(self.pens[project], opacity=self.pens[project].opacity * rng.uniform(0.85, 1))
        if self.messy and rng.random() < 0.03:
            paper.redraw(self.hand.drawing(PROJECTS[rng.integers(4)]), self.hand.drawing(project), box, pen)
        else:
            paper.write(self.hand.drawing(project), box, pen, size, self.stray, self.fill)

    def digit(self, paper: Paper, value: int | None, box: Box) -> None:
        rng = self.rng
        size = self.digit_size * rng.uniform(0.88, 1.14)
        if self._rubs_out() and rng.random() < 0.5:
            paper.write(self.hand.digit(int(rng.integers(10))), box, self.pen.rubbed_out(rng), size, self.stray)
        if value is not None:
            paper.write(self.hand.digit(value), box, self.pen, size, self.stray)

    def number(self, paper: Paper, value: int, boxes: list[Box]) -> None:
        for box, figure in zip(reversed(boxes), reversed(str(value)), strict=False):
            self.digit(paper, int(figure), box)
