"""The static site's memory over many photos, and with a backup of over 200 MB. Linux only.

For the photos the page drives itself, since a debugger keeps copies of what it sees.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from playwright.sync_api import Page, Playwright

from training.benchmarks.hosting import READY_OFFLINE, Host
from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS
from village.formats.input_entries import entries_of
from village.reading.scan import Scan
from village.web.store import Store
from village.web.store.changes import Action
from village.web.store.photo_files import Upload

IN_A_ROW = 30
SAMPLE_S = 0.1
GIVE_UP_S = 600
# The backup's pictures take this much, which is over the 200 MB that the first releases would restore.
BACKUP_BYTES = 220 * 10**6
# A game that the camera followed has a photo of the setup and one of each turn.
PHOTOS_PER_GAME = 10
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


class _Megabytes(NamedTuple):
    total: float
    # The page and its worker allocated this much. The rest is shared with the browser, such as decoded images.
    own: float


def _megabytes(profile: Path) -> _Megabytes:
    """Of the largest renderer, which holds the page and its worker. Shared libraries count in proportion."""
    sizes = [_Megabytes(0, 0)]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, KeyError):
            command = (process / "cmdline").read_bytes()
            if b"--type=renderer" in command and os.fsencode(profile) in command:
                kilobytes = dict(re.findall(r"(\w+): +(\d+)", (process / "smaps_rollup").read_text()))
                sizes.append(_Megabytes(*(int(kilobytes[name]) * 1024 / 1e6 for name in ("Pss", "Pss_Anon"))))
    return max(sizes)


def memory(site: Path, photos: list[str], folder: Path) -> None:
    """Score photo after photo from the home page, each as a game of its own."""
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
    after: list[_Megabytes] = []
    peak, deadline = 0.0, time.monotonic() + GIVE_UP_S
    try:
        while len(after) < IN_A_ROW:
            assert time.monotonic() < deadline, "the page stopped"
            now = _megabytes(profile)
            peak = max(peak, now.total)
            after += [now] * (sum(path.endswith("/scored") for path in host.asked) - len(after))
            time.sleep(SAMPLE_S)
    finally:
        browser.terminate()
        browser.wait()
        host.close()
    tens = [after[start : start + 10] for start in range(0, IN_A_ROW, 10)]
    totals = [round(median(size.total for size in ten)) for ten in tens]
    own = [round(median(size.own for size in ten)) for ten in tens]
    print(f"{IN_A_ROW} photos in a row, median MB in each ten: {totals}, of which its own {own}; peak {peak:.0f} MB")


def followed_games(photo: str, folder: Path, picture_bytes: int = BACKUP_BYTES) -> tuple[Path, int]:
    """Return a backup as the first releases wrote it, with every picture large, and the number of its games."""
    scan = entries_of(Path(photo).read_bytes(), photo, keep_pictures=True)[0].content
    assert isinstance(scan, Scan)
    upload = Upload(replace(scan, views=scan.views[:1]), b"")
    game_count = picture_bytes // (PHOTOS_PER_GAME * len(scan.views[0].picture or b"")) + 1
    store = Store(folder / "games")
    for _ in range(game_count):
        with store.keeping([upload] * PHOTOS_PER_GAME) as photos, store.editing() as editor:
            table = editor.new_table(playing=False)
            sheet = editor.new_sheet(table, None, None, own=False)
            for kept in photos:
                editor.add_photo(sheet, kept, hidden=kept is not photos[-1])
            editor.record(table, Action.ADDED)
    with ZipFile(backup := folder / "games.zip", "w") as archive:
        archive.write(store.path, store.path.name, ZIP_DEFLATED, compresslevel=1)
        for path in store.photos.iterdir():
            archive.write(path, f"photos/{path.name}")
    return backup, game_count


@contextmanager
def measured(what: str, profile: Path) -> Iterator[None]:
    """Print how long the block takes, and the page's memory before it and at its peak."""
    sizes, is_over = [_megabytes(profile).total], threading.Event()

    def sample() -> None:
        while not is_over.wait(SAMPLE_S):
            sizes.append(_megabytes(profile).total)

    start = time.perf_counter()
    threading.Thread(target=sample, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
    print(f"{what}: {time.perf_counter() - start:.0f} s, from {sizes[0]:.0f} MB to at most {max(sizes):.0f} MB")


@contextmanager
def _new_phone(playwright: Playwright, url: str, profile: Path) -> Iterator[Page]:
    """The profile is on disk, as a phone's is. Without one, the browser's storage would be in memory."""
    launch = playwright.chromium.launch_persistent_context
    with launch(profile, executable_path=CHROMIUM, args=CHROMIUM_FLAGS) as context:
        context.set_default_timeout(GIVE_UP_S * 1000)
        context.pages[0].goto(url)
        context.pages[0].wait_for_selector(READY_OFFLINE, state="attached")
        yield context.pages[0]


def _restore(page: Page, backup: Path, game_count: int, profile: Path) -> None:
    with measured(f"restoring {backup.stat().st_size / 1e6:.0f} MB", profile):
        page.set_input_files("[data-upload='/restore']", backup)
        said = page.wait_for_selector("#restored, #toast.problem")
    assert said and f"Games added: {game_count}." in said.inner_text()


def large_backup(playwright: Playwright, url: str, photo: str, folder: Path) -> None:
    """Restore a large backup of an earlier release, save a backup, and restore that one on another phone."""
    backup, game_count = followed_games(photo, folder)
    with _new_phone(playwright, url, profile := folder / "first phone") as page:
        _restore(page, backup, game_count, profile)
        with measured(f"saving a backup of {game_count} games", profile), page.expect_download() as download:
            page.click("#storage a[data-file]")
        download.value.save_as(saved := folder / "saved.zip")
    with ZipFile(backup) as first, ZipFile(saved) as second:
        checksums = {member.filename: member.CRC for member in second.infolist()}
        pictures = [member for member in first.infolist() if member.filename.endswith("-0.jpg")]
        assert all(checksums[member.filename] == member.CRC for member in pictures)
    with _new_phone(playwright, url, profile := folder / "second phone") as page:
        _restore(page, saved, game_count, profile)
        page.locator(".links a").first.click()
        page.wait_for_selector("[data-total], .ranking")
