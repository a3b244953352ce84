"""Bytes to and from JavaScript: the browser's storage, and files that are too large to be held in memory.

Bytes are copied whenever they pass between Python and JavaScript. JavaScript's garbage collector is slow to free such a
copy, so we free each one with `release` as soon as we are done with it. The browser also makes copies of its own, which
we cannot release, so we also make the collector run from time to time.
"""

from __future__ import annotations

import io
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any

import js
from host import collectGarbage, release, storage
from pyodide.ffi import JsException, to_js

from browser.inside.pieces import NotSaved

# We make JavaScript's collector run each time that we have read or written this much of the browser's storage.
COLLECT_EVERY_BYTES = 16 * 10**6
_uncollected_bytes = 0


def _count_garbage(size_bytes: int) -> None:
    global _uncollected_bytes
    _uncollected_bytes += size_bytes
    if _uncollected_bytes >= COLLECT_EVERY_BYTES:
        _uncollected_bytes = 0
        collectGarbage()


def taken(buffer: Any) -> bytes:
    """Return the bytes of a JavaScript buffer, and release the buffer. The caller must not use the buffer again."""
    data = bytes(buffer.to_bytes())
    release(buffer)
    return data


class BrowserStorage:
    """Implements the `Storage` protocol of pieces.py by calling `static/storage.js`."""

    async def read(self, names: Sequence[str]) -> list[bytes]:
        pieces = [taken(piece) if piece else b"" for piece in await storage.read(to_js(list(names)))]
        _count_garbage(sum(map(len, pieces)))
        return pieces

    async def names(self, prefixes: Sequence[str]) -> list[str]:
        return list(await storage.names(to_js(list(prefixes))))

    async def write(self, pieces: Mapping[str, bytes], gone: Sequence[str] = ()) -> None:
        copies = to_js(list(pieces.items()))
        failure = await storage.write(copies, to_js(list(gone)))
        for _, copy in copies:
            release(copy)
        _count_garbage(sum(map(len, pieces.values())))
        if failure:
            raise NotSaved(str(failure))


class BlobFile(io.RawIOBase):
    """A file that the player has chosen. It stays on the phone's disk, and we read only the parts that we need."""

    def __init__(self, blob: Any) -> None:
        self._blob = blob
        self._reader = js.FileReaderSync.new()
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        start = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: int(self._blob.size)}[whence]
        if start + offset < 0:
            raise OSError("before the start of the file")
        self._position = start + offset
        return self._position

    def readinto(self, target: Any) -> int:
        # We pass floats, because a very large integer would reach JavaScript as a BigInt, which `slice` refuses.
        part = self._blob.slice(float(self._position), float(self._position + len(target)))
        try:
            data = taken(self._reader.readAsArrayBuffer(part))
        except JsException as error:
            raise OSError(error.name) from None
        target[: len(data)] = data
        self._position += len(data)
        return len(data)


async def as_blob(chunks: AsyncIterator[bytes]) -> Any:
    """Return a Blob of these bytes. The browser keeps a Blob outside the page's memory. Raises NotSaved."""
    parts = js.Array.new()
    try:
        async for chunk in chunks:
            copy = to_js(chunk)
            part = js.Blob.new(js.Array.of(copy))
            release(copy)
            # We read the part's last byte as a check. That read waits until the browser has stored the part, and fails
            # if the browser has no room for the part.
            await part.slice(-1).arrayBuffer()
            parts.push(part)
    except JsException as error:
        raise NotSaved(error.name) from None
    return js.Blob.new(parts)
