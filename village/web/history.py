"""A change, in a player's words."""

from __future__ import annotations

from dataclasses import dataclass

from village.formats.corrections import parse_correction
from village.scoring.findings import when
from village.scoring.game import Field, Mark, Value
from village.scoring.rules import LAST_TURN
from village.table.questions import value_text
from village.web.scores import Scored
from village.web.store.saved import Change, Kind
from village.web.store.slots import Slot, unpacked
from village.words import Text


@dataclass(frozen=True)
class Told:
    change: Change
    text: Text
    # True if undoing it takes the last roll from a finished game.
    reopens: bool


def told(change: Change, found: Scored) -> Told:
    text = _what(change, found.table.id)
    if change.sheet in found.results and change.kind is not Kind.NAMED:
        text = Text("page.about", name=found.results[change.sheet].label, text=text)
    gave_the_last_roll = any(
        edit.place.slot is Slot.ROLL and edit.place.at == LAST_TURN and edit.before is None for edit in change.edits
    )
    return Told(change, text, reopens=gave_the_last_roll and not change.undone)


def _what(change: Change, table: str) -> Text:
    if change.kind is Kind.NAMED:
        name = next((edit.after for edit in change.edits if edit.place.slot is Slot.PLAYER), None)
        return Text("page.did_named", name=name) if name else Text("page.did_unnamed")
    if change.kind is Kind.MOVED and not any(edit.after == table for edit in change.edits):
        return Text("page.did_moved_away")
    if change.kind is Kind.FORGOT:
        return Text("page.did_forgot", when=when(int(change.edits[0].place.at or 0)))
    if change.kind is Kind.ADDED and len(change.edits) > 1:
        return Text("page.did_added_many", count=len(change.edits))
    if change.kind not in (Kind.ROLLED, Kind.DICE, Kind.ANSWERED, Kind.TAKEN_BACK):
        return Text(f"page.did_{change.kind}")
    values = _new_values(change)
    if len(values) != 1:
        return Text("page.did_scores" if change.kind is Kind.ANSWERED else "page.did_dice", count=len(values))
    ((mark, value),) = values.items()
    what = Text(f"page.the_{mark.field}", cell=mark.cell, when=when(mark.at))
    if change.kind is Kind.ROLLED:
        return Text("page.did_rolled", when=when(mark.at), roll=value)
    if change.kind is Kind.TAKEN_BACK:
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
