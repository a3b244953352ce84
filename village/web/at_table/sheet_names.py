"""What a page says about whose each sheet is, and about the sheets that have no name yet."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from village.reports.photo_crops import shows_a_name
from village.table.result import Result
from village.web.people.player_by_name import is_called
from village.web.people.sheet_of_photo import printed_name_on
from village.web.store.player_rows import Player

if TYPE_CHECKING:
    from village.web.at_table import AtTable


@dataclass
class SheetNames:
    """Templates know this object as `at.names`."""

    at: AtTable

    def name_crop(self, result: Result) -> str | None:
        """Return the address of a picture of the sheet's name box, or `None` if that box is blank.

        The address includes the latest photo's id, so that a new photo gives a new address.
        """
        if not shows_a_name(result):
            return None
        latest_photo = self.at.saved(result).photos[-1]
        return f"{self.at.scored.link(result)}/crops/name?{latest_photo}"

    def unnamed_picture(self, result: Result) -> str | None:
        """Return `name_crop` if the sheet has no player. The picture then stands in for a name."""
        return None if result.entry.player else self.name_crop(result)

    def printed_name_in_use(self, result: Result) -> str | None:
        """Return the sheet's printed name, if a player of that name has another sheet in the game.

        The page uses this to explain why the sheet has no player. If the sheet does have a player,
        we return `None`.
        """
        scorer = self.at.visit.site.scorer
        sheet = self.at.saved(result)
        name = None if sheet.player else printed_name_on(scorer, sheet)
        if not name:
            return None
        for opponent_id in self.at.scored.opponents(sheet.id):
            player = self.at.table.sheet(opponent_id).player
            if player and is_called(player, name):
                return name
        return None

    @property
    def players_with_two_sheets(self) -> list[Player]:
        """The players who have two sheets in one game.

        We refuse to name or move a sheet if that would give a player two sheets. But an earlier
        release allowed two sheets, and restoring a backup may also leave a player with two.
        """
        sheets_by_player: dict[Player, set[str]] = {}
        for sheet in self.at.table.sheets:
            if sheet.player:
                sheets_by_player.setdefault(sheet.player, set()).add(sheet.id)
        return [
            player
            for player, sheet_ids in sheets_by_player.items()
            if len(sheet_ids) > 1
            and any(sheet_ids.intersection(self.at.scored.opponents(one)) for one in sheet_ids)
        ]

    @property
    def knows_players(self) -> bool:
        """Whether there is anybody to pick as a sheet's player, from this game or from another."""
        players = self.at.visit.store.players().values()
        return any(
            not player.is_computer and (player.is_active or player in self.at.table.guests)
            for player in players
        )

    @property
    def has_sheets_to_name(self) -> bool:
        """Whether a sheet that we are waiting for may be here already, without its name.

        This happens after a pile of photos. We do not count an unnamed sheet that a phone has sent
        as its own, because that sheet belongs to the phone's user.
        """
        if all(self.at.table.sheet_of(player.id) for player in self.at.people.awaited):
            return False
        sheets = [self.at.saved(result) for result in self.at.scored.players]
        return any(not sheet.player and not sheet.owner for sheet in sheets)

    @property
    def list_url(self) -> str:
        """The address of the list of sheets to name, scrolled to the first that needs a name."""
        unnamed = [sheet for sheet in self.at.table.sheets if not sheet.player]
        anchor = f"#sheet-{unnamed[0].id}" if unnamed else ""
        return f"{self.at.url}/names{anchor}"
