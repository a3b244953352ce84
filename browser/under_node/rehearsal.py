"""Starting the program from the site's finished archives, as a phone does before the scanner has arrived.

This checks that no module that we need was left out. It also records the program's answers to a newcomer's first
requests, which `static/recorded.js` plays back while the program is still being downloaded.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

BUILD = Path("/build")
# These pages are the same for everybody who has no games yet. The home page keeps asking for "/version".
PAGES = ("/", "/version", "/rules", "/print", "/ruling")


async def main() -> None:
    from browser.inside import stand_ins

    stand_ins.install()
    failures = []
    for statement in json.loads((BUILD / "needs.json").read_bytes()):
        try:
            exec(statement, {})
        except ImportError as error:
            failures.append(f"`{statement}` fails: {error}")
    if failures:
        raise ImportError("\n".join(failures))

    from village.words import Lang

    for lang in Lang:
        await _Recording(lang).record()


class _Recording:
    """Writes the answers in one language to `recorded/LANG.json`, and each PDF to a file of its own beside that."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._folder = BUILD / "recorded"
        self._answers: dict[str, dict[str, Any]] = {}

    async def record(self) -> None:
        from village.sheet.pages import Paper
        from village.web.pages.printing import QUERY_BY_KIND

        self._folder.mkdir(exist_ok=True)
        for address in PAGES:
            await self._ask("GET", address)
        for paper in Paper:
            for kind in QUERY_BY_KIND:
                # These are the fields of the form in print.html, in their order.
                form = urlencode({"whose": "nobody", "names": "", "print": f"{paper} {kind}"})
                answer = await self._ask("POST", "/print", form)
                await self._ask("GET", json.loads(answer)["location"])
        (self._folder / f"{self._lang}.json").write_text(json.dumps(self._answers))

    async def _ask(self, method: str, address: str, form: str = "") -> bytes:
        from browser.inside.serving import program

        reply = await program.answer(method, address, {"Accept-Language": self._lang, "X-Village": "1"}, form.encode())
        body: bytes = reply.body
        if reply.status != 200:
            raise RuntimeError(f"{method} {address} was answered with the status {reply.status}.")
        headers = {name: value for name, value in reply.headers.items() if name.startswith("content-")}
        if headers["content-type"] == "application/pdf":
            name = f"{self._lang}-{len(self._answers)}.pdf"
            (self._folder / name).write_bytes(body)
            content = {"file": name}
        else:
            content = {"text": body.decode()}
        self._answers[f"{method} {address} {form}"] = {"status": reply.status, "headers": headers, **content}
        return body
