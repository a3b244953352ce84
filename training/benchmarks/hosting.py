"""A plain file host on loopback, with the static site under a sub-path, for the benchmark and the tests."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from math import inf
from pathlib import Path
from typing import Any

SUB_PATH = "/games/village/"
CHUNK_BYTES = 32 * 1024
# The site's home page has this element once the site is ready for use offline.
READY_OFFLINE = "#offline progress[hidden]"


class Host:
    """`folder` may be changed, to publish another version. While it is `None` nothing answers, as with no network."""

    def __init__(self, folder: Path) -> None:
        self.folder: Path | None = folder
        self.asked: list[str] = []
        # The paths that were sent whole.
        self.finished: list[str] = []
        # For all connections together.
        self.bytes_a_second = inf
        self._hold = ("", threading.Event())
        host, line = self, threading.Lock()

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self) -> None:
                host.asked.append(self.path)
                held_back, release = host._hold
                if held_back and held_back in self.path:
                    release.wait()
                if host.folder and self.path.startswith(SUB_PATH):
                    self.directory, self.path = str(host.folder), self.path[len(SUB_PATH) - 1 :]
                    super().do_GET()

            def copyfile(self, source: Any, outputfile: Any) -> None:
                with suppress(ConnectionError):
                    while host.folder and (chunk := source.read(CHUNK_BYTES)):
                        with line:
                            time.sleep(len(chunk) / host.bytes_a_second)
                        outputfile.write(chunk)
                    host.finished += [self.path] if host.folder else []

            def log_message(self, format: str, *values: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}{SUB_PATH}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def hold_back(self, name: str) -> None:
        """Keep each request for a path with this name in it waiting, until `release` is called."""
        _, earlier_release = self._hold
        self._hold = (name, threading.Event())
        earlier_release.set()

    def release(self) -> None:
        self.hold_back("")

    def close(self) -> None:
        self.release()
        self._server.shutdown()
        self._server.server_close()
