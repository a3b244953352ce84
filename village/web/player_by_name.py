"""Finding the player whom a typed name means. Phones and sheets are both named by `whose`."""

from __future__ import annotations

from collections.abc import Collection

from village.reading.scan import Scan
from village.reading.series.same_sheet import same_sheet
from village.table.entry import name_key
from village.web.results.saved_scoring import Scored
from village.web.store.editor import Editor
from village.web.store.player_rows import Player
from village.web.store.slots import Place, Slot


def whose(
    editor: Editor, name: str | None, current: Player | None = None, taken: Collection[str] = ()
) -> str | None:
    """Return the id of the player whom this name means, or `None` for an empty name.

    Several players may share a name. We choose the first of them whose id is not in `taken`, and
    add a new player if there is none. A numbered label such as "Anna (2)" always means that very
    player.

    `current` is the player that the phone or the sheet has had until now, and never counts as
    taken. Typing that player's name with other capitals changes how the name is spelt.
    """
    if not name:
        return None
    key = name_key(name)
    players = [player for player in editor.players().values() if player.is_active]
    for player in players:
        has_numbered_label = player.label != player.name
        if has_numbered_label and name_key(player.label) == key:
            return player.id
    for player in players:
        if name_key(player.name) != key:
            continue
        if player == current:
            editor.set(Place(Slot.PLAYER_NAME, player.id), name)
            return player.id
        if player.id not in taken:
            return player.id
    return editor.new_player(name)


def players_with_another_village(scored: Scored, sheet_id: str) -> set[str]:
    """Return the ids of the players who already have a different sheet in this sheet's game.

    This sheet cannot be theirs. We leave out a player whose sheet may be just another photo of the
    same paper.
    """
    content = scored.result(sheet_id).entry.content
    player_ids = set()
    for other_id in scored.game_mates(sheet_id):
        other = scored.results[other_id].entry
        if not other.player_id:
            continue
        may_be_the_same_paper = (
            isinstance(content, Scan)
            and isinstance(other.content, Scan)
            and same_sheet(content, other.content).possibly
        )
        if not may_be_the_same_paper:
            player_ids.add(other.player_id)
    return player_ids
