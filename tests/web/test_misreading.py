"""The page "Report a misreading", as it is served and on the static site."""

from urllib.parse import quote

import pytest
from conftest import LOCAL, SAMPLES, SAVED, truth
from phones import from_menu, look, send, total
from playwright.sync_api import expect
from tables import PHOTO, ROLLS, game_of, table_with, tapped_in
from zips import files_of, is_blank, pictures_of, sheets_of, words_of

import village
from village.sheet.printed_layouts import LAYOUT_2

# This sheet was printed for Zoé, with her name in its code.
NAMED = (SAVED / "layout-2" / "named.jpg").read_bytes()
# A browser may take this long to start the static site.
STARTING_MS = 120_000


def sheet_of(server, address, photo):
    return server.post(address, photo).location.partition("?")[0]


def check_is_about_zoes_sheet_without_her_name(data):
    (sheet,) = sheets_of(data)
    (picture,) = pictures_of(data)
    assert sheet["corrections"] == ["B4=lake"] and sheet["read"]["village"] == truth("turn-numbers")["village"]
    assert "Zoé" not in words_of(data)
    assert is_blank(picture, LAYOUT_2.name_box) and is_blank(picture, LAYOUT_2.name_code)
    (again,) = village.score(data)["sheets"]
    assert (again["player"], again["village"]) == (None, sheet["read"]["village"])


def test_the_zip_has_one_sheet_with_the_tables_dice_and_the_pictures_that_were_shown(server):
    table = table_with(server)
    other = sheet_of(server, f"{table}/sheets", (SAMPLES / "written-scores.jpg").read_bytes())
    server.post(f"{other}/name", player="Maximilian")
    sheet = sheet_of(server, f"{table}/sheets", NAMED)
    assert "Correct what we misread first" in server.get(f"{sheet}/report").text
    server.post(f"{sheet}/answers", set="B4=lake")
    assert "Your correction: a lake on B4" in server.get(f"{sheet}/report").text

    reply = server.get(f"{sheet}/report.zip")
    check_is_about_zoes_sheet_without_her_name(reply.body)
    assert reply.headers["Content-Disposition"] == 'attachment; filename="village-report.zip"'
    assert sheets_of(reply.body)[0]["typed"] == [f"roll{turn}={a}{b}" for turn, (a, b) in enumerate(ROLLS)]
    for private in ("Maximilian", *sheet.split("/")[2::2]):
        assert private not in words_of(reply.body)
    assert server.get(f"{sheet}/report/1.jpg").body == files_of(reply.body)["sheet-1-photo-1.jpg"]

    kept = server.get(f"{sheet}/report.zip?keep_name").body
    assert sheets_of(kept)[0]["player"] == "Zoé" and not is_blank(*pictures_of(kept), LAYOUT_2.name_box)
    assert "Maximilian" not in words_of(kept)
    assert server.get(f"{sheet}/report/1.jpg?keep_name").body == files_of(kept)["sheet-1-photo-1.jpg"]


def test_dice_that_the_paper_lacks_are_typed_and_not_corrections(server):
    sheet = sheet_of(server, "/sheets", (SAMPLES / "miscount-no-dice.jpg").read_bytes())
    server.post(f"{sheet}/answers", set="roll3=51")
    server.post(f"{sheet}/answers", set="score4=9")
    (sent,) = sheets_of(server.get(f"{sheet}/report.zip").body)
    assert (sent["typed"], sent["corrections"]) == (["roll3=51"], ["score4=9"])


def test_a_kept_name_stays_text(server):
    sheet = sheet_of(server, "/sheets", PHOTO)
    server.post(f"{sheet}/name", player="<b>{Al}</b>")
    page = server.get(f"{sheet}/report?keep_name").text
    assert "name: &lt;b&gt;{Al}&lt;/b&gt;" in page and "<b>{Al}" not in page


@pytest.mark.parametrize("number", ["0", "2", "-1", "١", "9" * 5000], ids=lambda number: number[:4].encode().hex())
def test_a_picture_that_the_report_lacks_is_not_found(server, number):
    sheet = sheet_of(server, "/sheets", PHOTO)
    assert server.get(f"{sheet}/report/{quote(number)}.jpg").status == 404


def test_a_sheet_without_a_photo_has_no_report(server):
    sheet = tapped_in(server, table_with(server), game_of(1, ROLLS).village)
    assert "/report" not in server.get(sheet).text
    assert [server.get(sheet + path).status for path in ("/report", "/report.zip", "/report/1.jpg")] == [404] * 3


def correct_and_save(page, name):
    """From Zoé's scored sheet to its saved report, by tapping."""
    expect(total(page)).to_be_visible(timeout=STARTING_MS)
    from_menu(page, "Report a misreading")
    expect(page.locator("#still-to-correct")).to_be_visible()
    look(page, f"{name}-uncorrected")
    page.locator("#still-to-correct a").tap()
    page.locator("#correct a[href$='drawing-9']").tap()
    page.get_by_role("button", name="lake").tap()
    page.locator("#correct").get_by_role("link", name="Report a misreading").tap()
    expect(page.get_by_text("Your correction: a lake on B4")).to_be_visible()
    page.get_by_role("link", name="Keep the name").tap()
    expect(page.get_by_text("The player’s name: Zoé")).to_be_visible()
    page.get_by_role("link", name="Leave the name out").tap()
    expect(page.get_by_text("painted over")).to_be_visible()
    picture = page.locator("#misreading img")
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalHeight", 1020)
    look(page, name)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save the report").tap()
    return download.value.path().read_bytes()


def test_a_misreading_is_reported_on_the_page(phone, server):
    sheet = sheet_of(server, "/sheets", NAMED)
    check_is_about_zoes_sheet_without_her_name(correct_and_save(phone(sheet), "misreading"))
    look(phone(f"{sheet}/report?keep_name", locale="fr-FR"), "misreading-fr")


def test_a_misreading_is_reported_on_the_site_and_nothing_is_sent(chromium, site):
    with chromium.new_context(viewport={"width": 390, "height": 664}, has_touch=True, is_mobile=True) as context:
        requests = []
        context.on("request", lambda request: requests.append(request))
        page = context.new_page()
        page.goto(site.url)
        expect(page.locator("body:not(.starting)")).to_be_attached(timeout=STARTING_MS)
        send(page, "Score a sheet", NAMED)
        check_is_about_zoes_sheet_without_her_name(correct_and_save(page, "site-misreading"))
    assert all(request.method == "GET" and request.url.startswith((site.url, *LOCAL)) for request in requests)
