"""The camera in the page, in Chromium. test_viewfinder_failures.py has what can go wrong."""

from itertools import islice

import numpy as np
import pytest
from moments import Phone, party
from phones import answer_any_question, look, on_first_screen, tap_dice, total
from playwright.sync_api import expect
from tables import PHOTO, ROLLS, exported, game_of
from videos import IS_FILMING, film, finished, from_above, set_hidden, with_camera

from training.benchmarks.serving import CHROMIUM, CHROMIUM_FLAGS
from training.simulator import games, video


def test_a_shaky_video_of_a_sheet_gives_its_total_with_no_tap(chromium, server, tmp_path):
    game, photo = finished(1)
    frames = islice(video.one_sheet(video.Still(photo), np.random.default_rng(0)), 30)
    # The file is played at 30 frames a second.
    (clip := tmp_path / "camera.mjpeg").write_bytes(b"".join(frame.jpeg() * 5 for frame in frames))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
    with chromium.browser_type.launch(executable_path=CHROMIUM, args=[*CHROMIUM_FLAGS, *flags]) as browser:
        page = browser.new_page(permissions=["camera"])
        page.goto(server.url)
        expect(page.locator("html.has-camera")).to_be_attached()
        page.get_by_text("Score a sheet").click()
        expect(total(page)).to_have_text(str(game.total), timeout=60_000)
        expect(page.locator("#viewfinder")).to_be_hidden()
        assert not page.evaluate("document.querySelector('video').srcObject.active")


def test_a_pile_is_taken_once_each_with_a_tick_and_a_total(phone, server):
    page = with_camera(phone())
    page.get_by_text("Score a sheet").tap()
    expect(page.locator("#hint")).to_have_text("More light")
    expect(page.get_by_role("button", name="Whole game")).to_be_hidden()
    look(page, "viewfinder")
    page.get_by_role("button", name="A pile").tap()
    for count, seed in enumerate((1, 2), 1):
        game, photo = finished(seed)
        film(page, photo)
        expect(page.locator("#pile li")).to_have_count(count)
        expect(page.locator("#pile strong").first).to_have_text(str(game.total))
        expect(page.locator("#hint")).to_have_text("Got it. Next sheet")
    look(page, "viewfinder-pile")
    film(page, finished(1)[1])
    expect(page.locator("#hint")).to_have_text("We have that one. Next sheet")
    page.get_by_role("button", name="Done").tap()
    expect(page.locator(".ranking li")).to_have_count(2)
    assert not page.evaluate(IS_FILMING) and page.evaluate("awake.size") == 0


def test_a_pile_stays_one_game_across_a_change_of_use_and_done_waits_for_the_last_sheet(phone):
    page, held = with_camera(phone()), []
    page.get_by_text("Score a sheet").tap()
    page.get_by_role("button", name="A pile").tap()
    film(page, finished(1)[1])
    expect(page.locator("#pile li")).to_have_count(1)
    expect(page.locator("#hint")).to_have_text("Got it. Next sheet")
    page.get_by_role("button", name="One sheet").tap()
    expect(page.locator("#hint")).to_have_text("We have that one. Next sheet")
    page.get_by_role("button", name="A pile").tap()
    expect(page.locator("#hint")).to_have_text("We have that one. Next sheet")
    # The next photo does not reach the program until the test lets it.
    page.route("**/tables/*/sheets?*", lambda route: held.append(route))
    with page.expect_request("**/tables/*/sheets?*"):
        film(page, finished(2)[1])
    page.get_by_role("button", name="Done").tap()
    page.wait_for_function(f"() => !({IS_FILMING})()")
    expect(page.locator("#hint")).to_have_text("Reading the sheet…")
    expect(page.locator("#podium")).to_have_count(0)
    held[0].continue_()
    expect(page.locator(".ranking li")).to_have_count(2)


def test_the_viewfinder_says_whose_sheet_it_wants_and_waits_for_a_new_one(phone, server):
    owner = Phone(server, "two-sheets")
    page = with_camera(phone(party(owner), owner.cookie))
    film(page, finished(1)[1])
    page.locator("#next").get_by_text("Photograph Anna’s sheet").tap()
    expect(total(page)).to_have_text(str(finished(1)[0].total))
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    page.locator("#next").get_by_text("Photograph Ben’s sheet").tap()
    expect(page.locator("#wanted")).to_have_text("Photograph Ben’s sheet")
    expect(page.locator("#hint")).to_have_text("That is still Anna’s sheet. Show the next one")
    look(page, "viewfinder-waiting")
    film(page, finished(2)[1])
    expect(total(page)).to_have_text(str(finished(2)[0].total))


def start_watching(page):
    page.get_by_role("button", name="Start a game").tap()
    page.locator("main").get_by_text("Let the camera follow my sheet").tap()
    page.get_by_role("link", name="We have real dice").tap()


def give_dice(page, turn):
    if back := page.locator("#next a.primary").all():
        back[0].tap()
    tap_dice(page, ROLLS[turn])
    expect(page.locator(".history li")).to_have_count(turn + 1)


def test_a_whole_game_is_scored_turn_by_turn_from_its_drawings_alone(phone, server):
    game, (bare, *turns) = from_above(1)
    page = with_camera(phone(viewport={"width": 390, "height": 664}))
    start_watching(page)
    film(page, bare[0])
    expect(page.locator("#hint")).to_have_text("Draw, then take your hand away")
    for turn, stages in enumerate(turns):
        give_dice(page, turn)
        if turn == 3:
            film(page, stages[0])
            expect(page.locator("#result")).to_be_attached()
            expect(page.locator("#turn h2")).to_contain_text("Turn 3")
            expect(page.locator(".slips")).to_have_count(0)
            look(page, "viewfinder-midway")
        if turn == 9:
            film(page, stages[0])
            expect(page.locator("#hint")).to_contain_text("Finish the last turn")
        film(page, stages[-1])
        if 0 < turn < 9:
            expect(page.locator(".total")).to_contain_text(f"+{game.scores[turn]} in turn {turn}", ignore_case=True)
            assert page.evaluate("awake.size") == 1
        if turn < 9:
            answer_any_question(page, game)
            assert on_first_screen(page.locator("#next .primary"))
    expect(total(page)).to_have_text(str(game.total))
    expect(page.locator("#viewfinder")).to_be_hidden()
    table = page.url.removeprefix(server.url).partition("/sheets")[0]
    assert [sheet["status"] for sheet in exported(server, table)] == ["scored"]


def test_a_slip_is_caught_in_the_turn_that_it_is_made(phone):
    slips = (games.with_wrong_project(game_of(1, ROLLS), np.random.default_rng(seed)) for seed in range(99))
    slipped = next(game for game, cell in slips if game.turns[cell] == 1)
    _, (_, *turns) = from_above(1, slipped)
    page = with_camera(phone())
    start_watching(page)
    for turn in (0, 1):
        give_dice(page, turn)
        film(page, turns[turn][-1])
        expect(total(page)).to_be_visible()
    expect(page.locator(".slips")).to_contain_text("Turn 1")
    look(page, "viewfinder-slip")


def test_the_camera_stops_while_the_page_is_hidden_and_the_shutter_takes_whatever_is_there(phone):
    page = with_camera(phone())
    page.get_by_text("Score a sheet").tap()
    page.wait_for_function(IS_FILMING)
    set_hidden(page, True)
    assert not page.evaluate(IS_FILMING)
    set_hidden(page, False)
    page.wait_for_function(IS_FILMING)
    page.get_by_role("button", name="Take it now").tap()
    expect(page.locator("#hint")).to_contain_text("dark")
    expect(page.locator("#hint")).to_contain_text("This photo:")


@pytest.mark.parametrize(("button", "capture"), [("Camera app", "environment"), ("Choose a photo", None)])
def test_the_camera_app_and_the_phones_photos_are_one_tap_away(phone, button, capture):
    page = with_camera(phone())
    page.get_by_text("Score a sheet").tap()
    page.wait_for_function(IS_FILMING)
    with page.expect_file_chooser() as chooser:
        page.locator("#viewfinder").get_by_role("button", name=button).tap()
    assert chooser.value.element.get_attribute("capture") == capture
    assert not page.evaluate(IS_FILMING)
    chooser.value.set_files({"name": "1.jpg", "mimeType": "image/jpeg", "buffer": PHOTO})
    expect(total(page)).to_have_text("68")
