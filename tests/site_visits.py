"""Visiting the static site in Chromium, and publishing another version of it."""

import hashlib
import shutil

from playwright.sync_api import expect

STARTING_MS = 120_000


def started(page):
    """Wait until a page is shown. On a first visit, the program has not arrived by then."""
    expect(page.locator("body:not(.starting)")).to_be_attached(timeout=STARTING_MS)
    return page


def wait_until_current(page, version=""):
    """Wait until the browser has all of this version, or of any version."""
    page.evaluate(
        """async ([version, patience]) => {
          const current = async () => (await caches.match("current"))?.text();
          for (const end = Date.now() + patience; !(await current())?.endsWith(version); ) {
            if (Date.now() > end) throw new Error(`The version ${version} did not arrive`);
            await new Promise((resolve) => setTimeout(resolve, 100));
          }
        }""",
        [version, STARTING_MS],
    )


def ready_offline(page):
    """Wait until the whole site has arrived, and the program runs."""
    wait_until_current(started(page))
    page.evaluate("""async () => {
      const shell = document.querySelector("script[type=module]").src;
      await (await import(shell.replace("shell.js", "program.js"))).started();
    }""")
    return page


def opened(context, url):
    page = context.new_page()
    page.goto(url)
    return ready_offline(page)


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("link", name=label).or_(page.get_by_role("button", name=label)).tap()
    return download.value.path().read_bytes()


def version_of(folder):
    (shell,) = folder.glob("*/shell.js")
    return shell.parent.name


def another_version(folder, tmp_path):
    """Return a copy of the site whose version is named "newer"."""
    version = version_of(folder)
    newer = shutil.copytree(folder, tmp_path / "newer")
    (newer / version).rename(newer / "newer")
    old_checksum = hashlib.sha256((newer / "index.html").read_bytes()).hexdigest()
    # sw.js is left as it is, as if its update had been cut short: the page must manage alone.
    for name in ("index.html", "newer/top/index.html", "keep.js"):
        text = (newer / name).read_text("utf-8").replace(version, "newer").replace(old_checksum, "changed")
        (newer / name).write_text(text, "utf-8")
    return newer
