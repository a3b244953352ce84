"""A phone's photo of a page on a table."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from village.array_type import Array
from village.scanner.coordinates import project, shrink

MESH_PX = 8


@dataclass(frozen=True)
class Conditions:
    """The worst that a photo may be. Each photo draws its own values up to these."""

    long_side_px: tuple[int, int] = (1800, 2400)
    tilt_degrees: float = 20
    bend: float = 0.002  # how far the paper leaves the table, in page heights
    shadow: float = 0.5  # the share of the light that a shadow takes
    blur_px: float = 1.0
    quality: tuple[int, int] = (75, 95)
    hard: bool = False  # folds, glare, dim warm light, half the sheet in shadow, a white table
    fill: tuple[float, float] = (0.75, 0.97)  # how much of the frame the page spans
    any_way_up: bool = True
    shake: tuple[float, float] | None = None  # how far the picture slides while it is taken, in frame lengths


KITCHEN = Conditions()
HARD = Conditions((1600, 1600), 35, 0.035, 0.68, 1.4, (55, 55), hard=True)
SHAKEN = Conditions(shake=(0.003, 0.016))


@dataclass(frozen=True)
class Photo:
    jpeg: bytes
    # For every MESH_PX-th pixel of the photo, the page pixel seen there.
    mesh: Array
    homography: Array

    def image(self) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR))

    def where(self, page_px: Array) -> Array:
        """The true place in the photo of (n, 2) points of the page."""
        aim = np.array(page_px, np.float64)
        for _ in range(6):
            at = ((project(self.homography, aim) + 0.5) / MESH_PX - 0.5).astype(np.float32)
            inside = np.all((at >= 0) & (at <= np.array(self.mesh.shape[1::-1]) - 1), 1)
            seen = cv2.remap(self.mesh, at[None], None, cv2.INTER_LINEAR)[0]
            aim += (page_px - seen) * inside[:, None]
        return project(self.homography, aim)


def _cloud(rng: Generator, shape: tuple[int, ...], lumps: int) -> Array:
    return cv2.resize(rng.normal(0, 1, (lumps, lumps)).astype(np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)


@cache
def _noise() -> Array:
    noise = np.random.default_rng(1).normal(0, 30, (768, 768, 3)).astype(np.float32)
    grain = cv2.GaussianBlur(noise, (0, 0), 0.6) + noise[..., :1] * 0.5
    return np.asarray(np.clip(grain / grain.std() * 20 + 128, 0, 255).astype(np.uint8))


@cache
def _tiled_noise(rows: int, columns: int) -> Array:
    return np.tile(_noise(), (rows, columns, 1))


def _view(page_size: Array, frame: Array, rng: Generator, limits: Conditions) -> tuple[Array, Array]:
    """The homography from page to photo, and the way that a raised point of the page seems to move."""
    tilt, axis = np.radians(limits.tilt_degrees * rng.random() ** 0.7), rng.uniform(0, 2 * np.pi)
    spin = rng.normal(0, 0.07)
    if limits.any_way_up:
        spin = rng.uniform(0, 2 * np.pi) if rng.random() < 0.15 else spin + np.pi * rng.integers(2)
    if (page_size[0] > page_size[1]) != (frame[0] > frame[1]):
        spin += np.pi / 2
    rotation = (
        cv2.Rodrigues(np.array([0, 0, spin]))[0] @ cv2.Rodrigues(tilt * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    )
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * page_size
    space = np.c_[(corners - page_size / 2) / page_size.max(), np.zeros(4)] @ rotation.T + (0, 0, rng.uniform(1.1, 1.8))
    seen = space[:, :2] / space[:, 2:]
    seen = (seen - seen.min(0)) * (frame / np.ptp(seen, axis=0)).min() * rng.uniform(*limits.fill)
    seen += (frame - seen.max(0)) * rng.uniform(0.15, 0.85, 2)
    return cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32)), rotation[2, :2]


def _light(on_page: Array, rng: Generator, limits: Conditions) -> Array:
    """A lamp, its colour, and the shadows of the phone and an arm."""
    height, width = on_page.shape[:2]
    light = np.clip(1 + _cloud(rng, on_page.shape, 3) * rng.uniform(0.03, 0.16), 0.5, 1.2)
    shade: Array = np.zeros((height, width), np.float32)
    if rng.random() < 0.75:
        centre, angle = rng.uniform(0.1, 0.9, 2) * (width, height), rng.uniform(0, 360)
        for sides in (rng.uniform(0.2, 0.55, 2), (rng.uniform(0.05, 0.2), 1.2))[: rng.integers(1, 3)]:
            corners = cv2.boxPoints((tuple(centre), tuple(np.array(sides) * max(width, height)), angle))
            cv2.fillConvexPoly(shade, corners.astype(np.int32), 1)
        shade = cv2.GaussianBlur(shade, (0, 0), rng.uniform(0.7, 5))
    if limits.hard and rng.random() < 0.45:
        angle = rng.uniform(0, 7)
        edge = on_page @ np.array([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.08)
        shade = np.maximum(shade * 0.5, np.clip(edge * rng.uniform(60, 300), 0, 1))
    light = light * (1 - shade * rng.uniform(0.2, 1) * limits.shadow) * rng.uniform(0.78, 1)
    warmth = rng.uniform(-0.08, 0.25)
    if limits.hard and rng.random() < 0.35:
        light, warmth = light * rng.uniform(0.4, 0.7), rng.uniform(0.25, 0.5)
    return np.asarray(light[..., None] * np.array([1 - warmth, 1 - warmth * 0.4, 1]))


def _table(shape: tuple[int, ...], rng: Generator, white: bool) -> Array:
    colour = np.full(3, rng.uniform(240, 255)) if white else rng.uniform(40, 210) * rng.uniform((0.4, 0.7, 0.8), 1.15)
    veins = cv2.resize(rng.normal(0, 1, (90, int(rng.choice([4, 90])))).astype(np.float32), shape[1::-1])
    return np.asarray(
        np.clip(colour * (1 + veins[..., None] * (0.004 if white else rng.uniform(0, 0.14))), 0, 255).astype(np.uint8)
    )


def photograph(page: Array, rng: Generator, limits: Conditions = KITCHEN) -> Photo:
    long = int(rng.integers(limits.long_side_px[0], limits.long_side_px[1] + 1)) // MESH_PX
    page_size = np.array(page.shape[1::-1], float)
    across = rng.random() < 0.5 if limits.any_way_up else page_size[0] > page_size[1]
    cells = (long, long * 3 // 4) if across else (long * 3 // 4, long)
    size = (cells[0] * MESH_PX, cells[1] * MESH_PX)
    homography, lean = _view(page_size, np.array(size, float), rng, limits)
    nodes = (np.stack(np.meshgrid(np.arange(cells[0]), np.arange(cells[1])), -1) + 0.5) * MESH_PX - 0.5
    mesh = project(np.linalg.inv(homography), nodes)
    on_page = np.clip((mesh - page_size / 2) / page_size.max(), -0.7, 0.7)
    light = _light(on_page, rng, limits)

    angle = rng.uniform(0, 7)
    lift = rng.uniform(-1, 1) * 4 * (on_page @ np.array([np.cos(angle), np.sin(angle)])) ** 2
    for axis in (0, 1):
        if limits.hard and rng.random() < 0.45:
            crease = on_page[..., axis] + rng.normal(0, 0.02) + on_page[..., 1 - axis] * rng.normal(0, 0.02)
            lift += rng.uniform(-2.2, 2.2) * np.abs(crease)
            light *= (
                1 + np.sign(crease) * rng.normal(0, 0.04) - rng.uniform(0, 0.22) * np.exp(-((crease * 250) ** 2))
            )[..., None]
    lift -= lift[cells[1] // 2, cells[0] // 2]
    mesh = (mesh + (lift * limits.bend * page_size.max())[..., None] * (lean + on_page * 0.7)).astype(np.float32)

    scale = min(1.0, 1.25 * max(size) / page_size.max())
    source = shrink(page, scale)
    image = cv2.resize(_table(mesh.shape, rng, rng.random() < (0.3 if limits.hard else 0.1)), size)
    maps = cv2.resize(((mesh + 0.5) * (source.shape[1::-1] / page_size) - 0.5).astype(np.float32), size)
    cv2.remap(source, maps, None, cv2.INTER_LINEAR, image, cv2.BORDER_TRANSPARENT)
    if limits.hard and rng.random() < 0.3:
        spot = np.exp(-(((on_page - rng.uniform(-0.3, 0.3, 2)) / rng.uniform(0.07, 0.22, 2)) ** 2).sum(-1))
        glare = cv2.resize((np.repeat(spot[..., None], 3, 2) * rng.uniform(70, 175)).astype(np.uint8), size)
        image = cv2.add(cv2.multiply(image, cv2.bitwise_not(glare), scale=1 / 255), glare)
        light *= 1 + spot[..., None] * 0.15
    image = cv2.multiply(image, cv2.resize(np.clip(light * 200, 0, 255).astype(np.uint8), size), scale=1 / 200)
    return Photo(_develop(image, rng, limits), mesh, homography)


def _shake(length_px: float, rng: Generator) -> Array:
    """A kernel that smears along the path of a hand, which may bend and change its speed on the way."""
    time = np.linspace(-0.5, 0.5, 200)
    heading = rng.uniform(0, np.pi) + rng.normal(0, 0.7) * time
    speed = 1 + rng.uniform(-1.2, 1.2) * time
    path = np.cumsum(speed * np.exp(1j * heading)) * length_px / len(time)
    path -= path.mean()
    reach = int(np.abs(path).max()) + 1
    edges = np.arange(-reach, reach + 2) - 0.5
    visits, _, _ = np.histogram2d(path.imag, path.real, (edges, edges))
    return np.asarray(visits / len(time), np.float32)


def _develop(image: Array, rng: Generator, limits: Conditions) -> bytes:
    """The lens, the sensor and the phone's processing."""
    if limits.shake:
        image = cv2.filter2D(image, -1, _shake(rng.uniform(*limits.shake) * max(image.shape), rng))
    blur = rng.uniform(0.35, limits.blur_px)
    image = cv2.GaussianBlur(image, (0, 0), blur, sigmaY=blur * rng.uniform(0.6, 1))
    if rng.random() < 0.3:
        image = cv2.addWeighted(image, 1.6, cv2.blur(image, (5, 5)), -0.6, 0)
    height, width = image.shape[:2]
    noise = _tiled_noise(height // 768 + 2, width // 768 + 2)[rng.integers(768) :, rng.integers(768) :]
    strength = rng.uniform(1, 6 if limits.hard else 4) / 20
    image = cv2.addWeighted(image, 1, noise[:height, :width], strength, -128 * strength)
    quality = int(rng.integers(limits.quality[0], limits.quality[1] + 1))
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def document_mode(image: Array, rng: Generator) -> Array:
    """A scanner app's pure black and white."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    flat = cv2.divide(grey, cv2.blur(cv2.dilate(grey, np.ones((25, 25), np.uint8)), (25, 25)), scale=255)
    return cv2.cvtColor(((flat > rng.uniform(185, 218)) * 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
