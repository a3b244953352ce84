"""Putting the browser's versions in place of what it cannot run. This comes before anything imports the scanner."""

import sys
from collections.abc import Callable
from typing import TypeVar

import anyio.to_thread

_T = TypeVar("_T")


async def _without_a_thread(work: Callable[..., _T], *arguments: object, **options: object) -> _T:
    return work(*arguments)


def install() -> None:
    from browser.inside import opencv

    sys.modules["cv2"] = opencv
    from browser.inside import easel

    sys.modules["village.reports.easel"] = easel
    # There are no threads, and requests come one at a time.
    anyio.to_thread.run_sync = _without_a_thread  # type: ignore[assignment]
