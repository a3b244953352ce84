"""The parts of a breakdown that every kind of report words the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf

from village.scoring.board import BASIC, CELL_NAMES, Group, TownSquare, Village
from village.scoring.breakdown import Basis, Breakdown
from village.scoring.findings import Finding, Slip, one, when
from village.scoring.game import Field, Mark
from village.table.result import Result, Status
from village.words import Lang, Text, listing


def span(bounds: tuple[int, int] | None) -> str:
    return "?" if bounds is None else str(bounds[0]) if bounds[0] == bounds[1] else f"{bounds[0]}–{bounds[1]}"


def total_of(result: Result) -> str:
    return span(result.bounds)


def figure_of(result: Result) -> str:
    """The one number to show for a sheet. An estimate is marked as one, and so is a total that was not checked."""
    if result.unchecked_total is not None:
        return f"({result.unchecked_total})"
    return f"≈{result.estimate.total}" if result.estimate else total_of(result)


def estimate_text(result: Result) -> Text | None:
    if not result.estimate:
        return None
    return Text("report.estimate", total=result.estimate.total, likely=span(result.estimate.likely))


def chance_of(result: Result) -> Text | None:
    return None if result.chance_to_win is None else Text("report.percent", share=round(100 * result.chance_to_win))


def verdicts(results: list[Result]) -> Iterator[Text]:
    """For each game with several players and an estimated total: who has won, or that the order decides."""
    if len(results) > 1 and any(result.unchecked_total is not None for result in results):
        yield Text("report.by_own_totals")
    games: dict[int | None, list[Result]] = {}
    for result in by_rank(results):
        if result.chance_to_win is not None:
            games.setdefault(result.game_number, []).append(result)
    for players in (players for players in games.values() if len(players) > 1):
        leader = max(players, key=lambda player: player.chance_to_win or 0)
        if any(player.doubts or player.status is Status.INCOMPLETE for player in players):
            continue
        key = "report.certain_winner" if leader.chance_to_win == 1 else "report.likely_winner"
        yield Text(key, name=leader.label, chance=chance_of(leader))


def winners(results: list[Result]) -> list[Result]:
    """Of one game. There are none while a question is open, a sheet is unfinished, or the order of building decides."""
    players = [result for result in results if not result.copy_of]
    if any(result.doubts or result.status is Status.INCOMPLETE for result in players):
        return []
    return [result for result in players if result.rank == 1 or result.chance_to_win == 1]


def headline(results: list[Result], name: Callable[[Result], str] = lambda result: result.label) -> Text:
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
    texts = [Text("report.hindsight", made=figure_of(result), best=best), Text("report.hindsight_caveat")]
    if change:
        drawn = Text("report.drawn_on", project=one(change.project), cell=CELL_NAMES[change.cell])
        instead = Text("report.drawn_on", project=one(change.to_project), cell=CELL_NAMES[change.to_cell])
        texts.append(Text("report.best_change", when=when(change.turn), drawn=drawn, instead=instead, gain=change.gain))
        if result.breakdown and not result.breakdown.order_is_known:
            texts.append(Text("report.change_in_this_order"))
    return texts


def by_rank(results: list[Result]) -> list[Result]:
    """Game by game, the best first, a range by its estimate or its middle; then those without a total, and copies."""
    games = in_games(results)

    def place(result: Result) -> tuple[float, bool, bool, float]:
        return games and (result.game_number or inf), result.set_aside, result.copy_of is not None, -_standing(result)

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
    counts = {"rule_breaks": len(rule_breaks), "miscounts": len(result.breakdown.miscounts)}
    return texts + [Text(f"report.slip_{kind}", count=count) for kind, count in counts.items() if count]


def slips_by_heading(breakdown: Breakdown) -> list[tuple[Text, Sequence[Finding]]]:
    found = {
        "misunderstandings": [misunderstanding.example for misunderstanding in breakdown.misunderstandings],
        "rule_breaks": breakdown.rule_breaks,
        "miscounts": breakdown.miscounts,
    }
    return [(Text(f"report.{heading}"), findings) for heading, findings in found.items() if findings]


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


def basis_text(result: Result) -> Text | None:
    """How far the total can be trusted, and why."""
    breakdown = result.breakdown
    if not breakdown or breakdown.total_range is None:
        return None
    if breakdown.audit_failed:
        return Text("report.basis_audit_failed", range=span(breakdown.total_range))
    if breakdown.total is None or breakdown.total_range[0] < breakdown.total_range[1]:
        key = "report.basis_open_dice" if breakdown.inferred_rolls else "report.basis_open"
        return Text(key, range=span(breakdown.total_range))
    if breakdown.basis is Basis.WRITTEN and not all(found.breaks_a_rule for found in breakdown.misunderstandings):
        return None
    if breakdown.has_history and breakdown.basis is Basis.TURNS:
        return Text("report.basis_photos")
    if breakdown.basis is Basis.TURNS and not _has_own_turn_numbers(result):
        return Text("report.basis_answers")
    return Text(f"report.basis_{breakdown.basis}")


def _has_own_turn_numbers(result: Result) -> bool:
    """Whether any is on the sheet, and was not only given as an answer."""
    turns = enumerate(result.game.turns if result.game else ())
    return any(turn is not None and Mark(Field.TURN, cell) not in result.entry.answers for cell, turn in turns)


def remarks(result: Result) -> list[Text]:
    """The notes, for a report that does not otherwise say what its totals rest on."""
    audited = result.breakdown and result.breakdown.basis is Basis.WRITTEN and basis_text(result)
    return [audited, *result.notes] if audited else list(result.notes)


def shows_an_order(breakdown: Breakdown) -> bool:
    """An order that fits is shown only where every order that fits gives the same total."""
    return bool(breakdown.turns) and (breakdown.total is not None or breakdown.order_is_known)


def order_caveat(result: Result) -> Text | None:
    breakdown = result.breakdown
    if result.estimate or not breakdown:
        return Text("report.likeliest_order") if result.estimate else None
    sure = breakdown.order_is_known or (breakdown.basis is Basis.TURNS and breakdown.rule_breaks)
    return Text("report.one_order") if shows_an_order(breakdown) and not sure else None


def built_text(village: Village, cells: Iterable[int], lang: Lang) -> str:
    drawn = ((village.cells[cell], CELL_NAMES[cell]) for cell in cells)
    return ", ".join(f"{Text(f'sheet.{project.word}').say(lang)} {name}" for project, name in drawn if project)


def group_text(group: Group) -> Text:
    name = Text(f"report.{group.project.word}s" if len(group.cells) > 1 else f"sheet.{group.project.word}")
    return Text(
        "report.group", name=name, cells=" ".join(CELL_NAMES[cell] for cell in group.cells), points=group.points
    )


def square_text(square: TownSquare) -> Text:
    lacking = [one(project) for project in BASIC if project not in square.neighbours]
    beside = listing([one(project) for project in square.neighbours] or [Text("game.nothing")])
    if not lacking:
        return Text("report.square_scores", cell=CELL_NAMES[square.cell], beside=beside, points=square.points)
    return Text("report.square_lacks", cell=CELL_NAMES[square.cell], beside=beside, lacking=listing(lacking))
