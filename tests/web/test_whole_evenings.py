"""Random evenings through the routes, in which people do only what their pages offer, in any order.

They play on paper, under a camera and on the screen, and against the computer. They mistype and correct rolls, undo,
reload, take hints and change to a pencil. Then:

- nobody is shown a slip,
- no main button leads back to the screen that it is on,
- every game reaches its podium, with a sheet for each player and the totals that the plain rules give.

VILLAGE_EVENINGS names other seeds, as in `100-300`.
"""

import os
import random
import re
from dataclasses import dataclass, field, replace

import pytest
from rooms import Paper, id_of
from screens import Screen

from village.formats.corrections import correction
from village.game.board import CELLS
from village.game.game_state import GameState, check_game
from village.game.marks import NO_ROLLS, Game
from village.game.rules import TURNS, Roll

FIRST_SEED, LAST_SEED = map(int, os.environ.get("VILLAGE_EVENINGS", "0-7").split("-"))
WAYS_TO_PLAY = ("paper", "camera", "screen", "screen")
# In a game's first steps, this share of the steps is something other than the main button.
DISORDER = 0.25
DISORDERLY_STEPS = 130
# A game that has no podium after this many steps never will.
MAX_STEPS = 600


@dataclass
class Person:
    name: str
    way: str
    # A person may look at the real dice instead of the page, and so draw another roll than a mistyped one.
    watches_the_dice: bool
    writes_the_dice: bool
    # The state of the person's paper after each turn that is drawn on it.
    paper: list = field(default_factory=list)
    # The page that is open on the person's phone. It is `None` for somebody without a phone.
    address: str | None = None

    @property
    def drawn_rolls(self):
        return [state.rolls[-1] for state in self.paper]

    def draw_turn(self, roll, chance):
        state = self.paper[-1] if self.paper else GameState(())
        state = replace(state, rolls=(*state.rolls, roll))
        while not state.is_over:
            state = state.play(chance.choice(state.legal_moves()))
        self.paper.append(state)

    def photo(self):
        turns = [next((turn for turn, at in enumerate(self.paper) if at.village.cells[cell]), None) for cell in CELLS]
        rolls = (*self.drawn_rolls, *NO_ROLLS)[: len(TURNS)] if self.writes_the_dice else NO_ROLLS
        return Paper(Game(self.paper[-1].village, rolls, tuple(turns)))


class Evening:
    def __init__(self, room, seed):
        self.room, self.chance, self.log = room, random.Random(seed), []
        # A page is fetched again only after somebody has changed something, which keeps the test quick.
        self.screens = {}
        self.dice = ("real", "real", "page", "word")[seed % 4]
        names = ("Anna", "Ben", "Chloé")[: self.chance.randint(1, 3)]
        self.people = [self.person(name, "/") for name in names]
        self.host, self.with_phones = self.people[0], list(self.people)

    def person(self, name, address=None):
        way, is_real = self.chance.choice(WAYS_TO_PLAY), self.dice == "real"
        return Person(name, way, is_real and self.chance.random() < 0.4, self.chance.random() < 0.3, address=address)

    def throw(self):
        return Roll(self.chance.randint(1, 6), self.chance.randint(1, 6))

    # Looking at a page, and tapping its buttons

    def look(self, person, address=None):
        person.address = (address or person.address).partition("#")[0]
        if screen := self.screens.get((person.name, person.address)):
            return screen
        reply = self.room.get(person.address, person.name[0])
        if reply.status == 303:
            return self.look(person, self.table)
        assert reply.status == 200, (person.address, reply.text)
        screen = self.screens[person.name, person.address] = Screen(person.address, reply.text)
        if not self.has_an_unreported_typo():
            assert 'class="slips"' not in screen.html, screen.words
            assert not screen.has("check-dice") and "this game’s dice" not in screen.words, screen.words
        return screen

    def post(self, person, address, **fields):
        self.screens.clear()
        return self.room.post(address, person.name[0], **fields)

    def tap(self, person, button, may_be_refused=False, **filled_in):
        """Return the next screen, or `None` if the request was refused."""
        self.log.append(f"{person.name}: {button.label or button.kind} {button.url} {button.fields | filled_in}")
        if button.kind == "link":
            return self.look(person, button.url)
        reply = self.post(person, button.url, **button.fields, **filled_in)
        if may_be_refused and reply.status == 409:
            self.log.append("  refused")
            return None
        return self.look(person, reply.location)

    def listed_rolls(self):
        return self.room.store.table(id_of(self.table)).rolls

    def has_an_unreported_typo(self):
        """Somebody who drew the real dice has not followed the page, and the page cannot know that yet."""
        return self.typos and any(person.watches_the_dice for person in self.people)

    # Getting ready

    def gather(self):
        self.typos = set()
        if self.dice == "word":
            screen = self.look(self.host, "/same-dice")
            screen = self.tap(self.host, screen.main[0], seed=f"evening {self.chance.random()}")
        else:
            screen = self.tap(self.host, self.look(self.host).main[0])
        self.table = screen.address
        steps = [(self.join, person) for person in self.people]
        steps += [(self.add_computer, self.host)] * self.chance.randint(0, 1)
        steps += [(self.add_guest, self.host)] * self.chance.randint(0, 1)
        for step, person in self.chance.sample(steps, len(steps)):
            step(person)
        if "Dan" in [person.name for person in self.people] and self.host.way == "screen":
            screen = self.look(self.host, self.table)
            if "Everyone you add takes a turn on this screen" in screen.words:
                assert "Dan" in self.room.names(self.table), "the page promises Dan a turn"

    def join(self, person):
        screen = self.look(person, self.table)
        screen = self.look(person, self.post(person, f"{self.table}/name", player=person.name).location)
        if person.way == "screen":
            screen = self.tap(person, screen.offers("No pencil?"))
            self.tap(person, screen.main[0])

    def add_computer(self, person):
        screen = self.tap(person, self.look(person, self.table).offers("Play against the computer"))
        self.tap(person, self.chance.choice(screen.main))

    def add_guest(self, person):
        add = next(button for button in self.look(person, self.table).buttons if button.form == "add-player")
        self.tap(person, add, player="Dan")
        self.people.append(self.person("Dan"))

    # Paper

    def draw_on_paper(self, person, turns_ahead=0):
        """Catch up with the game. If the latest roll on the paper was taken back or corrected, rub that turn out."""
        listed = [roll for roll in self.listed_rolls() if roll]
        rolls = self.thrown[: len(listed)] if person.watches_the_dice else listed
        if len(person.paper) == len(rolls) > 0 and person.drawn_rolls[-1].ordered() != rolls[-1].ordered():
            person.paper.pop()
        rolls = rolls + self.thrown[len(rolls) : len(rolls) + turns_ahead]
        for roll in rolls[len(person.paper) :]:
            person.draw_turn(roll, self.chance)

    def photograph(self, person, button):
        owner = self.owner_of(button, person)
        self.draw_on_paper(owner)
        if not owner.paper:
            return None
        self.room.site.intake.games = (owner.photo(),)
        self.log.append(f"  {owner.name}'s paper: {owner.paper[-1].village} {list(map(str, owner.drawn_rolls))}")
        return self.tap(person, button)

    def owner_of(self, button, person):
        """Whose sheet a camera or an answer is about."""
        table = self.room.store.table(id_of(self.table))
        player = None
        if asked := re.search(r"player_id=(\w+)", button.url):
            player = self.room.store.players()[asked[1]]
        elif sheet := re.search(r"/sheets/(\w+)/", button.url):
            player = table.sheet(sheet[1]).player
        return next(other for other in self.people if other.name == player.name) if player else person

    def let_the_camera_look(self, person):
        """The viewfinder sends a photo whenever the paper has changed. A quick player is ahead of the dice's entry."""
        if person.way != "camera":
            return
        is_quick = self.dice == "real" and not self.typos and self.chance.random() < 0.3
        before = list(person.paper)
        self.draw_on_paper(person, turns_ahead=is_quick)
        if person.paper and person.paper != before:
            self.room.site.intake.games = (person.photo(),)
            self.log.append(f"{person.name}'s camera: {person.paper[-1].village} {list(map(str, person.drawn_rolls))}")
            reply = self.post(person, f"{self.table}/sheets?mine&in_play&watched")
            self.look(person, reply.location)

    # The main button

    def follow_the_page(self, person):
        screen = self.look(person)
        if screen.has("podium"):
            assert screen.main[0].label in ("Play again", "Go to the latest game"), screen.words
            return
        assert screen.main, screen.words
        button = self.chance.choice(screen.main)
        if button.label == "Don’t wait":
            return
        if button.kind == "camera":
            after = self.photograph(person, button)
        elif button.form in ("real-dice", "missing-roll"):
            after = self.enter_real_dice(person, button)
        elif button.label.startswith("Roll") and self.dice == "real":
            after = self.tap(person, screen.offers("We have real dice"))
        elif "/answers" in button.url:
            after = self.tap(person, self.true_answer(screen, person))
        else:
            after = self.tap(person, button)
        assert not after or after.scene != screen.scene, f"“{button.label}” leads back to {screen.words}"

    def true_answer(self, screen, person):
        marks = self.owner_of(screen.main[0], person).photo().game.marks()
        truths = [correction(mark, value) for mark, value in marks.items()]
        answers = [button for button in screen.main if button.fields["set"] in truths]
        assert answers, f"no answer is true: {screen.words}"
        return answers[0]

    def enter_real_dice(self, person, button):
        turn = int(button.fields.get("turn") or button.fields["mark"].removeprefix("roll-"))
        assert self.dice == "real", f"the page asks for dice that nobody threw: {self.look(person).words}"
        is_drawn = any(len(other.paper) > turn for other in self.people)
        dice = self.thrown[turn]
        if self.is_disorderly and not is_drawn and self.chance.random() < 0.2 and len(self.mistyped) < 3:
            dice = self.throw()
            self.typos.add(turn)
            self.mistyped.add(turn)
        screen = self.tap(person, button, first=dice.first, second=dice.second)
        if screen.has("late"):
            screen = self.tap(person, screen.offers("roll?sure"))
        assert self.listed_rolls()[turn] == dice, "the dice that were entered are the game's roll"
        return screen

    # Everything else that the page offers

    def reload(self, person):
        self.screens.clear()
        before = self.look(person)
        self.screens.clear()
        assert self.look(person).scene == before.scene

    def look_around(self, person):
        screen = self.look(person, self.table)
        sheets = [button for button in screen.buttons if re.fullmatch(r".*/sheets/\w+", button.url)]
        if sheets:
            self.tap(person, self.chance.choice(sheets))
            self.look(person, self.table)

    def use_a_quiet_button(self, person):
        screen = self.look(person)
        buttons = [screen.offers(label) for label in ("A hint", "Rub that out")]
        if buttons := list(filter(None, buttons)):
            self.tap(person, self.chance.choice(buttons))

    def score_this_turn(self, person):
        for button in self.look(person).buttons:
            if button.kind == "camera" and "mine&in_play" in button.url:
                self.photograph(person, button)
                return

    def take_a_pencil(self, person):
        button = self.look(person).offers("Use a pencil instead")
        if button and self.chance.random() < 0.3:
            screen = self.tap(person, button)
            assert "photos" not in screen.words, screen.words
            if button.kind == "link":
                self.tap(person, screen.main[0])

    def correct_a_roll(self, person):
        """Report a typo. With the page's own dice there is none, but somebody may change a roll all the same."""
        rolled = [turn for turn, roll in enumerate(self.listed_rolls()) if roll]
        if self.typos:
            turn = self.chance.choice(sorted(self.typos))
            dice = self.thrown[turn]
        elif self.dice == "page" and rolled and len(self.mistyped) < 2:
            turn, dice = self.chance.choice(rolled), self.throw()
            self.mistyped.add(turn)
        else:
            return
        if turn not in rolled:
            return
        screen = self.look(person, f"{self.table}/rolls/{turn}")
        self.typos.discard(turn)
        screen = self.tap(person, screen.main[0], first=dice.first, second=dice.second)
        if screen.has("correction"):
            choice = self.chance.choice(screen.main)
            self.tap(person, choice)
            if "replay" in choice.url:
                self.rub_out_on_paper(turn, dice)

    def rub_out_on_paper(self, turn, dice):
        for person in self.people:
            if len(person.paper) > turn and person.drawn_rolls[turn].ordered() != dice.ordered():
                del person.paper[turn:]

    def undo_or_redo(self, person):
        """Take back one of the latest changes to the play. The page may say that a later change depends on it."""
        history = self.look(person, f"{self.table}/history")
        lines = re.findall(r'<li id="listed-(\d+)"(.*?)</li>', history.html, re.DOTALL)[:4]
        about_people = ("named", "plays as", "joined", "Next game")
        changes = [number for number, line in lines if not any(text in line for text in about_people)]
        button = changes and history.offers(f"/changes/{self.chance.choice(changes)}/")
        if button:
            self.tap(person, button, may_be_refused=True)
        self.look(person, self.table)

    def remove_the_last_roll(self, person):
        rolled = [turn for turn, roll in enumerate(self.listed_rolls()) if roll]
        if rolled and rolled[-1] not in self.typos and self.chance.random() < 0.3:
            self.tap(person, self.look(person, f"{self.table}/rolls/{rolled[-1]}").offers("Yes, remove it"))

    # A game

    def play_a_game(self):
        self.thrown, self.typos, self.mistyped = [self.throw() for _ in TURNS], set(), set()
        for person in self.people:
            person.paper = []
        others = [self.reload, self.look_around, self.score_this_turn, self.take_a_pencil, self.remove_the_last_roll]
        others += [self.use_a_quiet_button, self.correct_a_roll, self.undo_or_redo] * 2
        for step in range(MAX_STEPS):
            person = self.chance.choice(self.with_phones)
            self.is_disorderly = step < DISORDERLY_STEPS
            self.let_the_camera_look(person)
            if self.is_disorderly and self.chance.random() < DISORDER:
                self.chance.choice(others)(person)
            elif self.typos and all(self.listed_rolls()):
                self.correct_a_roll(person)
            elif self.may_go_on(person):
                self.follow_the_page(person)
            if not self.typos and self.is_at_the_podium():
                return
        pytest.fail(f"no podium: {[self.look(person).words for person in self.with_phones]}")

    def may_go_on(self, person):
        """People mostly wait for each other before the next roll, so that a game has time for mistakes."""
        main = self.look(person).main
        is_roll = main and "/roll" in main[0].url
        return not is_roll or self.chance.random() < 0.4

    def is_at_the_podium(self):
        if not all(self.listed_rolls()) or not all(self.look(person).has("podium") for person in self.with_phones):
            return False
        for person in self.with_phones:
            self.follow_the_page(person)
        return True

    def check_the_podium(self):
        scored = self.room.scored(self.table)
        assert {person.name for person in self.people} <= set(self.room.names(self.table))
        for sheet in scored.table.sheets:
            result = scored.results[sheet.id]
            if result.copy_of:
                # An undone photo was taken again, and then redone. The paper counts only once.
                continue
            assert (result.status, result.breakdown.slips, bool(result.rank)) == ("scored", (), True), result.label
            if sheet.is_on_screen:
                # Every screen has played the same list of rolls, the computer's too.
                played = check_game(replace(result.game, rolls=scored.table.rolls))
            else:
                played = next(person for person in self.people if person.name == result.entry.player).paper[-1]
            assert isinstance(played, GameState) and result.total == played.total, result.label
            if sheet.hints:
                assert f"{sheet.hints} hint" in self.look(self.host).words

    def play(self):
        self.gather()
        self.play_a_game()
        self.check_the_podium()
        if self.dice == "word" or self.chance.random() < 0.3:
            self.play_again()
            self.play_a_game()
            self.check_the_podium()

    def play_again(self):
        word = self.room.store.table(id_of(self.table)).seed
        for person in self.with_phones:
            self.table = self.tap(person, self.look(person).main[0]).address
        if word:
            assert f"“{word} 2”" in self.look(self.host).words


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_people_who_do_what_the_page_offers_reach_the_podium_unblamed(room, monkeypatch, seed):
    evening = Evening(room, seed)
    # The page's own dice and the computer's choices come from the seed too, so that a failure can be repeated.
    chance = random.Random(seed)
    monkeypatch.setattr("village.play.turn_instructions.SystemRandom", lambda: chance)
    monkeypatch.setattr("secrets.token_hex", lambda size: chance.randbytes(size).hex())
    try:
        evening.play()
    finally:
        print("\n".join(evening.log))
