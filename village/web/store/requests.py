"""A record of the requests that we have carried out, so that a repeated request never acts twice.

A phone that loses its connection sends its request again, with the same `Idempotency-Key`.
"""

from __future__ import annotations

import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

# A phone that was asleep may repeat a request much later, so we remember each request for a week.
REQUESTS_KEPT_S = 7 * 24 * 3600


class Keyed(NamedTuple):
    """A request that has an `Idempotency-Key`."""

    key: str
    # This digest of the request tells a true repeat from another request with the same key.
    fingerprint: str


@dataclass
class Repeated(Exception):
    """This request was carried out before, and led to the page at `location`."""

    location: str


class KeyReused(Exception):
    """A different request has already used this key."""


def check_is_new(db: sqlite3.Connection, request: Keyed | None) -> None:
    """Raise `Repeated` or `KeyReused` if we have carried out a request with the same key."""
    if not request:
        return
    query = "SELECT location, fingerprint FROM requests WHERE key = ?"
    row = db.execute(query, (request.key,)).fetchone()
    if not row:
        return
    location, fingerprint = row
    # A row from schema 3 has no fingerprint, so any request with its key counts as a repeat.
    if fingerprint is None or fingerprint == request.fingerprint:
        raise Repeated(location)
    raise KeyReused


def remember(db: sqlite3.Connection, request: Keyed, location: str) -> None:
    """Record that a request led to `location`, and forget the requests that are too old."""
    now = time.time()
    db.execute("DELETE FROM requests WHERE time < ?", (now - REQUESTS_KEPT_S,))
    row = (request.key, location, now, request.fingerprint)
    db.execute("INSERT INTO requests VALUES (?, ?, ?, ?)", row)
