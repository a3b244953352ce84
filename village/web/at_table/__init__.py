"""What one phone sees at one table: the game, the players and their sheets.

A table is one saved game. An evening is a run of tables that "Play again" has linked together.
A sheet is *in play* while its village stops before the last turn. A sheet is *set aside* if it was
not played with the table's dice. A *paper* is a sheet that is not played on the screen.

From a scored table and a request, this package works out the facts that the templates and
`moments.py` need. This file has `AtTable`, with the sheets and their ranking. Each other file has
one attribute of `AtTable`, such as `at.dice` or `at.screen`. Nothing here changes a table, or
decides what the phone does next.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from village.game.rules import LAST_TURN, Roll
from village.play.running_totals import Progress, progress
from village.play.turn_instructions import next_turn
from village.table.result import Result
from village.web.at_table.attendance import Attendance
from village.web.at_table.paper_sheets import PaperSheets
from village.web.at_table.screen_sheets import ScreenSheets
from village.web.at_table.sheet_names import SheetNames
from village.web.at_table.table_dice import TableDice
from village.web.change_texts import DescribedChange, described
from village.web.results.saved_scoring import Scored
from village.web.results.summary import PastGame
from village.web.site import Visit
from village.web.store.changes import Action
from village.web.store.player_rows import Player
from village.web.store.saved_tables import SavedSheet, SavedTable

# A sheet can be moved to one of this many other games: the games that were started nearest to its
# own. We also try the dice of these games on a sheet that seems to be at the wrong table.
GAMES_OFFERED = 8
# `last_change` looks through this many of the latest changes for one that is not a hint. Several
# hints can come in a row, but only one for each player on a screen.
CHANGES_SEARCHED = 8


@dataclass
class AtTable:
    """Everything that a page of a table can show. Templates know this object as `at`.

    It lives for one request, and works out each value only when the value is asked for. mypy does
    not see the templates, so search them before you rename an attribute.
    """

    visit: Visit
    scored: Scored
    # On the pages of one sheet, this is the id of that sheet.
    sheet_id: str | None = None

    def __post_init__(self) -> None:
        self.dice = TableDice(self)
        self.people = Attendance(self)
        self.names = SheetNames(self)
        self.paper = PaperSheets(self)
        self.screen = ScreenSheets(self)

    # The table

    @property
    def table(self) -> SavedTable:
        return self.scored.table

    @property
    def url(self) -> str:
        return f"/tables/{self.table.id}"

    @property
    def here(self) -> str:
        """The sheet's address on the pages of a sheet, and the table's address on other pages."""
        if self.sheet_id:
            return f"{self.url}/sheets/{self.sheet_id}"
        return self.url

    @property
    def next_turn(self) -> int:
        """The turn to roll next: 0 before the setup, and 10 after the last roll."""
        return next_turn(self.table.played)

    @property
    def is_over(self) -> bool:
        """Whether no roll is still to come. Players may still be drawing the last turn."""
        return self.next_turn > LAST_TURN or not self.table.playing

    @property
    def roll(self) -> Roll | None:
        """The latest roll, or `None` before the setup."""
        if not self.next_turn:
            return None
        return self.table.rolls[self.next_turn - 1]

    @cached_property
    def last_change(self) -> DescribedChange | None:
        """The latest change. On a sheet's page, the changes to other sheets are passed over.

        A hint cannot be undone. We pass over it, so that the change before it can still be undone.
        """
        store = self.visit.store
        for change in store.changes(self.table.id, CHANGES_SEARCHED, self.sheet_id):
            if change.kind is not Action.HINTED:
                return described(change, self.scored, store.players())
        return None

    # The sheets

    def saved(self, result: Result) -> SavedSheet:
        """Return the saved sheet that this result was scored from."""
        return self.table.sheet(self.scored.sheet_id(result))

    def result_of(self, player: Player) -> Result | None:
        sheet = self.table.sheet_of(player.id)
        return self.scored.results[sheet.id] if sheet else None

    @cached_property
    def own_result(self) -> Result | None:
        """The result of this phone's own sheet. A sheet that is set aside does not count."""
        table = self.table.without(self.scored.set_aside)
        sheet = table.own_sheet(self.visit.phone)
        return self.scored.results[sheet.id] if sheet else None

    @property
    def sent_results(self) -> list[Result]:
        """The results of all the sheets that came from this phone, whoever played them."""
        sheets = self.table.sent_by(self.visit.phone)
        return [self.scored.results[sheet.id] for sheet in sheets]

    # The other games

    @cached_property
    def nearest_games(self) -> list[PastGame]:
        """The other games that are nearest to this one in the list of all games."""
        games = self.visit.site.scorer.past_games()
        index_by_id = {game.table.id: index for index, game in enumerate(games)}
        own_index = index_by_id.get(self.table.id, 0)

        def distance(game: PastGame) -> int:
            return abs(index_by_id[game.table.id] - own_index)

        other_games = [game for game in games if game.table.id != self.table.id]
        return sorted(other_games, key=distance)[:GAMES_OFFERED]

    @cached_property
    def fitting_game(self) -> PastGame | None:
        """On a sheet's page, another game whose dice fit the sheet, if the sheet seems misplaced.

        A paper seems misplaced if it is alone at a table without rolls, if it does not fit the
        table's dice, or if some of its rolls are missing or had to be worked out from its drawings.
        """
        if not self.sheet_id or self.table.sheet(self.sheet_id).is_on_screen:
            return None
        result = self.scored.result(self.sheet_id)
        if result.in_play and self.dice.is_ahead(result):
            # The sheet is at the right table, where its latest roll has not been entered yet. A
            # friend's game with the same dice may already have that roll, but we must not offer to
            # move the sheet there.
            return None
        is_alone = len(self.scored.results) == 1 and not any(self.table.rolls)
        lacks_dice = result.breakdown and result.breakdown.lacks_dice
        if not (is_alone or result.set_aside or lacks_dice):
            return None
        return self.visit.site.scorer.game_among(result.entry, self.nearest_games)

    # The ranking

    @cached_property
    def progress(self) -> Progress | None:
        """Each sheet's points after each turn so far, or `None` if no sheet is still in play."""
        return progress(self.scored.players, self._last_turn_shown)

    def _last_turn_shown(self, result: Result) -> int:
        """Return how far we show a sheet's points. The computer's stop where its village does."""
        return self.screen.last_turn_shown if self.saved(result).computer else LAST_TURN

    @property
    def ranked(self) -> list[Result]:
        """The results that the ranking lists, in the order in which the sheets came.

        A sheet that is set aside is left out. So is an unfinished sheet that already has a row in
        `progress`.
        """
        left_out = set(self.scored.set_aside)
        if self.progress:
            for result, _ in self.progress.rows:
                if result.in_play:
                    left_out.add(self.scored.sheet_id(result))
        results = self.scored.results
        return [results[sheet_id] for sheet_id in results if sheet_id not in left_out]

    @property
    def ranked_so_far(self) -> list[Result]:
        """The ranking before the podium, without a computer whose last turns are still hidden."""
        return [result for result in self.ranked if self._last_turn_shown(result) == LAST_TURN]

    @property
    def contenders(self) -> list[Result]:
        """The ranked results, and the unfinished sheets that may yet beat them.

        The podium's headline and its confetti depend on these results. An unfinished sheet is left
        out if its player sits the game out, or if the table is too old for anybody to be playing.
        """
        ranked = self.ranked
        if not self.table.is_recent:
            return ranked
        unfinished = [
            result
            for result in self.scored.players
            if result.in_play
            and result not in ranked
            and self.table.is_playing(self.saved(result).player)
        ]
        return ranked + unfinished
