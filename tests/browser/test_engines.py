"""One game in Firefox and one in WebKit, offline on the static site; and the served PDF in WebKit."""

import shutil

import pytest
from conftest import SAMPLES, need
from selenium.webdriver.common.by import By
from tables import ROLLS
from videos import CAMERA, encoded, finished

from training.benchmarks.engines import Engine, browser, wait_for
from training.benchmarks.hosting import READY_OFFLINE

pytestmark = pytest.mark.slow


@pytest.fixture(params=Engine)
def driver(request, monkeypatch):
    # On Linux, WebKit's background compiler interrupts the worker with signals. In version 2.50, one that lands
    # in running WebAssembly can corrupt it. With this the worker waits for the compiler, so none lands there.
    monkeypatch.setenv("JSC_useConcurrentJIT", "0")
    for program in request.param.programs:
        need(shutil.which(program), program)
    with browser(request.param) as running:
        yield running


def tap(driver, selector):
    wait_for(driver, f":is({selector}):not([aria-disabled], [aria-busy])")
    driver.execute_script("document.querySelector(arguments[0]).click()", selector)


def reload(driver):
    """From a script, since in Firefox Selenium's own goes round the service worker."""
    driver.execute_script("document.body.classList.add('starting'); setTimeout(() => location.reload())")
    wait_for(driver, "body:not(.starting)")


def total(driver):
    wait_for(driver, "[data-total]")
    return driver.find_element(By.CSS_SELECTOR, "[data-total]").get_property("textContent")


def test_a_game_offline_with_a_photo_and_the_viewfinder(driver, site, built_site):
    site.folder = built_site
    driver.get(site.url)
    wait_for(driver, READY_OFFLINE)
    site.folder = None
    reload(driver)
    driver.execute_script(CAMERA)
    tap(driver, "#next .primary")
    tap(driver, "#next a[href$='?real']")
    for turn, roll in enumerate(ROLLS):
        for selector in (f"#first-{roll[0]}", f"#second-{roll[1]}", "#save-dice"):
            tap(driver, selector)
        wait_for(driver, f".history li:nth-child({turn + 1})")
    chooser = driver.find_element(By.CSS_SELECTOR, "#next .choose input")
    chooser.send_keys(str(SAMPLES / "turn-numbers.jpg"))
    assert total(driver) == "68"

    game, photo = finished(1)
    driver.execute_script("return film(arguments[0])", encoded(photo.jpeg))
    tap(driver, "#next [data-viewfinder]")
    wait_for(driver, "#viewfinder[open]")
    wait_for(driver, "#viewfinder:not([open])")
    assert total(driver) == str(game.total)
    reload(driver)
    assert total(driver) == str(game.total)
    tap(driver, "#next a.primary")
    wait_for(driver, "#podium .ranking li:nth-child(2)")


@pytest.mark.parametrize("driver", [Engine.WEBKIT], indirect=True)
def test_the_served_pdf_fills_webkits_window(driver, server):
    driver.get(f"{server.url}/sheet.pdf")
    wait_for(driver, "iframe, embed")
    viewer = "document.querySelector('iframe, embed').getBoundingClientRect()"
    assert driver.execute_script(f"return {viewer}.height / innerHeight") > 0.9
