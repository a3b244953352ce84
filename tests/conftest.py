import json
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from rooms import Room
from typer.testing import CliRunner

from browser.build import build
from training.benchmarks.hosting import Host
from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS, Server
from village.cli import app

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

SAMPLES = Path(__file__).parent.with_name("sample_sheets")
SAVED = Path(__file__).with_name("saved")
# Addresses that reach no network. The last two are Chromium's own PDF viewer.
LOCAL = ("file:", "data:", "blob:", "chrome:", "chrome-extension:")
# A player sees nothing until the scripts have run. Playwright would type before that, unless it sees nothing too.
HIDDEN_UNTIL_READY = """
  const hiding = new CSSStyleSheet();
  hiding.replaceSync("body { visibility: hidden }");
  document.adoptedStyleSheets = [hiding];
  addEventListener("DOMContentLoaded", () => (document.adoptedStyleSheets = []));
"""


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that drive a browser or kill a server")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"chromium", "built_site"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("slow")
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def truth(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())["sheets"][0]


def need(present, what):
    """CI installs everything, so there a missing program is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


# The tests expect English, whatever language this computer is set to.
os.environ["LANGUAGE"] = "en"


@pytest.fixture
def tesseract():
    need(shutil.which("tesseract"), "tesseract")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def record(tmp_path):
    def write(*sheets, name="game.json", **top):
        (tmp_path / name).write_text(json.dumps({"format": 1, "sheets": sheets, **top}))
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("tables"))
    yield running
    running.kill()


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path / "tables")


@pytest.fixture(scope="module")
def chromium():
    need(CHROMIUM, "Chromium")
    need(shutil.which("npm"), "npm, which fetches axe-core,")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture
def phone(chromium, server):
    """Opens a page on a new phone, as small as they come. No script may fail, and nothing be loaded from elsewhere."""
    contexts, faults = [], []

    def open_page(url="/", cookie=None, **options):
        options = {"viewport": {"width": 320, "height": 568}, "reduced_motion": "reduce", **options}
        contexts.append(chromium.new_context(has_touch=True, is_mobile=True, **options))
        if cookie:
            contexts[-1].add_cookies([{"name": "village_phone", "value": cookie, "url": server.url}])
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((server.url, *LOCAL)) or faults.append(request.url))
        # Safari before 15.4 has no such thing.
        page.add_init_script("delete SubmitEvent.prototype.submitter")
        page.add_init_script(HIDDEN_UNTIL_READY)
        page.goto(server.url + url if url.startswith("/") else url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def built_site(tmp_path_factory):
    """VILLAGE_SITE names one that is built already."""
    need(shutil.which("node") and shutil.which("npm"), "Node.js")
    if not (folder := os.environ.get("VILLAGE_SITE")):
        build(folder := tmp_path_factory.mktemp("site"))
    return Path(folder)


@pytest.fixture(scope="module")
def site(built_site):
    host = Host(built_site)
    yield host
    host.close()


@pytest.fixture
def new_phone(chromium, site, built_site):
    """Makes a browser that has never visited the site. No script and no Python may fail in it."""
    contexts, faults = [], []
    site.folder, site.finished = built_site, []

    def new_context(**options):
        context = chromium.new_context(
            viewport={"width": 390, "height": 664}, has_touch=True, is_mobile=True, reduced_motion="reduce", **options
        )
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: re.search("Security Policy|Traceback", line.text) and faults.append(line.text)
        )
        context.on("request", lambda request: request.url.startswith((site.url, *LOCAL)) or faults.append(request.url))
        contexts.append(context)
        return context

    yield new_context
    site.release()
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def site_python(chromium, site):
    """Runs Python in the site's own runtime, with the scanner loaded, and gives its last value."""
    page = chromium.new_page()
    page.goto(site.url + "licences.txt")
    (runtime,) = site.folder.glob("*/runtime.js")
    start = """async (path) => {
      const { addScanner, startPython } = await import(path);
      await addScanner((window.python = await startPython()));
    }"""
    page.evaluate(start, f"./{runtime.parent.name}/runtime.js")
    yield lambda code: page.evaluate("(code) => python.runPythonAsync(code)", code)
    page.close()
