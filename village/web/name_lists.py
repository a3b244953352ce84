"""The lists of names that are waiting to be printed. `pages/printing.py` says why we keep them."""

from __future__ import annotations

import secrets
from collections import deque

# The browser asks for the PDF a moment after it has sent the names, so a few lists are enough.
LISTS_KEPT = 20
# A key of this many random bytes cannot be guessed.
KEY_BYTES = 12


class NameLists:
    """The latest lists, each under a random key. They are kept in memory, and never on disk."""

    def __init__(self) -> None:
        self._keys_and_lists = deque[tuple[str, list[str]]](maxlen=LISTS_KEPT)

    def keep(self, names: list[str]) -> str:
        """Keep a list, and return its key."""
        key = secrets.token_urlsafe(KEY_BYTES)
        self._keys_and_lists.append((key, names))
        return key

    def names(self, key: str) -> list[str]:
        """Return the list with this key, or an empty list if we no longer have it."""
        return dict(self._keys_and_lists.copy()).get(key, [])
