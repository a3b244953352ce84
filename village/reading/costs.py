"""The numbers that control how a sheet is read.

A *cost* is a negative log-likelihood, in nats. Adding 1 to a reading's cost makes the reading e
times less likely. For scale, a rule break costs 7 (`scoring.evidence.BREAK`).

To see what one of the numbers does, run `python -m training.reader.judge --cost NAME=VALUE`.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from village.scoring.evidence import BREAK

# The folder into which `python -m training.reader.fit` writes its results.
FITTED = Path(__file__).with_name("fitted")
# A reading of a mark is dropped if it costs more than this, because two rule breaks would explain
# the mark just as well.
MAX_COST = 2 * BREAK


@dataclass(frozen=True, kw_only=True)
class Costs:
    """The reader's settings. Each is a cost in nats, unless its comment says otherwise."""

    # === Set by hand ===
    # These values say how much risk we take and how real players slip. No simulator knows either.

    # We ask a question if the risk is higher than this. The risk is the probability that the total
    # or the slips that we report are wrong, weighted as `wrong_total_weight` says.
    # docs/benchmarks.md shows how many questions and wrong totals each value brings.
    max_risk: float = 0.02
    # A wrong total that looks certain is the worst mistake that we can make. So in the risk, a
    # rival counts this many times if we could state such a total when that rival is true.
    wrong_total_weight: float = 5.0
    # On a sheet where we are about to name a slip, some risk is spread thinly over every mark, and
    # asking about all the marks would take dozens of questions. So once the player has given this
    # many answers about that sheet, we ask only about a mark that is risky on its own. We then name
    # the slip even if the other marks together are still over `max_risk`.
    max_answers_for_thin_risk: int = 3
    # The search looks for rivals that cost at most this much more than the likeliest game. That is
    # about 1 chance in 650. On a sheet with no turn numbers and no slip, the search uses `margin`
    # instead, because the wider search is slow there.
    rival_margin: float = 6.5
    # A reading is plausible if it costs at most this much more than the likeliest reading. That is
    # 1 chance in 55.
    margin: float = 4.0
    # If two games differ only in their slips, we choose the game with fewer slips, unless it costs
    # at least this much more.
    blame: float = 2.5
    # The cost of supposing that the player wrote a wrong turn number. The other explanation is that
    # we misread the number. That explanation gives the same total, and a note tells the player what
    # we did, so we strongly prefer it. A wrong number becomes a rule break only if a person
    # confirms the number, or if its ink is clearer than the networks ever claim.
    turn_slip: float = 17.5
    # On a board that we did not print, the cost of supposing that the turn number in a cell belongs
    # to the drawing beside it, if that drawing seems to have no number. That is 1 chance in 5.
    stray_number: float = 1.5
    # However clearly a die is written, each other face keeps this probability, because the player
    # may have miscopied the die.
    miscopied_die: float = 8e-6
    # The cost of supposing that the player had one rule wrong for the whole game. That is less
    # likely than one slip, and likelier than two separate slips.
    misunderstanding: float = 12.0
    # Whatever a partly hidden cell seems to show, each of its meanings gains this share of the
    # likelihood of its likeliest meaning. So no meaning is ruled out.
    under_cover: float = 0.01
    # Paper that looks bare nearly always is bare. So the network's cost for a drawing in such a
    # cell is multiplied by this factor.
    bare_paper: float = 1.5
    # One misread mark can cause at most this many rule breaks.
    max_breaks_of_a_mark: int = 2
    # The search can work out this many illegible rolls from the drawings. If more rolls are
    # illegible, all of the illegible rolls count as missing.
    max_illegible_rolls: int = 3
    # If a sheet has fewer clear turn numbers than this, its player does not number their drawings.
    min_turn_numbers: int = 6
    # How many ways to give meanings to a sheet's signs are tried (see marks/legend.py).
    namings_tried: int = 8
    # The budget for all the searches of one sheet, in the units of `scoring.search.budget`.
    work: int = 400_000
    # The search drops a partial game that costs this much more than the best partial game. The
    # width must be more than the cost of `miscopied_die`, which is 11.7. Otherwise the search would
    # drop the true roll of a die that we misread before it came to the turns that prove that roll,
    # and we would blame the player for those turns.
    beam_width: float = 12.0

    # === Fitted ===
    # The values are in fitted/costs.toml.

    # --- Drawings ---
    # The probability that a drawing has no turn number, on a sheet whose other drawings have one.
    drawing_without_number: float
    # How far apart two drawings' shares of blue, green and red may be if one pen drew both. This is
    # the standard deviation of a bell curve, and not a sharp limit.
    colour_spread: float
    # The probability that a player who uses a colour for each project picks up the wrong pen.
    wrong_pen: float
    # A player uses a colour for each project if most pairs of drawings of the same project agree
    # in colour by more than these log-odds.
    colour_coded: float

    # --- Legends ---
    # A legend pays for each drawing that looks unlike every group, where a group is the drawings
    # with one meaning. The cost is this factor times the logarithm of the distance to the nearest
    # group.
    looseness: float
    # A legend pays this cost for each drawing that is wrong, missing or extra when we count the
    # projects and compare the counts with the dice. Only the shortlisting of legends uses it.
    wrong_count: float
    # The probability of a drawing that the dice did not ask for. Only the shortlisting of legends
    # uses this value.
    unasked_drawing: float

    # --- Numbers ---
    # The factor by which the learnt function's log-likelihoods for a figure are multiplied.
    figure_weight: float
    # A scribble may hide any value. The networks saw far more scribbles in training than players
    # really leave, so the probability of a scribble is multiplied by this factor.
    scribble: float
    # On a sheet with too few turn numbers, the probability that a cell's turn number is blank is
    # multiplied by this factor.
    blank_if_unnumbered: float

    # --- Habits ---
    # The cost of supposing that the score boxes hold running totals.
    running_totals: float
    # The cost of supposing that the squares box holds a number of squares, and not their points.
    squares_counted: float
    # The cost of supposing that the score boxes hold something other than scores.
    other_scores: float
    # The cost of supposing that the numbers beside the drawings are not turn numbers. It is paid
    # once for each legible number.
    other_turns: float


COSTS = Costs(**tomllib.loads((FITTED / "costs.toml").read_text(encoding="utf-8")))
