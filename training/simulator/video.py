"""A camera's video of a sheet: a simulated photo, with hand shake, focus hunting, and a hand that draws."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from training.simulator.camera import KITCHEN, Photo, photograph
from village.array_type import Array
from village.scanner.coordinates import shrink
from village.scanner.video.tracking import FRAME_PX

# As often as the page looks.
FRAMES_A_SECOND = 6
# A phone's video has fewer pixels than its photos, and whoever aims it leaves some room.
VIDEO = replace(KITCHEN, long_side_px=(1920, 1920), fill=(0.7, 0.92))
# The share of the time between two looks for which the shutter is open.
EXPOSURE = 0.15
SKINS = ((140, 170, 225), (110, 150, 205), (75, 110, 165), (45, 65, 100), (175, 195, 235))


class Still:
    """A photo, decoded once at each size."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self.whole = photo.image()
        # By pose: a propped camera sees the same for many frames, but for the noise.
        self.small_at_rest: dict[bytes, Array] = {}

    @cached_property
    def halfway(self) -> Array:
        """Small frames are made at this size and then halved, which is quicker than making them whole."""
        return shrink(self.whole, 2 * FRAME_PX / max(self.whole.shape))


@dataclass(frozen=True)
class Hand:
    """With a pencil. Places and lengths are shares of the frame's longer side."""

    tip: Array
    # In radians: the way that the arm goes from the tip.
    angle: float
    skin: tuple[int, ...]

    def draw_on(self, image: Array) -> Array:
        side = max(image.shape)
        along = np.array([np.cos(self.angle), np.sin(self.angle)])
        across = np.array([-along[1], along[0]])

        def limb(
            target: Array, start: tuple[float, float], end: tuple[float, float], width: float, colour: Iterable[int]
        ) -> None:
            ends = [np.rint(side * (self.tip + along * a + across * b)).astype(int).tolist() for a, b in (start, end)]
            cv2.line(target, ends[0], ends[1], tuple(colour), round(side * width))

        shade = np.full_like(image, 255)
        limb(shade, (0.14, 0.05), (1.5, 0.3), 0.24, (185, 185, 185))
        image = cv2.multiply(image, cv2.blur(shade, (side // 25, side // 25)), scale=1 / 255)
        limb(image, (0, 0), (0.38, -0.12), 0.016, (40, 170, 215))
        limb(image, (0.22, 0.03), (1.5, 0.2), 0.19, self.skin)
        for offset in (-0.03, 0.015, 0.06):
            limb(
                image, (0.055 + abs(offset), offset), (0.2, 2 * offset), 0.042, (int(0.9 * part) for part in self.skin)
            )
        return image


@dataclass(frozen=True)
class Frame:
    still: Still
    # Of the sheet, from where it is in the still: across and down as shares of the longer side, and degrees.
    pose: Array
    # Since the frame before.
    movement: Array
    # As a share of the longer side.
    defocus: float
    brightness: float
    seed: int
    hand: Hand | None = None

    def small(self) -> Array:
        if self.hand or self.defocus or self.movement.any():
            return self._with_noise(shrink(self._seen(self.still.halfway), 0.5), 1.5)
        at_rest, pose = self.still.small_at_rest, self.pose.tobytes()
        if pose not in at_rest:
            at_rest[pose] = shrink(self._seen(self.still.halfway), 0.5)
        return self._with_noise(at_rest[pose], 1.5)

    def whole(self) -> Array:
        return self._with_noise(self._seen(self.still.whole), 2.5)

    def jpeg(self) -> bytes:
        return cv2.imencode(".jpg", self.whole(), [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()

    def _seen(self, image: Array) -> Array:
        height, width = image.shape[:2]
        side = max(width, height)
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), self.pose[2], 1)
        matrix[:, 2] += side * self.pose[:2]
        table = image[0, 0].tolist()
        image = cv2.warpAffine(image, matrix, (width, height), borderValue=table)
        image = self.hand.draw_on(image) if self.hand else image
        if (smear_px := np.clip(EXPOSURE * side * self.movement[:2], -30, 30)).any():
            image = cv2.filter2D(image, -1, _smear(smear_px))
        if self.defocus * side > 0.3:
            image = cv2.GaussianBlur(image, (0, 0), self.defocus * side)
        return image

    def _with_noise(self, image: Array, strength: float) -> Array:
        noise = np.random.default_rng(self.seed).standard_normal((*image.shape[:2], 1), np.float32)
        in_colour = cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR)
        return cv2.addWeighted(image, self.brightness, in_colour, strength, 0, dtype=cv2.CV_8U)


def _smear(length_px: Array) -> Array:
    """A kernel that blurs along a line."""
    reach = int(np.abs(length_px).max() / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for x, y in np.rint(np.linspace(-0.5, 0.5, 40)[:, None] * length_px).astype(int) + reach:
        kernel[y, x] += 1 / 40
    return kernel


class Camera:
    """Held in a hand, or propped up. Its focus hunts whenever something has come into view or left it."""

    def __init__(self, rng: Generator, is_held: bool) -> None:
        self.rng = rng
        self.shake = rng.uniform(0.001, 0.005) if is_held else 0
        self.skin = SKINS[rng.integers(len(SKINS))]
        self.arm_angle = rng.uniform(0, 2 * np.pi)
        # Where the sheet lies, how far the shake has it from there, and where the last frame had it.
        self.rest, self._sway, self._pose = np.zeros(3), np.zeros(3), np.zeros(3)
        self._hunt: list[float] = []

    def hunt(self) -> None:
        """For up to two seconds, through the focus and back."""
        frames, swings = int(self.rng.integers(3, 13)), self.rng.uniform(0.5, 2)
        moments = np.linspace(0, 1, frames)
        self._hunt = (self.rng.uniform(0.001, 0.004) * (1 - moments) * abs(np.cos(np.pi * swings * moments))).tolist()

    def frame(self, still: Still, tip: Array | None = None, offset: Array | float = 0) -> Frame:
        rng = self.rng
        self._sway = 0.75 * self._sway + rng.normal(0, self.shake, 3) * (1, 1, 60)
        before, self._pose = self._pose, self.rest + self._sway + offset
        defocus = self._hunt.pop(0) if self._hunt else 0.0
        hand = None if tip is None else Hand(tip, self.arm_angle + rng.normal(0, 0.01), self.skin)
        seed = int(rng.integers(2**32))
        return Frame(still, self._pose, self._pose - before, defocus, rng.normal(1, 0.015), seed, hand)

    def looking(self, still: Still, seconds: float) -> Iterator[Frame]:
        for _ in range(round(seconds * FRAMES_A_SECOND)):
            yield self.frame(still)

    def sweeping(self, still: Still, inward: bool) -> Iterator[Frame]:
        """The sheet comes into the frame, or leaves it, with a hand on it."""
        angle = self.rng.uniform(0, 2 * np.pi)
        away = np.array([np.cos(angle), np.sin(angle), self.rng.normal(0, 15)])
        shares = np.linspace(0.85, 0.1, int(self.rng.integers(3, 8))) ** 2
        for share in shares if inward else shares[::-1]:
            yield self.frame(still, 0.45 + share * away[:2], share * away)
        self.hunt()


def one_sheet(still: Still, rng: Generator, seconds: float = 8) -> Iterator[Frame]:
    camera = Camera(rng, is_held=True)
    yield from camera.sweeping(still, inward=True)
    yield from camera.looking(still, seconds)


def whole_game(turns: Iterable[list[Array]], rng: Generator) -> Iterator[list[Frame]]:
    """Each turn's frames. `turns` has the bare page, and then for each turn the page after each drawing."""
    camera, view = Camera(rng, is_held=False), int(rng.integers(2**32))
    stages = iter(turns)
    (page,) = next(stages)
    still = Still(photograph(page, np.random.default_rng(view), VIDEO))
    frames = list(camera.looking(still, 2))
    for pages in stages:
        for after in pages:
            drawn = Still(photograph(after, np.random.default_rng(view), VIDEO))
            changed_px = np.argwhere(after[::2, ::2, 0] != page[::2, ::2, 0])[:, ::-1] * 2
            tip = still.photo.where(changed_px.mean(0, keepdims=True))[0] / max(still.whole.shape)
            frames += _drawing(camera, still, drawn, tip + camera.rest[:2])
            page, still, ends_turn = after, drawn, after is pages[-1]
            # Between two drawings of a turn, the hand often stays.
            if ends_turn or rng.random() < 0.4:
                if rng.random() < 0.6:
                    camera.hunt()
                frames += camera.looking(still, rng.uniform(2.5, 5) if ends_turn else rng.uniform(0.5, 2.5))
        yield frames
        frames = []


def _drawing(camera: Camera, before: Still, after: Still, tip: Array) -> Iterator[Frame]:
    """The hand comes, may wait there while its owner thinks, draws, and may nudge the paper."""
    rng = camera.rng
    away = np.array([np.cos(camera.arm_angle), np.sin(camera.arm_angle)])
    yield camera.frame(before, tip + 0.2 * away)
    waiting = tip + rng.normal(0, 0.08, 2)
    for _ in range(rng.integers(6, 30) if rng.random() < 0.12 else 0):
        yield camera.frame(before, waiting)
    for still in (before, before, after, after):
        yield camera.frame(still, tip + rng.normal(0, 0.008, 2))
    if rng.random() < 0.2:
        camera.rest = 0.7 * camera.rest + rng.normal(0, (0.005, 0.005, 0.8))
    yield camera.frame(after, tip + 0.2 * away)
