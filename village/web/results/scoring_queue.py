"""When tables are scored: each as soon as it changes, and in the background any whose summary is still stale."""

from __future__ import annotations

import asyncio
import logging
import threading
from weakref import WeakValueDictionary

from village.web.results.saved_scoring import TableScorer
from village.web.store.saved_tables import NotFound
from village.web.threads import in_thread
from village.words import Lang


class ScoringQueue:
    def __init__(self) -> None:
        self._queues = WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], asyncio.Lock]()
        self._has_work = threading.Event()

    async def score(self, scorer: TableScorer, table: str, lang: Lang) -> None:
        """The phones of a slow table wait here without a thread each, which other tables need."""
        async with self._queues.setdefault((asyncio.get_running_loop(), table), asyncio.Lock()):
            await in_thread(scorer.score, table, lang)

    def wake(self) -> None:
        self._has_work.set()

    def start(self, scorer: TableScorer) -> None:
        self.wake()
        threading.Thread(target=self._catch_up_forever, args=(scorer,), daemon=True).start()

    def _catch_up_forever(self, scorer: TableScorer) -> None:
        while self._has_work.wait():
            self._has_work.clear()
            try:
                if scorer.catch_up():
                    self.wake()
            except NotFound:
                self.wake()
            except Exception:
                logging.getLogger(__name__).exception("A table could not be scored")
