"""Driving the page in Chromium at phone size. VILLAGE_SCREENSHOTS names a folder for pictures of every screen."""

import os
from functools import cache
from itertools import product
from pathlib import Path

from conftest import SAMPLES
from playwright.sync_api import expect

from browser.packages import npm_files

expect.set_options(timeout=20_000)
HEIGHTS = {320: 568, 390: 664}

FAULTS = """() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("sideways scroll");
  const targets = "a, button, summary, label:has(input), textarea, input:not(.unseen, [type=hidden], label > *)";
  for (const target of document.querySelectorAll(targets)) {
    if (!target.checkVisibility() || target.closest("#toast.unseen")) continue;
    const { width, height } = target.getBoundingClientRect();
    const named = target.ariaLabel || target.textContent.trim() || target.labels?.length
      || target.querySelector("[aria-label]");
    if (Math.min(width, height) < 44 || !named) faults.push(`${width} x ${height}: ${target.outerHTML.slice(0, 120)}`);
  }
  for (const image of document.images) {
    const broken = image.complete && image.checkVisibility() && !image.naturalWidth;
    if (broken || !image.hasAttribute("alt")) faults.push(image.src);
  }
  return faults;
}"""


AXE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.flatMap(
  ({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`))"""


@cache
def axe_source():
    return npm_files("axe-core")["axe.min.js"].decode()


def look(page, name):
    """At both widths, light and dark: no sideways scroll, small target or broken picture; nothing for axe."""
    page.wait_for_load_state()
    expect(page.locator("[aria-disabled], [aria-busy]")).to_have_count(0)
    page.evaluate(f"() => {{ {axe_source()} }}")
    size = page.viewport_size
    for width, scheme in product(HEIGHTS, ("light", "dark")):
        page.set_viewport_size({"width": width, "height": HEIGHTS[width]})
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("VILLAGE_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{width}-{scheme}.png", full_page=True, animations="disabled")
        assert not (found := page.evaluate(FAULTS)), (name, width, found)
        if (width, scheme) in ((320, "dark"), (390, "light")):
            assert not (found := page.evaluate(AXE)), (name, width, scheme, found)
    page.set_viewport_size(size)


def on_first_screen(locator):
    """Whole, without scrolling, and not under the bar that has the next step."""
    expect(locator).to_be_visible()
    return locator.evaluate("""(part) => {
      const { top, bottom } = part.getBoundingClientRect(), bar = document.getElementById("next");
      const floor = bar && !bar.contains(part) ? bar.getBoundingClientRect().top : innerHeight;
      return scrollY === 0 && top >= 0 && bottom <= floor + 1;
    }""")


def menu(page):
    """Opened."""
    if page.locator("#menu").get_attribute("open") is None:
        page.locator("#menu > summary").tap()
    return page.locator("#menu nav")


def from_menu(page, label):
    """It first waits for a page whose menu has that, since the last tap may still be leading to it."""
    item = page.locator("#menu nav").get_by_text(label, exact=True).first
    expect(item).to_be_attached()
    menu(page)
    item.tap()


def main_action(page):
    return page.locator("main .primary, main [data-main]")


def send(page, label, *files):
    """Each file is a sample's name or a photo's bytes."""
    with page.expect_file_chooser() as chooser:
        page.get_by_text(label).filter(visible=True).first.tap()
    contents = [file if isinstance(file, bytes) else (SAMPLES / file).read_bytes() for file in files]
    chooser.value.set_files(
        [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": data} for n, data in enumerate(contents, 1)]
    )


def choose_dice(page, roll):
    for name, face in zip(("first", "second"), roll, strict=False):
        page.locator(f"label:has(#{name}-{face})").tap()


def tap_dice(page, roll):
    choose_dice(page, roll)
    page.locator("#save-dice").tap()


def double_tap(page, locator, gap_ms=250):
    """Two taps on one spot of the glass, whatever is there by the second."""
    expect(locator).to_be_enabled()
    locator.evaluate("(part) => part.scrollIntoView({ block: 'nearest' })")
    box = locator.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(gap_ms)
    expect(page.locator("[aria-disabled], [aria-busy]")).to_have_count(0)


def total(page):
    return page.locator("[data-total]")


def answer_any_question(page, game):
    """A simulated photo may leave a drawing in doubt, which a player would then settle."""
    expect(total(page)).to_be_visible()
    for form in page.locator("form[id^=ask-drawing]").all():
        cell = int(form.get_attribute("id").rpartition("-")[2])
        form.get_by_role("button", name=game.village.cells[cell].word).tap()
