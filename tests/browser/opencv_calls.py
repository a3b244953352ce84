"""A call of each function that the browser stands in for. This file runs both natively and in the browser."""

from pathlib import Path

import cv2
import numpy as np

import village
from village.scanner.locate import markers
from village.sheet.printed_layouts import LAYOUT_1

RNG = np.random.default_rng(0)
COLOUR = np.kron(RNG.integers(0, 256, (30, 40, 3)), np.ones((8, 8, 1))).astype(np.uint8)
GREY, OTHER = COLOUR[..., 0], COLOUR[::-1, :, 1]
KERNEL = np.ones((5, 5), np.uint8)
CORNERS = np.array([[0, 0], [90, 4], [100, 80], [3, 70], [50, 40]], np.float64)
MAPS = np.meshgrid(np.linspace(-5, 330, 200, dtype=np.float32), np.linspace(3, 220, 150, dtype=np.float32))
SMOOTH = np.dstack(np.broadcast_arrays(*np.ogrid[:120, :160], 90)).astype(np.uint8)


def detected_markers():
    page = np.full((500, 700), 255, np.uint8)
    for place, marker in enumerate(LAYOUT_1.markers):
        modules = np.pad([[module == "." for module in row] for row in marker.rows], 1)
        top, left = 50 + place // 3 * 250, 60 + place % 3 * 220
        page[top : top + 72, left : left + 72] = 255 * np.kron(modules, np.ones((12, 12)))[:, :: 1 - place % 2 * 2]
    found = sorted(markers._detect(page, 700, (21, 21, 1)), key=lambda seen: seen.marker)
    assert [(seen.marker, seen.mirrored) for seen in found] == [(place, bool(place % 2)) for place in range(6)]
    assert markers._detect(np.full_like(page, 255), 700, (21, 21, 1)) == []
    return [seen.corners_px for seen in found]


NETWORKS = {}


def network(name, shape):
    if name not in NETWORKS:
        model = Path(village.__file__).parent / "scanner" / "models" / f"{name}.onnx"
        NETWORKS[name] = cv2.dnn.readNetFromONNX(np.frombuffer(model.read_bytes(), np.uint8))
    NETWORKS[name].setInput(np.random.default_rng(1).random(shape, np.float32))
    return NETWORKS[name].forward()


def optical_flow():
    points, moved = (CORNERS + 64).astype(np.float32)[:, None], np.roll(GREY, (2, 1), (0, 1))
    return cv2.calcOpticalFlowPyrLK(GREY, moved, points, points.copy(), winSize=(17, 17), maxLevel=2)[0]


def flat(*parts):
    return np.concatenate([np.ravel(part) for part in parts])


# By name: the call, and how far its numbers may be from the native ones.
CALLS = {
    "GaussianBlur": (lambda: [cv2.GaussianBlur(GREY, (0, 0), 0.8), cv2.GaussianBlur(GREY, (3, 3), 0.7)], 1),
    "LUT": (lambda: cv2.LUT(GREY, np.arange(256, dtype=np.uint8)[::-1]), 0),
    "addWeighted": (lambda: cv2.addWeighted(GREY, 0.65, OTHER, 0.35, 0), 1),
    "aruco": (detected_markers, 0.01),
    "bitwise_not": (lambda: cv2.bitwise_not(COLOUR), 0),
    "blur": (lambda: cv2.blur(COLOUR, (3, 3)), 1),
    "calcOpticalFlowPyrLK": (optical_flow, 0.05),
    "circle": (lambda: cv2.circle(COLOUR.copy(), [40, 50], 9, (200, 0, 100), -1), 0),
    "contourArea": (lambda: cv2.contourArea(CORNERS[:4].astype(np.float32)), 1e-3),
    "cvtColor": (lambda: cv2.cvtColor(COLOUR, cv2.COLOR_BGR2GRAY), 1),
    "dilate": (lambda: [cv2.dilate(GREY, KERNEL), cv2.dilate(GREY.astype(np.float64), KERNEL)], 0),
    "divide": (lambda: cv2.divide(COLOUR, COLOUR[::-1], scale=255), 1),
    "dnn": (
        lambda: flat(
            *(network("cells", (count, 16, 16, 16)) for count in (3, 1)),
            network("numbers", (2, 16, 10, 20)),
            network("objects", (1, 3, 204, 136)),
            network("presence", (30, 55, 1, 1)),
            network("upright", (2, 1, 56, 56)),
            *(network("grid", (1, 1, *size)) for size in ((64, 96), (128, 32))),
            *(network("writing", (1, 16, *size)) for size in ((24, 40), (18, 12))),
        ),
        2e-3,
    ),
    "findHomography": (lambda: cv2.findHomography(CORNERS, CORNERS[:, ::-1] ** 1.05)[0], 1e-4),
    "imdecode": (lambda: cv2.imdecode(cv2.imencode(".jpg", SMOOTH)[1], cv2.IMREAD_COLOR), 6),
    "imencode": (lambda: cv2.imencode(".jpg", SMOOTH, [cv2.IMWRITE_JPEG_QUALITY, 85])[1][[0, 1, -2, -1]], 0),
    "matchTemplate": (lambda: cv2.matchTemplate(GREY[:60, :60], GREY[10:40, 12:38], cv2.TM_CCOEFF_NORMED), 1e-4),
    "medianBlur": (lambda: cv2.medianBlur(GREY, 5), 0),
    "min": (lambda: cv2.min(GREY, OTHER), 0),
    "minMaxLoc": (lambda: flat(*cv2.minMaxLoc(GREY.astype(np.float32))), 0),
    "morphologyEx": (lambda: cv2.morphologyEx(COLOUR, cv2.MORPH_CLOSE, np.ones((11, 11), np.uint8)), 0),
    "perspectiveTransform": (lambda: cv2.perspectiveTransform(CORNERS.reshape(-1, 1, 2), np.eye(3) + 0.01), 1e-9),
    "polylines": (
        lambda: cv2.polylines(0 * GREY, [(CORNERS[:4] * 37).astype(np.int32)], True, 140, 1, cv2.LINE_AA, 4),
        1,
    ),
    # OpenCV 4 rounds each place to a 32nd of a pixel, and 5 does not.
    "remap": (
        lambda: flat(
            *(
                cv2.remap(image, *MAPS, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
                for image in (COLOUR, np.dstack([COLOUR, GREY]).astype(np.float32))
            )
        ),
        8,
    ),
    "resize": (
        lambda: flat(
            cv2.resize(COLOUR, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
            cv2.resize(GREY[3:100, 5:90], (64, 64), interpolation=cv2.INTER_AREA),
            cv2.resize(COLOUR, (333, 111), interpolation=cv2.INTER_LINEAR),
            cv2.resize(np.dstack(MAPS).astype(np.float64), (40, 30)),
        ),
        1,
    ),
    "split": (lambda: cv2.split(COLOUR), 0),
}


def result_of(name):
    return np.asarray(CALLS[name][0](), np.float64)
