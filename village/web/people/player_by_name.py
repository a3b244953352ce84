"""Finding the player whom a name means, whether somebody typed the name or it is on the paper."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from village.table.entry import name_key
from village.web.store.editor import Editor
from village.web.store.player_rows import Player
from village.web.store.slots import Place, Slot


def called(name: str, players: Iterable[Player], preferred: Collection[str] = ()) -> list[Player]:
    """Return the people among `players` whom this name may mean, the likeliest first.

    A numbered label such as "Anna (2)" means only that very player. Of several players who share a
    name, those whose ids are in `preferred` come first, and then those who are active. A computer
    player is never returned.
    """
    key = name_key(name)
    people = [player for player in players if not player.is_computer]
    for player in people:
        has_numbered_label = player.is_active and player.label != player.name
        if has_numbered_label and name_key(player.label) == key:
            return [player]
    namesakes = [player for player in people if name_key(player.name) == key]
    return sorted(namesakes, key=lambda player: (player.id not in preferred, not player.is_active))


def whose(editor: Editor, name: str, taken: Collection[str] = ()) -> str:
    """Return the id of the likeliest player of this name who is not `taken`, or else add a player.

    `taken` holds the ids of the players whom the name cannot mean. If every Anna is taken, we make
    another Anna. So pass `taken` only when a person gives their own name, or adds a player to a
    game. When they merely name somebody else's sheet, a second Anna would most likely be a mistake.
    """
    namesakes = called(name, editor.players().values())
    for player in namesakes:
        if player.id not in taken:
            if not player.is_active:
                respell(editor, player, name)
            return player.id
    # If the label "Anna (2)" was typed, the new player is a third Anna. To call her "Anna (2)"
    # would give two players one label.
    is_a_label = namesakes and name_key(namesakes[0].name) != name_key(name)
    return editor.new_player(namesakes[0].name if is_a_label else name)


def is_called(player: Player, name: str) -> bool:
    """Return whether this is the player's own name or label, ignoring upper and lower case."""
    return name_key(name) in (name_key(player.name), name_key(player.label))


def respell(editor: Editor, player: Player, name: str) -> None:
    """Spell the player's name as it was typed, if only the case differs: "anna" becomes "Anna".

    A typed label such as "Anna (2)" is not the player's name, and so changes nothing.
    """
    if name_key(name) == name_key(player.name):
        editor.set(Place(Slot.PLAYER_NAME, player.id), name)


def player_printed_as(editor: Editor, name: str, preferred: Collection[str]) -> Player | None:
    """Return the player whom the name on a printed sheet means, or `None` for somebody new.

    Sheets that were printed before a player was renamed or merged still show the old name. So if
    no active player has the name today, we look for a player who used to have it. If several
    players share the name, those whose ids are in `preferred` come first, even if inactive.
    """
    players = editor.players()
    namesakes = called(name, players.values(), preferred)
    if namesakes and (namesakes[0].is_active or namesakes[0].id in preferred):
        return namesakes[0]
    for former_name, player_id in editor.former_names():
        player = players[player_id]
        if name_key(former_name) == name_key(name) and player.is_active and not player.is_computer:
            return player
    return namesakes[0] if namesakes else None


def computer_called(editor: Editor, name: str, taken: Collection[str]) -> str:
    """Return the id of a computer player of this name who is not `taken`, or else add a player.

    We never return a person, even if that person has the computer's name.
    """
    for player in editor.players().values():
        if player.is_computer and player.name == name and player.id not in taken:
            return player.id
    return editor.new_player(name)
