"""The flows in the system's Chromium, at phone size. VILLAGE_SCREENSHOTS names a folder for pictures of them."""

import os
from pathlib import Path

import pytest
from conftest import SAMPLES, need, truth
from playwright.sync_api import expect, sync_playwright

from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS

SHEET = truth("turn-numbers")
# Addresses that reach no network. The last two are Chromium's own PDF viewer.
LOCAL = ("file:", "data:", "chrome:", "chrome-extension:")
expect.set_options(timeout=20_000)

FAULTS = """() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("sideways scroll");
  const targets = "a, button, summary, label:has(input), input:not(.unseen, [type=hidden])";
  for (const target of document.querySelectorAll(targets)) {
    if (!target.checkVisibility()) continue;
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


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture
def phone(browser, server):
    contexts, faults = [], []

    def open_page(url=server.url, width=375, **options):
        contexts.append(
            browser.new_context(
                viewport={"width": width, "height": 740},
                has_touch=True,
                is_mobile=True,
                device_scale_factor=2,
                **options,
            )
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((server.url, *LOCAL)) or faults.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def look(page, name):
    """No sideways scroll, no small or nameless target, no broken picture."""
    page.wait_for_load_state()
    if folder := os.environ.get("VILLAGE_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True, animations="disabled")
    assert page.evaluate(FAULTS) == []


def send(page, label, name):
    with page.expect_file_chooser() as chooser:
        page.get_by_text(label).tap()
    chooser.value.set_files(SAMPLES / name)


def tap_dice(page, roll):
    for name, face in zip(("first", "second"), roll, strict=True):
        page.locator(f"label:has(#{name}-{face})").tap()
    page.locator("#save-dice").tap()


def test_an_evening_from_the_first_roll_to_a_corrected_score(phone):
    host = phone()
    look(host, "home")
    host.get_by_text("Print blank sheets").tap()
    with host.expect_response(lambda response: ".pdf" in response.url) as shown:
        host.get_by_text("A4, two small").tap()
    assert shown.value.headers["content-disposition"].startswith("inline")
    assert host.request.get(shown.value.url).body().startswith(b"%PDF")
    host = phone()
    host.get_by_role("button", name="Start a table").tap()
    expect(host.get_by_text("Ready?")).to_be_visible()
    look(host, "ready")
    guest = phone(host.url, width=320, locale="fr-FR", color_scheme="dark")

    host.get_by_role("button", name="Roll for the setup").tap()
    expect(guest.get_by_text("Dessinez deux projets").first).to_be_visible()
    guest.get_by_role("button", name="Annuler").tap()
    expect(host.get_by_text("Ready?")).to_be_visible()
    host.get_by_text("Use real dice").tap()
    for turn, roll in enumerate(SHEET["rolls"]):
        tap_dice(host, roll)
        expect(host.locator(".history li")).to_have_count(turn + 1)
        if turn == 3:
            expect(guest.locator(".tasks")).to_contain_text("Bonus")
            look(host, "turn")
            look(guest, "turn-fr")

    expect(guest.locator(".history li")).to_have_count(10)
    send(guest, "Photographier ma feuille", "miscount-no-dice.jpg")
    expect(guest.locator("[data-total]")).to_have_text("28")
    expect(guest.locator(".warning")).to_contain_text("Tour 4")
    look(guest, "miscount-fr")
    expect(host.locator(".ranking li")).to_have_count(1)
    send(host, "Add another sheet", "turn-numbers.jpg")
    expect(host.locator("[data-total]")).to_have_text("68")
    expect(host.locator("h1 img")).to_be_visible()

    host.get_by_role("button", name="Turn 4").tap()
    expect(host.locator("[data-from]:not([hidden])")).to_have_count(11)
    expect(host.locator(".story > :not([hidden])")).to_contain_text("Row A scores")
    look(host, "breakdown")
    host.get_by_text("Correct something").tap()
    look(host, "correct")
    host.get_by_role("link", name="C2, square").tap()
    expect(host.get_by_text("What is drawn here?")).to_be_visible()
    look(host, "cell")
    host.get_by_role("button", name="empty").tap()
    expect(host.locator("[data-total]")).to_have_text("58")
    expect(host.locator(".warning").first).to_contain_text("a square is missing")
    host.get_by_role("link", name="C2, empty").tap()
    host.get_by_role("button", name="Take my correction back").tap()
    expect(host.locator("[data-total]")).to_have_text("68")
    host.get_by_role("link", name="Turn 9, Written score").tap()
    expect(host.get_by_text("Which score is written?")).to_be_visible()
    look(host, "score")
    host.get_by_role("button", name="13").tap()
    expect(host.locator(".warning")).to_contain_text("Turn 9: you wrote 13")

    name = "<img src=x onerror=alert(1)> Zoé"
    host.get_by_label("Whose sheet is this?").fill(name)
    host.keyboard.press("Enter")
    expect(host.locator("h1")).to_have_text(name)
    guest.get_by_text("Voir le classement").tap()
    expect(guest.locator(".ranking li").first).to_contain_text(name)
    expect(guest.locator(".chart polyline")).to_have_count(2)
    look(guest, "ranking-fr")
    guest.get_by_text("Supprimer cette partie").tap()
    guest.get_by_role("button", name="Oui, supprimer").tap()
    expect(host.get_by_text("may have deleted it")).to_be_visible()
    look(host, "gone")


def test_a_finished_board_in_two_taps_then_its_dice_and_its_order(phone):
    page, board = phone(), truth("other-board")
    send(page, "Score a finished sheet", "other-board.jpg")
    for turn, roll in enumerate(board["rolls"][1:], 1):
        expect(page.get_by_role("heading", name=f"What were the dice in turn {turn}?")).to_be_visible()
        look(page, "dice")
        tap_dice(page, roll)
    expect(page.locator(".total .status")).to_contain_text("Order needed")
    expect(page.locator(".question .crop")).to_be_visible()
    page.get_by_text("I wrote down my turn scores").tap()
    look(page, "range")
    page.get_by_role("spinbutton", name="Turn 7").fill(str(board["turn_scores"][6]))
    page.get_by_role("button", name="Check these scores").tap()
    expect(page.locator(".tiles li").nth(6)).to_have_text(f"Turn 7 {board['turn_scores'][6]}")
    while page.locator(".question").count():
        question = page.locator(".question h2").inner_text()
        page.locator(".question button").first.tap()
        expect(page.get_by_role("heading", name=question)).to_have_count(0)
    expect(page.locator(".total .status")).to_contain_text("Scored")
    page.get_by_role("link", name="Rolling Village").tap()
    expect(page.get_by_text("Sheets: 1").first).to_be_visible()
    look(page, "past")


def test_a_bad_photo_is_explained_on_the_page(phone):
    page = phone()
    send(page, "Score a finished sheet", "blank/a4-1-en.pdf")
    expect(page.get_by_role("status")).to_contain_text("the sheet is blank")
    look(page, "blank")


def test_the_html_report_stands_alone_and_steps_by_keyboard(phone, cli, tmp_path):
    cli("score", SAMPLES, "--html", "report.html")
    page = phone((tmp_path / "report.html").as_uri())
    look(page, "report")
    first = page.locator("article").first
    first.get_by_role("slider").focus()
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    expect(first.locator("[data-from]:not([hidden])")).to_have_count(4)
    expect(first.get_by_role("slider")).to_have_attribute("aria-valuetext", "Turn 1 +1")
