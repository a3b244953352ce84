"""The static site in Chromium: its size, start, speed beside the served page, memory, and agreement. Linux only."""

from __future__ import annotations

import base64
import gzip
import json
import os
import shutil
import tempfile
import time
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from browser.build import build
from training.benchmarks.browser_memory import large_backup, memory
from training.benchmarks.hosting import READY_OFFLINE, Host
from training.benchmarks.scenes import Scene, scene
from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS, Server
from training.benchmarks.timed_inputs import ordinary_photo
from training.simulator.library import Split
from training.workspace import arguments, library
from village.formats.corrections import correction
from village.formats.input_entries import entries_of
from village.table.table_scoring import score_table

STARTS = 5
# A first visit is timed on a line of 1.6 megabits a second, which is a poor mobile connection.
SLOW_BYTES_A_SECOND = 200_000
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
    wait_for(page, READY_OFFLINE)
    return time.perf_counter() - start


def _roll_once(page: Page) -> None:
    page.click("#next .primary")
    wait_for(page, "#roll")
    page.click("#roll")
    wait_for(page, ".history li")


def _downloaded_mb(site: Path, host: Host) -> float:
    """Return what the host has sent, as a host that compresses with gzip would send it."""
    paths = [site / (path.partition("?")[0].strip("/") or "index.html") for path in host.finished]
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths) / 1e6


def download(browser: Browser, site: Path) -> None:
    """Print how much a first visit needs before each step. The host keeps the rest back until that step is done."""
    host = Host(site)
    with browser.new_context() as context:
        page = context.new_page()
        host.hold_back(".xz")
        page.goto(host.url)
        wait_for(page, ".doors")
        first_page_mb = _downloaded_mb(site, host)
        host.hold_back("opencv.wasm")
        _roll_once(page)
        first_roll_mb = _downloaded_mb(site, host)
        host.release()
        page.evaluate("location.hash = '#/'")
        wait_for(page, READY_OFFLINE)
    print(f"downloaded: {first_page_mb:.2f} MB for the first page, {first_roll_mb:.2f} MB by the first roll, ", end="")
    print(f"{_downloaded_mb(site, host):.2f} MB in all")

    host.bytes_a_second = SLOW_BYTES_A_SECOND
    with browser.new_context() as context:
        page, start = context.new_page(), time.perf_counter()
        page.goto(host.url)
        wait_for(page, ".doors")
        first_page_s = time.perf_counter() - start
        _roll_once(page)
        first_roll_s = time.perf_counter() - start
        page.evaluate("location.hash = '#/'")
        wait_for(page, READY_OFFLINE)
    print(
        f"on a slow line: the first page after {first_page_s:.0f} s, the first roll after {first_roll_s:.0f} s, ",
        end="",
    )
    print(f"ready offline after {time.perf_counter() - start:.0f} s")
    host.close()


def starts(page: Page, host: Host) -> None:
    folder, host.folder = host.folder, None
    ready, painted = [], []
    for _ in range(STARTS):
        ready.append(until_ready(page, host.url))
        painted.append(page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime") / 1000)
    host.folder = folder
    print(f"a later visit, offline: painted in {median(painted):.2f} s, ready in {median(ready):.2f} s")


class _Seconds(NamedTuple):
    wall: float
    # This is the processor time of the browser and the server together. Other work on the machine changes it far less.
    processor: float


def _processor_seconds(process: int) -> float:
    """Return the time that all the threads of a process's children have run so far, and of their children in turn."""
    seconds = 0.0
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                # The first field after the program's name is the third. Fields 14 and 15 are the user and system time.
                fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
                seconds += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + _processor_seconds(child)
    return seconds


def to_breakdown(page: Page, photo: str) -> _Seconds:
    if not page.query_selector(".doors"):
        page.click("#menu > summary")
        page.get_by_role("link", name="Home").click()
        page.wait_for_selector(".doors")
        # The served page is a new document, whose scripts may not be listening yet.
        page.wait_for_load_state()
    processor_start = _processor_seconds(os.getpid())
    start = time.perf_counter()
    page.set_input_files(".doors input[type=file]", photo)
    wait_for(page, "[data-total]")
    return _Seconds(time.perf_counter() - start, _processor_seconds(os.getpid()) - processor_start)


def speed(browser: Browser, page: Page, photos: list[str], folder: Path) -> None:
    """Send each photo to the site and to the served page in turn, so that both meet the same load on the machine."""
    server, served_page = Server(folder / "tables"), browser.new_page()
    ours, served = [], []
    try:
        served_page.goto(server.url)
        for photo in photos:
            served.append(to_breakdown(served_page, photo))
            # The search for hindsight would otherwise run on into the next photo's time.
            served_page.wait_for_selector("#hindsight > .note", state="detached")
            ours.append(to_breakdown(page, photo))
    finally:
        server.kill()
        served_page.close()
    for clock in _Seconds._fields:
        ours_s, served_s = ([getattr(seconds, clock) for seconds in times[1:]] for times in (ours, served))
        worst = max(one / other for one, other in zip(ours_s, served_s, strict=True))
        print(f"12 megapixels to the breakdown, warm, {clock} time: {median(ours_s):.2f} s, ", end="")
        print(f"served {median(served_s):.2f} s, ratio {median(ours_s) / median(served_s):.2f}, at worst {worst:.2f}")
    print(f"the first photo after a start: {ours[0].wall:.2f} s")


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
    parser.add_argument("--only", choices=("download", "speed", "agreement", "memory", "backup"))
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--before", type=Path, help="a site that was built earlier, whose memory is measured too")
    parser.add_argument("--site", type=Path, help="a site that is built already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        shutil.copytree(options.site, folder / "site") if options.site else build(folder / "site")
        if options.only in (None, "download"):
            with playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS) as browser:
                download(browser, folder / "site")
        host = Host(folder / "site")
        needs_photos = options.only not in ("download", "agreement")
        photos = [ordinary_photo(folder, seed, {}) for seed in range(10)] if needs_photos else []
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
