"""The numbers with which a sheet is read. `python -m training.reader.judge --cost NAME=VALUE` shows what one does.

A *cost* is a negative log-likelihood, in nats: one more makes a reading e times less likely. A rule break costs
`scoring.evidence.BREAK`, 7.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from village.scoring.evidence import BREAK

# What `python -m training.reader.fit` writes.
FITTED = Path(__file__).with_name("fitted")
# A reading that costs more than this is dropped: two rule breaks would explain the mark as well.
MAX_COST = 2 * BREAK


@dataclass(frozen=True, kw_only=True)
class Costs:
    # === Set by hand. They say how much risk is taken, and how real players slip, which no simulator knows. ===

    # A rival reading is plausible down to 1 chance in 55.
    margin: float = 4.0
    # Down to 1 in 650 before a player is blamed or overruled, and for the setup, which the dice cannot check.
    wide_margin: float = 6.5
    # A misreading is assumed, without a word, unless a slip by the player is this much likelier.
    blame: float = 2.5
    # A miscount by more points than this is likelier a number that we misread, or that means something else.
    largest_miscount: int = 5
    # A turn number that fits no turn. Reading it as the one that fits changes no total, and a note says so; so only
    # ink that is clearer than the networks ever claim, or a person's answer, makes it a rule break.
    turn_slip: float = 17.5
    # However clear a die is, it has this probability of having been miscopied from each other face.
    miscopied_die: float = 8e-6
    # One rule that a player had wrong all game: likelier than two separate slips, and less likely than one.
    misunderstanding: float = 12.0
    # A miscount is asked about if the right number could be read for this much more than the miscount costs.
    innocent_number: float = 6.0
    # Below these log-odds, two marks may be two signs that resemble each other.
    plainly_alike: float = 3.0
    # Whatever shows of a cell that is partly hidden, it has this probability of being anything else.
    under_cover: float = 0.01
    # Paper that looks bare nearly always is, so a drawing there costs this many times what the network says.
    bare_paper: float = 1.5
    # One misread mark makes at most this many rule breaks.
    max_breaks_of_a_mark: int = 2
    # The drawings can vouch for this many illegible rolls. With more, those count as missing.
    max_illegible_rolls: int = 3
    # With fewer clear turn numbers than this, the player does not number their drawings.
    min_turn_numbers: int = 6
    # So many of the best ways to name a sheet's groups of drawings are tried.
    namings_tried: int = 8
    # The budget for all of a sheet's searches, in the units of `scoring.budget`.
    work: int = 400_000
    # The search drops a partial game that is this far behind the best.
    beam_width: float = 10.5

    # === Fitted. Their values are in fitted/costs.toml. ===

    # --- Drawings ---
    # The probability of a drawing with no turn number, where the others have one.
    drawing_without_number: float
    # Two inks this far apart in their shares of blue, green and red are different colours.
    colour_spread: float
    # How often a player who has a colour for each project takes the wrong pen.
    wrong_pen: float
    # A player has one if most pairs of drawings of a project agree in colour by these log-odds.
    colour_coded: float

    # --- Legends ---
    # For each drawing, times the logarithm of its distance from its group.
    looseness: float
    # For each drawing more or fewer than the dice ask for.
    wrong_count: float
    # When legends are shortlisted, the probability of a drawing that the dice did not ask for.
    unasked_drawing: float

    # --- Numbers ---
    # What the learnt function's log-likelihoods are multiplied by.
    figure_weight: float
    # A scribble may hide any value. The networks saw far more of them than players leave, so each counts this much.
    scribble: float
    # On a sheet with too few turn numbers, a blank box counts this much more than the network says.
    blank_if_unnumbered: float

    # --- Habits ---
    running_totals: float
    squares_counted: float
    # Scores that are something else; and turn numbers that are, for each legible one.
    other_scores: float
    other_turns: float

    # --- Doubts ---
    # A rival that leaves the total as it is, and only blames the player more, is plausible down to this.
    blame_only_margin: float


COSTS = Costs(**tomllib.loads((FITTED / "costs.toml").read_text(encoding="utf-8")))
