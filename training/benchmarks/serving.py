"""A real `village serve` process on loopback, for the benchmark and the tests."""

from __future__ import annotations

import http.client
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

CHROMIUM = os.environ.get("VILLAGE_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def location(self) -> str:
        assert self.status == 200, self.body
        return str(json.loads(self.body)["location"])


class Server:
    def __init__(self, data: Path, *options: str, program: tuple[str, str] = ("-m", "village")) -> None:
        command = [sys.executable, *program, "serve", "--port", "0", "--data", str(data), *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, encoding="utf-8")
        assert self.process.stdout
        printed = re.search(r":(\d+)/(?:\?token=(\S+))?", self.process.stdout.readline())
        assert printed, "the server did not start"
        self.data, self.port, self.token = data, int(printed[1]), printed[2]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def request(self, method: str, path: str, body: bytes | None = None, **headers: str) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            return Reply(response.status, response.read(), response.headers)
        finally:
            connection.close()

    def get(self, path: str, **headers: str) -> Reply:
        return self.request("GET", path, None, **headers)

    def post(self, path: str, body: bytes = b"", **form: object) -> Reply:
        return self.request("POST", path, body or urlencode(form).encode(), X_Village="1")

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()
