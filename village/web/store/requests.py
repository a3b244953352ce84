"""The requests that were carried out, by their `Idempotency-Key`, so that a repeat never acts twice."""

from __future__ import annotations

import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

# A phone that was asleep may repeat a request this much later.
REQUESTS_KEPT_S = 7 * 24 * 3600


class Keyed(NamedTuple):
    key: str
    # A digest of what the request asks for.
    fingerprint: str


@dataclass
class Repeated(Exception):
    """This request was carried out before, and led to `location`."""

    location: str


class KeyReused(Exception):
    """Another request had this key."""


def check_is_new(db: sqlite3.Connection, request: Keyed | None) -> None:
    query = "SELECT location, fingerprint FROM requests WHERE key = ?"
    if done := request and db.execute(query, (request.key,)).fetchone():
        location, fingerprint = done
        # Schema 3 kept no fingerprint.
        raise (
            Repeated(location)
            if request and fingerprint in (None, request.fingerprint)
            else KeyReused
        )


def remember(db: sqlite3.Connection, request: Keyed, location: str) -> None:
    db.execute("DELETE FROM requests WHERE time < ?", (time.time() - REQUESTS_KEPT_S,))
    db.execute(
        "INSERT INTO requests VALUES (?, ?, ?, ?)",
        (request.key, location, time.time(), request.fingerprint),
    )
