"""The main flows in Chromium, with a look at every screen."""

import re

from conftest import SAMPLES, truth
from phones import answer_any_question, from_menu, look, menu, on_first_screen, send, tap_dice, total
from playwright.sync_api import expect
from tables import ROLLS, camera_for, during_play, exported, game_of, log_of, photo_of, rolls_at, table_with, tapped_in

from village.game.board import CELL_NAMES, Project

BOARD = truth("other-board")


def test_an_evening_from_the_first_roll_to_a_corrected_score(phone, server):
    host = phone()
    host.get_by_role("link", name="Print sheets").tap()
    with host.expect_response(lambda response: ".pdf" in response.url) as shown:
        host.get_by_role("button", name="A4, Two small sheets").tap()
    assert shown.value.headers["content-disposition"].startswith("inline")
    assert host.request.get(shown.value.url).body().startswith(b"%PDF")
    host = phone()
    host.get_by_role("button", name="Start a game").tap()
    expect(host.locator("#ready")).to_be_visible()
    guest = phone(host.url, locale="fr-FR")

    host.get_by_role("button", name="Roll the dice!").tap()
    expect(guest.locator(".history li")).to_have_count(1)
    (thrown,) = rolls_at(server, host.url.removeprefix(server.url))
    for die in thrown:
        expect(guest.locator(".tasks")).to_contain_text(f"en colonne {die}")
    from_menu(guest, "Annuler")
    expect(host.locator("#ready")).to_be_visible()
    host.get_by_role("link", name="We have real dice").tap()
    for turn, roll in enumerate(ROLLS):
        tap_dice(host, roll)
        expect(host.locator(".history li")).to_have_count(turn + 1)
        assert on_first_screen(host.locator(".orders"))
        if turn == 3:
            expect(guest.locator(".tasks")).to_contain_text("Bonus")

    expect(guest.locator(".history li")).to_have_count(10)
    send(guest, "Photographier ma feuille", "miscount-no-dice.jpg")
    expect(total(guest)).to_have_text("28")
    expect(guest.locator("main .warning")).to_contain_text("Tour 4")
    assert on_first_screen(guest.locator("main .warning"))
    expect(guest.locator(".slip-picture figcaption")).to_contain_text("Tour 4")
    expect(guest.locator(".tiles .marked")).to_have_text("Tour 4 2")
    expect(host.locator(".ranking li")).to_have_count(1)
    assert on_first_screen(host.locator(".orders")), "one player's photo took turn 9 from the others"
    menu(host)
    send(host, "Another sheet", "turn-numbers.jpg")
    expect(total(host)).to_have_text("68")
    expect(host.locator("main .name-crop")).to_be_visible()

    stepper = host.locator(".stepper")
    host.get_by_role("button", name="Turn 4").tap()
    expect(stepper.locator(".built:not([hidden])")).to_have_count(11)
    expect(stepper.locator(".story > :not([hidden])")).to_contain_text("Row A")
    expect(host.locator(".coach")).to_contain_text("A strong player averages")
    host.get_by_text("You made 68. These dice allowed").tap()
    host.locator(".hindsight").get_by_role("slider").fill("4")
    expect(host.locator(".hindsight .built:not([hidden])")).to_have_count(22)
    look(host, "breakdown")
    host.get_by_role("link", name="Fix something").tap()
    host.get_by_role("link", name="C2, square").tap()
    expect(host.get_by_text("What is drawn here?")).to_be_visible()
    host.get_by_role("button", name="empty").tap()
    expect(total(host)).to_have_text("58")
    host.get_by_role("link", name="Done").tap()
    expect(host.locator("main .slips").first).to_contain_text("a square is missing")
    from_menu(host, "Fix something")
    host.get_by_role("link", name="C2, empty, corrected").tap()
    host.get_by_role("button", name="Take my correction back").tap()
    expect(total(host)).to_have_text("68")
    host.get_by_role("link", name=re.compile("^Turn 9.*Written score")).tap()
    expect(host.get_by_text("Which score is written?")).to_be_visible()
    host.get_by_role("button", name="13").tap()
    host.get_by_role("link", name="Done").tap()
    expect(host.locator("main .slips")).to_contain_text("Turn 9: you wrote 13")

    name = "<img src=x onerror=alert(1)> Zoé"
    host.get_by_label("Whose sheet is this?").fill(name)
    host.keyboard.press("Enter")
    expect(host.locator("h1")).to_have_text(name)
    guest.get_by_text("Voir le podium").tap()
    expect(guest.locator(".ranking li").first).to_contain_text(name)
    expect(guest.locator(".chart polyline")).to_have_count(2)
    look(guest, "ranking-fr")
    from_menu(guest, "Tous les changements")
    expect(guest.locator(".changes")).to_contain_text("C2 : correction retirée")
    look(guest, "history-fr")
    guest.go_back()
    from_menu(guest, "Supprimer cette partie")
    guest.get_by_role("button", name="Oui, supprimer").tap()
    expect(host.get_by_text("may have deleted it")).to_be_visible()


def test_play_again_takes_one_tap_and_the_podium_one_photo_each(phone, server):
    table = server.post("/tables").location
    anna, ben = phone(table), phone(table)
    for page, name in ((anna, "Anna"), (ben, "Ben")):
        page.get_by_label("Your name").press_sequentially(name, delay=150)
        expect(page.locator("main [data-saved]")).to_have_text("Saved")
    for game, sheets in enumerate(
        (("turn-numbers.jpg", "written-scores.jpg"), ("miscount-no-dice.jpg", photo_of(game_of(1, ROLLS))))
    ):
        server.post(f"{table}/dice", log=log_of(ROLLS))
        send(anna, "Photograph your sheet", sheets[0])
        expect(total(anna)).to_be_visible()
        expect(ben.locator(".ranking li")).to_have_count(1)
        send(ben, "Photograph your sheet", sheets[1])
        expect(ben.locator("#podium")).to_be_visible()
        anna.get_by_role("link", name="See the podium").tap()
        expect(anna.locator(".ranking bdi")).to_have_text(["Ben", "Anna"] if game else ["Anna", "Ben"])
        anna.get_by_role("button", name="Play again").tap()
        for page in (anna, ben):
            expect(page.locator("h1")).to_contain_text(f"Game {game + 2}")
            expect(page.locator("#ready")).to_be_visible()
        assert ben.url == anna.url
        table = anna.url.removeprefix(server.url)
    expect(ben.locator("#guests li")).to_have_text(["Anna"])
    expect(ben.locator("#evening tbody tr")).to_have_text(["1 Ben 102 34 68 1", "2 Anna 96 68 28 (1) 1"])
    look(ben, "evening")

    from_menu(anna, "Undo")
    expect(ben.locator("h1")).to_contain_text("Game 2")
    expect(ben.get_by_role("button", name="Play again")).to_be_visible()
    ben.get_by_role("button", name="Play again").tap()
    expect(anna.locator("h1")).to_contain_text("Game 3")
    anna.get_by_role("link", name="Home").tap()
    expect(anna.locator(".primary")).to_have_text("Back to the game")
    expect(anna.locator(".links li").first).to_contain_text("Winner: Ben · 68 points")
    look(anna, "past")
    from_menu(anna, "Games and players")
    expect(anna.get_by_role("row", name="Ben 2 68 51")).to_be_visible()
    look(anna, "games")
    anna.get_by_role("link", name="Home").tap()
    from_menu(anna, "Your games")
    expect(anna.locator("#record div")).to_have_text(["Best68", "Average48", "Games2", "Wins1"])
    anna.get_by_label("Rename in all their games").fill("Annie")
    anna.get_by_role("button", name="Save").tap()
    expect(ben.locator("#evening tbody th a")).to_have_text(["Ben", "Annie"])
    expect(anna.get_by_role("option", name="Ben")).to_have_count(0)
    server.post(server.post("/sheets", photo_of(game_of(3))).location + "/name", player="Anna B")
    anna.reload()
    anna.get_by_label("is the same person as").select_option(label="Anna B")
    look(anna, "player")
    anna.get_by_role("button", name="Merge").tap()
    expect(ben.locator("#evening tbody th a")).to_have_text(["Ben", "Anna B"])
    anna.get_by_role("button", name="Undo").tap()
    expect(ben.locator("#evening tbody th a")).to_have_text(["Ben", "Annie"])


def test_a_finished_board_then_its_dice_an_estimate_and_the_order(phone, server):
    page = phone()
    send(page, "Score a sheet", "other-board.jpg")
    page.get_by_role("link", name="Type this sheet’s dice").tap()
    page.get_by_role("textbox", name="Setup").tap()
    page.keyboard.type(log_of(ROLLS))
    page.locator("#save-rolls").tap()
    expect(page.locator(".total .status")).to_contain_text("Our guess")
    expect(total(page)).to_contain_text("≈")
    expect(page.get_by_role("heading", name="The likeliest order")).to_be_attached()
    expect(page.locator("#recall")).to_be_hidden()

    page.get_by_role("link", name="Answer from memory").tap()
    expect(page.locator("#recall .points")).to_have_count(0)
    question = page.locator("#recall h2").text_content()
    page.get_by_role("button", name="I don’t remember").tap()
    expect(page.locator("#recall h2")).not_to_have_text(question)
    from_menu(page, "Undo")
    expect(page.locator("#recall h2")).to_have_text(question)
    while page.locator("#recall").count():
        asked = page.locator("#recall").inner_html()
        page.locator("#recall button").first.tap()
        page.wait_for_function("(asked) => document.querySelector('#recall')?.innerHTML !== asked", arg=asked)
        expect(page.locator("[aria-disabled], [aria-busy]")).to_have_count(0)
    expect(page.locator(".total .status")).to_contain_text("Counted")


def test_drawings_alone_at_a_table_give_an_estimate_and_ask_only_if_the_winner_depends_on_it(phone, server):
    table = table_with(server)
    page = phone(table)
    send(page, "Photograph your sheet", "other-board.jpg")
    expect(total(page)).to_contain_text("≈")
    expect(page.locator("#recall")).to_be_hidden()
    tapped_in(server, table, BOARD["village"])
    expect(page.get_by_text("This could decide who wins")).to_be_visible()
    expect(page.locator("#recall")).to_be_visible()
    look(page, "decisive")
    page.get_by_role("link", name="See the podium").tap()
    expect(page.locator(".ranking li").first).to_contain_text("% to win")


def test_each_turn_is_scored_from_a_photo_and_compared_at_the_same_turn(phone, server):
    (game, photos), (other, theirs) = during_play(1), during_play(2)
    table = table_with(server, ROLLS[:1])
    page = phone(table)
    for turn in range(1, 10):
        server.post(f"{table}/roll", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])
        expect(page.locator(".turn h2")).to_contain_text(f"Turn {turn}")
        send(page, "Score this turn", photos[turn])
        if turn < 9:
            points = sum(game.scores[1 : turn + 1])
            expect(page.locator(".total")).to_contain_text(f"+{game.scores[turn]} in turn {turn} {points} point")
            expect(page.locator(".story > :not([hidden]) h3")).to_contain_text(f"+{game.scores[turn]}")
        answer_any_question(page, game)
        if turn <= 3:
            server.post(camera_for(server, table, "Ben") + "&in_play", theirs[turn])
        if turn == 4:
            expect(page.get_by_text("Points after turn 3")).to_be_visible()
            expect(page.get_by_role("row", name="Ben").locator(".common")).to_have_text(str(sum(other.scores[1:4])))
            look(page, "in-play")
            send(page, "Photograph it again", theirs[4])
            expect(page.get_by_role("status")).to_contain_text("a different village")
            page.get_by_label("Back to the game").tap()
            look(page, "running")
            page.locator("#running a", has_not_text="Ben").tap()
    expect(page.locator(".total")).to_have_text(f"{game.total} points Counted")
    expect(page.get_by_text("We followed the photos")).to_be_visible()


def test_a_village_is_tapped_in_and_its_dice_pasted(phone):
    page, sheet = phone(), truth("written-scores")
    page.get_by_role("link", name="Print sheets").tap()
    page.get_by_text("No printer?").tap()
    expect(page.get_by_text("rule 6 columns and 5 rows")).to_be_visible()
    from_menu(page, "Home")
    from_menu(page, "Copy a village by hand")
    for _ in range(2):
        page.locator("[data-cell=A2]").tap()
    for letter in "HFLS":
        page.locator(f"label[for=brush-{Project(letter).word}]").tap()
        for name, drawn in zip(CELL_NAMES, "".join(sheet["village"]), strict=True):
            if drawn == letter:
                page.locator(f"[data-cell={name}]").tap()
    page.reload()
    expect(page.get_by_text("23 of 23 drawings")).to_be_visible()
    look(page, "grid")
    page.get_by_role("button", name="Score this village").tap()
    page.get_by_role("link", name="Type this sheet’s dice").tap()
    page.get_by_label("Or paste them all here").fill("35 22 6")
    page.locator("#save-rolls").tap()
    expect(page.get_by_role("status")).to_contain_text("a die has no partner")
    page.get_by_label("Or paste them all here").fill((SAMPLES / "dice.txt").read_text())
    page.locator("#save-rolls").tap()
    page.get_by_role("link", name="Type my turn scores").tap()
    for turn, score in enumerate(sheet["turn_scores"], 1):
        page.get_by_role("spinbutton", name=f"Turn {turn}").fill(str(score))
    page.get_by_role("button", name="Check these scores").tap()
    expect(page.locator(".total")).to_have_text("34 points Adds up")


def test_a_teacher_chooses_many_photos_and_names_them_on_one_screen(phone, server):
    page = phone()
    menu(page)
    send(page, "Score a pile of photos", "turn-numbers.jpg", b"no photo", "written-scores.jpg", during_play(1)[1][9])
    expect(page.locator(".naming")).to_have_count(3)
    # The last sheet has no name on it, and an empty box would look like a field to type in.
    expect(page.locator("main .name-crop")).to_have_count(2)
    page.locator(".naming input").first.tap()
    page.keyboard.type("Anna\nBen\nChloé")
    page.get_by_text("See the podium").tap()
    expect(page.locator(".ranking bdi")).to_have_count(3)
    expect(page.locator("#unread li")).to_contain_text(["2.jpg: "])
    page.get_by_text("Got it").tap()
    page.reload()
    expect(page.locator("#unread")).to_be_hidden()
    assert {sheet["player"] for sheet in exported(server, page.url.removeprefix(server.url))} == {
        "Anna",
        "Ben",
        "Chloé",
    }


def test_a_sheet_is_offered_to_the_game_whose_dice_it_fits(phone, server):
    game = game_of(7)
    earlier, page = table_with(server, game.rolls), phone(table_with(server))
    send(page, "Photograph your sheet", photo_of(game))
    expect(total(page)).to_have_text(str(game.total))
    assert on_first_screen(page.locator("#offer"))
    look(page, "offer")
    page.get_by_role("button", name="Move it to that game").tap()
    page.wait_for_url(f"**{earlier}/sheets/*")
    expect(page.locator("#offer")).to_have_count(0)
    from_menu(page, "Undo")
    expect(page.locator("#offer")).to_be_visible()


def test_a_bad_photo_is_explained_on_the_page(phone):
    page = phone()
    send(page, "Score a sheet", "blank/a4-1-en.pdf")
    expect(page.get_by_role("status")).to_contain_text("the sheet is blank")
    look(page, "blank")


def test_the_html_report_stands_alone_and_steps_by_keyboard(phone, cli, tmp_path):
    cli("score", SAMPLES, "--hindsight", "--html", "report.html")
    page = phone((tmp_path / "report.html").as_uri())
    look(page, "report")
    first = page.locator(".stepper").first
    first.get_by_role("slider").focus()
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    expect(first.locator(".built:not([hidden])")).to_have_count(4)
    expect(first.get_by_role("slider")).to_have_attribute("aria-valuetext", "Turn 1 +1")
