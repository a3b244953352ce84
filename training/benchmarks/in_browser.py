"""The static site in Chromium: its size, start, speed beside the served page, memory, and agreement. Linux only."""

from __future__ import annotations

import base64
import gzip
import json
import tempfile
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from browser.build import build
from training.benchmarks.browser_memory import large_backup, memory
from training.benchmarks.hosting import Host
from training.benchmarks.scenes import Scene, scene
from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS, Server
from training.benchmarks.timed_inputs import ordinary_photo
from training.simulator.library import Split
from training.workspace import arguments, library
from village.formats.corrections import correction
from village.formats.input_entries import entries_of
from village.table.table_scoring import score_table

STARTS = 5
# The accuracy benchmark's rows, and how many of each.
AGREEMENT = {"ink": 20, "kitchen": 20, "hard": 20, "written": 15, "signs": 10, "boards": 10, "numbered-boards": 5}
ASK = """async ([method, address, body]) => {
  const { ask } = await import(document.querySelector("script[type=module]").src.replace("shell.js", "program.js"));
  const bytes = Uint8Array.from(atob(body), (letter) => letter.charCodeAt(0));
  const reply = await ask(method, address, { "X-Village": "1" }, new Blob([bytes]));
  return [reply.status, new TextDecoder().decode(reply.body)];
}"""


def wait_for(page: Page, selector: str) -> None:
    """Playwright's own wait looks ever more rarely, up to half a second apart."""
    page.wait_for_function(
        "(selector) => !!document.querySelector(selector)", arg=selector, polling=10, timeout=120_000
    )


def until_ready(page: Page, url: str) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(url)
    wait_for(page, ".doors input[type=file]")
    return time.perf_counter() - start


def starts(page: Page, host: Host) -> None:
    folder, host.folder = host.folder, None
    ready, painted = [], []
    for _ in range(STARTS):
        ready.append(until_ready(page, host.url))
        painted.append(page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime") / 1000)
    host.folder = folder
    print(f"a later visit, offline: painted in {median(painted):.2f} s, ready in {median(ready):.2f} s")


def to_breakdown(page: Page, photo: str) -> float:
    if not page.query_selector(".doors"):
        page.click("#menu > summary")
        page.get_by_role("link", name="Home").click()
        page.wait_for_selector(".doors")
    start = time.perf_counter()
    page.set_input_files(".doors input[type=file]", photo)
    wait_for(page, "[data-total]")
    return time.perf_counter() - start


def speed(browser: Browser, page: Page, photos: list[str], folder: Path) -> None:
    seconds = [to_breakdown(page, photo) for photo in photos]
    server, served_page, served = Server(folder / "tables"), browser.new_page(), []
    try:
        served_page.goto(server.url)
        for photo in photos:
            served.append(to_breakdown(served_page, photo))
            # The search for hindsight would otherwise run on into the next photo's time.
            served_page.wait_for_selector("#hindsight > .note", state="detached")
    finally:
        server.kill()
        served_page.close()
    ours, floor = median(seconds[1:]), median(served[1:])
    print(f"12 megapixels to the breakdown, warm: {ours:.2f} s, served {floor:.2f} s, ratio {ours / floor:.2f}")
    print(f"the first photo after a start: {seconds[0]:.2f} s")


def in_the_browser(page: Page, shown: Scene) -> tuple[str, int | None]:
    def ask(method: str, address: str, body: bytes = b"") -> Any:
        status, text = page.evaluate(ASK, [method, address, base64.b64encode(body).decode()])
        assert status in (200, 422), text
        return json.loads(text) if status == 200 else None

    if not (added := ask("POST", "/sheets", shown.jpeg)):
        return "error", None
    table = added["location"].partition("/sheets")[0]
    for mark, value in shown.given.items():
        if value is not None:
            ask("POST", f"{added['location']}/answers", urlencode({"set": correction(mark, value)}).encode())
    sheet = ask("GET", f"{table}/export.json")["sheets"][0]
    ask("POST", f"{table}/delete")
    return sheet["status"], sheet["total"]


def agreement(page: Page, data: Path, split: Split) -> None:
    counts = Counter[str]()
    for row, sheets in AGREEMENT.items():
        for seed in range(sheets):
            shown = scene(row, seed, library(data, split), split)
            (native,) = score_table([entries_of(shown.jpeg, "photo.jpg")[0].answered(shown.given)])
            status, total = in_the_browser(page, shown)
            same, wrong = (status, total) == (native.status, native.total), total != shown.truth.total
            counts.update({"the same status and total": same, "wrong as scored": status == "scored" and wrong})
            if not same:
                print(f"{row} {seed}: {status} {total}; natively {native.status} {native.total}", flush=True)
    print(f"of {sum(AGREEMENT.values())} photos: {dict(counts)}")


def _in_one_page(playwright: Playwright, host: Host, photos: list[str], options: Namespace, folder: Path) -> None:
    # With a profile on disk, as a phone has. Without one, storage is in memory and nothing compiled is kept.
    context = playwright.chromium.launch_persistent_context(
        folder / "profile", executable_path=CHROMIUM, args=CHROMIUM_FLAGS
    )
    page = context.pages[0]
    until_ready(page, host.url)
    if options.only != "agreement":
        assert context.browser
        starts(page, host)
        speed(context.browser, page, photos, folder)
    if options.only != "speed":
        agreement(page, options.data, options.split)
    context.close()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=("speed", "agreement", "memory", "backup"))
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--before", type=Path, help="a site that was built earlier, whose memory is measured too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        build(folder / "site")
        files = [path.read_bytes() for path in (folder / "site").rglob("*") if path.is_file()]
        compressed = sum(len(gzip.compress(file, 6)) for file in files)
        print(f"first download: {compressed / 1e6:.1f} MB with gzip, {sum(map(len, files)) / 1e6:.1f} MB without")
        host = Host(folder / "site")
        photos = [] if options.only == "agreement" else [ordinary_photo(folder, seed, {}) for seed in range(10)]
        if options.only in (None, "speed", "agreement"):
            _in_one_page(playwright, host, photos, options, folder)
        if options.only in (None, "memory"):
            if options.before:
                print("before: ", end="")
                memory(options.before, photos, folder / "before")
            memory(folder / "site", photos, folder)
        if options.only in (None, "backup"):
            large_backup(playwright, host.url, photos[0], folder)


if __name__ == "__main__":
    main()
