"""Remake sample_sheets/: blank PDFs, and simulated photos of one table's game in procedural strokes alone."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, photograph
from training.simulator.library import Split
from training.simulator.player import Player
from training.simulator.printer import Printing, Toner
from training.simulator.sheets import played_board, played_sheet
from village.formats import json_record_writer
from village.game.marks import NO_ROLLS, Field, Mark
from village.sheet.pages import Paper, plan_page
from village.sheet.pdf import sheet_pdf
from village.table.entry import Entry, Typed
from village.table.table_scoring import score_table
from village.words import Lang

FOLDER = Path(__file__).parent.with_name("sample_sheets")
UPRIGHT = replace(KITCHEN, any_way_up=False, fill=(0.88, 0.97))


def main() -> None:
    (FOLDER / "blank").mkdir(parents=True, exist_ok=True)
    for paper, per_page, lang in ((Paper.A4, 1, Lang.EN), (Paper.LETTER, 2, Lang.EN), (Paper.A4, 2, Lang.FR)):
        (FOLDER / "blank" / f"{paper}-{per_page}-{lang}.pdf").write_bytes(
            sheet_pdf(plan_page(paper, per_page), 1, lang)
        )
    named = sheet_pdf(plan_page(Paper.A4, 2), names=["Anna", "Ben"])
    (FOLDER / "blank" / "a4-2-en-named.pdf").write_bytes(named)

    rolls = games.random_rolls(np.random.default_rng(11))
    played = [games.play(np.random.default_rng(seed), rolls) for seed in (1, 2, 3, 4)]
    miscounted = played[2].with_mark(Mark(Field.SCORE, 4), (played[2].scores[4] or 0) + 2)
    on_paper = {
        "turn-numbers": (played[0], "ballpoint"),
        "written-scores": (games.without_turns(played[1]), "pencil"),
        "miscount-no-dice": (replace(miscounted, total=(miscounted.total or 0) + 2, rolls=NO_ROLLS), "felt tip"),
        "other-board": (replace(games.without_turns(played[3]), squares=None, total=None), "ballpoint"),
    }
    for seed, (name, (game, pen)) in enumerate(on_paper.items()):
        rng = np.random.default_rng([7, seed])
        player = Player({}, rng, messy=False, kind=pen)
        page = (
            played_board(game, player, rng, Split.TUNE, False)
            if "board" in name
            else played_sheet(game, player, rng, 9, printing=Printing(toner=Toner.COLOUR))
        )
        limits = replace(HARD if "miscount" in name else UPRIGHT, long_side_px=(2000, 2000), quality=(75, 75))
        # Tests and docs rely on these very photos, so we keep a photo that is already there.
        if not (FOLDER / f"{name}.jpg").exists():
            (FOLDER / f"{name}.jpg").write_bytes(photograph(page, rng, limits).jpeg)
        # The record comes from the game that was written down, never from the scanner.
        truth = score_table([Entry(f"{name}.jpg", Typed(replace(game, rolls=rolls)))])
        (FOLDER / f"{name}.json").write_text(
            json_record_writer.dumps(json_record_writer.record(truth, Lang.EN)), encoding="utf-8"
        )
    (FOLDER / "dice.txt").write_text(" ".join(f"{roll.first}{roll.second}" for roll in rolls) + "\n")


if __name__ == "__main__":
    main()
