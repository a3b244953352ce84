"""Which player a typed name means. `whose` is the one answer to that, for a phone and for a sheet."""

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
    """The first player of that name who is not `taken`, or else a new one. "Anna (2)" always means the second Anna.

    `current` is the player until now. Typing their name in other capitals respells it.
    """
    if not name:
        return None
    key, players = (
        name_key(name),
        [player for player in editor.players().values() if player.is_active],
    )
    for player in players:
        if name_key(player.label) == key and player.label != player.name:
            return player.id
    namesakes = [player for player in players if name_key(player.name) == key]
    chosen = next(
        (player for player in namesakes if player == current or player.id not in taken), None
    )
    if chosen is None:
        return editor.new_player(name)
    if chosen == current:
        editor.set(Place(Slot.PLAYER_NAME, chosen.id), name)
    return chosen.id


def rivals(found: Scored, sheet: str) -> set[str]:
    """The players who have another village in this sheet's game, so that it cannot be theirs."""
    own, players = found.result(sheet).entry.content, set()
    for mate in found.game_mates(sheet):
        entry = found.results[mate].entry
        if not entry.player_id:
            continue
        if not (
            isinstance(own, Scan)
            and isinstance(entry.content, Scan)
            and same_sheet(own, entry.content).possibly
        ):
            players.add(entry.player_id)
    return players
