"""Merges photos that were taken while a sheet was being filled in into one view.

The photos help in two ways. They show each drawing several times, and they show roughly in which
turn each drawing appeared.
"""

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
    clear_class,
    cosine,
    is_clear_drawing,
    is_drawn,
    is_redrawn,
)
from village.reading.series.photo_timing import MISSEEN_PROBABILITY, PhotoTime, photo_times


def as_one_view(views: Sequence[View], costs: Costs) -> View:
    """Returns the last view, with its drawings improved by the earlier views, and with a history.

    The views must all be the same way up, with the earliest first. The written numbers come from
    the last view alone.
    """
    last_view = views[-1]
    cells = [_CellOverTime([view.drawings[cell] for view in views]) for cell in CELLS]
    drawn_by_photo = np.array([cell.drawn_probabilities for cell in cells]).T
    times = photo_times(drawn_by_photo, costs)
    history = History(
        costs=tuple(cell.turn_costs(times, cells) for cell in cells),
        rubbed_out=tuple(_rubbed_out(cells, times)),
    )
    # A cell no longer counts as covered if an earlier photo shows its drawing.
    covers = {
        mark: cover
        for mark, cover in last_view.covers.items()
        if not (mark.cell and cells[mark.at].was_seen_before)
    }
    drawings = tuple(cell.merged() for cell in cells)
    return replace(last_view, drawings=drawings, history=history, covers=covers)


class _Likelihoods(NamedTuple):
    """How likely a cell is to look as it does in one photo, with a drawing and without one."""

    drawn: float
    bare: float


class _CellOverTime:
    """One cell as each photo shows it, with the earliest photo first."""

    def __init__(self, photos: Sequence[Prediction]) -> None:
        self.photos = photos
        # The index of the first photo since the cell last lost a drawing, or 0 if the cell never
        # lost one. The photos before that index are outdated.
        self.first_current = _first_current_photo(photos)
        self._likelihoods = [self._likelihoods_of(photo) for photo in photos]
        # For each photo, the probability that the cell held a drawing at that time.
        self.drawn_probabilities = self._drawn_probabilities()

    @property
    def _earlier_current_photos(self) -> Sequence[Prediction]:
        """The photos that are not outdated, without the last photo."""
        return self.photos[self.first_current : -1]

    @property
    def was_seen_before(self) -> bool:
        """Whether an earlier photo clearly shows the drawing that the cell holds now."""
        return any(map(is_clear_drawing, self._earlier_current_photos))

    @property
    def first_drawn(self) -> int:
        """The index of the first photo with a mark in the cell, or else the number of photos."""
        for index, photo in enumerate(self.photos):
            if is_drawn(photo):
                return index
        return len(self.photos)

    def _likelihoods_of(self, photo: Prediction) -> _Likelihoods:
        last = self.photos[-1]
        probabilities = photo.probabilities
        blank = probabilities[Shape.BLANK]
        is_unlike_last = photo.embedding and last.embedding and cosine(photo, last) < NEUTRAL_COSINE
        if is_unlike_last and is_clear_drawing(last) and not is_clear_drawing(photo):
            # A vague mark that is unlike the later drawing may be no drawing at all.
            return _Likelihoods(drawn=1 - blank, bare=1.0)
        # A hidden cell, a smudge or a line may or may not be a drawing, so it counts for both.
        bare = blank + probabilities[Shape.UNKNOWN] + probabilities[Shape.LINE]
        return _Likelihoods(drawn=1 - blank, bare=bare)

    def _drawn_probabilities(self) -> list[float]:
        """Returns the probability that the cell held a drawing at the time of each photo.

        An outdated photo is judged alone. The current photos are judged together, because a drawing
        stays once it has arrived.
        """
        outdated = self._likelihoods[: self.first_current]
        probabilities = [photo.drawn / (photo.drawn + photo.bare) for photo in outdated]

        current = self._likelihoods[self.first_current :]
        if_bare = [photo.bare + MISSEEN_PROBABILITY for photo in current]
        if_drawn = [photo.drawn + MISSEEN_PROBABILITY for photo in current]
        # The likelihood that the drawing first shows in each photo. The last place means never.
        arrivals = [
            prod(if_bare[:arrival]) * prod(if_drawn[arrival:])
            for arrival in range(len(current) + 1)
        ]
        for index in range(len(current)):
            probabilities.append(sum(arrivals[: index + 1]) / sum(arrivals))
        return probabilities

    def turn_costs(self, times: list[PhotoTime], cells: list[_CellOverTime]) -> tuple[float, ...]:
        """Returns, for each turn, the cost of supposing that the cell was drawn in that turn."""
        costs = [0.0] * len(TURNS)
        ignored_photos = self._photos_to_ignore(cells)
        for index, time in enumerate(times):
            if index in ignored_photos:
                continue
            drawn, bare = self._likelihoods[index]
            best = max(drawn, bare)
            for turn in TURNS:
                if turn <= time.finished:
                    likelihood = drawn
                elif turn > time.begun:
                    likelihood = bare
                else:
                    # The photo may have been taken before or after a drawing of this turn.
                    likelihood = best
                costs[turn] += log(best / (likelihood + MISSEEN_PROBABILITY))
        least = min(costs)
        return tuple(cost - least for cost in costs)

    def _photos_to_ignore(self, cells: list[_CellOverTime]) -> range:
        """Returns the indices of the photos that say nothing about this drawing's turn.

        A drawing may replace an older drawing in its own cell, or it may appear just as a drawing
        in another cell vanishes. The player may then have redrawn or moved the older drawing, and
        the new drawing belongs to the older drawing's turn. So we ignore the photos from the older
        drawing's arrival until the new drawing's arrival.
        """
        arrival = self._arrival()
        start = arrival
        for cell in cells:
            has_lost_a_drawing = cell.first_current > 0
            if has_lost_a_drawing and (cell is self or cell.first_current == arrival):
                start = min(start, cell.first_drawn)
        return range(start, arrival)

    def _arrival(self) -> int:
        """Returns the index of the first photo with the current drawing, or 0 if there is none."""
        for index in range(self.first_current, len(self.photos)):
            if self.drawn_probabilities[index] > 0.5:
                return index
        return 0

    def merged(self) -> Prediction:
        """Returns one prediction for the cell, from all the photos of its current drawing.

        We take a mean and not a product, because an odd drawing misleads the network in the same
        way in every photo. The last photo counts as much as all the earlier photos together, or
        less if the cell is hidden in the last photo.
        """
        last = self.photos[-1]
        earlier = list(filter(_shows_a_drawing, self._earlier_current_photos))
        if not earlier:
            return last
        earlier_share = (1 + last.probabilities[Shape.UNKNOWN]) / 2
        weighted_photos = [(photo, earlier_share / len(earlier)) for photo in earlier]
        weighted_photos.append((last, 1 - earlier_share))

        probabilities = []
        embeddings = []
        for photo, weight in weighted_photos:
            probabilities.append(np.multiply(photo.probabilities, weight))
            if photo.embedding:
                embeddings.append(np.multiply(photo.embedding, weight))
        mean_probabilities = np.sum(probabilities, axis=0)
        merged = replace(last, probabilities=tuple(mean_probabilities.tolist()))
        if not embeddings or not is_drawn(merged):
            return merged
        mean_embedding = np.sum(embeddings, axis=0)
        unit_embedding = mean_embedding / (np.linalg.norm(mean_embedding) or 1)
        return replace(merged, embedding=tuple(unit_embedding.tolist()))


def _first_current_photo(photos: Sequence[Prediction]) -> int:
    """Returns the index of the first photo since the cell last lost a drawing, or else 0."""
    clear_photos = [photo for photo in photos if clear_class(photo) not in (None, Shape.UNKNOWN)]
    last_clear = clear_photos[-1] if clear_photos else photos[-1]
    for index in reversed(range(1, len(photos))):
        previous = photos[index - 1]
        is_blank_later = any(clear_class(photo) == Shape.BLANK for photo in photos[index:])
        was_erased = is_clear_drawing(previous) and is_blank_later
        if was_erased or is_redrawn(last_clear, previous):
            return index
    return 0


def _shows_a_drawing(photo: Prediction) -> bool:
    """Returns whether the cell is probably neither blank nor hidden in this photo."""
    return photo.probabilities[Shape.BLANK] + photo.probabilities[Shape.UNKNOWN] < 0.5


def _rubbed_out(cells: list[_CellOverTime], times: list[PhotoTime]) -> Iterator[RubbedOut]:
    """Yields the latest drawing that each cell lost, with the turns in which photos show it."""
    for cell_index, cell in enumerate(cells):
        if cell.first_current == 0:
            continue
        outdated_photos = cell.photos[: cell.first_current]
        old = outdated_photos[-1]
        was_erased = not is_drawn(cell.photos[cell.first_current])
        if not was_erased and not is_redrawn(cell.photos[-1], old):
            continue
        shape = clear_class(old)
        turns_shown = [
            times[index].begun
            for index, photo in enumerate(outdated_photos)
            if clear_class(photo) == shape
        ]
        project = PROJECTS[shape] if shape is not None and shape < len(PROJECTS) else None
        yield RubbedOut(cell_index, project, first_turn=turns_shown[0], last_turn=turns_shown[-1])
