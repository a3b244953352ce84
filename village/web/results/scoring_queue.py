"""When tables are scored.

A table is scored as soon as it changes. In the background, a thread scores any table whose stored
summary is still stale, as happens after an upgrade or after a backup is restored.
"""

from __future__ import annotations

import asyncio
import logging
import threading
from weakref import WeakValueDictionary

from village.web.results.saved_scoring import TableScorer
from village.web.threads import in_thread
from village.words import Lang


class ScoringQueue:
    def __init__(self) -> None:
        # Each table has a lock for as long as a request is waiting for that table. A lock belongs
        # to one event loop, so the loop is part of the key.
        self._locks = WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], asyncio.Lock]()
        self._has_work = threading.Event()

    async def score(self, scorer: TableScorer, table: str, lang: Lang) -> None:
        """Score a table in a worker thread, for one request at a time.

        The other requests for a slow table wait here without taking a thread each. Otherwise they
        could use up the threads that other tables need.
        """
        key = (asyncio.get_running_loop(), table)
        async with self._locks.setdefault(key, asyncio.Lock()):
            await in_thread(scorer.score, table, lang)

    def wake(self) -> None:
        """Tell the background thread to look for stale summaries."""
        self._has_work.set()

    def start(self, scorer: TableScorer) -> None:
        """Start the background thread, which runs until the process ends."""
        self.wake()
        threading.Thread(target=self._catch_up_forever, args=(scorer,), daemon=True).start()

    def _catch_up_forever(self, scorer: TableScorer) -> None:
        while self._has_work.wait():
            self._has_work.clear()
            try:
                if scorer.catch_up():
                    self.wake()
            except Exception:
                logging.getLogger(__name__).exception("The stale tables could not be listed")
