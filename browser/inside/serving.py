"""The entry point for `static/worker.js`, which calls `answer` for each request.

This module gives the `Program` the parts that need a real browser: the storage, files as Blobs, and opening photos.
"""

from __future__ import annotations

import json
import tomllib
from functools import partial
from pathlib import Path
from typing import Any

import js
from pyodide.ffi import to_js

from browser.inside.compiled_templates import TEMPLATES, templates
from browser.inside.intake import BrowserIntake
from browser.inside.javascript import BlobFile, BrowserStorage, as_blob, taken
from browser.inside.program import Program
from village.web.site import Site
from village.words import Lang, catalogue

catalogue("page").update(tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8")))
# This makes the pages use the templates that were compiled when the site was built.
for each in Lang:
    templates(each)
program = Program(Path("/tables"), BrowserStorage(), partial(Site, intake=BrowserIntake(), templates=TEMPLATES))


async def answer(method: str, address: str, headers_as_json: str, body: Any) -> Any:
    """Answer a request, whose `body` is a Blob. Returns a JavaScript object with `status`, `headers` and `body`."""
    headers = json.loads(headers_as_json)
    if (method, address) == ("GET", "/backup.zip"):
        reply = await program.back_up(headers, as_blob)
    elif (method, address) == ("POST", "/restore"):
        reply = await program.restore(headers, BlobFile(body))
    else:
        data = taken(await body.arrayBuffer()) if body.size else b""
        reply = await program.answer(method, address, headers, data)
    return to_js(vars(reply), dict_converter=js.Object.fromEntries)
