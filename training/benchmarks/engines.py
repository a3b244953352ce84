"""Firefox and WebKit, driven by Selenium on a virtual screen, for the benchmarks and the tests. Linux only."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import TimeoutException, WebDriverException
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_S = 120


class Engine(StrEnum):
    FIREFOX = auto()
    WEBKIT = auto()

    @property
    def programs(self) -> tuple[str, ...]:
        """What must be on the PATH."""
        return ("Xvfb", "geckodriver", "firefox-esr") if self is Engine.FIREFOX else ("Xvfb", "WebKitWebDriver")


@contextmanager
def browser(engine: Engine) -> Iterator[WebDriver]:
    """With a home folder of its own, and a window as narrow as a phone."""
    with _screen() as display, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {**os.environ, "DISPLAY": display, "HOME": home}
        driver = _firefox(environment) if engine is Engine.FIREFOX else _webkit(environment)
        try:
            driver.set_window_size(450, 850)
            yield driver
        finally:
            driver.quit()


def wait_for(driver: WebDriver, selector: str, patience_s: float = PATIENCE_S) -> None:
    """The page may be between two loads when it is asked."""
    waiting = WebDriverWait(driver, patience_s, poll_frequency=0.1, ignored_exceptions=[WebDriverException])
    try:
        waiting.until(lambda _: driver.execute_script("return !!document.querySelector(arguments[0])", selector))
    except TimeoutException as error:
        error.add_note(f"No {selector} in: {driver.execute_script('return document.body.innerText')}")
        raise


@contextmanager
def _screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _firefox(environment: dict[str, str]) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = str(shutil.which("firefox-esr"))
    # It would otherwise call its maker's servers as it starts.
    options.set_preference("services.settings.server", "data:,")
    # Given no path, Selenium would go and download a driver.
    service = webdriver.FirefoxService(str(shutil.which("geckodriver")), env=environment)
    return webdriver.Firefox(options, service)


def _webkit(environment: dict[str, str]) -> WebDriver:
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    service = webdriver.WebKitGTKService(str(shutil.which("WebKitWebDriver")), env=environment)
    return webdriver.WebKitGTK(options, service)
