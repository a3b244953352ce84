"""Whatever goes wrong, the viewfinder says why and has a way forward. The camera is a stand-in."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import SAMPLES, need
from phones import from_menu, look, send, total
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.common.by import By
from tables import ROLLS, exported, table_with
from videos import CAMERA, IS_FILMING, film, finished, from_above, set_hidden, with_camera

from training.benchmarks.engines import Engine, browser, wait_for
from training.simulator import video

PICTURES = re.compile(r"[?&]viewfinder")
LENSES = [
    {"deviceId": "wide", "label": "camera2 2, facing back"},
    {"deviceId": "selfie", "label": "camera2 1, facing front"},
    {"deviceId": "zoom", "label": "camera2 3, facing back"},
    {"deviceId": "main", "label": "camera2 0, facing back"},
]
A_DAY_LATER = "{ const now = Date.now; Date.now = () => now() + 24 * 3600 * 1000; }"
OPEN_LENS = "() => tracks.find((track) => track.readyState === 'live')?.getSettings().deviceId"


def hint(page):
    return page.locator("#hint")


def button(page, name):
    return page.locator("#viewfinder").get_by_role("button", name=name)


def expect_state(page, state):
    expect(page.locator("#viewfinder")).to_have_attribute("data-state", state)


def expect_camera_off(page):
    expect(page.locator("#viewfinder")).to_be_hidden()
    assert not page.evaluate(IS_FILMING)
    assert page.evaluate("awake.size") == 0


def opened(page, setup=""):
    """Open the viewfinder from the home page."""
    with_camera(page, setup)
    page.locator("main label:has([data-viewfinder])").first.tap()
    return page


def following(phone, table, setup="", **options):
    page = with_camera(phone(table, **options), setup)
    page.locator("#menu > summary").tap()
    page.locator("#menu label:has([data-viewfinder=game])").tap()
    return page


def expect_a_sheet_to_be_scored(page):
    game, photo = finished(1)
    film(page, photo)
    expect(total(page)).to_have_text(str(game.total))
    expect_camera_off(page)


def stall_next_picture(page, photo):
    """Show a sheet, whose picture never reaches the program. Return the stalled request."""
    stalled = []
    page.on("dialog", lambda dialog: dialog.accept())
    page.route(PICTURES, lambda route: stalled.append(route), times=1)
    with page.expect_request(PICTURES):
        film(page, photo)
    expect(hint(page)).to_have_text("Reading the sheet…")
    page.wait_for_timeout(300)
    return stalled[0]


def roll(server, table, turn):
    server.post(f"{table}/roll", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])


def expect_turn_scored(page, game, turn):
    gain = f"+{game.scores[turn]} in turn {turn}"
    expect(page.locator(".total")).to_contain_text(gain, ignore_case=True)


def test_every_state_can_be_reached_and_left(phone):
    states = phone().evaluate("async () => (await import('/static/viewfinder_states.js')).STATES")
    assert {target for events in states.values() for target in events.values()} == set(states)
    for name in set(states) - {"closed"}:
        assert states[name]["left"] == "closed"
        assert states[name]["done"] in ("closed", "finishing")
    assert states["finishing"]["done"] == "closed"


# Reloads, and going to another page.


def test_a_picture_survives_a_reload_and_is_added_once(phone, server):
    table = table_with(server)
    page = with_camera(phone(table))
    page.locator("#next").get_by_text("Photograph your sheet").tap()
    game, photo = finished(1)
    stall_next_picture(page, photo)
    page.reload()
    expect(total(page)).to_have_text(str(game.total))
    expect(page.locator("#viewfinder")).to_be_hidden()
    assert page.evaluate("streams.length") == 0
    page.reload()
    expect(page.locator("#viewfinder")).to_be_hidden()
    expect(page.locator("#unsent")).to_be_hidden()
    assert len(exported(server, table)) == 1


def test_a_followed_game_goes_on_after_a_reload_at_any_moment(phone, server):
    game, (_, *turns) = from_above(1)
    table = table_with(server, ROLLS[:2])
    page = following(phone, table)
    stall_next_picture(page, turns[1][-1])
    page.reload()
    # The stand-in now sees a dark room, so only the kept picture can give this score.
    expect_turn_scored(page, game, 1)
    expect_state(page, "looking")

    page.reload()
    expect_state(page, "looking")
    roll(server, table, 2)
    film(page, turns[2][-1])
    expect_turn_scored(page, game, 2)
    assert len(exported(server, table)) == 1

    button(page, "Done with the camera").tap()
    expect_camera_off(page)
    page.reload()
    expect_camera_off(page)


def test_a_pile_goes_on_after_a_reload(phone):
    page = opened(phone())
    button(page, "A pile").tap()
    stall_next_picture(page, finished(1)[1])
    page.reload()
    expect(page.locator("#pile li")).to_have_count(1)
    page.reload()
    expect(page.locator("#pile li")).to_have_count(1)
    film(page, finished(2)[1])
    expect(page.locator("#pile li")).to_have_count(2)
    button(page, "Done").tap()
    expect(page.locator(".ranking li")).to_have_count(2)


def test_a_picture_that_could_not_be_kept_is_asked_for_again(phone):
    page = phone()
    page.add_init_script("IDBFactory.prototype.open = () => { throw new Error('private'); }")
    page.reload()
    stall_next_picture(opened(page), finished(1)[1])
    page.reload()
    expect(page.locator("#finder-notice")).to_contain_text("lost when the page reloaded")
    expect_a_sheet_to_be_scored(page)


def test_a_closed_tabs_picture_is_offered_and_does_not_ride_along_with_another(phone, server):
    table = table_with(server)
    page = with_camera(phone(table))
    page.locator("#next").get_by_text("Photograph your sheet").tap()
    game, photo = finished(1)
    stall_next_picture(page, photo)
    # A later tab has none of this tab's notes.
    page.add_init_script(f"sessionStorage.clear(); {A_DAY_LATER}")
    page.reload()
    expect(page.locator("#unsent")).to_be_visible()
    page.locator("#menu > summary").tap()
    send(page, "Score a pile of photos", "written-scores.jpg")
    page.wait_for_url("**/names")
    assert len(exported(server, table)) == 1
    page.locator("#resend").tap()
    expect(page.locator("#unsent")).to_be_hidden()
    expect(page).not_to_have_url(re.compile("/names$"))
    assert sorted(sheet["total"] for sheet in exported(server, table)) == [34, game.total]


def test_the_camera_does_not_start_by_itself_in_a_long_forgotten_tab(phone, server):
    page = following(phone, table_with(server, ROLLS[:2]))
    expect_state(page, "looking")
    page.add_init_script(A_DAY_LATER)
    page.reload()
    expect_camera_off(page)


def test_back_turns_the_camera_off(phone):
    page = with_camera(phone())
    page.get_by_role("button", name="Start a game").tap()
    expect(page.locator("#ready")).to_be_visible()
    from_menu(page, "Add a sheet")
    expect_state(page, "looking")
    page.go_back()
    expect(page.get_by_role("button", name="Start a game")).to_be_attached()
    expect_camera_off(page)


def test_a_followed_game_outlasts_the_rules_but_not_the_home_page(phone, server):
    page = following(phone, table_with(server, ROLLS[:2]))
    table_url = page.url
    from_menu(page, "The rules")
    page.wait_for_url("**/rules")
    page.go_back()
    page.wait_for_url(table_url)
    expect(page.locator(".history li")).to_have_count(2)
    expect_state(page, "looking")
    from_menu(page, "Home")
    expect_camera_off(page)


def test_the_camera_stops_when_the_browser_closes_the_dialog_unasked(phone):
    page = opened(phone())
    expect_state(page, "looking")
    page.evaluate("document.getElementById('viewfinder').close()")
    expect_state(page, "closed")
    expect_camera_off(page)


# A program that is slow, or does not answer.


def test_a_player_need_not_wait_for_a_slow_reading(phone):
    page = opened(phone())
    game, photo = finished(1)
    stalled = stall_next_picture(page, photo)
    expect(button(page, "Camera app")).to_be_disabled()
    button(page, "Done").tap()
    expect_state(page, "finishing")
    button(page, "Done").tap()
    expect_camera_off(page)
    expect(page.locator("#toast")).to_contain_text("Reading the sheet…")
    stalled.continue_()
    expect(total(page)).to_have_text(str(game.total))
    expect(page.locator("#toast.working")).to_have_count(0)


def test_a_picture_waits_while_the_program_does_not_answer(phone):
    page = phone()
    page.route(re.compile("viewfinder[/&]|viewfinder$"), lambda route: route.abort())
    game, photo = finished(1)
    film(opened(page), photo)
    expect(hint(page)).to_contain_text("not answering")
    page.wait_for_timeout(500)
    button(page, "Take it now").tap()
    expect(hint(page)).to_contain_text("The photo is waiting. The computer is not answering")
    look(page, "viewfinder-unsent")
    page.unroute_all()
    button(page, "Try again").tap()
    expect(total(page)).to_have_text(str(game.total))


@pytest.mark.parametrize("answer", ["#resend", "#discard"])
def test_a_followed_game_goes_on_after_an_unsent_picture(phone, server, answer):
    game, (_, *turns) = from_above(1)
    page = following(phone, table_with(server, ROLLS[:2]))
    page.route(PICTURES, lambda route: route.abort())
    film(page, turns[1][-1])
    expect_state(page, "unsent")
    look(page, "viewfinder-game-unsent")
    page.unroute_all()
    page.locator(answer).tap()
    expect_turn_scored(page, game, 1)
    expect(hint(page)).to_have_text("Draw, then take your hand away")


# A camera that does not start.


def test_a_refusal_stays_on_the_screen_and_leads_to_the_camera_app(phone):
    page = opened(phone(), "window.faults = ['NotAllowedError']")
    expect(hint(page)).to_contain_text("not allowed to use the camera")
    look(page, "viewfinder-not-allowed")
    expect(hint(page)).to_be_visible()
    with page.expect_file_chooser() as chooser:
        button(page, "Camera app").tap()
    assert chooser.value.element.get_attribute("capture") == "environment"
    chooser.value.set_files(SAMPLES / "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")

    # The next sheet goes straight to the camera app, until the player allows the camera.
    with page.expect_file_chooser():
        from_menu(page, "Another sheet")
    page.evaluate("() => { permission.state = 'granted'; permission.onchange(); }")
    expect(page.locator("html.has-camera")).to_be_attached()


def test_a_camera_that_is_busy_for_a_moment_troubles_nobody(phone):
    expect_a_sheet_to_be_scored(opened(phone(), "window.faults = ['NotReadableError']"))


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        (["NotReadableError"] * 3, "Another app or tab may be using it"),
        (["AbortError"] * 3, "Another app or tab may be using it"),
        (["NotFoundError"], "No camera was found"),
        (["NotAllowedError"], "not allowed"),
        (["UnknownError"], "The camera has stopped"),
        (["black", "muted", "silent"], "shows no picture, even after a restart"),
    ],
)
def test_each_failure_has_its_own_reason_and_trying_again_works(phone, faults, reason):
    page = opened(phone(), f"window.faults = {json.dumps(faults)}")
    expect(hint(page)).to_contain_text(reason)
    assert page.evaluate("faults") == []
    assert not page.evaluate(IS_FILMING)
    expect(button(page, "Camera app")).to_be_enabled()
    button(page, "Try again").tap()
    expect(hint(page)).to_have_text("More light")


def test_a_busy_camera_is_asked_again_at_the_next_tap_and_on_return_from_another_app(phone):
    page = opened(phone(), "window.faults = Array(6).fill('NotReadableError')")
    expect_state(page, "failed")
    button(page, "Done").tap()
    page.get_by_text("Score a sheet").tap()
    expect_state(page, "failed")
    set_hidden(page, True)
    set_hidden(page, False)
    expect(hint(page)).to_have_text("More light")


def test_a_player_who_ignores_the_browsers_question_can_still_leave(phone):
    page = with_camera(phone())
    page.evaluate("""() => {
      const open = devices.getUserMedia;
      const answered = new Promise((resolve) => (window.allow = resolve));
      devices.getUserMedia = (wanted) => answered.then(() => open(wanted));
    }""")
    page.get_by_text("Score a sheet").tap()
    expect(hint(page)).to_have_text("Opening the camera…")
    expect(button(page, "Camera app")).to_be_enabled()
    button(page, "Done").tap()
    page.evaluate("allow()")
    page.wait_for_function("() => streams.length === 1")
    expect_camera_off(page)


# A camera that stops, or shows a poor picture.


@pytest.mark.parametrize(
    "mishap",
    [
        "tracks[0].stop()",
        "Object.defineProperty(tracks[0], 'muted', { value: true })",
        "faults.push('black'); tracks[0].stop()",
        "document.querySelector('video').pause()",
    ],
    ids=["ended", "muted", "black", "paused"],
)
def test_a_video_that_dies_is_restarted_with_no_tap(phone, mishap):
    page = opened(phone())
    expect(hint(page)).to_have_text("More light")
    page.evaluate(f"() => {{ {mishap}; }}")
    expect_a_sheet_to_be_scored(page)
    assert page.evaluate("streams.length") > 1 or "pause" in mishap


def test_a_followed_game_whose_camera_fails_keeps_its_place(phone, server):
    game, (_, *turns) = from_above(1)
    table = table_with(server, ROLLS[:2])
    page = following(phone, table, locale="fr-FR")
    expect(button(page, "Appli photo")).to_be_visible()
    film(page, turns[1][-1])
    expect(total(page)).to_have_text(str(game.scores[1]))
    expect_state(page, "looking")
    page.evaluate("() => { faults.push('NotAllowedError'); tracks[0].stop(); }")
    expect(hint(page)).to_contain_text("n’a pas le droit")
    expect(button(page, "Appli photo")).to_be_visible()
    look(page, "viewfinder-game-failed-fr")
    roll(server, table, 2)
    film(page, turns[2][-1])
    button(page, "Réessayer").tap()
    expect(total(page)).to_have_text(str(game.scores[1] + game.scores[2]))
    assert len(exported(server, table)) == 1


def test_a_lens_that_cannot_focus_still_gives_a_score(phone):
    game, photo = finished(1)
    blurred = video.Frame(video.Still(photo), np.zeros(3), np.zeros(3), 0.002, 1, 0)
    page = opened(phone())
    film(page, replace(photo, jpeg=blurred.jpeg()))
    expect(hint(page)).to_contain_text("Out of focus")
    expect(total(page)).to_have_text(str(game.total))


def test_the_other_rear_lenses_are_offered_and_the_choice_is_remembered(phone):
    lenses = [{**lens, "fault": "NotFoundError"} if lens["deviceId"] == "zoom" else lens for lens in LENSES]
    page = opened(phone(), f"window.lenses = {json.dumps(lenses)}; window.hidesLenses = true")
    button(page, "Other lens 1/3").tap()
    expect(page.locator("#finder-notice")).to_contain_text("That lens would not open")
    look(page, "viewfinder-lenses")
    button(page, "Other lens 1/3").tap()
    expect(button(page, "Other lens 3/3")).to_be_visible()
    expect(page.locator("#finder-notice")).to_be_hidden()
    assert page.evaluate(OPEN_LENS) == "main"

    # At a later visit the browser has given every lens a new id.
    page.add_init_script("for (const lens of lenses) lens.deviceId += '-new'")
    page.reload()
    expect(page.locator("html.has-camera")).to_be_attached()
    page.get_by_text("Score a sheet").tap()
    expect(button(page, "Other lens 3/3")).to_be_visible()
    assert page.evaluate(OPEN_LENS) == "main-new"

    # If the remembered lens has gone, the browser chooses.
    button(page, "Done").tap()
    page.evaluate("lenses.pop()")
    page.get_by_text("Score a sheet").tap()
    expect(button(page, "Other lens 1/2")).to_be_visible()


def test_another_lens_is_a_way_out_when_the_first_does_not_start(phone):
    lenses = [{**LENSES[0], "fault": "NotReadableError"}, *LENSES[1:]]
    page = opened(phone(locale="fr-FR"), f"window.lenses = {json.dumps(lenses)}")
    expect_state(page, "failed")
    look(page, "viewfinder-busy-fr")
    for _ in range(2):
        expect_state(page, "failed")
        button(page, "Autre objectif").tap()
        expect(page.locator("#viewfinder")).not_to_have_attribute("data-state", "starting")
    expect_state(page, "looking")
    assert page.evaluate(OPEN_LENS) == "zoom"
    look(page, "viewfinder-lenses-fr")


# Browsers with limits.


@pytest.mark.slow
def test_firefox_that_resists_fingerprinting_is_sent_to_the_camera_app(server, monkeypatch):
    for program in Engine.FIREFOX.programs:
        need(shutil.which(program), program)
    options = webdriver.FirefoxOptions()
    options.set_preference("privacy.resistFingerprinting", True)
    monkeypatch.setattr(webdriver, "FirefoxOptions", lambda: options)
    with browser(Engine.FIREFOX) as driver:
        driver.get(server.url)
        driver.execute_script(CAMERA)
        wait_for(driver, "html.has-camera")
        driver.find_element(By.CSS_SELECTOR, "main label:has([data-viewfinder])").click()
        wait_for(driver, "#viewfinder[data-state=failed]")
        assert "privacy settings scramble" in driver.find_element(By.ID, "hint").text
        assert driver.find_element(By.ID, "camera-app").is_displayed()


def test_a_canvas_with_slight_noise_against_tracking_is_good_enough(phone):
    noise = """
      const read = CanvasRenderingContext2D.prototype.getImageData;
      CanvasRenderingContext2D.prototype.getImageData = function (...box) {
        const pixels = read.apply(this, box);
        for (let index = 0; index < pixels.data.length; index += 29) pixels.data[index] ^= 2;
        return pixels;
      }"""
    expect_a_sheet_to_be_scored(opened(phone(), noise))


@pytest.mark.parametrize(("ios", "is_warned"), [("17_5", True), ("18_3", True), ("18_4", False)])
def test_an_old_iphones_home_screen_app_is_told_that_the_screen_may_sleep(phone, server, ios, is_warned):
    agent = f"Mozilla/5.0 (iPhone; CPU iPhone OS {ios} like Mac OS X) AppleWebKit/605.1.15"
    table = table_with(server, ROLLS[:2])
    page = following(phone, table, "navigator.standalone = true", user_agent=agent)
    expect(hint(page)).to_have_text("More light")
    expect(page.get_by_text("The screen may turn off")).to_be_visible(visible=is_warned)


def test_a_refused_or_lost_wake_lock_is_told_and_a_tap_asks_again(phone, server):
    page = following(phone, table_with(server, ROLLS[:2]), "window.savesPower = true")
    warning = page.get_by_text("The screen may turn off")
    expect(warning).to_be_visible()
    look(page, "viewfinder-game-may-sleep")
    page.evaluate("savesPower = false")
    hint(page).tap()
    expect(warning).to_be_hidden()
    assert page.evaluate("awake.size") == 1

    page.evaluate("() => { savesPower = true; [...awake][0].release(); }")
    expect(warning).to_be_visible()
    button(page, "Hide this notice").tap()
    hint(page).tap()
    expect(warning).to_be_hidden()


def test_a_browser_without_dialogs_shows_no_viewfinder_and_takes_photos_the_usual_way(phone, server):
    def as_unknown_element(route):
        answer = route.fetch()
        route.fulfill(response=answer, body=re.sub(r"<(/?)dialog\b", r"<\1unknown", answer.text()))

    page = phone(table_with(server, []))
    page.add_init_script(f"{{ delete window.HTMLDialogElement; {CAMERA} }}")
    page.route(page.url, as_unknown_element)
    page.route(f"{server.url}/", as_unknown_element)
    page.reload()
    expect(page.locator("unknown#viewfinder")).to_be_attached()
    expect(page.locator("#shutter")).to_be_hidden()
    expect(page.locator("main").get_by_text("Let the camera follow my sheet")).to_be_hidden()
    page.goto(server.url)
    send(page, "Score a sheet", "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")


def test_a_camera_that_was_refused_earlier_says_why_the_chooser_opens(phone):
    page = with_camera(phone())
    page.evaluate("""() => {
      navigator.permissions.query = async () => ({ state: "denied" });
      navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
    }""")
    expect(page.locator("html.has-camera")).not_to_be_attached()
    with page.expect_file_chooser():
        page.locator("main label:has([data-viewfinder])").first.tap()
    expect(page.locator("#toast")).to_contain_text("not allowed to use the camera")
