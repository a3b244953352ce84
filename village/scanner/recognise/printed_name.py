"""Reading a player's name from the code on a sheet. `sheet/name_code.py` describes the code.

A *module* is one small square of the code, and the *pilots* are the modules that look the same in
every code. The *message* is the name with its padding and its checksum.

We never decide whether a single module is black. Each module gets a *vote*, which is positive for
the bit 1 and negative for the bit 0, and is near zero if the module is unclear. We then seek the
message that agrees best with all the votes, and accept it only if its checksum is right.
"""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from village.array_type import Array
from village.scanner.coordinates import mesh_of, resample
from village.scanner.locate.warp import Warp
from village.sheet import name_code
from village.sheet.layout import Box
from village.sheet.name_code import CODE_COLUMNS, CODE_ROWS, MEMORY_BITS, PILOTS

# The code is flattened with this many pixels to the side of a module.
MODULE_PX = 4
# The code is sought within this many modules of where the warp puts it, since the paper may bend.
REACH_MODULES = 3
# The flattened code has a border of this many modules. `_module_places` may shift a module by one
# more than `REACH_MODULES`, and `_votes` then looks at that module's neighbours.
BORDER_MODULES = REACH_MODULES + 2
# The darkness of a module is measured against the mean of a square with this side around it. Any
# such square of the code is about half black, so the mean follows shadows and glare.
SURROUNDINGS_PX = 6 * MODULE_PX + 1
# We try to read a code only if the pilots' darkness correlates at least this well with their known
# colours. The scenery on a sheet with no code stays below this, and a readable code is well above.
MIN_PILOT_CORRELATION = 0.45
# No module's vote is stronger than that of a clear module, however dark a pen stroke makes it.
MAX_VOTE = 1.0
# A state of the Viterbi algorithm is the latest `MEMORY_BITS` bits of a message.
STATE_COUNT = 2**MEMORY_BITS


def printed_name(image: Array, warp: Warp, code_mm: Box) -> str | None:
    """Return the name in a sheet's code, or `None` if there is no code or it cannot be read."""
    darkness = _flattened_darkness(image, warp, code_mm)
    xs_px, ys_px = _module_places(darkness)
    _, _, signs = _modules()
    at_pilots = darkness[ys_px[PILOTS], xs_px[PILOTS]]
    # A pilot holds the bit 0, so `-signs` is 1 for a black pilot and -1 for a white pilot.
    if _correlation(at_pilots, -signs[PILOTS]) < MIN_PILOT_CORRELATION:
        return None

    votes = _votes(darkness, xs_px, ys_px)
    size = _likeliest_size(votes[name_code.SIZE_MODULES])
    # We add up the votes for each coded bit. In a short name, two modules may hold the same bit. In
    # a long name, some bits are in no module, and their vote is 0.
    coded_votes = np.bincount(
        name_code.coded_bit_of_each_module(size),
        weights=votes[name_code.DATA_MODULES],
        minlength=name_code.coded_bit_count(size),
    )
    return name_code.name_in(_likeliest_message(coded_votes))


@cache
def _modules() -> tuple[Array, Array, Array]:
    """Return the modules' columns, rows and signs, in their shuffled order.

    The sign is 1 for an ordinary module, which is black for the bit 1. It is -1 for an inverted
    module, which is black for the bit 0.
    """
    columns, rows, is_inverted = np.array(name_code.shuffled_modules()).T
    return columns, rows, 1 - 2 * is_inverted


def _flattened_darkness(image: Array, warp: Warp, code_mm: Box) -> Array:
    """Return the code and its border, as how much darker each pixel is than its surroundings."""
    module_mm = code_mm.width / CODE_COLUMNS
    columns = np.arange(-BORDER_MODULES, CODE_COLUMNS + BORDER_MODULES)
    rows = np.arange(-BORDER_MODULES, CODE_ROWS + BORDER_MODULES)
    middles_mm = (mesh_of(columns, rows) + 0.5) * module_mm + (code_mm.x, code_mm.y)
    size_px = (len(columns) * MODULE_PX, len(rows) * MODULE_PX)
    colour = resample(image, warp(middles_mm), size_px)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY).astype(np.float32)
    surroundings = cv2.blur(grey, (SURROUNDINGS_PX, SURROUNDINGS_PX))
    return np.asarray(1 - cv2.blur(grey, (3, 3)) / (surroundings + 1))


def _module_places(darkness: Array) -> tuple[Array, Array]:
    """Return the x and the y of each module's middle in the flattened code.

    The code may not be quite where the warp puts it. For its left half and for its right half, we
    find the shift at which the pilots look most as they should. Each module gets a shift on the
    straight line through those two, which also corrects a code that is slightly turned or
    stretched.
    """
    columns, rows, signs = _modules()
    xs_px = (columns + BORDER_MODULES) * MODULE_PX + MODULE_PX // 2
    ys_px = (rows + BORDER_MODULES) * MODULE_PX + MODULE_PX // 2
    steps_px = np.arange(-REACH_MODULES * MODULE_PX, REACH_MODULES * MODULE_PX + 1)
    shifts_px = mesh_of(steps_px, steps_px).reshape(-1, 2)
    # `at_pilots` and `agreement` have a row for each shift and a column for each pilot.
    at_pilots = darkness[ys_px[PILOTS] + shifts_px[:, 1:], xs_px[PILOTS] + shifts_px[:, :1]]
    agreement = at_pilots * -signs[PILOTS]
    is_in_left_half = columns[PILOTS] < CODE_COLUMNS / 2
    left_shift_px = shifts_px[agreement[:, is_in_left_half].sum(1).argmax()]
    right_shift_px = shifts_px[agreement[:, ~is_in_left_half].sum(1).argmax()]

    # This share is 0 at the middle of the left half, and 1 at the middle of the right half.
    share = 2 * (columns[:, None] + 0.5) / CODE_COLUMNS - 0.5
    shift_px = np.rint(left_shift_px + share * (right_shift_px - left_shift_px)).astype(int)
    furthest_px = (REACH_MODULES + 1) * MODULE_PX
    shift_px = shift_px.clip(-furthest_px, furthest_px)
    return xs_px + shift_px[:, 0], ys_px + shift_px[:, 1]


def _correlation(first: Array, second: Array) -> float:
    lengths = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / (lengths + 1e-9))


def _votes(darkness: Array, xs_px: Array, ys_px: Array) -> Array:
    """Return the vote of each module.

    Blur mixes each module with its neighbours. To undo that, a vote is a weighted sum of the
    darkness at the module and at its neighbours. We fit the weights to the pilots by least squares,
    so they suit this photo's blur. In signal processing, this is called a linear equaliser.
    """

    def neighbour(across: int, down: int) -> Array:
        return np.asarray(darkness[ys_px + down * MODULE_PX, xs_px + across * MODULE_PX])

    measures = np.column_stack(
        [
            neighbour(0, 0),
            neighbour(-1, 0),
            neighbour(1, 0),
            neighbour(0, -1),
            neighbour(0, 1),
            np.ones(len(xs_px)),
        ]
    )
    _, _, signs = _modules()
    weights = np.linalg.lstsq(measures[PILOTS], -signs[PILOTS], rcond=None)[0]
    blackness = measures @ weights
    return np.asarray((blackness * signs).clip(-MAX_VOTE, MAX_VOTE))


def _likeliest_size(votes: Array) -> int:
    """Return the size of name whose bits agree best with the votes of the `SIZE_MODULES`."""
    return max(name_code.NAME_SIZES_BYTES, key=lambda size: votes @ name_code.size_bits(size))


@cache
def _coded_pairs() -> Array:
    """Return a table of the two coded bits that each run of seven message bits makes.

    A run is a state followed by one new bit. Read as a binary number, it gives the table's row.
    """
    return np.array([name_code.coded_pair(bits) for bits in range(2 * STATE_COUNT)])


def _likeliest_message(coded_votes: Array) -> bytes:
    """Return the message whose coded bits agree best with the votes, by the Viterbi algorithm."""
    # Each step adds one bit of the message to the state, and forgets the state's oldest bit. That
    # bit was 0 or 1, so each new state can be reached from two earlier states. A gain is the sum of
    # the votes for those of a step's two coded bits that are 1. `gains` has the shape (steps,
    # forgotten bit, new state), and `earlier_states` has the shape (forgotten bit, new state).
    gains = (coded_votes.reshape(-1, 2) @ _coded_pairs().T).reshape(-1, 2, STATE_COUNT)
    earlier_states = np.arange(2 * STATE_COUNT).reshape(2, STATE_COUNT) // 2
    # For each state, this is the total gain of the best message so far that ends in that state.
    agreements = np.full(STATE_COUNT, -np.inf)
    agreements[0] = 0
    forgotten_bits = []
    for gain in gains:
        forgetting_0, forgetting_1 = agreements[earlier_states] + gain
        forgotten_bits.append(forgetting_1 > forgetting_0)
        agreements = np.maximum(forgetting_0, forgetting_1)

    # Every message is followed by zeros, so we trace the best message back from the state 0.
    state = 0
    bits_backwards = []
    for forgotten in reversed(forgotten_bits):
        bits_backwards.append(state % 2)
        state = int(earlier_states[int(forgotten[state]), state])
    message_bits = bits_backwards[::-1][:-MEMORY_BITS]
    return np.packbits(message_bits).tobytes()
