"""What hides parts of a sheet: things that lie on it, glare, and the photo's edge."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from village.array_type import Array
from village.reading.mark_classes import OBJECTS, Cover
from village.scanner.locate.align import unseen
from village.scanner.locate.warp import Warp
from village.scanner.recognise import crops, networks
from village.sheet.layout import Box

# An object is believed in where the network gives it this probability. Its edge is blurred, and has less.
MIN_OBJECT_PROBABILITY = 0.4
# It is named if one kind has this share of that probability, and covers less than this share of all the like boxes.
PLAIN_KIND, LARGEST_NAMED = 0.6, 0.4
# A box is judged at this many points a side, which keep this share of it clear of its rim.
SAMPLES, RIM = 6, 0.1
# Less than this share of a box hides nothing that matters.
TOUCHED = 0.04
# Where the print is lost, a pen's darker line may still show. It counts as this share hidden.
GLARE_SHARE = 0.3


class Hidden(NamedTuple):
    """How much of a box cannot be seen, from 0 to 1, and why."""

    share: float = 0.0
    cover: Cover | None = None


class Covers:
    """For one flattened sheet."""

    def __init__(self, photo: Array, warp: Warp, flat: Array) -> None:
        self._photo_size, self._warp = photo.shape[1::-1], warp
        logits = networks.forward(
            "objects", networks.INPUT_LEVELS[crops.object_picture(flat)][None]
        )[0]
        # (height, width, objects).
        self._object_probabilities = networks.softmax(logits.transpose(1, 2, 0))[..., 1:].astype(
            np.float32
        )

    def over(self, boxes: tuple[Box, ...], printed_in: Array | None = None) -> list[Hidden]:
        """Like boxes that are `printed_in` some ink are also hidden where their lines are lost."""
        points_mm = _sample_points(boxes)
        beyond_edge = outside(self._warp(points_mm), self._photo_size).mean(1)
        probabilities = self._objects_at(points_mm)
        any_object = probabilities.sum(2)
        under_object = (any_object * (any_object > MIN_OBJECT_PROBABILITY)).mean(1)
        in_glare = np.zeros(len(boxes), bool) if printed_in is None else unseen(printed_in, boxes)
        hidden = []
        for index in range(len(boxes)):
            if beyond_edge[index] > TOUCHED:
                hidden.append(
                    Hidden(float(max(beyond_edge[index], under_object[index])), Cover.EDGE)
                )
            elif under_object[index] > TOUCHED:
                hidden.append(
                    Hidden(
                        float(under_object[index]),
                        _named(probabilities[index].sum(0), probabilities.mean((0, 1))),
                    )
                )
            else:
                hidden.append(Hidden(GLARE_SHARE, Cover.GLARE) if in_glare[index] else Hidden())
        return hidden

    def _objects_at(self, points_mm: Array) -> Array:
        """(boxes, points, objects)."""
        scale = np.array(crops.OBJECT_PICTURE_SIZE) / crops.FLAT_SIZE / networks.OBJECT_STRIDE
        at = ((crops.to_flat(points_mm) + 0.5) * scale - 0.5).astype(np.float32)
        xs, ys = np.ascontiguousarray(at[..., 0]), np.ascontiguousarray(at[..., 1])
        return cv2.remap(
            self._object_probabilities, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )


def _named(in_box: Array, over_all: Array) -> Cover:
    """By how much of each of `OBJECTS` is seen in a box, and over all. A wrong name would puzzle more than none."""
    kind = int(in_box.argmax())
    is_plain = in_box[kind] > PLAIN_KIND * in_box.sum() and over_all[kind] < LARGEST_NAMED
    return OBJECTS[kind] if is_plain else Cover.OBJECT


def _sample_points(boxes: tuple[Box, ...]) -> Array:
    """(boxes, points, 2) in millimetres."""
    steps = np.linspace(RIM, 1 - RIM, SAMPLES)
    within = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    places = np.array(boxes)[:, None]
    return np.asarray(places[..., :2] + within * places[..., 2:])


def outside(points_px: Array, photo_size: tuple[int, ...]) -> Array:
    """Which of some (..., 2) points are beyond the photo's edge."""
    return np.asarray(((points_px < 0) | (points_px > photo_size)).any(-1))
