"""The route that tells the page's viewfinder when to take a photo.

The viewfinder sends a small copy of each frame from the camera. No such frame is saved. A `Shutter`
compares each frame with the earlier frames from that camera, and decides when the sheet is steady
and sharp enough for a photo.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from village.scanner.video.shutter import Shutter
from village.scanner.video.tracking import FRAME_PX
from village.web.site import Visit, bad_form
from village.web.threads import in_thread
from village.web.uploads import read_body
from village.words import Text

# We keep a `Shutter` for this many cameras at once. If there are more, we drop the shutter that was
# used longest ago, and its camera gets a new shutter with its next frame.
MAX_VIEWFINDERS = 16
# A frame arrives as a browser's canvas holds it, with one byte each for red, green, blue and alpha.
BYTES_PER_PIXEL = 4
# These are the places of blue, green and red in such a pixel. The scanner wants that order.
BGR_CHANNELS = (2, 1, 0)
# We refuse a frame with a side shorter than this, which is too small to show a sheet.
MIN_SIDE_PX = 64
# We refuse a request that gives a longer side than this for the full-size frame. No phone's video
# comes near this size.
MAX_WHOLE_SIDE_PX = 20000


async def judge_frame(request: Request) -> Response:
    """Return, as JSON, the shutter's verdict on the frame whose raw pixels are the request's body.

    The `key` in the address is the same for a series of frames from one camera. In the query,
    `width` and `height` give the size of this small frame, and `whole` gives the longer side of the
    full-size frame. The flag `taken` says that the player has taken this frame as a photo by hand.
    """
    visit = Visit(request)
    width_px = _side_px(visit, "width", FRAME_PX)
    height_px = _side_px(visit, "height", FRAME_PX)
    whole_side_px = _side_px(visit, "whole", MAX_WHOLE_SIDE_PX)

    expected_bytes = width_px * height_px * BYTES_PER_PIXEL
    body = await read_body(request, expected_bytes, Text("page.bad_form"))
    if len(body) != expected_bytes:
        raise bad_form()
    rgba = np.frombuffer(body, np.uint8).reshape(height_px, width_px, BYTES_PER_PIXEL)
    frame = np.dstack([rgba[..., channel] for channel in BGR_CHANNELS])

    shutter = _shutter_for(request.path_params["key"])
    verdict = await in_thread(shutter.judge, frame, whole_side_px, visit.has("taken"))
    outline = None
    if verdict.outline is not None:
        outline = verdict.outline.round(4).tolist()
    return JSONResponse(
        {
            "hint": verdict.hint,
            "outline": outline,
            "hold": verdict.hold,
            "take": verdict.take,
        }
    )


@lru_cache(maxsize=MAX_VIEWFINDERS)
def _shutter_for(key: str) -> Shutter:
    """Return the shutter for a camera's key. The cache gives the same key the same shutter."""
    return Shutter()


def _side_px(visit: Visit, name: str, longest_px: int) -> int:
    """Return the length that the query gives under this name, or refuse the request."""
    text = visit.form.get(name, "")
    # We count the digits first, because `int` raises an error for a very long number.
    if not text.isdecimal() or len(text) > len(str(longest_px)):
        raise bad_form()
    side_px = int(text)
    if not MIN_SIDE_PX <= side_px <= longest_px:
        raise bad_form()
    return side_px
