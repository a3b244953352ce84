"""Random evenings, in which the saved tables must hold just what a plain dictionary does."""

import random

import pytest
from rooms import Room, id_of
from tables import ROLLS, game_of

PHONES, NAMES = "abc", ("Anna", "Ben", "Chloé")
STEPS = 60


class Model:
    """Facts by (kind, owner), such as ("table", sheet). Each change is the facts that it set, before and after."""

    def __init__(self, room, seed):
        self.room, self.chance = room, random.Random(seed)
        self.tables = [id_of(room.post("/tables").location) for _ in range(2)]
        self.facts, self.changes, self.backups = {}, [], []
        self.villages = (game_of(number, ROLLS) for number in range(100 * seed, 100 * seed + STEPS))

    def owners(self, kind):
        return [owner for (other, owner), value in self.facts.items() if other == kind and value]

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

    def player_called(self, name, player):
        """The store chooses the record. The model only asks that it has the name."""
        assert player.name == name
        self.facts.setdefault(("name", player.id), name)
        return player.id

    def roll(self):
        table = self.chance.choice(self.tables)
        turn = sum(owner == table for owner, _ in self.owners("roll"))
        if turn < len(ROLLS):
            self.room.post(f"/tables/{table}/roll?sure", turn=turn, first=ROLLS[turn][0], second=ROLLS[turn][1])
            self.changed(f"/tables/{table}", {("roll", (table, turn)): ROLLS[turn]})

    def upload(self):
        table = self.chance.choice(self.tables)
        sheet = id_of(
            self.room.upload(f"/tables/{table}/sheets", next(self.villages), phone=self.chance.choice(PHONES))
        )
        self.facts["table", sheet] = table
        self.changed(f"/tables/{table}", {("shown", sheet): True})

    def name_sheet(self):
        (sheet, table), name = self.any_sheet(), self.chance.choice(NAMES)
        self.room.post(
            f"{table}/sheets/{sheet}/name", self.chance.choice(PHONES), player=name, typing=self.chance.random()
        )
        player = self.player_called(name, self.room.store.table(id_of(table)).sheet(sheet).player)
        self.changed(table, {("player", sheet): player})

    def name_phone(self):
        phone, name, table = (self.chance.choice(options) for options in (PHONES, NAMES, self.tables))
        self.room.post(f"/tables/{table}/name", phone, player=name, typing=self.chance.random())
        player = self.player_called(name, self.room.store.phone(f"phone-of-{phone}").player)
        assert player not in [self.facts.get(("phone", other)) for other in PHONES if other != phone] or (
            player == self.facts.get(("phone", phone))
        )
        self.changed(f"/tables/{table}", {("phone", phone): player})

    def rename(self):
        if player := self.facts.get(("player", self.any_sheet()[0])):
            name = self.chance.choice(NAMES)
            self.room.post(f"/players/{player}/name", player=name)
            self.changed(f"/players/{player}", {("name", player): name})

    def merge(self):
        gone, kept = (self.facts.get(("player", self.any_sheet()[0])) for _ in range(2))
        if gone and kept and gone != kept:
            self.room.post(f"/players/{gone}/merge", into=kept)
            self.changed(f"/players/{kept}", {key: kept for key, value in self.facts.items() if value == gone})

    def move(self):
        sheet, table = self.any_sheet()
        (other,) = set(self.tables) - {id_of(table)}
        self.room.post(f"{table}/sheets/{sheet}/move", to=other)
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
    steps = [model.roll, model.upload, model.name_phone, model.back_up, model.restore_an_earlier_backup]
    steps += [model.name_sheet, model.name_sheet, model.rename, model.merge, model.move, *[model.undo_or_redo] * 3]
    for number in range(STEPS):
        step = model.chance.choice(steps) if model.owners("shown") else model.upload
        step()
        assert stored(room) == model.expected(), (number, step.__name__)
    model.back_up()
    new_phone = Room(tmp_path / "new")
    for backup in model.chance.sample(model.backups, len(model.backups)):
        new_phone.restore(backup)
    assert stored(new_phone) == model.expected()
    for table in model.tables:
        assert dict(new_phone.scored(table).summary.sheets) == dict(room.scored(table).summary.sheets)
