"""Putting the browser's versions in place of what it cannot run. This comes before anything imports the scanner."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

import anyio.to_thread
from host import typefaces

from village.sheet.typefaces import Typeface

_T = TypeVar("_T")


async def _without_a_thread(work: Callable[..., _T], *arguments: object, **options: object) -> _T:
    return work(*arguments)


def _read_typeface(typeface: Typeface) -> bytes:
    return bytes(getattr(typefaces, typeface).to_bytes())


def install() -> None:
    Typeface.read = _read_typeface  # type: ignore[method-assign, assignment]
    from browser.inside import opencv

    sys.modules["cv2"] = opencv
    from browser.inside import easel

    sys.modules["village.reports.easel"] = easel
    # ReportLab imports Pillow's `Image` as it loads, but uses it only to put a photo into a PDF, which we never do.
    sys.modules["PIL"] = ModuleType("PIL")
    sys.modules["PIL.Image"] = ModuleType("PIL.Image")
    # There are no threads, and requests come one at a time.
    anyio.to_thread.run_sync = _without_a_thread  # type: ignore[assignment]
