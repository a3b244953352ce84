"""The browser's storage as Python sees it: a set of *pieces*, each of which is some bytes under a name.

`static/storage.js` keeps the pieces in IndexedDB.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Protocol

# We read this many pieces at a time. A picture is the largest piece, at about 300 kB.
PIECES_PER_BATCH = 16


class NotSaved(Exception):
    """The browser refused to save something. The argument is the name of the browser's error."""

    @property
    def is_full(self) -> bool:
        return "QuotaExceededError" in self.args


class Storage(Protocol):
    async def read(self, names: Sequence[str]) -> list[bytes]:
        """Return the pieces in the order of `names`. A piece that does not exist is returned as empty bytes."""

    async def names(self, prefixes: Sequence[str]) -> list[str]:
        """Return the names of the pieces that start with one of these prefixes."""

    async def write(self, pieces: Mapping[str, bytes], gone: Sequence[str] = ()) -> None:
        """Delete the pieces named in `gone` and save `pieces`, all or nothing. Raises NotSaved."""


async def in_batches(storage: Storage, names: Sequence[str]) -> AsyncIterator[dict[str, bytes]]:
    """Yield the pieces by name, a few at a time, so that they are never all in memory."""
    for start in range(0, len(names), PIECES_PER_BATCH):
        batch = names[start : start + PIECES_PER_BATCH]
        yield dict(zip(batch, await storage.read(batch), strict=True))
