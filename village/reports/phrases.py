"""The parts of a breakdown that every kind of report words the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from village.game.board import BASIC, CELL_NAMES, Group, TownSquare, Village
from village.scoring.breakdown import Breakdown, Turn
from village.scoring.findings import Finding, Slip, one, when
from village.table.basis_notes import span, whose_question
from village.table.ranking.winners import is_undecided, winners
from village.table.result import Result
from village.words import Lang, Text, listing


def in_short(turns: Sequence[int]) -> str:
    """Turns 1, 3, 4 and 5 as "1 3–5"."""
    runs: list[tuple[int, int]] = []
    for turn in turns:
        first = runs.pop()[0] if runs and runs[-1][1] == turn - 1 else turn
        runs.append((first, turn))
    return " ".join(map(span, runs))


def total_of(result: Result) -> str:
    return span(result.bounds)


def figure_of(result: Result) -> str:
    """The one number to show for a sheet. An estimate is marked as one, and so is a total that was not checked."""
    if result.unchecked_total is not None:
        return f"({result.unchecked_total})"
    return f"≈{result.estimate.total}" if result.estimate else total_of(result)


def status_text(result: Result) -> Text:
    """For people. A settled total says what it rests on, such as "counted" or "adds up"."""
    return Text(
        f"report.assurance_{result.assurance}"
        if result.assurance
        else f"report.status_{result.status}"
    )


def page_status(result: Result) -> str:
    """The same for the page and its pictures: the end of the key of a word in page.toml, and a class of its style."""
    if result.in_play and result.breakdown and not result.breakdown.missing_rolls:
        return "review" if result.doubts or result.breakdown.breaks_a_rule else "in_play"
    return result.assurance or result.status


def estimate_text(result: Result) -> Text | None:
    if not result.estimate:
        return None
    return Text("report.estimate", total=result.estimate.total, likely=span(result.estimate.likely))


def chance_of(result: Result) -> Text | None:
    return (
        None
        if result.chance_to_win is None
        else Text("report.percent", share=round(100 * result.chance_to_win))
    )


def verdicts(results: list[Result]) -> Iterator[Text]:
    """For each game with several players and an estimated total: who has won, or that the order decides."""
    if len(results) > 1 and any(result.unchecked_total is not None for result in results):
        yield Text("report.by_own_totals")
    if len(results) > 1 and any(
        result.claimants or _asks_for_first_place(result) for result in results
    ):
        yield Text("report.no_winner_yet")
    games: dict[int | None, list[Result]] = {}
    for result in by_rank(results):
        if not result.copy_of:
            games.setdefault(result.game_number, []).append(result)
    for players in games.values():
        estimated = [player for player in players if player.chance_to_win is not None]
        if len(estimated) > 1 and not is_undecided(players):
            leader = max(estimated, key=lambda player: player.chance_to_win or 0)
            key = "report.certain_winner" if leader.chance_to_win == 1 else "report.likely_winner"
            yield Text(key, name=leader.label, chance=chance_of(leader))


def _asks_for_first_place(result: Result) -> bool:
    return any(question.decides_the_winner for question in result.questions)


def headline(
    results: list[Result], name: Callable[[Result], str] = lambda result: result.label
) -> Text:
    """Over a podium."""
    players = [result for result in results if not result.copy_of]
    if len(players) == 1:
        return Text("report.what_a_village")
    if len({result.game_number for result in players}) == 1 and (won := winners(players)):
        return Text("report.wins", names=listing(map(name, won)), count=len(won))
    return Text("report.how_it_stands")


def hindsight_texts(result: Result) -> list[Text]:
    """The headline, what it rests on, and the best single change."""
    if not result.hindsight:
        return []
    change, best = result.hindsight.change, result.hindsight.breakdown.total
    texts = [
        Text("report.hindsight", made=figure_of(result), best=best),
        Text("report.hindsight_caveat"),
    ]
    if change:
        drawn = Text("report.drawn_on", project=one(change.project), cell=CELL_NAMES[change.cell])
        instead = Text(
            "report.drawn_on", project=one(change.to_project), cell=CELL_NAMES[change.to_cell]
        )
        texts.append(
            Text(
                "report.best_change",
                when=when(change.turn),
                drawn=drawn,
                instead=instead,
                gain=change.gain,
            )
        )
        if result.breakdown and not result.breakdown.order_is_known:
            texts.append(Text("report.change_in_this_order"))
    return texts


def by_rank(results: list[Result]) -> list[Result]:
    """Game by game, the best first, a range by its estimate or its middle; then those without a total, and copies."""
    games = in_games(results)

    def place(result: Result) -> tuple[float, bool, bool, float]:
        return (
            games and (result.game_number or inf),
            result.set_aside,
            result.copy_of is not None,
            -_standing(result),
        )

    return sorted(results, key=place)


def _standing(result: Result) -> float:
    if result.unchecked_total is not None:
        return result.unchecked_total
    return result.estimate.total if result.estimate else sum(result.bounds or (-1,)) / 2


def slips_in_short(result: Result) -> list[Text]:
    """For a ranking: a few words for each misunderstanding, and a count of each other kind of slip."""
    if not result.breakdown:
        return []
    texts = [Text(f"report.slip_{found.kind}") for found in result.breakdown.misunderstandings]
    rule_breaks = [found for found in result.breakdown.rule_breaks if found.kind is not Slip.DICE]
    if rule_breaks:
        texts.append(Text("report.slip_rule_breaks", count=len(rule_breaks)))
    if miscounts := sum(found.count for found in result.breakdown.miscounts):
        # A turn that is taken on trust may hide a further miscount.
        key = "report.slip_least_miscounts" if result.trusted_turns else "report.slip_miscounts"
        texts.append(Text(key, count=miscounts))
    return texts


def slips_by_heading(breakdown: Breakdown) -> list[tuple[Text, Sequence[Finding]]]:
    found = {
        "misunderstandings": [
            misunderstanding.example for misunderstanding in breakdown.misunderstandings
        ],
        "rule_breaks": breakdown.rule_breaks,
        "miscounts": breakdown.miscounts,
    }
    return [
        (Text(f"report.{heading}"), findings) for heading, findings in found.items() if findings
    ]


def miscounted_turns(result: Result) -> set[int]:
    """Those whose written score is wrong, by a slip or by a misunderstanding."""
    if not (result.game and result.breakdown):
        return set()
    turns = {found.turn for found in result.breakdown.miscounts if found.turn}
    if any(not found.breaks_a_rule for found in result.breakdown.misunderstandings):
        for turn in result.breakdown.turns:
            written, possible = result.game.scores[turn.number], turn.points_range
            if written is not None and possible and not possible[0] <= written <= possible[1]:
                turns.add(turn.number)
    return turns


def in_games(results: list[Result]) -> bool:
    """Whether there are several games, and one of them has several sheets."""
    numbers = [result.game_number for result in results if result.game_number]
    return 1 < len(set(numbers)) < len(numbers)


def check_of(result: Result, turn: int) -> Text | None:
    """A word beside one turn's score, on a sheet where some turns are taken on trust."""
    if turn in result.trusted_turns:
        return Text("report.on_trust")
    return Text("report.proved") if result.trusted_turns and turn in result.proved_turns else None


def question_texts(result: Result) -> list[Text]:
    """Every question that a person should answer about the sheet."""
    return [*filter(None, [whose_question(result)]), *(question.text for question in result.doubts)]


def shows_an_order(breakdown: Breakdown) -> bool:
    """An order that fits is shown only where every order that fits gives the same total."""
    return bool(breakdown.turns) and (breakdown.total is not None or breakdown.order_is_known)


class Guesses(NamedTuple):
    """The parts of one turn of a breakdown that the sheet does not prove."""

    # The drawings that may be from another turn.
    cells: Sequence[int] = ()
    # The cells of its scoring groups that may not have been built yet, and the groups that may have had other points.
    counted_cells: Sequence[int] = ()
    groups: Sequence[Group] = ()
    roll: bool = False


NO_GUESSES = Guesses()


def guesses_in(result: Result, turn: Turn) -> Guesses:
    assert result.game and result.claims
    cells = [cell for cell in turn.built if cell in result.claims.guessed_cells]
    groups = [
        group for group in result.claims.guessed_groups(result.game.village, turn) if group.points
    ]
    counted = [cell for group in turn.groups if group.points for cell in group.cells]
    counted_cells = [cell for cell in counted if result.claims.is_a_guess_in(turn, cell)]
    return Guesses(
        cells, counted_cells, groups, turn.roll is not None and turn.number in result.inferred_rolls
    )


def guess_text(result: Result, turn: Turn) -> Text | None:
    """A sentence for a turn that is shown as a picture."""
    guesses = guesses_in(result, turn)
    if guesses.cells:
        names = [CELL_NAMES[cell] for cell in guesses.cells]
        return Text("report.guessed_cells", cells=listing(names), count=len(names))
    return Text("report.guessed_groups") if guesses.groups or guesses.counted_cells else None


def built_text(village: Village, cells: Iterable[int], lang: Lang) -> str:
    drawn = ((village.cells[cell], CELL_NAMES[cell]) for cell in cells)
    return ", ".join(
        f"{Text(f'sheet.{project.word}').say(lang)} {name}" for project, name in drawn if project
    )


def group_text(group: Group, guesses: Guesses = NO_GUESSES) -> Text:
    name = Text(
        f"report.{group.project.word}s" if len(group.cells) > 1 else f"sheet.{group.project.word}"
    )
    cells = " ".join(
        CELL_NAMES[cell] + "?" * (cell in guesses.counted_cells) for cell in group.cells
    )
    return Text(
        "report.group",
        name=name,
        cells=cells,
        points=f"{group.points}" + "?" * (group in guesses.groups),
    )


def square_text(square: TownSquare) -> Text:
    lacking = [one(project) for project in BASIC if project not in square.neighbours]
    beside = listing([one(project) for project in square.neighbours] or [Text("game.nothing")])
    if not lacking:
        return Text(
            "report.square_scores",
            cell=CELL_NAMES[square.cell],
            beside=beside,
            points=square.points,
        )
    return Text(
        "report.square_lacks", cell=CELL_NAMES[square.cell], beside=beside, lacking=listing(lacking)
    )
