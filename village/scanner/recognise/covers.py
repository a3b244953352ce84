"""Finding what hides parts of a sheet: things that lie on it, glare, and the photo's edge."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import OBJECTS, Cover
from village.scanner.coordinates import mesh_of, size_of
from village.scanner.locate.align import lost_outlines
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops, networks
from village.sheet.layout import SHEET, Box

# A point is under an object if the network gives that more than this probability. The blurred
# edge around an object has less.
MIN_OBJECT_PROBABILITY = 0.4
# We tell the player what kind of object hides a box, such as a pencil, only if that kind has more
# than this share of the probability of all the kinds in the box.
MIN_NAMED_KIND_SHARE = 0.6
# That kind must also cover less than this share of the total area of the boxes that are judged.
# Anything larger is just called an object.
MAX_NAMED_COVERAGE_SHARE = 0.4
# A box is judged at a square of sample points, with this many points a side.
SAMPLES_PER_SIDE = 6
# The sample points keep this share of the box's width and height away from its rim.
RIM_SHARE = 0.1
# Something that covers no more than this share of a box hides nothing that matters.
TOUCHED_SHARE = 0.04
# A box in glare counts as having this share hidden. The print is lost there, but the darker line
# of a pen may still show.
GLARE_SHARE = 0.3
# These are the corners of the sheet and the middles of its sides. If a photo shows all of them, it
# shows every box, and we need not map each box's sample points into the photo.
_SHEET_RIM_MM = mesh_of(np.linspace(0, SHEET.width, 3), np.linspace(0, SHEET.height, 3))


class Hidden(NamedTuple):
    """How much of a box cannot be seen, from 0 to 1, and what hides it."""

    share: float = 0.0
    cover: Cover | None = None


class Covers:
    """The things that hide parts of one flattened sheet."""

    def __init__(self, photo: Array, warp: Warp, flat: Array) -> None:
        self._photo_size = size_of(photo)
        self._warp = warp
        sheet_rim_px = warp(_SHEET_RIM_MM)
        self._is_cut_off = outside(sheet_rim_px, self._photo_size).any()
        picture = networks.INPUT_LEVELS[crops.object_picture(flat)]
        logits = networks.forward("objects", picture[None])[0]
        probabilities = networks.softmax(logits.transpose(1, 2, 0))
        # The shape is (height, width, objects). Class 0, which means no object, is left out.
        self._object_probabilities = probabilities[..., 1:].astype(np.float32)

    def over(self, boxes: tuple[Box, ...], printed_in: Array | None = None) -> list[Hidden]:
        """Return how much of each box is hidden, and by what.

        If the boxes are all printed alike, pass the sheet's ink as `printed_in`. A box whose
        printed outline is missing from that ink is then taken to be in glare.
        """
        points_mm = _sample_points(boxes)
        shares_beyond_edge = np.zeros(len(boxes))
        if self._is_cut_off:
            shares_beyond_edge = outside(self._warp(points_mm), self._photo_size).mean(1)
        by_kind = self._objects_at(points_mm)
        of_any_kind = by_kind.sum(2)
        is_under_object = of_any_kind > MIN_OBJECT_PROBABILITY
        shares_under_object = (of_any_kind * is_under_object).mean(1)
        in_glare = np.zeros(len(boxes), bool)
        if printed_in is not None:
            in_glare = lost_outlines(printed_in, boxes)

        hidden = []
        for index in range(len(boxes)):
            beyond_edge = shares_beyond_edge[index]
            under_object = shares_under_object[index]
            if beyond_edge > TOUCHED_SHARE:
                share = max(beyond_edge, under_object)
                hidden.append(Hidden(float(share), Cover.EDGE))
            elif under_object > TOUCHED_SHARE:
                in_box = by_kind[index].sum(0)
                coverage = by_kind.mean((0, 1))
                cover = _name_object(in_box, coverage)
                hidden.append(Hidden(float(under_object), cover))
            elif in_glare[index]:
                hidden.append(Hidden(GLARE_SHARE, Cover.GLARE))
            else:
                hidden.append(Hidden())
        return hidden

    def _objects_at(self, points_mm: Array) -> Array:
        """Return the probability of each object at each point, as (boxes, points, objects)."""
        scale = np.array(crops.OBJECT_PICTURE_SIZE) / crops.FLAT_SIZE / networks.OBJECT_STRIDE
        on_map = (crops.to_flat(points_mm) + 0.5) * scale - 0.5
        xs = np.ascontiguousarray(on_map[..., 0], np.float32)
        ys = np.ascontiguousarray(on_map[..., 1], np.float32)
        return cv2.remap(
            self._object_probabilities, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _name_object(in_box: Array, coverage: Array) -> Cover:
    """Return the kind of object in a box, or only `Cover.OBJECT` if the kind is not clear.

    For each of `OBJECTS`, `in_box` says how much of it is in this box, and `coverage` says what
    share of all the boxes it covers. A wrong name would puzzle the player more than no name.
    """
    kind = int(in_box.argmax())
    is_clear = in_box[kind] > MIN_NAMED_KIND_SHARE * in_box.sum()
    if is_clear and coverage[kind] < MAX_NAMED_COVERAGE_SHARE:
        return OBJECTS[kind]
    return Cover.OBJECT


@cache
def _sample_points(boxes: tuple[Box, ...]) -> Array:
    """Return the sample points of each box in millimetres, with the shape (boxes, points, 2)."""
    steps = np.linspace(RIM_SHARE, 1 - RIM_SHARE, SAMPLES_PER_SIDE)
    in_unit_square = mesh_of(steps, steps).reshape(-1, 2)
    box_array = np.array(boxes)[:, None]
    top_lefts_mm = box_array[..., :2]
    sizes_mm = box_array[..., 2:]
    return np.asarray(top_lefts_mm + in_unit_square * sizes_mm)


def outside(points_px: Array, photo_size: tuple[int, ...]) -> Array:
    """Return, for each of some (..., 2) points, whether it lies beyond the photo's edge."""
    is_beyond = (points_px < 0) | (points_px > photo_size)
    return np.asarray(is_beyond.any(-1))
