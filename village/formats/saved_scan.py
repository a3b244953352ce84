"""Turning a scan into JSON and back. Saved tables keep this JSON, and `--debug` shows it.

A scan has a view for each way in which the sheet might be read, such as upright or upside down.
The JSON calls the views `ways_up`. A view has a prediction for each drawing and for each *figure*,
which is one place of a written number. A prediction gives a probability to each class, such as
"lake" or "7". `reading/mark_classes.py` lists the classes.

The JSON has had six formats. Users have tables that were saved in each of them, so every format
must stay readable.

- Format 1 has only probabilities. There are six for a drawing, and twelve for each figure. Figures
  are stored under the name that their box has in the layout file, such as "score.3".
- Format 2 has more classes for both drawings and figures, and the new classes come last. It also
  adds `looks`, which holds the embedding of each drawing and figure, and `colours`, which holds
  the colour of each drawing. An embedding is a vector that is similar for marks that look alike.
- Format 3 adds `covers`, which says what hides a mark in the photo, such as a finger. Each hidden
  mark is stored under the name of its first box, such as "die.3.1" for the roll of turn 3.
- Format 4 adds "+" and "=" to a figure's classes. It also adds two keys for a sheet whose dice or
  scores are handwritten in lists around the board. `places` says where each number of those lists
  is, and `area` says which part of the sheet the view's picture shows.
- Format 5 adds `layout`, the version of our printed sheet, and `printed_name`, the name in the
  sheet's code. In earlier formats, every sheet that is marked `own_sheet` has layout 1.
- Format 6 adds "colour" to the values of `advice`, for a picture that is in black and white.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from village.game.board import CELL_NAMES, CELLS
from village.game.marks import Field, Mark
from village.game.rules import TURNS
from village.reading.mark_classes import FIGURE_VALUES, Cover, Shape
from village.reading.scan import Edges, PhotoAdvice, Prediction, Scan, View
from village.sheet.printed_layouts import LAYOUTS

SCAN_FORMAT = 6
# The names under which the figures of each mark are stored. A roll has a name for each die, and
# every other mark has one name for all its figures.
_BOX_NAMES = {
    **{Mark(Field.TURN, cell): [f"turn.{CELL_NAMES[cell]}"] for cell in CELLS},
    **{Mark(Field.ROLL, turn): [f"die.{turn}.1", f"die.{turn}.2"] for turn in TURNS},
    **{Mark(Field.SCORE, turn): [f"score.{turn}"] for turn in TURNS[1:]},
    Mark(Field.SQUARES): ["squares"],
    Mark(Field.TOTAL): ["total"],
}
# Every mark, the drawings included, by the name of its first box.
_MARK_OF_BOX = {
    **{f"symbol.{CELL_NAMES[cell]}": Mark(Field.DRAWING, cell) for cell in CELLS},
    **{names[0]: mark for mark, names in _BOX_NAMES.items()},
}


def scan_to_json(scan: Scan) -> dict[str, Any]:
    """Return a scan in the newest format. The pictures of its views are left out."""
    return {
        "format": SCAN_FORMAT,
        "ways_up": [_view_to_json(view) for view in scan.views],
        "own_sheet": scan.is_our_layout,
        "advice": scan.advice,
        "layout": scan.layout and scan.layout.version,
        "printed_name": scan.printed_name,
    }


def _view_to_json(view: View) -> dict[str, Any]:
    digits = {}
    looks = {"drawings": [drawing.embedding for drawing in view.drawings]}
    for name, figures in _figures_by_box(view).items():
        digits[name] = [figure.probabilities for figure in figures]
        looks[name] = [figure.embedding for figure in figures]

    covers = {}
    for name, mark in _MARK_OF_BOX.items():
        if mark in view.covers:
            covers[name] = view.covers[mark]

    return {
        "drawings": [drawing.probabilities for drawing in view.drawings],
        "digits": digits,
        "cost": view.cost,
        "looks": looks,
        "colours": [drawing.colour for drawing in view.drawings],
        "covers": covers,
        "places": {_BOX_NAMES[mark][0]: edges for mark, edges in view.places.items()},
        "area": view.area,
    }


def _figures_by_box(view: View) -> dict[str, Sequence[Prediction]]:
    figures_by_box: dict[str, Sequence[Prediction]] = {}
    for mark, figures in view.figures.items():
        names = _BOX_NAMES[mark]
        if mark.field is Field.ROLL:
            for name, die in zip(names, figures, strict=True):
                figures_by_box[name] = [die]
        else:
            figures_by_box[names[0]] = figures
    return figures_by_box


def scan_from_json(saved: dict[str, Any], pictures: Sequence[bytes | None]) -> Scan:
    """Return the scan that was saved in any format. `pictures` has an item for each view."""
    views = tuple(
        _view_from_json(saved_view, picture)
        for saved_view, picture in zip(saved["ways_up"], pictures, strict=True)
    )
    advice = saved["advice"] and PhotoAdvice(saved["advice"])
    layout = LAYOUTS[saved.get("layout", 1)] if saved["own_sheet"] else None
    return Scan(views, layout, advice, printed_name=saved.get("printed_name"))


def _view_from_json(saved: dict[str, Any], picture: bytes | None) -> View:
    drawings = _predictions(
        saved["drawings"],
        class_count=len(Shape),
        embeddings=saved.get("looks", {}).get("drawings"),
        colours=saved.get("colours"),
    )
    covers = {}
    for name, cover in saved.get("covers", {}).items():
        covers[_MARK_OF_BOX[name]] = Cover(cover)
    places = {}
    for name, edges in saved.get("places", {}).items():
        places[_MARK_OF_BOX[name]] = Edges(*edges)
    return View(
        tuple(drawings),
        _figures_from_json(saved),
        saved["cost"],
        picture,
        covers=covers,
        places=places,
        area=Edges(*saved["area"]) if saved.get("area") else None,
    )


def _figures_from_json(saved_view: dict[str, Any]) -> dict[Mark, tuple[Prediction, ...]]:
    digits = saved_view["digits"]
    looks = saved_view.get("looks", {})
    figures_by_mark = {}
    for mark, names in _BOX_NAMES.items():
        if names[0] not in digits:
            continue
        figures = []
        for name in names:
            figures += _predictions(digits[name], FIGURE_VALUES, looks.get(name))
        figures_by_mark[mark] = tuple(figures)
    return figures_by_mark


def _predictions(
    probabilities: list[list[float]],
    class_count: int,
    embeddings: list[Any] | None,
    colours: list[Any] | None = None,
) -> list[Prediction]:
    """Return a prediction for each list of probabilities.

    An older format has fewer classes, and each class that it lacks gets the probability 0.
    """
    missing = [None] * len(probabilities)
    rows = zip(probabilities, embeddings or missing, colours or missing, strict=True)
    predictions = []
    for saved_classes, embedding, colour in rows:
        newer_classes = [0.0] * (class_count - len(saved_classes))
        prediction = Prediction(
            (*saved_classes, *newer_classes),
            embedding and tuple(embedding),
            colour and tuple(colour),
        )
        predictions.append(prediction)
    return predictions
