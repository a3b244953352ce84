"""The viewfinder on the static site, where a reload also stops the program that reads the picture."""

from phones import tap_dice
from playwright.sync_api import expect
from site_visits import STARTING_MS, ready_offline
from tables import ROLLS
from videos import film, from_above, with_camera

# The page reloads itself as soon as its first picture is stored, which is long before it is read.
RELOAD_WHILE_READING = """() => {
  const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function (...values) {
    if (this.name === "files") this.transaction.oncomplete = () => location.reload();
    return put.apply(this, values);
  };
}"""


def test_a_followed_game_and_its_picture_survive_a_reload(chromium, site, built_site):
    game, (_, *turns) = from_above(1)
    site.folder = built_site
    faults = []
    with chromium.new_context(has_touch=True, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(site.url)
        ready_offline(page)
        with_camera(page)
        page.get_by_role("button", name="Start a game").tap()
        page.locator("main").get_by_text("Let the camera follow my sheet").tap()
        page.get_by_role("link", name="We have real dice").tap()
        for turn in (0, 1):
            tap_dice(page, ROLLS[turn])
            expect(page.locator(".history li")).to_have_count(turn + 1)

        page.evaluate(RELOAD_WHILE_READING)
        with page.expect_event("load", timeout=STARTING_MS):
            film(page, turns[1][-1])
        # The stand-in now sees a dark room, so only the kept picture can give this score.
        gain = f"+{game.scores[1]} in turn 1"
        expect(page.locator(".total")).to_contain_text(gain, ignore_case=True, timeout=STARTING_MS)
        expect(page.locator("#viewfinder.game #hint")).to_have_text("More light")
    assert faults == []
