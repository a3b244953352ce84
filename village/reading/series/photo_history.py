"""Photos of one sheet, taken as it was filled in, as one view: each drawing seen several times, and when it came."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log, prod
from typing import NamedTuple

import numpy as np

from village.game.board import CELLS, PROJECTS
from village.game.rules import TURNS
from village.reading.costs import Costs
from village.reading.mark_classes import NEUTRAL_COSINE, Shape
from village.reading.scan import History, Prediction, RubbedOut, View
from village.reading.series.photo_changes import (
    cosine,
    is_drawn,
    is_plain_drawing,
    is_redrawn,
    plain,
)
from village.reading.series.photo_timing import MISSEEN, PhotoTime, photo_times


def as_one_view(views: Sequence[View], costs: Costs) -> View:
    """The views are the same way up, the earliest first. Written numbers are read from the last."""
    cells = [_CellOverTime([view.drawings[cell] for view in views]) for cell in CELLS]
    times = photo_times(np.array([cell.drawn for cell in cells]).T, costs)
    history = History(
        tuple(cell.turn_costs(times, cells) for cell in cells), tuple(_rubbed_out(cells, times))
    )
    covers = {
        mark: cover
        for mark, cover in views[-1].covers.items()
        if not (mark.cell and cells[mark.at].was_seen_before)
    }
    return replace(
        views[-1], drawings=tuple(cell.fused() for cell in cells), history=history, covers=covers
    )


class _Likelihoods(NamedTuple):
    """Of what one photo shows of a cell, if it has a drawing and if it has none."""

    drawn: float
    bare: float


class _CellOverTime:
    """One cell on each photo, the earliest first."""

    def __init__(self, photos: Sequence[Prediction]) -> None:
        self.photos = photos
        # How many photos go by before the cell last loses a drawing; 0 if it never does.
        self.outdated = _outdated(photos)
        self._likelihoods = [self._likelihoods_of(photo) for photo in photos]
        # For each photo, the probability that the cell held a drawing then.
        self.drawn = self._drawn()

    @property
    def was_seen_before(self) -> bool:
        return any(map(is_plain_drawing, self.photos[self.outdated : -1]))

    @property
    def first_drawn(self) -> int:
        return next(
            (index for index, photo in enumerate(self.photos) if is_drawn(photo)), len(self.photos)
        )

    def _likelihoods_of(self, photo: Prediction) -> _Likelihoods:
        """A hidden cell, a smudge or a line could be either. So could a vague mark unlike the later drawing."""
        last, blank = self.photos[-1], photo.probabilities[Shape.BLANK]
        is_unlike_last = photo.embedding and last.embedding and cosine(photo, last) < NEUTRAL_COSINE
        if is_unlike_last and is_plain_drawing(last) and not is_plain_drawing(photo):
            return _Likelihoods(1 - blank, 1.0)
        return _Likelihoods(
            1 - blank, blank + photo.probabilities[Shape.UNKNOWN] + photo.probabilities[Shape.LINE]
        )

    def _drawn(self) -> list[float]:
        """Once there, a drawing stays, so each photo on which it may have arrived is weighed by all the others."""
        outdated, current = self._likelihoods[: self.outdated], self._likelihoods[self.outdated :]
        if_bare = [photo.bare + MISSEEN for photo in current]
        if_drawn = [photo.drawn + MISSEEN for photo in current]
        arrivals = [
            prod(if_bare[:arrival]) * prod(if_drawn[arrival:])
            for arrival in range(len(current) + 1)
        ]
        arrived = [sum(arrivals[: photo + 1]) / sum(arrivals) for photo in range(len(current))]
        return [photo.drawn / (photo.drawn + photo.bare) for photo in outdated] + arrived

    def turn_costs(self, times: list[PhotoTime], cells: list[_CellOverTime]) -> tuple[float, ...]:
        """For its drawing being from each turn."""
        costs, silent = [0.0] * len(TURNS), self._silent_photos(cells)
        for index, ((drawn, bare), time) in enumerate(zip(self._likelihoods, times, strict=True)):
            for turn in TURNS if index not in silent else ():
                likelihood = (
                    drawn
                    if turn <= time.finished
                    else bare
                    if turn > time.begun
                    else max(drawn, bare)
                )
                costs[turn] += log(max(drawn, bare) / (likelihood + MISSEEN))
        return tuple(cost - min(costs) for cost in costs)

    def _silent_photos(self, cells: list[_CellOverTime]) -> range:
        """A drawing that appears as another vanishes may be that one, moved or redrawn, and so as old as it."""
        arrival = next(
            (index for index in range(self.outdated, len(self.photos)) if self.drawn[index] > 0.5),
            0,
        )
        forerunners = [
            cell for cell in cells if cell.outdated and (cell.outdated == arrival or cell is self)
        ]
        return range(min([arrival, *(cell.first_drawn for cell in forerunners)]), arrival)

    def fused(self) -> Prediction:
        """A mean, not a product: photos of one odd drawing mislead alike. The last counts as much as the others."""
        last, earlier = (
            self.photos[-1],
            list(filter(_shows_a_drawing, self.photos[self.outdated : -1])),
        )
        if not earlier:
            return last
        share = (1 + last.probabilities[Shape.UNKNOWN]) / 2
        weighted = [*((photo, share / len(earlier)) for photo in earlier), (last, 1 - share)]
        probabilities = np.sum(
            [np.multiply(photo.probabilities, weight) for photo, weight in weighted], axis=0
        )
        embeddings = [
            np.multiply(photo.embedding, weight) for photo, weight in weighted if photo.embedding
        ]
        fused = replace(last, probabilities=tuple(probabilities.tolist()))
        if not embeddings or not is_drawn(fused):
            return fused
        embedding = np.sum(embeddings, axis=0)
        return replace(
            fused, embedding=tuple((embedding / (np.linalg.norm(embedding) or 1)).tolist())
        )


def _outdated(photos: Sequence[Prediction]) -> int:
    last_plain = next(
        (photo for photo in reversed(photos) if plain(photo) not in (None, Shape.UNKNOWN)),
        photos[-1],
    )
    for index in range(len(photos) - 1, 0, -1):
        old = photos[index - 1]
        bare_since = any(plain(photo) == Shape.BLANK for photo in photos[index:])
        if is_redrawn(last_plain, old) or (is_plain_drawing(old) and bare_since):
            return index
    return 0


def _shows_a_drawing(photo: Prediction) -> bool:
    return photo.probabilities[Shape.BLANK] + photo.probabilities[Shape.UNKNOWN] < 0.5


def _rubbed_out(cells: list[_CellOverTime], times: list[PhotoTime]) -> Iterator[RubbedOut]:
    for index, cell in enumerate(cells):
        old = cell.photos[cell.outdated - 1]
        if cell.outdated and (
            is_redrawn(cell.photos[-1], old) or not is_drawn(cell.photos[cell.outdated])
        ):
            shown = [
                photo for photo in range(cell.outdated) if plain(cell.photos[photo]) == plain(old)
            ]
            shape = plain(old) or 0
            project = PROJECTS[shape] if shape < len(PROJECTS) else None
            yield RubbedOut(index, project, times[shown[0]].begun, times[shown[-1]].begun)
