"""The camera buttons for the paper sheets that this phone may photograph."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from village.table.result import Result
from village.web.next_step import NextStep, camera_step
from village.words import Text

if TYPE_CHECKING:
    from village.web.at_table import AtTable


@dataclass
class PaperSheets:
    """Templates know this object as `at.paper`."""

    at: AtTable

    @property
    def owes_a_photo(self) -> bool:
        """Whether this phone's own sheet is on paper, and is still to be photographed."""
        player = self.at.visit.phone.player
        if self.at.screen.own_result or not self.at.table.is_playing(player):
            return False
        return self.at.people.still_playing or player in self.at.people.awaited

    @property
    def may_be_watched(self) -> bool:
        """Whether to offer a viewfinder that stays open and photographs this phone's sheet.

        The viewfinder then takes a new photo as the village grows, for the rest of the game.
        """
        return not self.at.is_over and self.owes_a_photo

    @cached_property
    def cameras(self) -> list[NextStep]:
        """A camera button for each paper sheet that is still to come, the most urgent first."""
        if not self.at.table.playing:
            return []
        in_play_flag = "" if self.at.is_over else "&in_play"
        cameras = self._cameras_for_others(in_play_flag)

        if self.owes_a_photo:
            text = Text("page.photograph" if self.at.is_over else "page.score_this_turn")
            own_camera = camera_step(f"{self.at.url}/sheets?mine{in_play_flag}", text)
            # If a phone has no player's name, its holder may not be playing at all, and may only be
            # taking photos for the players who have no phone. The buttons for the other players
            # then come before the button for the phone's own sheet.
            somebody_has_no_phone = not self.at.table.seated.issuperset(self.at.people.awaited)
            if somebody_has_no_phone and not self.at.visit.phone.player:
                cameras.append(own_camera)
            else:
                cameras.insert(0, own_camera)

        # If other sheets are finished and only one is missing, we add the flag `last`. The upload
        # then leads to the podium instead of the sheet's own page.
        is_last_sheet = self.at.is_over and len(cameras) == 1
        if is_last_sheet and any(not result.in_play for result in self.at.ranked):
            (camera,) = cameras
            return [replace(camera, url=f"{camera.url}&last")]
        return cameras

    def _cameras_for_others(self, in_play_flag: str) -> list[NextStep]:
        """Return the camera buttons for other players' sheets.

        First come the unfinished sheets that this phone has photographed before. Then come the
        awaited players who have no sheet here yet.
        """

        def camera_for(name: str, url: str) -> NextStep:
            return camera_step(url, Text("page.photograph_for", name=name))

        cameras = []
        for result in self._begun_for_others():
            camera = camera_for(result.label, f"{self.at.scored.link(result)}/photo?in_play")
            cameras.append(replace(camera, name_picture=self.at.names.unnamed_picture(result)))
        # Players who have a phone at this table can take their own photo, so they come last.
        for player in sorted(
            self.at.people.awaited, key=lambda player: player in self.at.table.seated
        ):
            if player != self.at.visit.phone.player and not self.at.table.sheet_of(player.id):
                url = f"{self.at.url}/sheets?player_id={player.id}{in_play_flag}"
                cameras.append(camera_for(player.label, url))
        return cameras

    def _begun_for_others(self) -> list[Result]:
        """Return the unfinished sheets that this phone has photographed for other players."""
        if not self.at.table.is_recent:
            return []
        begun = []
        for result in self.at.sent_results:
            if not result.in_play or result is self.at.own_result:
                continue
            sheet = self.at.saved(result)
            is_expected = sheet.player is None or sheet.player in self.at.people.awaited
            if is_expected and sheet.photos:
                begun.append(result)
        return begun

    @property
    def late_camera(self) -> NextStep | None:
        """A button for this phone's own sheet, if the others have stopped waiting for it."""
        if not self.at.is_over or not self.at.table.may_be_late(self.at.visit.phone):
            return None
        return camera_step(f"{self.at.url}/sheets?mine", Text("page.photograph"))

    @property
    def another_sheet(self) -> NextStep:
        """A camera button for one more sheet, which does not say whose sheet it is."""
        query = "" if self.at.is_over else "?in_play"
        key = "page.add_sheet" if self.at.table.peoples_sheets else "page.add_first_sheet"
        return camera_step(f"{self.at.url}/sheets{query}", Text(key))
