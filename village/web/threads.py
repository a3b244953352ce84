"""Running slow work in a thread, so that the event loop can go on answering other phones."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import anyio.to_thread

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def in_thread(work: Callable[_P, _T], /, *arguments: _P.args, **options: _P.kwargs) -> _T:
    """Call `work` in a worker thread, and return its result.

    Ctrl-C does not wait for the work to end. Starlette's `run_in_threadpool` does wait from AnyIO
    4.17 on, which is why we do not use it.
    """
    call = partial(work, *arguments, **options)
    return await anyio.to_thread.run_sync(call, abandon_on_cancel=True)
