"""The static site in WebKit and Firefox: the memory that a large photo takes, and a first visit on a slow line."""

from __future__ import annotations

import argparse
import io
import re
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pillow_heif
from PIL import Image
from selenium.webdriver.remote.webdriver import WebDriver

from browser.build import build
from training.benchmarks.engines import Engine, browser, wait_for
from training.benchmarks.hosting import READY_OFFLINE, Host
from training.benchmarks.timed_inputs import AS_PHONES_SAVE, PAGE_PX_PER_MM
from training.simulator import games
from training.simulator.camera import photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.sheets import played_sheet

# The longer side, by megapixels. A small sheet is decoded twice, the second time more sharply.
SIDES_PX = {12: 4000, 24: 5656, 48: 8000}
FILLS = {"large": (0.75, 0.97), "small": (0.3, 0.3)}
# An iPhone cuts a HEIC photo into tiles with this side.
HEIC_TILE_PX = 512
SETTLE_S, SAMPLE_S = 8, 0.01
SLOW_BYTES_A_SECOND, CUT_AFTER_S, CUT_FOR_S, GIVE_UP_S = 500_000 // 8, 100, 10, 1200
SEND = """return (async () => {
  const [chosen, input] = [new DataTransfer(), document.querySelector(".doors input[type=file]")];
  chosen.items.add(new File([await (await fetch(arguments[0])).blob()], "photo.jpg"));
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
})()"""


def _web_process_mb() -> float:
    """Resident, of the largest: the one that holds the page and its worker."""
    sizes = [0]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"WebKitWebProcess" in (process / "cmdline").read_bytes():
                sizes += map(int, re.findall(r"VmRSS:\s+(\d+)", (process / "status").read_text()))
    return max(sizes) * 1024 / 1e6


def _peak_while_reading(driver: WebDriver, photo: str) -> float:
    def read() -> None:
        driver.execute_script(SEND, photo)
        wait_for(driver, "[data-total]")
        time.sleep(1)

    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        while not reading.done():
            peak = max(peak, _web_process_mb())
            time.sleep(SAMPLE_S)
        reading.result()
    driver.execute_script("""document.querySelector("#menu a[href$='/']").click()""")
    wait_for(driver, ".doors")
    return peak


def _as_png(image: Image.Image, path: Path) -> None:
    image.save(path, compress_level=3)


def _as_heic(image: Image.Image, path: Path) -> None:
    pillow_heif.from_pillow(image).save(path, quality=80, tile_size=HEIC_TILE_PX, enc_params={"preset": "ultrafast"})


def _photo(megapixels: int, size: str) -> bytes:
    rng = Split.TEST.rng(21, megapixels)
    page = played_sheet(games.play(rng), Player({}, rng, False), rng, PAGE_PX_PER_MM, per_page=1)
    side_px = SIDES_PX[megapixels]
    return photograph(page, rng, replace(AS_PHONES_SAVE, long_side_px=(side_px, side_px), fill=FILLS[size])).jpeg


def formats(site: Path) -> None:
    """The largest photos as PNG and as HEIC, each in a browser of its own."""
    photos = []
    for size in FILLS:
        image = Image.open(io.BytesIO(_photo(max(SIDES_PX), size)))
        for suffix, save in (("png", _as_png), ("heic", _as_heic)):
            photos.append(f"{max(SIDES_PX)}-{size}.{suffix}")
            save(image, site / photos[-1])
    _print_peaks(site, [[photo] for photo in photos])


def memory(site: Path) -> None:
    """Each JPEG in a browser of its own; and then all of them in a row."""
    photos = []
    for megapixels in SIDES_PX:
        for size in FILLS:
            photos.append(f"{megapixels}-{size}.jpg")
            (site / photos[-1]).write_bytes(_photo(megapixels, size))
    _print_peaks(site, [*([photo] for photo in photos), photos])


def _print_peaks(site: Path, runs: list[list[str]]) -> None:
    host = Host(site)
    for run in runs:
        with browser(Engine.WEBKIT) as driver:
            # The second visit, since the first also holds the download.
            for _ in range(2):
                driver.get(host.url)
                wait_for(driver, READY_OFFLINE)
            time.sleep(SETTLE_S)
            idle = _web_process_mb()
            above = [round(_peak_while_reading(driver, photo) - idle) for photo in run]
            print(f"{', '.join(run)}: {above} MB above an idle page of {idle:.0f}", flush=True)


def slow_visit(site: Path) -> None:
    host, start = Host(site), time.monotonic()
    host.bytes_a_second = SLOW_BYTES_A_SECOND
    with browser(Engine.FIREFOX) as driver:
        driver.get(host.url)
        time.sleep(CUT_AFTER_S)
        host.folder = None
        wait_for(driver, "#waiting:not([hidden])")
        time.sleep(CUT_FOR_S)
        host.folder = site
        driver.execute_script("document.querySelector('#waiting button').click()")
        wait_for(driver, READY_OFFLINE, GIVE_UP_S)
    twice = {path: count for path, count in Counter(host.finished).items() if count > 1}
    print(f"ready after {time.monotonic() - start:.0f} s and {len(host.finished)} files; more than once: {twice}")


def main() -> None:
    parts = {part.__name__: part for part in (memory, formats, slow_visit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--site", type=Path, help="one that is built already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder, "site")
        shutil.copytree(options.site, site) if options.site else build(site)
        parts[options.part](site)


if __name__ == "__main__":
    main()
