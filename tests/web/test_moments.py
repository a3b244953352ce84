"""Every moment of the page in Chromium, and the flows that are promised to take no scrolling."""

import pytest
from conftest import truth
from moments import MOMENTS, Phone, rolled_here
from phones import HEIGHTS, from_menu, look, main_action, menu, on_first_screen, send, total
from playwright.sync_api import expect
from tables import PHOTO, ROLLS, game_of, table_with

from village.game.board import CELL_NAMES

ORDINARY = {"width": 390, "height": 664}


@pytest.mark.parametrize("name", MOMENTS)
def test_a_moment_has_one_main_action_on_its_first_screen(phone, server, name):
    owner = Phone(server, name)
    address = MOMENTS[name](owner)
    for locale in ("en-GB", "fr-FR"):
        page = phone(address, owner.cookie, viewport=ORDINARY, locale=locale)
        page.evaluate("document.fonts.ready")
        expect(main_action(page)).to_have_count(1)
        assert on_first_screen(main_action(page)), locale
    # French is the longer.
    look(page, name)


def test_the_menu_holds_the_rest_and_closes_on_escape(phone, server):
    page = phone(server.post("/sheets", PHOTO).location)
    expect(page.get_by_text("Delete this sheet")).to_be_hidden()
    expect(menu(page).get_by_text("Delete this sheet")).to_be_visible()
    look(page, "menu")
    page.keyboard.press("Escape")
    expect(page.locator("#menu > summary")).to_be_focused()
    page.get_by_role("link", name="Fix something").tap()
    expect(page.locator("#correct")).to_be_visible()


def test_three_players_on_one_phone_reach_the_podium_with_three_photos_and_no_scrolling(phone, server):
    page = phone(viewport=ORDINARY)
    page.get_by_role("button", name="Start a game").tap()
    sheets = {"Anna": "written-scores", "Ben": "turn-numbers", "Chloé": "miscount-no-dice"}
    for count, name in enumerate(sheets, 1):
        page.get_by_label("Add a player").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#guests li")).to_have_count(count)
    table = page.url.removeprefix(server.url)
    for turn, (first, second) in enumerate(ROLLS):
        server.post(f"{table}/roll", turn=turn, first=first, second=second)
    for name, sheet in sheets.items():
        expect(main_action(page)).to_have_text(f"Photograph {name}’s sheet")
        assert on_first_screen(main_action(page))
        expect(page.locator("[aria-disabled]")).to_have_count(0)
        send(page, f"Photograph {name}’s sheet", f"{sheet}.jpg")
    expect(page.locator("#podium h2")).to_have_text("Ben wins!")
    expect(page.locator(".ranking strong")).to_have_text(
        [str(truth(sheets[name])["total"]) for name in ("Ben", "Anna", "Chloé")]
    )
    assert on_first_screen(page.locator(".ranking"))


def test_the_lesson_is_played_by_tapping_its_board(phone):
    page = phone(viewport=ORDINARY)
    page.get_by_role("link", name="How to play").tap()
    page.get_by_role("link", name="Try a turn").tap()
    for said in ("column 4", "column 2"):
        expect(page.locator("#says")).to_contain_text(said)
        page.locator(".open").first.tap()
    page.get_by_role("link", name="Next").tap()
    page.get_by_role("link", name="a forest on C3").tap()
    expect(page.locator(".lit")).to_have_count(4)
    page.get_by_role("link", name="Next").tap()
    page.locator(".taps a").last.tap()
    expect(page.locator(".active-row")).to_have_count(0)
    page.get_by_role("link", name="on B2").tap()
    expect(page.locator("#says")).to_contain_text("You get 8")
    page.go_back()
    expect(page.locator(".active-row")).to_have_count(0)


def test_a_slip_links_to_its_rule(phone, server):
    page = phone(MOMENTS["miscount"](Phone(server, "slip")))
    page.get_by_role("link", name="Why?").first.tap()
    expect(page.locator(".rule:target")).to_contain_text("row")
    expect(page.locator(".rule:target")).to_be_in_viewport()


def test_a_whole_game_is_played_on_the_screen(phone, server):
    game, table = game_of(1, ROLLS), table_with(server, ROLLS[:1])
    page = phone(f"{table}/screen", viewport=ORDINARY)
    main_action(page).tap()
    for turn in range(10):
        if turn:
            server.post(f"{table}/roll", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])
        cells = [cell for cell in game.village.drawn() if game.turns[cell] == turn]
        taps = {f"{CELL_NAMES[cell]}={game.village.cells[cell].word}" for cell in cells}
        while taps:
            expect(page.locator("#draw")).to_be_visible()
            offered = {button.get_attribute("value") for button in page.locator("#draw .open").all()}
            taps.remove(tap := min(taps & offered))
            if (brush := page.locator(f"label[for=brush-{tap[3:]}]")).count():
                brush.tap()
            page.locator(f"[value='{tap}']").tap()
            expect(page.locator(f"[value='{tap}']")).to_have_count(0)
        if 0 < turn < 9:
            expect(page.locator("[data-gain]")).to_have_text(f"+{game.scores[turn]}")
    expect(page.locator(".total")).to_have_text(f"{game.total} points Counted")


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_dice_tumble_and_a_result_plays_once_unless_motion_is_reduced(phone, server, motion):
    moves = motion == "no-preference"
    page = phone(reduced_motion=motion)
    page.add_init_script("window.tumbled = 0; Element.prototype.animate = () => tumbled++")
    table = rolled_here(server, 2)
    for dice in (2 * moves, 0):
        page.goto(server.url + table)
        assert page.evaluate("tumbled") == dice
    page.goto(server.url + server.post("/sheets", PHOTO).location)
    expect(page.locator(".stepper [data-play]")).to_have_attribute("aria-pressed", str(moves).lower())
    expect(total(page)).to_have_text("68")
    page.reload()
    expect(page.locator(".stepper [data-play]")).to_have_attribute("aria-pressed", "false")


def test_back_returns_to_the_place_on_the_page(phone, server):
    for _ in range(8):
        server.post("/sheets", PHOTO)
    page = phone()
    from_menu(page, "Games and players")
    last = page.locator(".links a").nth(7)
    last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    last.tap()
    expect(page.locator("h1 time")).to_be_visible()
    page.go_back()
    page.wait_for_function("(place) => place > 0 && scrollY === place", arg=place)


@pytest.mark.parametrize("locale", ["en-GB", "fr-FR"])
def test_the_pickers_for_real_dice_cover_none_of_the_instructions(phone, server, locale):
    # Doubles in a bonus turn have the longest instructions.
    page = phone(table_with(server, [*ROLLS[:3], (6, 6)]), locale=locale)
    page.evaluate("document.fonts.ready")
    for width, height in HEIGHTS.items():
        page.set_viewport_size({"width": width, "height": height})
        instructions, pickers = (page.locator(part).bounding_box() for part in ("#turn", "#next"))
        assert instructions["y"] + instructions["height"] <= pickers["y"] + 1
    assert on_first_screen(main_action(page))


def test_the_word_is_shared_and_its_link_only_if_a_friend_could_open_it(phone):
    page = phone("/same-dice?seed=l'%C3%A9t%C3%A9+$%26", permissions=["clipboard-read", "clipboard-write"])
    invitation = "Play Rolling Village with my dice. The word is “l'été $&”."
    invitation += " Type it in the home page’s menu, under “Same dice as a friend”."
    expect(page.get_by_text("Only this computer can open this link")).to_be_visible()
    page.evaluate("() => { navigator.share = undefined }")
    page.get_by_role("button", name="Share").tap()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == invitation

    # The link is only shown and shared here, and is never opened.
    page.evaluate("""() => {
      navigator.share = async ({ text }) => (window.sharedText = text);
      document.getElementById("seed-link").href = "https://village.example/same-dice";
    }""")
    page.get_by_label("The word").fill("moon")
    expect(page.locator("#only-here")).to_be_hidden()
    page.get_by_role("button", name="Share").tap()
    assert page.evaluate("window.sharedText").endswith("a friend”. https://village.example/same-dice?seed=moon")


def test_a_photo_whose_result_is_the_same_page_lands_at_its_top(phone, server):
    table = table_with(server)
    page = phone(table)
    page.route("**/sheets?mine*", lambda route: route.fulfill(json={"location": table}))
    page.evaluate("scrollTo(0, 80)")
    assert page.evaluate("scrollY") == 80
    page.locator("main [capture]").set_input_files({"name": "1.jpg", "mimeType": "image/jpeg", "buffer": b"photo"})
    page.wait_for_function("() => scrollY === 0")
