"""A change, in a player's words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from village.formats.corrections import parse_correction
from village.game.marks import Field, Mark, Value
from village.game.rules import LAST_TURN
from village.scoring.findings import when
from village.table.asking.questions import value_text
from village.web.results.saved_scoring import Scored
from village.web.store.changes import Action, Change
from village.web.store.player_rows import Player
from village.web.store.slots import Slot, unpacked
from village.words import Text, listing


@dataclass(frozen=True)
class DescribedChange:
    change: Change
    text: Text
    # True if undoing it takes the last roll from a finished game.
    reopens: bool = False


def described(change: Change, found: Scored, players: Mapping[str, Player]) -> DescribedChange:
    if change.kind is Action.GUESTS:
        return DescribedChange(change, _coming_or_going(change, players))
    text = (
        _naming(change, players) if change.kind is Action.NAMED else _what(change, found.table.id)
    )
    if change.sheet in found.results and change.kind is not Action.NAMED:
        text = Text("page.about", name=found.results[change.sheet].label, text=text)
    gave_the_last_roll = any(
        edit.place.slot is Slot.ROLL and edit.place.at == LAST_TURN and edit.before is None
        for edit in change.edits
    )
    return DescribedChange(change, text, reopens=gave_the_last_roll and not change.undone)


def described_for_player(change: Change, players: Mapping[str, Player]) -> DescribedChange:
    return DescribedChange(change, _naming(change, players))


def _coming_or_going(change: Change, players: Mapping[str, Player]) -> Text:
    edits = [edit for edit in change.edits if edit.place.slot is Slot.GUEST]
    if not edits:
        # One who sat out had been given a sheet on the screen, and has lost it again.
        return Text("page.did_deleted")
    names = listing(players[str(edit.place.at)].label for edit in edits)
    return Text(
        "page.did_joined" if edits[0].after else "page.did_left", names=names, count=len(edits)
    )


def _naming(change: Change, players: Mapping[str, Player]) -> Text:
    edits = {edit.place.slot: edit for edit in change.edits}
    if renamed := edits.get(Slot.PLAYER_NAME):
        return Text("page.did_renamed", before=renamed.before, after=renamed.after)
    if change.kind is Action.MERGED and edits.keys() == {Slot.GUEST}:
        return Text("page.did_merged", name=players[str(edits[Slot.GUEST].place.at)].name)
    edit = edits.get(Slot.PLAYER) or edits.get(Slot.PHONE_PLAYER)
    player = (
        players.get(str(edit.before if change.kind is Action.MERGED else edit.after))
        if edit
        else None
    )
    if change.kind is Action.MERGED:
        return Text("page.did_merged", name=player.name if player else "?")
    key = "page.did_phone_" if edits.keys() == {Slot.PHONE_PLAYER} else "page.did_"
    return Text(f"{key}named", name=player.label) if player else Text(f"{key}unnamed")


def _what(change: Change, table: str) -> Text:
    if change.kind is Action.MOVED and not any(edit.after == table for edit in change.edits):
        return Text("page.did_moved_away")
    if change.kind is Action.FORGOT:
        return Text("page.did_forgot", when=when(int(change.edits[0].place.at or 0)))
    added = sum(edit.place.slot is Slot.SHEET_HIDDEN for edit in change.edits)
    if change.kind is Action.ADDED and added > 1:
        return Text("page.did_added_many", count=added)
    if change.kind not in (
        Action.ROLLED,
        Action.DICE,
        Action.ANSWERED,
        Action.TAKEN_BACK,
        Action.DREW,
    ):
        return Text(f"page.did_{change.kind}")
    values = _new_values(change)
    if any(mark.field is Field.ROLL for mark in values):
        # The computer's drawings come with the dice.
        values = {mark: value for mark, value in values.items() if not mark.cell}
    if change.kind is Action.DREW:
        values = {
            mark: value for mark, value in values.items() if mark.field is Field.DRAWING and value
        }
    if len(values) != 1:
        return Text(
            "page.did_scores" if change.kind is Action.ANSWERED else "page.did_dice",
            count=len(values),
        )
    ((mark, value),) = values.items()
    what = Text(f"page.the_{mark.field}", cell=mark.cell, when=when(mark.at))
    if change.kind is Action.ROLLED:
        return Text("page.did_rolled", when=when(mark.at), roll=value)
    if change.kind is Action.TAKEN_BACK:
        return Text("page.did_taken_back", mark=what)
    return Text("page.did_set", mark=what, value=value_text(mark, value))


def _new_values(change: Change) -> dict[Mark, Value]:
    """`None` where a value was only removed."""
    values: dict[Mark, Value] = {}
    for place, before, after in change.edits:
        if place.slot is not Slot.ANSWER:
            mark = Mark(Field.ROLL, int(place.at or 0))
            values[mark] = values.get(mark) or unpacked(after)
        elif answer := parse_correction(str(after or before)):
            mark = answer[0]
            values[mark] = answer[1] if after else values.get(mark)
    return values
