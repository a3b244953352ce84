"""Digits as people write them in the middle of a game.

Nearly all the digits in public data sets were written slowly and with care. A hurried hand differs in two ways. It
uses quicker shapes for the digits, which are the *forms* in `HASTY_FORMS`. It also follows any shape loosely, which is
what `Haste` does.

A figure is given as *unit strokes*: strokes that are centred on the origin, and whose longer side is 1.
"""

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator import shapes
from training.simulator.strokes import Strokes, curve, extent, leaning, opened, resample, unit
from village.array_type import Array

# Each form has a name that says what is hasty about it. A pair of digits is the x and y of a point on a grid, with y
# pointing down, and "|" starts a new stroke. So "10 40|40 39" is a short bar along the top, and then a long stem.
HASTY_FORMS = {
    0: {
        "open at the top": "20 03 07 39 67 63 51",
        "open at the right": "40 12 06 29 58 64 53",
        "written over": "40 12 06 29 58 63 30 12 05 17",
        "ends that cross": "50 12 06 29 58 53 10",
        "a tail that flies off": "40 12 06 29 57 53 31 42 71",
        "a tail inside": "50 12 06 29 58 63 41 13",
        "pointed": "30 14 18 39 57 53 30",
    },
    1: {
        "an upstroke from the foot": "09 40|40 69",
        "a long upstroke": "07 50|50 59",
        "a hollow upstroke": "06 34 50|50 49",
        "a wide upstroke": "05 60|60 59",
        "an upstroke and a tail": "08 40|40 48 69",
        "bowed": "30 45 39",
        "a hook at the foot": "30 28 49",
        "a flag and a foot": "12 30|30 29|09 59",
        "gone over twice": "33 30|30 39",
    },
    2: {
        "like a Z": "10 50|50 19|19 78",
        "a loop at the foot": "12 30 51 36 19 17 38 79",
        "a small head": "21 40 52 27 19 78",
        "a large loop": "21 40 53 47 19 07 26 69",
        "a short foot": "02 30 52 29|29 58",
        "a humped foot": "11 40 43 08|08 37 79",
        "no hook": "20 51 44 18 39 79",
    },
    3: {
        "flat on top": "10 50 24 56 48 19",
        "shallow": "10 41 34 56 39 18",
        "a short tail": "11 40 42 24|24 56 29",
        "angular": "00 50|50 24 55 48 19",
        "in one wave": "20 51 33 45 57 19",
        "a loop in the middle": "11 40 52 24 23 56 48 19",
    },
    4: {
        "in one stroke": "49 40|40 06|06 76",
        "like a y": "10 04 25 53|51 49",
        "a short stem": "20 05 65|53 39",
        "like lightning": "40 05|05 55|55 53|53 39",
        "a round corner": "30 06 36 65|53 59",
        "like a u": "10 14 44 50|50 59",
        "a wide cross": "40 15 26 85|53 49",
    },
    5: {
        "like a b": "20 15|15 44 57 39 18|31 70",
        "like a b, with its bar adrift": "20 14 45 57 39 18|41 80",
        "like a b, with a stub of a bar": "20 15|15 44 66 49 19|20 30",
        "like a b, with its bar low": "20 24 55 58 39 18|22 61",
        "like an S": "70 30 22 45 48 19",
        "a long bar": "21 24 45 48 29|21 90",
        "a small belly": "60 20|20 25 56 48 09",
    },
    6: {
        "an open loop": "40 13 07 29 58 55 35",
        "a straight back": "50 14 18 39 57 45 18",
        "a small loop": "40 14 18 39 57 36 28",
        "a tail through the back": "40 13 08 29 57 45 17 09",
        "written over": "50 13 07 29 57 45 27 39 58",
        "a wide loop": "30 13 07 39 77 55 27 29",
    },
    7: {
        "narrow": "10 40|40 39",
        "narrow and leaning": "10 40|40 19",
        "a round corner": "00 30 52 45 39",
        "a hook": "12 10|10 50|50 49",
        "narrow and crossed": "10 40|40 29|15 55",
        "a sagging top": "00 31 60|60 34 29",
        "like an arrowhead": "00 51|51 19",
        "crossed without lifting": "00 50|50 29|29 15 65",
    },
    8: {
        "open at the top": "10 23 56 48 19 16 60",
        "a tail that flies off": "50 20 12 46 39 18 35 71",
        "not closed": "41 20 12 45 48 29 17 34",
        "two rings": "30 11 23 43 41 30|35 17 39 57 35",
        "a small foot": "51 20 02 46 48 39 27 52 40",
        "a small head": "40 21 33 57 39 07 33 50",
    },
    9: {
        "an open head": "40 10 03 24 53|52 49",
        "in one stroke": "40 11 13 43 51|51 39",
        "a small head": "41 20 12 33 41|41 49",
        "like a g": "51 20 03 34 52|52 57 39 17",
        "a spiral": "44 14 11 40 53 39",
        "written over": "51 20 03 34 52 30 12 33 52|52 49",
    },
}
# A path is followed in steps of this length, as a share of the figure's height.
STEP_HEIGHTS = 0.025
# A writer's own version of a form has its points moved by about this many steps of the form's grid.
OWN_FORM_SPREAD = 0.33
# Each time that the writer writes the form, its points move again by about this many steps.
EACH_TIME_SPREAD = 0.24
# Haste never narrows a figure to less than this share of its height. A narrower 0 or 8 would be a line.
MIN_WIDTH_HEIGHTS = 0.33
# However closely a writer writes, the left edges of two neighbouring figures are at least this far apart.
MIN_ADVANCE_HEIGHTS = 0.27


def hasty_digit(value: int, rng: Generator, style: int) -> Strokes:
    """Return a digit in one writer's hasty form. `style` is a seed that picks the form and the writer's quirks."""
    forms = list(HASTY_FORMS[value].values())
    quirks = np.random.default_rng([value, style])
    # We shift the points of the grid, and not those of each stroke, so that two strokes that meet still meet.
    shifts = quirks.normal(0, OWN_FORM_SPREAD, (10, 10, 2)) + rng.normal(0, EACH_TIME_SPREAD, (10, 10, 2))
    strokes = []
    for points in shapes.parse_form(forms[style % len(forms)]):
        columns, rows = points.astype(int).T
        strokes.append(curve(points + shifts[columns, rows]))
    return unit(strokes)


class Haste:
    """How one hurried writer strays from the path of a figure. Lengths are shares of the figure's height."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        # The pen cuts each corner over about this length of its path.
        self.corner_cutting = rng.uniform(0.015, 0.07)
        # Each point takes its x from this much further along the path than its y. That opens a sharp turn into a loop.
        self.lead = rng.normal(0, 0.035)
        # A stroke runs on by about this much at each end. Below 0 it stops short, which leaves a loop open.
        self.overshoot = rng.uniform(-0.04, 0.12)
        # The probability that the pen stays on the paper between two strokes that are close together.
        self.joined_share = float(rng.choice([0, 0.3, 0.8]))
        # A figure's width is multiplied by this factor.
        self.width = rng.uniform(0.6, 1.3)
        self.slant = rng.normal(0.08, 0.14)
        # The gap between two figures of a number. Below 0 they overlap.
        self.gap = rng.uniform(-0.1, 0.18)
        # The probability that the pen stays on the paper between two figures of a number.
        self.linked_share = float(rng.choice([0, 0, 0.25, 0.6]))

    def of(self, strokes: Strokes) -> Strokes:
        """Return unit strokes as this writer dashes them off."""
        if all(_is_traced(stroke) for stroke in strokes):
            # This figure was traced from a scan. The pen's own path is unknown, so we have no ends to extend or join.
            if self.overshoot < 0 and self.rng.random() < 0.4:
                strokes = opened(strokes, self.rng, largest_radius=0.09)
            strokes = [_corners_cut(stroke, self.corner_cutting / 2) for stroke in strokes]
        else:
            strokes = [self.followed_loosely(stroke) for stroke in self._joined(strokes)]
        return unit(leaning(self._in_own_width(strokes), 0, self.slant))

    def _joined(self, strokes: Strokes) -> Strokes:
        joined = [strokes[0]]
        for stroke in strokes[1:]:
            jump = np.linalg.norm(stroke[0] - joined[-1][-1])
            # A line all the way across a figure would make it another figure, so a long jump is never drawn.
            if jump < 0.05 or (jump < 0.55 and self.rng.random() < self.joined_share):
                joined[-1] = np.vstack([joined[-1], stroke])
            else:
                joined.append(stroke + self.rng.normal(0, 0.025, 2))
        return joined

    def followed_loosely(self, stroke: Array) -> Array:
        """Return one stroke with its corners cut, and with ends that stop short or run on."""
        path = resample(stroke, STEP_HEIGHTS)
        steps = np.arange(len(path))
        path[:, 0] = np.interp(steps + self.lead / STEP_HEIGHTS, steps, path[:, 0])
        path = self._with_loose_end(self._with_loose_end(path)[::-1])[::-1]
        return _corners_cut(path, self.corner_cutting * self.rng.uniform(0.6, 1.4))

    def _with_loose_end(self, path: Array) -> Array:
        """Return a path whose end stops short, or else runs on and curls as the pen lifts."""
        steps = round(self.rng.normal(self.overshoot, 0.04) / STEP_HEIGHTS)
        # No end loses or gains more than a fifth of the stroke's length.
        steps = int(np.clip(steps, -(len(path) // 5), len(path) // 5))
        if steps <= 0:
            return path[: len(path) + steps]
        across, down = path[-1] - path[-3]
        angles = np.arctan2(down, across) + np.arange(steps) * self.rng.normal(0, 0.3)
        run_on = np.cumsum(np.stack([np.cos(angles), np.sin(angles)], 1), 0) * STEP_HEIGHTS
        return np.vstack([path, path[-1] + run_on])

    def _in_own_width(self, strokes: Strokes) -> Strokes:
        width, height = extent(strokes)
        narrowest = min(1.0, MIN_WIDTH_HEIGHTS * height / width)
        return [stroke * (max(self.width, narrowest), 1) for stroke in strokes]


def _is_traced(stroke: Array) -> bool:
    """Return whether a stroke was traced from a picture. Such a stroke ends exactly where it starts."""
    return bool(np.allclose(stroke[0], stroke[-1], atol=1e-4))


def _corners_cut(stroke: Array, length: float) -> Array:
    """Return a stroke that is smoothed along its path, by a Gaussian whose standard deviation is `length`."""
    path = resample(stroke, STEP_HEIGHTS)
    spread = length / STEP_HEIGHTS
    return cv2.GaussianBlur(path, (1, 2 * round(3 * spread) + 1), 0, sigmaY=spread, borderType=cv2.BORDER_REPLICATE)


def link_between(first: Strokes, second: Strokes) -> Array:
    """Return the line that a pen leaves if it is not lifted between two figures that are already on the page.

    The line starts where the first figure ends, or at its top right if it ends on its left side. The line goes to
    the nearest point of the second figure.
    """
    leaving = first[-1][-1]
    first_points = np.vstack(first)
    if leaving[0] < first_points[:, 0].mean():
        leaving = first_points[np.argmax(first_points[:, 0] - first_points[:, 1])]
    second_points = np.vstack(second)
    arriving = second_points[np.argmin(np.linalg.norm(second_points - leaving, axis=1))]
    return np.array([leaving, arriving])
