"""A scan as JSON, as saved tables keep it and `--debug` shows it.

Format 1 has only probabilities: six for a drawing, and twelve for each box, by the box's name in the layout file.
Format 2 adds classes to the end of both, and `embeddings` and `colours` under the same names.
Format 3 adds `covers`, by the name of a mark's first box.
Format 4 adds the signs of a sum to a figure's classes, and `places` and `area` for lists around a board.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from village.game.board import CELL_NAMES, CELLS
from village.game.marks import Field, Mark
from village.game.rules import TURNS
from village.reading.mark_classes import FIGURE_VALUES, Cover, Shape
from village.reading.scan import Edges, PhotoAdvice, Prediction, Scan, View

SCAN_FORMAT = 4
# The names of each mark's boxes. Only a roll has two.
_NAMES = {
    **{Mark(Field.TURN, cell): [f"turn.{CELL_NAMES[cell]}"] for cell in CELLS},
    **{Mark(Field.ROLL, turn): [f"die.{turn}.1", f"die.{turn}.2"] for turn in TURNS},
    **{Mark(Field.SCORE, turn): [f"score.{turn}"] for turn in TURNS[1:]},
    Mark(Field.SQUARES): ["squares"],
    Mark(Field.TOTAL): ["total"],
}
_MARKS = {
    **{f"symbol.{CELL_NAMES[cell]}": Mark(Field.DRAWING, cell) for cell in CELLS},
    **{names[0]: mark for mark, names in _NAMES.items()},
}


def scan_to_json(scan: Scan) -> dict[str, Any]:
    """Without its pictures."""
    views = [_view_to_json(view) for view in scan.views]
    return {
        "format": SCAN_FORMAT,
        "ways_up": views,
        "own_sheet": scan.is_our_layout,
        "advice": scan.advice,
    }


def _view_to_json(view: View) -> dict[str, Any]:
    boxes: dict[str, Sequence[Prediction]] = {}
    for mark, figures in view.figures.items():
        parts = [[die] for die in figures] if mark.field is Field.ROLL else [list(figures)]
        boxes.update(zip(_NAMES[mark], parts, strict=True))
    return {
        "drawings": [seen.probabilities for seen in view.drawings],
        "digits": {
            name: [seen.probabilities for seen in figures] for name, figures in boxes.items()
        },
        "cost": view.cost,
        "looks": {
            name: [seen.embedding for seen in marks]
            for name, marks in {"drawings": view.drawings, **boxes}.items()
        },
        "colours": [seen.colour for seen in view.drawings],
        "covers": {name: view.covers[mark] for name, mark in _MARKS.items() if mark in view.covers},
        "places": {_NAMES[mark][0]: edges for mark, edges in view.places.items()},
        "area": view.area,
    }


def scan_from_json(saved: dict[str, Any], pictures: Sequence[bytes | None]) -> Scan:
    """Of any format. `pictures` has one for each way up."""
    views = tuple(
        _view_from_json(way, picture)
        for way, picture in zip(saved["ways_up"], pictures, strict=True)
    )
    return Scan(views, saved["own_sheet"], saved["advice"] and PhotoAdvice(saved["advice"]))


def _view_from_json(way: dict[str, Any], picture: bytes | None) -> View:
    def marks(
        name: str, probabilities: list[list[float]], classes: int, colours: list[Any] | None = None
    ) -> list[Prediction]:
        nothing = [None] * len(probabilities)
        rows = zip(
            probabilities, way.get("looks", {}).get(name, nothing), colours or nothing, strict=True
        )
        return [
            Prediction(
                (*row, *[0.0] * (classes - len(row))),
                embedding and tuple(embedding),
                colour and tuple(colour),
            )
            for row, embedding, colour in rows
        ]

    figures = {
        mark: tuple(
            seen for name in names for seen in marks(name, way["digits"][name], FIGURE_VALUES)
        )
        for mark, names in _NAMES.items()
        if names[0] in way["digits"]
    }
    drawings = marks("drawings", way["drawings"], len(Shape), way.get("colours"))
    covers = {_MARKS[name]: Cover(cover) for name, cover in way.get("covers", {}).items()}
    places = {_MARKS[name]: Edges(*edges) for name, edges in way.get("places", {}).items()}
    area = Edges(*way["area"]) if way.get("area") else None
    return View(
        tuple(drawings), figures, way["cost"], picture, covers=covers, places=places, area=area
    )
