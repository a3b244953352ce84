"""The static site's memory over many photos. The page drives itself, since a debugger keeps copies of what it sees."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from training.benchmarks.hosting import Host
from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS

IN_A_ROW, SAMPLE_S, GIVE_UP_S = 30, 0.05, 180
DRIVER = """
const until = async (part) => { while (!document.querySelector(part)) await new Promise((go) => setTimeout(go, 20)); };
for (let number = 0; number < IN_A_ROW; number += 1) {
  await until(".doors");
  const [chosen, input] = [new DataTransfer(), document.querySelector(".doors input[type=file]")];
  chosen.items.add(new File([await (await fetch(`${number % PHOTOS}.jpg`)).blob()], "photo.jpg"));
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
  await until("[data-total]");
  await new Promise((go) => setTimeout(go, 500));
  await fetch("scored");
  document.querySelector("#menu a[href$='/']").click();
}
"""


def _megabytes(profile: Path) -> float:
    """Of the largest renderer, which holds the page and its worker. Shared libraries count in proportion."""
    sizes = [0]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (process / "cmdline").read_bytes()
            if b"--type=renderer" in command and os.fsencode(profile) in command:
                sizes += map(int, re.findall(r"\nPss: +(\d+)", (process / "smaps_rollup").read_text()))
    return max(sizes) * 1024 / 1e6


def memory(site: Path, photos: list[str], folder: Path) -> None:
    driven, profile = shutil.copytree(site, folder / "driven"), folder / "driven profile"
    for number, photo in enumerate(photos):
        shutil.copy(photo, driven / f"{number}.jpg")
    (driven / "driver.js").write_text(f"const [IN_A_ROW, PHOTOS] = [{IN_A_ROW}, {len(photos)}];{DRIVER}")
    page = (driven / "index.html").read_bytes()
    (driven / "index.html").write_bytes(page + b'<script type="module" src="driver.js"></script>')
    host, as_root = Host(driven), ["--no-sandbox"] * (os.geteuid() == 0)
    # Without a port to listen on, headless Chromium quits once the page has loaded.
    flags = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}", *as_root, *CHROMIUM_FLAGS]
    browser = subprocess.Popen([str(CHROMIUM), *flags, host.url], stderr=subprocess.DEVNULL)
    after: list[float] = []
    peak, deadline = 0.0, time.monotonic() + GIVE_UP_S
    try:
        while len(after) < IN_A_ROW:
            assert time.monotonic() < deadline, "the page stopped"
            peak = max(peak, now := _megabytes(profile))
            after += [now] * (sum(path.endswith("/scored") for path in host.asked) - len(after))
            time.sleep(SAMPLE_S)
    finally:
        browser.terminate()
        browser.wait()
        host.close()
    most = [round(max(after[start : start + 10])) for start in range(0, IN_A_ROW, 10)]
    print(f"{IN_A_ROW} photos in a row: after a photo, at most {most} MB in each ten; peak {peak:.0f} MB")
