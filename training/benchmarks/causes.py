"""Measures whether we tell a player the true reason why a photo cannot be read.

A poor photo should get the advice that would mend it, and a good photo should get no advice. A picture of some other
paper should be refused, both as a list of dice and as a village. Each row of the output counts the outcomes for one
kind of picture, and a wrong picture that we accepted is counted in capitals.

Everything is simulated, except the row `real`, which takes the photos of golf cards and sudokus in the data folder.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2

from training.benchmarks.accuracy import Outcome, judged_on_reading, outcome_of
from training.benchmarks.scenes import LOOSELY_FRAMED, Scene, Setting
from training.simulator import games
from training.simulator.camera import HARD, KITCHEN, SHAKEN, Conditions, document_mode, photograph
from training.simulator.library import Split
from training.simulator.other_papers import KINDS, other_paper
from training.simulator.pens import Pen
from training.simulator.player import Player
from training.simulator.sheets import played_sheet
from training.workspace import arguments, library
from village.formats.input_entries import entries_of
from village.game.board import PROJECTS
from village.game.marks import NO_ROLLS
from village.scanner.decode.photo_file import open_pictures
from village.scanner.dice_list import read_dice_list
from village.table.dice.listed_dice import settled_rolls
from village.table.entry import Entry, Typed
from village.table.reading_cache import Reader
from village.table.table_scoring import score_table
from village.words import VillageError

# In such a photo, a sheet has about 0.8 pixels to a millimetre.
TINY = replace(KITCHEN, long_side_px=(224, 248), blur_px=0.5, fill=(0.85, 0.97))
YELLOW = Pen("felt tip", (90, 235, 250), 0.9, 1, 0.05)
# Any advice on a photo has one of these phrases.
ADVICE = ("hold still", "closer", "more light", "in colour", "take it again")
# A message with one of these phrases says that something hides a mark. Nothing lies on the sheet in any row, so we
# count such a message as a mistake. The exception is the row `hard`, whose photos have glare that may hide a mark.
COVERS = ("glare", "pencil", "finger", "a die", "by something", "something hides")


def _what_is_said(shown: Scene, true_cause: str | None, has_glare: bool = False) -> str:
    """Score a photo, and describe in a few words what we tell its player.

    `true_cause` is the phrase of `ADVICE` that would mend the photo, or `None` if the photo needs no advice.
    """
    (result,) = score_table([judged_on_reading(entries_of(shown.jpeg, "photo.jpg")[0], shown)])
    outcome = outcome_of(result, shown)
    first = result.entry.failure or result.retake
    texts = [first] if first else [*result.notes, *(question.text for question in result.questions)]
    words = " ".join(text.say().lower() for text in texts)
    advice = next((phrase for phrase in ADVICE if phrase in words), None)

    said = "asked for a new photo" if result.retake else str(outcome)
    if outcome is Outcome.ASKED and not result.retake and len(result.questions) > 2:
        said = "asked three questions or more"
    if advice:
        said += " with the true cause" if advice == true_cause else f" with the advice '{advice}'"
    if not has_glare and any(cover in words for cover in COVERS):
        said += " and told of an object"
    return said


def photo(at: Setting, limits: Conditions, true_cause: str | None) -> str:
    """Return what we say about a photo of our sheet with dice and turn numbers. Half of the sheets have scores too."""
    game = games.play(at.rng)
    written = games.without_scores(game) if at.rng.random() < 0.5 else game
    page = played_sheet(written, Player(at.library, at.rng, limits.hard), at.rng)
    return _what_is_said(Scene(photograph(page, at.rng, limits).jpeg, game, written), true_cause, limits.hard)


def black_and_white(at: Setting, has_yellow: bool) -> str:
    """Return what we say about a document scanner's black-and-white picture of a sheet in ballpoint.

    With `has_yellow`, one project or all four are drawn in yellow felt tip, which such a picture loses.
    """
    game, player = games.play(at.rng), Player(at.library, at.rng, False, "ballpoint")
    if has_yellow:
        in_yellow = PROJECTS if at.rng.random() < 0.5 else [PROJECTS[at.rng.integers(3)]]
        player.pens |= dict.fromkeys(in_yellow, YELLOW)
    written = games.without_turns(game) if at.rng.random() < 0.5 else game
    scan = document_mode(played_sheet(written, player, at.rng), at.rng)
    shown = Scene(cv2.imencode(".png", scan)[1].tobytes(), game, written)
    return _what_is_said(shown, "in colour" if has_yellow else None)


def _as_rolls(picture: bytes, at: Setting) -> str:
    """Give a picture as the list of dice for an unrelated village, and return whether and why it is refused.

    Half of the villages have turn numbers and no scores. The others have scores and no turn numbers.
    """
    game = games.play(at.rng)
    written = games.without_scores(game) if at.rng.random() < 0.5 else games.without_turns(game)
    lists = read_dice_list(open_pictures(picture, "dice.jpg")[0])
    if not lists:
        return "refused as dice by its ink"
    try:
        sheet = Entry("sheet", Typed(replace(written, rolls=NO_ROLLS)))
        settled_rolls([listed.rolls for listed in lists], [sheet], Reader())
    except VillageError:
        return "refused as dice by the village"
    return "TAKEN AS DICE"


def _as_village(picture: bytes) -> str:
    results = score_table(entries_of(picture, "photo.jpg"))
    return "SHOWN AS A VILLAGE" if any(result.game for result in results) else "refused as a village"


def _other_paper(at: Setting) -> bytes:
    page = other_paper(str(at.rng.choice(list(KINDS))), Player(at.library, at.rng, False), at.rng, at.split)
    return photograph(page, at.rng, LOOSELY_FRAMED).jpeg


ROWS: dict[str, Callable[[Setting], str]] = {
    "shaken": partial(photo, limits=SHAKEN, true_cause="hold still"),
    "tiny": partial(photo, limits=TINY, true_cause="closer"),
    "yellow": partial(black_and_white, has_yellow=True),
    "kitchen": partial(photo, limits=KITCHEN, true_cause=None),
    "hard": partial(photo, limits=HARD, true_cause=None),
    "black-and-white": partial(black_and_white, has_yellow=False),
    "papers-as-rolls": lambda at: _as_rolls(_other_paper(at), at),
    "papers-as-villages": lambda at: _as_village(_other_paper(at)),
}


def real_photos(data: Path, at: Setting) -> list[str]:
    cards = [path.read_bytes() for path in sorted(data.glob("cards/*.png"))]
    sudokus = [path.read_bytes() for path in sorted(data.glob("photos/*/*.jpg"))]
    return [_as_rolls(card, at) for card in cards] + [_as_village(picture) for picture in cards + sudokus]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("rows", nargs="*", default=[*ROWS, "real"], help=f"any of: {' '.join(ROWS)} real")
    parser.add_argument("--split", type=Split, default=Split.TEST, help="use `tune` while changing anything")
    parser.add_argument("--sheets", type=int, default=60, help="pictures in each simulated row")
    options = parser.parse_args()
    cv2.setNumThreads(1)

    def setting(row: str, seed: int) -> Setting:
        rng = options.split.rng(11, zlib.crc32(row.encode()), seed)
        return Setting(library(options.data, options.split), rng, options.split)

    for row in options.rows:
        if row == "real":
            outcomes = real_photos(options.data, setting(row, 0))
        else:
            outcomes = [ROWS[row](setting(row, seed)) for seed in range(options.sheets)]
        counts = "; ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).most_common())
        print(f"{row}: {counts}", flush=True)


if __name__ == "__main__":
    main()
