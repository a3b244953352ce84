"""Slow work, done off the event loop."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import anyio.to_thread

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def in_thread(work: Callable[_P, _T], /, *arguments: _P.args, **options: _P.kwargs) -> _T:
    """Ctrl-C does not wait for it, as it would for Starlette's `run_in_threadpool` from AnyIO 4.17 on."""
    return await anyio.to_thread.run_sync(
        partial(work, *arguments, **options), abandon_on_cancel=True
    )
