"""The static site in Chromium, under a sub-path, with no network after the first load."""

import base64
import io
import json
import re
import subprocess
import sys
import zipfile
from urllib.parse import urlencode

import pypdfium2
import pytest
from phones import from_menu, look, menu, on_first_screen, send, tap_dice, total
from PIL import Image
from playwright.sync_api import expect
from site_visits import (
    STARTING_MS,
    another_version,
    opened,
    ready_offline,
    saved,
    started,
    version_of,
    wait_until_current,
)
from tables import PHOTO, ROLLS, during_play, exported, log_of, with_lists

from browser.bundle import ROOT
from training.benchmarks.in_browser import ASK
from training.benchmarks.serving import Server
from village.scanner.recognise.crops import FLAT_SIZE

# Once a photo's sheet is on a canvas, Python's next call for random bytes fails. That ends Python as a trap would.
CRASH_ON_A_PHOTO = """() => {
    const { getContext } = OffscreenCanvas.prototype;
    OffscreenCanvas.prototype.getContext = function (...options) {
        crypto.getRandomValues = () => {
            throw new WebAssembly.RuntimeError("out of bounds");
        };
        return getContext.apply(this, options);
    };
}"""


def go_home(page):
    menu(page).locator("a[href='/'], a[href='#/']").tap()
    expect(page.locator("#storage")).to_contain_text(re.compile("seven days|sept jours"))


def test_a_game_offline_from_the_first_roll_to_a_corrected_score_and_a_reload(new_phone, site):
    context = new_phone()
    page = opened(context, site.url)
    site.folder = None
    context.set_offline(True)
    page.reload()
    expect(page.get_by_text("Starting…")).to_be_visible()
    started(page)
    expect(page.locator("#storage")).to_have_count(0)
    look(page, "site-home")
    assert page.evaluate("async () => (await document.fonts.load('1em Display')).length") == 1
    page.get_by_role("link", name="Print sheets").tap()
    for paper in ("A4, Two small sheets", "Letter, The rules"):
        assert saved(page, paper).startswith(b"%PDF")
    page.get_by_text("A list of names").tap()
    page.get_by_label("Type or paste the names").fill("Élodie\nŁukasz")
    named = pypdfium2.PdfDocument(saved(page, "A4, One large sheet"))
    assert ["Łukasz" in sheet.get_textpage().get_text_range() for sheet in named] == [False, True]
    from_menu(page, "Home")

    page.get_by_role("button", name="Start a game").tap()
    page.get_by_label("Your name").fill("Anna")
    page.get_by_role("button", name="Roll the dice!").tap()
    expect(page.locator(".history li")).to_have_count(1)
    from_menu(page, "Undo")
    page.get_by_role("link", name="We have real dice").tap()
    for turn, roll in enumerate(ROLLS):
        tap_dice(page, roll)
        expect(page.locator(".history li")).to_have_count(turn + 1)
    send(page, "Photograph your sheet", "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")
    page.locator("#coach").scroll_into_view_if_needed()
    expect(page.locator(".costly")).to_have_count(3, timeout=STARTING_MS)
    page.get_by_text("What did these dice allow?").tap()
    expect(page.locator(".hindsight summary")).to_have_text("You made 68. These dice allowed 82.", timeout=STARTING_MS)
    look(page, "site-breakdown")
    send(page, "Another sheet", "other-board.jpg")
    expect(total(page)).to_contain_text("≈")
    page.get_by_role("link", name="See the podium").tap()
    page.locator(".ranking a").first.tap()
    expect(page.locator("h1")).to_have_text("Anna")
    page.get_by_role("link", name="Fix something").tap()
    page.get_by_role("link", name="C2, square").tap()
    page.wait_for_function("() => document.querySelector('.crop[src^=blob]')?.naturalWidth > 100")
    look(page, "site-cell")
    page.get_by_role("button", name="empty").tap()
    expect(total(page)).to_have_text("58")

    page.reload()
    expect(total(started(page))).to_have_text("58")
    from_menu(page, "Share this game")
    assert [sheet["total"] for sheet in json.loads(saved(page, "The game as a file"))["sheets"]] == [58, None]
    assert b"data:image/jpeg" in saved(page, "A page to print") and b"Anna" in saved(page, "Spreadsheet")
    for picture in ("Everyone’s turns", "Save this picture"):
        card = Image.open(io.BytesIO(saved(page, picture)))
        assert card.width > 1000 and len(card.getcolors(10**6)) > 1000
    page.go_back()
    expect(total(page)).to_have_text("58")


def test_a_second_tab_a_killed_tab_and_an_update_lose_nothing(new_phone, site, tmp_path):
    context = new_phone()
    first = opened(context, site.url)
    first.get_by_role("button", name="Start a game").tap()
    first.locator("#roll").tap()
    second = opened(context, first.url)
    second.locator("#roll").tap()
    first.bring_to_front()
    expect(first.locator(".history li")).to_have_count(2)
    first.locator("#roll").tap()
    expect(first.locator(".history li")).to_have_count(3)
    rolls, table = first.locator(".history").inner_text(), first.url
    second.close()
    with first.expect_event("crash"), pytest.raises(Exception, match=r"ERR_ABORTED|crash"):
        first.goto("chrome://crash")

    version = version_of(site.folder)
    site.folder, site.finished = another_version(site.folder, tmp_path), []
    page = opened(context, table)
    assert page.locator(".history").inner_text() == rolls
    wait_until_current(page, "newer")
    assert [path for path in site.finished if path.startswith("/newer/")] == ["/newer/top/index.html"]
    site.folder = None
    page.reload()
    assert started(page).locator(".history").inner_text() == rolls
    expect(page.locator("script[src='newer/shell.js']")).to_be_attached()
    assert page.evaluate("async (path) => (await fetch(path)).ok", f"{version}/app.zip"), "an older tab still needs it"


def test_a_backup_adds_its_games_to_another_phone_and_opens_on_a_computer(new_phone, site, tmp_path):
    page = opened(new_phone(), site.url)
    send(page, "Score a sheet", "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")
    page.get_by_label("Your name").fill("Zoé")
    go_home(page)
    backup = saved(page, "Save a backup")
    page.context.close()

    other = opened(new_phone(locale="fr-FR"), site.url)
    send(other, "Compter une feuille", "written-scores.jpg")
    expect(total(other)).to_have_text("34")
    go_home(other)
    for damaged in (PHOTO, backup[:5000]):
        menu(other)
        send(other, "Restaurer une sauvegarde", damaged)
        expect(other.get_by_role("status")).to_contain_text("pas une de nos sauvegardes")
    for added in (1, 0):
        menu(other)
        send(other, "Restaurer une sauvegarde", backup)
        expect(other.locator("#restored")).to_contain_text(f"Parties ajoutées : {added}")
    other.reload()
    expect(started(other).locator(".links strong")).to_have_text(["Feuille 1 · 34 points", "Zoé · 68 points"])
    other.get_by_role("link", name="Zoé").tap()
    other.locator(".ranking a").tap()
    from_menu(other, "La photo")
    other.wait_for_function("() => document.querySelector('.photo')?.naturalWidth > 600")

    zipfile.ZipFile(io.BytesIO(backup)).extractall(tmp_path)
    server = Server(tmp_path)
    try:
        table = re.search(r"/tables/\w+", server.get("/games").text)[0]
        assert [(sheet["player"], sheet["total"]) for sheet in exported(server, table)] == [("Zoé", 68)]
    finally:
        server.kill()


# A stand-in for Firefox's "resist fingerprinting".
STRIPED_CANVAS = """() => {
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...area) {
        const pixels = getImageData.apply(this, area);
        pixels.data.forEach((_, index) => (pixels.data[index] = (index % 32) * 8));
        return pixels;
    };
    OffscreenCanvas.prototype.convertToBlob = async () => new Blob(["stripes"]);
}"""


def test_the_podium_keeps_the_evening_in_one_tap_unless_storage_is_lasting(new_phone, site):
    page = opened(new_phone(), site.url)
    page.workers[0].evaluate(STRIPED_CANVAS)
    page.get_by_role("button", name="Start a game").tap()
    expect(page.locator("#ready")).to_be_visible()
    _, photos = during_play(0)
    table = page.url.partition("#")[2]
    requests = [(f"{table}/dice", urlencode({"log": log_of(ROLLS)}).encode())]
    requests += [(f"{table}/sheets?mine&in_play", photo) for photo in photos[-2:]]
    for address, body in requests:
        assert page.evaluate(ASK, ["POST", address, base64.b64encode(body).decode()])[0] == 200
    expect(page.locator("#podium")).to_be_visible()
    look(page, "site-podium")
    assert on_first_screen(page.get_by_role("link", name="Keep this evening"))

    with zipfile.ZipFile(io.BytesIO(saved(page, "Keep this evening"))) as backup:
        earlier, latest = sorted((backup.read(name) for name in backup.namelist() if name.endswith(".jpg")), key=len)
    assert len(earlier) < len(latest) / 3
    assert Image.open(io.BytesIO(earlier)).size == Image.open(io.BytesIO(latest)).size == FLAT_SIZE

    page.add_init_script("navigator.storage.persisted = async () => true")
    page.reload()
    expect(started(page).locator("#podium")).to_be_visible()
    expect(page.get_by_role("link", name="Keep this evening")).to_be_hidden()


def test_a_page_that_is_no_longer_shown_is_freed(new_phone, site):
    page = opened(new_phone(), site.url)
    devtools = page.context.new_cdp_session(page)

    def documents_after_a_round():
        for address, title in (("/rules", "ules"), ("/", "Rolling Village")) * 3:
            page.evaluate("(address) => (location.hash = address)", address)
            expect(page.locator("h1")).to_contain_text(title)
        devtools.send("HeapProfiler.collectGarbage")
        return devtools.send("Memory.getDOMCounters")["documents"]

    # A round parses twelve documents.
    first_count = documents_after_a_round()
    assert documents_after_a_round() - first_count < 3


def _stored_otherwise(photo):
    """Mirrored, in CMYK, progressive, and small in a frame of 48 megapixels; that also as a PNG."""
    exif, wide = Image.Exif(), Image.new("RGB", (8000, 6000), "grey")
    exif[0x0112] = 2
    wide.paste(photo, (5000, 3000))
    for image, options in (
        (photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT), {"exif": exif}),
        (photo.convert("CMYK"), {}),
        (photo, {"progressive": True}),
        (wide, {}),
        (wide, {"format": "PNG", "compress_level": 1}),
    ):
        image.save(out := io.BytesIO(), **{"format": "JPEG", "quality": 92, **options})
        yield out.getvalue()


def test_odd_files_a_reloaded_camera_and_a_full_store_are_explained(new_phone, site):
    page = opened(new_phone(), site.url)
    turned, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.open(io.BytesIO(PHOTO)).rotate(90, expand=True).save(turned, "JPEG", exif=exif, quality=95)
    Image.new("1", (12000, 10000)).save(huge := io.BytesIO(), "PNG")
    Image.new("L", (12000, 10000)).save(huge_jpeg := io.BytesIO(), "JPEG")
    heic = b"\0\0\0\x18ftypheic" + bytes(100)
    for file, words in (
        ("blank/a4-1-en.pdf", "a PDF"),
        (heic, "damaged"),
        (b"text", "damaged"),
        (huge.getvalue(), "110"),
        (b"", "empty"),
        (huge_jpeg.getvalue(), "12000"),
    ):
        send(page, "Score a sheet", file)
        expect(page.get_by_role("status")).to_contain_text(words)
    with page.expect_file_chooser():
        page.get_by_text("Score a sheet").tap()
    page.reload()
    expect(started(page).get_by_role("status")).to_contain_text("while the camera was open")
    for photo in (turned.getvalue(), *_stored_otherwise(Image.open(io.BytesIO(PHOTO)))):
        page.evaluate("location.hash = '#/'")
        send(page, "Score a sheet", photo)
        expect(total(page)).to_have_text("68")

    origin, devtools = page.evaluate("location.origin"), page.context.new_cdp_session(page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 1})
    # Chromium goes on spending for a while what it was last told is free.
    page.reload()
    started(page)
    sheets = 1
    for _ in range(30):
        url = page.url
        menu(page)
        send(page, "Another sheet", "written-scores.jpg")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        if page.url == url:
            break
        sheets += 1
    expect(page.get_by_role("status")).to_contain_text("storage is full")
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": origin})
    page.get_by_text("See the podium").tap()
    expect(page.locator(".turn, #invite")).to_have_count(0)
    expect(page.locator(".ranking li")).to_have_count(sheets)


def test_a_photo_is_read_again_if_python_crashes_on_it(new_phone, site):
    page = opened(new_phone(), site.url)
    (crashing,) = page.workers
    crashing.evaluate(CRASH_ON_A_PHOTO)
    send(page, "Score a sheet", PHOTO)
    expect(total(page)).to_have_text("68", timeout=STARTING_MS)
    assert crashing not in page.workers


def test_a_photo_that_always_crashes_python_is_kept_and_the_page_says_so(new_phone, site):
    def sabotage(worker):
        worker.evaluate(CRASH_ON_A_PHOTO)

    page = new_phone().new_page()
    page.on("worker", sabotage)
    page.goto(site.url)
    send(ready_offline(page), "Score a sheet", PHOTO)
    expect(page.get_by_role("status")).to_contain_text("The program stopped", timeout=STARTING_MS)
    page.remove_listener("worker", sabotage)
    page.locator("#resend").tap()
    expect(total(page)).to_have_text("68", timeout=STARTING_MS)


SHARE_SHEET = """
  window.shared = [];
  navigator.canShare = () => true;
  navigator.share = async ({ files: [file] }) => {
    if (window.refusal) throw new DOMException("", window.refusal);
    shared.push([file.name.split(".").pop(), file.type]);
  };
"""


def test_a_phone_gets_its_files_through_the_share_sheet_if_that_takes_them(new_phone, site):
    context = new_phone()
    context.add_init_script(SHARE_SHEET)
    page = opened(context, site.url)
    send(page, "Score a sheet", "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")
    from_menu(page, "Share this game")
    page.get_by_role("link", name="Save this picture").tap()
    page.wait_for_function("() => shared.length === 1")
    go_home(page)
    page.evaluate("window.refusal = 'NotAllowedError'")
    assert saved(page, "Save a backup").startswith(b"PK"), "Android shares no zip"
    page.evaluate("navigator.standalone = true")
    page.get_by_role("link", name="Save a backup").tap()
    expect(page.get_by_role("status")).to_contain_text("The file is ready")
    page.evaluate("window.refusal = ''")
    page.get_by_role("button", name="Try again").tap()
    assert page.evaluate("shared") == [["png", "image/png"], ["zip", "application/zip"]]


def test_an_old_browser_is_told_what_it_lacks(new_phone, site):
    page = new_phone(locale="fr-FR").new_page()
    page.add_init_script("delete window.OffscreenCanvas; delete WebAssembly.Exception")
    page.goto(site.url)
    assert page.locator("#lacking li:visible").all_inner_texts() == [
        "WebAssembly avec exceptions et vecteurs (SIMD)",
        "OffscreenCanvas, pour ouvrir les photos",
    ]
    look(page, "site-lacking")


def test_the_site_carries_every_licence_and_no_path_of_the_machine(built_site):
    licences = (built_site / "licences.txt").read_text("utf-8")
    for name in ("village", "Python", "pyodide@", "@opencvjs", "MozJPEG", "numpy", "starlette", "anyio", "jinja2"):
        assert f"===== {name}" in licences
    with zipfile.ZipFile(next(built_site.glob("*/app.zip"))) as app:
        assert not any(str(ROOT).encode() in app.read(name) for name in app.namelist())


def test_a_folder_with_other_files_is_not_built_into(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = subprocess.run([sys.executable, "-m", "browser", "-o", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "index.html").read_text()) == (1, "mine")
    assert "not part of the site" in done.stderr and "Traceback" not in done.stderr


def test_lists_are_read_beside_a_board_and_on_their_own(new_phone, site):
    game, board, dice = with_lists()
    page = opened(new_phone(), site.url)
    send(page, "Score a sheet", board)
    expect(total(page)).to_have_text(str(game.total))
    from_menu(page, "The photo")
    look(page, "site-lists")
    go_home(page)
    page.get_by_role("button", name="Start a game").tap()
    expect(page.locator("#ready")).to_be_visible()
    from_menu(page, "See or change the dice")
    send(page, "Photograph your list of dice", dice)
    expect(page.locator("#dice-read")).to_be_visible()
    expect(page.locator("#roll9")).to_have_value("".join(map(str, game.rolls[9])))
    look(page, "site-dice-read")
