"""Slips of the thumb, other phones and bad Wi-Fi, in Chromium."""

import re

import pytest
from conftest import SAMPLES, truth
from phones import choose_dice, double_tap, from_menu, look, menu, on_first_screen, send, tap_dice, total
from playwright.sync_api import expect
from tables import (
    PHOTO,
    ROLLS,
    camera_for,
    exported,
    game_of,
    log_of,
    photo_of,
    rolls_at,
    table_of,
    table_with,
    tapped_in,
)

BOARD = truth("other-board")["village"]


def rolled_on_screen(server, turns):
    table = server.post("/tables").location
    for turn in range(turns):
        server.post(f"{table}/roll", turn=turn)
    return table


def test_a_double_tap_rolls_once_and_undoes_once(phone, server):
    table = rolled_on_screen(server, 3)
    page = phone(table)
    double_tap(page, page.locator("#roll"))
    assert len(rolls := rolls_at(server, table)) == 4
    double_tap(page, menu(page).locator("#undo"))
    assert rolls_at(server, table) == rolls[:3]
    from_menu(page, "Redo")
    expect(page.locator(".history li")).to_have_count(4)
    assert rolls_at(server, table) == rolls


def test_a_double_tap_answers_one_question(phone, server):
    sheet = tapped_in(server, table_with(server), BOARD)
    page = phone(f"{sheet}?recalling")
    double_tap(page, page.locator("#recall .open").first)
    assert server.get(f"{table_of(sheet)}/history").text.partition("<main")[2].count("Turn of") == 1


def test_two_phones_a_second_apart_roll_once(phone, server):
    table = rolled_on_screen(server, 2)
    first, second = phone(table), phone(table)
    for page in (first, second):
        expect(page.locator("#roll")).to_be_enabled()
    first.locator("#roll").tap()
    expect(second.locator("#roll")).to_have_text("Roll turn 3")
    second.locator("#roll").tap(force=True)
    second.wait_for_timeout(1000)
    assert len(rolls_at(server, table)) == 3


def test_an_early_roll_is_changed_and_the_later_ones_stay(phone, server):
    table = table_with(server, ROLLS[:8])
    page, before = phone(table), rolls_at(server, table)
    page.get_by_role("link", name="Turn 3").tap()
    look(page, "roll")
    tap_dice(page, (2, 6))
    expect(page.locator("#last-change")).to_contain_text("Turn 3, dice: 2 + 6")
    expect(page.locator(".history .corrected")).to_contain_text("2 + 6")
    assert rolls_at(server, table) == [*before[:3], "26", *before[4:]]
    from_menu(page, "Undo")
    expect(page.locator(".history .corrected")).to_have_count(0)
    assert rolls_at(server, table) == before
    from_menu(page, "See or change the dice")
    expect(page.get_by_label("Setup (optional)")).to_have_value("11")
    look(page, "ten-rolls")


def test_undo_on_a_finished_game_asks_first(phone, server):
    table = table_with(server)
    page = phone(table)
    double_tap(page, menu(page).locator("summary"))
    assert len(rolls_at(server, table)) == 10
    menu(page).locator("summary").tap()
    look(page, "confirm")
    page.get_by_role("button", name="Yes, undo it").tap()
    expect(page.locator(".history li")).to_have_count(9)


def test_taking_a_correction_back_restores_that_mark_alone(phone, server):
    sheet = server.post("/sheets", PHOTO).location
    for correction in ("A1=lake", "A1@7", "score2=4", "score2=9", "roll3=22", "roll3=66"):
        server.post(f"{sheet}/answers", set=correction)
    page = phone(f"{sheet}?correcting")
    expect(page.locator("#correct .corrected")).to_have_count(3)
    for link, mark in (("A1, lake", "drawing-0"), ("Turn 2 9", "score-2"), ("Turn 3 6 + 6", "roll-3")):
        page.get_by_role("link", name=link).tap()
        page.locator(f"#{mark}").get_by_text("Take my correction back").tap()
        expect(page.locator("#last-change")).to_contain_text("correction taken back")
        expect(page.locator("#correct")).to_be_visible()
    for restored in ("A1, forest, Turn 7, corrected", "Turn 2 4, Written score, corrected", "Turn 3 2 + 2, Roll"):
        expect(page.get_by_role("link", name=restored)).to_be_visible()


def test_an_emptied_score_box_empties_the_score(phone, server):
    sheet = tapped_in(server, table_with(server), BOARD)
    server.post(f"{sheet}/scores", score7=11, score8=11)
    page = phone(sheet)
    from_menu(page, "Type my turn scores")
    page.get_by_role("spinbutton", name="Turn 7").clear()
    page.get_by_role("button", name="Check these scores").tap()
    expect(page.locator("#last-change")).to_contain_text("Turn 7, written score: blank")
    assert exported(server, sheet)[0]["written_scores"][6:] == [None, 11, None]


def test_a_die_saved_on_one_game_leaves_another_at_the_table_alone(phone, server):
    sheet, other = server.post("/sheets", PHOTO).location, game_of(7)
    mate = server.post(f"{table_of(sheet)}/sheets", (SAMPLES / "miscount-no-dice.jpg").read_bytes()).location
    stranger = server.post(f"{table_of(sheet)}/sheets", photo_of(other)).location
    page = phone(f"{sheet}/marks/roll-8")
    tap_dice(page, (6, 5))
    expect(page.locator("#last-change")).to_contain_text("Turn 8, dice: 6 + 5")
    expect(phone(f"{mate}?correcting").get_by_role("link", name="Turn 8 6 + 5, Roll")).to_be_visible()
    expect(phone(stranger).locator(".total")).to_have_text(f"{other.total} points Counted")


def test_half_chosen_dice_outlast_another_phones_roll_and_are_not_dropped(phone, server):
    table = table_with(server, ROLLS[:3])
    page = phone(table)
    choose_dice(page, (2,))
    server.post(f"{table}/roll", turn=3, first=5, second=1)
    expect(page.locator(".turn h2")).to_contain_text("Turn 3")
    expect(page.locator("#first-2")).to_be_checked()
    page.locator("label:has(#second-6)").tap()
    page.get_by_role("button", name="Save the dice: Turn 3").tap()
    expect(page.locator("#late")).to_contain_text("Turn 3 now has 5 + 1, from another phone. Your dice were 2 + 6.")
    assert on_first_screen(page.locator("#late"))
    look(page, "late")
    page.get_by_role("button", name="Turn 3 is 2 + 6").tap()
    expect(page.locator("#late")).to_have_count(0)
    assert rolls_at(server, table)[3:] == ["26"]


def test_a_wrong_roll_is_pointed_out_on_the_first_screen(phone, server):
    table = table_with(server, [*ROLLS[:4], (2, 2), *ROLLS[5:]])
    sheet = server.post(f"{table}/sheets", (SAMPLES / "miscount-no-dice.jpg").read_bytes()).location
    server.post(f"{table}/sheets", PHOTO)
    assert on_first_screen(phone(sheet).locator("main .warning h2, .question h2").first)
    page = phone(table)
    expect(page.locator(".history .marked")).to_contain_text("Turn 4")
    assert on_first_screen(page.get_by_text("Check the dice: Turn 4"))
    look(page, "check-dice")
    page.get_by_text("Check the dice: Turn 4").tap()
    tap_dice(page, ROLLS[4])
    expect(page.locator(".ranking strong")).to_have_text(["68", "28"])
    expect(page.locator("#check-dice")).to_have_count(0)


def test_a_stalled_request_shows_that_it_waits_and_is_sent_again(phone, server):
    table, stalled = rolled_on_screen(server, 1), []
    page = phone(table)
    page.route("**/roll?*", lambda route: stalled.append(route), times=1)
    page.locator("#roll").tap()
    expect(page.locator("#roll")).to_have_attribute("aria-busy", "true")
    expect(page.get_by_role("status")).to_contain_text("Still trying")
    expect(page.locator(".turn h2")).to_contain_text("Turn 1")
    assert (len(stalled), len(rolls_at(server, table))) == (1, 2)


def test_a_stalled_look_at_the_table_does_not_stop_the_following(phone, server):
    table = rolled_on_screen(server, 1)
    page = phone(table)
    with page.expect_request("**/version"):
        page.route("**/version", lambda route: None, times=1)
    server.post(f"{table}/roll", turn=1)
    expect(page.locator(".turn h2")).to_contain_text("Turn 1")


def lose_the_answer(route):
    route.fetch()
    route.abort()


def test_a_request_whose_answer_is_lost_acts_once(phone, server):
    page, before = phone(), server.get("/games").text.count("<time")
    page.route("**/tables", lose_the_answer, times=4)
    page.get_by_role("button", name="Start a game").tap()
    expect(page.get_by_role("status")).to_contain_text("not answering")
    look(page, "offline")
    page.locator("#retry").tap()
    expect(page.locator("#ready")).to_be_visible()
    assert server.get("/games").text.count("<time") == before + 1


def test_a_photo_outlasts_a_dropped_upload_and_is_added_once(phone, server):
    table = table_with(server)
    page = phone(table)
    uploads = re.compile(r"/sheets\?mine")

    def arrive_unanswered(route):
        server.request("POST", f"{table}/sheets?mine", PHOTO, Idempotency_Key=route.request.headers["idempotency-key"])
        route.abort()

    page.route(uploads, arrive_unanswered)
    send(page, "Photograph your sheet", "turn-numbers.jpg")
    expect(page.locator("#unsent")).to_be_visible()
    look(page, "unsent")
    from_menu(page, "Every change")
    expect(page.locator("h1")).to_have_text("Every change")
    page.unroute(uploads)
    page.locator("#resend").tap()
    expect(total(page)).to_have_text("68")
    assert len(exported(server, table)) == 1


def test_a_photo_is_not_lost_when_the_table_moves_on_while_the_camera_is_open(phone, server):
    table = table_with(server)
    page = phone(table)
    with page.expect_file_chooser() as camera:
        page.locator("#next").get_by_text("Photograph your sheet").tap()
    server.post(f"{table}/again")
    expect(page.locator("#next").get_by_text("Go to the latest game")).to_be_visible()
    camera.value.set_files(SAMPLES / "turn-numbers.jpg")
    expect(total(page)).to_have_text("68")


@pytest.mark.parametrize(
    ("turns", "real", "theirs"),
    [(3, False, {"first": 1, "second": 2}), (3, True, {}), (9, True, {"first": 1, "second": 2})],
    ids=["first real roll", "roll on screen", "last turn"],
)
def test_chosen_dice_stay_whatever_another_phone_does(phone, server, turns, real, theirs):
    table = table_with(server, ROLLS[:turns]) if real else rolled_on_screen(server, turns)
    page = phone(table)
    if not real:
        from_menu(page, "We have real dice")
    choose_dice(page, (3, 5))
    server.post(f"{table}/roll", turn=turns, **theirs)
    expect(page.locator(".history li")).to_have_count(turns + 1)
    expect(page.get_by_role("button", name=f"Save the dice: Turn {turns}")).to_be_visible()
    expect(page.locator("#second-5")).to_be_checked()


def test_a_stalled_name_holds_nothing_else_up(phone, server):
    page = phone(rolled_on_screen(server, 0))
    page.route("**/name", lambda route: None)
    page.get_by_label("Your name").fill("Anna")
    from_menu(page, "Every change")
    expect(page.locator("h1")).to_have_text("Every change")


def test_a_reload_while_photos_are_read_loses_none_and_adds_none_twice(phone, server):
    page, games, stalled = phone(), server.get("/games").text.count("<time"), []
    page.on("dialog", lambda dialog: dialog.accept())
    page.route(re.compile(r"/tables/\w+/sheets\?many"), lambda route: stalled.append(route), times=1)
    menu(page)
    send(page, "Score a pile of photos", "turn-numbers.jpg", "written-scores.jpg", "miscount-no-dice.jpg")
    expect(page.get_by_role("status")).to_contain_text("photo 2 of 3")
    page.wait_for_timeout(300)
    page.reload()
    expect(page.locator(".naming")).to_have_count(3)
    page.reload()
    expect(page.locator("#unsent")).to_be_hidden()
    assert (len(stalled), server.get("/games").text.count("<time")) == (1, games + 1)


def test_a_link_tapped_while_the_page_refreshes_is_followed(phone, server):
    table, refreshes, links = table_with(server), [], []
    page = phone(table)
    page.route(f"**{table}", lambda route: refreshes.append(route))
    page.route(f"**{table}/history", lambda route: links.append(route))
    with page.expect_request(f"**{table}"):
        server.post(f"{table}/again")
    menu(page).get_by_text("Every change").tap(no_wait_after=True)
    page.wait_for_timeout(300)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    refreshes[0].continue_()
    page.wait_for_timeout(1500)
    assert asked == []
    links[0].continue_()
    expect(page.locator("h1")).to_have_text("Every change")


def test_two_names_typed_one_after_the_other_are_undone_one_at_a_time(phone, server):
    page = phone(server.post("/sheets", PHOTO).location)
    for name in ("Marie", "Paul"):
        page.locator("#player").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#last-change")).to_contain_text(name)
    from_menu(page, "Undo")
    expect(page.locator("h1")).to_have_text("Marie")


def test_another_players_camera_button_that_moves_under_the_thumb_ignores_the_tap(phone, server):
    last = table_with(server, [])
    server.post(f"{last}/dice", log=log_of(ROLLS))
    server.post(camera_for(server, last, "Zed"), PHOTO)
    table = server.post(f"{last}/again").location
    page = phone(table)
    page.evaluate("""() => document.addEventListener("shown", () => queueMicrotask(() => {
      window.tappable = getComputedStyle(document.querySelector("#next .primary")).pointerEvents;
    }))""")
    server.post(f"{table}/dice", log=log_of(ROLLS))
    expect(page.locator("#next .primary")).to_contain_text("Zed")
    assert page.evaluate("tappable") == "none"
    expect(page.locator("#next .primary")).to_have_css("pointer-events", "auto")
