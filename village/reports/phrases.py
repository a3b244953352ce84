"""The wording and the order of results that all the reports share, so that they never disagree.

The templates call most of these functions too, as `phrases.name(...)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from village.game.board import BASIC, CELL_NAMES, Group, Project, TownSquare, Village
from village.scoring.breakdown import Breakdown, Turn
from village.scoring.findings import Finding, Slip, one, when
from village.table.basis_notes import span, whose_question
from village.table.ranking.winners import is_undecided, winners
from village.table.result import Result
from village.words import Lang, Text, listing


def turns_in_short(turns: Sequence[int]) -> str:
    """Return the turns with each run shortened. Turns 1, 3, 4 and 5 become "1 3–5"."""
    runs: list[tuple[int, int]] = []
    for turn in turns:
        if runs and runs[-1][1] == turn - 1:
            first, _ = runs.pop()
        else:
            first = turn
        runs.append((first, turn))
    return " ".join(map(span, runs))


def total_of(result: Result) -> str:
    """Return the total as "68", as a range like "52–74", or as "?" if there is neither."""
    return span(result.bounds)


def figure_of(result: Result) -> str:
    """Return what to show where there is room for only one figure for a sheet.

    An estimate looks like "≈68", and a player's total that we could not check looks like "(68)".
    """
    if result.unchecked_total is not None:
        return f"({result.unchecked_total})"
    if result.estimate:
        return f"≈{result.estimate.total}"
    return total_of(result)


def status_text(result: Result) -> Text:
    """Return the sheet's status in words.

    If the total is settled, the words say how far we checked it, such as "counted" or "adds up".
    """
    if result.assurance:
        return Text(f"report.assurance_{result.assurance}")
    return Text(f"report.status_{result.status}")


def page_status(result: Result) -> str:
    """Return the name of the status that a web page shows, such as "counted" or "in_play".

    The name is a CSS class, and "status_" followed by the name is a key in page.toml.
    """
    breakdown = result.breakdown
    if result.in_play and breakdown and not breakdown.missing_rolls:
        return "review" if result.doubts or breakdown.breaks_a_rule else "in_play"
    return result.assurance or result.status


def estimate_text(result: Result) -> Text | None:
    estimate = result.estimate
    if not estimate:
        return None
    return Text("report.estimate", total=estimate.total, likely=span(estimate.likely))


def chance_of(result: Result) -> Text | None:
    """Return the chance to win in percent, or `None` if no total in the game is estimated."""
    if result.chance_to_win is None:
        return None
    return Text("report.percent", share=round(100 * result.chance_to_win))


def verdicts(results: list[Result]) -> Iterator[Text]:
    """Yield the sentences that go under a ranking.

    The first sentences warn if a total is unchecked, or if an open question could change who wins.
    Then, for each game that has several players and an estimated total, a sentence names the likely
    winner. That sentence is left out while a sheet of the game is incomplete or still in question.
    """
    if len(results) > 1:
        if any(result.unchecked_total is not None for result in results):
            yield Text("report.by_own_totals")
        if any(map(_keeps_first_place_open, results)):
            yield Text("report.no_winner_yet")

    players_by_game: dict[int | None, list[Result]] = {}
    for result in by_rank(results):
        if not result.copy_of:
            players_by_game.setdefault(result.game_number, []).append(result)
    for players in players_by_game.values():
        if verdict := _likely_winner_text(players):
            yield verdict


def _keeps_first_place_open(result: Result) -> bool:
    if result.claimants:
        return True
    return any(question.decides_the_winner for question in result.questions)


def _likely_winner_text(players: list[Result]) -> Text | None:
    contenders = [player for player in players if player.chance_to_win is not None]
    if len(contenders) < 2 or is_undecided(players):
        return None
    leader = max(contenders, key=lambda player: player.chance_to_win or 0)
    key = "report.certain_winner" if leader.chance_to_win == 1 else "report.likely_winner"
    return Text(key, name=leader.label, chance=chance_of(leader))


def headline(
    results: list[Result], name: Callable[[Result], str] = lambda result: result.label
) -> Text:
    """Return the heading for a podium.

    The heading names the winners only if several players played one game, and we know who won.
    """
    players = [result for result in results if not result.copy_of]
    if len(players) == 1 and not players[0].is_unread:
        return Text("report.what_a_village")
    game_numbers = {player.game_number for player in players}
    is_one_contest = len(players) > 1 and len(game_numbers) == 1
    if is_one_contest and (winning_players := winners(players)):
        names = listing(map(name, winning_players))
        return Text("report.wins", names=names, count=len(winning_players))
    return Text("report.how_it_stands")


def hindsight_texts(result: Result) -> list[Text]:
    """Return hindsight's headline, its caveat, and then any sentences on the best single change.

    The caveat says that our search knew every roll in advance. Callers rely on the order of the
    list, which is empty if the result has no hindsight.
    """
    if not result.hindsight:
        return []
    best_total = result.hindsight.breakdown.total
    texts = [
        Text("report.hindsight", made=figure_of(result), best=best_total),
        Text("report.hindsight_caveat"),
    ]
    if change := result.hindsight.change:
        best_change = Text(
            "report.best_change",
            when=when(change.turn),
            drawn=drawn_on(change.project, change.cell),
            instead=drawn_on(change.to_project, change.to_cell),
            gain=change.gain,
        )
        texts.append(best_change)
        if result.breakdown and not result.breakdown.order_is_known:
            texts.append(Text("report.change_in_this_order"))
    return texts


def drawn_on(project: Project | None, cell: int) -> Text:
    """Return a phrase like "a lake on B4"."""
    return Text("report.drawn_on", project=one(project), cell=CELL_NAMES[cell])


def by_rank(results: list[Result]) -> list[Result]:
    """Return the results in the order of a ranking: game by game, and the best sheet first.

    In each game, the sheets without a total follow the sheets with one. Second photos of a sheet
    come after them, and the sheets that were set aside come last.
    """
    has_several_games = in_games(results)

    def sort_key(result: Result) -> tuple[float, bool, bool, float]:
        game = (result.game_number or inf) if has_several_games else 0
        is_copy = result.copy_of is not None
        return game, result.set_aside, is_copy, -_ranking_points(result)

    return sorted(results, key=sort_key)


def _ranking_points(result: Result) -> float:
    """Return the points to sort by. A range counts as its estimate, or else as its middle."""
    if result.unchecked_total is not None:
        return result.unchecked_total
    if result.estimate:
        return result.estimate.total
    if result.bounds:
        return sum(result.bounds) / 2
    # A sheet without a total comes after a sheet with 0 points.
    return -0.5


def in_games(results: list[Result]) -> bool:
    """Return whether to list the results game by game.

    That helps only if there are several games, and either one of them has several sheets, or only
    the game tells a player's sheets apart.
    """
    game_numbers = [result.game_number for result in results if result.game_number]
    if len(set(game_numbers)) < 2:
        return False
    has_repeated_labels = len({result.label for result in results}) < len(results)
    return has_repeated_labels or len(set(game_numbers)) < len(game_numbers)


def sheet_title(result: Result) -> Text:
    """Return the sheet's label, with its game if the player has sheets in other games too."""
    if result.label == result.address:
        return Text("game.plain", text=result.label)
    return Text("report.name_in_game", name=result.label, game=result.game_number)


def slips_in_short(result: Result) -> list[Text]:
    """Return a sheet's slips in a few words each, for a ranking.

    Each misunderstanding is named. Rule breaks and miscounts are only counted.
    """
    breakdown = result.breakdown
    if not breakdown:
        return []
    texts = [
        Text(f"report.slip_{misunderstanding.kind}")
        for misunderstanding in breakdown.misunderstandings
    ]
    # If the dice do not fit the village, we may have the wrong dice. That is no slip by the player.
    rule_breaks = [slip for slip in breakdown.rule_breaks if slip.kind is not Slip.DICE]
    if rule_breaks:
        texts.append(Text("report.slip_rule_breaks", count=len(rule_breaks)))
    if miscounts := sum(slip.count for slip in breakdown.miscounts):
        # A turn that is taken on trust may hide a further miscount.
        key = "report.slip_least_miscounts" if result.trusted_turns else "report.slip_miscounts"
        texts.append(Text(key, count=miscounts))
    return texts


def slips_by_heading(result: Result) -> list[tuple[Text, Sequence[Finding]]]:
    """Return a heading and its slips, for each kind of slip that the sheet has.

    While we still ask what a mark says, any slip may come from our own misreading. All the slips
    then share one heading, which says so.
    """
    breakdown = result.breakdown
    if not breakdown or not breakdown.slips:
        return []
    if any(not question.on_order for question in result.doubts):
        return [(Text("report.possible_slips"), breakdown.slips)]
    examples = [misunderstanding.example for misunderstanding in breakdown.misunderstandings]
    slips_by_key = {
        "report.misunderstandings": examples,
        "report.rule_breaks": breakdown.rule_breaks,
        "report.miscounts": breakdown.miscounts,
    }
    return [(Text(key), slips) for key, slips in slips_by_key.items() if slips]


def miscounted_turns(result: Result) -> set[int]:
    """Return the turns whose written score is wrong, through a slip or a misunderstanding."""
    breakdown = result.breakdown
    if not (result.game and breakdown):
        return set()
    turns = {slip.turn for slip in breakdown.miscounts if slip.turn}
    # If a player misunderstood how to count, `miscounts` leaves out the wrong scores that follow
    # from that. We find those turns by comparing each written score with the possible points.
    misunderstood_counting = any(
        not misunderstanding.breaks_a_rule for misunderstanding in breakdown.misunderstandings
    )
    if misunderstood_counting:
        for turn in breakdown.turns:
            if _is_impossible_score(result.game.scores[turn.number], turn):
                turns.add(turn.number)
    return turns


def _is_impossible_score(written: int | None, turn: Turn) -> bool:
    if written is None or not turn.points_range:
        return False
    lowest, highest = turn.points_range
    return not lowest <= written <= highest


def check_of(result: Result, turn: int) -> Text | None:
    """Return a label that says whether a turn's written score is proved or taken on trust.

    A sheet on which no turn is taken on trust needs no such labels, and gets `None` for each turn.
    """
    if turn in result.trusted_turns:
        return Text("report.on_trust")
    if result.trusted_turns and turn in result.proved_turns:
        return Text("report.proved")
    return None


def question_texts(result: Result) -> list[Text]:
    """Return every question that a person should answer about the sheet.

    If we ask for a better photo, the sheet's first note says so, and its doubts are left out.
    """
    texts = [] if result.retake else [question.text for question in result.doubts]
    if whose := whose_question(result):
        texts.insert(0, whose)
    return texts


def shows_an_order(breakdown: Breakdown) -> bool:
    """Return whether a report may show what was built in each turn.

    Several building orders may fit a sheet, and a breakdown follows only one of them. We show that
    order only if the total is known, or if no other order fits.
    """
    if not breakdown.turns:
        return False
    return breakdown.total is not None or breakdown.order_is_known


class Guesses(NamedTuple):
    """The parts of one turn of a breakdown that the sheet does not prove."""

    # These drawings are shown in this turn, but may be from another turn.
    cells: Sequence[int] = ()
    # These cells are counted in a scoring group, but may not have been built yet.
    counted_cells: Sequence[int] = ()
    # These scoring groups may have been worth other points at the time.
    groups: Sequence[Group] = ()
    # This is true if we worked the roll out from the drawings.
    roll: bool = False


NO_GUESSES = Guesses()


def guesses_in(result: Result, turn: Turn) -> Guesses:
    claims = result.claims
    assert result.game and claims
    counted_cells: list[int] = []
    for group in turn.groups:
        if group.points:
            counted_cells += group.cells
    guessed_groups = claims.guessed_groups(result.game.village, turn)
    return Guesses(
        cells=[cell for cell in turn.built if cell in claims.guessed_cells],
        counted_cells=[cell for cell in counted_cells if claims.is_a_guess_in(turn, cell)],
        groups=[group for group in guessed_groups if group.points],
        roll=turn.roll is not None and turn.number in result.inferred_rolls,
    )


def mark_guess(text: str, is_guess: bool) -> str:
    """Return the text, followed by a question mark if it is a guess."""
    return f"{text}?" if is_guess else text


def guess_text(result: Result, turn: Turn) -> Text | None:
    """Return a sentence about a turn's guesses, for a turn that is shown as a picture."""
    guesses = guesses_in(result, turn)
    if guesses.cells:
        names = [CELL_NAMES[cell] for cell in guesses.cells]
        return Text("report.guessed_cells", cells=listing(names), count=len(names))
    if guesses.groups or guesses.counted_cells:
        return Text("report.guessed_groups")
    return None


def built_text(village: Village, cells: Iterable[int], lang: Lang) -> str:
    """Return the drawings in these cells, like "house A1, lake B4"."""
    drawings = []
    for cell in cells:
        if project := village.cells[cell]:
            project_name = Text(f"sheet.{project.word}").say(lang)
            drawings.append(f"{project_name} {CELL_NAMES[cell]}")
    return ", ".join(drawings)


def group_text(group: Group, guesses: Guesses = NO_GUESSES) -> Text:
    """Return a group's project, cells and points, with a question mark after each guess."""
    if len(group.cells) > 1:
        name = Text(f"report.{group.project.word}s")
    else:
        name = Text(f"sheet.{group.project.word}")
    cells = [mark_guess(CELL_NAMES[cell], cell in guesses.counted_cells) for cell in group.cells]
    points = mark_guess(str(group.points), group in guesses.groups)
    return Text("report.group", name=name, cells=" ".join(cells), points=points)


def square_text(square: TownSquare) -> Text:
    """Return what is next to a town square, and either its points or the projects that it lacks."""
    cell = CELL_NAMES[square.cell]
    neighbours = [one(project) for project in square.neighbours]
    beside = listing(neighbours or [Text("game.nothing")])
    lacking = [one(project) for project in BASIC if project not in square.neighbours]
    if lacking:
        return Text("report.square_lacks", cell=cell, beside=beside, lacking=listing(lacking))
    return Text("report.square_scores", cell=cell, beside=beside, points=square.points)
