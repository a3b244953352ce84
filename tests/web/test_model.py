"""Random evenings, in which the saved tables must hold just what a plain dictionary does.

After every step, no strokes count twice, no player has two sheets in one game, and no player exists whom nobody made.
"""

import random
from urllib.parse import quote

import pytest
from rooms import Paper, Room, id_of
from tables import ROLLS, game_of, last_change, table_of, table_with, type_dice

from village.web.results.saved_standings import saved_standings

PHONES, NAMES = "abc", ("Anna", "Ben", "Chloé")
STEPS = 70
OTHER_ROLLS = game_of(7).rolls


class Model:
    """Facts by (kind, owner), such as ("table", sheet). Each change is the facts that it set, before and after.

    Every sheet has the same dice, so each table is one game.
    """

    def __init__(self, room, seed):
        self.room, self.chance = room, random.Random(seed)
        self.tables = [id_of(room.post("/tables").location) for _ in range(2)]
        self.facts, self.changes, self.backups = {}, [], []
        self.villages = (game_of(number, ROLLS) for number in range(100 * seed, 100 * seed + STEPS))
        # `seen` has every name that a player has ever had, as pairs of an id and a name.
        self.papers, self.seen = {}, set()

    def owners(self, kind):
        return [owner for (other, owner), value in self.facts.items() if other == kind and value]

    def sheets_at(self, table):
        return [sheet for sheet in self.owners("shown") if self.facts["table", sheet] == table]

    def sheet_of(self, player, table, but=None):
        sheets = [sheet for sheet in self.sheets_at(table) if sheet != but]
        return next((sheet for sheet in sheets if player and self.facts.get(("player", sheet)) == player), None)

    def has_a_double(self, changes):
        """Whether some player would have two sheets in a game, after these changes to the facts."""
        facts = self.facts | changes
        sheets = [sheet for (kind, sheet), value in facts.items() if kind == "shown" and value]
        places = [(facts["table", sheet], facts["player", sheet]) for sheet in sheets if facts.get(("player", sheet))]
        return len(set(places)) < len(places)

    def changed(self, address, after):
        """`address` is that of the table or the player whose history has the change."""
        after = {key: value for key, value in after.items() if self.facts.get(key) != value}
        if after:
            history = self.room.store.changes if "tables" in address else self.room.store.changes_to
            undo = f"{address}/changes/{history(id_of(address), 1)[0].id}"
            self.changes.append({"at": undo, "redo": after, "undo": {key: self.facts.get(key) for key in after}})
            self.facts.update(after)

    def any_sheet(self):
        """One that is there, and the address of its table."""
        sheet = self.chance.choice(self.owners("shown"))
        return sheet, f"/tables/{self.facts['table', sheet]}"

    def called(self, name):
        return [player for (kind, player), value in self.facts.items() if kind == "name" and value == name]

    def player_called(self, name, player, may_be_a_namesake=False):
        """The store chooses the record. It may make a new one only for a new name, or for somebody who says so."""
        if ("name", player.id) not in self.facts:
            assert may_be_a_namesake or not self.called(name)
            self.facts["name", player.id] = name
        assert self.facts["name", player.id] == name
        return player.id

    def saved_player(self, sheet):
        return self.room.store.table(self.room.store.table_of(sheet)).sheet(sheet).player

    def roll(self):
        table = self.chance.choice(self.tables)
        turn = sum(owner == table for owner, _ in self.owners("roll"))
        if turn < len(ROLLS):
            self.room.post(f"/tables/{table}/roll?sure", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])
            self.changed(f"/tables/{table}", {("roll", (table, turn)): ROLLS[turn]})

    def sent(self, table, query, paper, phone):
        """Returns the id of the new sheet."""
        self.room.upload(f"/tables/{table}/sheets{query}", paper, phone=phone)
        sheet = self.room.store.table(table).sheets[-1].id
        assert sheet not in self.papers
        self.facts["table", sheet], self.papers[sheet] = table, paper
        return sheet

    def upload(self):
        """One sheet of a pile, which may have a name printed on it."""
        table, printed = self.chance.choice(self.tables), self.chance.choice((None, None, *NAMES))
        sheet = self.sent(table, "?many&pile", Paper(next(self.villages), printed), self.chance.choice(PHONES))
        player = self.saved_player(sheet)
        if player and player.name == printed:
            self.player_called(printed, player)
        elif player:
            assert (player.id, printed) in self.seen, "a printed name may also be one that its player once had"
        elif printed:
            assert any(self.sheet_of(other, table) for other, name in self.seen if name == printed)
        self.changed(f"/tables/{table}", {("shown", sheet): True, ("player", sheet): player and player.id})

    def upload_own(self):
        table, phone = self.chance.choice(self.tables), self.chance.choice(PHONES)
        player = self.facts.get(("phone", phone))
        if player and not self.room.store.table(table).own_sheet(self.room.store.phone(f"phone-of-{phone}")):
            sheet = self.sent(table, "?mine", Paper(next(self.villages)), phone)
            self.changed(f"/tables/{table}", {("shown", sheet): True, ("player", sheet): player})

    def show_again_in_the_pile(self):
        sheet, table = self.any_sheet()
        assert self.room.upload(f"{table}/sheets?many&pile", self.papers[sheet]).endswith("?known")

    def swapped(self, sheet, player):
        other = self.sheet_of(player, self.facts["table", sheet], but=sheet)
        return {("player", sheet): player} | ({("player", other): self.facts.get(("player", sheet))} if other else {})

    def name_sheet(self):
        (sheet, table), name, typing = self.any_sheet(), self.chance.choice(NAMES), self.chance.random()
        phone = self.chance.choice(PHONES)
        for typed in (name[:2], name):
            status = self.room.post(f"{table}/sheets/{sheet}/name", phone, player=typed, typing=typing).status
        if status == 409:
            assert not self.facts.get(("player", sheet))
            assert any(self.sheet_of(player, id_of(table)) for player in self.called(name))
        else:
            self.changed(table, self.swapped(sheet, self.player_called(name, self.saved_player(sheet))))

    def pick_a_player(self):
        (sheet, table), player = self.any_sheet(), self.facts.get(("player", self.any_sheet()[0]))
        if player:
            assert self.room.post(f"{table}/sheets/{sheet}/name", player_id=player).status == 200
            self.changed(table, self.swapped(sheet, player))

    def name_phone(self):
        """A first name makes or finds a player. A later name renames that player, or finds one who has no phone."""
        phone, name, table = (self.chance.choice(options) for options in (PHONES, NAMES, self.tables))
        before = self.facts.get(("phone", phone))
        own = self.room.store.table(table).own_sheet(self.room.store.phone(f"phone-of-{phone}"))
        self.room.post(f"/tables/{table}/name", phone, player=name, typing=self.chance.random())
        saved = self.room.store.phone(f"phone-of-{phone}").player
        if saved.id == before:
            self.changed(f"/tables/{table}", {("name", before): name})
            return
        player = self.player_called(name, saved, may_be_a_namesake=not before)
        assert player not in [self.facts.get(("phone", other)) for other in PHONES]
        follows = own and own.owner == f"phone-of-{phone}" and not own.player
        self.changed(f"/tables/{table}", {("phone", phone): player} | ({("player", own.id): player} if follows else {}))

    def hand_the_phone_on(self):
        phone, table = self.chance.choice(PHONES), self.chance.choice(self.tables)
        self.room.post(f"/tables/{table}/name?not_me", phone)
        self.changed(f"/tables/{table}", {("phone", phone): None})

    def rename(self):
        if player := self.facts.get(("player", self.any_sheet()[0])):
            name = self.chance.choice(NAMES)
            self.room.post(f"/players/{player}/name", player=name)
            self.changed(f"/players/{player}", {("name", player): name})

    def merge(self):
        gone, kept = (self.facts.get(("player", self.any_sheet()[0])) for _ in range(2))
        if gone and kept and gone != kept:
            merged = {key: kept for key, value in self.facts.items() if value == gone}
            status = self.room.post(f"/players/{gone}/merge", into=kept).status
            assert status == (409 if self.has_a_double(merged) else 200)
            if status == 200:
                self.seen.update((kept, name) for player, name in list(self.seen) if player == gone)
                self.changed(f"/players/{kept}", merged)

    def move(self):
        sheet, table = self.any_sheet()
        (other,) = set(self.tables) - {id_of(table)}
        status = self.room.post(f"{table}/sheets/{sheet}/move", to=other).status
        assert status == (409 if self.has_a_double({("table", sheet): other}) else 200)
        if status == 200:
            self.changed(f"/tables/{other}", {("table", sheet): other})

    def undo_or_redo(self):
        """Any of the last few changes. One that later ones rest on may be refused, and then nothing changes."""
        change = self.chance.choice(self.changes[-4:])
        way = "redo" if change.get("undone") else "undo"
        status = self.room.post(f"{change['at']}/{way}").status
        assert status == 200 or (status == 409 and change is not self.changes[-1])
        if status == 200:
            change["undone"] = way == "undo"
            self.facts.update(change[way])
            self.changes.append(self.changes.pop(self.changes.index(change)))

    def back_up(self):
        self.backups.append(self.room.copy())

    def restore_an_earlier_backup(self):
        if self.backups:
            assert self.room.restore(self.chance.choice(self.backups)) == (0, 0, 0, 0)

    def expected(self):
        def name(key):
            return (player := self.facts.get(key)) and (player, self.facts["name", player])

        sheets = {sheet: (self.facts["table", sheet], name(("player", sheet))) for sheet in self.owners("shown")}
        rolls = {owner: self.facts["roll", owner] for owner in self.owners("roll")}
        return sheets, rolls, [name(("phone", phone)) for phone in PHONES]


def check_the_promises(room, made_players):
    """`made_players` has the name of each player whom some step has asked for, by id."""
    for listing in room.store.listings():
        scored = room.scored(listing.id)
        counted = [result for result in scored.results.values() if result.entry.player_id and not result.copy_of]
        places = [(result.game_number, result.entry.player_id) for result in counted]
        assert len(set(places)) == len(places), "a player has two sheets in one game"
    scorer = room.site.scorer
    rounds = saved_standings(scorer, scorer.past_games()).rounds
    villages = [line.score.village for _, lines in rounds for line in lines if line.sheet.player]
    assert len(set(villages)) == len(villages), "some strokes count twice"
    assert {player.id: player.name for player in room.store.players().values()}.items() <= made_players.items()


def stored(room):
    def name(player):
        return player and (player.id, player.name)

    tables = [room.store.table(listing.id) for listing in room.store.listings()]
    sheets = {sheet.id: (table.id, name(sheet.player)) for table in tables for sheet in table.sheets}
    rolls = {(table.id, turn): roll for table in tables for turn, roll in enumerate(table.rolls) if roll}
    return sheets, rolls, [name(room.store.phone(f"phone-of-{phone}").player) for phone in PHONES]


@pytest.mark.parametrize("seed", range(6))
def test_the_store_agrees_with_the_model_and_so_does_a_phone_that_restores_every_backup(room, tmp_path, seed):
    model = Model(room, seed)
    steps = [model.roll, model.upload, model.upload_own, model.show_again_in_the_pile, model.move]
    steps += [model.name_phone, model.name_phone, model.hand_the_phone_on, model.name_sheet, model.pick_a_player]
    steps += [model.rename, model.merge, model.back_up, model.restore_an_earlier_backup, *[model.undo_or_redo] * 3]
    for number in range(STEPS):
        step = model.chance.choice(steps) if model.owners("shown") else model.upload
        step()
        assert stored(room) == model.expected(), (number, step.__name__)
        names = {player: model.facts["name", player] for player in model.owners("name")}
        check_the_promises(room, names)
        model.seen.update(names.items())
    model.back_up()
    new_phone = Room(tmp_path / "new")
    for backup in model.chance.sample(model.backups, len(model.backups)):
        new_phone.restore(backup)
    assert stored(new_phone) == model.expected()
    for table in model.tables:
        assert dict(new_phone.scored(table).summary.sheets) == dict(room.scored(table).summary.sheets)


@pytest.mark.parametrize("seed", range(4))
def test_an_evening_of_late_repeated_and_misplaced_sheets_keeps_the_promises(room, seed):
    """Four people play two games. Any phone sends any paper through any button, any number of times."""
    chance, names = random.Random(seed), (*NAMES, "Dan")
    tables = [table_with(room, ROLLS)]
    tables.append(type_dice(room, room.post(f"{tables[0]}/again").location, OTHER_ROLLS))
    for phone, name in zip(PHONES, NAMES, strict=True):
        room.post(f"{tables[0]}/name", phone, player=name)
        room.get(tables[0], phone)
    room.post(f"{tables[0]}/players", player="Dan")
    made_players = {player: name for name, player in room.players().items()}
    papers = [
        Paper(game_of(100 * seed + 10 * game + number, rolls), chance.choice((None, name)))
        for game, rolls in enumerate((ROLLS, OTHER_ROLLS))
        for number, name in enumerate(names)
    ]
    for _ in range(STEPS):
        table, phone, player = (chance.choice(options) for options in (tables, PHONES, list(made_players)))
        sheets = [f"/tables/{game.id}/sheets/{sheet.id}" for game in room.store.listings() for sheet in game.sheets]
        cameras = [f"{place}/sheets{query}" for place in ("", table) for query in ("?mine", "?many", "?many&pile")]
        requests = [*cameras, f"{table}/sheets", f"{table}/sheets?player_id={player}", f"{table}/players?enough"]
        if sheets:
            sheet, other = chance.choice(sheets), chance.choice(sheets)
            requests += [
                f"{sheet}/photo",
                f"{sheet}/name?player_id={player}",
                f"{sheet}/name?player={quote(chance.choice(names))}",
            ]
            requests += [f"{sheet}/move?to={to}" for to in ("new", id_of(table))]
            requests += [f"{sheet}/replace?sheet={id_of(other)}" for other in twins_of(room, sheet)]
            requests += [last_change(room, table_of(other))] * 3 + [
                f"/players/{player}/merge?into={chance.choice(list(made_players))}"
            ]
        room.site.intake.games = (chance.choice(papers),)
        assert room.post(chance.choice(requests), phone).status in (200, 400, 409, 422)
        check_the_promises(room, made_players)


def twins_of(room, sheet):
    return [other for other in room.scored(table_of(sheet)).same_paper(id_of(sheet)) if other != id_of(sheet)]
