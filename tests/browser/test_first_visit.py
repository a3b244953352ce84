"""A first visit to the static site, and an upgrade, while the host keeps some of the site's files back."""

import re
import shutil

import pypdfium2
import pytest
from phones import from_menu, look, on_first_screen, send, total
from playwright.sync_api import expect
from site_visits import STARTING_MS, another_version, opened, saved, started, version_of, wait_until_current
from tables import PHOTO
from videos import film, finished, with_camera

# Each of these files is needed for one part of the site.
OF_PLAY = "pyodide.asm.wasm"
OF_SCANNER = "opencv.wasm"


def arriving(new_phone, site, held_back, address="", **options):
    site.hold_back(held_back)
    page = new_phone(**options).new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(site.url + address)
    return started(page)


def roll(page, count):
    page.locator("#roll").tap(timeout=STARTING_MS)
    expect(page.locator(".history li")).to_have_count(count)


@pytest.mark.parametrize(("locale", "on_the_sheet"), [("en-GB", "Name"), ("fr-FR", "Nom")])
def test_the_rules_and_the_sheets_come_before_the_program(new_phone, site, locale, on_the_sheet):
    page = arriving(new_phone, site, OF_PLAY, locale=locale)
    assert on_first_screen(page.locator("#offline progress"))
    look(page, f"first-home-{locale}")
    # A player who tires of waiting for a game can still print.
    page.locator("#next .primary").tap()
    expect(page.locator("#waiting progress")).to_be_visible()
    page.locator(".doors a[href='#/print']").tap()
    expect(page.locator("#waiting")).to_be_hidden()
    buttons = page.locator(".papers button")
    expect(buttons).to_have_count(6)
    pdfs = [saved(page, button.get_attribute("aria-label")) for button in buttons.all()]
    assert len(set(pdfs)) == 6
    assert on_the_sheet in pypdfium2.PdfDocument(pdfs[0])[0].get_textpage().get_text_range().title()
    page.locator("header > a").tap()
    page.locator(".doors a[href='#/learn']").tap()
    look(page, f"first-waits-{locale}")
    page.locator("#waiting a").tap()
    expect(page.locator(".rule").first).to_be_visible()
    assert not page.workers


def test_a_game_needs_no_scanner_and_an_early_photo_outlasts_a_reload_and_a_broken_connection(
    new_phone, site, built_site
):
    page = arriving(new_phone, site, OF_PLAY, "#/learn")
    expect(page.locator(".doors")).to_be_visible()
    expect(page.locator("#waiting")).to_contain_text("as soon as the game has been downloaded")
    site.hold_back(OF_SCANNER)
    expect(page.locator(".lesson")).to_be_visible(timeout=STARTING_MS)
    expect(page.locator("#waiting")).to_be_hidden()
    from_menu(page, "Home")
    page.locator(".doors form button").tap()
    roll(page, 1)
    expect(page.locator(".board")).to_be_visible()
    game = page.url

    from_menu(page, "Home")
    send(page, "Score a sheet", PHOTO)
    expect(page.locator("#waiting")).to_contain_text("Your photo is kept. It will be read as soon as")
    assert 0.5 < page.locator("#waiting progress").evaluate("(bar) => bar.value") < 1
    expect(page.get_by_text("Reading")).to_be_hidden()
    page.locator("#current").tap()
    expect(page).to_have_url(game)

    site.folder = None
    site.release()
    expect(page.locator("#waiting")).to_contain_text("Your photo is kept. The download has stopped.")
    page.reload()
    expect(started(page).locator(".history li")).to_have_count(1)
    expect(page.locator("#waiting")).to_contain_text("Your photo is kept. The download has stopped.")
    look(page, "first-stopped")
    assert not any(OF_SCANNER in path for path in site.finished)

    site.folder = built_site
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(total(page)).to_have_text("68", timeout=STARTING_MS)
    expect(page.locator("#waiting")).to_be_hidden()
    from_menu(page, "Home")
    expect(page.locator("#offline")).to_contain_text("Ready for use offline.")
    look(page, "first-ready")


def test_the_viewfinders_shutter_works_before_the_program_has_arrived(new_phone, site):
    game, photo = finished(1)
    page = arriving(new_phone, site, OF_PLAY, locale="fr-FR")
    with_camera(page)
    film(page, photo)
    page.get_by_text("Compter une feuille").tap()
    expect(page.locator("#hint")).to_contain_text("Prenez la photo vous-même")
    look(page, "first-viewfinder")
    page.locator("#shutter").tap()
    expect(page.locator("#viewfinder #waiting")).to_contain_text("Votre photo est gardée.")
    look(page, "first-viewfinder-waits")
    site.release()
    expect(total(page)).to_have_text(str(game.total), timeout=STARTING_MS)


def test_a_damaged_download_is_tried_again_and_every_tab_hears_when_the_site_is_ready(new_phone, site, tmp_path):
    whole = site.folder
    site.folder = shutil.copytree(whole, tmp_path / "cut short")
    (packed,) = site.folder.glob("*/networks.zip.xz")
    packed.write_bytes(packed.read_bytes()[:200_000])
    page = arriving(new_phone, site, "")
    expect(page.locator("#waiting")).to_contain_text("The download has stopped", timeout=STARTING_MS)
    look(page, "first-home-stopped")
    other = page.context.new_page()
    other.goto(site.url + "#/rules")
    started(other)

    kept = {path for path in site.finished if path.endswith(".xz") and "networks" not in path}
    site.folder, site.finished = whole, []
    page.evaluate("document.querySelector('#waiting button').click()")
    expect(other.get_by_role("status")).to_have_text(re.compile("^Ready for use offline."), timeout=STARTING_MS)
    expect(page.locator("#offline")).to_contain_text("Ready for use offline.")
    assert len(kept) > 5 and not kept & set(site.finished)


def test_a_version_that_is_published_during_a_first_visit_takes_over_with_the_game_and_the_photo(
    new_phone, site, tmp_path
):
    page = arriving(new_phone, site, OF_SCANNER)
    page.get_by_role("button", name="Start a game").tap()
    roll(page, 1)
    from_menu(page, "Home")
    send(page, "Score a sheet", PHOTO)
    expect(page.locator("#waiting")).to_contain_text("Your photo is kept")
    site.folder = another_version(site.folder, tmp_path)
    site.release()
    expect(total(page)).to_have_text("68", timeout=STARTING_MS)
    expect(page.locator("script[src='newer/shell.js']")).to_be_attached()


def test_an_upgrade_that_lacks_one_file_of_the_scanner_changes_nothing(new_phone, site, tmp_path):
    page = opened(new_phone(), site.url)
    version = version_of(site.folder)
    newer = another_version(site.folder, tmp_path)
    # With another checksum, the browser cannot take this file from the version that it has.
    listing = (newer / "keep.js").read_text("utf-8")
    entry = re.compile(r'(newer/networks\.zip\.xz", "checksum": ")\w+')
    (newer / "keep.js").write_text(entry.sub(r"\1other", listing), "utf-8")
    site.folder, site.finished = newer, []
    with page.expect_request_finished(lambda request: request.url.endswith("newer/networks.zip.xz")):
        page.reload()

    site.folder = None
    page.reload()
    expect(started(page).locator("#offline")).to_contain_text("Ready for use offline.")
    expect(page.locator(f"script[src='{version}/shell.js']")).to_be_attached()
    send(page, "Score a sheet", PHOTO)
    expect(total(page)).to_have_text("68", timeout=STARTING_MS)

    (newer / "keep.js").write_text(listing, "utf-8")
    site.folder = newer
    page.reload()
    wait_until_current(page, "newer")
