"""The page's viewfinder asks about each small frame of its camera. No such frame is kept."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from village.scanner.video.shutter import Shutter
from village.scanner.video.tracking import FRAME_PX
from village.web.site import Visit, bad_form
from village.web.threads import in_thread
from village.web.uploads import limited
from village.words import Text

# So many cameras may be open at once.
VIEWFINDERS = 16
# A frame comes as a canvas has it: red, green, blue and alpha.
CHANNELS = 4
MIN_SIDE_PX, MAX_WHOLE_SIDE_PX = 64, 20000


@lru_cache(maxsize=VIEWFINDERS)
def _shutter(key: str) -> Shutter:
    return Shutter()


def _number(visit: Visit, name: str, lowest: int, highest: int) -> int:
    given = visit.form.get(name, "")
    if not (
        given.isdecimal() and len(given) <= len(str(highest)) and lowest <= int(given) <= highest
    ):
        raise bad_form()
    return int(given)


async def judge_frame(request: Request) -> Response:
    """`key` names the run of frames, `whole` is the camera's longer side, and `taken` says that the player took it."""
    visit = Visit(request)
    width, height = (_number(visit, side, MIN_SIDE_PX, FRAME_PX) for side in ("width", "height"))
    whole_side_px, size = (
        _number(visit, "whole", MIN_SIDE_PX, MAX_WHOLE_SIDE_PX),
        width * height * CHANNELS,
    )
    levels = b"".join([chunk async for chunk in limited(request, size, Text("page.bad_form"))])
    if len(levels) != size:
        raise bad_form()
    rgba = np.frombuffer(levels, np.uint8).reshape(height, width, CHANNELS)
    frame = np.dstack([rgba[..., channel] for channel in (2, 1, 0)])
    shutter = _shutter(request.path_params["key"])
    verdict = await in_thread(shutter.judge, frame, whole_side_px, visit.has("taken"))
    outline = None if verdict.outline is None else verdict.outline.round(4).tolist()
    return JSONResponse(
        {"hint": verdict.hint, "outline": outline, "hold": verdict.hold, "take": verdict.take}
    )
